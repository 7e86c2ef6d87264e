"""Finds where strings, comments, brackets and values end, without parsing them."""

import re
from collections.abc import Iterable, Iterator

from dllint.base import limits
from dllint.base.source import Span, line_start

# Atomic groups, never possessive ones: Python 3.11.2 mis-matches those.
STRING = rb'"(?>[^"\\\n\r]*(?:\\.[^"\\\n\r]*)*)"'
COMMENT = rb"//[^\n\r]*"
TRIVIA = rb"(?>\s*(?://[^\n\r]*\s*)*)"
SYMBOL = rb"(?:[\w$.-]+|%s)" % STRING  # after its `@`
ALIAS_NAME = rb"[\w$-]+(?![\w$.<-])"  # after its `#` or `!`
WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$")

_LONGEST_INDENT = 200
_TRIVIA = re.compile(TRIVIA)
_REST_OF_LINE = re.compile(rb"[^\n\r]*")
# Simple strings and innermost <...> come as one token, which needs no attention.
_PUNCTUATION = re.compile(rb'"[\w. ]{0,200}"|<[\w ,]{0,200}>|[-=]>|//|\\.|["<>()\[\]{}]')
_ATOM = re.compile(rb"-?\s*[#!@]?(?:[\w$.]|-(?!>)|::@|(?<=[eE])\+)*")
_QUOTE_OR_COMMENT = re.compile(rb'\\.|"|//')
_DIALECT_NAME_BEFORE = re.compile(rb"[#!](?!dlti\b|llvm\b|ptr\.|cir\.)[\w$.]+\Z")
_AFTER_OP_NAME = re.compile(rb'"%s\(' % TRIVIA)
_CLOSERS = {b"<": b">", b"(": b")", b"[": b"]", b"{": b"}"}


def skip_trivia(data: bytes, position: int) -> int:
    return match_end(_TRIVIA, data, position, len(data))


def match_end(pattern: re.Pattern[bytes], data: bytes, position: int, end: int) -> int:
    match = pattern.match(data, position, end)
    return match.end() if match else position


def line_end(data: bytes, position: int) -> int:
    return match_end(_REST_OF_LINE, data, position, len(data))


def code_before(data: bytes, offset: int) -> bytes:
    """Return the last few bytes of code before an offset, past comments and white space."""
    start = line_start(data, offset, max(offset - _LONGEST_INDENT, 0))
    code = data[start:offset].rstrip()
    while not code and start > 0:
        offset, start = start, line_start(data, start - 1)
        code = data[start : _comment_start(data, start, offset)].rstrip()
    return code[-_LONGEST_INDENT:]


def _comment_start(data: bytes, start: int, end: int) -> int:
    """Return where the comment on a line starts, or `end` if it has none."""
    position = start
    while match := _QUOTE_OR_COMMENT.search(data, position, end):
        position = string_end(data, match.start()) if match[0] == b'"' else match.end()
        if match[0] == b"//" and is_comment(data, match.start(), start):
            return match.start()
    return end


def word_start(data: bytes, position: int, floor: int) -> int:
    while position > floor and data[position - 1] in WORD_BYTES:
        position -= 1
    return position


def string_end(data: bytes, opening: int) -> int:
    """Return the end of a string.

    An unclosed one is just its quote, so the rest of the line counts.
    """
    position = opening + 1
    while (closing := data.find(b'"', position)) >= 0:
        if data.find(b"\n", position, closing) >= 0 or data.find(b"\r", position, closing) >= 0:
            break
        first_backslash = closing
        while data[first_backslash - 1] == ord("\\"):
            first_backslash -= 1
        position = closing + 1
        if (closing - first_backslash) % 2 == 0:
            return position
    return opening + 1


def brackets_end(data: bytes, opening: int, end: int, *, comments: bool = True) -> tuple[int, bool]:
    """Return where the bracket at `opening` closes, and whether all in between was balanced.

    With `comments` off, this is the count by which MLIR finds the end of a dialect's attribute.
    """
    stack: list[tuple[bytes, int]] = []
    position, balanced = opening, True
    while match := _PUNCTUATION.search(data, position, end):
        token, position = match[0], match.end()
        if token == b'"':
            position = min(string_end(data, match.start()), end)
            balanced &= position > match.end()
        elif token == b"//":
            if comments and not any(_opens_foreign_body(data, at) for _, at in stack[1:]):
                position = min(line_end(data, position), end)
        elif token in _CLOSERS:
            stack.append((_CLOSERS[token], match.start()))
            limits.require("attribute nesting", len(stack))
        elif not stack:
            return position, True
        elif len(token) == 1 or (token == b"=>" and stack[-1][0] == b">"):
            token = token[-1:]
            if stack[-1][0] != token:
                balanced = False
                if token == b"}" and all(closer != token for closer, _ in stack):
                    return match.start(), False  # the enclosing dictionary's own brace
                while stack[-1][0] != token and any(closer == token for closer, _ in stack):
                    stack.pop()
            if stack[-1][0] == token:
                stack.pop()
            if not stack:
                return position, balanced
    return end, False


def _opens_foreign_body(data: bytes, opening: int) -> bool:
    return bool(_DIALECT_NAME_BEFORE.search(data, max(opening - 80, 0), opening))


def is_comment(data: bytes, slashes: int, floor: int) -> bool:
    """Return whether a `//` starts a comment. In `#a.b<http://c>` a dialect's parser reads it."""
    floor = line_start(data, slashes, max(floor, slashes - 400))
    opening = slashes
    while (opening := data.rfind(b"<", floor, opening)) >= 0:
        if _opens_foreign_body(data, opening):
            window = data[opening : slashes + 2000]
            end, balanced = brackets_end(window, 0, line_end(window, 0), comments=False)
            if balanced and opening + end > slashes:
                return False
    return True


def value_end(data: bytes, position: int, end: int) -> int:
    """Return the end of an attribute or a type, with any `: type` or `-> type` after it."""
    while True:
        if data[position : position + 1] == b'"':
            position = string_end(data, position)
        elif data[position : position + 1] in _CLOSERS:
            position = brackets_end(data, position, end)[0]
        else:
            start, position = position, match_end(_ATOM, data, position, end)
            is_dialect = data[start : start + 1] in (b"#", b"!")
            for opener in (b"<",) if is_dialect else (b"[", b"<", b"("):
                following = skip_trivia(data, position)
                if following < end and data.startswith(opener, following):
                    foreign = _opens_foreign_body(data, following)
                    position = brackets_end(data, following, end, comments=not foreign)[0]
        following = skip_trivia(data, position)
        joint = next((word for word in (b":", b"->") if data.startswith(word, following)), None)
        if joint is None or following >= end:
            return min(position, end)
        position = min(skip_trivia(data, following + len(joint)), end)


def in_code(data: bytes, offsets: Iterable[int], floor: int) -> Iterator[int]:
    """Yield the rising `offsets` that lie outside strings and comments. So must `floor`."""
    cursor = floor
    for offset in offsets:
        if offset < cursor:
            continue
        cursor = max(data.rfind(b"\n", cursor, offset), cursor)  # no string or comment spans lines
        while cursor <= offset and (match := _QUOTE_OR_COMMENT.search(data, cursor, offset)):
            cursor = match.end()
            if match[0] == b'"':
                cursor = string_end(data, match.start())
            elif match[0] == b"//" and is_comment(data, match.start(), floor):
                cursor = line_end(data, cursor)
        if cursor <= offset:
            cursor = offset
            yield offset


def search_code(pattern: re.Pattern[bytes], data: bytes, within: Span) -> Iterator[re.Match[bytes]]:
    """Yield the matches that start outside strings and comments.

    A quoted op name counts as code.
    """
    latest: list[re.Match[bytes]] = []

    def starts() -> Iterator[int]:
        for match in pattern.finditer(data, *within):
            latest[:] = [match]
            start = match.start()
            is_op_name = data[start - 1 : start] == b'"' and bool(
                _AFTER_OP_NAME.match(data, match.end())
            )
            yield start - is_op_name

    return (latest[0] for _ in in_code(data, starts(), within.start))
