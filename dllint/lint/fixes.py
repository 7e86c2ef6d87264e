"""Text changes that several rules' repairs need."""

from bisect import bisect_left

from dllint.base.source import Span
from dllint.facts.dialects import GPU_MODULE, MODULE
from dllint.facts.dlti import DL_SPEC
from dllint.facts.llvm.targets import Variant
from dllint.layout.document import Document
from dllint.layout.parsed_unit import ParsedUnit
from dllint.layout.scopes import Scope
from dllint.layout.sizes.translate import entry_text
from dllint.layout.statements import LayoutString
from dllint.lint.findings import Edit, Fix, replace
from dllint.syntax import scanning
from dllint.syntax import values as v
from dllint.syntax.blocks import Role
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry, Table


def remove_entry(unit: ParsedUnit, table: Table, entry: Entry) -> list[Edit]:
    """Removes an entry and one comma: the one before it, if there is one. Comments stay."""
    data, item = unit.data, entry.item.span
    index = bisect_left(table.items, item, key=lambda each: each.span)
    if index == 0:
        comma = scanning.skip_trivia(data, item.end)
        if len(table.items) == 1:
            return [Edit(item, "")]
        following = table.items[1].span.start
        if b"//" not in data[item.end : following]:
            return [Edit(Span(item.start, following), "")]
        return [Edit(item, ""), Edit(Span(comma, comma + 1), "")]
    comma = scanning.skip_trivia(data, table.items[index - 1].span.end)
    is_on_own_line = b"\n" in data[comma : item.start]
    # A comment after it would move up to the previous entry.
    has_comment = is_on_own_line and b"//" in data[item.end : scanning.line_end(data, item.end)]
    if has_comment or data[comma + 1 : item.start].strip():
        return [Edit(Span(comma, comma + 1), ""), Edit(item, "")]
    return [Edit(Span(comma, item.end), "")]


def entry_removal(unit: ParsedUnit, table: Table, entry: Entry) -> Fix | None:
    """None for a spec that several scopes share."""
    if len(unit.alias_uses_around(table.span.start)[1]) > 1:
        return None
    return Fix(f"remove the entry for {entry.label}", remove_entry(unit, table, entry))


def value_replacement(unit: ParsedUnit, entry: Entry, text: str) -> Fix | None:
    """None for an entry that several specs or scopes share. An aliased value is not touched."""
    if len(unit.alias_uses_around(entry.span.start)[1]) > 1:
        return None
    return replace(entry.value_span, text, f"write {text}")


def key_replacement(document: Document, entry: Entry, key: v.Value) -> Fix | None:
    """None if a spec that has the entry has that key too, or could not combine with it."""
    for scope in document.scopes_with(entry):
        assert scope.spec
        is_taken = any(
            each.key is key and each.value is not entry.value for each in scope.spec.entries
        )
        if is_taken or not scope.can_take(key, entry.value):
            return None
    return replace(entry.key_span, show(key))


def add_entry(scope: Scope, text: str) -> list[Edit]:
    """Empty for a spec behind an alias, which other scopes may use."""
    spec = scope.spec
    if not spec or not scope.span.covers(spec.span.start):
        return []
    if spec.items:
        return [Edit.insert(spec.items[-1].span.end, f", {text}")]
    return [Edit.insert(spec.head_span.end + 1, text)]


def add_attributes(scope: Scope, texts: list[str]) -> list[Edit]:
    """Empty for an op whose syntax dllint does not know well enough."""
    data, text = scope.unit.data, ", ".join(texts)
    if empty := [
        each for each in scope.op.blocks if each.role is Role.ATTRIBUTES and not scope.attributes
    ]:
        return [Edit.insert(empty[0].start + 1, text)]
    if scope.attributes:
        return [Edit.insert(scope.attributes[-1].value_span.end, f", {text}")]
    if not scope.op.blocks or not scope.regions or scope.op.blocks[-1].inside != scope.regions[-1]:
        return []
    if scope.op.is_generic:
        closing = scanning.skip_trivia(data, scope.regions[-1].end)
        return [Edit.insert(closing + 1, f" {{{text}}}")] if data.startswith(b")", closing) else []
    if len(scope.regions) == 1 and scope.op.name in (MODULE, GPU_MODULE):
        return [Edit.insert(scope.regions[0].start - 1, f"attributes {{{text}}} ")]
    return []


def spec_addition(scope: Scope, entries: list[v.EntryAttr]) -> list[Edit]:
    """Adds entries to the scope's spec, or gives it one. Empty if they might not combine."""
    if not all(scope.can_take(entry.key, entry.value) for entry in entries):
        return []
    text = ", ".join(entry_text(entry, scope.unit.release) for entry in entries)
    if scope.spec_attributes:
        return add_entry(scope, text)
    return add_attributes(scope, [f"{DL_SPEC} = #{DL_SPEC}<{text}>"])


def entry_addition(scope: Scope, *entries: v.EntryAttr) -> Fix | None:
    edits = spec_addition(scope, [*entries])
    listed = ", ".join(entry_text(entry, scope.unit.release) for entry in entries)
    return Fix(f"add {listed}", edits) if edits else None


def string_addition(document: Document, scope: Scope, text: str) -> Fix | None:
    if line := document.layout_line(text):
        return replace(*line, "add the target's layout")
    edits = add_attributes(scope, [f'llvm.data_layout = "{text}"'])
    return Fix("add the target's layout", edits) if edits else None


def string_replacement(unit: ParsedUnit, string: LayoutString, variant: Variant) -> Fix | None:
    """None for an alias with several uses, which may be for different targets."""
    if unit.has_several_users(string.span):
        return None
    return replace(string.span, variant.text, f"use the layout of {variant.triple}")


def separator_span(unit: ParsedUnit, entry: Entry) -> Span:
    """The `=`, `:` or `,` after the key."""
    start = scanning.skip_trivia(unit.data, entry.key_span.end)
    return Span(start, start + 1)


def replace_separator(unit: ParsedUnit, entry: Entry, separator: str) -> Edit:
    """Replaces the space before it too, unless that holds a comment."""
    span = separator_span(unit, entry)
    if unit.data[entry.key_span.end : span.start].strip(b" \t"):
        return Edit(span, separator.strip())
    return Edit(Span(entry.key_span.end, span.end), separator)


def unwrap_entry(unit: ParsedUnit, entry: Entry) -> list[Edit]:
    """Removes the `#dlti.dl_entry<` and the `>`. Empty for any other spelling, or an alias."""
    start, end = entry.span
    if entry.item.node.kind == "alias" or not unit.data.startswith(b"#dlti.", start):
        return []
    closing = scanning.skip_trivia(unit.data, entry.term.parts[1].span.end)
    return [
        Edit(Span(start, unit.data.index(b"<", start) + 1), ""),
        Edit(Span(closing, end), ""),
    ]
