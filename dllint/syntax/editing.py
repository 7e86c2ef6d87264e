"""The changes of punctuation that fixes need. Each is a span, with the text to put there."""

import re
from bisect import bisect_left

from dllint.base.source import Span, decode
from dllint.syntax import scanning
from dllint.syntax.tables import Entry, Table

Change = tuple[Span, str]


def entry_removal(data: bytes, table: Table, entry: Entry) -> list[Change]:
    """Remove an entry and one comma, which is the one before it if there is one. Comments stay."""
    item = entry.item.span
    index = bisect_left(table.items, item, key=lambda other: other.span)
    if index == 0:
        comma = scanning.skip_trivia(data, item.end)
        if len(table.items) == 1:
            return [(item, "")]
        following = table.items[1].span.start
        if b"//" not in data[item.end : following]:
            return [(Span(item.start, following), "")]
        return [(item, ""), (Span(comma, comma + 1), "")]
    comma = scanning.skip_trivia(data, table.items[index - 1].span.end)
    is_on_own_line = b"\n" in data[comma : item.start]
    # A comment after it would move up to the previous entry.
    has_comment = is_on_own_line and b"//" in data[item.end : scanning.line_end(data, item.end)]
    if has_comment or data[comma + 1 : item.start].strip():
        return [(Span(comma, comma + 1), ""), (item, "")]
    return [(Span(comma, item.end), "")]


def separator_span(data: bytes, entry: Entry) -> Span:
    """Return the `=`, `:` or `,` after an entry's key."""
    start = scanning.skip_trivia(data, entry.key_span.end)
    return Span(start, start + 1)


def separator_replacement(data: bytes, entry: Entry, separator: str) -> Change:
    """Replace the mark after an entry's key, and the space before it unless that has a comment."""
    span = separator_span(data, entry)
    if data[entry.key_span.end : span.start].strip(b" \t"):
        return span, separator.strip()
    return Span(entry.key_span.end, span.end), separator


def entry_unwrapping(data: bytes, entry: Entry) -> list[Change]:
    """Remove the `#dlti.dl_entry<` and the `>`. Another spelling, or an alias, gets no change."""
    start, end = entry.span
    if entry.item.node.kind == "alias" or not data.startswith(b"#dlti.", start):
        return []
    closing = scanning.skip_trivia(data, entry.term.parts[1].span.end)
    return [(Span(start, data.index(b"<", start) + 1), ""), (Span(closing, end), "")]


def after_regions(data: bytes, last_region: Span) -> int | None:
    """Return where an op in generic form may get a dictionary, which is after its `({...})`."""
    closing = scanning.skip_trivia(data, last_region.end)
    return closing + 1 if data.startswith(b")", closing) else None


def comments_in(text: bytes) -> list[str]:
    """Return the comments of some MLIR that end in it, each with its line break."""
    pattern = rb"%s|(%s(?:\r\n?|\n))" % (scanning.STRING, scanning.COMMENT)
    return (
        [decode(comment) for comment in re.findall(pattern, text) if comment]
        if b"//" in text
        else []
    )
