"""MLIR 23 and 24 against the builds inside wheels, and what IREE's compiler prints."""

import random
import re
import subprocess

import pytest

import dllint
from dllint.facts.llvm.targets import find_target
from tests.differential import generators
from tests.differential.llvm import WHEEL_RELEASES, ask_wheel, wheel_python
from tests.helpers import case_count, module, rules, settings, spec
from tests.unit.test_releases import NEWER_SYNTAX

TYPES_PER_LAYOUT = 20


def disagreements(texts, release):
    real, wrong = ask_wheel(release, "verdict", texts), []
    for text, verdict in zip(texts, real, strict=True):
        found = set(rules(text, select=["verifier"], mlir_version=release))
        # With several faults, which one MLIR meets first is a matter of order.
        possible = {"crash" if rule == "nested-crash" else "reject" for rule in found} or {"accept"}
        if verdict not in possible:
            wrong.append(f"MLIR says {verdict}, dllint {found}\n{text}")
    assert {"accept", "reject"} <= set(real)
    return wrong


@pytest.mark.parametrize("release", WHEEL_RELEASES)
def test_nested_specs(release):
    seeds = range(case_count(200))
    texts = [generators.nested_file(random.Random(seed), release) for seed in seeds]
    assert disagreements(texts, release) == []


@pytest.mark.parametrize("release", WHEEL_RELEASES)
def test_strings_and_syntax(release):
    rng = random.Random(release)
    components = sorted({generators.wild_component(rng) for _ in range(case_count(200))})
    texts = [module(f'llvm.data_layout = "e-{each}"') for each in components]
    assert disagreements([*texts, *(text for text, _ in NEWER_SYNTAX)], release) == []


@pytest.mark.parametrize("release", WHEEL_RELEASES)
def test_sizes(release):
    texts, ours = [], []
    for seed in range(case_count(400) // TYPES_PER_LAYOUT):
        rng = random.Random(seed)
        pairs = generators.sound_entries(rng, release).items()
        types = [generators.mlir_type(rng, release) for _ in range(TYPES_PER_LAYOUT)]
        layout = spec(", ".join(generators.entry(rng, *pair, release) for pair in pairs))
        texts.append(module(layout, body="".join(f'"a.b"() : () -> {each}\n' for each in types)))
        ours += dllint.query(texts[-1], types, settings=settings(mlir_version=release)).types
    real = [answer for each in ask_wheel(release, "sizes", texts) for answer in each]
    for answer, wanted in zip(ours, real, strict=True):
        sizes = answer.bits, answer.size, answer.abi_alignment, answer.preferred_alignment
        assert [*sizes, answer.index_bitwidth or 0, answer.scalable] == wanted, answer.type


MATMUL = """
func.func @product(%a: tensor<64x64xf32>, %b: tensor<64x64xf32>, %c: tensor<64x64xf32>)
    -> tensor<64x64xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<64x64xf32>, tensor<64x64xf32>)
      outs(%c : tensor<64x64xf32>) -> tensor<64x64xf32>
  return %0 : tensor<64x64xf32>
}
"""
IREE_TARGETS = {
    "x86_64": "local --iree-hal-local-target-device-backends=llvm-cpu "
    "--iree-llvmcpu-target-cpu=generic",
    "nvptx64": "cuda --iree-cuda-target=sm_80",
    "amdgcn": "hip --iree-rocm-target=gfx942",
}


def test_irees_pass_dump_is_clean_and_short(tmp_path):
    command = [
        wheel_python(WHEEL_RELEASES[-1]).with_name("iree-compile"),
        *f"- --iree-hal-target-device={IREE_TARGETS['x86_64']} -o out.vmfb".split(),
        *["--iree-llvmcpu-target-triple=i686-linux-gnu", "--compile-to=executable-targets"],
        *["--mlir-disable-threading", "--mlir-print-ir-after-all"],
    ]
    options = {"text": True, "check": True, "capture_output": True}
    text = subprocess.run(command, input=MATMUL, cwd=tmp_path, **options).stderr
    assert (text.count("IR Dump") > 100, rules(text, extend_select=["unread-op"])) == (True, [])
    assert 0 < len(dllint.diff(text)) <= 3
    assert dllint.query(text, ["ptr"]).types[0].llvm.size == 4


@pytest.mark.parametrize("architecture", IREE_TARGETS)
def test_irees_dumps_are_clean(architecture, tmp_path):
    command = [
        wheel_python(WHEEL_RELEASES[-1]).with_name("iree-compile"),
        *f"- --iree-hal-target-device={IREE_TARGETS[architecture]} -o out.vmfb".split(),
        *["--dump-compilation-phases-to=.", "--iree-hal-dump-executable-files-to=."],
    ]
    subprocess.run(command, input=MATMUL, text=True, check=True, cwd=tmp_path)
    dumps = {
        path.name: path.read_text()
        for path in tmp_path.iterdir()
        if path.suffix in (".ll", ".mlir")
    }
    triples = re.findall(r'target triple = "(.+)"', "".join(dumps.values()))
    assert {find_target(triple).architecture for triple in triples} == {architecture}
    for name, text in dumps.items():
        assert rules(text, path=name) == [], name
        assert rules(text, path=name, mlir_version=24, extend_select=["unread-op"]) == [], name
