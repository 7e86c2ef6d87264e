"""Small conveniences that most tests share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dllint
from dllint.inputs.units import units_of
from dllint.layout.consistency import analyses
from dllint.layout.history import History
from dllint.layout.known_sizes import KnownSizes
from dllint.layout.reading import read_document
from dllint.memory.calls.prototypes import prototype_of
from dllint.settings.loading import load_settings
from dllint.syntax.word_search import WordSearch

ROOT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "dllint"]
USERS_VARIABLES = ("DLLINT_FORMAT", "FORCE_COLOR", "NO_COLOR")  # no test may depend on them
X86 = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
OLD_X86 = X86.replace("-i128:128", "")
LINUX = 'llvm.target_triple = "x86_64-unknown-linux-gnu"'


# What a rule's examples are checked with, where its page says so.
BACK_END = ROOT / "samples/out-of-tree/dllint.toml"
EXAMPLE_FLAGS = {
    "unexpected-layout": {"expect_layout": "E-i64:64-v128:64"},
    "missing-c-interface": {"link": True},
    **{
        f"link-{kind}-mismatch": {"link": True}
        for kind in ("layout", "signature", "global", "struct")
    },
    **{
        rule: {"config": BACK_END} for rule in ("unexpected-value", "missing-key", "undeclared-key")
    },
}


def settings(config=os.devnull, **flags):
    return load_settings(config, **flags)


def check(text, path="test.mlir", **flags):
    return dllint.check_text(text, path, settings=settings(**flags))


def rules(text, path="test.mlir", **flags):
    return [diagnostic.rule for diagnostic in check(text, path, **flags)]


def prototypes_in(text):
    """The prototype of each function of some LLVM IR by its name, and of a call as `call of f`."""
    (unit,) = units_of(WordSearch(text.encode()), "test.ll", [])
    (analysis,) = analyses(read_document(unit, "test.ll", settings(), History()))
    body, sizes = analysis.scope.body, KnownSizes(analysis)
    calls = {f"call of {op.symbol}": op for op in body.ops("llvm.call")}
    functions = {op.symbol: op for op in body.ops("llvm.func")}
    return {name: prototype_of([op], sizes) for name, op in (functions | calls).items()}


def marked(text, item):
    """The text that a diagnostic or a note points at."""
    return text.encode()[item.start.offset : item.end.offset].decode()


def spec(entries):
    return f"dlti.dl_spec = #dlti.dl_spec<{entries}>"


def module(*attributes, body="", op="module"):
    header = f" attributes {{{', '.join(attributes)}}}" if attributes else ""
    return f"{op}{header} {{\n{body}\n}}\n"


def nest(*entry_lists):
    """Modules @m0, @m1, ..., each inside the one before."""
    text = ""
    for depth, entries in reversed(list(enumerate(entry_lists))):
        text = module(spec(entries), body=text, op=f"module @m{depth}")
    return text


def dump(**printed):
    """What each of some passes left, by the pass's flag."""
    header = "// -----// IR Dump After Pass ({}) //----- //"
    return "".join(f"{header.format(flag)}\n{text}\n" for flag, text in printed.items())


def dense(*numbers, element="i64"):
    return f"dense<[{', '.join(map(str, numbers))}]> : vector<{len(numbers)}x{element}>"


def using(struct):
    return f"llvm.mlir.global external @g() : !llvm.struct<({struct})>"


def environment(**extra):
    inherited = {name: value for name, value in os.environ.items() if name not in USERS_VARIABLES}
    return {**inherited, "PYTHONPATH": str(ROOT), **extra}


def run(*arguments, cwd=ROOT, stdin="", env=None, **options):
    """Runs dllint as a process of its own."""
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=environment(**env or {}),
        **options,
    )


def tool(name):
    """The path of a program. Without it the test is skipped, except in CI, which has them all."""
    folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    path = shutil.which(name, path=folders)
    if path is None:
        if os.environ.get("DLLINT_TEST_REQUIRE_TOOLS"):
            pytest.fail(f"{name} is not installed")
        pytest.skip(f"{name} is not installed")
    return path


def case_count(quick):
    """Generated tests run a quick share unless DLLINT_TEST_CASES asks for more."""
    return int(os.environ.get("DLLINT_TEST_CASES", quick))


DMA_PLUGIN = '''from dllint.plugin import Finding, Note, rule

@rule("npu/dma-alignment", ops=["npu.dma"])
def check(scope):
    """A transfer is less aligned than the chip needs."""
    wanted = scope.entry("npu.dma_alignment")
    for op in scope.ops("npu.dma"):
        stated = op.integer("alignment")
        if wanted and stated and stated < wanted.integer:
            size = scope.layout_of(op.operand_types[0]).size
            yield Finding(op.location, f"{size} bytes aligned to {stated}", notes=[Note(wanted.location, "required here")])
'''  # noqa: E501


def dma(alignment, comment=""):
    """A module for `DMA_PLUGIN`, whose chip needs 16."""
    op = f'"npu.dma"(%data) {{alignment = {alignment}}} : (vector<4xf32>) -> () {comment}'
    body = f"func.func @f(%data: vector<4xf32>) {{\n  {op}\n  return\n}}"
    return module(spec('"npu.dma_alignment" = 16'), body=body)
