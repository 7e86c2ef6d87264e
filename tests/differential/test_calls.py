"""One C signature from two compilers gives no finding, and one that `llc` places elsewhere does."""

import re

import pytest

import dllint
from tests.differential import signatures as s
from tests.differential.llvm import output
from tests.differential.machine_ir import footprint, machine_functions
from tests.helpers import case_count, settings

# Each target's name for rustc, and for clang.
TARGETS = {
    "x86_64-unknown-linux-gnu": "x86_64-linux-gnu",
    "x86_64-pc-windows-msvc": "x86_64-windows-msvc",
    "i686-unknown-linux-gnu": "i686-linux-gnu",
    "i686-pc-windows-msvc": "i686-windows-msvc",
    "aarch64-unknown-linux-gnu": "aarch64-linux-gnu",
    "aarch64-apple-darwin": "arm64-apple-macosx14",
    "armv7-unknown-linux-gnueabi": "armv7-linux-gnueabi",
    "armv7-unknown-linux-gnueabihf": "armv7-linux-gnueabihf",
    "riscv32gc-unknown-linux-gnu": "riscv32-linux-gnu",
    "riscv64gc-unknown-linux-gnu": "riscv64-linux-gnu",
    "powerpc64le-unknown-linux-gnu": "powerpc64le-linux-gnu",
    "wasm32-unknown-emscripten": "wasm32-unknown-emscripten",
}


def by_clang(signatures, triple, level, is_caller):
    flags = [f"--target={triple}", f"-O{level}", "-w", "-S", "-emit-llvm", "-fno-pic", "-xc"]
    return output("clang-22", *flags, "-", "-o", "-", text=s.in_c(signatures, is_caller=is_caller))


@pytest.fixture
def by_rustc(monkeypatch, tmp_path):
    monkeypatch.setenv("RUSTC_BOOTSTRAP", "1")
    minor = int(output("rustc", "--version").split(".")[1])

    def compiled(signatures, target, level, is_caller):
        flags = [f"--target={target}", f"-Copt-level={level}", "-Cpanic=abort", "-Awarnings"]
        flags += ["--crate-type=lib", "--emit=llvm-ir", "-Zmerge-functions=disabled"]
        text = s.in_rust(signatures, minor, is_caller=is_caller)
        output("rustc", *flags, "-o", tmp_path / "rust.out", "-", text=text)
        return (tmp_path / "rust.out").read_text()

    return compiled


@pytest.fixture
def faulted(write):
    """The message for each function whose call has a finding."""

    def link(caller, callee, number):
        paths = [write("caller.ll", caller), write("callee.ll", callee)]
        chosen = settings(select=["link", "program"], ignore=["link-layout-mismatch"])
        report = dllint.check_paths(paths, settings=chosen, link=True)
        assert not report.failures
        assert report.linked == f"Linked 2 modules: compared {number} calls."
        return {re.search(r"@(\w+)|$", it.message)[1]: it.message for it in report.diagnostics}

    return link


def moved_between(first, second, triple):
    """The functions whose calls take other registers or stack in one module than in the other."""
    before, after = (machine_functions(text, "-O1") for text in (first, second))
    return {
        name.removeprefix("use_").rstrip("_")
        for name in before.keys() & after.keys()
        if footprint(before[name], triple) != footprint(after[name], triple)
    }


def moved_by_llc(signatures, others, triple):
    return moved_between(
        *(by_clang(side, triple, 1, True) for side in (signatures, others)), triple
    )


def assert_exact(ours, theirs, triple, faulted, scalars=tuple(s.IN_C)):
    """`ours` and `theirs` compile signatures, given the level and whether to call them."""
    signatures = [s.random_signature(seed, scalars) for seed in range(case_count(20))]
    others = [s.changed(signature, scalars) for signature in signatures]
    moved, found, true_alarms = moved_by_llc(signatures, others, triple), [], set()
    for level, (calling, defining) in ((0, (ours, theirs)), (2, (theirs, ours))) + (
        ((2, (ours, theirs)), (0, (theirs, ours))) if case_count(0) else ()
    ):
        caller = calling(signatures, level, True)
        alarms = faulted(caller, defining(signatures, level, False), len(signatures))
        # rustc passes a struct of a float and a pointer otherwise than clang does on RISC-V.
        disputed = alarms and moved_between(caller, defining(signatures, level, True), triple)
        assert {name: alarms[name] for name in alarms if name not in disputed} == {}
        true_alarms |= alarms.keys()
        found.append(moved & faulted(caller, defining(others, level, False), len(others)).keys())
    print(f"{triple}: found {sorted(map(len, found))} of {len(moved)}, {len(true_alarms)} disputed")
    least = min(found, key=len)
    missed = [
        pair for pair in zip(signatures, others, strict=True) if pair[0].name in moved - least
    ]
    assert len(missed) <= max(1, len(moved) / 20) < len(moved), missed


@pytest.mark.parametrize(("target", "triple"), TARGETS.items())
def test_clang_and_rustc(target, triple, by_rustc, faulted):
    assert_exact(
        lambda signatures, *how: by_clang(signatures, triple, *how),
        lambda signatures, *how: by_rustc(signatures, target, *how),
        triple,
        faulted,
    )


def test_clang_and_flang(faulted, write, tmp_path):
    triple = "x86_64-linux-gnu"

    def by_flang(signatures, level, is_caller):
        source = write("all.f90", s.in_fortran(signatures, is_caller=is_caller))
        flags = [f"--target={triple}", f"-O{level}", "-S", "-emit-llvm"]
        return output("flang-22", *flags, source, "-o", "-", cwd=tmp_path)

    assert_exact(
        lambda signatures, *how: by_clang(signatures, triple, *how),
        by_flang,
        triple,
        faulted,
        tuple(s.IN_FORTRAN),
    )
