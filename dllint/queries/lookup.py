"""Finds the scope that a question is about."""

from itertools import islice

from dllint.base.errors import DllintError, did_you_mean
from dllint.base.source import line_span
from dllint.base.wording import clip, series
from dllint.layout.document import Document
from dllint.layout.resolver import resolve_layout
from dllint.layout.scopes import Scope
from dllint.queries.origins import line_of
from dllint.syntax import symbols

_MOST_LISTED = 4


def select_scope(documents: list[Document], at: int | str | None) -> Scope:
    """Return the scope at a line or a symbol, or by default the outermost one with a layout.

    Of a pass dump it takes the last module that has the symbol, or that has a layout.
    """
    if at is None:
        return _outermost(final_state(documents))
    if isinstance(at, int) or (at.isascii() and at.isdigit() and len(at) < 20):
        return _at_line(documents, int(at))
    symbol = at if at.startswith("@") else f"@{at}"
    having = (dump for dump in reversed(_whole_dumps(documents)) if _scopes_named([dump], symbol))
    return _at_symbol([*islice(having, 1)] or documents, symbol)


def final_state(documents: list[Document]) -> list[Document]:
    """Return all of a plain file, or the last dump of a whole module with a layout or a target."""
    dumps = _whole_dumps(documents)
    stating = [dump for dump in dumps if any(any(scope.statements) for scope in dump.scopes)]
    return stating[-1:] or dumps[-1:] or documents


def _whole_dumps(documents: list[Document]) -> list[Document]:
    """Return the dumps of whole modules, leaving out those of one function or one nested module."""
    return [
        document
        for document in documents
        if document.source.chunk.dump
        and document.printed_scopes
        and not any(scope.is_out_of_context for scope in document.scopes)
    ]


def _outermost(documents: list[Document]) -> Scope:
    """Return the outermost scope that says anything of its layout.

    Several that differ are an error.
    """
    scopes = [scope for document in documents for scope in document.scopes]
    candidates = [scope for scope in scopes if scope.spec_attributes or scope.string]
    candidates = candidates or [scope for scope in scopes if scope.own_attached]
    candidates = candidates or [scope for scope in scopes if scope.attributes or scope.mentions]
    if not candidates:
        return scopes[0] if scopes else documents[-1].implicit_module
    least = min(map(_depth, candidates))
    outermost = [scope for scope in candidates if _depth(scope) == least]
    if len({(scope.statements[:2], resolve_layout(scope).in_force) for scope in outermost}) > 1:
        raise _ambiguous("several modules have different layouts", outermost)
    return outermost[0]


def _depth(scope: Scope) -> int:
    depth = 0
    while scope.parent:
        depth, scope = depth + 1, scope.parent
    return depth


def _at_line(documents: list[Document], number: int) -> Scope:
    """Return the innermost scope on a line."""
    line = line_span(documents[0].source.file, number)
    if line is None:
        raise DllintError(f"there is no line {number}")
    started = (
        document for document in reversed(documents) if document.source.place.start <= line.end
    )
    document = next(started, documents[0])
    if document.source.chunk.dump and not document.printed_scopes:
        return _around_function(documents, document)
    spans = {scope: document.source.to_file(scope.span) for scope in document.scopes}
    touching = [
        scope for scope, span in spans.items() if span.start <= line.end and line.start < span.end
    ]
    parents = {scope.parent for scope in touching}
    innermost = [scope for scope in touching if scope not in parents]
    if len(innermost) > 1:
        raise _ambiguous(f"line {number} holds several scopes", innermost)
    return innermost[0] if innermost else document.implicit_module


def _around_function(documents: list[Document], dump: Document) -> Scope:
    """Return the scope of a function that is dumped alone, in the nearest dump of its module."""
    modules = _whole_dumps(documents)
    earlier = [module for module in modules if module.source.place < dump.source.place]
    nearest = earlier[-1:] or modules[:1]
    if not nearest:
        return dump.implicit_module
    name = symbols.first_name(dump.data, dump.span)
    found = _scopes_named(nearest, symbols.reference(name)) if name else []
    return found[0] if len(found) == 1 else _outermost(nearest)


def _at_symbol(documents: list[Document], symbol: str) -> Scope:
    """Return the one scope that a symbol names, or raise an error with the nearest name."""
    found = _scopes_named(documents, symbol)
    if len(found) > 1:
        raise _ambiguous(f"there are several {clip(symbol)}", found)
    if not found:
        known = sorted(
            {scope.symbol for document in documents for scope in document.scopes if scope.symbol}
        )
        advice = did_you_mean(symbol.rpartition("::")[2], known) if known else ""
        raise DllintError(f"there is no {clip(symbol)}{clip(advice, 200)}")
    return found[0]


def _scopes_named(documents: list[Document], symbol: str) -> list[Scope]:
    """Return the scopes of this name, or else those around a function or a global of this name."""
    *outer, name = symbols.split_reference(symbol) or [""]
    scopes = [scope for document in documents for scope in document.scopes]
    if named := [
        scope for scope in scopes if scope.name == name and _is_inside(scope.parent, outer)
    ]:
        return named
    around = (
        document.scope_at(offset) or document.implicit_module
        for document in documents
        for defined, offset in symbols.definitions(document.data)
        if defined == name
    )
    return [scope for scope in dict.fromkeys(around) if _is_inside(scope, outer)]


def _is_inside(scope: Scope | None, names: list[str]) -> bool:
    """Return whether a scope and those around it have these names, the outermost first."""
    for name in reversed(names):
        if scope is None or scope.name != name:
            return False
        scope = scope.parent
    return True


def _ambiguous(problem: str, scopes: list[Scope]) -> DllintError:
    places = [
        f"{scope.label} on line {line_of(scope.unit, scope.span)}"
        for scope in scopes[:_MOST_LISTED]
    ]
    if len(scopes) > _MOST_LISTED:
        places.append(f"{len(scopes) - _MOST_LISTED} more")
    return DllintError(f"{problem}: {series(places)}; choose one with --at")
