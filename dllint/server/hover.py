"""Finds what is under the cursor, and the scopes in which it has a meaning."""

from collections.abc import Iterable

from dllint.base.source import Span, decode, encode
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.layout.statements import DECLARED
from dllint.lint.declared import keyed_entries
from dllint.queries.type_names import with_llvm_prefix
from dllint.server import meanings
from dllint.server.buffer import Buffer
from dllint.server.markup import Paragraph
from dllint.syntax import cursor
from dllint.syntax import values as v

Hover = tuple[Span, Iterable[Paragraph]]


def describe(buffer: Buffer, offset: int) -> Hover | None:
    """Return the span under the cursor and what to say about it, or None if there is nothing."""
    if not (place := buffer.document_at(offset)):
        return None
    document, inner = place
    found = _in_target(document, inner) or _in_code(document, inner)
    return found and (document.source.to_file(found[0]), found[1])


def _in_target(document: Document, offset: int) -> Hover | None:
    """Describe the component of a layout string, or the triple, at an offset."""
    attached = [target for scope in document.scopes for target in scope.attached]
    for string in [*document.strings, *(target.string for target in attached if target.string)]:
        for component in string.parsed.components:
            span = string.component_span(component)
            if span.covers(offset) and span.end - span.start == len(component.text):
                return span, meanings.of_component(component, string)
    mentions = [mention for scope in document.scopes for mention in scope.mentions]
    for mention in [*mentions, *(target.mention for target in attached if target.mention)]:
        if mention.span.covers(offset) and mention.named_by != DECLARED:
            return mention.span, meanings.of_triple(mention, document.release)
    return None


def _in_code(document: Document, offset: int) -> Hover | None:
    """Describe the entry or the type at an offset."""
    declared = document.declared_entries
    own = (entry for name, entry, _ in keyed_entries(document) if name in declared)
    if around := [entry for entry in (*document.entries, *own) if entry.span.covers(offset)]:
        entry = max(around, key=lambda entry: entry.span.start)  # the innermost
        scopes = _scopes_at(document, offset)
        return entry.span, meanings.of_entry(entry, declared.get(entry.name or ""), scopes)
    found = _type_at(document, offset)
    return found and (found[1], meanings.of_type(found[0], _scopes_at(document, offset)))


def _scopes_at(document: Document, offset: int) -> list[Scope]:
    """Return the scope around an offset or, in an alias's definition, the scopes that use it."""
    if not (alias := _alias_around(document, offset)):
        return [document.scope_at(offset) or document.implicit_module]
    uses = cursor.alias_mentions(document.data, document.span)
    scopes, pending = [], [alias]
    for name in pending:  # the list grows as aliases are found that use this one
        for use in uses.pop(name, ()):
            if outer := _alias_around(document, use):
                pending.append(outer)
            else:
                scopes.append(document.scope_at(use) or document.implicit_module)
    return list(dict.fromkeys(scopes)) or document.outermost[:1] or [document.implicit_module]


def _alias_around(document: Document, offset: int) -> str | None:
    """Return the name of the alias whose definition holds an offset, or None."""
    alias = None if document.scope_at(offset) else document.reader.alias_at(offset)
    is_inside = alias and offset < document.reader.lenient_span(alias.value_start).end
    return alias.name if alias and is_inside else None


def _type_at(document: Document, offset: int) -> tuple[v.Value, Span] | None:
    """Return the type under the cursor and its span, or None if no valid type is there."""
    if document.is_mlir:
        span = cursor.mlir_type_span(document.data, offset, document.span.end)
    else:
        span = cursor.llvm_word_span(document.data, offset)
    if span is None:
        return None
    text = document.data[span.start : span.end]
    if document.is_mlir:
        type_ = document.reader.peek(encode(with_llvm_prefix(decode(text))))
    else:
        type_ = document.op_reader.parse(text)
    return (type_, span) if isinstance(type_, v.Type) and type_.is_whole else None
