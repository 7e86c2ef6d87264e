"""Spans of a file as byte offsets, and their conversion to lines and columns."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple


class Span(NamedTuple):
    """A range of a file, as byte offsets. `end` is exclusive."""

    start: int
    end: int

    def covers(self, offset: int) -> bool:
        return self.start <= offset < self.end


@dataclass(frozen=True, slots=True)
class Position:
    """A place in a file. `line` and `column` count from 1, and `offset` counts bytes from 0.

    A column counts characters, not bytes.
    """

    line: int
    column: int
    offset: int


def decode(data: bytes) -> str:
    """Decode UTF-8. Each invalid byte becomes one character, which `encode` turns back."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def text_start(data: bytes) -> int:
    """Return the offset of the first character, which is past any byte order mark."""
    return len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0


def line_start(data: bytes, offset: int, floor: int = 0) -> int:
    """Return the start of the line that holds `offset`, looking no further back than `floor`."""
    start = max(data.rfind(b"\n", floor, offset) + 1, floor)
    return max(data.rfind(b"\r", start, offset) + 1, start)


def characters(data: bytes) -> int:
    """Return the number of characters in these bytes."""
    return len(data) if data.isascii() else len(decode(data))


def locate(
    data: bytes, offsets: Iterable[int], width: Callable[[bytes], int] = characters
) -> dict[int, Position]:
    """Return the position of each offset. `width` says how many columns some bytes take.

    The file is swept once for all offsets, so that many findings on one long line stay cheap.
    """
    positions = {}
    line, column, previous = 1, 1, text_start(data)
    for offset in sorted(set(offsets)):
        start = line_start(data, offset, previous)
        if start > previous:
            line += data.count(b"\n", previous, start)
            if data.find(b"\r", previous, start) >= 0:
                line += data.count(b"\r", previous, start)
                line -= data.count(b"\r\n", max(previous - 1, 0), start)
            elif data[previous - 1 : previous + 1] == b"\r\n":
                line -= 1
            column = 1
        column += width(data[start:offset])
        previous = max(offset, previous)
        positions[offset] = Position(line, column, offset)
    return positions


def line_span(data: bytes, line: int) -> Span | None:
    """Return the span of a line, counted from 1, without its break. None means there is none."""
    lines = re.compile(rb"([^\r\n]*)(?:\r\n?|\n|\Z)").finditer(data, text_start(data))
    match = next(islice(lines, line - 1, None), None) if 0 < line <= len(data) + 1 else None
    return Span(*match.span(1)) if match else None
