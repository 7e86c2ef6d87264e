"""The layout attributes of a unit, parsed on demand, and the aliases that they use."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self, TypeVar

from dllint.base.source import Span
from dllint.facts.dialects import FIELD_ATTRIBUTES, Dialects
from dllint.facts.llvm.layout import LlvmLayout
from dllint.facts.llvm.targets import Definitions
from dllint.inputs.units import Unit
from dllint.ir.readers import OpReader, open_mlir
from dllint.layout.statements import LayoutString, TargetMention
from dllint.syntax import dictionaries, headers, mentions
from dllint.syntax import values as v
from dllint.syntax.blocks import Block, Owner, Role
from dllint.syntax.dictionaries import Attribute
from dllint.syntax.reader import Fragment, Reader, Term
from dllint.syntax.skimmer import Skim
from dllint.syntax.tables import Table

T = TypeVar("T")
LAYOUT_STRING = "llvm.data_layout"


class ParsedUnit:
    """The text of a unit, with its layout attributes parsed as they are asked for."""

    is_mlir = True
    definitions: Definitions = ()  # the project's own targets, as they hold for this file
    declared_triple: str | None = None
    expected_layout: LayoutString | None = None
    partners_layout: LlvmLayout | None = None

    def __init__(self, source: Unit, skimmed: Skim, release: int, dialects: Dialects) -> None:
        self.source, self.data, self.release, self.dialects = source, source.data, release, dialects
        self.span = Span(0, len(self.data))
        self.skimmed = skimmed
        self.reader = Reader(self.data, skimmed.top, dialects.parsed_names)
        self._tables: dict[Term, Table] = {}
        self._read: dict[Span, Fragment] = {}
        self._derived: dict[Callable[..., Any], Any] = {}

    @cached_property
    def op_reader(self) -> OpReader:
        """The reader that the bodies of this unit share."""
        return open_mlir(self.source.words, self.reader)

    def derived(self, analyse: Callable[[Self], T]) -> T:
        """Return the result of an analysis that several rules share, worked out once."""
        if analyse not in self._derived:
            self._derived[analyse] = analyse(self)
        result: T = self._derived[analyse]
        return result

    def text(self, span: Span) -> bytes:
        return self.data[span.start : span.end]

    # Dictionaries and their values.

    @cached_property
    def dictionaries(self) -> dict[Block, list[Attribute]]:
        """Every dictionary that mentions a layout, and those of scope ops."""
        blocks = self.skimmed.blocks
        known_ends = self.skimmed.attribute_ends | {block.start: block.end for block in blocks}
        return {
            block: dictionaries.split(self.data, block, known_ends)
            for block in blocks
            if block.role is not Role.REGION
        }

    def split_dictionary(self, start: int) -> list[Attribute]:
        block = Block(start, self.span.end, None)
        return dictionaries.split(self.data, block, self.skimmed.attribute_ends)

    @cached_property
    def attributes(self) -> list[Attribute]:
        """The attributes that stand directly on an op."""
        return [
            attribute
            for block, attributes in self.dictionaries.items()
            if block.role is Role.ATTRIBUTES
            for attribute in attributes
        ]

    def head(self, attribute: Attribute) -> str:
        return "" if attribute.is_bare else self.reader.head(attribute.value_span.start)

    def value_excerpt(self, attribute: Attribute) -> str:
        """Return the start of an attribute's value, whatever its kind, for a message."""
        return dictionaries.value_excerpt(self.data, attribute)

    def fragment(self, span: Span) -> Fragment:
        if span not in self._read:
            self._read[span] = self.reader.read(span)
        return self._read[span]

    def term(self, attribute: Attribute) -> Term:
        return self.fragment(attribute.value_span).root

    def table(self, term: Term) -> Table | None:
        """Return the spec, map, device or system that a term stands for, if it is one."""
        term = term.resolved()
        if term not in self._tables and isinstance(term.value, v.TableAttr):
            self._tables[term] = Table(term)
        return self._tables.get(term)

    def holds_spec(self, attribute: Attribute) -> bool:
        head = self.head(attribute)
        return head.startswith("#") and head[1:] in self.dialects.specs

    @cached_property
    def assembly_specs(self) -> dict[Owner, list[Attribute]]:
        """The specs that declared scopes have outside any dictionary, each named after its op."""
        found: dict[Owner, list[Attribute]] = {}
        for op in dict.fromkeys(block.owner for block in self.skimmed.blocks):
            if op and not op.is_generic and self.dialects.is_declared_scope(op.name):
                for start in headers.attribute_starts(self.data, op):
                    if self.reader.head(start)[1:] in self.dialects.specs:
                        end = self.skimmed.attribute_ends.get(start)
                        span = Span(start, end) if end else self.reader.value_span(start)
                        attribute = Attribute(op.name, op.span, span, op.blocks[0])
                        found.setdefault(op, []).append(attribute)
        return found

    # What MLIR checks while parsing, anywhere in the file.

    @cached_property
    def fragments(self) -> list[Fragment]:
        """Every layout attribute, and every alias that one uses."""
        spans = {start: Span(start, end) for start, end in self.skimmed.attribute_ends.items()}
        for attributes in (*self.dictionaries.values(), *self.assembly_specs.values()):
            for attribute in attributes:
                if attribute.value_span.start in spans or self._uses_layout_alias(attribute):
                    spans[attribute.value_span.start] = attribute.value_span
        pending = [self._outermost(span) for _, span in sorted(spans.items(), reverse=True)]
        found: dict[Fragment, None] = {}
        while pending:
            if (fragment := pending.pop()) not in found:
                found[fragment] = None
                pending += fragment.targets.values()
        return list(found)

    def is_about_cir(self, fragment: Fragment) -> bool:
        return self.data.startswith(b"#cir.", fragment.span.start)

    def _uses_layout_alias(self, attribute: Attribute) -> bool:
        if attribute.is_bare or not self.data.startswith(b"#", attribute.value_span.start):
            return False
        name = self.head(attribute)[1:]
        if name.startswith("dlti.") or name in FIELD_ATTRIBUTES or name in self.dialects.specs:
            return True
        is_layout = attribute.name.startswith("dlti.") or attribute.name == LAYOUT_STRING
        return is_layout and "." not in name

    def _outermost(self, span: Span) -> Fragment:
        """Return the fragment of a span.

        An alias's value is read as the alias, and so only once.
        """
        alias = self.reader.alias_at(span.start)
        if alias and alias.value_start == span.start and self.reader.aliases[alias.name] is alias:
            return self.reader.read_alias(alias.name)
        return self.fragment(span)

    @cached_property
    def tables(self) -> list[Table]:
        """Every spec, map, device and system."""
        terms = (term for fragment in self.fragments for term in fragment.terms("table"))
        return [table for term in terms if (table := self.table(term))]

    @cached_property
    def field_attributes(self) -> list[tuple[Term, v.FieldsAttr]]:
        terms = (term for fragment in self.fragments for term in fragment.terms("fields"))
        return [(term, value) for term in terms if isinstance(value := term.value, v.FieldsAttr)]

    # Strings.

    def layout_string(self, attribute: Attribute) -> LayoutString | None:
        literal = self.string_literal(attribute)
        return literal and LayoutString.read(*literal, self.release)

    def string_literal(self, attribute: Attribute) -> tuple[str, Span] | None:
        if self.head(attribute) != '"':
            return None
        return headers.string_at(self.data, self.reader.origin(attribute.value_span.start))

    def target_mention(self, attribute: Attribute) -> TargetMention | None:
        literal = self.string_literal(attribute)
        return literal and self.mention(*literal)

    def mention(self, triple: str, span: Span, named_by: str = "", abi: str = "") -> TargetMention:
        return TargetMention(triple, span, named_by, abi, self.definitions)

    # Aliases.

    @cached_property
    def alias_uses(self) -> dict[str, list[Span]]:
        """Where layout attributes use each alias, in source order."""
        uses: dict[str, list[Span]] = {}
        for fragment in self.fragments:
            for term in fragment.terms("alias"):
                if term.node.text in fragment.targets:
                    uses.setdefault(term.node.text, []).append(term.span)
        return {name: sorted(spans) for name, spans in uses.items()}

    def alias_uses_around(self, offset: int) -> tuple[str, list[Span]]:
        """Return the name and the uses of the alias whose value holds `offset`."""
        alias = self.reader.alias_at(offset) if self.alias_uses else None
        uses = self.alias_uses.get(alias.name) if alias else None
        if alias and uses and self.reader.read_alias(alias.name).span.covers(offset):
            return alias.name, uses
        return "", []

    def has_several_users(self, literal: Span) -> bool:
        """Return whether a string's text is the whole value of an alias with more than one use."""
        name, uses = self.alias_uses_around(literal.start)
        return len(uses) > 1 and self.reader.aliases[name].value_start == literal.start - 1

    def is_shared_alias(self, offset: int) -> bool:
        """Return whether `offset` lies in an alias that more than layout attributes use."""
        name, uses = self.alias_uses_around(offset)
        return bool(uses) and self._alias_mentions[name] > len(uses) + 1

    @cached_property
    def _alias_mentions(self) -> Counter[str]:
        return mentions.alias_counts(self.data)
