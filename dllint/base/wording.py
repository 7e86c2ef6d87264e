"""Wording helpers for messages that hold users' text."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_LONGEST_QUOTE = 120


def printable(text: str) -> str:
    """Return the text with its line breaks, terminal escapes and invalid bytes as hex escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _escaped(char) for char in text)


def _escaped(char: str) -> str:
    errors = "surrogateescape" if "\udc80" <= char <= "\udcff" else "surrogatepass"
    return "".join(f"\\{byte:02X}" for byte in char.encode("utf-8", errors))


def clip(text: str, longest: int = _LONGEST_QUOTE) -> str:
    """Return the text, cut short with an ellipsis if it is longer than `longest`."""
    return text if len(text) <= longest else f"{text[: longest - 3]}..."


def quote(text: str) -> str:
    """Return the text as an MLIR string literal."""
    return '"' + printable(text.replace("\\", "\\\\").replace('"', "\\22")) + '"'


def count(number: int, noun: str) -> str:
    """Return the number with its noun, such as "1 byte" or "4 bytes"."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def series(words: Iterable[str], conjunction: str = "and") -> str:
    """Join words as prose does: "a, b and c"."""
    *first, last = words
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def place(path: str, line: int, column: int) -> str:
    """Return `path:line:column:`, which starts a line of the concise format."""
    shown = printable(path)
    if shown.lstrip().startswith("::"):  # a CI runner would obey such a line
        shown = f"./{shown}"
    return f"{shown}:{line}:{column}:"
