"""One chunk of a file, as the rules see it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, TypeVar

from dllint.base.source import Span, decode
from dllint.base.wording import clip
from dllint.check.suppression import Suppression
from dllint.facts.dialects import FIELD_ATTRIBUTES, MODULE, Dialects, with_declared
from dllint.facts.dlti import DL_SPEC
from dllint.inputs.files import is_llvm_ir
from dllint.model.scopes import Scope, build_scopes
from dllint.model.statements import LayoutString, TargetMention, string_at
from dllint.scan import dictionaries, lit, prefilter, scanning
from dllint.scan.blocks import Block, Role
from dllint.scan.dictionaries import Attribute
from dllint.scan.skimmer import skim
from dllint.settings.config import Settings
from dllint.syntax import values as v
from dllint.syntax.reader import Fragment, Reader, Term
from dllint.syntax.tables import Entry, Table

T = TypeVar("T")
LAYOUT_STRING = "llvm.data_layout"


class Document:
    is_llvm_ir = False

    def __init__(
        self, data: bytes, span: Span, stops: list[int], release: int, dialects: Dialects
    ) -> None:
        self.data, self.span, self.release, self.dialects = data, span, release, dialects
        self._skim = skim(data, span, stops, dialects)
        self.reader = Reader(data, self._skim.top, dialects.specs)
        self.unused_suppressions: list[Suppression] = []
        self._tables: dict[Term, Table] = {}
        self._read: dict[Span, Fragment] = {}
        self._derived: dict[Callable[..., Any], Any] = {}

    def derived(self, analyse: Callable[["Document"], T]) -> T:
        """The result of an analysis that several rules share, worked out once."""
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
        blocks = self._skim.blocks
        known_ends = self._skim.islands | {block.start: block.end for block in blocks}
        return {
            block: dictionaries.split(self.data, block, known_ends)
            for block in blocks
            if block.role is not Role.REGION
        }

    def split_dictionary(self, start: int) -> list[Attribute]:
        block = Block(start, self.span.end, None)
        return dictionaries.split(self.data, block, self._skim.islands)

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

    def glimpse(self, attribute: Attribute) -> str:
        """The start of a value of any kind, for messages."""
        first = re.compile(scanning.STRING + rb"|[^\s<\[{(]*[<\[{(]?")
        start, end = attribute.value_span
        text = decode(
            self.data[start : scanning.match_end(first, self.data, start, min(end, start + 200))]
        )
        return clip(text + "..." * text.endswith((*"<[{(",)), 60) or "no value"

    def fragment(self, span: Span) -> Fragment:
        if span not in self._read:
            self._read[span] = self.reader.read(span)
        return self._read[span]

    def term(self, attribute: Attribute) -> Term:
        return self.fragment(attribute.value_span).root

    def table(self, term: Term) -> Table | None:
        term = term.resolved()
        if term not in self._tables and isinstance(term.value, v.TableAttr):
            self._tables[term] = Table(term)
        return self._tables.get(term)

    def holds_spec(self, attribute: Attribute) -> bool:
        head = self.head(attribute)
        return head.startswith("#") and head[1:] in self.dialects.specs

    # What MLIR checks while parsing, anywhere in the file.

    @cached_property
    def fragments(self) -> list[Fragment]:
        """Every layout attribute, and every alias that one uses."""
        spans = {start: Span(start, end) for start, end in self._skim.islands.items()}
        for attributes in self.dictionaries.values():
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

    def _uses_layout_alias(self, attribute: Attribute) -> bool:
        if attribute.is_bare or not self.data.startswith(b"#", attribute.value_span.start):
            return False
        name = self.head(attribute)[1:]
        if name.startswith("dlti.") or name in FIELD_ATTRIBUTES or name in self.dialects.specs:
            return True
        is_layout = attribute.name.startswith("dlti.") or attribute.name == LAYOUT_STRING
        return is_layout and "." not in name

    def _outermost(self, span: Span) -> Fragment:
        """An alias's value is read as the alias, so that it is read once."""
        alias = None if self.scope_at(span.start) else self.reader.alias_at(span.start)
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

    # What is checked only where it stands for a layout.

    @cached_property
    def specs(self) -> list[Table]:
        """The specs whose entries have a meaning: any `dlti.dl_spec`, and any on a module."""
        found: dict[Table | None, None] = dict.fromkeys(scope.spec for scope in self.scopes)
        for attribute in self.attributes:
            on_module = attribute.block.owner and attribute.block.owner.name == MODULE
            if (attribute.name == DL_SPEC or on_module) and self.holds_spec(attribute):
                found[self.table(self.term(attribute))] = None
        return [table for table in found if table]

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for spec in self.specs for entry in spec.entries]

    @cached_property
    def named_entries(self) -> list[tuple[str, Entry]]:
        return [(entry.name, entry) for entry in self.entries if entry.name is not None]

    @cached_property
    def strings(self) -> list[LayoutString]:
        """Every `llvm.data_layout` that holds a string."""
        named = (each for each in self.attributes if each.name == LAYOUT_STRING)
        return [string for each in named if (string := self.layout_string(each))]

    def layout_string(self, attribute: Attribute) -> LayoutString | None:
        literal = self.string_literal(attribute)
        return literal and LayoutString.read(*literal, self.release)

    def string_literal(self, attribute: Attribute) -> tuple[str, Span] | None:
        if self.head(attribute) != '"':
            return None
        return string_at(self.data, self.reader.origin(attribute.value_span.start))

    def target_mention(self, attribute: Attribute) -> TargetMention | None:
        literal = self.string_literal(attribute)
        return literal and TargetMention(*literal)

    # Scopes.

    @cached_property
    def scopes(self) -> list[Scope]:
        """In source order, so a parent comes before its children."""
        return build_scopes(self, self._skim.blocks)

    def scope_at(self, offset: int) -> Scope | None:
        index = bisect_right(self.scopes, offset, key=lambda scope: scope.span.start)
        scope = self.scopes[index - 1] if index else None
        while scope and not scope.span.covers(offset):
            scope = scope.parent
        return scope

    # For the engine.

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
        """The name and the uses of the alias whose value holds `offset`."""
        alias = self.reader.alias_at(offset) if self.alias_uses else None
        uses = self.alias_uses.get(alias.name) if alias else None
        if alias and uses and self.reader.read_alias(alias.name).span.covers(offset):
            return alias.name, uses
        return "", []

    def is_shared_alias(self, offset: int) -> bool:
        """Whether `offset` lies in an alias that more than layout attributes use."""
        name, uses = self.alias_uses_around(offset)
        return bool(uses) and self._alias_mentions[name.encode()] > len(uses) + 1

    @cached_property
    def _alias_mentions(self) -> Counter[bytes]:
        pattern = re.compile(b"[#!]" + scanning.ALIAS_NAME)
        return Counter(match[0] for match in scanning.search_code(pattern, self.data, self.span))

    def note_unused(self, suppressions: list[Suppression], rules_run: set[str]) -> None:
        """`suppressions` are the whole file's, in source order."""
        first, last = (
            bisect_left(suppressions, end, key=lambda each: each.span.start) for end in self.span
        )
        self.unused_suppressions = [
            each
            for each in suppressions[first:last]
            if not each.is_used and each.rules <= rules_run
        ]


def read_documents(
    words: prefilter.WordSearch, path: str, settings: Settings, *, negative_too: bool = False
) -> Iterator[Document]:
    """The chunks of a file, less its negative tests."""
    dialects = with_declared(settings.dialects)
    kind, stops = Document, []
    if is_llvm_ir(path, words.data):
        from dllint.model.llvm_ir import LlvmIrDocument

        kind = LlvmIrDocument
    else:
        declared = (name for each in settings.dialects for name in (*each.scopes, *each.specs))
        words = {b"module", *map(str.encode, declared)}
        stops = [offset for word in words for offset in words.find_all(word)]
        stops = sorted(stops + words.layout_mentions())
    for span, is_negative in lit.chunks(words):
        if not is_negative or negative_too or settings.report_expected:
            inside = stops[bisect_right(stops, span.start - 1) : bisect_right(stops, span.end - 1)]
            yield kind(words.data, span, inside, settings.release, dialects)
