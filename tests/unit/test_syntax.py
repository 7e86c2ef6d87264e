"""Attributes and types: what parses, what is equal, and what a fault says."""

import json
import pickle

import pytest

from dllint.syntax import values as v
from tests.helpers import check, marked, module, nest, rules, spec
from tests.tools.update_tables import GRAMMARS, digest


def in_map(entries):
    return module(f"dlti.map = #dlti.map<{entries}>")


@pytest.mark.parametrize(
    "value",
    [
        "- 1", "0x3f800000 : f32", "1.5e+3 : bf16", "unit", '@a::@"b c"', '"x" : i32', "[]", "{}",
        "{ptr, index = 1}", "array<i32>", "array<i1: true, false>", "array<f32: 1.0>",
        "dense<> : tensor<0xi64>", "dense<(1, 2)> : tensor<1xcomplex<i64>>", "#dlti<map<>>",
        "dense<true> : vector<2xi1>", 'dense<"x"> : tensor<1x!a.b>', "affine_map<(d0) -> (d0)>",
        "dense<[[1], [2]]> : tensor<2x1xi8>", 'loc("a.c":1:1)', "distinct[0]<1>", '#a<"x>">',
        "#a.b<http://c>", "#a.b<x> : i32", "(i32, f32) -> (i1)", "() -> none", "memref<*xf32>",
        "memref<?x4xf32, strided<[?, 1], offset: ?>, 3>", "vector<2 x [4] x i8>", "tuple<>",
        '!llvm.struct<"s", packed (i8, array<2 x struct<(ptr<1>)>>)>', "!cir.array<!cir.bool x 4>",
        "!llvm.func<void (i8, ...)>",
    ],
)  # fmt: skip
def test_values_that_parse(value):
    assert rules(in_map(f'"key" = {value}')) == []


@pytest.mark.parametrize(
    ("entries", "at", "message"),
    [
        ("index = ,", ",", "expected a value, found ','"),
        ("index 32", "32", "expected '=', found '32'"),
        ('"a" = 1 "b" = 2', '"b"', "expected '>' or ','"),
        ('"a" = 1,', ">", "expected an entry (key = value)"),
        ('"a" : 1', '"a" : ', "expected '='"),
        ('"a" = little', "little", "expected a value"),
        ('"a" = "b\\q"', "\\q", "unknown escape"),
        ('"a" = 256 : i8', "256 : i8", "256 is out of range for i8"),
        ('"a" = 128 : si8', "128 : si8", "out of range"),
        ('"a" = -1 : ui8', "-1 : ui8", "out of range"),
        ('"a" = -0', "-0", "out of range"),
        ('"a" = 1 : f32', "1", "expected a float"),
        ('"a" = dense<[1, 2]>', ">", "expected ':'"),
        ('"a" = dense<[1, 2]> : vector<3xi64>', "[1, 2]", "found 2 elements where"),
        ('"a" = dense<"0x20"> : vector<2xi64>', '"0x20"', "1 byte; it needs 8 or 16"),
        ('"a" = {x, x}', "x", "twice"),
        ('"a" = #nowhere', "#nowhere", "not defined"),
        ('"a" = #dlti.mapp<>', "#dlti.mapp", "does not exist"),
        ('"a" = #dlti.map <>', "#dlti.map ", "directly"),
        ("i16777216 = 1", "i16777216", "wider than"),
        ("vector<0xi8> = 1", "vector<0xi8>", "positive"),
        ("!llvm.ptr<4294967296> = 1", "4294967296", "32 bits"),
        ('// a >= b\n"a" = 1', "// a >= b", "unbalanced"),
        ('// (see\n"a" = 1', "// (see", "unbalanced"),
    ],
)
def test_faults(entries, at, message):
    text = in_map(entries)
    (diagnostic,) = check(text)
    assert (diagnostic.rule, marked(text, diagnostic)) == ("syntax", at)
    assert message in diagnostic.message


def test_balanced_comments_are_fine():
    assert rules(in_map('// (abi, preferred) -> "bits"\n"a" = 1 // [sic]\n')) == []


@pytest.mark.parametrize(
    ("first", "second", "are_equal"),
    [
        ("i32", "i032", True),
        ("i32", "si32", False),
        ("i32", '"i32"', False),
        ('"a"', '"\\61"', True),
        ("!llvm.ptr", "!llvm.ptr<0>", True),
        ("!llvm.ptr<16>", "!llvm<ptr<0x10>>", True),
        ("(i8) -> i8", "(i8) -> (i8)", True),
        ("tuple<i8,i8>", "tuple< i8, i8 >", True),
        ("memref<4xf32>", "memref<4xf32, affine_map<(d0) -> (d0)>, 0 : i32>", True),
        ("memref<4xf32>", "memref<4xf32, 1>", False),
        ("memref<4xf32, {a, b}>", "memref<4xf32, {b, a}>", True),
        ('memref<4xf32, "a">', 'memref<4xf32, "b">', False),
        ("vector<4xi8>", "vector<[4]xi8>", False),
        ("!llvm.struct<(ptr)>", "!llvm.struct<(!llvm.ptr<0>)>", True),
        ("!acme.t<1, 2>", "!acme<t<1,2>>", True),
        ("!acme.t<1>", "!acme.t<2>", False),
    ],
)
def test_keys_are_compared_by_meaning(first, second, are_equal):
    assert rules(in_map(f"{first} = 1, {second} = 2")) == ["duplicate-key"] * are_equal


@pytest.mark.parametrize(
    "broken",
    [
        module("dlti.dl_spec = #dlti.dl_spec<index = 32"),
        module(spec("index = 32>")),
        module(spec("i8 = dense<[8, 8> : vector<2xi64>")),
        module(spec('"dlti.endianness = "big"')),
        module("dlti.dl_spec = #dlti.dl_spec"),
        "#layout = #dlti.dl_spec<index = 32\n",
    ],
)
def test_the_rest_of_the_file_is_still_checked(broken):
    assert rules(broken + module(spec("index = 0"))) == ["syntax", "invalid-width"]


def test_a_fault_behind_aliases_has_a_note_at_each_use():
    text = (
        "#w = 0\n#e = #dlti.dl_entry<index, #w>\n#l = "
        f"#dlti.dl_spec<#e>\n{module('dlti.dl_spec = #l')}"
    )
    (diagnostic,) = check(text)
    assert diagnostic.start.line == 2
    assert [marked(text, note) for note in diagnostic.notes] == ["#e", "#l"]


def test_a_shared_alias_is_reported_once():
    text = "#l = #dlti.dl_spec<index = 0>\n" + module("dlti.dl_spec = #l") * 2
    assert rules(text) == ["invalid-width"]


def test_a_conflict_behind_an_alias_notes_the_use_that_conflicts():
    user = module("dlti.dl_spec = #l")
    text = f'#l = #dlti.dl_spec<"a.k" = 1>\n{user}' + module(spec('"a.k" = 2'), body=user)
    (diagnostic,) = check(text)
    assert [note.start.line for note in diagnostic.notes] == [5, 6, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#w = 8\n#w = 16\n" + nest("index = #w"), "defined twice"),
        (nest("index = #w") + "#w = 8\n", "before its definition"),
        ("#w = #w\n" + nest("index = #w"), "before its definition"),
        (module("dlti.dl_spec = #gone"), "not defined"),
    ],
)
def test_alias_faults(text, message):
    (diagnostic,) = check(text)
    assert diagnostic.rule == "syntax"
    assert message in diagnostic.message


def test_unrelated_aliases_are_not_dllints_business():
    assert rules("#m = 1\n#m = oops<\n" + nest("index = 32")) == []


@pytest.mark.parametrize("grammar", GRAMMARS, ids=lambda path: path.name)
def test_the_parsers_tables_are_current(grammar):
    tables = json.loads(grammar.with_suffix(".json").read_text())
    assert tables["grammar"] == digest(grammar), "run python -m tests.tools.update_tables"


@pytest.mark.parametrize(
    ("text", "at"),
    [
        (module(spec('"a.b" = 1>, "a.c" = 2')), ">"),
        (module(spec("index = 8") + ",, a.b"), ","),
        (module("= #dlti.dl_spec<>"), "="),
        (module('llvm.data_layout = "e" a.b = 1'), "a.b = 1"),
        ('#l = #dlti.dl_spec<"a.b" = 1>, "a.c" = 2>\n' + module("dlti.dl_spec = #l"), ","),
        (nest('"a.b" = #llvm.address_space<>'), "#llvm.address_space<>"),
    ],
)
def test_faults_around_an_attribute(text, at):
    assert [(each.rule, marked(text, each)) for each in check(text)] == [("syntax", at)]


@pytest.mark.parametrize("constraint", ["d0 <= 4", "d0 >= 4", "d0 == 4", "d0 >= 0, d0 <= 4"])
def test_a_spec_after_an_affine_set(constraint):
    text = module(f"a.b = affine_set<(d0) : ({constraint})>", spec("index = 0"))
    assert rules(text) == ["invalid-width"]


def test_a_pickled_value_is_interned_again():
    struct = v.StructType("pair", (v.I8, v.ArrayType(2, v.POINTER), v.INDEX), False)
    assert pickle.loads(pickle.dumps(struct)) is struct
