"""The common case of five built-in rules of different kinds, against `dllint.plugin` alone."""

import re

from dllint.plugin import Edit, Finding, Fix, Note, rule


def label(scope):
    return " ".join(filter(None, (scope.name.removeprefix("builtin."), scope.symbol)))


def key(entry):
    return f'"{entry.key}"' if re.match(r"\w+\.", entry.key) else entry.key


def brief(entry):
    return entry.value if entry.integer is None else entry.integer


@rule("like/invalid-width", keys=["!llvm.ptr"])
def values(scope):
    for entry in (each for each in scope.entries if each.key.startswith("!llvm.ptr")):
        if stated := re.match(r"dense<\[(\d+), \d+, \d+, (\d+)\]>", entry.value):
            size, index = map(int, stated.groups())
            if not 0 < index <= size:
                wanted = f"from 1 to the pointer's size, {size}"
                message = f"{entry.key} has index width {index}, but it must be {wanted}"
                yield Finding(entry.location, message)


@rule("like/redundant-entry")
def nesting(scope):
    for entry in scope.entries if scope.parent else ():
        outer, owner = scope.parent.entry(entry.key), scope.parent
        if outer and outer.value == entry.value:
            while outer not in owner.entries:
                owner = owner.parent
            yield Finding(
                entry.location,
                f"{key(entry)} is already {brief(entry)} in enclosing {label(owner)}",
                "remove this entry; it is inherited",
                [Note(outer.location, "set here")],
                Fix(f"remove the entry for {key(entry)}", [Edit(entry.location, "")]),
            )


@rule("like/device-property")
def devices(scope):
    well_known = r"(dlti\.)?(L\d_cache_size_in_bytes|max_vector(_op)?_width)"
    for device in scope.devices.values():
        for name, entry in device.items():
            if re.fullmatch(well_known, name) and (entry.integer or 0) <= 0:
                message = f'"{name}" is {entry.value}, but must be a positive integer'
                yield Finding(entry.location, message)


@rule("like/integer-gap")
def sizes(scope):
    for entry in (each for each in scope.entries if re.fullmatch(r"i\d+", each.key)):
        answers = [scope.layout_of(f"i{n}") for n in (16, 32, 64) if n < int(entry.key[1:])]
        raised = [
            each
            for each in answers
            if any(origin.entry.startswith(f"{entry.key} =") for origin in each.decided_by)
            and each.abi_alignment > each.size
        ]
        if raised:
            *first, last = (each.type for each in raised)
            names = f"{', '.join(first)} and {last}" if first else last
            message = (
                f"the {entry.key} entry also aligns {names} to {raised[0].abi_alignment} bytes"
            )
            yield Finding(entry.location, message)


@rule("like/alloca-address-space", ops=["llvm.alloca"])
def ops(scope):
    for op in scope.ops("llvm.alloca") if (scope.triple or "").startswith("amdgcn") else ():
        (type_,) = op.result_types
        if (space := re.sub(r"\D", "", type_) or "0") != "5":
            message = f"this alloca is in address space {space}, but the alloca space is 5"
            yield Finding(op.location, message)
