"""Lets the work on one large file use the cores that a run has to spare."""

from __future__ import annotations

import marshal
import os
import signal
from contextlib import contextmanager, suppress
from contextvars import ContextVar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

# One by default: a program that calls the API, or the server, may have threads.
PROCESSES = ContextVar("processes", default=1)


@contextmanager
def forked(function: Callable[[], list[int]]) -> Iterator[Callable[[], list[int] | None]]:
    """Starts it in a child. Gives a function that waits for the result, which is None on any
    failure. `multiprocessing` would take a tenth of the gain to import."""
    reading, writing = os.pipe()
    child = None
    with suppress(OSError):
        child = os.fork()
    if child == 0:
        try:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.close(reading)
            with open(writing, "wb") as pipe:
                marshal.dump(function(), pipe)
        finally:
            os._exit(0)
    os.close(writing)

    def result() -> list[int] | None:
        with suppress(EOFError):
            return list(marshal.load(answer))
        return None

    with open(reading, "rb") as answer:
        try:
            yield result
        finally:
            if child:
                with suppress(OSError):  # reaped already, where SIGCHLD is ignored
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)
