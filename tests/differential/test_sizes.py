"""Query answers against MLIR's query pass and LLVM's constant folder."""

import random
import re

import pytest

import dllint
from tests.differential import generators
from tests.differential.llvm import RELEASES, mlir_answers, output, query_ops
from tests.helpers import case_count, module, settings, spec

TYPES_PER_LAYOUT = 20


@pytest.mark.parametrize("release", RELEASES)
def test_mlir_answers(release):
    disagreements = []
    for seed in range(case_count(600) // TYPES_PER_LAYOUT):
        rng = random.Random(seed)
        entries = generators.sound_entries(rng, release)
        # Floats and `index` can stand in a nested spec, as long as the outer one lacks them.
        inner = {key: entries.pop(key) for key in ("f32", "index") if key in entries}
        outer_spec, inner_spec = (
            spec(", ".join(generators.entry(rng, *pair, release) for pair in each.items()))
            for each in (entries, inner)
        )
        types = [generators.mlir_type(rng, release) for _ in range(TYPES_PER_LAYOUT)]
        text = module(
            outer_spec, body=module(inner_spec, body=query_ops(types), op="module @inner")
        )
        ours = dllint.query(text, types, at="@inner", settings=settings(mlir_version=release)).types
        for answer, real in zip(ours, mlir_answers(text, release, depth=2), strict=True):
            sizes = answer.bits, answer.size, answer.abi_alignment, answer.preferred_alignment
            if (*sizes, answer.index_bitwidth or 0, answer.scalable) != real:
                disagreements.append(f"seed {seed}: {answer.type}: {sizes} but MLIR {real}")
    assert not disagreements, f"{len(disagreements)} cases\n" + "\n".join(disagreements[:15])


def folded(layout, questions):
    """The byte offset of each `getelementptr TYPE, ptr null, INDICES`."""
    functions = "".join(
        f"define ptr @f{number}(ptr %p) {{\n%q = getelementptr {type_}, ptr %p, {indices}\n"
        "ret ptr %q\n}\n"
        for number, (type_, indices) in enumerate(questions)
    )
    text = f'target datalayout = "{layout}"\n{functions}'
    bodies = output("opt-22", "-S", "-passes=instcombine", text=text).split("define ")[1:]
    offsets = (re.search(r"getelementptr[a-z ]* i8, ptr %p, i\d+ (\d+)", body) for body in bodies)
    return [int(offset[1]) if offset else 0 for offset in offsets]


def test_llvm_answers():
    for seed in range(case_count(600) // TYPES_PER_LAYOUT):
        rng = random.Random(seed)
        layout = generators.layout_string(rng)
        makers = [generators.llvm_type, generators.llvm_struct] * (TYPES_PER_LAYOUT // 2)
        types = [make(rng) for make in makers]
        text = module(f'llvm.data_layout = "{layout}"')
        answers = dllint.query(text, [ours for ours, _ in types]).types
        expected = {}
        for answer, (_, type_) in zip(answers, types, strict=True):
            expected[type_, "i32 1"] = answer.llvm.size
            expected[f"{{i8, {type_}}}", "i32 0, i32 1"] = answer.llvm.abi_alignment
            for index, field in enumerate(answer.llvm.fields):
                expected[type_, f"i32 0, i32 {index}"] = field.offset
        assert expected == dict(zip(expected, folded(layout, expected), strict=True)), layout


@pytest.mark.parametrize(("triple", "cap"), [("x86_64-linux-gnu", 64), ("aarch64-linux-gnu", 128)])
def test_bitints_are_stored_as_in_clang(triple, cap):
    widths = [2, 8, 9, 17, 33, 64, 65, 128, 129, 192, 193, 256]
    source = "".join(f"_BitInt({bits}) g{bits};" for bits in widths)
    flags = "-fexperimental-max-bitint-width=256", "-emit-llvm", "-xc", "-o", "-"
    ir = output("clang-22", "-cc1", "-triple", triple, *flags, text=source)
    layout = re.search(r'datalayout = "(.*)"', ir)[1]
    stored = dict(re.findall(r"@g(\d+) = global (i\d+|\[.*?\])", ir))
    entries = [f"i{bits} = dense<{bits}> : vector<2xi64>" for bits in (8, 16, 32, 64, 128)]
    entries.append(f"!cir.int<u, 1, bitint> = #cir.bitint_spec<max_align = {cap}>")
    types = [f"!cir.int<s, {bits}, bitint>" for bits in widths]
    answers = dllint.query(module(spec(", ".join(entries))), types).types
    for bits, answer in zip(widths, answers, strict=True):
        type_ = stored[str(bits)]
        real = folded(layout, [(type_, "i32 1"), (f"{{i8, {type_}}}", "i32 0, i32 1")])
        assert [answer.size, answer.abi_alignment] == real, bits
