"""The shortcuts for large files change no result."""

import contextvars
import os
import random

import pytest

from dllint.base.forking import PROCESSES
from dllint.check.results import check_data
from dllint.ir.listing import Listing
from dllint.memory import pointers
from tests.helpers import LINUX, X86, check, marked, module, rules, settings, spec

FAULTS = (
    "load i64, ptr %slot, align 4",
    "load i32, ptr %slot, align 16",
    "store i64 0, ptr @small, align 4",
    "call void @f0(ptr %slot)",
    "%at = getelementptr i8, ptr %pair, i64 4\nstore i32 1, ptr %at\n"
    "%v = load {i8, i64}, ptr %pair\ncall void @g({i8, i64} %v)",
    "store i8 1, ptr %bits\nstore <4 x i1> zeroinitializer, ptr %bits\nload i1, ptr %bits",
)


def functions(seed):
    rng = random.Random(seed)
    lines = [f'target datalayout = "{X86}"', "@small = global i32 0, align 4"]
    lines.append("define void @f0(ptr %p) {\nstore i64 0, ptr %p, align 4\nret void\n}")
    for number in range(1, 60):
        fault = rng.choice(FAULTS) if rng.random() < 0.4 else "load i32, ptr %slot, align 4"
        slots = "%slot = alloca i32, align 4\n%pair = alloca [2 x i64]\n%bits = alloca [4 x i1]"
        lines.append(f"define void @f{number}() {{\n{slots}\n{fault}\nret void\n}}")
    return "\n".join(lines)


def found_by(processes, text):
    def run():
        PROCESSES.set(processes)
        result = check_data(text.encode(), "a.ll", settings())
        assert not result.failures
        return result.diagnostics

    return contextvars.copy_context().run(run)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*multi-threaded")  # pytest's workers are
@pytest.mark.parametrize("mishap", [None, "no fork", "the child dies"])
@pytest.mark.parametrize("seed", range(3))
def test_findings_do_not_depend_on_the_processes(seed, mishap, monkeypatch):
    forks, fork = [], os.fork

    def watched():
        forks.append(1)
        if mishap == "no fork":
            raise BlockingIOError
        return fork() or (os._exit(9) if mishap else 0)

    monkeypatch.setattr(pointers, "_LEAST_SHARE", 20)
    monkeypatch.setattr(os, "fork", watched)
    text = functions(seed)
    alone = found_by(1, text)
    assert len({each.rule for each in alone}) == 4
    assert not forks
    assert found_by(2, text) == found_by(5, text) == alone
    assert len(forks) == 1 + 4


def test_statements_that_differ_only_in_digits_are_told_apart():
    lines = [f"%s{n} = alloca [{n} x i8], align 1" for n in range(1, 10)]
    lines += [f"%v{n} = load i32, ptr %s{n}, align 1" for n in range(1, 10)]
    text = f'target datalayout = "{X86}"\ndefine void @f() {{\n' + "\n".join(lines) + "\n}"
    found = [marked(text, each.notes[0]) for each in check(text, "a.ll")]
    assert found == [f"alloca [{n} x i8], align 1" for n in (1, 2, 3)]


@pytest.mark.parametrize("first", ['""', '"abcd"'])
def test_an_empty_string_is_no_template_for_others(first):
    body = f"""llvm.mlir.global internal @a({first})
      llvm.mlir.global internal @b("ab")
      llvm.func @f() {{
        %p = llvm.mlir.addressof @b : !llvm.ptr
        %v = llvm.load %p {{alignment = 1 : i64}} : !llvm.ptr -> i32
        llvm.return
      }}"""
    (found,) = check(module(f'llvm.data_layout = "{X86}"', body=body))
    assert found.message.endswith("but @b has 2 bytes")


def test_constants_alone_are_not_cut_into_statements(monkeypatch):
    monkeypatch.delattr(Listing, "_cut")
    weights = f'memref.global constant @w : memref<2000000xi8> = dense<"0x{"AB" * 2_000_000}">'
    assert rules(module(spec("index = 64"), LINUX, body=weights)) == []
