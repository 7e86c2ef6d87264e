"""`--output` never overwrites what the run reads."""

import os
import subprocess

import pytest

from tests.helpers import COMMAND, environment, nest

FILES = {
    "a.mlir": nest("index = 0"),
    "dllint.toml": 'baseline = "base.json"',
    "base.json": '{"version": 1, "entries": []}',
    "other.json": '{"version": 1, "entries": []}',
    ".gitignore": "build/",
}


@pytest.mark.parametrize(
    "flags",
    [
        "--output base.json",
        "--output base.json --no-baseline",
        "--output other.json --baseline other.json",
        "--output other.json --write-baseline other.json",
        "--output new.json --write-baseline ./new.json",
        "--output dllint.toml",
        "--output .gitignore",
        "--output hard.txt",
        "--output soft.txt",
    ],
)
def test_a_file_that_the_run_reads_is_refused(cli, write, flags):
    paths = [write(*each) for each in FILES.items()]
    os.link("a.mlir", "hard.txt")
    os.symlink("base.json", "soft.txt")
    status, _, err = cli("check", *flags.split())
    assert (status, "would overwrite" in err) == (2, True)
    assert {path.name: path.read_text() for path in paths} == FILES


def test_so_is_the_file_behind_standard_input(write):
    path = write("a.mlir", FILES["a.mlir"])
    with path.open() as stdin:
        done = subprocess.run([*COMMAND, "-", "--output", path], stdin=stdin, env=environment())
    assert (done.returncode, path.read_text()) == (2, FILES["a.mlir"])


def test_a_device_or_an_old_report_is_not(cli, write):
    write("a.mlir", FILES["a.mlir"])
    for output in (os.devnull, write("report.txt", "old")):
        assert cli("a.mlir", "--config", os.devnull, "--output", output)[0] == 1
