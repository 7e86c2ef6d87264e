"""The `verifier` group against a live mlir-opt."""

import random
import re

import pytest

from tests.differential import generators
from tests.differential.llvm import VERDICT_RELEASES, call, verdict
from tests.helpers import case_count, rules


@pytest.mark.parametrize("release", VERDICT_RELEASES)
def test_nested_specs(release):
    verdicts, disagreements = set(), []
    for seed in range(case_count(200 if release == 22 else 60)):
        text = generators.nested_file(random.Random(seed), release)
        found = set(rules(text, select=["verifier"], mlir_version=release))
        real = verdict(text, release)
        verdicts.add(real)
        # With several faults, which one MLIR meets first is a matter of order.
        possible = {"crash" if rule == "nested-crash" else "reject" for rule in found} or {"accept"}
        if real not in possible and not (found and release != 22 and real != "accept"):
            disagreements.append(f"seed {seed}: MLIR says {real}, dllint {found}\n{text}")
    assert not disagreements, f"{len(disagreements)} cases\n" + "\n".join(disagreements[:5])
    assert verdicts == {"accept", "reject", "crash"}


@pytest.mark.parametrize("release", VERDICT_RELEASES)
def test_layout_strings(release):
    rng = random.Random(release)
    components = sorted({generators.wild_component(rng) for _ in range(case_count(1500))})
    chunks = [f'module attributes {{llvm.data_layout = "e-{each}"}} {{}}' for each in components]
    done = call(f"mlir-opt-{release}", "--split-input-file", text="\n// -----\n".join(chunks))
    refused = set(
        re.findall(r'(?m)^module attributes {llvm.data_layout = "e-(.*)"} {}$', done.stderr)
    )
    ours = {
        component
        for component, chunk in zip(components, chunks, strict=True)
        if rules(chunk, select=["verifier"], mlir_version=release)
    }
    assert done.returncode == 1
    assert ours == refused, (
        f"only dllint: {sorted(ours - refused)}; only MLIR: {sorted(refused - ours)}"
    )
