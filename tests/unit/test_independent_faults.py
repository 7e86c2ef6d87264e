"""A finding hides another only if mending it would end the other."""

import random

import pytest

from tests.helpers import LINUX, X86, case_count, check, dense, module, rules, spec, using

RISCV = 'llvm.target_triple = "riscv32-unknown-elf"'
RISCV_STRING = "e-m:e-p:32:32-i64:64-n32-S128"
POINTER, I64 = f"!llvm.ptr = {dense(32, 32, 32)}", f"i64 = {dense(64, 64)}"
INTEGERS = [f"i{bits} = {dense(bits, bits)}" for bits in (8, 16, 32)]
# Each fault of a layout, as an entry or as a component, and its rule.
ENTRIES = {
    f"i24 = {dense(24, 24)}": "invalid-alignment",
    f"f16 = {dense(32, 16)}": "preferred-below-abi",
    "f80 = 3": "invalid-value",
    "f32 = dense<[32, 32]> : vector<3xi64>": "syntax",
    '"dlti.stack_alignment" = 96': "unusable-value",
    '"dlti.stack_alignment" = 256': "triple-mismatch",
    '"dtli.mangling_mode" = "e"': "misspelled-name",
    '"dlti.nothing" = 1': "unknown-key",
    f"ui128 = {dense(128, 128)}": "unexportable-entry",
    '"a.b" = 1, "a.b" = 2': "duplicate-key",
}
COMPONENTS = {
    "S127": "invalid-layout-string",
    "f80:24": "invalid-layout-string",
    "A3": "triple-mismatch",
    "v64:64-v64:32": "repeated-component",
}
SLOT = """llvm.func @f(%v: i64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %a = llvm.alloca %one x {type} {alignment = 4} : (i32) -> !llvm.ptr
  llvm.store %v, %a {alignment = {claim}} : i64, !llvm.ptr
  llvm.return
}"""
BODIES = {
    SLOT.replace("{type}", "!llvm.ptr").replace("{claim}", "4"): "out-of-bounds-access",
    SLOT.replace("{type}", "i64").replace("{claim}", "8"): "misaligned-access",
    "llvm.func @malloc(i64) -> !llvm.ptr": "size-argument-width",
    "%m = memref.alloc() : memref<4xi8>": "index-wider-than-pointer",
}


@pytest.mark.parametrize("seed", range(case_count(60)))
def test_silencing_one_fault_leaves_the_other(seed):
    rng = random.Random(seed)
    fault, first = rng.choice([*ENTRIES.items(), *COMPONENTS.items()])
    body, second = rng.choice([*BODIES.items()])
    if fault in COMPONENTS:
        layout = f'llvm.data_layout = "{RISCV_STRING.removesuffix("-S128")}-{fault}"'
    else:
        layout = spec(", ".join(rng.sample([POINTER, I64, *INTEGERS, fault], 6)))
    if first == "unexportable-entry":
        body += "\nllvm.func @g()"
    text = module(RISCV, layout, body=body)
    assert sorted(rules(text)) == sorted([first, second])
    assert rules(text, ignore=[first]) == [second]
    assert rules(f"// dllint: ignore-file[{first}]\n{text}") == [second]


def test_a_size_that_depends_on_a_faulty_entry_is_unknown():
    body = SLOT.replace("{type}", "!llvm.ptr").replace("{claim}", "4")
    text = module(spec(f"!llvm.ptr = {dense(32, 4, 4)}"), body=body)
    assert rules(text) == ["invalid-alignment"]


@pytest.mark.parametrize(
    ("other", "rule"),
    [
        ('"dlti.stack_alignment" = 64', "triple-mismatch"),
        ('"dtli.mangling_mode" = "e"', "misspelled-name"),
        (f"f32 = {dense(24, 24)}", "invalid-alignment"),
        ('"acme.key" = 1', None),
    ],
)
def test_a_gap_outlives_another_entrys_fault(other, rule):
    text = module(LINUX, spec(f"{I64}, {other}"), body=using("i8, i8"))
    assert sorted(rules(text)) == sorted(filter(None, [rule, "size-mismatch"]))


def test_a_refused_component_leaves_the_others_checked():
    text = module(LINUX, 'llvm.data_layout = "e-p:32:32-S127"')
    assert sorted(rules(text)) == ["invalid-layout-string", "triple-mismatch"]
    assert rules(module(RISCV, 'llvm.data_layout = "e-p:32:4"')) == ["invalid-layout-string"]
    assert rules(module(RISCV, 'llvm.data_layout = "e-32:32"')) == ["invalid-layout-string"]


@pytest.mark.parametrize(("width", "is_wrong"), [(16, True), (32, False), (64, False)])
def test_a_size_is_wrong_only_if_both_layouts_say_so(width, is_wrong):
    string = f'llvm.data_layout = "{X86}-p:32:32"'
    text = module(LINUX, string, body=f"llvm.func @malloc(i{width}) -> !llvm.ptr")
    assert rules(text, ignore=["triple-mismatch"]) == ["size-argument-width"] * is_wrong


@pytest.mark.parametrize(
    ("triple", "meant"),
    [
        ("risv32-unknown-elf", "riscv32-unknown-elf"),
        ("x86-64-linux-gnu", "x86_64-linux-gnu"),
        ("x86_64_linux_gnu", "x86_64-linux-gnu"),
        ("aarch46-apple-darwin", "aarch64-apple-darwin"),
        ("riscv64gc-unknown-linux-gnu", "riscv64-unknown-linux-gnu"),
        ("x86_64-pc-windwos-msvc", "x86_64-pc-windows-msvc"),
        ("arm64-apple-darwn21.1", "arm64-apple-darwin21.1"),
        *((each, None) for each in ("kestrel-acme-none", "air64-apple-macosx", "sbf-solana")),
        *((each, None) for each in ("arc64-elf", "riscv32be-unknown-elf", "riscv32-acme-zephyr")),
        *((each, None) for each in ("", "unknown-unknown-unknown", "spir-unknown-unknown")),
    ],
)
def test_near_misses_of_a_triple(triple, meant):
    found = check(f'target triple = "{triple}"\n', "a.ll")
    assert [each.fix.edits[0].text for each in found] == [meant] * bool(meant)


@pytest.mark.parametrize(
    ("triple", "expected"),
    [
        ("risv32", ["unknown-target", "size-argument-width"]),
        ("kestrel-acme-none", ["unknown-target"]),
        ("unknown-unknown-unknown", ["size-argument-width"]),
    ],
)
def test_a_declared_target_and_an_unknown_triple(triple, expected):
    for text, path in (
        (f'target triple = "{triple}"\ndeclare ptr @malloc(i64)\n', "a.ll"),
        (module(f'llvm.target_triple = "{triple}"', body="llvm.func @malloc(i64)"), "a.mlir"),
    ):
        assert rules(text, path, target="riscv32") == expected


@pytest.mark.parametrize(
    ("code", "target", "is_missing"),
    [
        ("@g = external global { i16, i64 }", "x86_64", True),
        ("@g = external global { i16, i32 }", "x86_64", False),
        ("define i8 @f(ptr %p) {\n%v = load i8, ptr %p\nret i8 %v\n}", "s390x", True),
        ('target triple = "x86_64"\n@g = external global { i16, i64 }', "x86_64", False),
    ],
)
def test_llvm_ir_with_only_a_declared_target(cli, write, code, target, is_missing):
    assert rules(code, "a.ll", target=target) == ["missing-layout"] * is_missing
    assert cli("--unsafe-fixes", "--target", target, write("a.ll", code))[0] == 0


def test_a_contradicting_entry_does_not_hide_an_omission():
    def messages(*entries):
        text = module(RISCV, spec(", ".join([POINTER, *entries])), body=using("i8, i64"))
        return [each.message for each in check(text, select=["triple-mismatch"])]

    (omission,), wrong = messages(), '"dlti.stack_alignment" = 256'
    assert "leaves out the target's layout of i64" in omission
    assert messages(wrong) == [omission, *messages(wrong, I64)]
    assert len(messages(wrong, I64)) == 1
    assert len(messages(f"i64 = {dense(32, 32)}")) == 1  # mending this entry ends the omission
