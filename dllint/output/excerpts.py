"""Quotes source lines, clipped around a span, since a compiler's header can be one huge line."""

import unicodedata

from dllint.base.source import decode, encode, line_start, text_start
from dllint.base.wording import printable
from dllint.check.diagnostics import Fix

_WIDTH = 110
_CONTEXT = 30
_WINDOW = 8 * _WIDTH  # bytes: enough for that many characters, whatever their encoding


def excerpt(data: bytes, start: int, end: int) -> tuple[str, int, int]:
    """Return the text to show, and the screen column and width of the span within it."""
    first = line_start(data, start, max(start - _WINDOW, text_start(data)))
    rest = data[start : start + _WINDOW]
    rest = next(iter(rest.splitlines()), b"")
    before, marked, after = map(
        _shown, (data[first:start], rest[: end - start], rest[end - start :])
    )
    if len(before + marked + after) > _WIDTH:
        if len(marked) > _WIDTH - _CONTEXT:
            marked, after = marked[: _WIDTH - _CONTEXT], "..."
        room = _WIDTH - len(marked)
        kept_before = min(len(before), max(room // 2, room - len(after)))
        if kept_before < len(before):
            before = "..." + before[len(before) - kept_before + 3 :]
        if len(after) > room - len(before):
            after = after[: room - len(before) - 3] + "..."
    return (before + marked + after).rstrip(), _columns(before), max(_columns(marked), 1)


def preview(data: bytes, fix: Fix) -> str:
    """Return the line of a fix's first edit as it would be afterwards, or "" for a deletion."""
    start = fix.edits[0].start.offset
    position = line_start(data, start, max(start - _WINDOW, text_start(data)))
    fixed, lead, changed_to = b"", start - position, 0
    for edit in fix.edits:
        if edit.start.line > fix.edits[0].end.line or edit.start.offset > start + _WINDOW:
            break
        fixed += data[position : edit.start.offset] + encode(edit.text)
        position, changed_to = edit.end.offset, len(fixed)
    text = excerpt(fixed + data[position : position + _WINDOW], lead, changed_to)[0]
    return text if any(edit.text for edit in fix.edits) else ""


def _shown(text: bytes) -> str:
    return printable(decode(text).replace("\t", "    "))


def _columns(text: str) -> int:
    """Return how many columns a terminal needs for the text."""
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))
