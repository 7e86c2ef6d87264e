"""Where in the user's source an op came from. The files that are named are never opened."""

from typing import NamedTuple

from dllint.base.source import Span


class Place(NamedTuple):
    """A line and a column in one of the user's source files."""

    file: str
    line: int
    column: int  # 0 if it is not known


class Origin(NamedTuple):
    """An op's source location. It has several places if the op was inlined or fused."""

    span: Span  # the `loc(...)` or the `!dbg`
    places: list[Place]  # the innermost first
