"""Specs, strings and targets against each other: what counts, and what stays quiet."""

import pytest

import dllint
from dllint.facts.llvm.targets import DXC, find_target, table
from tests.helpers import LINUX, OLD_X86, X86, check, dense, module, rules, settings, spec, using

ROWS = [row for rows in table().values() for row in rows if row.triple != DXC]
PAIR = using("i8, i64")
LOAD = "%0 = llvm.load %p : !llvm.ptr -> i8"
ALLOCA = "%0 = llvm.alloca %n x i32 : (i32) -> !llvm.ptr"
AMDGCN = 'llvm.target_triple = "amdgcn-amd-amdhsa"'
BIG_APCS = "E-m:e-p:32:32-Fi8-f64:32:64-v64:32:64-v128:32:128-a:0:32-n32-S32"
FULL_SPEC = f"dlti.dl_spec = {dllint.convert('spec', string=X86).text}"


def string(text):
    return f'llvm.data_layout = "{text}"'


def triple(text):
    return f'llvm.target_triple = "{text}"'


def test_every_string_in_the_table_is_its_targets_own():
    for row in ROWS:
        release = max(row.releases[0], 22)
        converted = dllint.convert("spec", string=row.text, settings=settings(mlir_version=release))
        imported = f"dlti.dl_spec = {converted.text}"
        for layout in ([string(row.text)], [imported], [imported, string(row.text)]):
            assert rules(module(triple(row.triple), *layout), mlir_version=release) == [], row


def test_no_struct_tells_a_current_string_from_its_target():
    body = using("i8, i16, i64, f64, i128, ptr, f128, vector<4xi32>, ptr<3>")
    for row in ROWS:
        text = module(triple(row.triple), string(row.text), body=body)
        assert rules(text, mlir_version=max(row.releases[-1], 16)) == [] or row.releases[-1] < 16, (
            row
        )


@pytest.mark.parametrize(
    ("written", "same_as"),
    [
        ("arm64-apple-macosx14.2.0", "arm64-apple-macosx"),
        ("aarch64-apple-darwin23", "arm64-apple-macosx"),
        ("x86_64-linux-gnu", "x86_64-unknown-linux-gnu"),
        ("amd64-unknown-freebsd14.0", "x86_64-unknown-freebsd"),
        ("x86_64-w64-mingw32", "x86_64-w64-windows-gnu"),
        ("i686-pc-windows-msvc19.33.0", "i686-pc-windows-msvc"),
        ("i686-pc-windows-itanium", "i686-w64-windows-gnu"),
        ("i586-linux", "i386-unknown-linux-gnu"),
        ("aarch64-none-linux-android34", "aarch64-linux-android"),
        ("ppc64le-linux", "powerpc64le-unknown-linux-gnu"),
        ("thumbv6m-none-eabi", "thumbv7em-none-eabi"),
        ("riscv64", "riscv64-unknown-elf"),
    ],
)
def test_triples_as_people_write_them(written, same_as):
    assert find_target(written).is_exact
    assert dllint.convert("string", triple=written) == dllint.convert("string", triple=same_as)


@pytest.mark.parametrize(
    ("attributes", "body", "expected"),
    [
        # Contradictions always count.
        ([LINUX, string("E")], "", ["triple-mismatch"]),
        ([triple("riscv32-unknown-elf"), string("e")], "", ["triple-mismatch"]),
        ([LINUX, string(X86.replace("m:e", "m:o"))], "", ["triple-mismatch"]),
        ([LINUX, spec(f"i64 = {dense(32)}")], "", ["triple-mismatch"]),
        ([string("e"), spec(f"i64 = {dense(64)}")], "", ["spec-string-mismatch"]),
        ([string("e"), spec('"dlti.alloca_memory_space" = 5')], "", ["spec-string-mismatch"]),
        # Not those that leave the code as it is.
        ([LINUX, string(X86.replace("n8:16:32:64", "n32:64"))], "", []),
        ([LINUX, string(X86.replace("i64:64", "i64:64:128") + "-a:8:32-ni:9-Fi8")], "", []),
        ([LINUX, string(X86 + "-p6:32:32")], "", []),
        ([LINUX, string(X86.replace("p270:32:32", "p270:64:64"))], "", ["triple-mismatch"]),
        ([string("e-n32"), spec('"dlti.legal_int_widths" = array<i32: 64>')], "", []),
        ([triple("i386-linux"), string("")], "", []),
        ([triple("aarch64-linux"), string(X86)], "", ["triple-mismatch"]),  # recognisably x86's
        # Omissions count when the code depends on them.
        (['llvm.target = #llvm.target<triple = "x86_64-linux">'], PAIR, []),
        ([LINUX], "", []),
        ([LINUX], using("i32, ptr"), []),
        ([LINUX], f"// {PAIR}", []),
        ([LINUX], PAIR, ["missing-layout"]),
        ([LINUX], using("array<2 x struct<(i32, i64)>>"), ["missing-layout"]),
        ([LINUX, spec("index = 64")], PAIR, ["missing-layout"]),
        ([LINUX], "a.b : !llvm.array<2 x struct <(i8, struct <(i64)>)>>", ["missing-layout"]),
        (
            [LINUX, string("e-S64"), spec('"dlti.endianness" = "big"')],
            "",
            ["triple-mismatch", "spec-string-mismatch"],
        ),
        ([LINUX, string("e")], PAIR, ["triple-mismatch"]),
        ([LINUX, string(OLD_X86)], PAIR, []),
        ([LINUX, string(OLD_X86)], using("i64, i128"), ["triple-mismatch"]),
        ([string(X86), spec("index = 64")], "", []),
        ([string(X86), spec("index = 64")], PAIR, ["spec-string-mismatch"]),
        ([string("E")], "", []),
        ([string("E")], LOAD, ["missing-layout"]),
        ([string("E"), spec('"dlti.endianness" = "big"')], LOAD, []),
        ([triple("mips-linux-gnu"), spec(f"i64 = {dense(64)}")], LOAD, ["missing-layout"]),
        # Unknown systems and architectures.
        ([triple("x86_64-acme-acmeos"), string(X86.replace("m:e", "m:l"))], "", []),
        ([triple("x86_64-acme-acmeos"), string("e-p:32:32")], "", ["triple-mismatch"]),
        ([triple("x86_64-acme-acmeos")], PAIR, ["missing-layout"]),
        ([triple("armeb-netbsd"), string(BIG_APCS)], PAIR, []),
        ([triple("i386-acme-acmeos")], PAIR, []),
        ([triple("acme-linux"), string("E")], PAIR, []),
        # One cause, one finding.
        ([LINUX, string("E-p:32:32"), FULL_SPEC], PAIR, ["triple-mismatch"]),
        ([triple("armv7-linux-gnueabihf"), FULL_SPEC], PAIR, ["triple-mismatch"]),
        ([LINUX, string(X86 + "-i64:32")], PAIR, ["repeated-component"]),
        ([LINUX, f'llvm.datalayout = "{X86}"'], PAIR, ["misspelled-name"]),
        ([LINUX, string("e-i64")], PAIR, ["invalid-layout-string"]),
        ([LINUX, spec(f"i64 = {dense(4)}")], PAIR, ["invalid-alignment"]),
        ([LINUX, spec("i64 = ")], PAIR, ["syntax"]),
        # MLIR's sizes against LLVM's.
        ([spec(f"i64 = {dense(64)}")], using("i8, i8") + using("i8, i8, i8"), ["size-mismatch"]),
        ([spec(f"f80 = {dense(128)}")], using("f80, i8"), ["size-mismatch"]),
        ([LINUX, FULL_SPEC], using("f80, i8"), []),
        # Allocations.
        ([AMDGCN], ALLOCA, ["alloca-address-space"]),
        ([AMDGCN], ALLOCA + "<5>", []),
        (
            [AMDGCN],
            '%0 = "llvm.alloca"(%n) <{elem_type = i8}> : (i32) -> !llvm.ptr<1>',
            ["alloca-address-space"],
        ),
        (
            [AMDGCN],
            "%0 = memref.alloca() {alignment = 4 : i64} : memref<4xf32>",
            ["alloca-address-space"],
        ),
        ([AMDGCN], "%0 = memref.alloca() : memref<4xf32, #gpu.address_space<private>>", []),
        ([AMDGCN], ALLOCA.replace("-> !llvm.ptr", "-> (!llvm.ptr)"), ["alloca-address-space"]),
        ([AMDGCN], 'a.b loc("llvm.alloca")\na.c : () -> !llvm.ptr', []),
        ([string("A5")], ALLOCA, []),  # no target demands it
        ([LINUX], ALLOCA + "<5>", []),
        ([string("p:32:32")], "%0 = memref.alloc() : memref<4xf32>", ["index-wider-than-pointer"]),
        ([string("p:32:32")], "%0 = memref.alloca() : memref<4xf32>", []),
        # Export.
        ([spec(f"bf16 = {dense(16)}")], "", []),
        ([spec(f"bf16 = {dense(16)}"), LINUX], "", ["unexportable-entry"]),
        ([spec(f"bf16 = {dense(16)}"), string(X86)], "llvm.func @f()", []),
        ([spec('"acme.key" = 1, "plain" = 1')], "llvm.func @f()", ["unexportable-entry"]),
        ([spec(f"bf16 = {dense(16)}")], "func.func private @f(!llvm.ptr {llvm.noalias})", []),
    ],
)
def test_modules(attributes, body, expected):
    assert rules(module(*attributes, body=body)) == expected


@pytest.mark.parametrize(
    "device",
    [
        f"gpu.module @k [#nvvm.target] {{{PAIR}}}",
        f"gpu.module @k [#sm80] {{{PAIR}}}",
        f'gpu.module @k [#rocdl.target<chip = "gfx90a">, #nvvm.target<O = 3>] {{{PAIR}}}',
        f'"gpu.module"() <{{sym_name = "k", targets = [#nvvm.target]}}> ({{{PAIR}}}) : () -> ()',
        'module attributes {llvm.target_triple = "aarch64-linux-gnu"} {acme.op !pair}',
    ],
)
def test_a_device_inherits_no_layout(device, cli, write):
    aliases = '#sm80 = #nvvm.target<chip = "sm_80">\n!pair = !llvm.struct<(i8, i64)>\n'
    text = aliases + module(LINUX, FULL_SPEC, body=device)
    (diagnostic,) = check(text)
    assert diagnostic.rule == "missing-layout"
    assert "is 12 bytes here and 16 on" in diagnostic.message
    assert (
        cli("--unsafe-fixes", "--select", "missing-layout,verifier", write("a.mlir", text))[0] == 0
    )


def test_a_devices_structs_are_not_the_hosts():
    assert rules(module(LINUX, body=f"gpu.module @k {{{PAIR}}}")) == []
    assert rules(module(LINUX, body=f"module {{{PAIR}}}")) == ["missing-layout"]


def test_a_struct_that_stays_in_registers_has_no_layout():
    result = "!llvm.struct<(i64, i1)>"
    body = f"%0 = llvm.call @f() : () -> {result}\n%1 = llvm.extractvalue %0[1] : {result}\n"
    assert rules(module(LINUX, body=body)) == []
    stored = f"{body}llvm.store %0, %p : {result}, !llvm.ptr"
    assert rules(module(LINUX, body=stored)) == ["missing-layout"]


def test_the_chosen_release_decides_what_is_current():
    text = module(LINUX, string(OLD_X86), body=using("i64, i128"))
    assert rules(text, mlir_version=16, select=["all"]) == []
    assert rules(text.replace(OLD_X86, X86), mlir_version=16, select=["all"]) == []


def test_a_string_beside_a_triple_in_any_dictionary():
    text = f'#t = #acme.target<{{data_layout = "{X86}", target_triple = "TRIPLE"}}>'
    assert rules(text.replace("TRIPLE", "x86_64-none-elf")) == []
    (diagnostic,) = check(text.replace("TRIPLE", "aarch64-none-elf"))
    assert diagnostic.message.startswith("this is the layout of x86_64, not of aarch64")


@pytest.mark.parametrize(
    ("layout", "types", "expected"),
    [
        ('target datalayout = "e"', "%S = type { i8, i32 }", []),
        (
            'target datalayout = "e"',
            "%L = type [2 x i64]\n%S = type { i8, %L, ptr addrspace(1) }",
            ["triple-mismatch"],
        ),
        (f'target datalayout = "{OLD_X86}"', "%S = type { i8, i128 }", []),  # upgraded on reading
        ('; target datalayout = "E"', "%S = type { i8, i64 }", []),  # inferred from the triple
    ],
)
def test_llvm_ir(layout, types, expected):
    assert rules(f'{layout}\ntarget triple = "x86_64-linux-gnu"\n{types}\n', "a.ll") == expected


DXC_STRING = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64"
RV64E = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S64"


@pytest.mark.parametrize(
    ("layout", "target", "abi", "expected"),
    [
        (DXC_STRING, "dxil-ms-dx", None, []),
        (
            DXC_STRING,
            "dxil-pc-shadermodel6.3-library",
            None,
            ["triple-mismatch", "invalid-layout-string"],
        ),
        ("", "i386-linux", None, []),
        (RV64E, "riscv64", None, []),
        (RV64E, "riscv64", "lp64e", []),
        (RV64E, "riscv64", "lp64d", ["triple-mismatch"]),
        (RV64E.replace("S64", "S128"), "riscv64", "lp64e", ["triple-mismatch"]),
        (RV64E, "riscv64", "a-forks-own", []),
        ("p1(a):8:8-p2(a):8:8", "acme", None, ["invalid-layout-string"]),
    ],
)
def test_llvm_ir_headers(layout, target, abi, expected):
    text = f'target datalayout = "{layout}"\ntarget triple = "{target}"\n'
    flag = f'!0 = !{{i32 1, !"target-abi", !"{abi}"}}' if abi else ""
    assert rules(text + flag, "a.ll") == expected


def test_a_device_is_told_of_the_real_cause_and_gets_a_string():
    body = using("i64, ptr<3>, ptr<3>")
    device = module(
        spec('"dlti.alloca_memory_space" = 5'), body=body, op="gpu.module @k [#rocdl.target]"
    )
    (diagnostic,) = check(module(LINUX, FULL_SPEC, body=device))
    assert "leaves out the target's layout of !llvm.ptr<3>" in diagnostic.message
    assert diagnostic.help.startswith('add llvm.data_layout = "e-m:e-p:64:64-p1')


def test_a_float_that_the_target_lacks_contradicts_nothing():
    assert rules(module(triple("wasm32"), string("e-p:32:32-f80:32"))) == []
    assert rules(module(triple("wasm32"), string("e-p:32:32-f64:32"))) == ["triple-mismatch"]
