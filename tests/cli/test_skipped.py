"""Exit code 0 means that the input was checked, and a run says what it passed over."""

import json
import os
import subprocess
import threading

import pytest

import dllint
from tests.helpers import COMMAND, X86, dump, environment, module, nest, rules, run, settings

FAULTY = nest("index = 0")
WIDE_MALLOC = module(
    'llvm.target_triple = "riscv32-unknown-elf"', body="llvm.func @malloc(i64) -> !llvm.ptr"
)
UNREAD = """llvm.func @f(%n: i32) {
  %p = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  %v = llvm.load %p unaligned : !llvm.ptr -> i32
  llvm.return
}"""
CALLER = f"""target datalayout = "{X86}"
declare void @g(i32)
define void @f(ptr %other) {{
  call void @g(i32 1)
  ret void
}}
"""
CALLEE = f'target datalayout = "{X86}"\ndefine void @g(i32 %n) {{\n  ret void\n}}\n'
SKIPS = {
    "negative-test": ("a.mlir", f"// RUN: not mlir-opt %s\n{FAULTY}"),
    "xfail-test": ("a.mlir", f"// RUN: mlir-opt %s\n// XFAIL: *\n{FAULTY}"),
    "never-run": ("a.mlir", f"// RUN: mlir-opt %s\n{WIDE_MALLOC}"),
    "unread-op": ("a.mlir", UNREAD),
    "cut-short": ("a.ll", "define void @f() {\n  %slot = alloca i32\n  store i32 1, ptr %slot\n"),
    "bytecode": ("a.mlirbc", b"ML\xefR\x01"),
    "bitcode": ("a.bc", b"BC\xc0\xde\x01"),
    "foreign-part": ("a.mlir", f"// RUN: split-file %s %t\n//--- main.py\n{FAULTY}"),
    "machine-code": ("a.ll", "# *** IR Dump After Finalize (finalize-isel) ***:\nbb.0:\n"),
    "lone-function": ("a.mlir", dump(cse=UNREAD.replace(" unaligned", ""))),
    "template": ("a.md", "```mlir\nmodule attributes {dlti.dl_spec = #dlti.dl_spec<...>} {}\n```"),
}


@pytest.mark.parametrize("reason", SKIPS)
def test_each_skip_is_counted(reason, cli, write):
    write(*SKIPS[reason])
    write("fine.mlir", nest("index = 32"))
    status, out, err = cli("check", "--sources", "--format", "json")
    assert (status, json.loads(out)["skipped"]) == (0, [{"reason": reason, "count": 1}])
    assert err.startswith("Skipped 1 ")
    assert err.endswith("; --show-skipped lists them.\n")
    listed = cli("check", "--sources", "--show-skipped")[2].splitlines()[0]
    assert listed.startswith(f"{SKIPS[reason][0]}:")
    assert listed.endswith(f"[{reason}]")


def test_a_clean_run_that_skipped_nothing_is_silent(cli, write):
    write("a.mlir", nest("index = 32"))
    assert cli("check") == (0, "", "")


def test_the_api_tells_what_it_skipped():
    (skipped,) = dllint.check_text(UNREAD, settings=settings()).skipped
    assert (skipped.reason, skipped.count) == ("unread-op", 1)


@pytest.mark.parametrize(
    ("condition", "is_checked"), [("*", False), ("a, *", False), ("system-windows", True)]
)
def test_only_a_test_that_fails_everywhere_is_exempt(condition, is_checked):
    assert bool(rules(f"// XFAIL: {condition}\n// RUN: opt %s\n{FAULTY}")) == is_checked


@pytest.mark.parametrize(
    ("command", "runs_code"),
    [
        ("llc %s -o %t.o && clang %t.o -o %t && %t", True),
        ("clang %s -o %t\n// RUN: %t | FileCheck %s", True),
        ("clang %s -o %t.exe\n// RUN: env A=1 not %t.exe", True),
        ("clang %s -o a.out && ./a.out", True),
        ("clang %s -o %t && qemu-riscv32 %t", True),
        ("clang %s -o %t && qemu-aarch64 -L /usr/aarch64 %t", True),
        ("clang %s -o %t && env A=1 timeout 5 %t", True),
        ("clang %s -o %t\n// RUN: %t; echo $? | FileCheck %s", True),
        ("env A=1 timeout 5 opt %s -o %t", False),
        ("clang %s -o %t && %run %t", True),
        ("opt %s -o %t && FileCheck %s < %t", False),
        ("opt %s > %t 2>&1", False),
    ],
)
def test_a_test_that_executes_what_it_built_runs_its_code(command, runs_code):
    assert rules(f"// RUN: {command}\n{WIDE_MALLOC}") == ["size-argument-width"] * runs_code


@pytest.mark.parametrize(
    ("command", "is_checked"),
    [
        ("rm -f %t || true; mlir-opt %s", True),
        ("mlir-opt %s && (rm %t || true)", True),
        ("not rm %t; mlir-opt %s", True),
        ("mlir-opt %s 2>&1 | FileCheck %s\n// CHECK-NOT: error:", True),
        ("mlir-opt %s 2>&1 | FileCheck %s\n// CHECK-NEXT: error:", False),
        ("rm -f %t || true; not mlir-opt %s", False),
        ("mlir-opt %s && rm %t || true", False),
    ],
)
def test_only_the_failure_of_what_reads_a_test_makes_it_negative(command, is_checked):
    assert bool(rules(f"// RUN: {command}\n{FAULTY}")) == is_checked


def test_mlir_that_is_cut_short_is_counted():
    (skipped,) = dllint.check_text(UNREAD.partition("  %v")[0], settings=settings()).skipped
    assert skipped.reason == "cut-short"


@pytest.mark.parametrize(
    ("flags", "status"), [([], 2), (["--stdin-filename", "a.mlir"], 0), (["--pass-through"], 0)]
)
def test_empty_standard_input(flags, status):
    done = run("check", *flags, "-")
    assert (done.returncode, "standard input is empty" in done.stderr) == (status, True)


def test_no_rule_is_selected(cli, write):
    write("a.mlir", FAULTY)
    status, _, err = cli("check", "--ignore", "all")
    assert (status, "no rule is selected" in err) == (2, True)


def test_a_link_always_says_what_it_compared(cli, write):
    write("a.ll", CALLER), write("b.ll", CALLEE)
    said = "compared 1 call; assumed x86-64 or AArch64, since no module names a target"
    assert cli("--link") == (0, "", f"Linked 2 modules: {said}.\n")


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("b.ll", "", "it is empty"),
        ("b.mlir", "// nothing\n", "no whole module"),
        ("b.ll", CALLEE[:-3], "cut short"),
        ("b.ll", CALLEE + "@g = global", "cut short"),
        ("b.mlir", WIDE_MALLOC[:-3], "cut short"),
        ("b.mlir", "llvm.func @g(i32", "cut short"),
        ("b.py", "import kernels\n", "print the module"),
        ("b.rs", "fn main() {}\n", "--emit=llvm-ir"),
        ("b.f90", "end\n", "flang -S -emit-llvm"),
    ],
)
def test_a_named_file_that_takes_no_part_fails_the_link(name, text, said, cli, write):
    write("a.ll", CALLER), write(name, text)
    status, _, err = cli("--link", "a.ll", name)
    assert status == 2
    assert err.startswith(f"dllint: error: {name}: ")
    assert said in err


def test_source_code_in_a_linked_folder_is_only_counted(cli, write):
    write("a.ll", CALLER), write("b.py", "import kernels\n")
    status, _, err = cli("--link", "--sources")
    assert (status, "1 file with no module to link" in err) == (0, True)


@pytest.mark.parametrize("indent", ["", "    "])
def test_a_fence_inside_a_fence_is_only_quoted(indent):
    fault = ["```llvm", 'target datalayout = "e-i32:24"']
    quoted = ["```console", *(f"     {line}" for line in ["```", *fault]), "```"]
    for lines, expected in ((quoted, []), ([*fault, "```"], ["invalid-layout-string"])):
        assert rules("".join(f"{indent}{line}\n" for line in lines), "a.md") == expected


def test_pass_through_waits_on_pipes_that_do_not_block():
    data = b"// %s\n" % (b"x" * 10**6)
    (source, feed), (drain, sink) = os.pipe(), os.pipe()
    os.set_blocking(source, False), os.set_blocking(sink, False)
    command = [*COMMAND, "check", "--pass-through"]
    with subprocess.Popen(command, stdin=source, stdout=sink, env=environment()) as process:
        os.close(source), os.close(sink)
        with open(feed, "wb") as writer, open(drain, "rb") as reader:
            threading.Timer(0.5, lambda: (writer.write(data), writer.close())).start()
            assert reader.read() == data
    assert process.returncode == 0


def test_pass_through_copies_with_standard_error_closed():
    done = run("check", "--pass-through", stdin=FAULTY, preexec_fn=lambda: os.close(2))
    assert (done.returncode, done.stdout) == (1, FAULTY)
