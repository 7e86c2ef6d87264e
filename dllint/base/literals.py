"""Turns the string and integer literals of MLIR and LLVM IR into Python values."""

import re

from dllint.base import limits
from dllint.base.source import decode

_ESCAPE = rb'\\([0-9A-Fa-f]{2}|["\\nt])'
_NAMED_ESCAPES = {b"n": b"\n", b"t": b"\t", b'"': b'"', b"\\": b"\\"}


def string_text(literal: bytes) -> str:
    """Return the text of a string literal, without its quotes and with its escapes resolved."""
    body = literal[1:-1]
    if b"\\" in body:
        body = re.sub(_ESCAPE, _unescape, body)
    return decode(body)


def _unescape(match: re.Match[bytes]) -> bytes:
    return _NAMED_ESCAPES.get(match[1]) or bytes.fromhex(match[1].decode())


def unknown_escape(literal: bytes) -> int | None:
    """Return the offset of the first escape that MLIR does not know, or None."""
    if b"\\" not in literal:
        return None
    escapes = re.finditer(_ESCAPE + rb"|\\", literal)
    return next((match.start() for match in escapes if not match[1]), None)


def integer(digits: str) -> int:
    """Return the value of a decimal or hexadecimal literal, or raise `LimitError`."""
    limits.require("number length", len(digits))
    return int(digits, 16 if "x" in digits else 10)
