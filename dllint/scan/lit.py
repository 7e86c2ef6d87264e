"""The conventions of LLVM's lit tests: split inputs and expected errors."""

import re
from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

from dllint.base.source import Span, line_start, text_start
from dllint.scan import scanning
from dllint.scan.prefilter import WordSearch

_MARKER = b"// -----"
_PART_MARKER = b"//--- "  # for LLVM's split-file
# `not` before a tool that only inspects output says nothing of the input.
_UNDER_NOT = rb"(?:RUN:|\||&&)\s*%?not\s+(?!grep\b|FileCheck\b|filecheck\b|test\b|ls\b|diff\b)"
_CUSTOM_MARKER = rb"""split-input-file=(?:"([^"]+)"|'([^']+)'|([^\s"']+))"""
_LONGEST_INDENT = 200


class Chunk(NamedTuple):
    span: Span
    is_negative: bool  # expected to fail


def chunks(words: WordSearch) -> list[Chunk]:
    data = words.data
    commands = b"\n".join(
        data[offset : scanning.line_end(data, offset)]
        for offset in words.find_in_comments(b"RUN:")
        if _before(data, offset).strip(b" \t/;") == b""
    )
    cuts = []
    if custom := commands and re.search(_CUSTOM_MARKER, commands):
        cuts += words.find_all(custom[1] or custom[2] or custom[3])
    elif not commands or words.has(b"split-input-file"):
        markers = words.find_in_comments(_MARKER)
        cuts += [at for at in markers if not data.startswith(b"-", at + len(_MARKER))]
    if b"split-file" in commands:
        cuts += words.find_all(_PART_MARKER)
    cuts = sorted(cut for cut in cuts if not _before(data, cut).strip())
    under_not = bool(commands and re.search(_UNDER_NOT, commands))
    expected = [at for at in words.find_in_comments(b"expected-error") if _is_directive(data, at)]
    return [
        Chunk(
            Span(start, end), under_not or bisect_left(expected, start) < bisect_left(expected, end)
        )
        for start, end in pairwise([text_start(data), *cuts, len(data)])
    ]


def _before(data: bytes, offset: int) -> bytes:
    floor = max(offset - _LONGEST_INDENT, text_start(data))
    return data[line_start(data, offset, floor) : offset]


def _is_directive(data: bytes, offset: int) -> bool:
    """False for a mention in a string or in prose."""
    before = _before(data, offset)
    has_arguments = re.compile(rb"expected-error(-re)?\s*[@{]").match(data, offset)
    return before.rstrip().endswith(b"//") or (b"//" in before and bool(has_arguments))
