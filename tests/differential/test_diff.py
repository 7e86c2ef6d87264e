"""`diff` and pass dumps against clang, flang, mlir-opt and git."""

import itertools
import random
import re
import shlex
import subprocess

import pytest

import dllint
from tests.differential.llvm import call
from tests.differential.test_compiler_output import C_PROGRAM, FORTRAN_PROGRAMS, compiled
from tests.helpers import COMMAND, OLD_X86, X86, case_count, environment, rules, tool

TRIPLES = [
    "x86_64-linux-gnu", "i386-linux-gnu", "i686-pc-windows-msvc", "arm64-apple-macosx",
    "armv7-linux-gnueabihf", "riscv32-unknown-elf", "s390x-linux-gnu", "wasm32-wasip1",
    "msp430-unknown-elf", "avr",
]  # fmt: skip
# These are the same type of LLVM's on every target, so one file serves for all.
PORTABLE = ["char", "short", "__INT32_TYPE__", "long long", "float", "void *"]
TAIL_PADDING = r"(?m)^(%struct.*), \[(?:\d|1[0-5]) x i8\] }$"


def c_structs(seed, scalars):
    """Some structs, and for each an array of its size and its offsets.

    None is packed, since clang then adds fields of padding.
    """
    rng, source = random.Random(seed), ""
    for number in range(case_count(12)):
        kinds = scalars + [f"struct s{earlier}" for earlier in range(min(number, 3))]
        names = [f"f{index}" for index in range(rng.randint(1, 6))]
        fields = "".join(
            f"{rng.choice(kinds)} {name}{rng.choice(['', '', '', '[17]'])};" for name in names
        )
        struct = f"struct s{number}"
        offsets = ", ".join(f"__builtin_offsetof({struct}, {name})" for name in names)
        source += f"{struct} {{ {fields} }} g{number};\n"
        source += f"long long facts{number}[] = {{ sizeof({struct}), {offsets} }};\n"
    return source


def clangs_layouts(llvm_ir):
    layouts = {}
    for number, listed in re.findall(r"@facts(\d+) = .*\] \[(.*)\]", llvm_ir):
        size, *offsets = map(int, re.findall(r"i64 (\d+)", listed))
        layouts[f"struct.s{number}"] = dllint.StructLayout(size, tuple(offsets))
    return layouts


@pytest.mark.parametrize("side", ["file", "triple"])
def test_structs_move_as_clang_says(side):
    source = c_structs(side, PORTABLE + ["long", "double", "long double"] * (side == "file"))
    # Where clang spells out a struct's tail padding as a field, that is no field of C's.
    files = {triple: re.sub(TAIL_PADDING, r"\1 }", compiled(triple, source)) for triple in TRIPLES}
    layouts = {triple: clangs_layouts(text) for triple, text in files.items()}
    moved = 0
    for old, new in itertools.permutations(TRIPLES, 2):
        changes = dllint.diff(files[old], files[new] if side == "file" else f"triple:{new}")
        pairs = {name: (layout, layouts[new][name]) for name, layout in layouts[old].items()}
        wanted = {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
        found = {each.name: (each.old, each.new) for each in changes if each.kind == "struct"}
        # A struct is also listed where only the types of its fields change.
        found = {name: pair for name, pair in found.items() if pair[0] != pair[1]}
        assert found == wanted, (old, new)
        moved += len(wanted)
    assert moved > 300


KERNEL = """
func.func @fill(%buffer: memref<8xf32>, %value: f32) {
  %one = arith.constant 1 : index
  gpu.launch blocks(%a, %b, %c) in (%d = %one, %e = %one, %f = %one)
      threads(%x, %y, %z) in (%g = %one, %h = %one, %i = %one) {
    memref.store %value, %buffer[%x] : memref<8xf32>
    gpu.terminator
  }
  return
}
"""


@pytest.mark.parametrize(
    "flags", [[], ["--mlir-print-ir-module-scope"], ["--mlir-print-op-generic"]]
)
def test_a_dump_of_mlir_opt(flags):
    pipeline = (
        "builtin.module(func.func(cse),canonicalize,gpu-kernel-outlining,nvvm-attach-target,"
        "gpu.module(convert-gpu-to-nvvm,cse),func.func(cse),"
        f"set-llvm-module-datalayout{{data-layout={X86}}},canonicalize)"
    )
    options = ["--mlir-disable-threading", "--mlir-print-ir-after-all", *flags]
    done = call("mlir-opt-22", f"--pass-pipeline={pipeline}", *options, text=KERNEL)
    for text in (done.stderr, done.stderr + done.stdout):  # the second as from `2>&1`
        assert rules(text) == []
        passes = {each.pass_ for each in dllint.diff(text)}
        assert passes == {"nvvm-attach-target", "set-llvm-module-datalayout"}
        assert len(dllint.show(text)) <= 5


def test_dumps_of_flang_and_of_clang(tmp_path):
    (tmp_path / "a.f90").write_text(FORTRAN_PROGRAMS[0])
    options = ["-mmlir", "--mlir-disable-threading", "-mmlir", "--mlir-print-ir-after-all"]
    flangs = call("flang-22", "-c", "a.f90", *options, cwd=tmp_path).stderr
    options = ["-O1", "-c", "-xc", "-", "-mllvm", "-print-after-all"]
    clangs = call("clang-22", *options, text=C_PROGRAM, cwd=tmp_path).stderr
    for text in (flangs, clangs):
        assert text.count("IR Dump") > 50
        assert (rules(text), dllint.diff(text), len(dllint.show(text))) == ([], [], 1)


def test_as_a_git_difftool(tmp_path, write):
    def git(*arguments):
        command = [tool("git"), *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment(), capture_output=True)

    text = 'target datalayout = "{}"\n%wide = type {{ i8, i128 }}\n'
    write("a.ll", text.format(OLD_X86))
    git("init")
    git("add", "a.ll")
    write("a.ll", text.format(X86))
    done = git("difftool", "-y", "-x", shlex.join([*COMMAND, "diff"]), "--", "*.ll")
    assert (done.returncode, b"wide: 24 -> 32 bytes" in done.stdout) == (0, True)
