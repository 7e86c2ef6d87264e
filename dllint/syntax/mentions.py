"""Finds structs, ClangIR's records and aliases in MLIR text, whichever op mentions them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache

from dllint.base.literals import string_text
from dllint.base.source import Span
from dllint.syntax import scanning
from dllint.syntax import values as v
from dllint.syntax.op_starts import DOTTED_NAME
from dllint.syntax.reader import Reader

_STRUCT_DEPTH = 12  # of brackets; the structs inside a deeper one are still found
_TYPE_ALIAS = b"!" + scanning.ALIAS_NAME
_ANY_ALIAS = rb"(?:!|\#(?!loc))" + scanning.ALIAS_NAME
# The start of a complete, named record, in every spelling that ClangIR has used.
_RECORD = (
    rb"!cir\.(?:struct|record|union)<%(gap)s(?:(?:struct|union|class)%(gap)s)?(%(name)s)"
    rb"(?=(?:%(gap)s(?:packed|padded))*%(gap)s\{)"
    % {b"gap": scanning.TRIVIA, b"name": scanning.STRING}
)


@cache
def _struct_pattern() -> re.Pattern[bytes]:
    text = rb'[^<>"{}%]+|"[^"\n]*"'
    inside = rb"(?>(?:%s)*)" % text
    for _ in range(_STRUCT_DEPTH):
        inside = rb"(?>(?:%s|<%s>)*)" % (text, inside)
    return re.compile(rb"struct(?<!cir\.struct)\s*<%s>" % inside)


def first_uses(pattern: re.Pattern[bytes], data: bytes, ranges: list[Span]) -> Iterator[Span]:
    """Yield the first place of each distinct text that matches outside comments and strings."""
    seen: set[bytes] = set()
    for span in ranges:
        latest = span

        def unseen(within: Span = span) -> Iterator[int]:
            nonlocal latest
            for match in pattern.finditer(data, *within):
                if match[0] not in seen:
                    latest = Span(*match.span())
                    yield latest.start

        for _ in scanning.in_code(data, unseen(), span.start):
            seen.add(data[latest.start : latest.end])
            yield latest


def alias_uses(
    reader: Reader, ranges: list[Span], pattern: bytes = _ANY_ALIAS
) -> Iterator[tuple[str, Span]]:
    """Yield the first use of each alias that the unit defines. Locations are left out."""
    for span in first_uses(re.compile(pattern), reader.data, ranges):
        name = reader.data[span.start : span.end].decode()
        if name in reader.aliases:
            yield name, span


def attribute_aliases(data: bytes, start: int) -> dict[int, str]:
    """Return each `#alias` from an offset on, by its own offset."""
    names = re.compile(b"#" + scanning.ALIAS_NAME).finditer(data, start)
    return {name.start(): name[0].decode() for name in names}


def ends_its_op(data: bytes, alias: int) -> bool:
    """Return whether another op follows the alias at an offset, so that no braces do."""
    return bool(re.compile(rb"#%s\s+%s" % (scanning.ALIAS_NAME, DOTTED_NAME)).match(data, alias))


def alias_counts(data: bytes) -> Counter[str]:
    """Return how often each alias is named outside strings and comments, its definition too."""
    matches = scanning.search_code(
        re.compile(b"[#!]" + scanning.ALIAS_NAME), data, Span(0, len(data))
    )
    return Counter(match[0].decode() for match in matches)


def record_names(data: bytes, ranges: list[Span]) -> Iterator[tuple[str, Span]]:
    """Yield each complete ClangIR record's name once, with its first text from `!cir.` on."""
    for span in first_uses(re.compile(_RECORD), data, ranges):
        if name := string_text(data[data.index(b'"', span.start) : span.end]):
            yield name, span


def struct_types(reader: Reader, ranges: list[Span]) -> Iterator[tuple[v.Value, Span]]:
    """Yield each LLVM struct, and each aliased LLVM type, with the place of its first mention."""
    data = reader.data
    with_structs = [span for span in ranges if data.find(b"struct", *span) >= 0]
    for span in first_uses(_struct_pattern(), data, with_structs) if with_structs else ():
        start, end = span
        if data.endswith(b"!llvm.", 0, start):
            start -= len(b"!llvm.")
            yield reader.peek(data[start:end]), Span(start, end)
        elif data[start - 1] != ord("."):  # not another dialect's struct
            parameters = data[start + len(b"struct") : end].lstrip()
            yield reader.peek(b"!llvm.struct" + parameters), span
    if reader.has_type_aliases:
        for name, span in alias_uses(reader, ranges, _TYPE_ALIAS):
            if reader.head(span.start).startswith("!llvm"):
                yield reader.peek(name.encode()), span
