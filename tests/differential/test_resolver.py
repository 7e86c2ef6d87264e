"""A scope's LLVM layout is the one that `mlir-translate` gives it, for every command."""

import itertools
import re

import pytest

import dllint
from dllint.base.cache import Cache
from dllint.facts.llvm.string import parse_string
from dllint.layout.known_sizes import KnownSizes
from dllint.layout.resolver import resolve_layout
from dllint.queries.opening import open_documents
from dllint.syntax import values as v
from tests.differential.llvm import output
from tests.helpers import LINUX, X86, dense, module, settings, spec, using

STRUCT = v.StructType(None, (v.I32, v.I64), False)
WIDE, NARROW = 'llvm.data_layout = "e-i64:64"', 'llvm.data_layout = "e-p:32:32-i64:32"'
STATEMENTS = [
    [WIDE],
    [NARROW, spec('"dlti.endianness" = "little"')],
    [spec(f"i64 = {dense(64, 64)}")],
    [spec(f"f64 = {dense(32, 64)}")],
    [spec("index = 32")],
    [spec(f"!llvm.ptr = {dense(32, 32, 32)}"), 'llvm.target_triple = "armv7-linux-gnueabi"'],
]


def innermost(text, **flags):
    (document,) = open_documents(text.encode(), "test.mlir", settings(**flags))
    return document, document.scopes[-1]


def canonical(text):
    return parse_string(text, 22).layout.canonical


def test_a_nested_module_gets_what_it_states_and_nothing_from_outside():
    modules = [module(*own, body=using("i32, i64"), op="module @inner") for own in STATEMENTS]
    text = "// -----\n".join(modules)
    printed = output("mlir-translate-22", "--mlir-to-llvmir", "--split-input-file", text=text)
    translated = printed.split("; ModuleID")[1:]
    assert len(translated) == len(modules)
    for (inner, llvm_ir), outer in itertools.permutations(zip(modules, translated, strict=True), 2):
        wanted = "".join(re.findall(r'target datalayout = "(.*)"', llvm_ir))
        around = STATEMENTS[modules.index(outer[0])]
        answers = dllint.query(module(*around, body=inner), "i64", at="@inner")
        assert canonical(answers.llvm_layout) == canonical(wanted)


@pytest.mark.parametrize("op", ["module @inner", "gpu.module @inner"])
def test_query_agrees_with_every_size_that_check_is_sure_of(op):
    target = 'llvm.target = #llvm.target<triple = "x86_64-linux-gnu", chip = "">'
    attached = 'acme.target = #acme.target<{data_layout = "e-i64:64"}>'
    forms = [*STATEMENTS, [], [LINUX], [attached], [target, spec(f"f16 = {dense(16, 16)}")]]
    certain = 0
    for outer, inner in itertools.permutations(forms, 2):
        text = module(*outer, body=module(*inner, body=using("i32, i64"), op=op))
        with Cache():
            size = KnownSizes(resolve_layout(innermost(text)[1])).of(STRUCT).stride
        if size is not None:
            certain += 1
            (answer,) = dllint.query(text, "struct<(i32, i64)>", at="@inner").types
            assert answer.llvm.size == size, text
    assert certain > 40


def test_query_follows_the_expected_layout_where_a_module_states_none():
    answers = dllint.query(module(), "i64", settings=settings(expect_layout="E-i64:64"))
    assert answers.llvm_layout == "E-i64:64"
    assert answers.types[0].llvm.decided_by[0].entry == "i64:64 of the expected layout"


@pytest.mark.parametrize(
    ("attributes", "size"), [([], 16), ([spec("index = 32")], 16), ([NARROW], 12)]
)
def test_a_linked_module_takes_its_partners_layout_unless_it_states_one(attributes, size):
    document, _ = innermost(module(*attributes, body=using("i32, i64")))
    linked = document.linked_with(parse_string(X86, 22).layout, None)
    resolved = resolve_layout(linked.scopes[0])
    assert KnownSizes(resolved).of(STRUCT).stride == size
    assert resolved.when_linked == resolved.in_force
