"""The command's exact output on the samples."""

import shlex

import pytest

from tests.helpers import ROOT

HOST = "samples/good/host-and-device.mlir"
FAULTS = "samples/bad/several-faults.mlir"
COMMANDS = {
    "full.txt": ("samples/bad", 1),
    "concise.txt": ("check --format concise samples/bad", 1),
    "color.txt": ("--color always samples/bad/alloca-conflict.mlir", 1),
    "report.json": (f"--format json {FAULTS}", 1),
    "report.sarif": (f"--format sarif {FAULTS} samples/bad/no-layout.mlir", 1),
    "github.txt": (f"--format github samples/bad/no-layout.mlir {FAULTS}", 1),
    "gitlab.json": (f"--format gitlab {FAULTS}", 1),
    "diff.txt": ("--diff --unsafe-fixes samples/bad", 1),
    "query.json": (f"query {HOST} !packet endianness --format json", 0),
    "show.json": (f"show {HOST} --format json", 0),
    "rules.txt": ("rule", 0),
    "rule.txt": ("rule reserved-key", 0),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_snapshot(name, cli, matches_file, monkeypatch):
    monkeypatch.chdir(ROOT)
    command, expected_status = COMMANDS[name]
    status, out, _ = cli(*shlex.split(command))
    assert status == expected_status
    matches_file(f"tests/cli/snapshots/{name}", out)


def test_good_samples_are_clean_and_bad_ones_are_not(cli):
    assert cli("--select", "all", ROOT / "samples/good") == (0, "", "")
    assert {cli(path)[0] for path in (ROOT / "samples/bad").iterdir()} == {1}
