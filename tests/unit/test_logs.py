"""Logs: line prefixes, several jobs or threads at once, and diagnostics with no dump."""

import subprocess
from itertools import zip_longest

import pytest

from tests.helpers import X86, check, dump, marked, module, rules, spec, tool

FUNCTION = "  func.func private @f()"
WITH, WITHOUT = module(spec("index = 32"), body=FUNCTION), module(body=FUNCTION)
BAD = module(spec("index = 0"))
LOSS = dump(first=WITH, rebuild=WITHOUT)
LLVM_LOSS = (
    f"; *** IR Dump After A on [module] ***\n; ModuleID = 'a'\ntarget datalayout = \"{X86}\"\n"
    "@g = global i8 0\n"
    "; *** IR Dump After rebuild on [module] ***\n; ModuleID = 'a'\n@g = global i8 0\n"
)
PREFIXES = [
    "12: ",
    "2026-01-02T03:04:{:02}.1234567Z ",
    "build\tRun tests\t2026-01-02T03:04:{:02}.1Z 7: ",
    "[03:04:{:02}] ",
    "#8 1.{} ",
    "# | ",
    "E       ",
    "    ",
    "{:6}: ",
    "\x1b[0m[app] ",
]


def prefixed(text, prefix):
    return [(prefix.format(n) + line).rstrip() + "\n" for n, line in enumerate(text.splitlines())]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_dump_behind_line_prefixes(prefix, line_end):
    def log(text):
        lines = ["Start 12: a\n# RUN: at line 1\n", *prefixed(text, prefix), "1/1 Test passed\n"]
        return "".join(lines).replace("\n", line_end)

    for text in (LOSS, LLVM_LOSS):
        (found,) = check(log(text), "a.log")
        assert found.message.endswith("in the pass rebuild")
    text = log(dump(first=WITH, second=BAD, third=BAD))
    (found,) = check(text, "a.log")
    assert marked(text, found) == "index = 0"
    assert marked(text, found.notes[0]) == "// -----// IR Dump After Pass (second) //----- //"
    remark = f"/src/a.mlir:1:1: remark: hm\n{WITH.splitlines()[0]}\n^\n"
    assert rules(log(remark + dump(first=WITH + "\n") + remark), "a.log") == []


def mixed(first, second):
    return "".join(line for pair in zip_longest(first, second, fillvalue="") for line in pair)


def test_the_tests_of_ctest_are_followed_apart():
    kept, never = dump(a=WITH, b=WITH), dump(c=WITHOUT, d=WITHOUT)
    assert rules(mixed(prefixed(kept, "1: "), prefixed(never, "2: ")), "a.log") == []
    assert rules(mixed(prefixed(kept, "1: "), prefixed(LOSS, "2: ")), "a.log") == ["layout-dropped"]


def test_a_module_behind_line_prefixes():
    assert rules("".join(prefixed(BAD, "3: ")), "a.log") == ["invalid-width"]


@pytest.mark.parametrize("lead", ["// ", "  ", '  x.y "'])
def test_a_header_in_a_comment_or_a_string_is_no_log(lead):
    header = lead + LOSS.splitlines()[0] + '"' * lead.count('"')
    assert rules(module(spec("index = 0"), body=f"{header}\n{FUNCTION}")) == ["invalid-width"]


@pytest.mark.parametrize(
    "text",
    [
        mixed(LOSS.splitlines(keepends=True), ["", *LOSS.splitlines(keepends=True)]),
        LLVM_LOSS.replace("-S128", "-S128; *** IR Dump After B on f ***\n4"),
        LLVM_LOSS.replace("After A", "After %1 = \nA"),
        "".join(prefixed(LLVM_LOSS.replace("-S128", "; *** IR Dump After B on f ***\n"), "1: ")),
    ],
)
def test_interleaved_dumps_are_unread(text):
    (found,) = check(text, "a.log")
    assert (found.rule, marked(text, found)) == ("unread-text", "IR Dump")


def test_rustc_with_several_threads_and_with_one(write):
    body = "pub fn f(n: usize) -> Vec<u32> { (0..n as u32).collect() }"
    path = write("a.rs", "".join(f"pub mod {name} {{ {body} }}\n" for name in "abcd"))

    def found(units):
        flags = ["--crate-type=lib", f"-Ccodegen-units={units}", "-Cllvm-args=-print-after-all"]
        done = subprocess.run(
            [tool("rustc"), *flags, path], capture_output=True, check=True, cwd=path.parent
        )
        return rules(done.stderr, "a.log")

    assert found(1) == []
    assert found(4) in ([], ["unread-text"])  # the threads may happen to take turns


def diagnostics(path):
    quoted = f"{WITH.splitlines()[0]}\n^\n"
    op = f'"builtin.module"() ({{\n^bb0:\n}}) {{{spec("index = 16")}}} : () -> ()\n'
    note = f"{path}:1:1: note: see current operation: \n{op}"
    return f"{path}:1:1: error: failed\n{quoted}{note}{path}:1:1: warning: hm\n{quoted}"


@pytest.mark.parametrize("name", ["a.log", "a.mlir"])
@pytest.mark.parametrize("path", ["a.mlir", "/src/a.mlir", "<stdin>", "C:\\src\\a.mlir"])
def test_diagnostics_are_no_ir(path, name):
    text = diagnostics(path)
    assert rules(text, name) == ["unread-text"]
    assert rules(text + WITH, name) == rules(WITH + text, name) == []
    assert rules(text + BAD + text, name) == ["invalid-width"]
    assert rules(f"{path}:1:1: error: failed\nfunc.func @f() {{\n^\n", name) == []
