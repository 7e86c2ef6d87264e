"""Text changes that several rules' repairs need."""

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
from dllint.syntax import editing
from dllint.syntax import values as v
from dllint.syntax.blocks import Role
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry, Table


def remove_entry(unit: ParsedUnit, table: Table, entry: Entry) -> list[Edit]:
    """Return the edits that remove an entry and one comma. Comments stay."""
    return [Edit(*change) for change in editing.entry_removal(unit.data, table, entry)]


def entry_removal(unit: ParsedUnit, table: Table, entry: Entry) -> Fix | None:
    """Return a fix that removes an entry, or None if several scopes share its spec."""
    if len(unit.alias_uses_around(table.span.start)[1]) > 1:
        return None
    return Fix(f"remove the entry for {entry.label}", remove_entry(unit, table, entry))


def value_replacement(unit: ParsedUnit, entry: Entry, text: str) -> Fix | None:
    """Return a fix that gives an entry another value, or None if several specs share the entry."""
    if len(unit.alias_uses_around(entry.span.start)[1]) > 1:
        return None
    return replace(entry.value_span, text, f"write {text}")


def key_replacement(document: Document, entry: Entry, key: v.Value) -> Fix | None:
    """Return a fix that gives an entry another key, or None if a spec could not then take it."""
    for scope in document.scopes_with(entry):
        assert scope.spec
        is_taken = any(
            other.key is key and other.value is not entry.value for other in scope.spec.entries
        )
        if is_taken or not scope.can_take(key, entry.value):
            return None
    return replace(entry.key_span, show(key))


def add_entry(scope: Scope, text: str) -> list[Edit]:
    """Return the edits that add an entry to a scope's spec, or none if that is behind an alias."""
    spec = scope.spec
    if not spec or not scope.span.covers(spec.span.start):
        return []
    if spec.items:
        return [Edit.insert(spec.items[-1].span.end, f", {text}")]
    return [Edit.insert(spec.head_span.end + 1, text)]


def add_attributes(scope: Scope, texts: list[str]) -> list[Edit]:
    """Return the edits that add attributes to a scope, or none if its syntax is not known."""
    data, text = scope.unit.data, ", ".join(texts)
    if empty := [
        block for block in scope.op.blocks if block.role is Role.ATTRIBUTES and not scope.attributes
    ]:
        return [Edit.insert(empty[0].start + 1, text)]
    if scope.attributes:
        return [Edit.insert(scope.attributes[-1].value_span.end, f", {text}")]
    if not scope.op.blocks or not scope.regions or scope.op.blocks[-1].inside != scope.regions[-1]:
        return []
    if scope.op.is_generic:
        offset = editing.after_regions(data, scope.regions[-1])
        return [Edit.insert(offset, f" {{{text}}}")] if offset else []
    if len(scope.regions) == 1 and scope.op.name in (MODULE, GPU_MODULE):
        return [Edit.insert(scope.regions[0].start - 1, f"attributes {{{text}}} ")]
    return []


def spec_addition(scope: Scope, entries: list[v.EntryAttr]) -> list[Edit]:
    """Return the edits that add entries to a scope's spec, or that give it a spec.

    There are none if the entries might not combine with the specs around and inside it.
    """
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
    """Return a fix that gives a scope a layout string."""
    if line := document.layout_line(text):
        return replace(*line, "add the target's layout")
    edits = add_attributes(scope, [f'llvm.data_layout = "{text}"'])
    return Fix("add the target's layout", edits) if edits else None


def string_replacement(unit: ParsedUnit, string: LayoutString, variant: Variant) -> Fix | None:
    """Return a fix that replaces a string, or None for an alias whose uses may differ in target."""
    if unit.has_several_users(string.span):
        return None
    return replace(string.span, variant.text, f"use the layout of {variant.triple}")


def separator_span(unit: ParsedUnit, entry: Entry) -> Span:
    """Return the `=`, `:` or `,` after an entry's key."""
    return editing.separator_span(unit.data, entry)


def replace_separator(unit: ParsedUnit, entry: Entry, separator: str) -> Edit:
    """Return the edit that puts another mark between an entry's key and its value."""
    return Edit(*editing.separator_replacement(unit.data, entry, separator))


def unwrap_entry(unit: ParsedUnit, entry: Entry) -> list[Edit]:
    """Return the edits that remove `#dlti.dl_entry<` and `>`, if the entry is spelled so."""
    return [Edit(*change) for change in editing.entry_unwrapping(unit.data, entry)]
