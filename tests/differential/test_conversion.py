"""`convert` against MLIR's importer and exporter."""

import random
import re

import dllint
from dllint.llvm.string import parse_string
from dllint.llvm.targets import table
from tests.differential import generators
from tests.differential.llvm import export, output
from tests.helpers import case_count, module, rules

TRIPLES = sorted({row.triple for rows in table().values() for row in rows if 22 in row.releases})


def entries(text):
    return {entry.key: entry.value for entry in dllint.show(text)[0].entries}


def test_every_triple_converts_as_the_importer_does():
    for triple in TRIPLES:
        flags = [f"--target={triple}", "-nogpulib", "-S", "-emit-llvm", "-xc", "-o-", "-"]
        header = output("clang-22", *flags)
        string = re.search(r'datalayout = "(.*)"', header)[1]
        assert dllint.convert("string", triple=triple).text == string
        imported = output(
            "mlir-translate-22", "--import-llvm", text=f'target datalayout = "{string}"'
        )
        ours = module(
            f"dlti.dl_spec = {dllint.convert('spec', triple=triple).text}",
            f'llvm.target_triple = "{triple}"',
        )
        assert entries(ours) == entries(imported), triple
        assert rules(ours, select=["all"]) == [], triple


def test_a_spec_converts_as_the_exporter_does():
    for seed in range(case_count(25)):
        layout = generators.layout_string(random.Random(seed)) + "-m:e-n8:32-S64-A5-Fn16"
        text = module(f"dlti.dl_spec = {dllint.convert('spec', string=layout).text}")
        exported = re.search(r'datalayout = "(.*)"', export(text).stdout)[1]
        ours = dllint.convert("string", text=text).text
        assert parse_string(ours, 22).layout.stated == parse_string(exported, 22).layout.stated
