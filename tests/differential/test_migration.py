"""`--fix` moves specs between releases, and keeps their meaning."""

import random
from itertools import permutations

import pytest

from dllint.facts import releases
from tests.differential import generators
from tests.differential.llvm import mlir_answers, query_ops, verdict
from tests.helpers import LINUX, case_count, dense, module, rules, spec, using


def device_description(rng, release):
    separator = " :" if release in releases.DEVICE_AFTER_COLON else " ="
    devices = []
    for name in ("CPU", "GPU"):
        lanes = generators.entry(rng, '"lanes"', 4, release)
        device = f"#dlti.target_device_spec<{lanes}>"
        is_entry = release in releases.DEVICE_AS_ENTRY and rng.random() < 0.5
        devices.append(
            f'#dlti.dl_entry<"{name}", {device}>' if is_entry else f'"{name}"{separator} {device}'
        )
    return f"dlti.target_system_spec = #dlti.target_system_spec<{', '.join(devices)}>"


@pytest.mark.parametrize(("source", "target"), list(permutations((16, 19, 22), 2)))
def test_fix_moves_a_spec(source, target, cli, write):
    for seed in range(case_count(12)):
        rng = random.Random(seed)
        entries = generators.sound_entries(rng, source, portable=True)
        types = [generators.mlir_type(rng, 16).replace("[", "").replace("]", "") for _ in range(12)]
        asked_first = list(types)
        if source in releases.TYPED_POINTERS and rng.random() < 0.5:
            entries = {key: value for key, value in entries.items() if "ptr" not in key}
            entries["!llvm.ptr<i8, 3>"] = generators.dense(rng, [32, 16, 64], source)
            types = [*(each for each in types if "ptr" not in each), "!llvm.ptr<3>"]
            asked_first = [*types[:-1], "!llvm.ptr<i8, 3>"]
        listed = [generators.entry(rng, key, value, source) for key, value in entries.items()]
        attributes = [spec(rng.choice([", ", ", // why\n"]).join(listed))]
        attributes += [device_description(rng, source)] * (16 not in (source, target))
        before = mlir_answers(module(*attributes, body=query_ops(asked_first)), source)

        path = write("spec.mlir", module(*attributes, body=query_ops(types)))
        command = ("--fix", "--select", "verifier", "--mlir-version", target, path)
        assert cli(*command)[:2] == (0, ""), f"seed {seed}"
        fixed = path.read_text()
        after = mlir_answers(fixed, target)
        assert [answer[:4] for answer in after] == [answer[:4] for answer in before], fixed
        assert cli(*command) == (0, "", "")
        assert path.read_text() == fixed


@pytest.mark.parametrize("is_outer", [True, False])
def test_no_fix_adds_an_entry_on_which_mlir_crashes(is_outer, cli, write):
    """The cure for the struct is an i64 entry, and the other spec has an integer entry."""
    needy = [LINUX, spec(f"f32 = {dense(32)}")]
    other = spec(f"i8 = {dense(8)}")
    if is_outer:
        text = module(*needy, body=using("i8, i64") + module(other))
    else:
        text = module(other, body=module(*needy, body=using("i8, i64")))
    path = write("a.mlir", text)
    assert rules(text) == ["triple-mismatch"]
    assert verdict(text.replace("f32 =", f"i64 = {dense(64)}, f32 =")) == "crash"
    cli("--unsafe-fixes", path)
    assert verdict(path.read_text()) == "accept"
