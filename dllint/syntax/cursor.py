"""Finds the type or the alias that stands at an offset, for the editor's hover."""

import re

from dllint.base.source import Span, line_start
from dllint.syntax import llvm_scanning, scanning

_DIMENSIONS = re.compile(rb"(?:\d*x)+(?=[a-z])")  # the `4x8x` before a vector's element type
_TYPE_NAME = re.compile(rb"!?[\w$.]+")
_LLVM_WORD = re.compile(rb';.*|[%%@!]%s|"[^"]*"|\w+' % llvm_scanning.NAME)
_ALIAS = re.compile(b"[#!]" + scanning.ALIAS_NAME)


def mlir_type_span(data: bytes, offset: int, limit: int) -> Span | None:
    """Return the word at `offset` with its `<...>`, unless it surely is no type.

    The names of values, symbols, attributes and blocks are no types, and neither is text in a
    string or a comment. A type must end before `limit`.
    """
    offset += data.startswith(b"!", offset)
    floor = line_start(data, offset)
    start = scanning.word_start(data, offset, floor)
    if data.endswith(b"!", 0, start):
        start -= 1
    elif data.endswith((b"%", b"@", b"#", b"^"), 0, start):
        return None
    start = scanning.match_end(_DIMENSIONS, data, start, len(data))
    end = scanning.match_end(_TYPE_NAME, data, start, len(data))
    if end == start or not list(scanning.in_code(data, [start], floor)):
        return None
    if data.startswith(b"<", end):
        end = scanning.brackets_end(data, end, limit)[0]
    return Span(start, end)


def llvm_word_span(data: bytes, offset: int) -> Span | None:
    """Return the word of LLVM IR at `offset`. A whole string or comment counts as one word."""
    line = line_start(data, offset), scanning.line_end(data, offset)
    spans = (Span(*word.span()) for word in _LLVM_WORD.finditer(data, *line))
    return next((span for span in spans if span.covers(offset)), None)


def alias_mentions(data: bytes, within: Span) -> dict[str, list[int]]:
    """Return the offsets at which each alias is named, by its name with the `#` or `!`."""
    mentions: dict[str, list[int]] = {}
    for match in scanning.search_code(_ALIAS, data, within):
        mentions.setdefault(match[0].decode(), []).append(match.start())
    return mentions
