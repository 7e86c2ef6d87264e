"""The documented lines for lit.cfg.py, under the real lit and FileCheck."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.helpers import COMMAND, ROOT, environment, module, spec, tool

PAGE = (ROOT / "docs/compiler-output.md").read_text(encoding="utf-8")
(LINES,) = re.findall(r"(?s)```python\n(# lit\.cfg\.py.*?)```", PAGE)
# What the docs once asked users to paste. It must keep working.
PASTED = r"""
dllint = "dllint check --pass-through --ignore unread-text --target riscv32-unknown-elf"
config.substitutions += [
    (r"(?<!\t\t)(?<!\|)\|(?=\s*(\S*\bnot\s+)?[^\s|]*\bFileCheck\b)", "| %{dllint}\t\t|"),
    ("%{dllint}", dllint),
]
"""
(EXEMPTION,) = re.findall(r"`(// REDEFINE: [^`]* cat)`", PAGE)
CONFIG = """
import lit.formats
config.name, config.suffixes, config.test_format = "suite", [".mlir"], lit.formats.ShTest()
"""
WITH_PATHS = """
from lit.llvm.subst import ToolSubst
config.substitutions += [(ToolSubst(name).regex, "FOLDER/" + name) for name in ("FileCheck", "not")]
config.recursiveExpansionLimit = 5
"""
BODY = """// CHECK: malloc
// ABSENT: no such text
// ERROR: error
// ANY: {{.}}
// NONE-NOT: malloc
func.func @f() -> memref<4xf32> {
  %m = memref.alloc() : memref<4xf32>
  return %m : memref<4xf32>
}
"""
BAD, GOOD = "mlir-opt %s --convert-to-llvm", "mlir-opt %s --convert-to-llvm=dynamic=true"
FINDINGS = {
    "plain": f"// RUN: {BAD} | FileCheck %s",
    "tight": f"// RUN: {BAD} -o -|FileCheck %s",
    "continued": f"// RUN: {BAD} \\\n// RUN:   | FileCheck %s",
    "negated": f"// RUN: {BAD} | not FileCheck %s --check-prefix=ABSENT",
    "defined": f"// DEFINE: %{{check}} = FileCheck %s\n// RUN: {BAD} | %{{check}}",
    "saved": f"// RUN: {BAD} > %t\n// RUN: cat %t | FileCheck %s",
}
WRAPPED = {"wrapped": f"// RUN: {BAD} | env A=1 FileCheck %s"}
PASSING = {
    "right": f"// RUN: {GOOD} | FileCheck %s",
    "exempt": f"{EXEMPTION}\n// RUN: {BAD} | FileCheck %s",
    "right-negated": f"// RUN: {GOOD} | not FileCheck %s --check-prefix=ABSENT",
    "input-file": f"// RUN: {GOOD} > %t\n// RUN: FileCheck %s --input-file=%t",
    "unread-pipe": f"// RUN: {GOOD} > %t\n// RUN: true | FileCheck %s --input-file %t",
    "redirected": f"// RUN: {GOOD} > %t\n// RUN: FileCheck %s < %t",
    "alternative": f"// RUN: {GOOD} > %t\n// RUN: false || FileCheck %s < %t",
    "empty": "// RUN: true | FileCheck %s --allow-empty --check-prefix=NONE",
    "prose": "// RUN: mlir-opt --help | FileCheck %s --check-prefix=ANY",
    "binary": "// RUN: cat /bin/true | FileCheck %s --check-prefix=ANY",
    "refused": "// RUN: not mlir-opt %S/refused.txt 2>&1 | FileCheck %s --check-prefix=ERROR",
}
FAILING = {
    "mismatch": f"// RUN: {GOOD} | FileCheck %s --check-prefix=ABSENT",
    "crash": "// RUN: false | FileCheck %s --allow-empty --check-prefix=NONE",
}


@pytest.mark.parametrize(
    ("more", "recipe", "checker"),
    [("", LINES, "filecheck"), (WITH_PATHS, LINES, "FileCheck"), ("", PASTED, "FileCheck")],
    ids=["bare", "with paths", "pasted"],
)
def test_only_a_finding_changes_a_result(more, recipe, checker, write, tmp_path):
    llvm = Path(tool("FileCheck-22")).resolve().parent
    write("bin/dllint", f'#!/bin/sh\nexec env PYTHONPATH="{ROOT}" {shlex.join(COMMAND)} "$@"\n')
    (tmp_path / "bin/dllint").chmod(0o755)
    (tmp_path / "bin/mlir-opt").symlink_to(tool("mlir-opt-22"))
    (tmp_path / "bin/filecheck").symlink_to(llvm / "FileCheck")
    write("suite/refused.txt", module(spec("i8 = 0")))
    layout = spec("index = 32, !llvm.ptr = dense<32> : vector<3xi64>")
    findings = FINDINGS | ({} if recipe is PASTED else WRAPPED)
    for name, lines in (findings | PASSING | FAILING).items():
        write(
            f"suite/{name}.mlir",
            f"{lines.replace('FileCheck', checker)}\n{module(layout, body=BODY)}",
        )
    path = os.pathsep.join([str(tmp_path / "bin"), str(llvm), os.environ["PATH"]])

    def run_lit(lines):
        write("suite/lit.cfg.py", CONFIG + more.replace("FOLDER", str(llvm)) + lines)
        command = [tool("lit"), "-a", tmp_path / "suite"]
        return subprocess.run(command, env=environment(PATH=path), capture_output=True, text=True)

    def named(verdict, done):
        return set(re.findall(rf"(?m)^{verdict}: suite :: (.*)\.mlir", done.stdout))

    before = run_lit("config.substitutions += [('%{dllint}', '')]")  # for the exemption
    after = run_lit(recipe)
    assert (named("PASS", before), named("FAIL", before)) == ({*PASSING, *findings}, {*FAILING})
    assert (named("PASS", after), named("FAIL", after)) == ({*PASSING}, {*FAILING, *findings})
    assert after.stdout.count("[size-argument-width]") == len(findings)
