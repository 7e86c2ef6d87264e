"""What the readers of MLIR's `loc(...)` and of LLVM's `!dbg` have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from dllint.base.source import Span
from dllint.ir.origins import Origin, Place
from dllint.ir.templates import Grammar

_MOST_PLACES = 16


def abridged(places: Iterable[Place]) -> list[Place]:
    """Return the first few distinct places and the last, which is likeliest to be the user's own.

    Each part of a location is abridged once, so a long chain that many ops share stays cheap.
    """
    known = [*dict.fromkeys(place for place in places if place.line)]
    return known if len(known) <= _MOST_PLACES else [*known[: _MOST_PLACES - 1], known[-1]]


class Locations(ABC):
    """Reads the source locations of one unit. Nothing is read until an op is asked about."""

    follows_regions = False  # whether an op with regions has its location after the last of them

    def __init__(self, reader: Any) -> None:
        self.data: bytes = reader.data
        self.grammar: Grammar = reader.grammar
        self._origins: dict[Span, Origin | None] = {}

    def within(self, statement: Span) -> Origin | None:
        """Return the location that a statement's text holds, if any."""
        if statement not in self._origins:
            span = self._find(self.grammar.token_spans(self.data, *statement))
            self._origins[statement] = span and Origin(span, self._places(span))
        return self._origins[statement]

    def after(self, end: int) -> Origin | None:
        """Return the location of a scope op whose last brace ends at an offset, if it has one."""
        return None

    def _text(self, span: Span) -> bytes:
        return self.data[span.start : span.end]

    @property
    @abstractmethod
    def may_exist(self) -> bool:
        """False if a plain search shows that the unit has no location."""

    @abstractmethod
    def _find(self, tokens: list[Span]) -> Span | None:
        """Return the location among a statement's tokens."""

    @abstractmethod
    def _places(self, location: Span) -> list[Place]:
        """Return the `abridged` places that a location names, the innermost first."""
