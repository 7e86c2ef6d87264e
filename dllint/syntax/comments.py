"""Finds comments: dllint's suppressions, FileCheck's lines, and the block comments of LLVM IR."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dllint.base.source import Span, decode, line_start, text_start
from dllint.syntax import llvm_scanning, scanning

_DIRECTIVE = rb"dllint:[ \t]*ignore(-file)?\[([^\]\r\n]*)\]"
_CHECK_LINE = rb"(?://|;)[ \t]*(?!RUN\b)[A-Z][\w-]*:([^\r\n]*)"
_LOOKBACK = 200


class IgnoredName(NamedTuple):
    """One name in a comment such as `// dllint: ignore[name, ...]`."""

    name: str
    span: Span
    covered: Span | None  # the line that it applies to, or None for the whole file


def ignored_names(data: bytes, offset: int, mark: bytes, is_source: bool) -> list[IgnoredName]:
    """Return the names after the `dllint:` at an offset, if a comment with this mark starts so."""
    directive = re.compile(_DIRECTIVE).match(data, offset)
    lead = data[max(offset - _LOOKBACK, 0) : offset].rstrip(b" \t")
    if not directive or not lead.endswith(mark):
        return []
    line = Span(line_start(data, offset, text_start(data)), scanning.line_end(data, offset))
    code = re.sub(scanning.STRING, b"s", data[line.start : offset]).partition(mark)[0]
    if b'"' in code and not is_source:  # It is inside a string. In source, the quote may close one.
        return []
    covered = line if code.strip() else _next_code_line(data, line.end, mark)
    return [
        IgnoredName(decode(name[0]), Span(*name.span()), None if directive[1] else covered)
        for name in re.compile(rb"[^,\s]+").finditer(data, *directive.span(2))
    ]


def _next_code_line(data: bytes, position: int, mark: bytes) -> Span:
    """Return the next line that is no comment, since others may follow a suppression."""
    comments = re.compile(rb"(?:\s*%s[^\r\n]*){0,100}\s*" % re.escape(mark))
    start = scanning.match_end(comments, data, position, len(data))
    return Span(line_start(data, start, position), scanning.line_end(data, start))


def without_block_comments(llvm_ir: bytes) -> bytes:
    """Return the text with spaces in place of each `/* ... */`, so that offsets stay."""
    if b"/*" not in llvm_ir:
        return llvm_ir

    def blank(match: re.Match[bytes]) -> bytes:
        return re.sub(rb"[^\n\r]", b" ", match[0]) if match[0][:1] == b"/" else match[0]

    # Each alternative starts with a plain character, which lets `re` skip ahead quickly.
    pattern = rb"(?s)%s|%s|/\*.*?(?:\*/|\Z)" % (llvm_scanning.STRING, llvm_scanning.COMMENT)
    return re.sub(pattern, blank, llvm_ir)


def check_lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the offset and the pattern of each line such as `// CHECK: ...`."""
    return ((line.start(), line[1]) for line in re.finditer(_CHECK_LINE, data))
