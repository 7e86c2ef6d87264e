"""Tells from the text before the cursor what may be written there.

Unlike the rest of dllint, this searches the text itself, since half-typed text does not parse.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from dllint.base.errors import DllintError
from dllint.base.source import Span, decode, line_start
from dllint.facts.dialects import with_declared
from dllint.layout.statements import TargetMention
from dllint.server import candidates
from dllint.server.buffer import Buffer
from dllint.server.candidates import Candidate
from dllint.syntax import scanning

_LOOKBACK, _LONGEST_KEY = 100_000, 200
_TYPED = re.compile(rb'(?:"[\w.:-]*|#?[\w.]*)\Z')
_KEY = rb"(?:dl_entry<\s*(%(key)s)\s*,|[<,]\s*(%(key)s)\s*=)\Z" % {
    b"key": rb'"[^"]*"|[\w!.]+(?:<\d+>)?'
}


def complete(buffer: Buffer, offset: int) -> Iterator[tuple[Candidate, Span, str]]:
    """Yield each candidate, with the span to replace and the text to put there."""
    data, line = buffer.data, line_start(buffer.data, offset)
    typed = _TYPED.search(data, max(line, offset - _LONGEST_KEY), offset)
    start = typed.start() if typed else offset
    if re.search(rb'"|//', re.sub(scanning.STRING, b"", data[line:start])):
        return  # in the middle of a string, or in a comment
    is_quoted = data.startswith(b'"', start, offset)
    rest = re.compile(rb"[\w.:-]*" if is_quoted else rb"[\w.]*")
    end = scanning.match_end(rest, data, offset, len(data))
    for candidate in _candidates(buffer, start, data[start:offset]):
        if not is_quoted:
            yield candidate, Span(start, end), candidate.text
        elif candidate.text.startswith('"'):  # an editor may have closed the quote already
            text = candidate.text[1 : -1 if data.startswith(b'"', end) else None]
            yield candidate, Span(start + 1, end), text


def _candidates(buffer: Buffer, start: int, typed: bytes) -> Iterable[Candidate]:
    """Return what fits at `start`, where the word that is being typed begins."""
    settings = buffer.settings
    before = re.sub(
        rb"(%s)|%s" % (scanning.STRING, scanning.COMMENT),
        rb"\1",
        buffer.data[max(start - _LOOKBACK, 0) : start],
    ).rstrip()
    tail = before[-_LONGEST_KEY:]
    triples = (
        re.escape(name.encode()) for name in with_declared(settings.dialects).triple_attributes
    )
    if re.search(rb"(?:target[ _]triple|(?<![\w.])(?:%s))\s*=\Z" % b"|".join(triples), tail):
        return candidates.triples(settings.definitions_for(buffer.path))
    if re.search(rb"(?:llvm\.data_|target data)layout\s*=\Z", tail):
        return candidates.layout_strings(_triples_at(buffer, start - 1), settings.release)
    if holder := re.search(rb"[{,]\s*(dlti\.\w+)\s*=\Z", tail):
        return [
            candidate
            for candidate in candidates.attributes(settings)
            if candidate.text[1:] == decode(holder[1])
        ]
    if typed.startswith(b"#"):
        return candidates.attributes(settings)
    opened, is_first = _innermost_bracket(before)
    specs = (
        b"dl_spec<",
        *(f"{name}<".encode() for dialect in settings.dialects for name in dialect.specs),
    )
    is_spec, is_entry = opened.endswith(specs), opened.endswith(b"dl_entry<")
    is_table = is_spec or opened.endswith((b"target_device_spec<", b"dlti.map<"))
    if (is_table or is_entry) and (key := re.search(_KEY, tail)):
        text = decode(key[1] or key[2])
        is_known = is_spec or is_entry or text.strip('"') in settings.entries
        return candidates.values(text, settings) if is_known else ()
    if (is_table and tail.endswith((b"<", b","))) or (is_entry and is_first):
        return candidates.keys(settings, in_spec=is_spec or is_entry)
    if re.search(rb"(?:\battributes|\}\s*\))\s*\{\Z", opened) and tail.endswith((b"{", b",")):
        return candidates.attribute_names(settings)
    return ()


def _triples_at(buffer: Buffer, offset: int) -> list[TargetMention]:
    """Return the triples of the scope around an offset. A device does not inherit its host's."""
    with suppress(DllintError):
        if place := buffer.document_at(offset):
            document, inner = place
            scope = document.scope_at(inner) or document.implicit_module
            while scope.parent and not scope.mentions and not scope.is_exported:
                scope = scope.parent
            return scope.mentions
    return []


def _innermost_bracket(before: bytes) -> tuple[bytes, bool]:
    """Return the text up to the last open bracket, and whether nothing follows it yet."""
    code, depth = re.sub(scanning.STRING, b'""', before), 0
    for bracket in reversed(list(re.finditer(rb"(?<!-)[<>]|[{}]", code))):
        depth += 1 if bracket[0] in b">}" else -1
        if depth < 0:
            return code[: bracket.end()][-_LONGEST_KEY:], bracket.end() == len(code)
    return b"", False
