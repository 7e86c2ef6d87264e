"""A unit as the rules see it: its scopes, specs and strings."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from dllint.base.source import Span
from dllint.facts import releases
from dllint.facts.dialects import GPU_MODULE, MODULE, Dialects, with_declared
from dllint.facts.dlti import DL_SPEC, PROPERTY_NAME
from dllint.facts.llvm.layout import LlvmLayout
from dllint.inputs.units import Unit
from dllint.ir.body import Body
from dllint.ir.functions import Function
from dllint.ir.names import FUNCTIONS, GLOBALS
from dllint.ir.ops import Op
from dllint.ir.readers import READ_IN_FULL
from dllint.layout.attached_targets import refused_strings, with_attached_targets
from dllint.layout.history import History
from dllint.layout.parsed_unit import LAYOUT_STRING, ParsedUnit
from dllint.layout.scopes import Scope, build_scopes
from dllint.layout.statements import DECLARED, LayoutString, is_misspelt
from dllint.settings.config import Settings
from dllint.syntax import headers, surroundings
from dllint.syntax.blocks import Owner, Role
from dllint.syntax.dictionaries import Attribute
from dllint.syntax.reader import Term
from dllint.syntax.skimmer import Skim, skim
from dllint.syntax.tables import Entry, Table
from dllint.syntax.word_search import WordSearch

_LONGEST_ALIAS_TRAIL = 16
# Where each op may have the `dlti` property of MLIR 24, which serves only look-ups of keys.
_DLTI_PROPERTY_PLACES = {
    MODULE: (Role.PROPERTIES,),
    GPU_MODULE: (Role.PROPERTIES,),
    "func.func": (Role.PROPERTIES, Role.ATTRIBUTES),
}


class UnusedSuppression(NamedTuple):
    """A name in a suppression comment that silenced no finding."""

    name: str
    span: Span
    meant: str | None  # the rule or group of that name, else the nearest
    is_for_file: bool


class Document(ParsedUnit):
    """One unit with its scopes, specs and strings. This is what a rule gets to check."""

    def __init__(
        self, source: Unit, settings: Settings, triple: str | None, layout: str | None
    ) -> None:
        dialects = with_declared(settings.dialects)
        skimmed = self._skim_source(source, settings, dialects)
        super().__init__(source, skimmed, settings.release, dialects)
        self._settings, self.declared_triple = settings, triple
        self.definitions, self.declared_entries = settings.definitions, settings.entries
        self.expected_layout = (
            LayoutString.read(layout, Span(0, 0), self.release) if layout else None
        )
        self.unused_suppressions: list[UnusedSuppression] = []  # set before the last rules run
        self.history = History()  # the dumps of one file share one

    @staticmethod
    def _skim_source(source: Unit, settings: Settings, dialects: Dialects) -> Skim:
        declared = (
            name for dialect in settings.dialects for name in (*dialect.scopes, *dialect.spec_words)
        )
        words = {b"module", *map(str.encode, declared)}
        stops = [offset for word in words for offset in source.words.find_all(word)]
        return skim(source.data, sorted(stops + source.words.layout_mentions()), dialects)

    def linked_with(self, layout: LlvmLayout, triple: str | None) -> "Document":
        """Return the same unit as it is built beside modules of this layout and target.

        A host module that states no layout takes that one, and one that names no target takes
        that triple, unless the project declares another.
        """
        expected = self.expected_layout.text if self.expected_layout else None
        linked = type(self)(self.source, self._settings, self.declared_triple or triple, expected)
        linked.definitions, linked.partners_layout = self.definitions, layout
        return linked

    def with_text(self, data: bytes) -> "Document":
        """Return the same unit as it would be after some changes."""
        source = self.source._replace(words=WordSearch(data))
        layout = self.expected_layout.text if self.expected_layout else None
        changed = type(self)(source, self._settings, self.declared_triple, layout)
        changed.definitions, changed.partners_layout = self.definitions, self.partners_layout
        return changed

    # What is checked only where it stands for a layout.

    @cached_property
    def specs(self) -> list[Table]:
        """The specs whose entries have a meaning: any `dlti.dl_spec`, on a module, or declared."""
        found: dict[Table | None, None] = dict.fromkeys(scope.spec for scope in self.scopes)
        for attribute in self.attributes:
            on_module = attribute.block.owner and attribute.block.owner.name == MODULE
            if (attribute.name == DL_SPEC or on_module) and self.holds_spec(attribute):
                found[self.table(self.term(attribute))] = None
        if declared := self.dialects.specs - {DL_SPEC}:
            found |= dict.fromkeys(table for table in self.tables if table.name in declared)
        return [table for table in found if table]

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for spec in self.specs for entry in spec.entries]

    @cached_property
    def named_entries(self) -> list[tuple[str, Entry]]:
        return [(entry.name, entry) for entry in self.entries if entry.name is not None]

    @cached_property
    def strings(self) -> list[LayoutString]:
        """Every `llvm.data_layout` that holds a string, and each attached one that is faulty."""
        named = (attribute for attribute in self.attributes if attribute.name == LAYOUT_STRING)
        return [*filter(None, map(self.layout_string, named)), *refused_strings(self)]

    @cached_property
    def header_properties(self) -> list[Attribute]:
        """The `dlti` properties in the syntax that releases without them refuse."""
        ends = self.skimmed.attribute_ends
        return [
            attribute
            for scope in self.scopes
            for attribute in headers.dlti_properties(self.reader, scope.op, scope.span.end, ends)
        ]

    @cached_property
    def dlti_properties(self) -> list[Attribute]:
        """The `dlti` properties, if the chosen release knows that property."""
        if self.release not in releases.DLTI_PROPERTY:
            return []
        in_dictionaries = [
            attribute
            for block, attributes in self.dictionaries.items()
            if block.owner and block.role in _DLTI_PROPERTY_PLACES.get(block.owner.name, ())
            for attribute in attributes
            if attribute.name == PROPERTY_NAME
        ]
        return [*in_dictionaries, *self.header_properties]

    def unexpected_text(self) -> Iterator[surroundings.UnexpectedText]:
        """Yield the faults of syntax just outside the layout attributes."""
        starts = sorted(self.skimmed.attribute_ends)
        return surroundings.unexpected_text(self.reader, self.fragments, self.dictionaries, starts)

    # Scopes.

    @cached_property
    def scopes(self) -> list[Scope]:
        """The scopes in source order, so that a parent comes before its children."""
        scopes = with_attached_targets(self, build_scopes(self, self.skimmed.blocks))
        for scope in scopes:
            if scope.parent is None:
                for top in self._top_modules(scope):
                    self._declare_target(top)
        return scopes

    def _top_modules(self, root: Scope) -> list[Scope]:
        """Return the scopes to which a declared target applies, given an outermost one.

        That is the module itself, or the project's own scope ops if MLIR only printed a bare module
        around them.
        """
        is_declared = self.dialects.is_declared_scope
        if root.op.name != MODULE:
            return [root] if is_declared(root.op.name) else []
        inner = root.children
        if not inner or not all(is_declared(child.op.name) for child in inner):
            return [root]
        states_layout = root.spec_attributes or root.string or root.own_mentions
        around = Body(self.op_reader, root.regions, [child.span for child in inner])
        return [root] if states_layout or around.first(*FUNCTIONS, *GLOBALS) else inner

    @property
    def outermost(self) -> list[Scope]:
        return [scope for scope in self.scopes if scope.parent is None]

    @property
    def printed_scopes(self) -> list[Scope]:
        """The scopes that the text shows. A dump of one function shows none."""
        return self.scopes

    @cached_property
    def previous(self) -> dict[Scope, Scope]:
        """The last version of each scope in the earlier dumps. The dumps must be asked in order."""
        return self.history.follow(self.printed_scopes) if self.source.chunk.dump else {}

    def span_from(self, other: ParsedUnit, span: Span) -> Span:
        """Return a span of another dump of the same file, in this one's offsets."""
        shift = other.source.chunk.span.start - self.source.chunk.span.start
        return Span(span.start + shift, span.end + shift)

    def _declare_target(self, scope: Scope) -> None:
        scope.is_top_module = True
        if self.declared_triple and all(map(is_misspelt, scope.mentions)):
            scope.mentions = [self.mention(self.declared_triple, scope.name_span, DECLARED)]

    def layout_line(self, text: str) -> tuple[Span, str] | None:
        """Return the span and the text that add a layout string, if it has a line of its own."""
        return None

    @cached_property
    def implicit_module(self) -> Scope:
        """The module with no layout that MLIR puts around ops that stand in none."""
        module = Scope(self, Owner(MODULE, Span(0, 0), is_generic=False), None)
        module.regions = [self.span]
        outermost = [scope.span for scope in self.outermost]
        module.body = Body(self.op_reader, [self.span], outermost)
        is_declared = self.declared_triple or self.expected_layout
        # A pass dump prints a function apart from the module that it is in.
        if (
            is_declared
            and not self.source.chunk.dump
            and (op := module.body.first(*FUNCTIONS, *GLOBALS))
        ):
            module.name_span = Span(op.span.start, op.span.start + len(op.name))
            self._declare_target(module)
        return module

    def scope_at(self, offset: int) -> Scope | None:
        """Return the innermost scope around an offset."""
        index = bisect_right(self.scopes, offset, key=lambda scope: scope.span.start)
        scope = self.scopes[index - 1] if index else None
        while scope and not scope.span.covers(offset):
            scope = None if scope.is_out_of_context else scope.parent
        return scope

    def body_at(self, offset: int) -> Body:
        """Return the body of the nearest scope around an offset that stands alone."""
        scope = self.scope_at(offset)
        while scope and not scope.stands_alone:
            scope = scope.parent
        return (scope or self.implicit_module).body

    @property
    def is_cut_short(self) -> bool:
        """Whether its text stops inside an op, as the output of a compiler that crashed does."""
        return bool(self.skimmed.unclosed) or self.implicit_module.body.is_cut_short

    @property
    def has_unclosed_region(self) -> bool:
        """Whether its text stops inside a region. Unlike `is_cut_short`, this reads no new op."""
        body = self.implicit_module.body
        return bool(self.skimmed.unclosed) or (body.was_read and body.has_unclosed_region)

    def unread_ops(self) -> Iterator[Op]:
        """Yield the ops that a rule may have needed, but whose syntax or types cannot be parsed."""
        for scope in dict.fromkeys([*self.scopes, self.implicit_module]):
            if scope.stands_alone and scope.body.was_read:
                yield from scope.body.unread_ops(*READ_IN_FULL)

    def function_at(self, offset: int) -> Function | None:
        """Return the function whose text holds an offset."""
        return self.body_at(offset).function_at(offset)

    def scope_using(self, offset: int) -> Scope | None:
        """Return the scope around an offset or, inside an alias, the one around its first use."""
        for _ in range(_LONGEST_ALIAS_TRAIL):
            if not (uses := self.alias_uses_around(offset)[1]):
                break
            offset = uses[0].start
        return self.scope_at(offset)

    def scopes_with(self, entry: Entry) -> list[Scope]:
        """Return the scopes whose own spec has the entry."""
        return self._entry_users.get(entry.term, [])

    @cached_property
    def _entry_users(self) -> dict[Term, list[Scope]]:
        users: dict[Term, list[Scope]] = {}
        for scope in self.scopes:
            for entry in scope.spec.entries if scope.spec else ():
                users.setdefault(entry.term, []).append(scope)
        return users
