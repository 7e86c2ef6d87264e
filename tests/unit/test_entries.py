"""The rules about single entries, attributes and nesting."""

import pytest

from tests.helpers import check, dense, module, nest, rules, spec

PTR = "!ptr.ptr<#ptr.generic_space>"
SHARED = "!ptr.ptr<#llvm.address_space<3>>"
BYTE_ALIGNED = "#ptr.spec<size = 64, abi = 8, preferred = 8>"


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (f"i32 = {dense(32, 32, 32)}", ["invalid-value"]),
        (f"i32 = {dense(32, element='ui64')}", ["invalid-value"]),
        (f"!llvm.ptr = {dense(64, 64, 64, element='ui64')}", []),
        (f"!llvm.ptr = {dense(64, 64)}", ["invalid-value"]),
        (f"i32 = {dense(-32, 32)}", ["preferred-below-abi"]),
        (f"i32 = {dense(32, -32)}", ["invalid-alignment"]),
        (f"i32 = {dense(65536)}", ["invalid-alignment"]),
        (f"i8 = {dense(8, 32)}", []),
        (f"i8 = {dense(16)}", ["invalid-alignment"]),
        (f"!llvm.struct<()> = {dense(0, 64)}", []),
        (f"!llvm.struct<(i8)> = {dense(8, 8, 8)}", ["invalid-key"]),
        ("!gpu.async.token = 1", ["invalid-key"]),
        ('!acme.handle = "anything", "acme.key" = unit', []),
        (f"i0 = {dense(8)}", ["invalid-width"]),
        ("index = true", ["invalid-width"]),
        (f"!llvm.ptr<16777216> = {dense(64, 64, 64)}", ["invalid-width"]),
        (f"{PTR} = #ptr.spec<size = 64, abi = 64, preferred = 32>", ["preferred-below-abi"]),
        (f"{PTR} = #ptr.spec<size = 33, abi = 64>", ["invalid-value"] * 2),
        (f"{PTR} = #ptr.spec<size = 64, abi = 64, prefered = 64>", ["invalid-value"]),
        (f"{PTR} = #ptr.spec<size = 64, abi = 64, preferred = 64, index = 4294967295>", []),
        (f"{PTR} = 64", ["invalid-value"]),
        ('index = "x", index = 32', ["invalid-value", "duplicate-key"]),
        ('"dlti.alloca_memory_space" = -1 : i8', ["unusable-value"]),
        ('"dlti.alloca_memory_space" = true', ["unusable-value"]),
        ('"dlti.alloca_memory_space" = #gpu.address_space<private>', ["unusable-value"]),
        ('"dlti.alloca_memory_space" = #acme.space<stack>', []),
        ('"dlti.default_memory_space" = #ptr.generic_space', []),
        ('"dlti.stack_alignment" = 0', []),
        ('"dlti.mangling_mode" = "e-p:16:16"', ["unusable-value"]),
        ('"dlti.mangling_mode" = "\\FF"', ["unusable-value"]),
        ('"dlti.legal_int_widths" = array<i32>', ["unusable-value"]),
        ('"dlti.function_pointer_alignment" = 32', ["unusable-value"]),
        ('"dlti." = 1, "llvm" = 1, ".x" = 1', []),
        ('"llvm.x" = 1', ["reserved-key"]),
        ('"dtli.endianness" = "big", "dlti.endianness" = "big"', ["misspelled-name"]),
        ('"DLTI.endianness" = "big"', ["misspelled-name"]),
        ('"endianness" = "big"', ["misspelled-name"]),
        ('"dlti_stack_alignment" = 64', ["misspelled-name"]),
        ('"my_dlti.endianness" = "big", "alignment" = 4', []),
        ('"a.endianness" = "big", "b.endianness" = "big"', ["ambiguous-key"]),
        ("!llvm.array<2 x i8> = 1", ["ignored-spec"]),
        (f"i32 = {dense(32)}, si32 = {dense(64)}", ["ignored-spec"]),
    ],
)
def test_entries(entries, expected):
    assert rules(nest(entries)) == expected


@pytest.mark.parametrize(
    ("specs", "expected"),
    [
        (['"a.k" = 128', '"a.k" = 0x80 : i64'], []),
        (
            ['"a.k" = affine_map<(i)[n] -> (i + n)>', '"a.k" = affine_map<(d0)[s0] -> (d0 + s0)>'],
            [],
        ),
        (['"a.k" = @a', '"a.k" = @"a"'], []),
        (['"a.k" = 128', '"a.k" = 128 : i32'], ["nested-conflict"]),
        (['"a.k" = 1', '"a.k" = 2', ""], ["nested-conflict"]),
        (['"a.k" = 1', '"a.k" = 2', '"a.k" = 1'], ["nested-conflict"]),
        (['"dlti.endianness" = "big"', '"dlti.endianness" = "middle"'], ["invalid-value"]),
        ([f"i32 = {dense(32)}", f"i8 = {dense(8)}, i64 = {dense(64)}"], ["nested-crash"]),
        ([f"f32 = {dense(32)}", f"f64 = {dense(64)}"], []),
        ([f"!llvm.ptr = {dense(64, 64, 64)}", f"!llvm.ptr<1> = {dense(64, 8, 8)}"], []),
        (
            [f"!llvm.ptr = {dense(64, 64, 64)}", f"!llvm.ptr<1> = {dense(64, 64, 64)}"],
            ["nested-conflict"],
        ),
        ([f"!llvm.struct<()> = {dense(64)}", f"!llvm.struct<()> = {dense(32)}"], []),
        (
            [f"!llvm.struct<()> = {dense(32)}", f"!llvm.struct<()> = {dense(64)}"],
            ["nested-conflict"],
        ),
        ([f"!llvm.struct<()> = {dense(0, 64)}"] * 2, ["nested-crash"]),
        ([f"{PTR} = {BYTE_ALIGNED}", f"{SHARED} = {BYTE_ALIGNED}"], []),
        (
            [
                f"{PTR} = {BYTE_ALIGNED}",
                f'{SHARED} = {BYTE_ALIGNED}, "dlti.default_memory_space" = #ptr.generic_space',
            ],
            ["nested-conflict"],
        ),
        (['"dlti.stack_alignment" = 64', "", '"a.stack_alignment" = 64', ""], ["ambiguous-key"]),
    ],
)
def test_nesting(specs, expected):
    assert rules(nest(*specs)) == expected


def test_a_conflict_of_types_shows_the_types():
    (diagnostic,) = check(nest('"a.k" = 5 : ui64', '"a.k" = 5'))
    assert diagnostic.message == '"a.k" is 5 : i64 here but 5 : ui64 in enclosing module @m0'


def test_the_pointer_quirk_is_named():
    (diagnostic,) = check(nest(*(f"!llvm.ptr<{space}> = {dense(32, 32, 32)}" for space in (0, 1))))
    assert "quirk" in diagnostic.help


@pytest.mark.parametrize(
    ("outer", "inner", "answer"),
    [("dlti", "a", "answers 5"), ("a", "dlti", "answers 3"), ("a", "b", "the default")],
)
def test_ambiguity_says_what_mlir_answers(outer, inner, answer):
    (diagnostic,) = check(
        nest(f'"{outer}.alloca_memory_space" = 5', f'"{inner}.alloca_memory_space" = 3')
    )
    assert answer in diagnostic.help


def system(devices):
    return module(f"dlti.target_system_spec = #dlti.target_system_spec<{devices}>")


def draft(*devices):
    listed = ", ".join(f"#dlti.target_device_desc_spec<{device}>" for device in devices)
    return module(f"dlti.target_system_desc_spec = #dlti.target_system_desc_spec<{listed}>")


CPU = '"dlti.device_id" = 0 : ui32, "dlti.device_type" = "CPU"'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (module("dlti.dl_spec"), ["invalid-attribute"]),
        (module("dlti.dlspec = #dlti.dl_spec<>"), ["invalid-attribute"]),
        (module("dl_spec = #dlti.dl_spec<>"), ["invalid-attribute"]),
        (module("dtli.dl_spec = #dlti.dl_spec<>"), ["misspelled-name"]),
        (module(spec(""), spec("")), ["invalid-attribute"]),
        (module(spec(""), "a.layout = #dlti.dl_spec<>"), ["invalid-attribute"]),
        (module("llvm.data_layout = 1"), ["invalid-layout-string"]),
        (module('llvm.data_layout = "q-i8:16"'), ["invalid-layout-string"] * 2),
        (module('llvm.data_layuot = "e"'), ["misspelled-name"]),
        (module('fir.triple = "x"', 'acme.data_layout = "q"', 'llvm.target_cpu = "x"'), []),
        (f'"builtin.module"() <{{{spec("index = 32")}}}> ({{}}) : () -> ()', ["ignored-spec"]),
        (f"func.func private @f(i8 {{{spec('index = 32')}}})", ["ignored-spec"]),
        (f"acme.unit attributes {{{spec('index = 32')}}} {{}}", []),
        ("func.func private @f() attributes {" + spec('"acme.tile" = 4') + "}", []),
        (module("a.layout = #dlti.dl_spec<index = 32>", op="gpu.module @g"), ["ignored-spec"]),
        (module('a.b = #dlti<"text">'), ["syntax"]),
        (system(""), ["invalid-device"]),
        (system('#dlti.target_device_spec<"a" = 1>'), ["invalid-device"]),
        (system('"A" = #dlti.target_device_spec<i8 = 1>'), ["invalid-device"]),
        (system('i8 = #dlti.target_device_spec<"a" = 1>'), ["invalid-device"]),
        (
            system('"A" = #dlti.target_device_spec<"dlti.max_vector_op_width" = 0>'),
            ["device-property"],
        ),
        (system(f"#dlti.target_device_spec<{CPU}>"), ["draft-spelling"]),
        (draft(CPU, CPU), ["draft-spelling", "duplicate-device-id"]),
        (
            draft(f'{CPU}, "a" = 1, "a" = 2, i8 = 1'),
            ["draft-spelling", "duplicate-key", "invalid-device"],
        ),
        (
            draft('"dlti.device_id" = 0, "dlti.device_type" = 1'),
            ["draft-spelling", *["invalid-device"] * 2],
        ),
        (draft(""), ["draft-spelling", *["invalid-device"] * 2]),
    ],
)
def test_attributes_and_devices(text, expected):
    assert rules(text) == expected


@pytest.mark.parametrize(
    ("text", "accepting"),
    [
        (nest(f"#dlti.dl_entry<i8, {dense(8, element='i32')}>"), [16, 17]),
        (nest(f"#dlti.dl_entry<i8, {dense(8)}>"), [18, 19, 20, 21, 22]),
        (nest("index = 32"), [20, 21, 22]),
        (nest('#dlti.dl_entry<"dlti.mangling_mode", "e">'), [21, 22]),
        (
            nest("#dlti.dl_entry<!ptr.ptr<5>, #ptr.spec<size = 8, abi = 8, preferred = 8>>"),
            [19, 20],
        ),
        (system('"A" : #dlti.target_device_spec<#dlti.dl_entry<"a", 1>>'), [19]),
    ],
)
def test_spellings_by_release(text, accepting):
    for release in range(16, 23):
        found = check(text, mlir_version=release)
        assert [each.rule for each in found] == ["version-mismatch"] * (release not in accepting)
        assert all(f"mlir-version = {accepting[-1]}" in each.help for each in found)


def test_each_inner_struct_entry_must_combine():
    first = f"!llvm.struct<()> = {dense(32)}"
    text = nest(first, f"{first}, !llvm.struct<packed ()> = {dense(64)}")
    assert rules(text, select=["verifier"]) == ["nested-conflict"]
