"""Splits an attribute dictionary into names and unparsed values."""

import re
from typing import NamedTuple

from dllint.base.literals import string_text
from dllint.base.source import Span, decode
from dllint.base.wording import clip
from dllint.syntax import scanning
from dllint.syntax.blocks import Block

_NAME = re.compile(rb"[A-Za-z_][\w$.]*|" + scanning.STRING)
_VALUE_TOKEN = re.compile(rb'[-=]>|[<>]=|//|\\.|[#"<>()\[\]{},]')


class Attribute(NamedTuple):
    """One `name = value` of a dictionary. The value of a bare name is empty."""

    name: str
    name_span: Span
    value_span: Span
    block: Block

    @property
    def span(self) -> Span:
        return Span(self.name_span.start, self.value_span.end)

    @property
    def is_bare(self) -> bool:
        return self.value_span.start == self.name_span.end


def split(data: bytes, block: Block, known_ends: dict[int, int]) -> list[Attribute]:
    """Return the attributes of a block.

    `known_ends` lets the scan jump what the skimmer measured.
    """
    attributes = []
    position = scanning.skip_trivia(data, block.start + 1)
    while name := _NAME.match(data, position, block.end):
        position = scanning.skip_trivia(data, name.end())
        value = Span(name.end(), name.end())
        if data.startswith(b"=", position):
            start = min(scanning.skip_trivia(data, position + 1), block.end)
            value, position = _value(data, start, block.end, known_ends)
        text = string_text(name[0]) if name[0].startswith(b'"') else name[0].decode()
        attributes.append(Attribute(text, Span(*name.span()), value, block))
        if not data.startswith(b",", position):
            break
        position = scanning.skip_trivia(data, position + 1)
    return attributes


def _value(data: bytes, start: int, end: int, known_ends: dict[int, int]) -> tuple[Span, int]:
    """Return a value's span without trailing comments, and the offset of the separator after it."""
    position = last = start
    depth = braces = 0
    while match := _VALUE_TOKEN.search(data, position, end):
        token, at = match[0], match.start()
        if code := data[position:at].rstrip():
            last = position + len(code)
        if (token == b"," and depth <= 0) or (token == b"}" and braces == 0):
            return Span(start, last), at
        position = match.end()
        if at in known_ends:
            position = known_ends[at]
        elif token == b'"':
            position = scanning.string_end(data, at)
        elif token == b"//" and scanning.is_comment(data, at, start):
            position = scanning.line_end(data, at)
            continue
        elif token in b"<([{":
            depth, braces = depth + 1, braces + (token == b"{")
        elif token in b">)]}":
            depth, braces = depth - 1, braces - (token == b"}")
        last = min(position, end)
    return Span(start, max(last, position + len(data[position:end].rstrip()))), end


def end_of_attributes(data: bytes, opening: int, attributes: list[Attribute]) -> Span | None:
    """Return what follows a dictionary's last attribute, unless that is its closing brace."""
    end = scanning.skip_trivia(data, attributes[-1].value_span.end if attributes else opening + 1)
    return (
        None if data.startswith(b"}", end) else Span(min(end, len(data)), min(end + 1, len(data)))
    )


def value_excerpt(data: bytes, attribute: Attribute) -> str:
    """Return the start of an attribute's value, whatever its kind, for a message."""
    first = re.compile(scanning.STRING + rb"|[^\s<\[{(]*[<\[{(]?")
    start, end = attribute.value_span
    text = decode(data[start : scanning.match_end(first, data, start, min(end, start + 200))])
    return clip(f"{text}..." if text.endswith((*"<[{(",)) else text, 60) or "no value"


def first_fault(data: bytes, block: Block, attributes: list[Attribute]) -> Span | None:
    """Return where a dictionary stops being a list of `name = value`, if it does before its end."""
    expected = scanning.skip_trivia(data, block.start + 1)
    for attribute in attributes:
        start, end = attribute.value_span
        if not attribute.is_bare and start == end:
            return Span(start, min(start + 1, len(data)))
        if not attribute.is_bare and (stray := _stray_closer(data, start, end)):
            return stray
        expected = scanning.skip_trivia(data, end)
    return None if data.startswith(b"}", expected) else Span(expected, min(expected + 1, len(data)))


def _stray_closer(data: bytes, start: int, end: int) -> Span | None:
    after = scanning.skip_trivia(data, scanning.value_end(data, start, end))
    return Span(after, after + 1) if after < end and data[after] in b">)]" else None
