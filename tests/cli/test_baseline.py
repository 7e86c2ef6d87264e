"""The baseline: what it hides, how it is written, and what stored ones must keep meaning."""

import json
import os
import stat
import subprocess
from contextlib import ExitStack

import pytest

import dllint
from tests.helpers import COMMAND, environment, nest, run

OLD, OTHER = nest("index = 0"), nest('"dlti.endianess" = "big"')
# As the first release with baselines wrote it. Every later one must read it.
VERSION_1 = """{"version": 1, "entries": [
  {"path": "ir/a.mlir", "rule": "invalid-width", "text": "index=0", "count": 2},
  {"path": "ir/b.mlir", "rule": "unknown-key", "text": "\\"dlti.endianess\\"", "count": 1}
]}
"""


@pytest.fixture
def project(write):
    write("ir/a.mlir", OLD * 2)
    write("ir/b.mlir", OTHER)
    return write("base.json", VERSION_1)


def lines(cli, *flags):
    status, out, err = cli("check", "--baseline", "base.json", "--format", "json", *flags)
    found = [each["start"]["line"] for each in json.loads(out)["diagnostics"]]
    assert status == bool(found)
    return found, err


def entries(path):
    return [(each["path"], each["count"]) for each in json.loads(path.read_text())["entries"]]


def test_it_is_written_sorted_and_read_back(cli, project):
    project.unlink()
    written = cli("ir/b.mlir", "ir", "--write-baseline", "base.json")
    assert written == (0, "", "The baseline base.json now holds 3 findings in 2 files.\n")
    assert project.read_text() == VERSION_1
    assert project.stat().st_mode == project.with_name("ir").joinpath("a.mlir").stat().st_mode
    assert lines(cli) == ([], "The baseline hid 3 findings.\n")


def test_moved_respaced_and_reworded_findings_stay_hidden(cli, project, write):
    write("ir/a.mlir", "// A comment.\n" + OLD.replace("index = 0", "index\r\n\t=0") * 2)
    write("ir/c.mlir", nest("index = 8", "index = 16"))
    cli("ir", "--write-baseline", "base.json")
    assert entries(project)[0] == ("ir/a.mlir", 2)
    write("ir/c.mlir", nest("index = 32", "index = 16"))
    assert lines(cli)[0] == []


def test_a_new_finding_shows_even_as_a_repeat(cli, project, write):
    write("ir/a.mlir", OLD * 3 + OTHER)
    write("ir/copy.mlir", OLD)
    assert lines(cli)[0] == [7, 10, 1]
    assert "a.mlir:1:53: note: the baseline holds 2 like" in cli("ir", "--baseline", project)[1]


def test_the_working_folder_does_not_matter(cli, project, write, tmp_path, monkeypatch):
    write("dllint.toml", 'baseline = "base.json"')
    (tmp_path / "link").symlink_to("ir")
    monkeypatch.chdir("ir")
    for path in ("a.mlir", "../ir/./a.mlir", tmp_path / "link/a.mlir"):
        assert cli(path) == (0, "", "The baseline hid 2 findings.\n")
    assert cli("a.mlir", "--no-baseline")[0] == 1
    assert run("check", "--stdin-filename", "a.mlir", cwd=".", stdin=OLD * 2).returncode == 0
    assert cli(".", "--write-baseline", "../base.json")[0] == 0
    assert project.read_text() == VERSION_1


def test_entries_that_no_longer_match_are_counted(cli, project, write):
    write("ir/a.mlir", OLD)
    assert "hid 2 findings; 1 entry no longer matches" in lines(cli)[1]
    assert "longer" not in lines(cli, "ir/b.mlir")[1] + lines(cli, "--select", "verifier")[1]
    write("ir/a.mlir", "")
    os.remove("ir/b.mlir")
    assert "hid 0 findings; 2 entries no longer match" in lines(cli)[1]


def test_writing_replaces_the_checked_drops_the_gone_and_keeps_the_rest(cli, project, write):
    write("ir/a.mlir", OLD)
    write("ir/b.mlir", "")
    cli("ir/a.mlir", "--write-baseline", project)
    assert entries(project) == [("ir/a.mlir", 1), ("ir/b.mlir", 1)]
    os.remove("ir/b.mlir")
    cli("ir", "--select", "verifier", "--write-baseline", project)
    assert entries(project) == [("ir/a.mlir", 1)]


def test_a_file_that_cannot_be_checked_keeps_its_entries(cli, project, write):
    write("ir/a.mlir", b"ML\xefR")
    assert cli("ir", "--write-baseline", project)[0] == 2
    assert project.read_text() == VERSION_1


def test_a_failed_write_leaves_the_old_baseline(cli, project, write, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write("ir/a.mlir", OLD)
    project.chmod(0o640)
    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", full)
        status, _, err = cli("ir", "--write-baseline", project)
    assert (status, "No space left" in err, project.read_text()) == (2, True, VERSION_1)
    assert sorted(os.listdir()) == ["base.json", "ir"]
    cli("ir", "--write-baseline", project)
    assert stat.S_IMODE(project.stat().st_mode) == 0o640


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "not valid JSON"),
        (VERSION_1.replace("  {", "<<<<<<< HEAD\n  {", 1), "line 2"),
        (b"\xff\xfe\xfd", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "the whole must be an object"),
        ('{"version": 2}', "upgrade dllint"),
        ('{"version": 1}', "entries is missing"),
        ('{"version": 1, "entries": [3]}', "entries[0] must be an object, not 3"),
        (VERSION_1.replace(": 2", ": 0"), "entries[0].count must be a whole number from 1 up"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_a_damaged_baseline_is_exit_code_2_and_is_kept(cli, project, write, text, says):
    before = write("base.json", text).read_bytes()
    for flag in ("--baseline", "--write-baseline"):
        status, out, err = cli("ir", flag, "base.json")
        assert (status, out, says in err) == (2, "", True)
    assert project.read_bytes() == before


def test_the_setting_may_come_before_its_file(cli, write):
    write("dllint.toml", 'baseline = "lint/base.json"')
    write("a.mlir", OLD)
    status, _, err = cli("a.mlir")
    assert (status, "make it with --write-baseline" in err) == (2, True)
    assert cli("query", "a.mlir", "i8")[0] == 0
    assert cli("a.mlir", "--write-baseline", "lint/base.json")[0] == cli("a.mlir")[0] == 0


def test_a_hidden_finding_is_not_fixed(cli, write):
    repeated = nest("index = 32, index = 32")
    path = write("a.mlir", repeated)
    cli("a.mlir", "--write-baseline", "base.json")
    write("a.mlir", repeated + nest("index = 8, index = 8"))
    assert cli("a.mlir", "--fix", "--baseline", "base.json")[0] == 0
    assert path.read_text() == repeated + nest("index = 8")


def test_odd_names_and_long_texts(cli, write):
    key = "é" * 500
    name = os.fsdecode(b"odd \xff\n.mlir") if os.name == "posix" else "a.mlir"
    write(name, nest(f'"dlti.{key}a" = 1').encode().replace(b'a"', b'\xffa"'))
    cli(".", "--write-baseline", "base.json")
    assert lines(cli)[0] == []
    write(name, nest(f'"dlti.{key}b" = 1'))
    assert lines(cli)[0] == [1]


def test_fingerprints_have_the_same_identity(cli, project, write):
    def fingerprints(text, *flags):
        write("ir/a.mlir", text)
        report = json.loads(cli("ir/a.mlir", "--format", "gitlab", *flags)[1])
        return [issue["fingerprint"] for issue in report]

    assert fingerprints(nest("index = 8", "index=4")) == fingerprints(
        nest("index = 2", "index = 4")
    )
    assert fingerprints(OLD * 3)[2:] == fingerprints(OLD * 3, "--baseline", project)


def test_the_api(project, tmp_path):
    settings = dllint.load_settings(os.devnull, baseline=project)
    assert dllint.check_paths([tmp_path], settings=settings).diagnostics == ()
    assert len(dllint.check_text(OLD * 3, str(tmp_path / "ir/a.mlir"), settings=settings)) == 1
    project.write_text("{")
    with pytest.raises(dllint.DllintError, match="damaged"):
        dllint.check_paths([tmp_path], settings=dllint.load_settings(os.devnull, baseline=project))


def test_pruning_drops_stale_entries_and_accepts_nothing(cli, project, write):
    write("ir/a.mlir", OLD + OTHER)
    os.remove("ir/b.mlir")
    found, said = lines(cli)
    assert (found, "2 entries no longer match, so run with --prune-baseline" in said) == ([4], True)
    found, said = lines(cli, "--prune-baseline")
    assert (found, "pruned to 1 finding in 1 file" in said) == ([4], True)
    assert entries(project) == [("ir/a.mlir", 1)]
    write("ir/a.mlir", OLD * 2)  # the fault that was fixed comes back
    assert lines(cli, "--prune-baseline") == ([4], "The baseline hid 1 finding.\n")


def test_pruning_keeps_what_was_not_looked_for(cli, project, write):
    write("dllint.toml", 'baseline = "base.json"\nexclude = ["b.mlir"]')
    write("ir/a.mlir", "")
    write("ir/b.mlir", "")
    assert cli("ir", "--prune-baseline", "--ignore", "invalid-width")[0] == 0
    for name, text in (("ir/b.mlir", OLD), ("ir/a.mlir", "")):  # excluded, and empty
        flags = "--prune-baseline", "--force-exclude", "--stdin-filename", name
        assert run("check", *flags, cwd=".", stdin=text).returncode == 0
    write("ir/a.mlir", b"ML\xefR")
    assert cli("ir", "--prune-baseline")[0] == 2
    assert project.read_text() == VERSION_1


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ([], "no baseline to prune"),
        (["--baseline", "base.json", "--diff"], "--diff writes nothing"),
        (["--baseline", "base.json", "--no-baseline"], "does not go with --no-baseline"),
        (["--write-baseline", "base.json"], "does not go with --write-baseline"),
    ],
)
def test_pruning_needs_a_baseline_to_write(cli, project, flags, says):
    status, _, err = cli("ir", "--prune-baseline", *flags)
    assert (status, says in err) == (2, True)


@pytest.mark.skipif(os.name != "posix", reason="Windows refuses these names")
@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("a\tb.mlir", r"a\09b.mlir"),
        ("[x]\u3000/.a.mlir", r"[x]\E3\80\80/.a.mlir"),
        ("\\09\t.mlir", r"\09\09.mlir"),
    ],
)
def test_a_name_with_escapes_is_not_taken_for_gone(cli, project, write, name, stored):
    path = write(name, OLD)
    write("a b.mlir", "")
    cli(path, "--write-baseline", project)
    assert "longer" not in lines(cli, "ir")[1]
    cli("ir", "--write-baseline", project)
    assert (stored, 1) in entries(project)
    path.unlink()
    lines(cli, "ir", "--prune-baseline")
    assert project.read_text() == VERSION_1


def test_a_file_on_another_drive(cli, project, monkeypatch, tmp_path):
    def across_drives(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    with monkeypatch.context() as patched:
        patched.setattr(os.path, "relpath", across_drives)
        assert cli("ir/b.mlir", "--write-baseline", "new.json")[0] == 0
        assert cli("ir/b.mlir", "--baseline", "new.json")[0] == 0
    assert entries(tmp_path / "new.json") == [((tmp_path / "ir/b.mlir").as_posix(), 1)]


@pytest.mark.parametrize("is_first", [True, False])
def test_runs_at_once_keep_each_others_entries(project, write, tmp_path, is_first):
    if is_first:
        project.unlink()
    names = [write(f"{number}.mlir", OLD).name for number in range(3)]
    with ExitStack() as stack:
        runs = []
        for name in names:
            command = [*COMMAND, "check", "--write-baseline", project, "--stdin-filename", name]
            process = subprocess.Popen(command, stdin=-1, cwd=tmp_path, env=environment())
            runs.append(stack.enter_context(process))
        for each in runs:  # more than a pipe holds, so each has read the baseline
            each.stdin.write(OLD.encode() + b" " * 2**18)
        for each in runs:
            each.stdin.close()
    assert [each.returncode for each in runs] == [0] * 3
    assert entries(project)[:3] == [(name, 1) for name in names]
    assert len(entries(project)) == (3 if is_first else 5)
