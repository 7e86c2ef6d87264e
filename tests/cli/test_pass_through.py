"""`--pass-through` copies its input, whatever becomes of the check."""

import json
import subprocess
import sys

import pytest

from tests.helpers import COMMAND, environment, nest

CLEAN, ERROR = nest("index = 32").encode(), nest("index = 0").encode()


def passed(data, *flags, command=COMMAND):
    done = subprocess.run(
        [*command, "--pass-through", *flags], input=data, capture_output=True, env=environment()
    )
    assert done.stdout == data
    return done.returncode, done.stderr.decode()


@pytest.mark.parametrize(
    ("data", "status", "says"),
    [
        (CLEAN, 0, ""),
        (b"\xef\xbb\xbf// \xff\r\n" + ERROR.rstrip(), 1, "<stdin>:2:"),
        (b"// filler\n" * 300_000 + ERROR, 1, "<stdin>:300001:"),
        (b"Result = [1, 2]\n", 0, ""),
        (b"", 0, "standard input is empty"),
        (bytes(range(256)) * 9000, 0, "Skipped 1 input that is not UTF-8 text"),
        (b"ML\xefR\0\1", 2, "error: <stdin>: this is MLIR bytecode"),
    ],
    ids=["clean", "stray bytes", "large", "prose", "empty", "binary", "bytecode"],
)
def test_any_input(data, status, says):
    found, report = passed(data)
    assert (found, says in report, bool(report)) == (status, True, bool(says))


@pytest.mark.parametrize(
    "flags", ["--config missing.toml", "--target ?", "--mlir-version 1", "--fix", "--diff", "a.ll"]
)
def test_a_run_that_cannot_start_loses_nothing(flags):
    status, report = passed(ERROR, *flags.split())
    assert (status, "error: " in report) == (2, True)


def test_input_over_the_limit():
    script = (
        "from dllint import cli; from dllint.base.limits import LIMITS;"
        "LIMITS['file size'] = 1000, 'bytes'; cli.run()"
    )
    status, report = passed(CLEAN * 50_000, command=[sys.executable, "-c", script])
    assert (status, "over the file size limit" in report) == (2, True)


def test_the_report_can_go_to_a_file(tmp_path):
    assert passed(ERROR, "--format", "json", "--output", tmp_path / "report", "-") == (1, "")
    assert json.loads((tmp_path / "report").read_text())


@pytest.mark.parametrize(("last", "status"), [(CLEAN, 0), (ERROR, 1)], ids=["clean", "error"])
def test_a_closed_pipe_changes_no_verdict(last, status):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "--pass-through"], env=environment(), **pipes) as process:
        process.stdout.close()
        process.stdin.write(b"// filler\n" * 300_000 + last)
        process.stdin.close()
        assert (bool(process.stderr.read()), process.wait()) == (bool(status), status)
