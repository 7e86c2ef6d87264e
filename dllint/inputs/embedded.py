"""Text that lies inside a file of another language, with the map from its offsets to the file's."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

from dllint.base.source import Span


class Piece(NamedTuple):
    """One literal of a concatenation."""

    start: int
    spell: Callable[[str], str | None]  # how text is written inside it; None if it cannot be


class CopiedRun(NamedTuple):
    """A stretch that stands in the file as it is, or one escape, or text that dllint adds."""

    text: bytes
    span: Span
    piece: Piece | None = None  # None where no fix may write

    def to_file(self, offset: int, *, is_end: bool) -> int:
        if len(self.text) == self.span.end - self.span.start:
            return self.span.start + offset
        return self.span.end if is_end or offset == len(self.text) else self.span.start


class Unread(NamedTuple):
    """Text that is shaped like a layout, and the reason that it could not be read."""

    what: str
    why: str
    help: str


def text_of(runs: Sequence[CopiedRun]) -> bytes:
    return b"".join(run.text for run in runs)


def enclosed(before: bytes, runs: Sequence[CopiedRun], after: bytes) -> list[CopiedRun]:
    """Return some runs with text around them that takes no room in the file."""
    start, end = runs[0].span.start, runs[-1].span.end
    return [CopiedRun(before, Span(start, start)), *runs, CopiedRun(after, Span(end, end))]


class Embedded:
    """The text of a literal, a fence or an option, which maps its offsets to the file's."""

    def __init__(self, runs: Sequence[CopiedRun], span: Span) -> None:
        self.span = span  # of the literal, the fence or the option, with its delimiters
        self.anchors = [*span]  # a suppression on the line of any of these covers all of it
        self.claims: dict[str, Span] = {}  # values in `data` that the layout must agree with
        self._runs = [run for run in runs if run.text]
        self._starts = [*accumulate((len(run.text) for run in self._runs[:-1]), initial=0)]
        self.data = text_of(self._runs)

    def to_file(self, span: Span) -> Span:
        """Return the span of the file in which a span of this text is written."""
        first, last = self._ends(span)
        start = self._runs[first].to_file(span.start - self._starts[first], is_end=False)
        if span.start == span.end:
            return Span(start, start)
        end = self._runs[last].to_file(span.end - self._starts[last], is_end=True)
        return Span(start, max(start, end))

    def from_file(self, offset: int) -> int | None:
        """Return the offset in this text of an offset in the file, if that lies in it."""
        for start, (text, span, _) in zip(self._starts, self._runs, strict=True):
            if span.covers(offset):
                return start + min(offset - span.start, len(text) - 1)
        return None

    def piece_holding(self, span: Span) -> Piece | None:
        """Return the literal that holds all of a span, if one does."""
        first, last = self._ends(span)
        pieces = {run.piece for run in self._runs[first : last + 1]}
        return pieces.pop() if len(pieces) == 1 else None

    def _ends(self, span: Span) -> tuple[int, int]:
        """Return the first and the last run of a span.

        An insertion goes with the text before it.
        """
        last = max(bisect_left(self._starts, span.end) - 1, 0)
        if span.start == span.end and self._runs[last].piece:
            return last, last
        first = bisect_right(self._starts, span.start) - 1
        return first, max(first, last)
