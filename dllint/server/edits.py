"""Converts the client's positions and edits to offsets in a document's bytes."""

from typing import NamedTuple

from lsprotocol import types as lsp

from dllint.base.source import Span, characters, decode, encode, line_span

_BLOCK = 4096


class Splice(NamedTuple):
    """One edit: the span that it replaced, and the length of what it put there."""

    span: Span
    length: int

    def moved(self, span: Span) -> Span | None:
        """Return where a span lies after this edit, or None if the edit replaced its start."""
        (start, end), shift = self.span, self.length - (self.span.end - self.span.start)
        if span.start >= end:
            return Span(span.start + shift, span.end + shift)
        if span.start >= start:
            return None
        return span if span.end <= start else Span(span.start, max(span.end, end) + shift)


def as_bytes(text: str) -> bytes:
    return text.encode(errors="replace")  # an editor may hold a lone surrogate


def apply(
    data: bytes, change: lsp.TextDocumentContentChangeEvent, encoding: str
) -> tuple[bytes, Splice]:
    """Return the text after a change, and the part of the text that the change replaced."""
    new = as_bytes(change.text)
    if isinstance(change, lsp.TextDocumentContentChangePartial):
        start = end = offset_of(data, change.range.start, encoding, first=0)
        if change.range.end > change.range.start:  # finding a line takes a pass over the text
            end = offset_of(data, change.range.end, encoding, first=0)
        return data[:start] + new + data[end:], Splice(Span(start, end), len(new))
    start = _shared(data, new)
    tail = _shared(data[start:][::-1], new[start:][::-1])
    return new, Splice(Span(start, len(data) - tail), len(new) - tail - start)


def _shared(one: bytes, other: bytes) -> int:
    """Return the length of the common prefix of two texts."""
    at, end = 0, min(len(one), len(other))
    for step in (_BLOCK, 1):
        while at + step <= end and one[at : at + step] == other[at : at + step]:
            at += step
    return at


def offset_of(data: bytes, position: lsp.Position, encoding: str, *, first: int) -> int:
    """Return the byte offset of a client's position.

    `first` is the offset of the first line's column 0. It is 0 for edits, which count a byte order
    mark, and past that mark for other requests.
    """
    line = line_span(data, position.line + 1)
    if line is None:
        return len(data)
    offset, left = line.start if position.line else first, position.character
    text = data[offset : line.end]
    if text.isascii():
        return offset + min(left, len(text))
    for character in map(encode, decode(text)):
        if left <= 0:
            break
        offset, left = offset + len(character), left - units(character, encoding)
    return offset


def units(text: bytes, encoding: str) -> int:
    """Return the length of the text in the client's units: bytes, UTF-16 units or code points."""
    if encoding == lsp.PositionEncodingKind.Utf8 or text.isascii():
        return len(text)
    if encoding == lsp.PositionEncodingKind.Utf32:
        return characters(text)
    return len(decode(text).encode("utf-16-le", "surrogatepass")) // 2
