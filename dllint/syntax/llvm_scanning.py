"""The strings, comments, names and bracketed groups of LLVM IR."""

import re
from collections.abc import Iterator

from dllint.base import limits
from dllint.base.source import line_start

STRING = rb'"[^"]*"'
COMMENT = rb";[^\n\r]*"
TRIVIA = rb"(?>\s*(?:;[^\n\r]*\s*)*)"
NAME = rb"(?:[\w$.-]+|%s)" % STRING  # after its `%`, `@` or `$`

_PUNCTUATION = re.compile(rb"%s|%s|[(){}\[\]<>]" % (STRING, COMMENT))
_STRING_OR_COMMENT = re.compile(STRING + b"|" + COMMENT)


def brackets_end(data: bytes, opening: int, end: int) -> tuple[int, bool]:
    """Return where the bracket at `opening` closes, and whether it does."""
    depth = 0
    for match in _PUNCTUATION.finditer(data, opening, end):
        if match[0] in b"({[<":
            depth += 1
            limits.require("attribute nesting", depth)
        elif match[0] in b")}]>":
            depth -= 1
            if not depth:
                return match.end(), True
    return end, False


def search_code(pattern: re.Pattern[bytes], data: bytes) -> Iterator[re.Match[bytes]]:
    """Yield the matches that start outside strings and comments."""
    cursor = 0
    for match in pattern.finditer(data):
        start = match.start()
        if start >= cursor:
            cursor = line_start(data, start, cursor)
        while cursor <= start and (other := _STRING_OR_COMMENT.search(data, cursor)):
            if other.start() >= start:
                break
            cursor = other.end()
        if cursor <= start:
            cursor = start
            yield match
