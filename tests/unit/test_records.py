"""ClangIR's records."""

import pytest

import dllint
from tests.helpers import check, marked, module, nest, rules

INT = "!cir.int<s, 32>"


def layout(align=4, more=""):
    fields = f"arg_passing_kind = can_pass_in_regs, has_trivial_dtor = true, record_align = {align}"
    return f"#cir.record_layout<{fields}{more}>"


def cir(table, body="", op="module"):
    return module(f"cir.record_layouts = {{{table}}}", body=body, op=op)


@pytest.mark.parametrize(
    ("type_", "needs_entry"),
    [
        (f'!cir.struct<struct "S" {{{INT}}} #cir.record.decl.ast>', True),
        (f'!cir.record<class "S" packed padded {{{INT}}}>', True),
        (f'!cir.record<union "S" {{{INT}}}>', True),
        (f'!cir.struct<class "S" {{data {INT}, pad !cir.int<u, 8>}}>', True),
        (f'!cir.union<"S" {{{INT}}}, padding = {{{INT}}}>', True),
        ('!cir.struct<"S" {!cir.ptr<!cir.struct<"S">>}>', True),
        ('!cir.ptr<!cir.array<!cir.struct<"S" {}> x 2>>', True),
        ('!cir.struct<"S" incomplete>', False),
        (f"!cir.struct<{{{INT}}}>", False),
        (f'!cir.struct<"" {{{INT}}}>', False),
        (f'!cir.struct<"S.base" {{{INT}}}>', False),
    ],
)
@pytest.mark.parametrize("form", ["inline", "aliased"])
def test_every_spelling(type_, needs_entry, form):
    aliases, use = ("", type_) if form == "inline" else (f"!a = {type_}\n!b = !cir.ptr<!a>\n", "!b")
    body = f"cir.func private @f({use}, {use})"
    assert rules(aliases + cir("", body)) == ["missing-record-layout"] * needs_entry
    assert rules(aliases + cir(f"S = {layout()}", body)) == []
    assert rules(aliases + module('cir.triple = "x86_64-linux-gnu"', body=body)) == []


def test_unused_and_commented_records_need_no_entry():
    assert rules('!a = !cir.struct<"A" {}>\n' + cir("", '// CHECK: !a, !cir.struct<"B" {}>')) == []


def test_names_with_punctuation():
    body = 'cir.func private @f(!cir.struct<class "ns::T<a, {b}>" {}>)'
    assert rules(cir(f'"ns::T<a, {{b}}>" = {layout()}', body)) == []


def test_each_module_has_its_own_table():
    use = "cir.func private @f(!s)"
    text = '!s = !cir.struct<"S" {}>\n' + cir(
        f"S = {layout()}", use + cir("", use, op="module @device")
    )
    (diagnostic,) = check(text)
    assert diagnostic.message.endswith("module @device")
    assert marked(text, diagnostic) == '!cir.struct<"S"'
    assert rules(text.replace("= {}}", f"= {{S = {layout(8)}}}}}")) == []


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (f"S = {layout(more=', unadjusted_align = 2, transparent_union = true')}", []),
        (f"S = {layout(0)}", ["invalid-record-layout"]),
        (f"S = {layout(more=', color = 1')}", ["invalid-record-layout"]),
        (f"S = {layout().replace('true', '1')}", ["invalid-record-layout"]),
        (f"S = {layout().replace('record_align', 'record_algin')}", ["invalid-record-layout"]),
        (f"S = {layout('')}", ["invalid-record-layout"]),
        ("S = #cir.record_layout<record_align = 4>", ["invalid-record-layout"]),
        ("S = 4", ["invalid-record-layout"]),
        (f"ns::S = {layout()}", ["invalid-record-layout"]),
        (f'S = {layout()}, "S" = {layout()}', ["duplicate-key"]),
    ],
)
def test_tables(table, expected):
    assert rules(cir(table)) == expected


def pointer(size, abi, preferred=64):
    return (
        f"!cir.ptr<!cir.void> = #cir.ptr_spec<size = {size}, abi = {abi}, preferred = {preferred}>"
    )


@pytest.mark.parametrize(
    ("specs", "expected"),
    [
        ([pointer(33, 32)], ["invalid-record-layout"]),
        ([pointer(64, 64, 32)], ["invalid-record-layout"]),
        ([pointer(64, 64).replace("void", "bool")], ["invalid-record-layout"]),
        (["!cir.ptr<!cir.void> = 64"], ["invalid-record-layout"]),
        ([pointer(64, 64), pointer(64, 32)], []),
        ([pointer(64, 32), pointer(64, 64)], ["nested-conflict"]),
        ([pointer(64, 32), pointer(32, 32)], ["nested-conflict"]),
    ],
)
def test_pointer_specs(specs, expected):
    assert rules(nest(*specs)) == expected


@pytest.mark.parametrize(
    ("type_", "size", "alignment"),
    [
        ("!cir.int<u, 24>", 3, 4),
        ("!cir.int<s, 128>", 16, 16),
        ("!cir.int<s, 128, bitint>", 16, 8),
        ("!cir.long_double<!cir.f80>", 16, 16),
        (f'!cir.data_member<{INT} in !cir.struct<"S" incomplete>>', 4, 4),
        (f"!cir.bitfield<[#cir.bitfield_decl<{INT}, 0, unnamed>]>", 0, 1),
        ("!cir.complex<!cir.float>", 8, 4),
        ("!cir.vptr", 4, 4),
        ("!cir.array<!cir.double x 3>", 24, 8),
        ("!cir.vector<3 x !cir.float>", 12, 16),
        ("!cir.vector<16 x !cir.int<u, 1>>", 2, 2),
        ("!cir.vector<16 x !cir.bool>", 2, 2),
        ("!cir.vector<5 x !cir.int<s, 4>>", 3, 4),
        ('!cir.struct<"S" {data !cir.bool, data !cir.double, pad !cir.bool}>', 24, 8),
        ('!cir.record<struct "S" packed {!cir.bool, !cir.double}>', 9, 1),
        (f'!cir.union<"U" {{!cir.bool, {INT}}}, padding = {{!cir.array<!cir.bool x 4>}}>', 8, 4),
        (f'!cir.record<union "U" padded {{{INT}, !cir.array<!cir.bool x 4>}}>', 8, 4),
    ],
)
def test_sizes(type_, size, alignment):
    (answer,) = dllint.query(nest(pointer(32, 32)), [type_]).types
    assert (answer.size, answer.abi_alignment) == (size, alignment)


def test_a_query_gives_the_tables_facts():
    text = f'!s = !cir.struct<"S" {{{INT}}}>\n' + cir(
        f"S = {layout(16)}", "cir.func private @f(!s)"
    )
    for answer in dllint.query(text, ["!s", '!cir.struct<"S">']).types:
        assert (answer.size, answer.abi_alignment, answer.record["record_align"]) == (4, 4, 16)
