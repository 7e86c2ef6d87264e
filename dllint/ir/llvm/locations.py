"""`!dbg`, on an instruction, a function or a global."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

from dllint.base.literals import string_text
from dllint.base.source import Span
from dllint.ir.locations import MOST_STEPS, Locations
from dllint.ir.origins import Place
from dllint.syntax.llvm_scanning import COMMENT, STRING, TRIVIA

_DEFINITION = re.compile(rb"%s|%s|(!\d+)%s=" % (STRING, COMMENT, TRIVIA))
# A reference to a node, or one that is written in place, up to its parenthesis.
_NODE = re.compile(rb"%s(?:(!\d+)|(?:distinct\b%s)?!DI\w+%s\()" % (TRIVIA, TRIVIA, TRIVIA))
_Fields = dict[bytes, Span]  # the first token of each value


class LlvmLocations(Locations):
    def __init__(self, reader: Any) -> None:
        super().__init__(reader)
        self._fields: dict[int, _Fields] = {}

    @cached_property
    def may_exist(self) -> bool:
        return b"!dbg" in self.data

    def _find(self, tokens: list[Span]) -> Span | None:
        pairs = pairwise(tokens)
        return next((Span(a.start, b.end) for a, b in pairs if self._text(a) == b"!dbg"), None)

    def _places(self, location: Span) -> Iterator[Place]:
        node = self._node(location.start + len(b"!dbg"))
        node = self._linked(node, b"var") or node  # a global's is an expression around it
        frame = node
        for _ in range(MOST_STEPS):
            if not node:
                return
            if b"file" not in node and (scope := self._linked(node, b"scope")):
                node = scope
                continue
            name = self._text(self._linked(node, b"file").get(b"filename", Span(0, 0)))
            if name.startswith(b'"'):
                line, column = self._number(frame, b"line"), self._number(frame, b"column")
                yield Place(string_text(name), line, column)
            node = frame = self._linked(frame, b"inlinedAt")

    def _number(self, node: _Fields, name: bytes) -> int:
        text = self._text(node.get(name, Span(0, 0)))
        return int(text) if re.fullmatch(rb"\d{1,10}", text) else 0

    def _linked(self, node: _Fields, name: bytes) -> _Fields:
        return self._node(node[name].start) if name in node else {}

    def _node(self, start: int) -> _Fields:
        """Empty for one that is missing or broken."""
        if start not in self._fields:
            match = _NODE.match(self.data, start)
            if match and match[1]:
                defined = self._definitions.get(match[1])
                is_node = defined and (own := _NODE.match(self.data, defined)) and not own[1]
                self._fields[start] = self._node(defined) if defined and is_node else {}
            else:
                self._fields[start] = self._read(match.end() - 1) if match else {}
        return self._fields[start]

    def _read(self, opening: int) -> _Fields:
        end = self.grammar.group_end(self.data, opening, len(self.data))
        tokens = self.grammar.token_spans(self.data, opening + 1, end - 1)
        triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
        return {self._text(key): value for key, mark, value in triples if self._text(mark) == b":"}

    @cached_property
    def _definitions(self) -> dict[bytes, int]:
        return {match[1]: match.end() for match in _DEFINITION.finditer(self.data) if match[1]}
