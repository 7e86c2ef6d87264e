"""`loc(...)`, and what `--mlir-pretty-debuginfo` prints in its place.

Every shape of location names its innermost place first, so the places are taken in text order.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from dllint.base.literals import string_text
from dllint.base.source import Span, decode
from dllint.ir.locations import Locations, abridged
from dllint.ir.origins import Origin, Place
from dllint.syntax import scanning

_PARTS = {
    b"_": scanning.TRIVIA,
    b"string": scanning.STRING,
    b"comment": scanning.COMMENT,
    b"number": rb"\d{1,10}\b",
    b"path": rb"<stdin>|(?<![\w$./\\+-])[\w$./\\+-]+",
}
_PIECE = re.compile(
    rb"(?:(?P<file>%(string)s)|%(comment)s|(?P<path>%(path)s)(?=:\d+:\d))"
    rb"(?:%(_)s:%(_)s(?P<line>%(number)s)(?:%(_)s:%(_)s(?P<column>%(number)s))?)?"
    rb"|(?P<alias>#[\w$.-]+)|(?P<metadata><)" % _PARTS
)
_DEFINITION = re.compile(
    rb"%(string)s|%(comment)s|(#[\w$.-]+)%(_)s=%(_)s(?:loc%(_)s(?=\())?" % _PARTS
)
_PRETTY = re.compile(rb"[^\n\r]*(?:\s+at [^\n\r]*)*")
_PRETTY_PLACE = re.compile(rb":(?<=[\w>]:)\d+:\d+(?:[\])]|[ \t]*(?:[\n\r]|\Z))")
_AFTER_REGIONS = re.compile(
    rb"(?:%(_)s[):(]|%(_)s->)*%(_)s(?=loc\b|#loc\d*\b(?!%(_)s=))(loc%(_)s\(|#loc\d*)" % _PARTS
)


class MlirLocations(Locations):
    """Follows a `loc(...)` through its aliases to files, lines and columns."""

    follows_regions = True

    def __init__(self, reader: Any) -> None:
        super().__init__(reader)
        self._definition = cache(self._find_definition)
        self._known: dict[Span, list[Place]] = {}

    @cached_property
    def may_exist(self) -> bool:
        mentions = re.finditer(rb"loc(?<![\w.]loc)(?:\d*\s*[(=]|\s*//)", self.data)
        return any(mentions) or bool(_PRETTY_PLACE.search(self.data))

    def after(self, end: int) -> Origin | None:
        match = _AFTER_REGIONS.match(self.data, end)
        if match is None:
            return None
        return self.within(Span(match.start(1), self._group_end(match.end() - 1)))

    def _group_end(self, opening: int) -> int:
        is_group = self.data[opening] in b"(<"
        return (
            self.grammar.group_end(self.data, opening, len(self.data)) if is_group else opening + 1
        )

    def _find(self, tokens: list[Span]) -> Span | None:
        texts = [*map(self._text, tokens)]
        if texts[-2:-1] == [b"loc"]:
            return Span(tokens[-2].start, tokens[-1].end)
        # A pretty one has no mark. It follows the types, so it is looked for from the end.
        start = None
        for token, text in zip(reversed(tokens), reversed(texts), strict=True):
            if text[:1] in b"{}%@^!=" or self.data.startswith(b": ", token.start):
                break
            start = token.start
        first = next(self._pretty_starts(start, tokens[-1].end), None) if start else None
        return Span(first, tokens[-1].end) if first else None

    def _pretty_starts(self, start: int, end: int) -> Iterator[int]:
        pieces = _PIECE.finditer(self.data, start, end)
        return (
            piece.start() for piece in pieces if piece["column"] or piece[0].startswith(b"#loc")
        )

    def _places(self, location: Span) -> list[Place]:
        # This is a loop, since a chain of aliases can be longer than Python's stack.
        pending, started = [location], dict[Span, list[Place | Span]]()
        while pending:
            if (span := pending[-1]) in self._known:
                pending.pop()
            elif span not in started:
                pieces = started[span] = [*self._pieces_in(span)]
                pending += (
                    piece for piece in pieces if isinstance(piece, Span) and piece not in started
                )
            else:
                self._known[span] = abridged(
                    place
                    for piece in started[span]
                    for place in (
                        self._known.get(piece, []) if isinstance(piece, Span) else [piece]
                    )
                )
        return self._known[location]

    def _pieces_in(self, location: Span) -> Iterator[Place | Span]:
        """Yield each place in a location's own text, and the definition of each of its aliases."""
        position, end = location
        while match := _PIECE.search(self.data, position, end):
            position = self._group_end(match.start()) if match["metadata"] else match.end()
            if match["line"] and (match["file"] or match["path"]):
                file = string_text(match["file"]) if match["file"] else decode(match["path"])
                yield Place(file, int(match["line"]), int(match["column"] or 0))
            elif match["alias"] and (definition := self._definition(match["alias"])):
                yield definition

    def _find_definition(self, alias: bytes) -> Span | None:
        """Return the text that an alias stands for."""
        start = self._aliases.get(alias)
        if start is None:
            return None
        if self.data.startswith(b"(", start):
            return Span(start, self._group_end(start))
        return Span(start, scanning.match_end(_PRETTY, self.data, start, len(self.data)))

    @cached_property
    def _aliases(self) -> dict[bytes, int]:
        return {match[1]: match.end() for match in _DEFINITION.finditer(self.data) if match[1]}
