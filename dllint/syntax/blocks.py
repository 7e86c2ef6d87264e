"""Pairs of braces, and the ops that own them.

Ops are never parsed. One starts at a dotted word, a quoted name before `(`, a word after
`%result =` or a known bare word, and owns every brace until the next one starts.
"""

import re
from collections.abc import Iterator
from enum import Enum
from functools import cached_property

from dllint.base.source import Span
from dllint.syntax.op_starts import DOTTED_NAME, GENERIC_START, SHORT_NAMES
from dllint.syntax.scanning import COMMENT, STRING, TRIVIA, code_before

# Text without braces, long strings, or a `//` that might lie inside a dialect's attribute.
FLAT_TEXT = (
    rb'(?>[^"{}/\\]{1,1024}[\w$.]*)'
    rb'|"(?>[^"\\\n\r]{0,512}(?:\\.[^"\\\n\r]{0,512}){0,64})"'
    rb"|//(?:(?<=\s\s//)|(?<=\n//)|(?=[^>\n\r]*[\n\r]))(?>[^\n\r]*)[\n\r]"
    rb"|/(?=[^/])|\\."
)
_LEAF_BRACES = rb"\{(?>(?:%s){0,64})\}" % FLAT_TEXT
NESTED_BRACES = rb"\{(?>(?:%s|%s){0,64})\}" % (FLAT_TEXT, _LEAF_BRACES)

_STATEMENT_TOKEN = re.compile(
    rb"%(generic)s"
    rb"|(?P<alias>[#!][\w$.-]+)(?=%(trivia)s=)"
    rb"|%%[\w$.:#-]+%(trivia)s=%(trivia)s(?P<result>[A-Za-z_][\w$.]*)"
    rb"|(?P<bare>%(dotted)s|(?:module|func|return|call)\b(?!\s*=))"
    rb"|(?P<bracket>[(){}])|@?%(string)s|%(comment)s|\\.|[#!@%%^]?[\w$.]+"
    % {
        b"trivia": TRIVIA,
        b"string": STRING,
        b"comment": COMMENT,
        b"generic": GENERIC_START,
        b"dotted": DOTTED_NAME,
    }
)
_DICTIONARY_START = re.compile(rb"\{%s(?:[A-Za-z_][\w$.]*|%s)%s[=,}]" % (TRIVIA, STRING, TRIVIA))
_LOOKAHEAD = 4096  # past any comments between a name and what follows it
_BARE_OPS = {**SHORT_NAMES, b"func": "func.func"}  # MLIR once printed a function so.


class Role(Enum):
    """What a pair of braces is to its op."""

    REGION = "region"
    ATTRIBUTES = "attributes"
    PROPERTIES = "properties"
    ARGUMENT = "argument"
    EMBEDDED = "embedded"  # a dictionary inside some attribute


class Owner:
    """An op, known only by its name and its braces."""

    def __init__(self, name: str, span: Span, is_generic: bool) -> None:
        self.name, self.span, self.is_generic = name, span, is_generic
        self.blocks: list[Block] = []


class Block:
    """A pair of braces, or the top level of a unit."""

    def __init__(self, start: int, end: int, parent: "Block | None") -> None:
        self.start, self.end, self.parent = start, end, parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.stretches: list[tuple[int, int]] = []  # the skimmed text directly inside
        self.wants_braces = False
        self.kept = False
        self.owner: Owner | None = None
        self.role = Role.REGION
        self._stretches_read = 0
        self._op: Owner | None = None
        self._in_alias = False
        self._parentheses = 0

    @cached_property
    def inside(self) -> Span:
        return Span(self.start + 1, self.end)

    def current_op(self, data: bytes) -> Owner | None:
        """Return the op in progress at the end of the stretches so far."""
        unread = self.stretches[self._stretches_read :]
        self._stretches_read = len(self.stretches)
        opened = 0
        for stretch in reversed(unread):
            for token in reversed(list(statement_tokens(data, *stretch))):
                if token.lastgroup == "bracket":
                    opened += 1 if token[0] == b"(" else -1
                    continue
                self._in_alias = token.lastgroup == "alias"
                self._op = None if self._in_alias else _op_at(token)
                self._parentheses = opened
                return self._op
        self._parentheses += opened
        return self._op

    def keep(self, data: bytes) -> None:
        """Settle this block's owner and role. It must be called while the block is still open."""
        assert self.parent
        self.kept = True
        self.owner = self.parent.current_op(data)
        self.role = self._role(data, self.parent)
        if self.owner:
            self.owner.blocks.append(self)

    def _role(self, data: bytes, parent: "Block") -> Role:
        """Return what this pair of braces is to its op, going by the text around the first."""
        if parent.role is not Role.REGION or parent._in_alias:
            return Role.EMBEDDED
        before = code_before(data, self.start)
        if before.endswith(b"attributes"):
            return Role.ATTRIBUTES
        if not _DICTIONARY_START.match(data, self.start):
            return Role.REGION
        if before.endswith(b"<") and self.owner and self.owner.is_generic:
            return Role.PROPERTIES
        if before.endswith((b"=", b",", b"<", b"[", b":")):
            return Role.EMBEDDED
        return Role.ARGUMENT if parent._parentheses > 0 else Role.ATTRIBUTES


def statement_tokens(data: bytes, start: int, end: int) -> Iterator[re.Match[bytes]]:
    """Yield the op names, alias definitions and parentheses of a stretch, outside its braces."""
    depth = 0
    for token in _STATEMENT_TOKEN.finditer(data, start, end + _LOOKAHEAD):
        if token.start() >= end:
            break
        if token.lastgroup:
            if token[0] in (b"{", b"}"):
                depth += 1 if token[0] == b"{" else -1
            elif depth == 0:
                yield token


def _op_at(token: re.Match[bytes]) -> Owner:
    kind = token.lastgroup or 0
    name = token[kind]
    span = Span(*token.span(0 if kind == "quoted" else kind))
    return Owner(_BARE_OPS.get(name) or name.decode(), span, is_generic=kind == "quoted")
