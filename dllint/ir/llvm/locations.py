"""Reads the `!dbg` of an instruction, a function or a global."""

import re
from functools import cached_property
from itertools import pairwise
from typing import Any

from dllint.base.literals import string_text
from dllint.base.source import Span
from dllint.ir.locations import Locations, abridged
from dllint.ir.origins import Place, source_path
from dllint.syntax.llvm_scanning import COMMENT, STRING, TRIVIA

_DEFINITION = re.compile(rb"%s|%s|(!\d+)%s=" % (STRING, COMMENT, TRIVIA))
# A reference to a node, or one that is written in place, up to its parenthesis.
_NODE = re.compile(rb"%s(?:(!\d+)|(?:distinct\b%s)?!DI\w+%s\()" % (TRIVIA, TRIVIA, TRIVIA))
_DEEPEST_SCOPE = 500
_Fields = dict[bytes, Span]  # the first token of each value


class LlvmLocations(Locations):
    """Follows a `!dbg` through its `inlinedAt` chain to files, lines and columns."""

    def __init__(self, reader: Any) -> None:
        super().__init__(reader)
        self._fields: dict[int, _Fields] = {}
        self._known: dict[int, list[Place]] = {}  # by the `id` of a node's fields

    @cached_property
    def may_exist(self) -> bool:
        return b"!dbg" in self.data

    def _find(self, tokens: list[Span]) -> Span | None:
        pairs = pairwise(tokens)
        return next((Span(a.start, b.end) for a, b in pairs if self._text(a) == b"!dbg"), None)

    def _places(self, location: Span) -> list[Place]:
        frame = self._node(location.start + len(b"!dbg"))
        frame = self._linked(frame, b"var") or frame  # A global's is an expression around it.
        chain: dict[int, _Fields] = {}
        while frame and id(frame) not in self._known and id(frame) not in chain:
            chain[id(frame)], frame = frame, self._linked(frame, b"inlinedAt")
        places = self._known.get(id(frame), []) if frame else []
        for key, frame in reversed(chain.items()):
            line, column = self._number(frame, b"line"), self._number(frame, b"column")
            own = [Place(file, line, column)] if (file := self._file(frame)) is not None else []
            places = self._known[key] = abridged([*own, *places])
        return places

    def _file(self, node: _Fields) -> str | None:
        """Return the path of the file that a node, or the nearest scope around it, names."""
        for _ in range(_DEEPEST_SCOPE):
            if b"file" in node or not (scope := self._linked(node, b"scope")):
                break
            node = scope
        file = self._linked(node, b"file")
        name, folder = (
            self._text(file.get(key, Span(0, 0))) for key in (b"filename", b"directory")
        )
        if not name.startswith(b'"'):
            return None
        return source_path(string_text(folder), string_text(name))

    def _number(self, node: _Fields, name: bytes) -> int:
        text = self._text(node.get(name, Span(0, 0)))
        return int(text) if re.fullmatch(rb"\d{1,10}", text) else 0

    def _linked(self, node: _Fields, name: bytes) -> _Fields:
        return self._node(node[name].start) if name in node else {}

    def _node(self, start: int) -> _Fields:
        """Return the fields of the node that is named or written at an offset, if it is whole."""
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
