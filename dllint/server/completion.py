"""Completes the `dlti.*` keys that the chosen release has."""

import re

from lsprotocol import types as lsp

from dllint.base.source import Span, line_start
from dllint.facts.dlti import PROPERTIES
from dllint.scan import scanning
from dllint.server.buffer import Buffer

_LOOKBACK = 100_000


def keys(buffer: Buffer, offset: int) -> list[lsp.CompletionItem]:
    data = buffer.data
    start = scanning.word_start(data, offset, line_start(data, offset))
    typed = data[start:offset]
    is_key_so_far = typed.startswith(b"dlti.") or b"dlti.".startswith(typed)
    if not is_key_so_far or not data.endswith(b'"', 0, start) or not _opens_key(buffer, start - 1):
        return []
    end = scanning.match_end(re.compile(rb"[\w.]*"), data, offset, len(data))
    closing = "" if data.startswith(b'"', end) else '"'
    replaced = buffer.range(Span(start, end))
    return [
        lsp.CompletionItem(
            each.key,
            kind=lsp.CompletionItemKind.Property,
            documentation=each.meaning,
            text_edit=lsp.TextEdit(replaced, each.key + closing),
        )
        for each in PROPERTIES.values()
        if buffer.settings.release in each.releases
    ]


def _opens_key(buffer: Buffer, quote: int) -> bool:
    """Whether a quote stands where a key does, in a spec or an entry that is still open."""
    before = re.sub(
        scanning.STRING + b"|" + scanning.COMMENT,
        b"",
        buffer.data[max(quote - _LOOKBACK, 0) : quote],
    )
    if not before.rstrip().endswith((b"<", b",")):
        return False
    declared = (name.encode() for each in buffer.settings.dialects for name in each.specs)
    depth = 0
    for bracket in reversed(list(re.finditer(rb"(?<!-)[<>]", before))):
        depth += 1 if bracket[0] == b">" else -1
        if depth < 0:
            is_first = not before[bracket.end() :].strip()
            heads = (b"dl_spec", *declared, *([b"dl_entry"] if is_first else []))
            return before.endswith(heads, 0, bracket.start())
    return False
