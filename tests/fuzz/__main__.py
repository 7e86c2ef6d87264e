"""Fuzzes one target with atheris, which needs installing first.

python -m tests.fuzz skimmer|attribute|string|mlir_ops|llvm_ops [-max_total_time=600 ...]
"""

import random
import re
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["dllint"], enable_loader_override=False):
    from dllint.check import registry

    RULES = registry.load_all()

from dllint.facts.llvm.targets import table
from tests.differential import generators
from tests.differential.test_ops import PROGRAM, printed_forms
from tests.fuzz import targets


def seeds(name):
    files = [example for rule in RULES for example in rule.examples()]
    files += [generators.nested_file(random.Random(seed), 22) for seed in range(20)]
    if name.endswith("_ops"):
        forms = printed_forms() if name == "mlir_ops" else [PROGRAM]
        lines = [each.splitlines(keepends=True) for each in forms]
        return ["".join(each[at : at + 8]) for each in lines for at in range(0, len(each), 2)]
    if name == "skimmer":
        return files
    if name == "string":
        return [row.text for rows in table().values() for row in rows]
    types = (generators.mlir_type(random.Random(seed), 22) for seed in range(40))
    return [
        *re.findall(r"(?s)#dlti\.\w+<(.*?)>}", "\n".join(files)),
        *(f"{each} = #a" for each in types),
    ]


def main():
    program, name, *flags = sys.argv
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds(name)):
            Path(corpus, str(number)).write_text(seed)
        atheris.Setup(
            [program, corpus, "-max_len=1500", "-timeout=10", *flags], getattr(targets, name)
        )
        atheris.Fuzz()


main()
