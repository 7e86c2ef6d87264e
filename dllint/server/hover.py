"""What the entry or the type under the cursor means in its scope."""

import re

from lsprotocol import types as lsp

from dllint.base.errors import DllintError
from dllint.base.source import Span, line_start
from dllint.base.wording import printable
from dllint.facts.dlti import PROPERTIES
from dllint.model.document import Document
from dllint.model.scopes import Scope
from dllint.output.answers import type_lines
from dllint.queries.lookup import scope_around
from dllint.queries.opening import open_documents
from dllint.queries.type_names import WITHOUT_PREFIX
from dllint.queries.types import TypeOracle
from dllint.scan import scanning
from dllint.schemas.entries import numbers
from dllint.server.buffer import Buffer
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry

_DIMENSIONS = rb"(?:\d*x)+(?=[a-z])"


def describe(buffer: Buffer, offset: int) -> lsp.Hover | None:
    documents = open_documents(buffer.data, buffer.path, buffer.settings)
    found_in = ((each, each.source.from_file(offset)) for each in reversed(documents))
    document, inner = next((each for each in found_in if each[1] is not None), (None, None))
    if document is None or inner is None:
        return None
    offset = inner
    scope = scope_around(document, offset)
    if entry := next((each for each in document.entries if each.span.covers(offset)), None):
        # An entry behind an alias belongs to the scope that uses it.
        owners = (each for each in document.scopes if each.spec and entry in each.spec.entries)
        scope = scope if scope.spec else next(owners, scope)
        span, paragraphs = entry.span, _about_entry(entry, scope)
    elif found := _type_at(document, offset):
        span, paragraphs = found[1], [_layout_of(found[0], scope)]
    else:
        return None
    content = lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n".join(paragraphs))
    return lsp.Hover(content, buffer.range(document.source.to_file(span)))


def _about_entry(entry: Entry, scope: Scope) -> list[str]:
    heading = _code([f"{entry.label} = {show(entry.value)}"])
    if entry.name is not None:
        name = scope.unit.dialects.property_of(entry.name)
        return [
            heading,
            PROPERTIES[name].meaning if name else "A key that is not one of DLTI's properties.",
        ]
    meaning = (
        "The width of `index`, in bits." if entry.key is v.INDEX else "An entry for this type."
    )
    if stated := numbers(entry.key, entry.value):
        meaning = f"ABI alignment {stated.abi} bits, preferred alignment {stated.preferred} bits"
        if stated.size:
            meaning = f"Size {stated.size} bits, {meaning}, index width {stated.index_width} bits"
        meaning += ", for every struct." if isinstance(entry.key, v.StructType) else "."
    return [heading, meaning, _layout_of(entry.key, scope)]


def _layout_of(type_: v.Value, scope: Scope) -> str:
    try:
        answer = TypeOracle(scope).about_value(type_, f"{show(type_)} in {scope.label}")
    except DllintError as error:
        return _code([str(error)])
    return _code(list(type_lines(answer)))


def _code(lines: list[str]) -> str:
    """Indented, so that no text of the user's is taken for Markdown."""
    return "\n".join(f"    {printable(line)}" for line in lines)


def _type_at(document: Document, offset: int) -> tuple[v.Value, Span] | None:
    data, reader = document.data, document.reader
    offset += data.startswith(b"!", offset)
    floor = line_start(data, offset)
    start = scanning.word_start(data, offset, floor)
    if data.endswith(b"!", 0, start):
        start -= 1
    elif data.endswith((b"%", b"@", b"#", b"^"), 0, start):
        return None
    start = scanning.match_end(re.compile(_DIMENSIONS), data, start, len(data))
    end = scanning.match_end(re.compile(rb"!?[\w$.]+"), data, start, len(data))
    if end == start or not list(scanning.in_code(data, [start], floor)):
        return None
    if data.startswith(b"<", end):
        end = scanning.brackets_end(data, end, document.span.end)[0]
    text = data[start:end]
    type_ = reader.peek(b"!llvm." + text if re.match(WITHOUT_PREFIX.encode(), text) else text)
    return (type_, Span(start, end)) if isinstance(type_, v.Type) and type_.is_whole else None
