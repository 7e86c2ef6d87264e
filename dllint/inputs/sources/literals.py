"""Reads one string literal: undoes its escapes, and knows how to write text into it."""

import re
from functools import cache, partial
from typing import NamedTuple

from dllint.base.source import Span, decode, encode
from dllint.inputs.embedded import CopiedRun, Piece
from dllint.inputs.sources.syntax import LiteralSyntax
from dllint.syntax.word_search import may_hold_layout

_LONGEST_MAPPED = 2**16  # a longer literal with no layout is not worth a run for each escape
_NAMED = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))


class Literal(NamedTuple):
    """A string literal that was read. `runs` is its text, or None if values are filled into it."""

    end: int
    runs: list[CopiedRun] | None


@cache
def opening(forms: tuple[LiteralSyntax, ...]) -> re.Pattern[bytes]:
    """Return a pattern that matches the start of a literal in any of these forms."""
    return re.compile(b"|".join(form.opener for form in forms))


def read_literal(data: bytes, start: int, forms: tuple[LiteralSyntax, ...]) -> Literal | None:
    """Read the literal that starts at `start`, or return None if it is never closed."""
    form, opener = next(
        (candidate, match)
        for candidate in forms
        if (match := re.compile(candidate.opener).match(data, start))
    )
    if not (closer := _closer(data, opener, form)):
        return None
    piece = Piece(start, partial(_spelled, form, decode(closer[0].rstrip(b"sv"))))
    runs, position, end = [], opener.end(), closer.start()
    if form.escape and end - position > _LONGEST_MAPPED and not may_hold_layout(data[position:end]):
        text, span = bytearray(), Span(position, end)
        named = re.compile(rb"(?!\\[x0-7])(?:%s)" % form.escape)  # numbered bytes are only data
        for escape in named.finditer(data, position, end):
            text += data[position : escape.start()] + _meaning(escape[0])
            position = escape.end()
        text += data[position:end]
        has_hole = form.hole is not None and bool(re.search(form.hole, text))
        return Literal(closer.end(), None if has_hole else [CopiedRun(bytes(text), span)])
    for escape in re.compile(form.escape).finditer(data, position, end) if form.escape else ():
        runs.append(
            CopiedRun(data[position : escape.start()], Span(position, escape.start()), piece)
        )
        runs.append(CopiedRun(_meaning(escape[0]), Span(*escape.span()), piece))
        position = escape.end()
    if position == end and runs and runs[-1].text == b"\0":  # a final NUL only ends a C string
        runs.pop()
    else:
        runs.append(CopiedRun(data[position:end], Span(position, end), piece))
    has_hole = form.hole is not None and any(re.search(form.hole, run.text) for run in runs[::2])
    return Literal(closer.end(), None if has_hole else runs)


def _closer(data: bytes, opener: re.Match[bytes], form: LiteralSyntax) -> re.Match[bytes] | None:
    """Find the quote that closes a literal, or return None if the line or the file ends first.

    This searches from stop to stop, since one pattern for the whole literal would keep a state for
    each of its characters.
    """
    closer = form.closer.replace(rb"\1", re.escape(opener[1])) if opener.lastindex else form.closer
    stops = [
        b"(?P<closer>%s)" % closer,
        rb"(?:\\(?:\r\n|[\w\W])[^\\\r\n\"'`${]*){1,999}"
        if form.escape or form.skips_quotes
        else None,
        form.field,
        None if form.spans_lines else rb"(?P<unclosed>[\r\n])",
    ]
    for stop in re.compile(b"|".join(filter(None, stops))).finditer(data, opener.end()):
        if stop.lastgroup:
            return stop if stop.lastgroup == "closer" else None
    return None


def _meaning(escape: bytes) -> bytes:
    """Return the bytes that one escape sequence stands for."""
    kind, digits = escape[1:2], escape[2:].strip(b"{}")
    if kind in b"\r\n":
        return b""
    if kind in b"01234567":
        return bytes([int(escape[1:], 8) % 256])
    if kind == b"x" and digits:
        return bytes([int(digits, 16) % 256])
    if kind in b"uU" and digits:
        return chr(min(int(digits, 16), 0x10FFFF)).encode("utf-8", "replace")
    return bytes([_NAMED.get(kind[0], kind[0])])


def _spelled(form: LiteralSyntax, closer: str, text: str) -> str | None:
    """Return `text` as it must be written inside this literal, or None if it cannot be."""
    if form.hole is not None and re.search(form.hole + rb"|\}", encode(text)):
        return None
    if not closer:  # an unquoted argument
        return text if re.fullmatch(r"[\w:.-]*", text) else None
    if form.escape and re.fullmatch(form.escape, rb"\n"):
        text = text.replace("\\", "\\\\")
        text = text.replace(closer[0], f"\\{closer[0]}") if closer in text else text
        return text if form.spans_lines else text.replace("\r", "\\r").replace("\n", "\\n")
    return None if closer in text or ("\n" in text and not form.spans_lines) else text
