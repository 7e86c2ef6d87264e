"""The examples in the README and in docs/ are real."""

import doctest
import re
import shlex
import subprocess

import pytest

from dllint import load_settings
from dllint.base.limits import LIMITS
from tests.helpers import COMMAND, ROOT, environment, rules

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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
    "page", [each for each in PAGES if blocks(each, "console")], ids=lambda page: page.name
)
def test_transcripts(page, matches_file):
    matches_file(
        page, re.sub(r"(?s)```console\n(.*?)```", transcript, page.read_text(encoding="utf-8"))
    )


@pytest.mark.parametrize("name", ["checking.md", "clangir.md"])
def test_mlir_examples_are_clean(name):
    (example,) = blocks(ROOT / "docs" / name, "mlir")
    assert rules(example, extend_select=["unused-suppression"]) == []


def test_settings_examples_load(write):
    general, dialect = (
        load_settings(write("a.toml", text)) for text in blocks(ROOT / "docs/settings.md", "toml")
    )
    assert general.release == 21
    assert dialect.dialects == load_settings(ROOT / "samples/out-of-tree/dllint.toml").dialects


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
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_ci_runs_the_readmes_test_command():
    assert blocks(ROOT / "README.md", "sh")[1] in (ROOT / ".ci/run").read_text()


def test_the_documented_limits_are_the_real_ones():
    page = (ROOT / "docs/measurements.md").read_text(encoding="utf-8")
    for name, (most, unit) in LIMITS.items():
        assert f"| {name} | {most:,} {unit}" in page
