"""Ctrl-C, SIGTERM and a closed pipe."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.helpers import COMMAND, environment, nest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these tests need a POSIX system")
needs_workers = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="it needs worker processes"
)
ERROR = nest("index = 0")
# Runs the command with a hook that sends Ctrl-C as a terminal does, to the whole process group.
INTERRUPTED_COMMAND = """
import os, signal, sys
from dllint.cli import run

def interrupt():
    os.killpg(0, signal.SIGINT)

def interrupt_at(event, detail=""):
    def analysis(name, values):
        if name == event and detail in str(values[0]):
            interrupt()
    sys.addaudithook(analysis)

{hook}
run()
"""


@pytest.fixture
def slow_folder(write, tmp_path):
    for number in range(1500):
        write(f"{number}.mlir", nest(f"index = {number + 1}") * 20)
    return tmp_path


def run_interrupted(hook, *arguments):
    return subprocess.run(
        [sys.executable, "-c", INTERRUPTED_COMMAND.format(hook=hook), *arguments],
        env=environment(),
        capture_output=True,
        start_new_session=True,
        timeout=60,
    )


def start(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*COMMAND, *arguments], env=environment(), **pipes)


def test_a_closed_pipe_ends_quietly(write):
    with start(write("a.mlir", ERROR * 2000)) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_an_interrupt_ends_quietly():
    with start("-") as process:
        process.stdin.write(b" " * 2**20)  # more than a pipe holds, so it has started reading
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)


@needs_workers
@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, -15), (signal.SIGINT, 130)])
def test_repeated_signals_end_the_workers(slow_folder, number, status):
    with start(slow_folder) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while len(children.read_text().split()) < 2:
            assert process.poll() is None
            time.sleep(0.01)
        for _ in range(100):
            process.send_signal(number)
            time.sleep(0.0001)
        # The pipes close only when the workers, which share them, have ended.
        assert process.communicate(timeout=60) == (b"", b"")
    assert process.returncode == status


@needs_workers
@pytest.mark.parametrize("moment", ["before", "after_in_parent", "after_in_child"])
def test_an_interrupt_during_a_fork(slow_folder, moment):
    done = run_interrupted(f"os.register_at_fork({moment}=interrupt)", slow_folder)
    assert (done.returncode, done.stderr) == (130, b"")


def test_an_interrupt_while_pydantic_loads(write):
    done = run_interrupted("interrupt_at('import', 'datetime')", write("a.mlir", ERROR))
    assert (done.returncode, done.stderr) == (130, b"")


def test_an_interrupt_keeps_what_was_reported(write):
    paths = write("first.mlir", ERROR), write("second.mlir", ERROR)
    done = run_interrupted("interrupt_at('open', 'second.mlir')", "--format", "concise", *paths)
    assert (done.returncode, done.stderr) == (130, b"")
    assert (b"first.mlir:" in done.stdout, b"second.mlir:" in done.stdout) == (True, False)


def test_an_interrupt_lets_a_write_finish(write, tmp_path):
    path, baseline = write("a.mlir", ERROR), tmp_path / "baseline.json"
    done = run_interrupted("interrupt_at('os.chmod')", "--write-baseline", baseline, path)
    assert (done.returncode, done.stderr) == (130, b"")
    assert sorted(tmp_path.iterdir()) == [path, baseline]
    assert len(json.loads(baseline.read_text())["entries"]) == 1


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_request_to_stop_lets_a_fix_finish(write, tmp_path, name):
    path = write("a.mlir", nest("index = 8, index = 8"))
    hook = f"interrupt = lambda: os.killpg(0, signal.{name}); interrupt_at('os.chmod')"
    done = run_interrupted(hook, "--fix", path)
    assert (done.returncode, done.stderr) == (-getattr(signal, name), b"")
    assert ([*tmp_path.iterdir()], path.read_text()) == ([path], nest("index = 8"))


def test_a_background_job_ignores_interrupts(write):
    hook = "signal.signal(signal.SIGINT, signal.SIG_IGN); interrupt_at('open', 'a.mlir')"
    assert run_interrupted(hook, write("a.mlir", ERROR)).returncode == 1
