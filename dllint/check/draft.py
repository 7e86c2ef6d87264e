"""A file's text as fixes change it. It knows the lines they touched, so a diff is linear."""

import re
from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from dllint.base.source import Span, encode
from dllint.lint.findings import Edit, Fix

_CONTEXT_LINES = 3


class _Lines(NamedTuple):
    """Some whole lines of the original, and what has become of them."""

    old: bytes
    new: bytes


class Draft:
    """A file's text as fixes change it."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._pieces = [_Lines(data, data)]

    def apply(self, edits: Sequence[Edit]) -> None:
        """Apply edits that do not overlap."""
        pending = sorted(edits, key=lambda edit: edit.location, reverse=True)
        lines = [line for piece in self._pieces for line in _cut(piece)] if pending else []
        ends = accumulate(len(line.new) for line in lines)
        self._pieces, start, group = [] if pending else self._pieces, 0, []
        inside: list[Edit] = []
        for index, (line, end) in enumerate(zip(lines, ends, strict=True)):
            group.append(line)
            is_last = index == len(lines) - 1
            while pending and (pending[-1].location.start < end or is_last):
                inside.append(pending.pop())
            if (
                is_last or not inside or inside[-1].location.end < end
            ):  # else it takes the line break
                old = b"".join(member.old for member in group)
                self._pieces.append(_Lines(old, changed(self.data, Span(start, end), inside)))
                start, group, inside = end, [], []
        self.data = b"".join(piece.new for piece in self._pieces)

    def diff(self, path: str) -> bytes:
        """Return the changes so far as a unified diff."""
        rows = [row for piece in self._pieces for row in _rows(piece)]
        touched = [index for index, row in enumerate(rows) if row[:1] != b" "]
        if not touched:
            return b""
        old_lines = [0, *accumulate(row[:1] != b"+" for row in rows)]
        new_lines = [0, *accumulate(row[:1] != b"-" for row in rows)]
        name = _header_name(path)
        output = [b"--- %s\n+++ %s\n" % (name, name)]
        for start, end in _hunks(touched, len(rows)):
            old, new = (_range(numbers[start], numbers[end]) for numbers in (old_lines, new_lines))
            output += [b"@@ -%s +%s @@\n" % (old, new), *rows[start:end]]
        return b"".join(
            row if row.endswith(b"\n") else row + b"\n\\ No newline at end of file\n"
            for row in output
        )


def disjoint(fixes: list[Fix]) -> list[Fix]:
    """Return the fixes that can be applied together. Of two that overlap, the first is kept."""
    chosen: list[Fix] = []
    taken: list[Span] = []
    for fix in fixes:
        if not any(_collides(edit.location, taken) for edit in fix.edits):
            chosen.append(fix)
            for edit in fix.edits:
                insort(taken, edit.location)
    return chosen


def _collides(span: Span, taken: list[Span]) -> bool:
    index = bisect_left(taken, span)
    for other in taken[max(index - 1, 0) : index + 1]:
        shared = min(span.end, other.end) - max(span.start, other.start)
        is_insertion = span.start == span.end or other.start == other.end
        if shared > 0 or (shared == 0 and is_insertion):
            return True
    return False


def _lines(text: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", text)


def _cut(piece: _Lines) -> list[_Lines]:
    return [_Lines(line, line) for line in _lines(piece.old)] if piece.old == piece.new else [piece]


def changed(data: bytes, span: Span, edits: list[Edit]) -> bytes:
    """Return the text of a span with some sorted edits applied."""
    pieces, position = [], span.start
    for (start, end), text in edits:
        pieces += [data[position:start], encode(text)]
        position = end
    return b"".join([*pieces, data[position : span.end]])


def _rows(piece: _Lines) -> list[bytes]:
    if piece.old == piece.new:
        return [b" " + line for line in _lines(piece.old)]
    return [b"-" + line for line in _lines(piece.old)] + [b"+" + line for line in _lines(piece.new)]


def _hunks(touched: list[int], total: int) -> Iterator[tuple[int, int]]:
    """Yield the first and the last row of each hunk, given the rows that changed."""
    first = last = touched[0]
    for index in [*touched, total + 3 * _CONTEXT_LINES]:
        if index - last > 2 * _CONTEXT_LINES + 1:
            yield max(first - _CONTEXT_LINES, 0), min(last + _CONTEXT_LINES + 1, total)
            first = index
        last = index


def _range(before: int, through: int) -> bytes:
    length = through - before
    return b"%d" % through if length == 1 else b"%d,%d" % (before + 1 if length else before, length)


def _header_name(path: str) -> bytes:
    """Return a path as `patch` reads it, which stops at a space unless a tab or quotes follow."""
    name = encode(path)
    if path.isprintable() and '"' not in path and path == path.strip():
        return name + b"\t" if " " in path else name
    return b'"%s"' % re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03o" % byte[0][0], name)
