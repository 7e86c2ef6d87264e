"""Targets in another dialect's attribute, which check and query both follow."""

import pytest

import dllint
from tests.helpers import LINUX, X86, dense, dump, module, rules, spec, using

RISCV = "e-m:e-p:32:32-i64:64-n32-S128"
MALLOC = "llvm.func @malloc(i64) -> !llvm.ptr"
TRIPLE = 'target_triple = "riscv32-unknown-elf"'


def alias(*fields):
    fields = fields or (f'data_layout = "{RISCV}"', TRIPLE)
    return f'#t = #hal.executable.target<"llvm-cpu", "elf", {{{", ".join(fields)}}}>\n'


def variant(inner):
    return module(body=f"hal.executable.variant public @v target(#t) {{\n{inner}}}")


@pytest.mark.parametrize(
    "outer",
    [
        "hal.executable.variant @v target(#t) {BODY}",
        "hal.executable.variant @v\n  target(#t) // a comment\n  attributes {a = 1} {BODY}",
        '"hal.executable.variant"() <{sym_name = "v", target = #t}> ({BODY}) : () -> ()',
        '"hal.executable.variant"() ({BODY}) {target = #t} : () -> ()',
        "#u = #a.wrapper<#t>\na.unit on(#u) {BODY}",
        "module attributes {hal.executable.target = #t} {BODY}",
    ],
)
@pytest.mark.parametrize("inner", [module(body=MALLOC), module(spec("index = 32"), body=MALLOC)])
def test_code_is_held_to_the_target_around_it(outer, inner):
    text = alias() + outer.replace("BODY", inner) + "\n" + module(body=MALLOC)
    assert rules(text) == ["size-argument-width"]
    assert rules(text.replace("i64)", "i32)", 1)) == []


@pytest.mark.parametrize("field", [TRIPLE, f'data_layout = "{RISCV}"'])
def test_a_string_or_a_triple_is_enough(field):
    assert rules(alias(field) + variant(module(body=MALLOC))) == ["size-argument-width"]


@pytest.mark.parametrize(
    "function",
    [
        "func.func @f() attributes {hal.executable.target = #t} {\n  return\n}",
        "func.func private @f(i32) attributes {hal.executable.target = #t}",
        f"func.func @f() attributes {{{TRIPLE}}} {{ return }}",
        '"func.func"() <{sym_name = "f"}> ({\n}) {hal.executable.target = #t} : () -> ()',
    ],
)
def test_a_functions_own_target(function):
    text = alias() + module(body=f"{function}\nfunc.func private @g()")
    sizes = [dllint.query(text, "ptr", at=at).types[0].llvm.size for at in ("@f", "@g")]
    assert sizes == [4, 8]


def test_a_declaration_is_checked_under_its_own_target():
    assert rules(f"{alias()}{MALLOC} attributes {{a.target = #t}}") == ["size-argument-width"]


@pytest.mark.parametrize(
    "text",
    [
        f'a.conv attributes {{data_layout = "NCHW"}} {{\n{MALLOC}\n}}',
        f'{alias()}a.unit "#t" // #t\n {{\n{MALLOC}\n}}',
        f"{alias()}util.global @device = #t\na.unit {{\n{MALLOC}\n}}",
    ],
)
def test_what_is_no_target(text):
    (shown,) = dllint.show(f"{text}\n{module()}")
    assert (shown.op, rules(text)) == ("builtin.module", [])


def test_a_nearer_target_comes_first():
    assert rules(alias() + variant(module(LINUX, body=MALLOC))) == []
    assert rules(alias() + variant(module(op="gpu.module @k", body=MALLOC))) == []


def test_the_lowering_supplies_the_layout_and_the_index_width():
    body = f"{using('i8, i64, ptr')}\n%m = memref.alloc() : memref<4xi8>"
    assert rules(alias() + variant(module(body=body))) == []


def test_a_spec_must_not_contradict_the_target():
    inner = module(spec(f"!llvm.ptr = {dense(64, 64, 64)}"))
    assert rules(alias() + variant(inner)) == ["triple-mismatch"]


@pytest.mark.parametrize("size", ["i32", "i64"])
def test_a_wrong_string_is_one_finding(size):
    inner = module(body=MALLOC.replace("i64", size))
    assert rules(alias(f'data_layout = "{X86}"', TRIPLE) + variant(inner)) == ["triple-mismatch"]


def test_a_misspelt_triple_is_one_finding():
    text = alias('target_triple = "risv32-unknown-elf"') + variant(module()) * 2
    assert rules(text) == ["unknown-target"]


def test_a_pass_may_drop_what_the_target_around_still_says():
    stated = f'llvm.data_layout = "{RISCV}"', f"llvm.{TRIPLE}"
    before, after = (alias() + variant(module(*each, body=using("i8"))) for each in (stated, ()))
    assert rules(dump(a=before, b=after)) == []
    with_spec = alias() + variant(module(spec("index = 32"), body=using("i8")))
    assert rules(dump(a=with_spec, b=after)) == ["layout-dropped"]


def test_a_string_that_llvm_refuses():
    text = alias('data_layout = "e-p:32:33"', TRIPLE) + variant(module())
    assert rules(text) == ["invalid-layout-string"]


def test_a_function_with_a_target_still_sees_its_modules_globals():
    body = """llvm.mlir.global internal @g(0 : i32) : i32
    llvm.func @f(%v: i64) attributes {hal.executable.target = #t} {
      %p = llvm.mlir.addressof @g : !llvm.ptr
      llvm.store %v, %p : i64, !llvm.ptr
      llvm.return
    }"""
    for text in (module(body=body), variant(module(body=body))):
        assert rules(alias() + text) == ["out-of-bounds-access"]


def test_a_functions_target_outranks_a_declared_one():
    declaration = MALLOC.replace("i64", "i32") + " attributes {a.target = #t}"
    assert rules(alias() + module(body=declaration), target="x86_64") == []
    assert rules(alias() + declaration, target="x86_64") == []
