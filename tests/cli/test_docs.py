"""The examples in the README and in docs/ are real."""

import doctest
import os
import re
import shlex
import subprocess
import sys
import tomllib

import pytest

from dllint import load_settings
from dllint.base.limits import LIMITS
from tests.differential.llvm import verdict
from tests.helpers import BACK_END, COMMAND, ROOT, environment, module, rules, run, spec, tool

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These bring their own files, and their commands need a shell and LLVM's tools.
HOST_AND_DEVICE, COMPILER_OUTPUT, LINKING, *_ = WALKTHROUGHS = [
    ROOT / "docs/host-and-device.md",
    ROOT / "docs/compiler-output.md",
    ROOT / "docs/linking.md",
    ROOT / "docs/calls.md",
    ROOT / "docs/passes.md",
]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text(encoding="utf-8"))


def transcript(block):
    text = ""
    for line in re.findall(r"(?m)^\$ (dllint .*)", block[1]):
        command = [*COMMAND, *shlex.split(line)[1:]]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        text += (
            f"$ {line}\n" + subprocess.run(command, cwd=ROOT, env=environment(), **options).stdout
        )
    return f"```console\n{text}```"


@pytest.mark.parametrize(
    "page",
    [each for each in PAGES if blocks(each, "console") and each not in WALKTHROUGHS],
    ids=lambda page: page.name,
)
def test_transcripts(page, matches_file, monkeypatch):
    if "main.c" in "".join(blocks(page, "console")):
        monkeypatch.setenv("DLLINT_CLANG", tool("clang-22"))
    matches_file(
        page, re.sub(r"(?s)```console\n(.*?)```", transcript, page.read_text(encoding="utf-8"))
    )


@pytest.fixture
def shell(page, tmp_path, write):
    """Runs a line among the page's files, each of which is named in its block's first line."""
    for language in ("mlir", "python", "c", "rust"):
        for text in blocks(page, language):
            write(text.split()[1], text)
    programs = {
        "dllint": COMMAND,
        "pytest": [sys.executable, "-m", "pytest"],
        "mlir-opt": [tool("mlir-opt-22")],
        "mlir-translate": [tool("mlir-translate-22")],
        "opt": [tool("opt-22")],
    }
    if page == LINKING:
        programs |= {"clang": [tool("clang-22")], "rustc": [tool("rustc")]}
    for name, command in programs.items():
        write(f"bin/{name}", f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n').chmod(0o755)
    return lambda line: subprocess.run(
        [tool("bash"), "-o", "pipefail", "-c", line],
        cwd=tmp_path,
        env=environment(PATH=f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


@pytest.mark.parametrize("page", WALKTHROUGHS, ids=lambda page: page.name)
def test_walkthroughs(page, shell, matches_file):
    def replay(block):
        lines = re.findall(r"(?m)^\$ (.*)", block[1])
        text = "".join(f"$ {line}\n{shell(line).stdout}" for line in lines)
        return f"```console\n{text}```"

    matches_file(page, re.sub(r"(?s)```console\n(.*?)```", replay, page.read_text("utf-8")))
    for text in blocks(page, "mlir"):
        assert verdict(text) == "accept"


@pytest.mark.parametrize("page", [COMPILER_OUTPUT], ids=lambda page: page.name)
def test_the_lit_and_pytest_examples_pass_only_on_the_right_lowering(page, shell, write):
    lit_test, python_test = blocks(page, "mlir")[1], blocks(page, "python")[-1]
    run_line = " ".join(re.findall(r"(?m)^// RUN: (.*?)\\?$", lit_test))
    for option, status in (("=dynamic=true", 0), ("", 1)):
        write("test_lowering.py", python_test.replace("=dynamic=true", option))
        command = run_line.replace("%s", "lowering.mlir").replace("=dynamic=true", option)
        for done in (shell(command), shell("pytest test_lowering.py")):
            assert done.returncode == status, done.stdout
            assert ("index-width-mismatch" in done.stdout) == bool(status)


@pytest.mark.parametrize("page", [LINKING], ids=lambda page: page.name)
def test_the_recipe_for_cmake(page, shell, write):
    pytest.importorskip("llvmlite")
    write("bin/clang++", f'#!/bin/sh\nexec {tool("clang++-22")} "$@"\n').chmod(0o755)
    write("job.h", "struct job { int id;\n#ifdef COSTED\nlong cost;\n#endif\nint rank; };")
    write("core.c", '#include "job.h"\nint rank(struct job *job) { return job->rank; }')
    write(
        "app.c", '#include "job.h"\nint rank(struct job *); struct job j; int main() { rank(&j); }'
    )
    write(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.13)
        set(CMAKE_AR {tool("llvm-ar-22")})
        set(CMAKE_RANLIB {tool("llvm-ranlib-22")})
        project(app C)
        add_library(core STATIC core.c)
        target_compile_definitions(core PRIVATE COSTED)
        add_executable(app app.c)
        target_link_libraries(app core)""",
    )
    tool("cmake"), tool("make")
    (recipe,) = (block for block in blocks(page, "sh") if "cmake" in block)
    done = shell(recipe.partition("\n")[2])  # less the line that installs dllint
    assert "Built target app" in done.stdout
    assert (done.returncode, done.stdout.count("[link-struct-mismatch]")) == (1, 1)


def nesting_rows():
    row = r"(?m)^\| `(.*)` \| `(.*)` \| (accept|reject|crash)e?s \| (?:\[([\w-]+)\])?"
    rows = re.findall(row, HOST_AND_DEVICE.read_text(encoding="utf-8"))
    assert {each[2] for each in rows} == {"accept", "reject", "crash"}
    return rows


@pytest.mark.parametrize(("host", "device", "outcome", "rule"), nesting_rows())
def test_what_nests(host, device, outcome, rule):
    text = module(spec(host), body=module(spec(device), op="gpu.module @kernels"))
    assert rules(text) == ([rule] if rule else [])
    assert verdict(text) == outcome


@pytest.mark.parametrize("name", ["checking.md", "clangir.md"])
def test_mlir_examples_are_clean(name):
    (example,) = blocks(ROOT / "docs" / name, "mlir")
    assert rules(example, extend_select=["unused-suppression"]) == []


def test_the_worked_example_has_its_finding():
    (example,) = blocks(ROOT / "docs/architecture.md", "mlir")
    assert (rules(example), verdict(example)) == (["out-of-bounds-access"], "accept")


def test_every_reason_to_skip_is_documented():
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "dllint").rglob("*.py"))
    reasons = set(re.findall(r'= SkipReason\(\s*"([\w-]+)"', sources))
    page = (ROOT / "docs/checking.md").read_text(encoding="utf-8")
    assert len(reasons) > 10
    assert reasons <= set(re.findall(r"`([\w-]+)`", page))


def test_settings_examples_load(write):
    general, targets, own_target, dialect, entries = (
        load_settings(write("a.toml", text)) for text in blocks(ROOT / "docs/settings.md", "toml")
    )
    assert general.release == 21
    assert targets.declared_for("host.ll") == ("x86_64-unknown-linux-gnu", None)
    triple, layout = targets.declared_for(os.path.join(targets.root, "runtime/device/a.mlir"))
    assert (triple, bool(layout)) == ("nvptx64-nvidia-cuda", True)
    sample = load_settings(BACK_END)
    assert (own_target.definitions, dialect.dialects) == (sample.definitions, sample.dialects)
    assert entries.entries.items() <= sample.entries.items()


def test_the_example_of_a_program_loads(write):
    (text,) = blocks(LINKING, "toml")
    settings = load_settings(write("a.toml", text))
    assert settings.programs_of(os.path.join(settings.root, "build/runtime/a.bc")) == [0]


def test_the_steps_of_a_back_end_make_the_sample():
    steps = "".join(blocks(ROOT / "docs/back-end.md", "toml")[:-1])
    assert tomllib.loads(steps) == tomllib.loads(BACK_END.read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["dllint.toml", "npu_rules.py", "test_npu_rules.py"])
def test_the_plugin_is_the_sample(name):
    text = (BACK_END.parent / "plugin" / name).read_text(encoding="utf-8")
    assert f"\n{text}```" in (ROOT / "docs/back-end.md").read_text(encoding="utf-8")


def test_a_printed_spec_is_checked_through_a_pipe():
    printed = blocks(ROOT / "docs/back-end.md", "mlir")[0]
    (line,) = (
        each for each in blocks(ROOT / "docs/back-end.md", "sh")[0].splitlines() if "|" in each
    )
    arguments = shlex.split(line.partition("| dllint ")[2])
    done = run(*arguments, stdin=printed, cwd=BACK_END.parent)
    assert (done.returncode, done.stdout) == (1, *blocks(ROOT / "docs/back-end.md", "text"))


def test_the_editor_settings_start_the_server():
    (helix,) = map(tomllib.loads, blocks(ROOT / "docs/integrations.md", "toml"))
    assert helix["language-server"]["dllint"] == {"command": "dllint", "args": ["server"]}


@pytest.mark.parametrize(
    ("command", "name"), [("check", "checking.md"), ("server", "integrations.md")]
)
def test_every_flag_is_documented(command, name, cli):
    flags = set(re.findall(r"(?m)^  (--[a-z-]+)", cli(command, "--help")[1]))
    page = (ROOT / "docs" / name).read_text(encoding="utf-8")
    assert flags
    assert flags <= set(re.findall(r"`(--[a-z-]+)", page))


def test_the_documented_layers_are_the_enforced_ones():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    layers = project["tool"]["importlinter"]["contracts"][0]["layers"]
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    cells = re.findall(r"(?m)^\| (`\w+(?:/|\.py)`(?:, `\w+\.py`)?) \|", page)
    listed = [" | ".join(re.findall(r"`(\w+)", cell)) for cell in cells]
    assert ["rules", *listed, "__main__"] == layers[::-1]


def test_python_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    results = doctest.testfile(str(ROOT / "docs/api.md"), module_relative=False)
    assert (results.failed, bool(results.attempted)) == (0, True)


@each_page
def test_links(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [
                heading.lower().replace(" ", "-").replace("+", "") for heading in headings
            ]


def test_ci_runs_the_readmes_test_command():
    assert blocks(ROOT / "README.md", "sh")[1] in (ROOT / ".ci/run").read_text()


def test_the_documented_limits_are_the_real_ones():
    page = (ROOT / "docs/measurements.md").read_text(encoding="utf-8")
    for name, (most, unit) in LIMITS.items():
        assert f"| {name} | {most:,} {unit}" in page


def test_the_steps_of_adoption(cli, write):
    page = ROOT / "docs/adopting.md"
    write("dllint.toml", blocks(page, "toml")[0])
    write("a.mlir", module(spec("i8 = dense<8> : vector<2xi32>, index = 0")))
    steps = re.findall(r"(?m)^\d\. .*?`dllint (check [^`]*)`", page.read_text(encoding="utf-8"))
    assert [cli(*step.split())[0] for step in steps[1:]] == [1, 0]
    assert cli("check") == (0, "", "The baseline hid 1 finding.\n")
    assert blocks(page, "json") == [(ROOT / "samples/baseline/dllint-baseline.json").read_text()]
