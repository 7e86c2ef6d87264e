"""Where in the user's source an op came from. The files that are named are never opened."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from dllint.base.source import Span
from dllint.ir.templates import Grammar

MOST_STEPS = 500  # for one op, so that a long chain that many ops share stays cheap


class Place(NamedTuple):
    """A line and a column in one of the user's source files."""

    file: str
    line: int
    column: int  # 0 if it is not known


class Origin(NamedTuple):
    """An op's source location. It has several places if the op was inlined or fused."""

    span: Span  # of the `loc(...)` or the `!dbg`
    places: list[Place]  # the innermost first


class Locations(ABC):
    """Reads the source locations of one unit. Nothing is read until an op is asked about."""

    follows_regions = False  # whether an op with regions has its location after the last of them

    def __init__(self, reader: Any) -> None:
        self.data: bytes = reader.data
        self.grammar: Grammar = reader.grammar
        self._origins: dict[Span, Origin | None] = {}

    def of_op(self, listing: Any, offset: int) -> Origin | None:
        position = listing.position_holding(offset)
        origin: Origin | None = None if position is None else listing.origin(position)
        return origin

    def within(self, statement: Span) -> Origin | None:
        """Return the location that a statement's text holds, if any."""
        if statement not in self._origins:
            span = self._find(self.grammar.token_spans(self.data, *statement))
            places = dict.fromkeys(self._places(span) if span else ())
            known = [place for place in places if place.line]
            self._origins[statement] = span and Origin(span, known)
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
    def _places(self, location: Span) -> Iterator[Place]:
        """Yield the places that a location names, the innermost first."""
