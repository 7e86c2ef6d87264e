"""Keeps a project's plugins from spoiling a run's output or its exit code.

A plugin is anybody's code in dllint's own process. It may start programs that print, or call
`os._exit(0)`, and no `try` in that process can prevent either.
"""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from dllint.cli.common import FAILED, complain

_FORWARDED = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")


def reserve_streams() -> None:
    """Move standard input and output to descriptors that no other program inherits.

    What plugins and their children print then goes to standard error, and they read nothing.
    """
    if sys.stdin:
        sys.stdin = open(os.dup(0), encoding="utf-8")  # noqa: SIM115
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    buffering = 1 if sys.stdout.isatty() else -1
    sys.stdout = open(os.dup(1), "w", buffering, encoding="utf-8", errors="backslashreplace")  # noqa: SIM115
    os.dup2(2, 1)


def supervise() -> Callable[[], None]:
    """Go on in a child process, and return the function by which that says it has finished.

    The parent only waits. If the child ends without having said so, the exit code is 2.
    """
    if not hasattr(os, "fork"):
        return lambda: None
    reading, writing = os.pipe()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # or there would be no status to wait for
    if (child := os.fork()) == 0:
        own = os.getpid()

        def finish() -> None:
            if os.getpid() == own:  # and not a worker that it has forked
                os.write(writing, b".")

        return finish

    def forward(number: int, _: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(child, number)

    for name in _FORWARDED:
        if signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:
            signal.signal(signal.Signals[name], forward)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    os.set_blocking(reading, False)
    with suppress(BlockingIOError):
        os.read(reading, 1)
        os._exit(status)
    if status < 0 and signal.Signals(-status).name in _FORWARDED:
        signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    complain(f"a plugin ended the process with status {status}, so the check is not complete")
    sys.stderr.flush()
    os._exit(FAILED)
