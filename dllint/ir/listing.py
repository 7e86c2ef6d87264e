"""A body's statements in order, each as a template and the texts of its slots."""

import re
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import accumulate, compress, count, filterfalse, islice, pairwise
from operator import itemgetter

from dllint.base.cache import charge, memoised
from dllint.base.source import Span
from dllint.ir.templates import LABEL, Grammar, Statement, Template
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


class _Statements(dict[bytes, Statement]):
    """By their texts. Dumps and edits repeat most of them."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._templates: dict[bytes, Template] = {}

    def of(self, texts: list[bytes]) -> list[Statement]:
        split, templates, join = self._grammar.slots.split, self._templates, b"".join
        new = [*filterfalse(self.__contains__, dict.fromkeys(texts))]
        for text in new:  # the hottest loop of all
            parts = split(text)
            names = parts[2::3]
            del parts[2::3]
            key = join(parts)
            if key not in templates:
                templates[key] = self._grammar.template(text)
                charge(8)
            self[text] = templates[key], names
        charge(len(new) + sum(map(len, new)) // 150)
        return [*map(self.__getitem__, texts)]


@memoised
def _statements_of(grammar: Grammar) -> _Statements:
    return _Statements(grammar)


class Listing:
    """Flat lists, since a large body has a million statements. One is known by its position."""

    def __init__(self, reader: OpReader, ranges: list[Span]) -> None:
        self.reader, self.ranges = reader, ranges
        self._known = _statements_of(reader.grammar)
        self._symbols: dict[tuple[str, ...], dict[bytes, list[int]]] = {}

    @cached_property
    def _cut(self) -> tuple[list[Statement], list[int], list[int]]:
        """The statements, and where each starts and ends."""
        statements, starts, ends = [], [], []
        for span in self.ranges:
            texts = self.reader.grammar.lines.findall(self.reader.data, *span)
            found, edges = self._known.of(texts), [*accumulate(map(len, texts), initial=span.start)]
            found, edges = self._recut(found, edges)
            statements += found
            starts += edges[:-1]
            ends += edges[1:]
        return statements, starts, ends

    def _recut(self, found: list[Statement], edges: list[int]) -> tuple[list[Statement], list[int]]:
        """Goes by tokens from each line that is not one statement, until the lines agree again."""
        data, grammar = self.reader.data, self.reader.grammar
        statements: list[Statement] = []
        starts: list[int] = []
        partial = {each for each in set(map(itemgetter(0), found)) if not each.is_whole}
        line = 0
        for first in compress(count(), map(partial.__contains__, map(itemgetter(0), found))):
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
            statements += self._known.of([data[a:b] for a, b in pairwise([*exact, edges[line]])])
        return statements + found[line:], starts + edges[line:]

    @cached_property
    def statements(self) -> list[Statement]:
        return self._cut[0]

    @cached_property
    def templates(self) -> list[Template]:
        return [*map(itemgetter(0), self.statements)]

    @cached_property
    def distinct(self) -> set[Template]:
        return set(self.templates)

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
        listed = self.templates if within is None else self.templates[within.start : within.stop]
        start = 0 if within is None else within.start
        return [*compress(count(start), map(templates.__contains__, listed))]

    def positions_of(self, names: Collection[str]) -> list[int]:
        return self.positions({each for each in self.distinct if each.name in names})

    def mentioning(self, names: tuple[str, ...]) -> dict[bytes, list[int]]:
        """The ops of some names, by each text in their slots. One of those is an op's symbol."""
        if names not in self._symbols:
            found = self._symbols[names] = {}
            for position in self.positions_of(names):
                last = self.region_ends.get(position) if self.templates[position].goes_on else None
                for text in self.statements[position][1] + (
                    self.statements[last][1] if last else []
                ):
                    found.setdefault(text, []).append(position)
        return self._symbols[names]

    def whole(self, position: int) -> Statement:
        """An op with what follows its regions, which are left out."""
        last = self.region_ends.get(position) if self.templates[position].goes_on else None
        if last is None:
            return self.statements[position]
        parts = (self.reader.data[slice(*self.span(each))] for each in (position, last))
        return self._known.of([b"\n".join(parts)])[0]

    @cached_property
    def region_ends(self) -> dict[int, int]:
        """The statement that closes the last region of each op that has some."""
        ends, opened = {}, list[int]()
        for position in self.positions(
            {each for each in self.distinct if each.opens ^ each.closes}
        ):
            if self.templates[position].opens:
                opened.append(position)
            elif opened:
                ends[opened.pop()] = position
        return ends

    def first_of_each(self, positions: Iterable[int]) -> list[int]:
        """Of statements with the same text, the first."""
        return [*{id(self.statements[at]): at for at in reversed([*positions])}.values()][::-1]
