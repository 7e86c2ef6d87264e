"""Reads from `llc`'s machine IR, just after instruction selection, where values come and go."""

import re
from collections import defaultdict
from typing import NamedTuple

from tests.differential.llvm import output

_X86 = {
    **{f"r{name}": f"[re]?{name}l?" for name in ("di", "si")},
    **{f"r{name}x": f"[re]?{name}[xl]" for name in "acd"},
    **{name: f"{name}[dwb]?" for name in ("r8", "r9")},
}
_POINTERS = ("esp", "rsp", "sp", "ssp", "arguments", "noreg")


class MachineFunction(NamedTuple):
    slots: dict[str, int]  # the offset of each fixed stack object
    lines: list[str]


def machine_functions(text, *flags):
    """Return each function of an LLVM IR module after instruction selection, by name."""
    flags = (*flags, "-stop-after=finalize-isel", "-relocation-model=static", "-o", "-")
    functions = {}
    for part in output("llc-22", *flags, text=text).split("\nname:")[1:]:
        header, _, body = part.partition("\nbody:")
        fixed = header.partition("\nfixedStack:")[2].partition("\nstack:")[0]
        slots = re.findall(r"id: (\d+),[^}]*?offset: (-?\d+)", fixed)
        lines = [line.strip() for line in body.splitlines() if line.startswith("    ")]
        name = header.split()[0].strip("'\"")
        functions[name] = MachineFunction({slot: int(at) for slot, at in slots}, lines)
    return functions


def register_name(machine_name, triple):
    """Return the name that a debugger gives the whole register, or None for a stack pointer."""
    letters, number = re.fullmatch(r"(\D*)(\d*).*", machine_name).groups()
    if machine_name in _POINTERS:
        return None
    if triple.startswith(("x86_64", "i686")):
        name = next((n for n, p in _X86.items() if re.fullmatch(p, machine_name)), machine_name)
        name = name.replace("fp", "st")
        return re.sub("^r", "e", name) if triple.startswith("i686") else name
    if triple.startswith(("aarch64", "arm64")):
        return f"{'x' if letters in 'wx' else 'v'}{number}"
    if triple.startswith("riscv"):
        return f"{'a' if letters == 'x' else 'fa'}{int(number) - 10}" if int(number) >= 10 else None
    if triple.startswith("powerpc"):
        name = f"{letters.replace('x', 'r')}{number}"
        return None if name in ("r1", "r2") else name
    return machine_name


def _split(line):
    """Return the virtual registers that an instruction defines and uses, and its memory access."""
    code, _, access = line.partition(" :: ")
    defined, _, rest = code.partition(" = ") if " = " in code else ("", "", code)
    return re.findall(r"%(\d+)", defined), re.findall(r"%(\d+)", rest), rest, access


def stored_from(function, triple):
    """Return, for each global `@sN` that a function stores to, where the stored value came from.

    A place is a register's name, an offset on the stack, "memory" for the function's own frame, or
    "*" if the value was loaded through what the other places held.
    """
    origins, stored = defaultdict(set), defaultdict(set)
    for line in function.lines:
        defined, used, rest, access = _split(line)
        found = set().union(*(origins[name] for name in used))
        if copied := re.fullmatch(r"COPY \$(\w+)", rest):
            found |= {register_name(copied[1], triple)} - {None}
        elif local := re.match(r"ARGUMENT_(\w+) (\d+)", rest):
            found = {f"local {local[2]}"}
        elif rest.startswith("CALL ") and triple.startswith("wasm"):
            found = {"the return value"}
        elif slot := re.search(r"%fixed-stack\.(\d+)(?: \+ (\d+))?", access + rest):
            found |= {function.slots[slot[1]] + int(slot[2] or 0)}
        elif spill := re.search(r"(into|from) (%stack\.\d+)", access):
            if spill[1] == "into" and triple.startswith("riscv"):  # as it joins a double's halves
                origins[spill[2]] = found | (origins[spill[2]] if " + 4" in access else set())
            found = origins[spill[2]] or {"memory"}
        elif " load " in access.replace("(", " ") and found:
            found.add("*")
        for name in defined:
            origins[name] = found
        if sink := re.search(r"into @s(\d+)", access):
            stored[int(sink[1])] |= found
    return stored


def sent_to(function, triple):
    """Return, for each global `@sN` that a function loads, where its one call passes the value."""
    origins, sent = defaultdict(set), defaultdict(set)
    for line in function.lines:
        defined, used, _, access = _split(line)
        found = set().union(*(origins[name] for name in used))
        if source := re.search(r"from @s(\d+)", access):
            found = {int(source[1])}
        elif spill := re.search(r"(into|from) (%stack\.\d+)", access):  # as RISC-V splits a double
            origins[spill[2]] = found = found if spill[1] == "into" else origins[spill[2]]
        for name in defined:
            origins[name] = found
        if register := re.match(r"\$(\w+) = COPY", line):
            place = register_name(register[1], triple)
        elif slot := re.search(r"into stack(?: \+ (\d+))?|, (\d+), \$x1 ::", line):
            place = int(slot[1] or slot[2] or 0)
        else:
            continue
        for number in found:
            sent[number].add(place)
    return sent


def popped_by(function):
    """Return how many bytes of arguments an x86 function removes from the stack."""
    return int(re.match(r"RET (\d+)|", function.lines[-1])[1] or 0)


def footprint(function, triple):
    """Return the registers and the bytes of stack that a function's call takes, in and out."""
    if triple.startswith("wasm"):
        types = dict(re.findall(r"^%(\d+):(\w+) =", "\n".join(function.lines), re.M))
        line = next(line for line in function.lines if re.search(r"\bCALL @fn\d", line))
        operands = re.findall(r"%(\d+|stack)| (=) ", line)
        return tuple(types.get(name, "i32") if name else "=" for name, _ in operands)
    at = next(at for at, line in enumerate(function.lines) if re.search(r"@fn\d+\b.*csr_", line))
    sent, received = (
        frozenset(register_name(name, triple) for name in re.findall(pattern, function.lines[at]))
        for pattern in (r"implicit \$(?!rm)(\w+)", r"implicit-def \$(?!r1\b(?<=x))(\w+)")
    )
    ending = next(line for line in function.lines[at:] if line.startswith("ADJCALLSTACKUP"))
    return sent, received, int(ending.split()[1].rstrip(","))
