"""Blanks the rows of long tables that lie far from any layout, so that they are never lexed."""

import re
from functools import reduce

from dllint.syntax.word_search import layout_hints

_MARGIN = 4096  # in bytes, on each side of a layout
_SHORTEST = 2048
# A row closes all that it opens, so the lexer is in the same state after it.
_PLAIN = (
    rb"""[\w\s.+\-|&*<>=:~]+|"(?:[^"\\\n]|\\.){0,999}"|'(?:[^\\\n']|\\.){0,99}'"""
    rb"|/\*.*?\*/|(?://|# ).*"
)
_GROUP = rb"[(\[{](?>%s|,){0,200}[)\]}]"
_NESTED = reduce(lambda inner, _: _GROUP % (_PLAIN + b"|" + inner), range(2), _GROUP % _PLAIN)
_ROW = rb",(?>%s|%s){1,50}(?=,)" % (_PLAIN, _NESTED)
# Bytes, as the adjacent literals of a file that a tool has embedded or as the escapes of one.
_BLOB = (
    rb'\n(?:[ \t]*"(?>[^"\\\s]+|\\\S){1,999}"\r?\n){20,999}'
    rb"|\\(?:x\w\w\\|\d{3}\\){600,999}(?:x\w\w|\d{3})"
)
_TABLE = rb"(?:%s){1,999}|%s" % (_ROW, _BLOB)


def without_tables(data: bytes) -> bytes:
    """Return the file with its far-off tables replaced by spaces, so that offsets stay valid."""
    blanked, start = bytearray(data), 0
    for hint in [*layout_hints(data), len(data) + _MARGIN]:
        end = hint - _MARGIN
        for rows in (
            re.compile(_TABLE).finditer(data, start, end) if end > start + _SHORTEST else ()
        ):
            if len(text := rows[0]) >= _SHORTEST:
                ends_comment = b"\n" if b"\n" in text else b""  # the rows may start in a comment
                blanked[rows.start() : rows.end()] = ends_comment.ljust(len(text))
        start = hint + _MARGIN
    return bytes(blanked)
