"""What `dllint.plugin` shows of scopes, entries and ops."""

import json
import subprocess
import sys

import pytest

import dllint.plugin
from dllint.check import registry
from dllint.settings.declared_rules import DECLARED_RULES
from tests.helpers import (
    BACK_END,
    DMA_PLUGIN,
    LINUX,
    ROOT,
    X86,
    check,
    dma,
    dump,
    environment,
    marked,
    module,
    nest,
    settings,
    tool,
)

SAMPLE = ROOT / "samples/out-of-tree/plugin"


def scopes(text, path="a.mlir", **triggers):
    """Those that a rule is called for."""
    seen = []
    dllint.plugin.rule("test/spy", **triggers)(seen.append)
    chosen = settings(BACK_END)
    chosen.plugin_rules, chosen.rules = {"test/spy": DECLARED_RULES.pop()}, {"test/spy"}
    dllint.check_text(text, path, settings=chosen)
    return seen


def in_function(body):
    text = f"!t = vector<4 x f32>\nfunc.func @f(%a: !t, %b: i8) {{\n{body}\nreturn\n}}"
    (scope,) = scopes(text)
    return scope.ops("npu.dma")


def test_ops_whose_names_differ_in_a_digit():
    (scope,) = scopes('"npu.conv2d"() : () -> ()\n"npu.conv3d"() : () -> ()\nnpu.conv0d\n')
    for name in ("npu.conv0d", "npu.conv2d", "npu.conv3d"):
        assert [op.name for op in scope.ops(name)] == [name]


def test_the_members_are_the_documented_ones():
    page = (ROOT / "docs/back-end.md").read_text(encoding="utf-8")
    assert len(dllint.plugin.__all__) == 10
    for name, members in {
        "Scope": "children devices entries entry layout_of layout_string location name ops parent "
        "release symbol triple triple_location type",
        "Op": "attribute function integer location name operand_ops operand_types operands "
        "result_types results symbol",
        "Type": "element fields kind memory_space shape text width",
        "Entry": "integer key location text value",
    }.items():
        public = [each for each in dir(getattr(dllint.plugin, name)) if each[0] != "_"]
        assert public == members.split()
        assert all(f"`{each}" in page for each in public)


def test_scopes_and_entries():
    chip, core = scopes((ROOT / "samples/out-of-tree/good.mlir").read_text())
    assert (repr(chip), chip.name, chip.symbol) == (
        "<Scope npu.chip @chip at line 9>",
        "npu.chip",
        "@chip",
    )
    assert (chip.parent, core.parent, chip.children, core.release) == (None, chip, (core,), 22)
    assert repr(core.entries) == "(Entry(key='index', value='32 : i64', location=line 12),)"
    assert core.entry("npu.stack_space") == chip.entries[1]
    assert (core.entry("npu.stack_space").integer, chip.entry("index")) == (5, None)
    assert core.entry("!npu.ptr<1>").value == "dense<16> : vector<3xi64>"
    rounding = core.devices["N0"]["npu.rounding"]
    assert ([*core.devices], rounding.text, rounding.value) == (["N0", "N1"], "zero", '"zero"')
    assert (core.triple, core.layout_string) == ("kestrel-acme-none", None)
    assert (core.layout_of("index").size, chip.layout_of("index").size) == (4, 8)


def test_a_map_has_entries_too():
    _, inner = scopes(module('dlti.map = #dlti.map<"npu.lanes" = 4>', body=module()))
    assert (inner.entries, inner.entry("npu.lanes").integer) == ((), 4)


def test_a_gpu_module_does_not_take_its_hosts_target():
    body = module() + module(op="gpu.module @a") + module(op="gpu.module @b [#nvvm.target]")
    found = scopes(module(LINUX, f'llvm.data_layout = "{X86}"', body=body))
    host = "x86_64-unknown-linux-gnu", X86
    assert [(each.triple, each.layout_string) for each in found] == [
        *(host, host, (None, None), ("nvptx64-nvidia-cuda", None))
    ]


@pytest.mark.parametrize(
    ("text", "type_"), [("module {}", ""), ("module {}", "!x.y"), (nest('i8 = "a"'), "i8")]
)
def test_a_type_without_a_layout_has_no_size(text, type_):
    answer = scopes(text)[0].layout_of(type_)
    assert (answer.size, bool(answer.error)) == (None, True)


def test_a_nested_spec_does_not_take_the_outer_string():
    """Export reads only the attributes of the op that it starts from."""
    found = scopes(module(f'llvm.data_layout = "{X86}"', body=nest("index = 32")))
    assert [scope.layout_string for scope in found] == [X86, None]


def test_the_parts_of_a_type():
    (scope,) = scopes("!tile = memref<?x4xvector<2xi8>, #gpu.address_space<workgroup>>\nmodule {}")
    tile = scope.type("!tile")
    assert (tile.kind, tile.shape, tile.memory_space) == (
        "memref",
        (None, 4),
        "#gpu.address_space<workgroup>",
    )
    assert (tile.element.kind, tile.element.shape, tile.element.element.width) == (
        "vector",
        (2,),
        8,
    )
    fields = scope.type("!llvm.struct<(ptr<3>, array<2 x f32>)>").fields
    assert [(str(field), field.memory_space) for field in fields] == [
        ("!llvm.ptr<3>", 3),
        ("!llvm.array<2 x f32>", None),
    ]
    assert [scope.type(text).kind for text in ("", "<", "!x.y")] == ["unknown", "unknown", "other"]


@pytest.mark.parametrize(
    ("memref", "size", "error"),
    [
        ("memref<2x3xf32, 3>", 24, None),
        ("memref<5xindex>", 20, None),
        ("memref<2xi24>", 8, None),
        ("memref<f64>", 8, None),
        ("memref<?xf32>", None, "run time"),
        ("memref<4xf32, strided<[2]>>", None, "layout map"),
        ("memref<4x!x.y>", None, "own dialect"),
    ],
)
def test_the_size_of_a_memref(memref, size, error):
    answer = scopes(nest("index = 32"))[0].layout_of(memref)
    assert answer.size == size
    assert error in answer.error if error else answer.error is None


def test_definitions_and_functions():
    (op,) = in_function("%c = npu.make : i16\nnpu.dma %c, %a")
    made, argument = op.operand_ops
    assert (made.name, argument, op.function.symbol) == ("npu.make", None, "@f")
    assert op.operands[0] == made.results[0] != op.operands[1]
    assert op.function.function is None
    (scope,) = scopes("func.func @f() {\nnpu.a\nreturn\n}")
    assert [op.name for op in scope.ops()] == ["func.func", "npu.a", "func.return"]


def test_values_of_one_name_in_two_regions_differ():
    first, second = in_function("npu.for %i {\nnpu.dma %i, %a\n}\nnpu.for %i {\nnpu.dma %i, %a\n}")
    assert [a == b for a, b in zip(first.operands, second.operands, strict=True)] == [False, True]


def test_triggers():
    assert scopes(nest("index = 32"), ops=["npu.dma"], keys=["npu.lanes"]) == []
    assert scopes(nest("index = 32"), ops=["npu.dma"], keys=["index"])
    assert scopes("func.func @f() {\nreturn\n}", ops=["func.return"])[0].ops("func.return")
    text = "define void @f(ptr %p) {\n  %v = load i32, ptr %p, align 2\n  ret void\n}"
    (op,) = scopes(text, "a.ll", ops=["llvm.load"])[0].ops("llvm.load")
    assert (op.operand_types, op.result_types, op.integer("alignment")) == (
        ("!llvm.ptr",),
        ("i32",),
        2,
    )


def test_each_op_is_in_one_scope():
    inner = '"npu.core"() ({\nnpu.dma @inner\n}) {sym_name = "c", n = 1} : () -> ()'
    found = scopes(f"npu.dma @top\nmodule {{\nnpu.dma @a\n{inner}\nnpu.dma @b\n}}")
    symbols = [[op.symbol for op in each.ops("npu.dma", "npu.core")] for each in found]
    assert symbols == [["@a", "@c", "@b"], ["@inner"], ["@top"]]
    assert found[0].ops("npu.core")[0].integer("n") == 1


def test_the_generic_form_gives_all():
    (op,) = in_function(
        '%r:2 = "npu.dma"(%a, %b) <{position = 3}> ({\n"npu.end"() : () -> ()\n})\n'
        '{"a b" = "x", linkage = 1 : i8, on} : (!t, i8) -> (i1, !npu.token)'
    )
    assert repr(op) == "<Op npu.dma at line 3>"
    assert (op.operand_types, op.result_types) == (("vector<4xf32>", "i8"), ("i1", "!npu.token"))
    names = "position", "a b", "linkage", "on", "absent"
    assert [*map(op.attribute, names)] == ["3 : i64", '"x"', "1 : i8", "unit", None]
    assert [*map(op.integer, names)] == [3, None, 1, None, None]


@pytest.mark.parametrize(
    ("text", "operands", "results"),
    [
        ("%r = npu.dma %x, %y {n = 4} : (i1, i2) -> i3", ("i1", "i2"), ("i3",)),
        ("npu.dma %b to %a[%unknown] <{n = 4}> : f32", ("i8", "vector<4xf32>", ""), ()),
        ("%r = npu.dma %x {n = 4} : f32", ("",), ("",)),
        ("%r = npu.dma {n = 4} : memref<4xf32>", (), ("memref<4xf32>",)),
        ("npu.dma %b, %x attributes {n = 4} : (i1) -> ()", ("i8", ""), ()),
        ("%c = arith.constant 1 : i16\nnpu.dma %c {n = 4} loc(unknown)", ("i16",), ()),
        ("cf.br ^next\n^next(%c: f16):\nnpu.dma %c\n  {n = 4}", ("f16",), ()),
        ("npu.kernel(%b: i64) {\nnpu.dma %b {n = 4}\n}", ("",), ()),
        ("npu.if {\n%c = arith.constant 1 : i16\n} else {\nnpu.dma %c {n = 4}\n}", ("",), ()),
        ("npu.dma %i = %b {\nnpu.end\n} {n = 4}", (), ()),
    ],
)
def test_a_custom_form_gives_the_types_that_are_sure(text, operands, results):
    (op,) = in_function(text)
    assert (op.operand_types, op.result_types, op.integer("n")) == (operands, results, 4)


def test_the_forms_that_mlir_prints_agree():
    text = (
        "func.func @f(%a: vector<4xf32>, %b: f32, %n: index) {\n"
        "%s = math.fma %b, %b, %b {n = 4} : f32\n"
        "scf.for %i = %n to %n step %n {\n%t = math.absf %a {n = 5} : vector<4xf32>\n}\nreturn\n}"
    )
    for flags in ([], ["--mlir-print-op-generic"], ["--mlir-print-debuginfo"]):
        printed = subprocess.check_output([tool("mlir-opt-22"), *flags], input=text, text=True)
        (scope,) = scopes(printed)
        found = [(op.operand_types, op.integer("n")) for op in scope.ops("math.fma", "math.absf")]
        assert found == [(("f32",) * 3, 4), (("vector<4xf32>",), 5)]


def test_a_fault_in_a_dump_is_reported_once(write):
    write("rules.py", DMA_PLUGIN)
    config = write("dllint.toml", 'plugins = ["rules.py"]')
    text = dump(a=dma(16), b=dma(4), c=dma(4))
    (found,) = check(text, "a.log", config=config, allow_plugins=True)
    assert marked(text, found).startswith('"npu.dma"(%data) {alignment = 4}')
    assert marked(text, found.notes[0]) == '"npu.dma_alignment" = 16'
    assert "first appears after the pass" in found.notes[1].message


@pytest.mark.parametrize(
    "name",
    ["invalid-width", "redundant-entry", "device-property", "integer-gap", "alloca-address-space"],
)
def test_a_plugin_finds_what_a_built_in_rule_does(name, write):
    path = json.dumps(str(ROOT / "tests/plugins/like_built_in.py"))
    flags = {"config": write("dllint.toml", f"plugins = [{path}]"), "allow_plugins": True}
    rule = registry.load(name)

    def found(text, selected):
        listed = check(text, rule.example_name, select=[selected], **flags)
        return [(each.message, each.start, each.end) for each in listed]

    bad, good = rule.examples()
    assert found(bad, f"like/{name}") == found(bad, name) != []
    assert found(good, f"like/{name}") == []


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("", "", "2 passed"),
        ("stated < wanted", "stated > wanted", "example 1 of npu/dma-alignment should give npu/"),
        ("stated < wanted", "stated <= wanted", "example 2 of npu/dma-alignment should give no "),
        ("```mlir", "```text", "has no example"),
    ],
)
def test_the_examples_of_a_docstring(old, new, said, write, tmp_path):
    for name in ("dllint.toml", "npu_rules.py", "npu_scratchpad.py", "test_npu_rules.py"):
        write(name, (SAMPLE / name).read_text().replace(old, new))
    command = [sys.executable, "-m", "pytest"]
    variables = environment(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert (done.returncode, said in done.stdout) == (bool(old), True), done.stdout
