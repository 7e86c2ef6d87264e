"""Where in the user's source an op came from. The files that are named are never opened."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from dllint.base.source import Span
from dllint.ir.listing import Listing, OpReader

MOST_STEPS = 500  # for one op, so that a long chain that many ops share stays cheap


class Place(NamedTuple):
    file: str
    line: int
    column: int  # 0 if it is not known


class Origin(NamedTuple):
    span: Span  # of the `loc(...)` or the `!dbg`
    places: list[Place]  # the innermost first


class Locations(ABC):
    """Of one unit. Nothing is read until an op is asked about."""

    def __init__(self, reader: OpReader) -> None:
        self.data, self.grammar = reader.data, reader.grammar
        self._origins: dict[Span, Origin | None] = {}

    def of_op(self, listing: Listing, offset: int) -> Origin | None:
        """Of the op whose text holds the offset."""
        position = listing.position_at(offset)
        if not listing.outlines or not listing.span(position).covers(offset):
            return None
        return self.within(self._statement(listing, position))

    def within(self, statement: Span) -> Origin | None:
        if statement not in self._origins:
            span = self._find(self.grammar.token_spans(self.data, *statement))
            places = dict.fromkeys(self._places(span) if span else ())
            self._origins[statement] = span and Origin(span, [each for each in places if each.line])
        return self._origins[statement]

    def _text(self, span: Span) -> bytes:
        return self.data[span.start : span.end]

    def _statement(self, listing: Listing, position: int) -> Span:
        """The one that has an op's location."""
        return listing.span(position)

    @property
    @abstractmethod
    def may_exist(self) -> bool:
        """False if a plain search shows that the unit has none."""

    @abstractmethod
    def _find(self, tokens: list[Span]) -> Span | None:
        """The location among a statement's tokens."""

    @abstractmethod
    def _places(self, location: Span) -> Iterator[Place]: ...
