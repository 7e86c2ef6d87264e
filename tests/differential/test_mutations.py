"""A slip of one token in a layout gets mlir-opt's verdict."""

import random
import re

from tests.differential import generators
from tests.differential.llvm import call, verdict
from tests.helpers import X86, case_count, check

TOKEN = r'"[^"]*"|[#!]?[A-Za-z_][\w.]*|\w+|\S'
STRAYS = [*"<>,=:[]()", "0", "i32", "dense", '"x"', "#a", "true"]
OTHERS = [
    f'llvm.data_layout = "{X86}"',
    'dlti.map = #dlti.map<"a" = [1, 2], i8 = "b">',
    'dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"n" = 1>>',
]


def mutant(rng):
    """Only the layout attributes are mutated: dllint does not claim to check the rest."""
    pairs = generators.sound_entries(rng, 22).items()
    entries = ", ".join(generators.entry(rng, key, value, 22) for key, value in pairs)
    values = [f"dlti.dl_spec = #dlti.dl_spec<{entries}>", *rng.sample(OTHERS, rng.randint(0, 2))]
    aliased = rng.random() < 0.25
    text = f"#dlti.dl_spec<{entries}>" if aliased else ", ".join(rng.sample(values, len(values)))
    start, end = rng.choice([match.span() for match in re.finditer(TOKEN, text)])
    token, stray = text[start:end], rng.choice(STRAYS)
    changed = (
        text[:start] + rng.choice(["", f"{token} {token}", stray, f"{token}{stray}"]) + text[end:]
    )
    if aliased:
        return f"#layout = {changed}\nmodule attributes {{dlti.dl_spec = #layout}} {{}}\n"
    return f"module attributes {{{changed}}} {{}}\n"


def refused(texts):
    """The indices of those with an error, from one run. Each starts on a line of its own."""
    starts, line = [], 1
    for text in texts:
        starts.append(line)
        line += text.count("\n") + 1
    flags = ("--split-input-file", "--allow-unregistered-dialect")
    done = call("mlir-opt-22", *flags, text="// -----\n".join(texts))
    if done.returncode not in (0, 1):
        return {index for index, text in enumerate(texts) if verdict(text) != "accept"}
    lines = re.findall(r"<stdin>:(\d+)[^\n]*? error:", done.stderr)
    return {sum(start <= int(line) + 1 for start in starts) - 1 for line in lines}


def test_mutants():
    texts = [mutant(random.Random(seed)) for seed in range(case_count(600))]
    disagreements, rejected = [], 0
    for batch in (texts[first : first + 100] for first in range(0, len(texts), 100)):
        errors = refused(batch)
        rejected += len(errors)
        for index, text in enumerate(batch):
            found = check(text)
            is_refused = any(each.group == "verifier" for each in found)
            is_wrong = is_refused != (index in errors) and is_refused != (verdict(text) != "accept")
            if is_wrong and (is_refused or not found):
                disagreements.append(f"{'false alarm' if is_refused else 'missed'}: {text}")
    assert not disagreements, f"{len(disagreements)} cases\n" + "".join(
        sorted(disagreements, key=len)[:40]
    )
    assert 0 < rejected < len(texts)
