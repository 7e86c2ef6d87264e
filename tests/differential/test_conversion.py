"""`convert` against MLIR's importer and exporter."""

import random
import re

import pytest

import dllint
from dllint.facts.llvm.string import parse_string
from dllint.facts.llvm.targets import table
from tests.differential import generators
from tests.differential.llvm import call, export, output, verdict
from tests.helpers import case_count, module, rules, settings, spec

# Less those for which clang compiles no C.
TRIPLES = sorted(
    {row.triple for rows in table().values() for row in rows if 22 in row.releases}
    - {row.triple for name in ("dxil", "spirv") for row in table()[name]}
    - {"thumbv7em-apple-unknown-macho", "riscv32-apple-unknown-macho"}
)


def entries(text):
    return {entry.key: entry.value for entry in dllint.show(text)[0].entries}


def test_every_triple_converts_as_the_importer_does():
    for triple in TRIPLES:
        flags = [f"--target={triple}", "-nogpulib", "-S", "-emit-llvm", "-xc", "-o-", "-"]
        header = output("clang-22", *flags)
        string = re.search(r'datalayout = "(.*)"', header)[1]
        assert dllint.convert("string", triple=triple).text == string
        imported = output(
            "mlir-translate-22", "--import-llvm", text=f'target datalayout = "{string}"'
        )
        ours = module(
            f"dlti.dl_spec = {dllint.convert('spec', triple=triple).text}",
            f'llvm.target_triple = "{triple}"',
        )
        assert entries(ours) == entries(imported), triple
        assert rules(ours, select=["all"]) == [], triple


def test_a_spec_converts_as_the_exporter_does():
    for seed in range(case_count(25)):
        layout = generators.layout_string(random.Random(seed)) + "-m:e-n8:32-S64-A5-Fn16"
        text = module(f"dlti.dl_spec = {dllint.convert('spec', string=layout).text}")
        exported = re.search(r'datalayout = "(.*)"', export(text).stdout)[1]
        ours = dllint.convert("string", text=text).text
        assert parse_string(ours, 22).layout.stated == parse_string(exported, 22).layout.stated


SPELLINGS = [
    f"{core}-{rest}"
    for cores, rests in [
        (
            "x86_64 i686",
            "linux unknown-linux5.10.0-gnux322.31.0 linux-muslx32 pc-win32 w64-mingw32 pc-cygwin "
            "pc-windows-itanium pc-windows-msvc19.33.0 pc-windows-elf pc-windows-gnu-elf "
            "pc-unknown-macho apple-darwin23 apple-ios17-simulator unknown-netbsd10 pc-solaris2.11 "
            "unknown-haiku none-elf linux-android34 unknown-hurd-gnu unknown-none-coff acme-acmeos",
        ),
        (
            "armv7 thumbv7em armv7k armebv7",
            "unknown-netbsd-eabihf unknown-netbsd unknown-netbsd-gnueabi linux-gnueabi linux-gnu "
            "linux-musleabihf none-eabi none-elf linux-androideabi21 unknown-freebsd14 "
            "unknown-openbsd apple-ios9 apple-watchos apple-none-macho "
            "windows-msvc",
        ),
        (
            "aarch64 arm64e aarch64_be",
            "linux-gnu linux-gnu_ilp32 none-elf apple-macosx14.2.0 pc-windows-msvc w64-mingw32 "
            "unknown-fuchsia unknown-none-macho linux-ohos",
        ),
        (
            "powerpc64 ppc64le ppc",
            "linux-gnu linux-musl unknown-freebsd12.0 unknown-freebsd14.0 unknown-openbsd none-elf",
        ),
        ("powerpc64 ppc", "ibm-aix7.2"),
        ("mips64 mips64el mipsisa64r6 mipsn32 mipsel", "linux-gnuabi64 linux-gnuabin32 linux-gnu"),
        ("riscv32 riscv64 loongarch64 sparc64 s390x xtensa csky", "linux-gnu unknown-elf"),
        ("wasm32 wasm64", "wasi wasip2 unknown-emscripten"),
        ("spirv64 spirv64v1.5 amdgcn nvptx64", "amd-amdhsa intel unknown-unknown"),
    ]
    for core in cores.split()
    for rest in rests.split()
]


def test_spellings_of_triples():
    """Clang's own header is clean, and `convert` gives clang's string or warns."""
    compared, wrong = 0, []
    for spelling in SPELLINGS:
        flags = [f"--target={spelling}", "-nogpulib", "-S", "-emit-llvm", "-xc", "-o-", "-"]
        header = call("clang-22", *flags).stdout
        if not header:  # not every pair is a target
            continue
        compared += 1
        string, emitted = re.findall(r'target \w+ = "(.*)"', header)
        converted = dllint.convert("string", triple=emitted)
        if rules(header, "a.ll", select=["all"]) or (
            converted.text != string and not converted.warnings
        ):
            wrong.append((spelling, emitted, string, converted))
        as_typed = dllint.convert("string", triple=spelling)
        if as_typed.text != string and not as_typed.warnings:
            wrong.append((spelling, emitted, string, as_typed.text))
    assert not wrong, "\n".join(map(str, wrong))
    assert compared >= 150


@pytest.mark.parametrize("release", [16, 19, 22])
@pytest.mark.parametrize(
    "entries",
    [
        "#dlti.dl_entry<!llvm.ptr<i8, 5>, dense<32> : vector<3xi32>>",
        "!llvm.ptr<5> = dense<32> : vector<4xi64>, i64 = dense<64> : vector<2xi64>",
        '"dlti.mangling_mode" = "e", "dlti.stack_alignment" = 128',
    ],
)
def test_a_converted_spec_suits_its_release_or_is_refused(entries, release):
    chosen = settings(mlir_version=release)
    if "mangling" in entries and release < 22:
        with pytest.raises(dllint.DllintError, match="would not take the result"):
            dllint.convert("spec", text=module(spec(entries)), settings=chosen)
        return
    converted = dllint.convert("spec", text=module(spec(entries)), settings=chosen).text
    text = module(f"dlti.dl_spec = {converted}")
    assert dllint.check_text(text, settings=chosen) == []
    assert verdict(text, release) == "accept"
