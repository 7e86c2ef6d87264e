"""Finds what is under the cursor, and the scopes in which it has a meaning."""

import re
from collections.abc import Iterable

from dllint.base.source import Span, line_start
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.layout.statements import DECLARED
from dllint.lint.declared import keyed_entries
from dllint.queries.type_names import WITHOUT_PREFIX
from dllint.server import meanings
from dllint.server.buffer import Buffer
from dllint.server.markup import Paragraph
from dllint.syntax import scanning
from dllint.syntax import values as v
from dllint.syntax.llvm_scanning import NAME

_DIMENSIONS = rb"(?:\d*x)+(?=[a-z])"
Hover = tuple[Span, Iterable[Paragraph]]


def describe(buffer: Buffer, offset: int) -> Hover | None:
    if not (place := buffer.document_at(offset)):
        return None
    document, inner = place
    found = _in_target(document, inner) or _in_code(document, inner)
    return found and (document.source.to_file(found[0]), found[1])


def _in_target(document: Document, offset: int) -> Hover | None:
    attached = [each for scope in document.scopes for each in scope.attached]
    for string in [*document.strings, *(each.string for each in attached if each.string)]:
        for component in string.parsed.components:
            span = string.component_span(component)
            if span.covers(offset) and span.end - span.start == len(component.text):
                return span, meanings.of_component(component, string)
    mentions = [each for scope in document.scopes for each in scope.mentions]
    for mention in [*mentions, *(each.mention for each in attached if each.mention)]:
        if mention.span.covers(offset) and mention.named_by != DECLARED:
            return mention.span, meanings.of_triple(mention, document.release)
    return None


def _in_code(document: Document, offset: int) -> Hover | None:
    declared = document.declared_entries
    own = (entry for name, entry, _ in keyed_entries(document) if name in declared)
    if around := [each for each in (*document.entries, *own) if each.span.covers(offset)]:
        entry = max(around, key=lambda each: each.span.start)  # the innermost
        scopes = _scopes_at(document, offset)
        return entry.span, meanings.of_entry(entry, declared.get(entry.name or ""), scopes)
    found = (_type_at if document.is_mlir else _llvm_type_at)(document, offset)
    return found and (found[1], meanings.of_type(found[0], _scopes_at(document, offset)))


def _scopes_at(document: Document, offset: int) -> list[Scope]:
    """The one around an offset or, in an alias's definition, those that use the alias."""
    if not (alias := _alias_around(document, offset)):
        return [document.scope_at(offset) or document.implicit_module]
    uses: dict[str, list[int]] = {}
    pattern = re.compile(b"[#!]" + scanning.ALIAS_NAME)
    for match in scanning.search_code(pattern, document.data, document.span):
        uses.setdefault(match[0].decode(), []).append(match.start())
    scopes, pending = [], [alias]
    for name in pending:  # grows with the aliases that use one
        for use in uses.pop(name, ()):
            if outer := _alias_around(document, use):
                pending.append(outer)
            else:
                scopes.append(document.scope_at(use) or document.implicit_module)
    return list(dict.fromkeys(scopes)) or document.outermost[:1] or [document.implicit_module]


def _alias_around(document: Document, offset: int) -> str | None:
    alias = None if document.scope_at(offset) else document.reader.alias_at(offset)
    is_inside = alias and offset < document.reader.lenient_span(alias.value_start).end
    return alias.name if alias and is_inside else None


def _llvm_type_at(document: Document, offset: int) -> tuple[v.Value, Span] | None:
    data = document.data
    start = line_start(data, offset)
    words = re.compile(rb';.*|[%%@!]%s|"[^"]*"|\w+' % NAME)
    for word in words.finditer(data, start, scanning.line_end(data, offset)):
        if word.start() <= offset < word.end():
            type_ = document.op_reader.parse(word[0])
            return (
                (type_, Span(*word.span()))
                if isinstance(type_, v.Type) and type_.is_whole
                else None
            )
    return None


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
