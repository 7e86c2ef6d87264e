"""The line that a long run keeps on a terminal."""

from __future__ import annotations

import signal
import sys
import time
from contextlib import contextmanager, suppress

from dllint.cli.common import ERASE_LINE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_SECONDS_BEFORE_PROGRESS = 1.0
_SECONDS_BETWEEN_UPDATES = 0.1


class Progress:
    """Shows how many files a long run has checked."""

    def __init__(self, total: int, *, is_wanted: bool) -> None:
        self.total, self.done = total, 0
        self._is_wanted, self._started = is_wanted, time.monotonic()
        self._due = self._started + _SECONDS_BEFORE_PROGRESS
        self._is_shown = self._is_paused = False

    @contextmanager
    def ticking(self) -> Iterator[None]:
        """Keep the line up to date, inside a long file too.

        It uses a timer, since a process with threads cannot fork.
        """
        has_timer = self._is_wanted and hasattr(signal, "setitimer")
        if has_timer:
            handler = signal.signal(signal.SIGALRM, lambda *_: self._update())
            signal.setitimer(signal.ITIMER_REAL, *[_SECONDS_BETWEEN_UPDATES] * 2)
        try:
            yield
        finally:
            if has_timer:
                signal.setitimer(signal.ITIMER_REAL, 0)
                signal.signal(signal.SIGALRM, handler)
            self._erase()

    def pause(self) -> None:
        """Clear the terminal's line for a report, until the next `advance`."""
        self._is_paused = True
        self._erase()

    def advance(self) -> None:
        self.done, self._is_paused = self.done + 1, False
        self._update()

    def _update(self) -> None:
        if self._is_wanted and not self._is_paused and (now := time.monotonic()) >= self._due:
            self._is_shown, self._due = True, now + _SECONDS_BETWEEN_UPDATES / 2
            what = f"Checked {self.done} of {self.total} files" if self.total > 1 else "Checking"
            _write(f"{ERASE_LINE}{what} ({now - self._started:.1f} s)")

    def _erase(self) -> None:
        if self._is_shown:
            self._is_shown = False
            _write(ERASE_LINE)


def _write(text: str) -> None:
    with suppress(OSError, RuntimeError):  # the terminal is gone, or the timer cut into a write
        sys.stderr.write(text)
        sys.stderr.flush()
