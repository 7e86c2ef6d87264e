"""A project's own targets and dialects."""

import pytest

import dllint
from dllint.server import completion, hover, markup
from tests.helpers import BACK_END, check, dense, marked, module, rules, settings, spec, using
from tests.unit.test_hover_and_completion import at_cursor

KESTREL, LAYOUT = "kestrel-acme-none", "e-p:32:32-i64:64-S128-A5"
ABI = "e-m:e-p:32:32-i64:32-n32-S32"
STOCK = "e-m:e-p:32:32-i64:64-n32-S128"


def own(text, path="a.mlir", **flags):
    return rules(text, path, config=BACK_END, **flags)


def header(triple, layout):
    return f'target datalayout = "{layout}"\ntarget triple = "{triple}"\n'


def chip(entries, rest="{\n}"):
    return f"npu.chip @c layout(#npu.layout<{entries}>) {rest}\n"


def offered(text):
    return [each.text for each, _, _ in completion.complete(*at_cursor(text, config=BACK_END))]


def hovered(text):
    return markup.render(hover.describe(*at_cursor(text, config=BACK_END))[1], None).value


@pytest.mark.parametrize("triple", [KESTREL, "kestrel-acme-unknown-none", "kestrel-acme"])
def test_the_fix_writes_the_defined_layout(triple):
    (found,) = check(header(triple, "E-p:32:32"), "a.ll", config=BACK_END)
    assert (found.rule, found.fix.edits[0].text) == ("triple-mismatch", LAYOUT)
    assert own(header(triple, LAYOUT), "a.ll") == []


def test_every_command_knows_a_defined_triple():
    known = settings(BACK_END)
    assert dllint.convert("string", triple=KESTREL, settings=known).text == LAYOUT
    assert dllint.query(None, "ptr", triple=KESTREL, settings=known).types[0].size == 4
    assert dllint.diff(f"triple:{KESTREL}", f"string:{LAYOUT}", settings=known) == []
    assert own(module(body=using("i8, ptr")), target=KESTREL) == ["missing-layout"]
    assert LAYOUT in hovered(module('llvm.target_triple = "kes|trel-acme-none"'))
    assert offered("npu.chip @c attributes {npu.triple = |} {}")[0] == f'"{KESTREL}"'
    text = module(f'llvm.target_triple = "{KESTREL}"', "llvm.data_layout = |")
    assert offered(text) == [f'"{LAYOUT}"']


@pytest.mark.parametrize(
    ("defined", "written", "is_slip"),
    [
        (KESTREL, "kestrl-acme-none", True),
        ("riscv32-acme-elf", "riscv32-acne-elf", True),
        (KESTREL, "kestrel2-acme-none", False),
        ("arm-acme-elf", "arc-acme-elf", False),
        ("x86_64-acme-linux-gnu", "x86_64-acme-linux-gnux32", False),
    ],
)
def test_a_near_miss_of_a_defined_triple(write, defined, written, is_slip):
    config = write("dllint.toml", f'[[targets]]\ntriple = "{defined}"\nlayout = "{ABI}"')
    found = check(f'target triple = "{written}"', "a.ll", config=config)
    assert [each.help for each in found] == [f"write {defined}"] * is_slip


def test_a_table_with_paths_overrides_a_built_in_layout_only_there(write, tmp_path):
    tables = (
        f'[[targets]]\npaths = ["{folder}/"]\ntriple = "{triple}"\nlayout = "{ABI}"\n'
        for folder, triple in (("own", "riscv32-unknown-elf"), ("npu", KESTREL))
    )
    config = write("dllint.toml", "".join(tables))

    def found(triple, layout, folder):
        return rules(header(triple, layout), f"{tmp_path}/{folder}/a.ll", config=config)

    assert found("riscv32-unknown-elf", ABI, "own") == []
    assert found("riscv32-unknown-elf", STOCK, "other") == []
    assert found("riscv32-unknown-elf", ABI, "other") == ["triple-mismatch"]
    assert found(KESTREL, STOCK, "other") == ["triple-mismatch"]


@pytest.mark.parametrize(
    "outer",
    [
        "npu.chip @c layout(SPEC) {BODY}",
        "npu.chip @c\n  // layout(#other)\n  layout = SPEC attributes {a = 1} {BODY}",
        "npu.chip @c {BODY} layout(SPEC)\nnpu.other #npu.layout<>",
        "#l = SPEC\nnpu.chip @c layout(#l) {BODY}",
        '"npu.chip"() <{layout = SPEC}> ({BODY}) : () -> ()',
    ],
)
def test_a_spec_in_any_form_is_the_scopes_layout(outer):
    text = outer.replace("SPEC", '#npu.layout<"npu.stack_space" = 1>')
    inner = 'npu.core @a layout(#npu.layout<"npu.stack_space" = 2>) {}'
    assert own(text.replace("BODY", inner)) == ["nested-conflict"]


def test_a_spec_in_the_opaque_spelling():
    assert own("npu.chip @c layout(#npu<layout<index = 0>>) {}") == ["invalid-width"]


def test_the_next_ops_spec_is_not_the_scopes_but_is_checked():
    text = "npu.chip @c {\n}\nnpu.other layout(#npu.layout<index = 0>)"
    assert dllint.show(text, settings=settings(BACK_END))[0].entries == ()
    assert own(text) == ["invalid-width"]


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_declared_scope_at_the_top_takes_the_declared_layout(wrapped):
    text = chip(f"!llvm.ptr = {dense(32, 32, 32)}")
    text = module(body=text) if wrapped else text
    (found,) = check(text, config=BACK_END, expect_layout="p:16:16")
    assert (found.rule, marked(text, found)) == ("unexpected-layout", "#npu.layout")
    assert own(text, expect_layout="p:32:32") == []
    assert own(text, target="x86_64") == ["triple-mismatch"]


def test_a_host_around_a_declared_scope_takes_it_instead():
    text = module(body=chip(f"!llvm.ptr = {dense(32, 32, 32)}") + using("i8"))
    assert own(text, target="x86_64") == []


@pytest.mark.parametrize(
    ("value", "found"),
    [
        (dense(32, 32, 32), []),
        (dense(32, 32, 16), ["preferred-below-abi"]),
        (dense(32, 24, 24), ["invalid-alignment"]),
        (dense(0, 32, 32), ["invalid-width"]),
        (dense(32, 32), ["invalid-value"]),
    ],
)
def test_a_declared_pointers_entry(value, found):
    assert own(chip(f"!npu.ptr<1> = {value}")) == found
    assert own(module('llvm.target_triple = "x86_64"', spec(f"!npu.ptr = {value}"))) == found


def test_a_declared_pointers_size():
    text = chip(f"!npu.ptr<0> = {dense(32, 32, 32)}, !npu.ptr<1> = {dense(16, 16, 16)}")
    sizes = {
        "!npu.ptr": 4,
        "!npu.ptr<1>": 2,
        "!npu.ptr<f32, 1>": 2,
        "!npu.ptr<7>": 4,
        "!llvm.ptr<1>": 8,
        "!llvm.struct<(i8, !npu.ptr<1>)>": 4,
    }
    answers = dllint.query(text, sizes, settings=settings(BACK_END)).types
    assert {each.type: each.size for each in answers} == sizes


def test_a_declared_key_acts_like_dltis():
    known = settings(BACK_END)
    five, three, named = (chip(f'"npu.stack_space" = {it}') for it in (5, 3, "#npu.space<stack>"))
    assert own(chip('"npu.stack_space" = -1')) == ["unusable-value"]
    assert own(named, target=KESTREL) == own(five, target=KESTREL) == []
    (found,) = check(three, config=BACK_END, target=KESTREL)
    assert found.help == 'write "npu.stack_space" = 5 : ui64'
    assert dllint.convert("string", text=five, settings=known).text == "A5"
    assert "npu.stack_space" in dllint.convert("string", text=named, settings=known).warnings[0]
    assert [each.name for each in dllint.diff(five, three, settings=known)] == [
        "alloca_memory_space"
    ]
    assert '"npu.stack_space"' in offered(chip("|"))


def test_a_triple_attribute_triggers_the_rules_by_itself(write):
    config = write("dllint.toml", '[dialects.a]\nscopes = ["a.unit"]\ntriple-attributes = ["cpu"]')
    text = f'a.unit attributes {{cpu = "x86_64"}} {{\n{using("i8, i64")}\n}}'
    assert rules(text, config=config) == ["missing-layout"]
