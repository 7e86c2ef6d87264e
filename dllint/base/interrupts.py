"""Ctrl-C for the command, without `KeyboardInterrupt`.

That exception is raised at whatever line is running. A fork hook or a finalizer prints it and goes
on, Pydantic's import panics, and a second one breaks out of the code that handles the first.
"""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_is_deferred = _is_pending = False


def handle_with(stop: Callable[[], object]) -> None:
    def handle(*_: object) -> None:
        global _is_pending
        if _is_deferred:
            _is_pending = True
        else:
            stop()

    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as a shell starts a background job
        signal.signal(signal.SIGINT, handle)


@contextmanager
def deferred() -> Iterator[None]:
    """For work that must not stop half-way. It has no effect without `handle_with`."""
    global _is_deferred
    _is_deferred = True
    try:
        yield
    finally:
        _is_deferred = False
        if _is_pending:
            signal.raise_signal(signal.SIGINT)
