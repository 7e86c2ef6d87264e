"""Ctrl-C, SIGTERM and a closed pipe."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.helpers import COMMAND, environment, nest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these tests need a POSIX system")
ERROR = nest("index = 0")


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


@pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="it needs worker processes"
)
@pytest.mark.parametrize("signals", [[signal.SIGTERM], [signal.SIGINT, signal.SIGINT]])
def test_signals_end_the_workers(write, tmp_path, signals):
    for number in range(1500):
        write(f"{number}.mlir", nest(f"index = {number + 1}") * 20)
    with start(tmp_path) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while len(children.read_text().split()) < 2:
            assert process.poll() is None
            time.sleep(0.01)
        for number in signals:
            process.send_signal(number)
        # The pipes close only when the workers, which share them, have ended.
        assert process.communicate(timeout=60) == (b"", b"")
    assert process.returncode in (130, -signal.SIGTERM, -signal.SIGINT)
