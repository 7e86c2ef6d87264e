"""`dllint check`: finding files, flags, exit codes and formats."""

import json
import os
import subprocess

import pytest

import dllint
from dllint.check import registry
from dllint.output import FORMATS
from dllint.settings.rule_names import GROUPS
from tests.helpers import module, nest, run, spec, tool

ERROR, WARNING, CLEAN = nest("index = 0"), nest('"endianness" = "big"'), nest("index = 32")


def paths(out):
    return [diagnostic["path"] for diagnostic in json.loads(out)["diagnostics"]]


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [
        (CLEAN, [], 0),
        (ERROR, [], 1),
        (WARNING, [], 1),
        (WARNING, ["--fail-on", "error"], 0),
        (ERROR, ["--exit-zero", "--exit-zero"], 0),
        ("\0\1\2", ["--exit-zero"], 2),
    ],
)
def test_exit_codes(cli, write, format_name, text, flags, status):
    assert cli(write("a.mlir", text), "--format", format_name, *flags)[0] == status


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], ["invalid-width", "misspelled-name"]),
        (["--select", "invalid-width"], ["invalid-width"]),
        (["--select", "verifier", "--extend-select", "misspelled-name"], ["misspelled-name"]),
        (["--ignore", "invalid-width", "--ignore", "syntax,misspelled-name"], []),
        (["--ignore", "hazard", "--extend-select", "invalid-width"], ["invalid-width"]),
    ],
)
def test_selection(cli, write, flags, expected):
    _, out, _ = cli("--format", "json", *flags, write("a.mlir", ERROR + WARNING))
    assert [each["rule"] for each in json.loads(out)["diagnostics"]] == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--select", "invalid-widht"], "did you mean invalid-width?"),
        (["rule", "nested"], "unknown rule"),
        (["--mlir-version", "15"], "invalid choice"),
        (["--config", "gone.toml"], "gone.toml: No such file"),
        (["query", "gone.mlir", "i8"], "gone.mlir: No such file"),
        (["convert", "--to", "spec"], "give one of"),
        ([], "usage"),
    ],
)
def test_usage_errors(cli, arguments, message):
    status, out, err = cli(*arguments)
    assert (status, out) == (2, "")
    assert message in err


def test_help(cli, write):
    assert cli("help") == cli("--help")
    assert cli("help", "diff") == cli("diff", "--help")
    status, out, _ = cli("help", "check")
    assert status == 0
    assert all(f"\n  {word}  " in out for word in (*GROUPS, 0, 1, 2))
    write("help/a.mlir", ERROR)
    assert cli("help") == cli("--help")
    assert cli("check", "help")[0] == 1


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("chekc a.mlir", "did you mean `dllint check`?"),
        ("qurey a.mlir i8 --at 1", "did you mean `dllint query`?"),
        ("rules", "did you mean `dllint rule`?"),
        ("version", "did you mean `dllint --version`?"),
        ("help shwo", "did you mean show?"),
        ("query.mlir", "No such file"),
        ("sources", "No such file"),
    ],
)
def test_a_mistyped_command(cli, words, says):
    status, _, err = cli(*words.split())
    assert (status, says in err) == (2, True)


@pytest.mark.parametrize(
    ("variables", "flag", "has_color"),
    [
        ({"FORCE_COLOR": "1"}, "auto", True),
        ({"FORCE_COLOR": "1"}, "never", False),
        ({"FORCE_COLOR": "1", "NO_COLOR": "1"}, "auto", False),
        ({"FORCE_COLOR": ""}, "auto", False),
        ({"FORCE_COLOR": "0"}, "auto", False),
    ],
)
def test_force_color(cli, write, monkeypatch, variables, flag, has_color):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    for command in (["check", write("a.mlir", ERROR)], ["diff", "string:e", "string:E"]):
        assert ("\x1b[" in cli(*command, "--color", flag)[1]) == has_color


def test_an_empty_selection_is_a_failure(cli, write):
    status, _, err = cli(write("a.mlir", ERROR), "--select", "")
    assert (status, "no rule is selected" in err) == (2, True)


def test_version(cli):
    assert cli("--version") == (0, f"dllint {dllint.__version__}\n", "")


def test_folders(cli, write):
    for name in (
        "b.fir",
        "a.mlir",
        "odd [dir] é/c.cir",
        "notes.txt",
        "out/d.mlir",
        "keep/e.mlir",
        "keep/f.mlir",
    ):
        write(name, ERROR)
    subprocess.run([tool("git"), "init", "-q"], check=True)
    write(".git/x.mlir", ERROR)
    write(".gitignore", "out/\nf.mlir\ne.mlir\n!\n")
    write("keep/.gitignore", "!e.mlir\n")
    assert paths(cli("check", "--format", "json")[1]) == [
        "a.mlir",
        "b.fir",
        "keep/e.mlir",
        "odd [dir] é/c.cir",
    ]
    named = cli("--format", "json", "keep", "notes.txt", "out", "./notes.txt")[1]
    assert paths(named) == ["keep/e.mlir", "notes.txt", "out/d.mlir"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"ML\xefR\x01", "bytecode"),
        (ERROR.encode("utf-16"), "UTF-16"),
        (ERROR.encode("utf-16-le"), "UTF-16"),
        (b"\x7fELF\0\0", "binary"),
    ],
)
def test_other_files_are_still_checked(cli, write, content, cause):
    write("a.mlir", content)
    write("b.mlir", ERROR)
    status, out, err = cli("--format", "json", "a.mlir", "gone.mlir", "b.mlir")
    first, second = err.splitlines()
    assert (status, paths(out), json.loads(out)["files"]) == (2, ["b.mlir"], 1)
    assert first.startswith("dllint: error: a.mlir: ")
    assert cause in first
    assert second == "dllint: error: gone.mlir: No such file or directory"


def test_a_bug_in_one_rule_hides_no_other(cli, write, monkeypatch):
    load = registry.load

    def faulty(name, own=None):
        return load(name)._replace(check=lambda _: 1 / 0) if name == "syntax" else load(name)

    monkeypatch.setattr(registry, "load", faulty)
    write("a.mlir", ERROR)
    write("b.mlir", ERROR)
    status, out, err = cli("--format", "json", ".")
    assert (status, paths(out)) == (2, ["a.mlir", "b.mlir"])
    assert err.count("internal error in rule syntax") == 2


def test_standard_input(tmp_path):
    assert run("--format", "concise", "-", stdin=ERROR, cwd=tmp_path).stdout.startswith(
        "<stdin>:1:"
    )
    named = run("-", "--stdin-filename", "a.ll", stdin='target datalayout = "q"', cwd=tmp_path)
    assert named.stdout.startswith("a.ll:1:22: error")


def test_llvm_ir_is_known_by_its_suffix_or_its_header(cli, write):
    write("A.LL", 'target datalayout = "q"')
    write("piped", '; ModuleID = 1\ntarget datalayout = "q"')
    assert paths(cli("--format", "json", ".", "piped")[1]) == ["A.LL", "piped"]


def test_output_file_statistics_and_format_variable(cli, write, tmp_path, monkeypatch):
    monkeypatch.setenv("DLLINT_FORMAT", "json")
    write("a.mlir", ERROR * 2 + WARNING)
    status, out, err = cli("a.mlir", "--output", "reports/r.json", "--statistics")
    assert (status, out, paths((tmp_path / "reports/r.json").read_text())) == (
        1,
        "",
        ["a.mlir"] * 3,
    )
    assert err.split() == ["2", "error", "invalid-width", "1", "warning", "misspelled-name"]
    assert cli("a.mlir", "--output", "a.mlir")[0] == 2
    assert (tmp_path / "a.mlir").read_text() == ERROR * 2 + WARNING


def test_long_lines_are_clipped_around_the_span(cli, write):
    padding = ", ".join(f'"a.宽{number}" = 1' for number in range(300))
    _, out, _ = cli(write("a.mlir", nest(f"{padding}, index = 0, {padding.replace('a.', 'b.')}")))
    source, carets = out.splitlines()[1:3]
    before = source[: source.index("index = 0")]
    assert len(source) < 120
    assert carets.index("^") == len(before) + before.count("宽")
    assert carets.count("^") == len("index = 0")


@pytest.mark.parametrize("format_name", FORMATS)
def test_users_text_stays_text(cli, write, format_name):
    key = '"dlti.\\0A::error::x\\1B[31m%0A\u2028\u202e"'
    name = "::a\n::warning::b,\x1b[2J.mlir" if os.name == "posix" else "a.mlir"
    write(name, module(spec(f"{key} = 1")) + "// \x1b[2J\n")
    _, out, _ = cli("--format", format_name, name)
    assert all(line.isprintable() for line in out.split("\n"))
    commands = [line for line in out.split("\n") if line.lstrip().startswith("::")]
    assert len(commands) == (format_name == "github")
    if commands:
        assert commands[0].startswith("::error file=%3A%3Aa")
        assert "%250A" in commands[0]


def test_fingerprints_survive_edits_and_tell_twins_apart(cli, write):
    def fingerprints(text):
        report = json.loads(cli("--format", "gitlab", write("a.mlir", text))[1])
        assert {issue["location"]["path"] for issue in report} == {"a.mlir"}
        return [issue["fingerprint"] for issue in report]

    assert len(set(fingerprints(ERROR * 2))) == 2
    assert fingerprints(ERROR * 2) == fingerprints("// moved\n" + ERROR * 2)


def test_braces_in_sarif_messages_are_no_placeholders(cli, write):
    path = write("a.mlir", module(spec('"dlti.{0}" = 1')))
    (result,) = json.loads(cli("--format", "sarif", path)[1])["runs"][0]["results"]
    assert result["message"]["text"].format().startswith('"dlti.{0}" is not')


def test_clean_reports_are_empty_but_well_formed(cli, write):
    write("a.mlir", CLEAN)
    assert json.loads(cli("--format", "gitlab", ".")[1]) == []
    assert json.loads(cli("--format", "sarif", ".")[1])["runs"][0]["results"] == []
    assert json.loads(cli("--format", "json", ".")[1]) == {
        "version": 1,
        "files": 1,
        "diagnostics": [],
        "skipped": [],
    }


@pytest.mark.parametrize("has_git", [True, False])
def test_a_gitignore_that_ignores_all_and_takes_some_back(cli, write, has_git):
    write(".gitignore", "*\n!*.*\n!*/\nbuild/\n")
    for name in ("a.mlir", "src/deep/b.mlir", "build/c.mlir"):
        write(name, ERROR)
    if has_git:
        subprocess.run([tool("git"), "init", "-q"], check=True)
    assert paths(cli("check", "--format", "json")[1]) == ["a.mlir", "src/deep/b.mlir"]
    assert paths(cli("--format", "json", "build", "src")[1]) == ["build/c.mlir", "src/deep/b.mlir"]


def test_a_work_tree_is_what_git_lists(cli, write):
    for name in ("tracked.mlir", "deleted.mlir", "new.mlir", "private.mlir"):
        write(name, ERROR)
    subprocess.run([tool("git"), "init", "-q"], check=True)
    subprocess.run([tool("git"), "add", "tracked.mlir", "deleted.mlir"], check=True)
    write(".git/info/exclude", "private.mlir\ntracked.mlir\n")
    os.remove("deleted.mlir")
    status, out, _ = cli("check", "--format", "json")
    assert (status, paths(out)) == (1, ["new.mlir", "tracked.mlir"])


def test_nothing_to_check_is_said(cli, tmp_path):
    assert cli(".") == (0, "", "dllint: warning: found no .mlir, .fir, .cir or .ll file to check\n")
    assert "found no .mlir, .fir, .cir, .ll or source file" in cli("--sources", ".")[2]
    done = run("-", cwd=tmp_path)
    assert (done.returncode, "standard input is empty" in done.stderr) == (2, True)


def test_a_looping_link_stops_no_other_file(cli, write):
    write("z.mlir", ERROR)
    os.symlink("loop.mlir", "loop.mlir")
    assert paths(cli("--format", "json", ".")[1]) == ["z.mlir"]
    assert paths(cli("--format", "json", "loop.mlir", "z.mlir")[1]) == ["z.mlir"]


def test_two_dashes_protect_names(cli, write):
    for name in ("--fix", "-a.mlir", "rule"):
        write(name, ERROR)
    assert paths(cli("--format", "json", "--", "--fix", "-a.mlir", "rule")[1]) == [
        "--fix",
        "-a.mlir",
        "rule",
    ]
