"""Text changes that several rules' repairs need."""

from dllint.base.source import Span
from dllint.lint.findings import Change, Repair, replace
from dllint.llvm.targets import Variant
from dllint.model.parsed_unit import ParsedUnit
from dllint.model.scopes import Scope
from dllint.model.statements import LayoutString
from dllint.scan import scanning
from dllint.syntax.tables import Entry, Table


def remove_entry(unit: ParsedUnit, table: Table, index: int) -> list[Change]:
    """Removes an item that is not the first, and the comma before it. Comments stay."""
    data, item = unit.data, table.items[index].span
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


def add_entry(scope: Scope, text: str) -> list[Change]:
    """Empty for a spec behind an alias, which other scopes may use."""
    spec = scope.spec
    if not spec or not scope.span.covers(spec.span.start):
        return []
    if spec.items:
        return [Change.insert(spec.items[-1].span.end, f", {text}")]
    return [Change.insert(spec.head_span.end + 1, text)]


def add_attributes(scope: Scope, texts: list[str]) -> list[Change]:
    """Empty for an op whose syntax dllint does not know well enough."""
    data, text = scope.unit.data, ", ".join(texts)
    if scope.attributes:
        return [Change.insert(scope.attributes[-1].value_span.end, f", {text}")]
    if not scope.regions or scope.op.blocks[-1].inside != scope.regions[-1]:
        return []
    if scope.op.is_generic:
        closing = scanning.skip_trivia(data, scope.regions[-1].end)
        return (
            [Change.insert(closing + 1, f" {{{text}}}")] if data.startswith(b")", closing) else []
        )
    if len(scope.regions) == 1 and scope.is_exported:
        return [Change.insert(scope.regions[0].start - 1, f"attributes {{{text}}} ")]
    return []


def is_only_spec(scope: Scope) -> bool:
    """Whether entries can be added without meeting those of a nested spec, which crashes MLIR."""
    pending = list(scope.children)
    while pending:
        if (child := pending.pop()).spec:
            return False
        pending += child.children
    return not (scope.parent and scope.parent.combination.entries)


def entry_addition(scope: Scope, text: str) -> Repair | None:
    changes = add_entry(scope, text)
    return Repair(f"add {text}", changes) if changes and is_only_spec(scope) else None


def string_replacement(unit: ParsedUnit, string: LayoutString, variant: Variant) -> Repair | None:
    """None for an alias with several uses, which may be for different targets."""
    if unit.has_several_users(string.span):
        return None
    return replace(string.span, variant.text, f"use the layout of {variant.triple}")


def separator_span(unit: ParsedUnit, entry: Entry) -> Span:
    """The `=`, `:` or `,` after the key."""
    start = scanning.skip_trivia(unit.data, entry.key_span.end)
    return Span(start, start + 1)


def replace_separator(unit: ParsedUnit, entry: Entry, separator: str) -> Change:
    """Replaces the space before it too, unless that holds a comment."""
    span = separator_span(unit, entry)
    if unit.data[entry.key_span.end : span.start].strip(b" \t"):
        return Change(span, separator.strip())
    return Change(Span(entry.key_span.end, span.end), separator)


def unwrap_entry(unit: ParsedUnit, entry: Entry) -> list[Change]:
    """Removes the `#dlti.dl_entry<` and the `>`. Empty for any other spelling, or an alias."""
    start, end = entry.span
    if entry.item.node.kind == "alias" or not unit.data.startswith(b"#dlti.", start):
        return []
    closing = scanning.skip_trivia(unit.data, entry.term.parts[1].span.end)
    return [
        Change(Span(start, unit.data.index(b"<", start) + 1), ""),
        Change(Span(closing, end), ""),
    ]
