"""A body's statements in order. Each has a shape, which gives its template and its slots."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, compress, count, islice, pairwise, repeat
from operator import attrgetter
from struct import Struct

from dllint.base.cache import memoised
from dllint.base.source import Span
from dllint.ir.shapes import ZEROS, Shape, Shapes
from dllint.ir.templates import LABEL, Grammar, Names, Signature, Statement, Template
from dllint.syntax import values as v

_SPACE = re.compile(rb"\s*")
_HEAD = re.compile(
    rb"(?:\s|(?://|;).*)*(?:%[^=\n]*=\s*)?([^\r\n;/\x80-\xff]{0,139}[^\s;/{\x80-\xff])"
)


class OpReader(ABC):
    """Reads the bodies of one unit."""

    grammar: Grammar

    def __init__(self, data: bytes) -> None:
        self.data = data

    def listing_of(self, ranges: list[Span]) -> "Listing":
        return Listing(self, ranges)

    @abstractmethod
    def parse(self, text: bytes) -> v.Value:
        """A type or an attribute of a signature. A faulty one is `UNREADABLE`."""

    @abstractmethod
    def may_have(self, name: str, ranges: list[Span]) -> bool:
        """False if a plain search shows that the ranges have no op of this name."""

    @abstractmethod
    def mentioned_types(self, listing: "Listing") -> Iterator[tuple[v.Value, Span]]:
        """Types that may hold a struct, each at its first mention by any op, known or not."""


@memoised
def _shapes_of(grammar: Grammar) -> Shapes:
    return Shapes(grammar)


class Listing:
    """Flat lists, since a large body has a million statements. One is known by its position."""

    def __init__(self, reader: OpReader, ranges: list[Span]) -> None:
        self.reader, self.ranges = reader, ranges
        self._known = _shapes_of(reader.grammar)
        self._symbols: dict[tuple[str, ...], dict[bytes, list[int]]] = {}

    @cached_property
    def _cut(self) -> tuple[list[Shape], list[int], list[int]]:
        """The shapes of the statements, and where each starts and ends."""
        shapes, starts, ends = [], [], []
        for start, end in self.ranges:
            texts = self.reader.grammar.lines.findall(self.reader.data[start:end].translate(ZEROS))
            edges = [*accumulate(map(len, texts), initial=start)]
            found, edges = self._recut([*map(self._known.__getitem__, texts)], edges)
            shapes += found
            starts += edges[:-1]
            ends += edges[1:]
        return shapes, starts, ends

    def _recut(self, found: list[Shape], edges: list[int]) -> tuple[list[Shape], list[int]]:
        """Goes by tokens from each line that is not one statement, until the lines agree again."""
        data, grammar = self.reader.data, self.reader.grammar
        statements: list[Shape] = []
        starts: list[int] = []
        partial = {each for each in set(found) if not each.outline.is_whole}
        line = 0
        for first in compress(count(), map(partial.__contains__, found)) if partial else ():
            if first < line:
                continue
            statements += found[line:first]
            starts += edges[line:first]
            exact, line = [edges[first]], len(found)
            for start in islice(grammar.starts(data, edges[first], edges[-1]), 1, None):
                at = bisect_right(edges, start) - 1
                if at > first and _SPACE.fullmatch(data, edges[at], start):
                    line = at
                    break
                exact.append(start)
            starts += exact
            statements += (self._known.of(data[a:b]) for a, b in pairwise([*exact, edges[line]]))
        return statements + found[line:], starts + edges[line:]

    def statement(self, position: int) -> Statement:
        shapes, starts, _ = self._cut
        return shapes[position].statement(self.reader.data, starts[position])

    def signature(self, position: int) -> Signature | None:
        shapes, starts, _ = self._cut
        return shapes[position].template(self.reader.data, starts[position]).signature

    def names(self, positions: Sequence[int]) -> Iterator[Names]:
        """The texts of each statement's slots."""
        shapes, starts, _ = self._cut
        structs = map(attrgetter("names"), map(shapes.__getitem__, positions))
        offsets = map(starts.__getitem__, positions)
        return map(Struct.unpack_from, structs, repeat(self.reader.data), offsets)

    def outlined(self, positions: Sequence[int]) -> Iterator[tuple[int, Template, Names]]:
        outlines = map(self.outlines.__getitem__, positions)
        return zip(positions, outlines, self.names(positions), strict=True)

    @cached_property
    def outlines(self) -> list[Template]:
        """They tell all of a statement but its types and its numbers."""
        outlines = [*map(attrgetter("outline"), self._cut[0])]
        if numbered := {each for each in set(outlines) if "0" in each.name}:  # such as `conv2d`
            for position in [*compress(count(), map(numbered.__contains__, outlines))]:
                outlines[position] = self.statement(position)[0]
        return outlines

    @cached_property
    def distinct(self) -> set[Template]:
        return set(self.outlines)

    @cached_property
    def control_flow(self) -> set[Template]:
        """The labels, the branches and the ends of regions."""
        return {
            each
            for each in self.distinct
            if each.opens
            or each.closes
            or each.is_terminator
            or (b"^" in each.text and each.successors)
            or each.name == LABEL
        }

    @property
    def is_cut(self) -> bool:
        return "_cut" in vars(self)

    def span(self, position: int) -> Span:
        """With the white space and the comments around it."""
        return Span(self._cut[1][position], self._cut[2][position])

    def head(self, position: int) -> Span:
        """The start of an op, from its name to a comment or the end of the line. Far cheaper than
        `Op.span`, for places that may never be shown."""
        match = _HEAD.match(self.reader.data, *self.span(position))
        return Span(*match.span(1)) if match else self.span(position)

    def position_at(self, offset: int) -> int:
        return max(bisect_right(self._cut[1], offset) - 1, 0)

    def positions(self, templates: Collection[Template], within: range | None = None) -> list[int]:
        if not templates:  # and the body need not be cut for that
            return []
        listed = self.outlines if within is None else self.outlines[within.start : within.stop]
        start = 0 if within is None else within.start
        return [*compress(count(start), map(templates.__contains__, listed))]

    def positions_of(self, names: Collection[str]) -> list[int]:
        return self.positions({each for each in self.distinct if each.name in names})

    def mentioning(self, names: tuple[str, ...]) -> dict[bytes, list[int]]:
        """The ops of some names, by each text in their slots. One of those is an op's symbol."""
        if names not in self._symbols:
            found = self._symbols[names] = {}
            for position in self.positions_of(names):
                last = self.region_ends.get(position) if self.outlines[position].goes_on else None
                for text in chain(*self.names((position, last) if last else (position,))):
                    found.setdefault(text, []).append(position)
        return self._symbols[names]

    def whole(self, position: int) -> Statement:
        """An op with what follows its regions, which are left out."""
        last = self.region_ends.get(position) if self.outlines[position].goes_on else None
        if last is None:
            return self.statement(position)
        text = b"\n".join(self.reader.data[slice(*self.span(each))] for each in (position, last))
        return self._known.of(text).statement(text, 0)

    @cached_property
    def region_ends(self) -> dict[int, int]:
        """The statement that closes the last region of each op that has some."""
        ends, opened = {}, list[int]()
        for position in self.positions(
            {each for each in self.distinct if each.opens ^ each.closes}
        ):
            if self.outlines[position].opens:
                opened.append(position)
            elif opened:
                ends[opened.pop()] = position
        return ends

    def first_of_each(self, positions: Iterable[int]) -> list[int]:
        """Of statements with the same text, the first."""
        first: dict[bytes, int] = {}
        for position in positions:
            first.setdefault(self.reader.data[slice(*self.span(position))], position)
        return [*first.values()]
