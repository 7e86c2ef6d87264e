"""`misaligned-access` and `out-of-bounds-access` against LLVM's lint pass."""

import os
import random
import re
from collections import Counter

from tests.differential.llvm import call, output, reprinted_by_24
from tests.helpers import X86, case_count, check

LAYOUTS = [X86, "e-p:32:32-i64:32-f64:32-i128:128", "E-p:32:32-i64:64-i16:32"]
SCALARS = ["i8", "i16", "i32", "i64", "float", "double", "ptr"]
ACCESSED = [*SCALARS, "i128", "<4 x float>", "<2 x i16>", "{ i8, i32 }"]
CASES_PER_FILE = 100


def aggregate(rng, depth=0):
    """A type, and a GEP's indices into it."""
    kind = rng.choice(["scalar", "array", "struct"][: 1 if depth > 1 else 3])
    if kind == "scalar":
        return rng.choice(SCALARS), []
    if kind == "array":
        (element, inner), length = aggregate(rng, depth + 1), rng.randint(1, 6)
        return f"[{length} x {element}]", [f"i64 {rng.randint(0, length)}", *inner]
    members = [aggregate(rng, depth + 1) for _ in range(rng.randint(1, 4))]
    index, listed = rng.randrange(len(members)), ", ".join(type_ for type_, _ in members)
    return rng.choice(["{ %s }", "<{ %s }>"]) % listed, [f"i32 {index}", *members[index][1]]


def case(rng, number):
    """A function with one object and one access, whose pointer has the case's number."""
    type_, indices = aggregate(rng)

    def alignment(is_optional=True):
        return "" if is_optional and rng.random() < 0.3 else f", align {2 ** rng.randint(0, 4)}"

    is_global, lines, header = rng.random() < 0.4, [], ""
    if is_global:
        pointer, header = (
            f"@g{number}",
            f"@g{number} = global {type_} zeroinitializer{alignment(False)}\n",
        )
    else:
        pointer, lines = "%slot", [f"%slot = alloca {type_}{alignment()}"]
    for step in range(rng.randint(0, 2)):
        by_type = f"{type_}, ptr {pointer}, {', '.join(['i64 0', *indices])}"
        by_bytes = f"i8, ptr {pointer}, i32 {rng.choice([-4, 1, 2, 4, 8, 16])}"
        gep = by_type if step == 0 and rng.random() < 0.7 else by_bytes
        if not lines and rng.random() < 0.5:
            pointer = f"getelementptr ({gep})"
        else:
            lines.append(f"%step{step} = getelementptr {gep}")
            pointer = f"%step{step}"
    pointer, lines = f"%p{number}", [*lines, f"%p{number} = getelementptr i8, ptr {pointer}, i32 0"]
    accessed, integer = rng.choice(ACCESSED), rng.choice(SCALARS[:4])
    claim = alignment(False).removeprefix(",")
    lines.append(
        rng.choice(
            [
                f"%v = load {accessed}, ptr {pointer}{alignment()}",
                f"store {accessed} zeroinitializer, ptr {pointer}{alignment()}",
                f"%v = atomicrmw add ptr {pointer}, {integer} 1 monotonic{alignment()}",
                f"%v = cmpxchg ptr {pointer}, {integer} 0, {integer} 1 monotonic "
                f"monotonic{alignment()}",
                f"call void @llvm.memset.p0.i32(ptr{claim} {pointer}, i8 0, "
                f"i32 {rng.randint(1, 12)}, i1 0)",
            ]
        )
    )
    return header + "\n  ".join([f"define void @f{number}() {{", *lines, "ret void"]) + "\n}\n"


def by_lint(text):
    printed = call("opt-22", "-passes=lint", "-disable-output", text=text).stderr
    found = re.findall(r"(Buffer overflow|address is misaligned)\n.*%p(\d+)", printed)
    return {
        int(n): "out-of-bounds-access" if "overflow" in kind else "misaligned-access"
        for kind, n in found
    }


def without_padding(monkeypatch):
    """The lint pass also reports a load that only runs on into an object's padding."""
    monkeypatch.setattr("dllint.memory.memory_ops.round_up", lambda size, _: size)
    monkeypatch.setattr("dllint.memory.memory_ops.tail_padding", lambda *_: 0)


def by_dllint(text, path):
    """Like the lint pass, which says nothing more of an access that is out of bounds."""
    found = {}
    for each in sorted(check(text, path, select=["program"]), key=lambda each: each.rule):
        function = text.rindex(
            'sym_name = "f' if '"llvm.func"' in text else "@f", 0, each.start.offset
        )
        found[int(re.compile(r"\d+").search(text, function)[0])] = each.rule
    return found


def test_generated_accesses(monkeypatch):
    without_padding(monkeypatch)
    verdicts = Counter()
    for seed in range(case_count(300) // CASES_PER_FILE):
        rng = random.Random(seed)
        cases = [case(rng, number) for number in range(CASES_PER_FILE)]
        text = f'target datalayout = "{LAYOUTS[seed % len(LAYOUTS)]}"\n{"".join(cases)}'
        expected = by_lint(text)
        verdicts.update(expected.get(number) for number in range(CASES_PER_FILE))
        forms = [(text, "a.ll")] + [
            (output("mlir-translate-22", "--import-llvm", *flags, text=text), "a.mlir")
            for flags in ([], ["--mlir-print-op-generic"])
        ]
        if seed == 0 and os.environ.get("DLLINT_TEST_MLIR_24"):
            forms.append((reprinted_by_24(forms[-1][0]), "a.mlir"))
        for form, path in forms:
            differing = sorted(by_dllint(form, path).items() ^ expected.items())
            assert not differing, f"seed {seed}, {path}: {differing}\n{cases[differing[0][0]]}"
    print(verdicts)
    assert len(verdicts) == 3
