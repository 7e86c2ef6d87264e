"""Searches the body of a scope for ops and struct types. Only rules that need it pay for it."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from dllint.analysis.register_only import Transience
from dllint.base.cache import memoised
from dllint.base.source import Span
from dllint.scan import scanning
from dllint.syntax import values as v
from dllint.syntax.reader import Reader

_STRUCT_DEPTH = 12  # of brackets; the structs inside a deeper one are still found
_ALIAS_USE = b"!" + scanning.ALIAS_NAME


class StructUse(NamedTuple):
    type: v.StructType
    mentions: list[Span]  # the first place of each text that holds it
    body: "Body"

    def laid_out_at(self) -> Span | None:
        """A mention for which its layout matters. Costs a search, so ask only about suspects."""
        if self.type.name is not None:
            return self.mentions[0]
        return next((span for span in self.mentions if not self.body.transience.covers(span)), None)


@cache
def _struct_pattern() -> re.Pattern[bytes]:
    text = rb'[^<>"{}%]+|"[^"\n]*"'
    inside = rb"(?>(?:%s)*)" % text
    for _ in range(_STRUCT_DEPTH):
        inside = rb"(?>(?:%s|<%s>)*)" % (text, inside)
    return re.compile(rb"struct(?<!cir\.struct)\s*<%s>" % inside)


class Body:
    def __init__(self, reader: Reader, regions: list[Span], holes: list[Span]) -> None:
        self.reader, self.data = reader, reader.data
        self.ranges: list[Span] = []
        pending = sorted(holes, reverse=True)
        for start, end in regions:
            while pending and pending[-1].start < end:
                hole = pending.pop()
                self.ranges.append(Span(start, hole.start))
                start = hole.end
            self.ranges.append(Span(start, end))

    def has(self, word: bytes) -> bool:
        return any(self.data.find(word, *span) >= 0 for span in self.ranges)

    def search(self, pattern: bytes) -> Iterator[re.Match[bytes]]:
        """Matches outside comments and strings. An op's whole name matches in both forms."""
        compiled = re.compile(pattern)
        return chain.from_iterable(
            scanning.search_code(compiled, self.data, span) for span in self.ranges
        )

    def first(self, pattern: bytes) -> Span | None:
        return next((Span(*match.span()) for match in self.search(pattern)), None)

    def first_uses(self, pattern: re.Pattern[bytes]) -> Iterator[Span]:
        """Each distinct text that matches, once. Repeats cost one set lookup each."""
        seen: set[bytes] = set()
        for span in self.ranges:
            latest = span

            def unseen(within: Span = span) -> Iterator[int]:
                nonlocal latest
                for match in pattern.finditer(self.data, *within):
                    if match[0] not in seen:
                        latest = Span(*match.span())
                        yield latest.start

            for _ in scanning.in_code(self.data, unseen(), span.start):
                seen.add(self.data[latest.start : latest.end])
                yield latest

    def alias_uses(self, pattern: bytes = _ALIAS_USE) -> Iterator[tuple[str, Span]]:
        for span in self.first_uses(re.compile(pattern)):
            name = self.data[span.start : span.end].decode()
            if name in self.reader.aliases:
                yield name, span

    def ops(self, name: bytes) -> Iterator[Span]:
        pattern = rb"%s(?<![\w.#!@%%]%s)(?![\w.])" % (re.escape(name), re.escape(name))
        return (Span(*match.span()) for match in self.search(pattern))

    def type_after(self, op: Span, mark: bytes) -> v.Value:
        """The type that follows the op's first `->` or `:` outside brackets."""
        position, end = op.end, min(op.end + scanning.LONGEST_OP, len(self.data))
        marks = re.compile(rb"[({]|" + mark)
        while match := marks.search(self.data, position, end):
            if match[0] == mark:
                start = scanning.skip_trivia(self.data, match.end())
                start = scanning.skip_trivia(self.data, start + self.data.startswith(b"(", start))
                span = self.reader.value_span(start)
                return self.reader.peek(self.data[span.start : span.end])
            position = scanning.brackets_end(self.data, match.start(), end)[0]
        return v.UNREADABLE

    @cached_property
    def structs(self) -> list[StructUse]:
        """Each struct with a body, nested ones too, at its first mention."""
        found: dict[v.StructType, list[Span]] = {}
        for type_, span in self._mentioned_types():
            for struct in _contents(type_)[0]:
                found.setdefault(struct, []).append(span)
        return [StructUse(struct, mentions, self) for struct, mentions in found.items()]

    @cached_property
    def leaves(self) -> frozenset[v.Value]:
        """The types that the structs are made of."""
        return frozenset[v.Value]().union(*(_contents(use.type)[1] for use in self.structs))

    def _mentioned_types(self) -> Iterator[tuple[v.Value, Span]]:
        for span in self.first_uses(_struct_pattern()) if self.has(b"struct") else ():
            start, end = span
            if self.data.endswith(b"!llvm.", 0, start):
                start -= len(b"!llvm.")
                yield self.reader.peek(self.data[start:end]), Span(start, end)
            elif self.data[start - 1] != ord("."):  # not another dialect's struct
                parameters = self.data[start + len(b"struct") : end].lstrip()
                yield self.reader.peek(b"!llvm.struct" + parameters), span
        if self.reader.has_type_aliases:
            for name, span in self.alias_uses():
                if self.reader.head(span.start).startswith("!llvm"):
                    yield self.reader.peek(name.encode()), span

    @cached_property
    def transience(self) -> Transience:
        return Transience(self, _struct_pattern())


@memoised
def _contents(type_: v.Value) -> tuple[list[v.StructType], set[v.Value]]:
    """The structs with members in a type, itself included, and the types that have no parts."""
    pending, seen = [type_], {type_}
    for inner in pending:  # grows
        pending += [part for part in dict.fromkeys(parts_of(inner)) if part not in seen]
        seen.update(parts_of(inner))
    structs = [
        each
        for each in pending
        if isinstance(each, v.StructType) and each.members and each.is_whole
    ]
    return structs, {each for each in seen if not parts_of(each)}


def parts_of(type_: v.Value) -> tuple[v.Value, ...]:
    if isinstance(type_, v.StructType):
        return type_.members or ()
    return (type_.element,) if isinstance(type_, v.ArrayType) else ()
