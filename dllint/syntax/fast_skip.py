"""Skips simple text many times faster than a regular expression can.

In compiler output, long runs have no braces or quotes inside strings or comments. Deleting all
but braces and quotes proves that, and shows which braces stay open, without a loop in Python.
"""

import re

WINDOW_BYTES = 2**14
_NOT_STRUCTURE = bytes(byte for byte in range(256) if byte not in b'"{}\n\r')
_MARK_IN_COMMENT = re.compile(rb'//[^\n\r"{}/]*["{}/]')  # a slash too, so that this stays linear
_DEEPEST = 16


def fast_skip(data: bytes, start: int, stop: int) -> int:
    """Return a later offset at the same depth of braces, or `start` if the text is not simple.

    Like `start`, it lies outside strings and comments.
    """
    for size in (WINDOW_BYTES, 4 * WINDOW_BYTES, 16 * WINDOW_BYTES):  # for a long function
        landing = _landing(data, start, min(start + size, stop))
        if landing is None or landing - start > size // 2:
            break
    return landing or start


def _landing(data: bytes, start: int, stop: int) -> int | None:
    """Return the furthest offset in a window at the same depth, or None if it is not simple."""
    end = data.rfind(b"\n", start, stop) + 1
    window = data[start:end] if end else b""
    # The searches for one byte are far quicker, and settle most windows.
    if (
        not window
        or (b"/" in window and _MARK_IN_COMMENT.search(window))
        or (b"\\" in window and _has_escaped_mark(window))
    ):
        return None
    braces = window.translate(None, _NOT_STRUCTURE).replace(b'""', b"").translate(None, b"\n\r")
    for _ in range(_DEEPEST):
        braces = braces.replace(b"{}", b"")
    if braces.strip(b"{"):  # a brace in a string, or the end of the current block
        return None
    still_open, closing = len(braces), end
    while still_open:  # back to the first brace that stays open
        opening = data.rfind(b"{", start, closing)
        still_open += data.count(b"}", opening, closing) - 1
        closing = opening
    return closing


def _has_escaped_mark(window: bytes) -> bool:
    return any(b"\\" + mark in window for mark in (b'"', b"{", b"}"))
