"""Ctrl-C for the command, without `KeyboardInterrupt`.

That exception is raised at whatever line is running. A fork hook or a finalizer prints it and goes
on, Pydantic's import panics, and a second one breaks out of the code that handles the first.
"""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_STOPPING = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")  # no system has them all


def handle_with(stop: Callable[[], object]) -> None:
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as a shell starts a background job
        signal.signal(signal.SIGINT, lambda *_: stop())


@contextmanager
def deferred() -> Iterator[None]:
    """For work that must not stop half-way. A signal to stop takes effect after it."""
    pending: list[int] = []
    handlers = {
        each: signal.signal(each, lambda number, _: pending.append(number))
        for each in signal.Signals
        if each.name in _STOPPING
    }
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        for number in pending:
            signal.raise_signal(number)
