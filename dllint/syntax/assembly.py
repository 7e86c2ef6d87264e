"""Finds the attributes that an op's custom assembly has outside its braces."""

import re
from collections.abc import Iterator

from dllint.base.source import Span
from dllint.syntax import scanning
from dllint.syntax.blocks import Owner, statement_tokens


def attribute_starts(data: bytes, op: Owner) -> Iterator[int]:
    """The outermost only. The op must have a pair of braces."""
    starts = [op.span.end, *(block.end for block in op.blocks)]
    ends = [*(block.start for block in op.blocks), _end_of_trailer(data, starts[-1])]
    passed = 0
    for gap in map(Span, starts, ends):
        for match in scanning.search_code(re.compile(rb"#[\w$]"), data, gap):
            if match.start() >= passed:
                yield match.start()
                passed = scanning.value_end(data, match.start(), gap.end)


def _end_of_trailer(data: bytes, start: int) -> int:
    """Where the next op or alias starts, or the region ends."""
    braces = scanning.search_code(re.compile(rb"[{}]"), data, Span(start, len(data)))
    end = next((brace.start() for brace in braces), len(data))
    names = (each for each in statement_tokens(data, start, end) if each.lastgroup != "bracket")
    return next((name.start() for name in names), end)
