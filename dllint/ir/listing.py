"""A body as a list of statements, each of which is known by its position in that list.

A large body has a million statements, so no object is made for one. The listing keeps flat lists
of their shapes and offsets, and the shape gives a statement's template and the texts of its slots.
"""

import re
from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, compress, count, islice, pairwise, repeat
from operator import attrgetter
from struct import Struct

from dllint.base.cache import memoised
from dllint.base.source import Span, encode
from dllint.ir.debug_types import DebugTypes
from dllint.ir.locations import Locations
from dllint.ir.names import CONSTANTS, FUNCTIONS
from dllint.ir.origins import Origin
from dllint.ir.shapes import ZEROS, Shape, Shapes
from dllint.ir.templates import (
    LABEL,
    Grammar,
    Names,
    Signature,
    Statement,
    Template,
    filled,
    symbol_text,
)
from dllint.syntax import values as v

_LONGEST_SPAN = 140  # An op's types can run on for pages.
_SPACE = re.compile(rb"\s*")
_HEAD = re.compile(
    rb"(?:\s|(?://|;).*)*(?:%[^=\n]*=\s*)?([^\r\n;/\x80-\xff]{0,139}[^\s;/{\x80-\xff])"
)


class OpReader(ABC):
    """What all the bodies of one unit share: its bytes, and how its language is read."""

    grammar: Grammar

    def __init__(self, data: bytes) -> None:
        self.data = data

    def listing_of(self, ranges: list[Span]) -> "Listing":
        """Return the statements in some ranges of the unit."""
        return Listing(self, ranges)

    @cached_property
    def locations(self) -> Locations:
        """The reader of the unit's source locations."""
        return self._read_locations()

    @cached_property
    def debug_types(self) -> DebugTypes:
        """The types in the unit's debug info."""
        return self._read_debug_types()

    def _read_debug_types(self) -> DebugTypes:
        return DebugTypes()

    @abstractmethod
    def _read_locations(self) -> Locations:
        """Return a new reader of source locations for this language."""

    @abstractmethod
    def parse(self, text: bytes) -> v.Value:
        """Return the type or the attribute that a text spells, or `UNREADABLE` if it is faulty."""

    @abstractmethod
    def may_have(self, name: str, ranges: list[Span]) -> bool:
        """Return False if a plain search shows that the ranges have no op of this name."""

    @abstractmethod
    def mentioned_types(self, listing: "Listing") -> Iterator[tuple[v.Value, Span]]:
        """Yield the types that may hold a struct, each at its first mention by any op."""


@memoised
def _shapes_of(grammar: Grammar) -> Shapes:
    """Return the table of shapes that all the files of a run share."""
    return Shapes(grammar)


class Listing:
    """The statements in some ranges of a unit. The text is cut only when one is asked for."""

    def __init__(self, reader: OpReader, ranges: list[Span]) -> None:
        self.reader, self.ranges = reader, ranges
        self.constant_values: dict[int, int | None] = {}  # what `Op.constant` has read, by position
        self._shapes = _shapes_of(reader.grammar)
        self._named: dict[tuple[str, ...], list[int]] = {}
        self._walked: dict[tuple[str, ...], list[int]] = {}
        self._mentioning: dict[tuple[str, ...], dict[bytes, list[int]]] = {}
        self._marked: dict[int, Span] = {}
        self._symbols: dict[int, str | None] = {}

    # Cutting the text into statements.

    @cached_property
    def _cut(self) -> tuple[list[Shape], list[int], list[int]]:
        """The shapes of the statements, where each starts, and where each ends."""
        shapes, starts, ends = [], [], []
        for start, end in self.ranges:
            texts = self.reader.grammar.lines.findall(self.reader.data[start:end].translate(ZEROS))
            edges = [*accumulate(map(len, texts), initial=start)]
            found, edges = self._recut([*map(self._shapes.__getitem__, texts)], edges)
            shapes += found
            starts += edges[:-1]
            ends += edges[1:]
        return shapes, starts, ends

    def _recut(self, found: list[Shape], edges: list[int]) -> tuple[list[Shape], list[int]]:
        """Return the shapes and the edges of the statements, given those of the lines.

        From each line that is not exactly one statement, the text is cut by its tokens, until a
        statement starts on a line of its own again.
        """
        data, grammar = self.reader.data, self.reader.grammar
        statements: list[Shape] = []
        starts: list[int] = []
        partial = {shape for shape in set(found) if not shape.outline.is_whole}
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
            statements += (self._shapes.of(data[a:b]) for a, b in pairwise([*exact, edges[line]]))
        return statements + found[line:], starts + edges[line:]

    @property
    def is_cut(self) -> bool:
        """Whether the text has been cut into statements yet."""
        return "_cut" in vars(self)

    # One statement.

    def statement(self, position: int) -> Statement:
        """Return a statement's template and the texts of its slots."""
        shapes, starts, _ = self._cut
        return shapes[position].statement(self.reader.data, starts[position])

    def whole(self, position: int) -> Statement:
        """Return an op joined with what follows its regions, which are left out."""
        last = self._last_of(position)
        if last is None:
            return self.statement(position)
        text = b"\n".join(self.reader.data[slice(*self.span(part))] for part in (position, last))
        return self._shapes.of(text).statement(text, 0)

    def _last_of(self, position: int) -> int | None:
        """Return the statement in which an op goes on after its regions, if it does."""
        return self.region_ends.get(position) if self.outlines[position].goes_on else None

    def signature(self, position: int) -> Signature | None:
        """Return what a statement's template says of its op, or None if it cannot be parsed."""
        shapes, starts, _ = self._cut
        return shapes[position].template(self.reader.data, starts[position]).signature

    def symbol(self, position: int) -> str | None:
        """Return an op's symbol. It is kept, since a huge op may be asked about many times."""
        if position not in self._symbols:
            template, names = self.whole(position)
            text = template.signature.symbol if template.signature else None
            self._symbols[position] = None if text is None else symbol_text(filled(text, names))
        return self._symbols[position]

    def span(self, position: int) -> Span:
        """Return a statement's text, with the white space and the comments around it."""
        return Span(self._cut[1][position], self._cut[2][position])

    def marked_span(self, position: int) -> Span:
        """Return the text that a finding on an op marks. It is kept, as one op may have many."""
        if position not in self._marked:
            (start, end), outline = self.span(position), self.outlines[position]
            data, grammar = self.reader.data, self.reader.grammar
            spans = grammar.token_spans(data, start, min(end, start + 2**16))
            spans = spans[outline.first :] or [Span(start, end)]
            texts = [data[slice(*span)] for span in spans]
            signature = self.signature(position)
            texts = texts[: signature.own_tokens] if signature else texts
            last = spans[max(grammar.own_length(outline.name, texts), 1) - 1]
            self._marked[position] = Span(
                spans[0].start, min(last.end, spans[0].start + _LONGEST_SPAN)
            )
        return self._marked[position]

    def head(self, position: int) -> Span:
        """Return the start of an op, from its name to a comment or the end of the line."""
        match = _HEAD.match(self.reader.data, *self.span(position))
        return Span(*match.span(1)) if match else self.span(position)

    def origin(self, position: int) -> Origin | None:
        """Return the source location of the op that starts in a statement, if it has one."""
        locations = self.reader.locations
        if locations.follows_regions and self.outlines[position].opens:
            position = self.region_ends.get(position, position)
        return locations.within(self.span(position)) if locations.may_exist else None

    def position_at(self, offset: int) -> int:
        """Return the last statement that starts at or before an offset, else the first."""
        return max(bisect_right(self._cut[1], offset) - 1, 0)

    def position_holding(self, offset: int) -> int | None:
        """Return the statement whose text holds an offset, if any does."""
        position = self.position_at(offset)
        return position if self.outlines and self.span(position).covers(offset) else None

    # Many statements. These loop inside `map` and `compress`, which is several times as quick.

    @cached_property
    def outlines(self) -> list[Template]:
        """Each statement's outline, which tells all of it but its types and its numbers."""
        outlines = [*map(attrgetter("outline"), self._cut[0])]
        # An outline has lost the digits of a name such as `conv2d`, so the template stands in.
        if numbered := {outline for outline in set(outlines) if "0" in outline.name}:
            for position in [*compress(count(), map(numbered.__contains__, outlines))]:
                outlines[position] = self.statement(position)[0]
        return outlines

    @cached_property
    def distinct(self) -> set[Template]:
        """The outlines that occur."""
        return set(self.outlines)

    def names(self, positions: Sequence[int]) -> Iterator[Names]:
        """Yield the texts of each statement's slots."""
        shapes, starts, _ = self._cut
        structs = map(attrgetter("names"), map(shapes.__getitem__, positions))
        offsets = map(starts.__getitem__, positions)
        return map(Struct.unpack_from, structs, repeat(self.reader.data), offsets)

    def outlined(self, positions: Sequence[int]) -> Iterator[tuple[int, Template, Names]]:
        """Yield each statement's position, its outline and the texts of its slots."""
        outlines = map(self.outlines.__getitem__, positions)
        return zip(positions, outlines, self.names(positions), strict=True)

    def positions(self, outlines: Collection[Template], within: range | None = None) -> list[int]:
        """Return the statements that have one of these outlines."""
        if not outlines:  # and the body need not be cut for that
            return []
        listed = self.outlines if within is None else self.outlines[within.start : within.stop]
        start = 0 if within is None else within.start
        return [*compress(count(start), map(outlines.__contains__, listed))]

    def positions_of(self, names: Iterable[str]) -> list[int]:
        """Return the statements of the ops with these names. The caller must not change them."""
        key = tuple(names)
        if key not in self._named:
            outlines = {outline for outline in self.distinct if outline.name in key}
            self._named[key] = self.positions(outlines)
        return self._named[key]

    def positions_to_walk(self, names: tuple[str, ...] | None) -> Sequence[int]:
        """Return the ops with these names and all the braces, or every statement for None."""
        if names is None:
            return range(len(self.outlines))
        if names not in self._walked:
            outlines = {outline for outline in self.distinct if outline.name in names}
            self._walked[names] = self.positions(outlines | self._braces)
        return self._walked[names]

    def first_of_each(self, positions: Iterable[int]) -> list[int]:
        """Return the first of each group of statements that have the same text."""
        first: dict[bytes, int] = {}
        for position in positions:
            first.setdefault(self.reader.data[slice(*self.span(position))], position)
        return [*first.values()]

    def mentioning(self, names: tuple[str, ...]) -> dict[bytes, list[int]]:
        """Return the ops with these names, under each text in their slots.

        One of those texts is the op's symbol, so this finds a definition and parses no other op.
        """
        if names not in self._mentioning:
            found = self._mentioning[names] = {}
            for position in self.positions_of(names):
                last = self._last_of(position)
                for text in chain(*self.names((position, last) if last else (position,))):
                    found.setdefault(text, []).append(position)
            for text in [text for text in found if b"\\" in text]:  # a symbol may have escapes
                found.setdefault(encode(symbol_text(text)), []).extend([*found[text]])
        return self._mentioning[names]

    # Regions, and the scope of values.

    @cached_property
    def _braces(self) -> set[Template]:
        return {outline for outline in self.distinct if outline.opens or outline.closes}

    @cached_property
    def control_flow(self) -> set[Template]:
        """The outlines of labels, of branches, and of the braces of regions."""
        return self._braces | {
            outline
            for outline in self.distinct
            if outline.is_terminator
            or (b"^" in outline.text and outline.successors)
            or outline.name == LABEL
        }

    @cached_property
    def region_ends(self) -> dict[int, int]:
        """For each op that has regions, the statement that closes the last of them."""
        ends, opened = {}, list[int]()
        outlines = {outline for outline in self._braces if outline.opens ^ outline.closes}
        for position in self.positions(outlines):
            if self.outlines[position].opens:
                opened.append(position)
            elif opened:
                ends[opened.pop()] = position
        return ends

    @cached_property
    def _regions(self) -> tuple[list[int], list[list[int]]]:
        """The braces, and for the statements before each and after the last, their region.

        A region is its first position, the position after its last, and the first position of the
        function around it.
        """
        size = len(self.outlines)
        braces, opened = self.positions(self._braces), [[0, size, 0]]
        regions = opened[:]
        for position in braces:
            outline = self.outlines[position]
            if outline.closes and len(opened) > 1:
                opened.pop()[1] = position + 1
            if outline.opens:
                function = position + 1 if outline.name in FUNCTIONS else opened[-1][2]
                opened.append([position + 1, size, function])
            regions.append(opened[-1])
        return braces, regions

    def region_of(self, position: int) -> range:
        """Return the statements of the innermost region around one."""
        braces, regions = self._regions
        return range(*regions[bisect_left(braces, position)][:2])

    def is_in_scope(self, definition: int, use: int) -> bool:
        """Return whether a value that one statement defines can be used by another."""
        braces, regions = self._regions
        home, region = regions[bisect_left(braces, definition)], regions[bisect_left(braces, use)]
        return home is region or (home[0] <= use < home[1] and home[2] == region[2])

    def constant_named(self, name: bytes, use: int) -> int | None:
        """Return the constant op, if any, that defines a value which a statement uses."""
        positions = self._constants.get(name)
        index = bisect_left(positions, use) if positions else 0
        if positions and index and self.is_in_scope(positions[index - 1], use):
            return positions[index - 1]
        return None

    @cached_property
    def _constants(self) -> dict[bytes, list[int]]:
        """The constant ops, by the name of their result."""
        found: dict[bytes, list[int]] = {}
        for position, outline, names in self.outlined(self.positions_of(CONSTANTS)):
            for slot in outline.result_slots:
                found.setdefault(names[slot], []).append(position)
        return found
