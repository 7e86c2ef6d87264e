"""Finding layouts and their ops among syntax that dllint does not know."""

import random

import pytest

import dllint
from tests.helpers import check, marked, module, nest, rules, spec

BIG, LITTLE = spec('"dlti.endianness" = "big"'), spec('"dlti.endianness" = "little"')
INNER = module(LITTLE)


@pytest.mark.parametrize(
    "noise",
    [
        'acme.say "} { // \\" <"',
        "// } module {",
        "acme.op #acme.url<http://x> {\n}",
        "acme.op {link = #acme.url<a // b>}",
        "acme.if %a >= %b -> (i32) [x => y] {\n} else {\n}",
        '%0:2 = "acme.op"() <{a = {b = {c = {d}}}}> ({\n^bb0(%a: i32):\n}, {\n}) : () -> (i1, i1)',
        f'acme.blob dense<"0x{"7B" * 5000}">',
        "acme.op // a lone carriage return ends a comment\racme.op {\n}",
        "module {}",
        "acme.op\n" * 20_000,
    ],
    ids=range(10),
)
def test_noise_changes_no_nesting(noise):
    assert rules(module(BIG, body=f"{noise}\n{INNER}\n{noise}")) == ["nested-conflict"]
    assert rules(module(body=module(BIG, body=noise) + INNER)) == []


@pytest.mark.parametrize(
    "outer",
    [
        "module @a attributes {SPEC} { BODY }",
        "builtin.module\n  @a\n  attributes // why\n  {SPEC}\n  { BODY }",
        '"builtin.module"() <{sym_name = "a"}> ({ BODY }) {SPEC} : () -> ()',
        '"builtin.module" () ({\n^bb0:\nBODY\n})\n{sym_name = "a", SPEC}\n: () -> ()',
        "gpu.module @a <#gpu.select_object<0>> [#acme.target<flags = {fast}>] attributes "
        "{SPEC} {BODY}",
        "module {} module @a attributes {x.y = {a = 1}, SPEC, x.z} { BODY } module {}",
    ],
)
def test_op_forms(outer):
    (diagnostic,) = check(outer.replace("SPEC", BIG).replace("BODY", INNER))
    assert diagnostic.notes[-1].message.endswith("module @a")


def test_skipping_over_long_bodies_changes_no_nesting():
    simple = [
        '"a.b"() <{c = "d/e"}> ({\n"a.b"() {f = {}}\n}) : () -> ()\n',
        "a.b {\n" * 20 + "}" * 20 + "\n",
        "a.b {  // pred: ^bb1\n}\n",
    ]
    tricky = ['a.b "}"\n', 'a.b "{" "}" "{"\n', "// {\n", 'a.b "\\"{"\n', "/// a/b }\n"]
    for seed in range(10):
        rng = random.Random(seed)
        noise = "".join(rng.choices(simple + tricky, [6000, 2, 600, 1, 1, 1, 1, 1], k=6000))
        assert rules(module(BIG, body=f"{noise}a.b {{{noise}{INNER}}}")) == ["nested-conflict"]
        assert rules(f'"builtin.module"() ({{{INNER}{noise}}}) {{{BIG}}} : () -> ()') == [
            "nested-conflict"
        ]
        assert rules(module(body=module(BIG, body=noise) + noise + INNER)) == []


def test_siblings_on_one_line_are_independent():
    assert (
        rules(f"module {{ module attributes {{{BIG}}} {{}} module attributes {{{LITTLE}}} {{}} }}")
        == []
    )


def test_each_enclosing_layout_gets_a_note():
    text = nest('"a.k" = 1', "index = 32", "", '"a.k" = 2')
    (diagnostic,) = check(text)
    assert marked(text, diagnostic.notes[0]) == '"a.k" = 1'
    assert [note.message[-3:] for note in diagnostic.notes[1:]] == ["@m2", "@m1", "@m0"]


@pytest.mark.parametrize(
    "text",
    [
        "// CHECK: dlti.dl_spec = #dlti.dl_spec<{{.*}}",
        'acme.op {text = "dlti.dl_spec = #dlti.dl_spec<oops"}',
        "acme.op {options = {dlti.anything = 1}}",
        "func.func private @f(%a: i32 {dlti.anything = 1})",
        'transform.dlti.query ["dlti.x"] at %0 : (!a.b) -> !a.b',
        'acme.op {acme.other = #dlti.dl_spec<"dlti.endianness" = "middle">}',
        '#unused = #dlti.dl_spec<"dlti.endianness" = "middle">',
        "#dlti_size = 4\nacme.op {size = #dlti_size}",
    ],
)
def test_what_is_no_layout(text):
    assert rules(text) == []


def test_parse_time_checks_apply_anywhere():
    assert rules("acme.op [#acme.wrap<#dlti.map<i8 = 1, i8 = 2>>]") == ["duplicate-key"]


def test_positions_count_characters_and_bytes():
    text = (
        '\ufeff// é\r\nmodule attributes {a.b = "é😀",\tdlti.dl_spec = #dlti.dl_spec<index = 0>} {}'
    )
    (diagnostic,) = check(text)
    assert diagnostic.start == dllint.Position(2, 61, text.encode().index(b"index"))


FAULTY = module(spec("index = 0"))
SPLIT, EXPECTED = "// -----\n", "// expected-error @below {{no}}\n"
DUMP = "// -----// IR Dump After CSE (cse) //----- //\n"
ALIASED = "#l = #dlti.dl_spec<>\n" + module("dlti.dl_spec = #l")


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (FAULTY + SPLIT + FAULTY, [1, 5]),
        (EXPECTED + FAULTY + SPLIT + FAULTY, [6]),
        (EXPECTED + FAULTY + "// ------\n" + FAULTY, []),
        ("// RUN: opt %s\n" + EXPECTED + SPLIT + FAULTY, []),
        ("// RUN: opt -split-input-file %s\n" + EXPECTED + SPLIT + FAULTY, [4]),
        ("// RUN: not opt %s\n" + FAULTY, []),
        ("// RUN: opt %s | not grep x\n" + FAULTY, [2]),
        (ALIASED + SPLIT + ALIASED, []),
        ("// there is no expected-error here\n" + FAULTY, [2]),
        ('// RUN: opt --split-input-file="// ===" %s\n' + ALIASED + "// ===\n" + ALIASED, []),
        ("// RUN: split-file %s %t\n" + ALIASED + "//--- b.mlir\n" + ALIASED, []),
        (EXPECTED + "// ----- Device code -----\n" + FAULTY, []),
        (EXPECTED + "  // -----  \n" + FAULTY, [3]),
        ("// RUN: opt -split-input-file\n" + EXPECTED + "a.b // -----\n" + FAULTY, [4]),
        ("// RUN: opt %s\n// CHECK: split-input-file\n" + EXPECTED + SPLIT + FAULTY, []),
        ("// RUN: opt \\\n// RUN: --split-input-file\n" + EXPECTED + SPLIT + FAULTY, [5]),
        ("// DEFINE: %{a} = -split-input-file\n// RUN: %{a}\n" + EXPECTED + SPLIT + FAULTY, [5]),
        (f"{DUMP}{ALIASED}{DUMP}{ALIASED}{DUMP}{FAULTY}", [12]),
        ("// RUN: opt %s\n// XFAIL: *\n" + FAULTY, []),
        ("// RUN: opt %s 2>&1 | FileCheck %s\n// CHECK: error: no\n" + FAULTY, []),
        ("// RUN: opt %s 2>&1 | FileCheck %s\n// CHECK: module\n" + FAULTY, [3]),
    ],
)
def test_lit_conventions(text, lines):
    assert [diagnostic.start.line for diagnostic in check(text)] == lines


def test_report_expected():
    assert rules(EXPECTED + FAULTY, report_expected=True) == ["invalid-width"]


@pytest.mark.parametrize(
    ("command", "is_negative"),
    [
        ("env A=1 not opt %s", True),
        ("not --crash opt %s", True),
        ("(not opt %s) | FileCheck %s", True),
        ("(opt %s 2>&1 || true) | FileCheck %s", True),
        ("(opt %s ||:)| FileCheck %s", True),
        ("{ opt %s || /bin/true; } | FileCheck %s", True),
        ("(opt %s; true) | FileCheck %s", True),
        ("bash -c 'opt %s || true'", True),
        ("!(opt %s)", True),
        ("echo `not opt %s`", True),
        ("opt %s | ! (grep a)", False),
        ("(opt %s || truncate a)", False),
        ("cat %s |not opt", True),
        ("(not opt %s) 2>&1", True),
        ("! opt %s", True),
        ("%llvm_bin/not opt %s", True),
        ("%if asserts %{ not opt %s %}", True),
        ("bash -c 'not opt %s'", True),
        ("opt %s || true", True),
        ("opt %s; test $? -eq 1", True),
        ("not \\\n// RUN: opt %s", True),
        ("%{outer}\n// DEFINE: %{inner} = not opt\n// DEFINE: %{outer} = %{inner} %s", True),
        ("%{tool}\n// DEFINE: %{tool} = opt\n// REDEFINE: %{tool} = not opt %s", True),
        ("xdsl-opt %s --parsing-diagnostics | filecheck %s", True),
        ("mlir-opt %s --verify-diagnostics", False),
        ("opt %s | FileCheck --implicit-check-not x %s", False),
        ("opt %s | not  %FileCheck %s", False),
        ("opt --do-not %s", False),
        ("rm -f %t || true\n// RUN: opt %s", False),
        ("mkdir %t.d || true", False),
        ("not opt --no-such-flag 2>&1 | FileCheck %s", False),
        ("not opt %S/Inputs/other.mlir | FileCheck %s", False),
        ("opt %s -o %t\n// RUN: not translate %t", True),
    ],
)
def test_negative_tests(command, is_negative):
    assert rules(f"// RUN: {command}\n{FAULTY}") == ([] if is_negative else ["invalid-width"])


@pytest.mark.parametrize("leader", ["//", ";", "#"])
@pytest.mark.parametrize(
    ("command", "faulty"),
    [
        ("opt %t/a.mlir", ["index", "q"]),
        ("not opt %t/a.mlir", ["q"]),
        ("cd %t && not llc sub/b.ll -o /dev/null", ["index"]),
        ("not llvm-dis %t/b.bc", ["index"]),
        ("not opt %t/*", []),
    ],
)
def test_split_file(leader, command, faulty):
    parts = {"a.mlir": FAULTY, "sub/b.ll": 'target datalayout = "q"\n', "c.py": FAULTY}
    text = f"{leader} RUN: split-file %s %t\n{leader} RUN: {command}\n{FAULTY}"
    text += "".join(f"{leader}--- {name}\n{part}" for name, part in parts.items())
    assert [marked(text, each).split()[0] for each in check(text)] == faulty
