"""Ctrl-C for the command, without `KeyboardInterrupt`.

That exception is raised at whatever line is running. A fork hook or a finalizer prints it and goes
on, Pydantic's import panics, and a second one breaks out of the code that handles the first.
"""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_STOPPING = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")  # no system has them all


def handle_with(stop: Callable[[], object]) -> None:
    """Call `stop` on Ctrl-C, unless the process was started with that signal ignored."""
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as a shell starts a background job
        signal.signal(signal.SIGINT, lambda *_: stop())


@contextmanager
def deferred() -> Iterator[None]:
    """Hold back signals to stop until the block ends, for work that must not stop half-way."""
    pending: list[int] = []
    handlers = {
        stopping: signal.signal(stopping, lambda number, _: pending.append(number))
        for stopping in signal.Signals
        if stopping.name in _STOPPING
    }
    try:
        yield
    finally:
        for stopping, handler in handlers.items():
            signal.signal(stopping, handler)
        for number in pending:
            signal.raise_signal(number)
