"""`--fix` moves specs between releases, and keeps their meaning."""

import random
from itertools import permutations

import pytest

from dllint.facts import releases
from tests.differential import generators
from tests.differential.llvm import mlir_answers, query_ops
from tests.helpers import case_count, module, spec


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
