"""Notes that lead from a finding back to the source, by `loc(...)` and by `!dbg`."""

import os
import subprocess

import pytest

from dllint.check import context
from tests.helpers import X86, check, marked, module, spec, tool

OVERRUN = """llvm.func @f(%v: i64 loc("argument.py":1:1)) {
  %one = llvm.mlir.constant(1 : i32) : i32 loc("before.py":1:1)
  %a = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %v, %a {alignment = 4} : i64, !llvm.ptr LOCATION
  llvm.return loc("after.py":1:1)
}
"""
ALIASES = '#a = loc("a.py":1:2)\n#b = loc("b.py":3:4)\n#call = loc(callsite(#a at #b))\n'
SHAPES = {
    'loc("a.py":1:2)': ["a.py:1:2"],
    "loc(#call)": ["a.py:1:2", "b.py:3:4"],
    'loc("x:7:7"("a.py":1:2))': ["a.py:1:2"],
    'loc(callsite("f"(#b) at callsite(#a at "c/d.py":5:6)))': [
        "b.py:3:4",
        "a.py:1:2",
        "c/d.py:5:6",
    ],
    'loc(fused<"no.py:9:9">[#b, unknown, #a, #b])': ["b.py:3:4", "a.py:1:2"],
    'loc("name")': [],
    "loc(unknown)": [],
    'loc("a.py":0:0)': [],
}
UNPRINTED = {
    'loc("a.py":1:2 to 3:4)': ["a.py:1:2"],
    'loc("a.py":1:2 to :9)': ["a.py:1:2"],
    'loc("a.py":7)': ["a.py:7"],
    'loc ( "a\\22\\0A)" // "no.py":1:1\n : 1 : 2 )': ['a"\\0A):1:2'],
    "loc(fused<#a>[#b])": ["b.py:3:4"],
    '// loc("no.py":1:1)': [],
    "loc(#missing)": [],
    "loc(#cycle)": ["a.py:1:2"],
}


def places(finding):
    return [each.message[5:] for each in finding.notes if each.message.startswith("from ")]


def output(*command, text):
    command = [tool(command[0]), *command[1:]]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(("location", "expected"), (SHAPES | UNPRINTED).items())
def test_shapes(location, expected):
    text = OVERRUN.replace("LOCATION", location) + ALIASES + "#cycle = loc(fused[#cycle, #a])\n"
    (found,) = check(text)
    assert places(found) == expected
    assert not expected or marked(text, found.notes[-1]) == location


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--mlir-print-op-generic",
        "--mlir-print-local-scope",
        "--mlir-pretty-debuginfo",
        "--mlir-pretty-debuginfo --mlir-print-local-scope",
    ],
)
def test_as_mlir_opt_prints_them(flags):
    functions = (
        OVERRUN.replace("LOCATION", location).replace("@f", f"@f{number}")
        for number, location in enumerate(SHAPES)
    )
    command = ["mlir-opt-22", "--mlir-print-debuginfo", *flags.split()]
    printed = output(*command, text=ALIASES + "".join(functions))
    assert [*map(places, check(printed))] == [*SHAPES.values()]


@pytest.mark.parametrize("flags", [[], ["--mlir-print-op-generic"]])
def test_a_function_and_a_module(flags):
    body = 'llvm.func @malloc(i64) -> !llvm.ptr loc("a.py":1:2)'
    text = module(spec("index = 0"), body=body) + 'loc("m.py":3:4)'
    printed = output("mlir-opt-22", "--mlir-print-debuginfo", *flags, text=text)
    assert places(check(printed)[0]) == ["m.py:3:4"]
    printed = output("mlir-opt-22", "--mlir-print-debuginfo", *flags, text=body)
    assert [*map(places, check(printed, target="riscv32-unknown-elf"))] == [["a.py:1:2"]]


def test_a_long_chain_keeps_both_ends():
    chain = "".join(f'#l{n} = loc(callsite("a.py":{n}:1 at #l{n + 1}))\n' for n in range(1, 41))
    (found,) = check(OVERRUN.replace("LOCATION", "loc(#l1)") + chain)
    assert places(found) == [f"a.py:{line}:1" for line in (*range(1, 16), 40)]


def test_a_clean_file_pays_nothing(monkeypatch):
    monkeypatch.setattr(context, "_origin_at", None)
    assert check(OVERRUN.replace("x i32", "x i64").replace("LOCATION", "loc(#a)") + ALIASES) == []


STORE = f"""target datalayout = "{X86}"
@cell = global i32 1
define void @f() !dbg !1 {{
  store i64 0, ptr @cell, align 4, !dbg NODE, !tbaa !1
  ret void
}}
!0 = !DIFile(filename: "a.c", directory: "/src")
!1 = distinct !DISubprogram(name: "line: 9, file: !5", scope: !0, file: !0, line: 2)
!2 = !DILexicalBlockFile(scope: !1, file: !DIFile(filename: "b\\\\.h"), discriminator: 0)
!3 = !DILocation(line: 3, column: 4, scope: !2, inlinedAt: !4)
!4 = distinct !DILocation(scope: !1, line: 5) ; !4 = !DILocation(line: 9, scope: !1)
!5 = !DILocation(line: 0, scope: !1, inlinedAt: !4)
!6 = !DILocation(line: 6, scope: !1, inlinedAt: !6)
!7 = !DILocation(line: 7, scope: !7)
!8 = !8
!9 = !DILocation(line: x, scope: !1, inlinedAt: null)
!10 = !DILocation(line: 1, scope: !1
"""


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        ("!3", ["b\\.h:3:4", "/src/a.c:5"]),
        ("!DILocation(line: 8, column: 1, scope: !1)", ["/src/a.c:8:1"]),
        ("!5", ["/src/a.c:5"]),
        ("!6", ["/src/a.c:6"]),
        *((node, []) for node in ("!7", "!8", "!9", "!10", "!99")),
    ],
)
def test_debug_metadata(node, expected):
    (found,) = check(STORE.replace("NODE", node), "a.ll")
    assert places(found) == expected


def test_a_files_folder_is_left_out_of_an_absolute_name():
    text = STORE.replace("NODE", "!4").replace('filename: "a.c"', 'filename: "/usr/include/a.h"')
    assert places(*check(text, "a.ll")) == ["/usr/include/a.h:5"]


@pytest.mark.parametrize("is_aliased", [False, True])
def test_the_last_note_of_a_long_chain_is_the_outermost(is_aliased):
    frames, aliases = range(1, 3000), ""
    location = "".join(f'callsite("a.py":{line}:1 at ' for line in frames)
    location += '"main.py":1:1' + ")" * len(frames)
    if is_aliased:
        aliases = '#c3000 = loc("main.py":1:1)\n' + "".join(
            f'#c{line} = loc(callsite("a.py":{line}:1 at #c{line + 1}))\n' for line in frames[::-1]
        )
        location = "#c1"
    (found,) = check(
        f"{aliases}llvm.func @f(%v: i64) {{\n%c = llvm.mlir.constant(1 : i32) : i32\n"
        "%s = llvm.alloca %c x i32 : (i32) -> !llvm.ptr\n"
        f"llvm.store %v, %s {{alignment = 4}} : i64, !llvm.ptr loc({location})\nllvm.return\n}}"
    )
    assert places(found) == [*(f"a.py:{line}:1" for line in range(1, 16)), "main.py:1:1"]


C = """int cell;
static inline void clear(void *p) {
  { *(volatile long *)p = 0; }
}
void f(void) { clear(&cell); }
"""


def test_inlined_by_clang_and_imported():
    flags = ["--target=x86_64-linux-gnu", "-g", "-O2", "-S", "-emit-llvm", "-xc", "-", "-o-"]
    compiled = output("clang-22", *flags, text=f'#line 1 "a.c"\n{C}')
    command = ["mlir-translate-22", "--import-llvm", "--mlir-print-debuginfo"]
    for text, path in ((compiled, "a.ll"), (output(*command, text=compiled), "a.mlir")):
        source = os.path.abspath("a.c") if path == "a.ll" else "a.c"  # MLIR's importer drops it
        assert {(*places(each),) for each in check(text, path)} == {
            (f"{source}:3:25", f"{source}:5:16")
        }
