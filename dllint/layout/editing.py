"""Text changes that several rules' repairs need."""

from dllint.findings import Change
from dllint.layout.scopes import Scope
from dllint.source import Span
from dllint.syntax import scanning
from dllint.syntax.tables import Table


def remove_entry(data: bytes, table: Table, index: int) -> list[Change]:
    """Removes an item that is not the first, and the comma before it. Comments stay."""
    item = table.items[index].span
    previous_end = table.items[index - 1].span.end
    comma = scanning.skip_trivia(data, previous_end)
    if not data[comma + 1 : item.start].strip():
        following = (
            data[item.end : scanning.line_end(data, item.end)]
            if b"\n" in data[comma : item.start]
            else b""
        )
        if b"//" not in following:  # or that comment would move up to the previous entry
            return [Change(Span(comma, item.end), "")]
    return [Change(Span(comma, comma + 1), ""), Change(item, "")]


def add_entry(table: Table, text: str) -> Change:
    if table.items:
        return Change.insert(table.items[-1].span.end, f", {text}")
    return Change.insert(table.head_span.end + 1, text)


def add_attributes(scope: Scope, texts: list[str]) -> list[Change]:
    """Empty for an op whose syntax dllint does not know well enough."""
    data, text = scope.document.data, ", ".join(texts)
    if scope.attributes:
        return [Change.insert(scope.attributes[-1].value_span.end, f", {text}")]
    if not scope.regions or scope.op.blocks[-1].inside != scope.regions[-1]:
        return []
    if scope.op.is_generic:
        closing = scanning.skip_trivia(data, scope.regions[-1].end)
        return [Change.insert(closing + 1, f" {{{text}}}")] * data.startswith(b")", closing)
    if len(scope.regions) == 1 and scope.is_exported:
        return [Change.insert(scope.regions[0].start - 1, f"attributes {{{text}}} ")]
    return []
