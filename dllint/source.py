"""A file's bytes, spans as offsets, and lines and columns on demand."""

from codecs import BOM_UTF8
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Span(NamedTuple):
    """Byte offsets into a file; `end` is exclusive."""

    start: int
    end: int

    def covers(self, offset: int) -> bool:
        return self.start <= offset < self.end


@dataclass(frozen=True, slots=True)
class Position:
    """`line` and `column` count characters from 1; `offset` counts bytes from 0."""

    line: int
    column: int
    offset: int


def decode(data: bytes) -> str:
    """Text in which each stray byte is one character, and survives being encoded again."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def text_start(data: bytes) -> int:
    return len(BOM_UTF8) if data.startswith(BOM_UTF8) else 0


def line_start(data: bytes, offset: int, floor: int = 0) -> int:
    """Where the line holding `offset` starts, looking no further back than `floor`."""
    start = max(data.rfind(b"\n", floor, offset) + 1, floor)
    return max(data.rfind(b"\r", start, offset) + 1, start)


def locate(data: bytes, offsets: Iterable[int], *, utf16: bool = False) -> dict[int, Position]:
    """The position of each offset. One sweep, so that many findings on one line stay cheap."""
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
        column += _length(data[start:offset], utf16)
        previous = max(offset, previous)
        positions[offset] = Position(line, column, offset)
    return positions


def _length(data: bytes, utf16: bool) -> int:
    if data.isascii():
        return len(data)
    text = decode(data)
    return len(text.encode("utf-16-le", "surrogatepass")) // 2 if utf16 else len(text)
