"""Finds symbols in IR text. `@f`, `@"f"` and `sym_name = "f"` are all the name `f` here."""

import re
from collections.abc import Iterator

from dllint.base.literals import string_text
from dllint.base.source import Span, decode
from dllint.base.wording import quote
from dllint.syntax import scanning
from dllint.syntax.scanning import COMMENT, STRING, SYMBOL, TRIVIA

_CUSTOM, _GENERIC = rb"@(%s)" % SYMBOL, rb"sym_name\s*=\s*(%s)" % STRING
_NEXT = re.compile(TRIVIA + _CUSTOM)
_AFTER_KEYWORDS = re.compile(rb"(?:%s\w+\b){0,4}%s%s" % (TRIVIA, TRIVIA, _CUSTOM))
_PROPERTY = re.compile(rb"[^{]*<\{[^\n]*?\b%s" % _GENERIC)
# A function or a global of any dialect, and the same in LLVM IR. One group holds the symbol.
_DEFINITION = rb'(?:func|global)\b[\w" \t]{0,200}%s|%s|define [^@\n]{0,999}%s\(|%s =' % (
    _CUSTOM,
    _GENERIC,
    _CUSTOM,
    _CUSTOM,
)


def reference(name: str) -> str:
    """Return a name as MLIR prints it: after an `@`, and in quotes if it needs them."""
    return f"@{name if re.fullmatch(r'[A-Za-z0-9_$.-]+', name) else quote(name)}"


def split_reference(text: str) -> list[str]:
    """Return the names in a reference such as `@outer::@"inner"`. Each `@` may be left out."""
    parts = re.findall(r'@?("(?:[^"\\]|\\.)*"|(?:[^:]|:(?!:))+)(?:::|\Z)', text)
    return [_name(part.encode(errors="surrogateescape")) for part in parts]


def name_at(data: bytes, position: int) -> str | None:
    """Return the symbol that comes next after an offset, if one does."""
    match = _NEXT.match(data, position)
    return _name(match[1]) if match else None


def skip_symbol(data: bytes, position: int, end: int) -> int:
    """Return the offset of the next code, past a symbol if one comes first."""
    return scanning.skip_trivia(data, scanning.match_end(_NEXT, data, position, end))


def name_of_op(data: bytes, name_end: int, end: int) -> str | None:
    """Return the symbol of an op of any dialect, given where its name ends and where it does."""
    match = _AFTER_KEYWORDS.match(data, name_end, end) or _PROPERTY.match(data, name_end, end)
    return _name(match[1]) if match else None


def first_name(data: bytes, within: Span) -> str | None:
    """Return the first symbol that some text mentions or defines."""
    matches = scanning.search_code(re.compile(_CUSTOM + b"|" + _GENERIC), data, within)
    return next((_name(match[1] or match[2]) for match in matches), None)


def definitions(data: bytes) -> Iterator[tuple[str, int]]:
    """Yield the name and the offset of each function and each global, of any dialect."""
    for match in scanning.search_code(re.compile(_DEFINITION), data, Span(0, len(data))):
        yield _name(match[match.lastindex or 0]), match.start()


def names_in(data: bytes, ranges: list[Span]) -> set[str]:
    """Return every symbol that some ranges mention or define, outside their comments."""
    found: set[bytes] = set()
    for span in ranges:
        # A pattern that starts with one plain word is several times as quick.
        patterns = [_CUSTOM, _GENERIC]
        if data.find(b"//", *span) >= 0:
            patterns = [rb"%s|%s|%s" % (pattern, STRING, COMMENT) for pattern in patterns]
        for pattern in patterns:
            found.update(re.compile(pattern).findall(data, *span))
    return {_name(symbol) for symbol in found if symbol}


def _name(symbol: bytes) -> str:
    return string_text(symbol) if symbol.startswith(b'"') else decode(symbol)
