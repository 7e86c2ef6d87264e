"""ClangIR's tables of record layouts, and the records that each module uses."""

from functools import cached_property
from typing import NamedTuple

from dllint.base.source import Span
from dllint.facts.dialects import MODULE
from dllint.ir.body import without
from dllint.layout.document import Document
from dllint.layout.parsed_unit import ParsedUnit
from dllint.layout.scopes import Scope
from dllint.syntax import dictionaries, mentions
from dllint.syntax import values as v
from dllint.syntax.dictionaries import Attribute

TABLE_NAME, RECORD_LAYOUT = "cir.record_layouts", "cir.record_layout"


class Record(NamedTuple):
    """A complete ClangIR record that a module uses."""

    name: str
    span: Span  # from `!cir.` to the name
    use: Span  # the first mention in the module that leads to it

    def read_type(self, unit: ParsedUnit) -> v.Value:
        return unit.reader.peek(unit.text(unit.reader.lenient_span(self.span.start)))


class RecordTable:
    """A module's `cir.record_layouts`, whose entries are parsed as they are asked for."""

    def __init__(self, scope: Scope, attribute: Attribute) -> None:
        self.scope, self.attribute, self.unit = scope, attribute, scope.unit
        self.is_dictionary = self.unit.head(attribute) == "{"
        self.start = self.unit.reader.origin(attribute.value_span.start)
        self.entries = self.unit.split_dictionary(self.start) if self.is_dictionary else []

    @cached_property
    def by_name(self) -> dict[str, Attribute]:
        return {entry.name: entry for entry in reversed(self.entries)}

    @cached_property
    def breaks_off_at(self) -> Span | None:
        """Where the list of names stops making sense, if it does before its closing brace."""
        if not self.is_dictionary:
            return None
        return dictionaries.end_of_attributes(self.unit.data, self.start, self.entries)

    def layout(self, name: str) -> v.FieldsAttr | None:
        """Return the `#cir.record_layout` that the table has for a record."""
        entry = self.by_name.get(name)
        if entry is None or self.unit.head(entry) != f"#{RECORD_LAYOUT}":
            return None
        value = self.unit.term(entry).value
        return value if isinstance(value, v.FieldsAttr) else None

    @cached_property
    def records(self) -> list[Record]:
        return records_in(self.scope)


def records_in(scope: Scope) -> list[Record]:
    """Return the complete named records that the module reaches, through any aliases."""
    reader = scope.unit.reader
    # Another module has a table of its own, or predates tables.
    holes = [
        child.span
        for child in scope.children
        if child.op.name == MODULE or child.attribute(TABLE_NAME)
    ]
    own = without([scope.span], holes)
    pending: list[tuple[list[Span], Span | None]] = [(own, None)]
    found: dict[str, Record] = {}
    visited: set[str] = set()
    for ranges, use in pending:  # grows as aliases are met
        for name, span in mentions.record_names(reader.data, ranges):
            # Its own alias is a better place to point at than a copy inside another record.
            if name not in found or (use and span.start == ranges[0].start):
                found[name] = Record(name, span, found[name].use if name in found else use or span)
        for alias, span in mentions.alias_uses(reader, ranges):
            if alias not in visited:
                visited.add(alias)
                value = reader.lenient_span(reader.aliases[alias].value_start)
                pending.append(([value], use or span))
    return list(found.values())


def record_tables(document: Document) -> list[RecordTable]:
    return document.derived(_find_tables)


def _find_tables(document: Document) -> list[RecordTable]:
    return [
        RecordTable(scope, attribute)
        for scope in document.scopes
        if (attribute := scope.attribute(TABLE_NAME))
    ]


def stated_alignment(layout: v.FieldsAttr) -> int | None:
    fields = dict(layout.fields)
    alignment = fields.get("record_align", fields.get("align_in_bytes"))
    return alignment if isinstance(alignment, int) else None
