"""Settings and reports that go by path, however the path is spelled."""

import json
import os
import random
import subprocess

import pytest
from pathspec import GitIgnoreSpec

import dllint
from dllint.settings.patterns import PatternLists
from tests.helpers import module, nest, tool

ERROR = nest("index = 0")
SETTINGS = """exclude = ["/ir/vendor/", "/ir/linked/"]
per-file-ignores = { "ir/old/*" = ["invalid-width"] }
targets = [{ paths = ["ir/big/*"], layout = "E" }]
"""


@pytest.fixture
def link(cli, write, tmp_path, monkeypatch):
    """The working folder, as a shell that entered it through a link spells it."""
    write("real/dllint.toml", SETTINGS)
    for name in ("real/ir/vendor/a.mlir", "real/ir/old/a.mlir", "outside/a.mlir"):
        write(name, ERROR)
    write("real/ir/big/a.mlir", module())
    (tmp_path / "real/ir/linked").symlink_to(tmp_path / "outside")
    (tmp_path / "link").symlink_to("real")
    (tmp_path / "shortcut").symlink_to("real/ir")
    monkeypatch.chdir(tmp_path / "link")
    return tmp_path / "link"


def found(cli, *arguments):
    issues = json.loads(cli("check", "--format", "gitlab", *arguments)[1])
    return [(each["location"]["path"], each["check_name"], each["fingerprint"]) for each in issues]


def test_every_spelling_of_the_folder_gives_one_report(cli, link):
    plain = found(cli, ".")
    assert [each[:2] for each in plain] == [("ir/big/a.mlir", "unexpected-layout")]
    assert found(cli, link) == found(cli, link.with_name("shortcut")) == plain
    assert found(cli, ".", "--config", link / "dllint.toml") == plain
    assert found(cli, link / "ir/linked/a.mlir", "--force-exclude") == []


@pytest.mark.parametrize("name", ["github", "sarif"])
def test_ci_paths_start_at_the_working_folder(cli, link, name):
    assert cli(link, "--format", name) == cli(".", "--format", name)


def test_settings_are_found_from_a_link_into_the_project(link):
    folder = link.with_name("shortcut")
    report = dllint.check_paths([folder], settings=dllint.load_settings(search_from=folder))
    assert [each.rule for each in report.diagnostics] == ["unexpected-layout"]


def test_pattern_lists_match_as_each_list_does_alone():
    choose = random.Random(1)
    names = ["a", "b", "ab", "a b", "a.ll", "[a]", "!a", "#a"]
    globs = [*names[:5], "*", "**", "?", "a*", "*.ll", "[ab]", "[!a]b", r"\[a\]", r"\!a", "#a"]

    def pattern():
        body = "/".join(choose.choices(globs, k=choose.randint(1, 3)))
        return choose.choice(["", "", "/", "!"]) + body + choose.choice(["", "", "/", " "])

    lists = [[pattern() for _ in range(choose.randint(1, 3))] for _ in range(150)]
    together, alone = PatternLists(lists), [GitIgnoreSpec.from_lines(each) for each in lists]
    for _ in range(200):
        path = "/".join(choose.choices(names, k=choose.randint(1, 3)))
        assert together.matching(path) == [n for n, it in enumerate(alone) if it.match_file(path)]


def test_a_file_meets_only_the_tables_that_could_match_it(cli, write, monkeypatch):
    tables = (f'[[targets]]\npaths = ["k{n:03}/*.mlir"]\nlayout = "E"\n' for n in range(300))
    write("dllint.toml", "".join(tables))
    write("k007/a.mlir", module())
    tried, match = set(), GitIgnoreSpec.match_file
    monkeypatch.setattr(GitIgnoreSpec, "match_file", lambda *a: tried.add(id(a[0])) or match(*a))
    assert (cli(os.curdir)[0], len(tried)) == (1, 1)


@pytest.mark.parametrize("in_git", [False, True])
def test_a_folder_run_counts_the_bitcode_that_it_passes_over(cli, write, in_git):
    if in_git:
        subprocess.run([tool("git"), "init", "-q"], check=True)
    for name in ("a.bc", "vendor/a.bc", "build/a.bc"):
        write(name, b"BC\xc0\xde\x35\x14")
    write("ir/a.mlirbc", b"ML\xefR\x0d")
    write("ir/a.mlir", module())
    write("pi.bc", "4 * a(1)")
    write("dllint.toml", 'exclude = ["vendor/"]')
    write(".gitignore", "build/")
    status, out, err = cli(".", "ir")
    assert (status, out) == (0, "")
    assert err.startswith("Skipped 1 file of LLVM bitcode and 1 file of MLIR bytecode")
    assert cli("ir/a.mlir") == (0, "", "")
    assert dllint.check_paths(["ir"]).passed_over == 1


@pytest.mark.parametrize(("path", "status"), [("tests/a.py", 0), ("src/a.py", 1)])
def test_only_the_test_folders_within_another_repository_count(
    cli, write, monkeypatch, path, status
):
    write("tests/other/.git", "")
    file = write(f"tests/other/{path}", 'make("x86_64-unknown-linux-gnu", "e-m:e-i64:64")\n')
    monkeypatch.chdir(write("project/dllint.toml", "").parent)
    assert cli(file)[0] == status
