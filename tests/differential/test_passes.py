"""Running is the judge: a program whose result one of MLIR's passes changes has a finding."""

import platform
import re
import subprocess
from itertools import cycle

import pytest

import dllint
from dllint.cli import main
from tests.differential.llvm import call, outcome, output
from tests.differential.slot_programs import program
from tests.helpers import LINUX, X86, case_count, check, module, rules, spec

pytestmark = pytest.mark.skipif(
    (platform.system(), platform.machine()) != ("Linux", "x86_64"), reason="it runs x86-64 code"
)

PIPELINES = ["sroa", "mem2reg", "inline", "inline,sroa,mem2reg", "inline,mem2reg,canonicalize,sroa"]
STRING = f'llvm.data_layout = "{X86}"'
WHOLE = f"dlti.dl_spec = {dllint.convert('spec', string=X86).text}"
SHORT = spec("i64 = dense<64> : vector<2xi64>")
WRONG = WHOLE.replace("i64 = dense<64>", "i64 = dense<32>")
# The attributes of an outer module, and of the one inside it that holds the code.
HEADERS = {
    "nothing": ([], []),
    "triple": ([], [LINUX]),
    "string": ([], [STRING]),
    "triple and string": ([], [LINUX, STRING]),
    "short spec": ([], [LINUX, SHORT]),
    "short spec and string": ([], [LINUX, STRING, SHORT]),
    "wrong spec": ([], [LINUX, WRONG]),
    "wrong spec and string": ([], [LINUX, STRING, WRONG]),
    "whole spec": ([], [LINUX, STRING, WHOLE]),
    "whole spec outside": ([LINUX, STRING, WHOLE], [LINUX, STRING]),
    "short spec outside": ([SHORT], [LINUX, STRING]),
    "string outside": ([LINUX, STRING], [LINUX, STRING]),
}
RIGHT = ("whole spec", "whole spec outside")
SPLIT = "\n// -----\n"
# A miscompiled program may crash, so each runs in a process of its own.
DRIVER = """
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
static void run(long (*entry)(void)) {
  int status;
  if (!fork()) { printf("%%ld\\n", entry()); fflush(stdout); _exit(0); }
  wait(&status);
  if (status) { puts("crash"); fflush(stdout); }
}
int main(void) { %s }
"""


def with_header(seed, header):
    outer, inner = HEADERS[header]
    return module(*outer, body=module(*inner, body=program(seed), op="module @code"))


def after_passes(texts, pipeline):
    """Each program's inner module once the passes have run on it, unless they crash on it."""
    passes = f"--pass-pipeline=builtin.module(builtin.module({pipeline}))"
    done = call("mlir-opt-22", "--split-input-file", passes, text=SPLIT.join(texts.values()))
    if outcome(done) != "crash":
        return dict(
            zip(texts, re.findall(r"(?ms)^  module @code.*?^  }$", done.stdout), strict=True)
        )
    items = list(texts.items())
    halves = [items[: len(items) // 2], items[len(items) // 2 :]] if len(items) > 1 else []
    return {
        seed: text for half in halves for seed, text in after_passes(dict(half), pipeline).items()
    }


def results(texts, pipeline, folder):
    """What each program, given by its seed, prints once the passes have run."""
    texts = after_passes(texts, pipeline)
    flags = ["--mlir-to-llvmir", "--split-input-file"]
    exported = output("mlir-translate-22", *flags, text=SPLIT.join(texts.values()))
    # A back end lays code out for its target, whatever the module says.
    exported = re.sub(r"(?m)^(target |// -----).*", "", exported)
    parts = exported.split("; ModuleID")[1:]
    for seed, part in zip(texts, parts, strict=True):
        (folder / f"{seed}.ll").write_text(f";{part}")
    output("llvm-link-22", *(f"{seed}.ll" for seed in texts), "-o", "all.bc", cwd=folder)
    calls = "".join(f"long run_{seed}(void); run(run_{seed});" for seed in texts)
    output("clang-22", "all.bc", "-x", "c", "-", "-o", "all", text=DRIVER % calls, cwd=folder)
    lines = subprocess.run([folder / "all"], capture_output=True, text=True).stdout.split()
    return dict(zip(texts, lines, strict=True))


def changed_by_passes(texts, expected, folder):
    runs = [results(texts, pipeline, folder) for pipeline in PIPELINES]
    return {seed for run in runs for seed in texts if run.get(seed) != expected[seed]}


def repaired(text, seed, path):
    """The text after `--unsafe-fixes`, and after the help of what that leaves is followed."""

    def fix(*flags):
        main(["check", "--fix", "--unsafe-fixes", *flags, str(path)])
        return path.read_text()

    path.write_text(text)
    text = fix()
    helps = " ".join(diagnostic.help for diagnostic in check(text))
    if "name the target with --target" in helps:
        text = fix("--target=x86_64-unknown-linux-gnu")
    elif "into a module or a file with no spec around" in helps:
        return repaired(with_header(seed, "triple and string"), seed, path)
    assert rules(text) == [], text[:1500]
    return text


def test_each_miscompile_has_a_finding_and_its_fix_ends_it(tmp_path):
    headers = dict(zip(range(case_count(96)), cycle(HEADERS)))
    texts = {seed: with_header(seed, header) for seed, header in headers.items()}
    expected = results(texts, "strip-debuginfo", tmp_path)
    assert "crash" not in expected.values()
    broken = changed_by_passes(texts, expected, tmp_path)
    # `--mem2reg` can lose a memcpy between slots of two types under any layout.
    right = {seed: with_header(seed, "whole spec") for seed in sorted(broken)}
    hopeless = changed_by_passes(right, expected, tmp_path)
    print(f"{len(hopeless)} broken under the right spec too")
    assert len(hopeless) <= len(texts) / 200
    broken -= hopeless
    found = {seed for seed, text in texts.items() if check(text)}
    print(f"{len(texts)} programs, {len(broken)} broken, {len(found)} with a finding")
    for header in HEADERS:
        seeds = {seed for seed in texts if headers[seed] == header}
        print(header, len(seeds), len(seeds & broken), len(seeds & found))
    assert len(broken) > len(texts) / 20
    assert {seed: headers[seed] for seed in broken - found} == {}
    assert [seed for seed in found | broken if headers[seed] in RIGHT] == []
    fixed = {seed: repaired(texts[seed], seed, tmp_path / "fix.mlir") for seed in sorted(broken)}
    assert changed_by_passes(fixed, expected, tmp_path) == set()


PAIR = "!llvm.struct<(i32, i64, i32, i32)>"
TO_FIELD = f"(!llvm.ptr) -> !llvm.ptr, {PAIR}"
READS_ONLY = (
    "attributes {memory_effects = #llvm.memory_effects<other = read, argMem = read, "
    "inaccessibleMem = read, errnoMem = none, targetMem0 = none, targetMem1 = none>}"
)


def answering(count=1, marker="", helper=None):
    """A program that reads 42 from its last field, by a byte offset or in a `byval` helper."""
    direct = """%bytes = llvm.getelementptr %slot[16] : (!llvm.ptr) -> !llvm.ptr, i8
      %found = llvm.load %bytes : !llvm.ptr -> i32"""
    return f"""
    llvm.func @last(%copy: !llvm.ptr {{llvm.byval = {PAIR}}}) -> i32 {helper or ""} {{
      %last = llvm.getelementptr %copy[0, 3] : {TO_FIELD}
      %found = llvm.load %last : !llvm.ptr -> i32
      llvm.return %found : i32
    }}
    llvm.func @run_0() -> i64 {{
      %count = llvm.mlir.constant({count} : i32) : i32
      %answer = llvm.mlir.constant(42 : i32) : i32
      %slot = llvm.alloca %count x {PAIR} : (i32) -> !llvm.ptr
      %third = llvm.getelementptr %slot[0, 2] : {TO_FIELD}
      %last = llvm.getelementptr %slot[0, 3] : {TO_FIELD}
      llvm.store {"%answer" if helper is None else "%count"}, %third : i32, !llvm.ptr
      llvm.store {"%count" if helper is None else "%answer"}, %last : i32, !llvm.ptr
      {marker}
      {direct if helper is None else "%found = llvm.call @last(%slot) : (!llvm.ptr) -> i32"}
      %wide = llvm.zext %found : i32 to i64
      llvm.return %wide : i64
    }}"""


@pytest.mark.parametrize(
    ("variation", "is_broken"),
    [
        ({}, True),
        ({"count": 7}, False),
        ({"marker": "%token = llvm.intr.invariant.start 24, %slot : !llvm.ptr"}, True),
        ({"helper": ""}, True),
        ({"helper": READS_ONLY}, False),
    ],
)
def test_only_what_a_pass_would_break_has_a_finding(variation, is_broken, tmp_path):
    text = module(body=module(LINUX, STRING, body=answering(**variation), op="module @code"))
    assert bool(changed_by_passes({0: text}, {0: "42"}, tmp_path)) == is_broken
    assert rules(text) == ["missing-layout"] * is_broken


def test_the_help_where_an_outer_entry_is_at_fault():
    inner = module(LINUX, STRING, body=answering(), op="module @code")
    (found,) = check(module(spec("i64 = dense<32> : vector<2xi64>"), body=inner))
    assert "into a module or a file with no spec around" in found.help
