"""On a host with a device, one `--unsafe-fixes` run ends the findings and keeps the file valid."""

import random

import dllint
from tests.differential.llvm import verdict
from tests.helpers import case_count, check, dense, module, spec

HOSTS = ["x86_64-linux-gnu", "aarch64-linux-gnu", "i386-linux-gnu", "powerpc64le-linux-gnu"]
DEVICES = ["#rocdl.target", "#nvvm.target", '#nvvm.target<triple = "nvptx-nvidia-cuda">']
MEMBERS = ["i8", "i32", "i64", "i128", "f64", "ptr", "ptr<3>", "ptr<5>", "vector<3xf32>"]
DEVICE_ENTRIES = [
    '"dlti.global_memory_space" = 1 : ui64',
    '"dlti.alloca_memory_space" = 5 : ui64',
    '"dlti.endianness" = "little"',
    f"f32 = {dense(32)}",
    f"f32 = {dense(64)}",
    "index = 32",
]


def structs(rng):
    return "".join(
        f"llvm.mlir.global external @g{number}() : "
        f"!llvm.struct<({', '.join(rng.choices(MEMBERS, k=rng.randint(2, 4)))})>\n"
        for number in range(rng.randint(1, 3))
    )


def host_and_device(rng):
    host = rng.choice(HOSTS)
    layouts = [
        f"dlti.dl_spec = {dllint.convert('spec', triple=host).text}",
        f'llvm.data_layout = "{dllint.convert("string", triple=host).text}"',
    ]
    if rng.random() < 0.3:
        layouts[0] = spec(f"i64 = {dense(32 if 'i386' in host else 64)}")
    own = {each.split()[0]: each for each in rng.sample(DEVICE_ENTRIES, rng.randint(0, 3))}
    attributes = [spec(", ".join(own.values()))] if rng.random() < 0.7 else []
    device = module(*attributes, body=structs(rng), op=f"gpu.module @k [{rng.choice(DEVICES)}]")
    chosen = rng.sample(layouts, rng.randint(0, 2))
    return module(f'llvm.target_triple = "{host}"', *chosen, body=structs(rng) + device)


def test_fixes_end_the_findings(cli, write):
    fixed = 0
    for seed in range(case_count(80)):
        text = host_and_device(random.Random(seed))
        path = write("a.mlir", text)
        cli("--unsafe-fixes", path)
        after = path.read_text()
        # No entry and no string changes how MLIR sizes a vector, or pads a member.
        left = [each for each in check(after) if not each.help.startswith("no entry changes this")]
        assert not left, f"seed {seed}: {left[0].message}; {left[0].help}\n{text}\n{after}"
        if after != text:
            fixed += 1
            assert verdict(after) == "accept", f"seed {seed}\n{after}"
    assert fixed > case_count(80) // 2
