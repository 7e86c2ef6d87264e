"""Searches the body of a scope for ops and struct types. Only rules that need it pay for it."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from dllint.source import Span
from dllint.syntax import scanning
from dllint.syntax import values as v
from dllint.syntax.reader import Reader

_STRUCT_DEPTH = 12  # of brackets; the structs inside a deeper one are still found
_ALIAS_USE = rb"![\w$-]+(?![\w$.<-])"
_MEMORY_OPS = rb"llvm\.(?:alloca|getelementptr|load|store|mlir\.global)"
_LONGEST_OP = 2000


class StructUse(NamedTuple):
    type: v.StructType
    span: Span


@cache
def _struct_pattern() -> re.Pattern[bytes]:
    text = rb'[^<>"{}%]+|"[^"\n]*"'
    inside = rb"(?>(?:%s)*)" % text
    for _ in range(_STRUCT_DEPTH):
        inside = rb"(?>(?:%s|<%s>)*)" % (text, inside)
    return re.compile(rb"struct<(?<!cir\.struct<)%s>" % inside)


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

    def has(self, needle: bytes) -> bool:
        return any(self.data.find(needle, *span) >= 0 for span in self.ranges)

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
        position, end = op.end, min(op.end + _LONGEST_OP, len(self.data))
        marks = re.compile(rb"[({]|" + mark)
        while match := marks.search(self.data, position, end):
            if match[0] == mark:
                span = self.reader.value_span(scanning.skip_trivia(self.data, match.end()))
                return self.reader.peek(self.data[span.start : span.end])
            position = scanning.brackets_end(self.data, match.start(), end)[0]
        return v.UNREADABLE

    @cached_property
    def structs(self) -> list[StructUse]:
        """Each struct with a body, nested ones too, at its first mention."""
        found: dict[v.StructType, Span] = {}
        seen: set[v.Value] = set()
        for type_, span in self._mentioned_types():
            pending = [type_]
            while pending:
                inner = pending.pop()
                if inner in seen:
                    continue
                seen.add(inner)
                if isinstance(inner, v.StructType) and inner.members and inner.is_whole:
                    pending += inner.members
                    if not self._is_descriptor_in_registers(inner):
                        found[inner] = span
                elif isinstance(inner, v.ArrayType):
                    pending.append(inner.element)
        return [StructUse(*each) for each in found.items()]

    def _mentioned_types(self) -> Iterator[tuple[v.Value, Span]]:
        for span in self.first_uses(_struct_pattern()) if self.has(b"struct<") else ():
            prefix = len(b"!llvm.") * self.data.endswith(b"!llvm.", 0, span.start)
            if prefix or self.data[span.start - 1] != ord("."):  # not another dialect's struct
                text = b"!llvm." + self.data[span.start : span.end]
                yield self.reader.peek(text), Span(span.start - prefix, span.end)
        if self.reader.has_type_aliases:
            for name, span in self.alias_uses():
                if self.reader.head(span.start).startswith("!llvm"):
                    yield self.reader.peek(name.encode()), span

    def _is_descriptor_in_registers(self, struct: v.StructType) -> bool:
        """Lowering makes a struct of every memref. Until one is stored, it has no layout."""
        members = struct.members or ()
        kinds = [type(member) for member in members]
        is_descriptor = (
            struct.name is None
            and kinds[:3] == [v.PointerType, v.PointerType, v.IntegerType]
            and kinds[3:] in ([], [v.ArrayType, v.ArrayType])
        )
        return is_descriptor and not self._stores_descriptors

    @cached_property
    def _stores_descriptors(self) -> bool:
        return any(self.search(rb"%s(?=.{0,%d}?struct<\(ptr)" % (_MEMORY_OPS, _LONGEST_OP)))
