"""No sequence of writes and prunes drops an entry whose finding a full run still gives."""

import json
import random

import pytest

from tests.helpers import X86, case_count, nest

HEADER = f'target datalayout = "{X86}"\n'
CALLER = f"""{HEADER}@table = external global [4 x i64]
declare void @fill(ptr)
declare void @scale(i64)
define void @run() {{
  %slot = alloca i32, align 8
  call void @fill(ptr %slot)
  call void @scale(i64 1)
  store i64 0, ptr %slot, align 8
  ret void
}}
"""
FILL = HEADER + "define void @fill(ptr %p) {\n  store i64 0, ptr %p, align 8\n  ret void\n}\n"
SCALE = f"""{HEADER}@table = global [2 x i64] zeroinitializer
define void @scale(double %x) {{
  store volatile double %x, ptr @table, align 8
  ret void
}}
"""
FILES = {
    "src/caller.ll": CALLER,
    "src/fill.ll": FILL,
    "lib/scale.ll": SCALE,
    "src/spec.mlir": nest("index = 0"),
    "src/old.mlir": nest("i8 = dense<8> : vector<2xi32>"),
    "lib/negative.mlir": "// RUN: not mlir-opt %s\n" + nest("index = 0"),
}
FLAGS = [
    ["--link"],
    ["--link"],
    ["--mlir-version", "17"],
    ["--target", "riscv32-unknown-elf"],
    ["--report-expected"],
    ["--select", "link,hazard"],
    ["--ignore", "out-of-bounds-access"],
]


def entries(tmp_path):
    return json.loads((tmp_path / "base.json").read_text())["entries"]


@pytest.mark.parametrize("seed", range(case_count(12)))
def test_no_live_entry_is_dropped(seed, cli, write, tmp_path):
    rng = random.Random(seed)
    for name, text in FILES.items():
        write(name, text)
    full = ["--link", *rng.choice([[], ["--report-expected"]])]
    cli("check", *full, "--write-baseline", "base.json")
    assert len(entries(tmp_path)) >= 6
    for _ in range(8):
        action = rng.choice([["--write-baseline"], ["--prune-baseline", "--baseline"]])
        paths = rng.sample([*FILES, "src", "lib", "."], rng.randint(1, 3))
        flags = [word for flag in rng.sample(FLAGS, rng.randint(0, 2)) for word in flag]
        emptied = rng.choice([None, None, "src/fill.ll", "lib/scale.ll"])
        if emptied:  # as a build that failed leaves it
            write(emptied, "")
        cli("check", *paths, *flags, *action, "base.json")
        if emptied:
            write(emptied, FILES[emptied])
        assert cli("check", *full, "--baseline", "base.json")[:2] == (0, ""), (paths, flags)


def test_a_like_run_prunes_what_a_partner_has_mended(cli, write, tmp_path):
    write("caller.ll", CALLER), write("fill.ll", FILL)
    cli("check", "--link", "--write-baseline", "base.json")
    write("fill.ll", FILL.replace("i64 0", "i32 0"))
    assert "prune" not in cli("check", "--baseline", "base.json")[2]
    assert len(entries(tmp_path)) == 2
    cli("check", "--link", "--baseline", "base.json", "--prune-baseline")
    assert [entry["text"] for entry in entries(tmp_path)] == ["storei640,ptr%slot,align8"]


def test_an_entry_from_before_runs_were_recorded_stays_while_its_text_does(cli, write, tmp_path):
    entry = {"path": "a.ll", "rule": "out-of-bounds-access", "text": "callvoid@fill(ptr%slot)"}
    write("base.json", json.dumps({"version": 1, "entries": [{**entry, "count": 1}]}))
    for text, kept in ((CALLER, 1), (CALLER.replace("(ptr %slot)", "(ptr null)"), 0)):
        write("a.ll", text)
        cli("check", "--baseline", "base.json", "--prune-baseline")
        assert len(entries(tmp_path)) == kept
