"""Runs the real tools."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.helpers import case_count, tool

# Debian's builds, which have the query pass.
RELEASES = [16, 19, 22]
# To compare verdicts with others too, put them on PATH as mlir-opt-NN.
VERDICT_RELEASES = RELEASES + [
    each for each in (17, 18, 20, 21) if shutil.which(f"mlir-opt-{each}")
]

WHEEL_RELEASES = [23, 24]


def call(name, *arguments, text="", cwd=None):
    return subprocess.run(
        [tool(name), *map(str, arguments)],
        input=text,
        capture_output=True,
        text=True,
        errors="replace",
        cwd=cwd,
        env={**os.environ, "LLVM_DISABLE_SYMBOLIZATION": "1"},
        timeout=120 + case_count(0),  # A long run gives one tool all of its cases at once.
    )


def output(name, *arguments, text="", cwd=None):
    done = call(name, *arguments, text=text, cwd=cwd)
    if done.returncode:
        pytest.fail(f"{name} failed: {done.stderr[:2000]}\n{text[:2000]}")
    return done.stdout


def outcome(done):
    if done.returncode not in (0, 1) or "LLVM ERROR" in done.stderr:
        return "crash"
    # MLIR prints some errors and still exits with 0.
    return "reject" if done.returncode or "error:" in done.stderr else "accept"


def verdict(text, release=22):
    return outcome(call(f"mlir-opt-{release}", "--allow-unregistered-dialect", text=text))


def export(text):
    return call("mlir-translate-22", "--mlir-to-llvmir", text=text)


def query_ops(types):
    ops = "".join(f'"test.data_layout_query"() : () -> {type_}\n' for type_ in types)
    return f"func.func @queries() {{\n{ops}return\n}}"


def mlir_answers(text, release=22, depth=1):
    """What the query pass gives for each of the `query_ops` in a text, in dllint's terms."""
    pipeline = "builtin.module(" * depth + "func.func(test-data-layout-query)" + ")" * depth
    printed = output(f"mlir-opt-{release}", f"--pass-pipeline={pipeline}", text=text)
    answers = []
    for line in printed.splitlines():
        if "test.data_layout_query" in line:
            numbers = dict(re.findall(r"[{ ](\w+) = (?:{minimal_size = )?(\d+) : index", line))
            names = ("bitsize", "size", "alignment", "preferred")
            found = [int(numbers[name]) for name in names]
            answers.append((*found, int(numbers.get("index", 0)), "scalable" in line))
    return answers


def wheel_python(release):
    """The Python of a venv with a wheel of that release. CI has only the newest."""
    variable = f"DLLINT_TEST_MLIR_{release}"
    if variable not in os.environ:
        is_required = os.environ.get("DLLINT_TEST_REQUIRE_TOOLS") and release == WHEEL_RELEASES[-1]
        (pytest.fail if is_required else pytest.skip)(f"{variable} names no wheel's Python")
    return Path(os.environ[variable])


def reprinted_by_24(text, *flags):
    """The tool lacks the DLTI dialect, so a spec goes through it as another dialect's attribute."""
    command = [wheel_python(24).with_name("iree-opt"), "--allow-unregistered-dialect", *flags]
    hidden = re.sub(r"dlti\.dl_spec = #dlti", "kept.dl_spec = #kept", text)
    done = subprocess.run(command, input=hidden, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:2000]
    return done.stdout.replace("kept.dl_spec", "dlti.dl_spec")


def ask_wheel(release, mode, questions):
    """See wheel_driver.py for the modes."""
    command = [wheel_python(release), "-P", Path(__file__).with_name("wheel_driver.py"), mode]
    done = subprocess.run(command, input=json.dumps(questions), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout)
