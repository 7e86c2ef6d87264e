"""The tree of ops that open a layout scope, and what each says of its layout and target."""

from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

from dllint.base import limits
from dllint.base.source import Span
from dllint.base.wording import clip
from dllint.facts.dialects import GPU_MODULE, MODULE
from dllint.facts.dlti import DL_SPEC
from dllint.facts.llvm.triples import names_a_target
from dllint.ir.body import Body
from dllint.layout.combine import Combination, Placed, combine, surely_combines
from dllint.layout.misspellings import intended_key
from dllint.layout.parsed_unit import LAYOUT_STRING, ParsedUnit
from dllint.layout.sizes.mlir_model import MlirModel, Pairs, mlir_model
from dllint.layout.statements import (
    DECLARED,
    AttachedTarget,
    LayoutString,
    TargetMention,
)
from dllint.syntax import headers, symbols
from dllint.syntax import values as v
from dllint.syntax.blocks import Block, Owner, Role
from dllint.syntax.dictionaries import Attribute
from dllint.syntax.tables import Table

# Attributes that name a target, and the triple that each means if it gives none.
_TARGET_ATTRIBUTES = {
    "#llvm.target": None,
    "#nvvm.target": "nvptx64-nvidia-cuda",
    "#rocdl.target": "amdgcn-amd-amdhsa",
}


class Statements(NamedTuple):
    """What an op itself states, to be compared with another's."""

    entries: Pairs
    string: str
    targets: tuple[str, ...]


class Scope:
    """An op that can have a layout, with its spec, its string, its targets and its body."""

    def __init__(self, unit: ParsedUnit, op: Owner, parent: "Scope | None") -> None:
        self.unit, self.op, self.parent = unit, op, parent
        self.children: list[Scope] = []
        self.span = Span(op.span.start, op.blocks[-1].end if op.blocks else unit.span.end)
        self.name_span = op.span
        self.is_top_module = False  # one to which a declared target or layout applies
        self.is_out_of_context = False  # a dump prints it without the scopes around it
        dump = unit.source.chunk.dump
        self.last_pass = dump.last_pass if dump else None  # the one that left it as it is
        self.attached: list[AttachedTarget] = []

    @cached_property
    def attributes(self) -> list[Attribute]:
        # A declared op may keep its spec among its properties; upstream's drop it from there.
        if self.op.name in (MODULE, GPU_MODULE):
            return self._attributes_in(Role.ATTRIBUTES)
        return self._attributes_in(Role.ATTRIBUTES) + self._attributes_in(Role.PROPERTIES)

    def _attributes_in(self, role: Role) -> list[Attribute]:
        blocks = (block for block in self.op.blocks if block.role is role)
        return [attribute for block in blocks for attribute in self.unit.dictionaries[block]]

    def attribute(self, name: str) -> Attribute | None:
        return next((attribute for attribute in self.attributes if attribute.name == name), None)

    def _inherent(self, name: str) -> Attribute | None:
        """Return an attribute of the op's own, which the generic form prints as a property."""
        properties = self._attributes_in(Role.PROPERTIES)
        return next(
            (property_ for property_ in properties if property_.name == name), self.attribute(name)
        )

    @cached_property
    def name(self) -> str | None:
        """The name of its symbol, without the `@` and any quotes."""
        if (name := symbols.name_at(self.unit.data, self.op.span.end)) is not None:
            return name
        attribute = self._inherent("sym_name")
        literal = attribute and self.unit.string_literal(attribute)
        return literal[0] if literal else None

    @property
    def symbol(self) -> str | None:
        """Its symbol as MLIR prints it, such as `@kernels`."""
        return None if self.name is None else symbols.reference(self.name)

    @cached_property
    def label(self) -> str:
        name = "module" if self.op.name == MODULE else self.op.name
        return f"{name} {clip(self.symbol)}" if self.symbol else name

    @property
    def is_exported(self) -> bool:
        """Whether translation to LLVM IR would start from this op."""
        return self.op.name == GPU_MODULE or (self.op.name == MODULE and self.parent is None)

    @property
    def is_host(self) -> bool:
        """Return whether this module is linked with other files, not compiled for a device."""
        return (self.is_top_module or not self.parent) and self.op.name != GPU_MODULE

    def subtree(self) -> "list[Scope]":
        """Return this scope and all inside it, parents first."""
        scopes = [self]
        for scope in scopes:  # grows
            scopes += scope.children
        return scopes

    def place_inside(self, parent: "Scope | None") -> None:
        """Give a scope that a dump prints alone the parent that an earlier dump showed."""
        self.parent = parent
        self.mentions = [mention for mention in self.mentions if mention.named_by != DECLARED]
        for scope in self.subtree():
            for inherited in ("is_readable", "combination"):
                vars(scope).pop(inherited, None)
            _ = scope.is_readable, scope.combination

    # The spec.

    @cached_property
    def spec_attributes(self) -> list[Attribute]:
        """The attributes that could be the layout. The first by name is."""
        unit, candidates = self.unit, []
        for attribute in sorted(self.attributes, key=lambda candidate: candidate.name):
            if unit.holds_spec(attribute):
                is_declared = unit.head(attribute) != f"#{DL_SPEC}"
                if attribute.name == DL_SPEC or self.op.name != GPU_MODULE or is_declared:
                    candidates.append(attribute)
        return candidates + unit.assembly_specs.get(self.op, [])

    @cached_property
    def spec(self) -> Table | None:
        if not self.spec_attributes:
            return None
        return self.unit.table(self.unit.term(self.spec_attributes[0]))

    @cached_property
    def is_readable(self) -> bool:
        """Whether its spec and those around it parse. If not, part of its layout is unknown."""
        if self.parent and not self.parent.is_readable:
            return False
        if self.spec:
            return self.spec.term.value.is_whole
        return not self.spec_attributes and not self.attribute(DL_SPEC)

    @cached_property
    def own_pairs(self) -> Pairs:
        return tuple((entry.key, entry.value) for entry in self.spec.entries) if self.spec else ()

    @cached_property
    def combination(self) -> "Combination[Scope]":
        outer = self.parent.combination if self.parent else Combination[Scope].empty()
        return combine(outer, self.spec, self, self.unit.release)

    @cached_property
    def model(self) -> MlirModel:
        """The sizes that MLIR answers with under the combined spec."""
        owner = self
        while owner.parent and not owner.spec:
            owner = owner.parent
        if owner is not self:
            return owner.model
        entries = self.combination.entries
        pairs = tuple((key, placed.entry.value) for key, placed in entries.items())
        return mlir_model(pairs, self.unit.release)

    def can_take(self, key: v.Value, value: v.Value) -> bool:
        """Return whether an entry would combine with the specs around and inside the scope."""
        outer = self.parent.combination.entries.values() if self.parent else ()
        rivals = [placed.entry for placed in outer]
        for inner in self.subtree()[1:]:
            rivals += inner.spec.entries if inner.spec else ()
        return all(surely_combines(key, value, rival) for rival in rivals)

    def identifiers(self, name: str) -> "list[Placed[Scope]]":
        """Return the entries in force that name a DLTI property, outermost first."""
        dialects = self.unit.dialects
        return [
            placed
            for placed in self.combination.named
            if dialects.property_of(key := placed.entry.name or "") == name
            and not intended_key(key, dialects)  # a slip, with a finding of its own
        ]

    def setting(self, name: str) -> "Placed[Scope] | None":
        """Return the entry that sets a DLTI property, under DLTI's or a declared identifier."""
        declared = self.unit.dialects.declared_property
        found = (placed for placed in self.identifiers(name) if declared(placed.entry.name or ""))
        return next(found, None)

    # The string and the target.

    @cached_property
    def string(self) -> LayoutString | None:
        attribute = self.attribute("llvm.data_layout")
        return attribute and self.unit.layout_string(attribute)

    @cached_property
    def mentions(self) -> list[TargetMention]:
        """The op's own targets, unless the document puts a declared one in their place."""
        return self.own_mentions

    @cached_property
    def own_mentions(self) -> list[TargetMention]:
        """The targets that the op itself names. A triple outranks a target attribute."""
        unit = self.unit
        triples = (self.attribute(name) for name in unit.dialects.triple_attributes)
        mentions = [each for found in triples if found and (each := unit.target_mention(found))]
        if named := [mention for mention in mentions if names_a_target(mention.triple)]:
            return named[:1]
        listed = self._inherent("llvm.target") or self._inherent("targets")
        if listed and not listed.is_bare:
            return _listed_targets(unit, listed.value_span.start)
        if self.op.name == GPU_MODULE and not self.op.is_generic:
            return _listed_targets(unit, headers.targets_start(unit.data, self.op, self.span.end))
        return []

    @property
    def own_attached(self) -> AttachedTarget | None:
        """The op's one attached target. Several are only the devices that a host may use."""
        return self.attached[0] if len(self.attached) == 1 else None

    @property
    def attached_in_force(self) -> AttachedTarget | None:
        """The op's own or the nearest around it, unless a string or a triple comes first."""
        scope = self
        while not (scope.attribute(LAYOUT_STRING) or scope.mentions):
            if scope.attached or scope.is_exported or not scope.parent:
                return scope.own_attached
            scope = scope.parent
        return None

    @cached_property
    def statements(self) -> Statements:
        triples = [mention.triple for mention in self.mentions if mention.named_by != DECLARED]
        triples += [" ".join(target.texts) for target in self.attached]
        return Statements(self.own_pairs, self.string.text if self.string else "", tuple(triples))

    # The body.

    @cached_property
    def regions(self) -> list[Span]:
        return [block.inside for block in self.op.blocks if block.role is Role.REGION]

    @property
    def stands_alone(self) -> bool:
        """Whether this scope's ops are checked under its own layout, not its parent's."""
        has_layout = bool(self.spec_attributes or self.string or self.mentions or self.attached)
        return not self.parent or self.is_top_module or self.op.name == GPU_MODULE or has_layout

    def is_apart_from(self, outer: "Scope") -> bool:
        """Return whether its code is left out of the body of a scope around it."""
        return self.stands_alone

    @cached_property
    def body(self) -> Body:
        """Its code, without that of the nested scopes that stand alone."""
        holes, pending = [], list(self.children)
        while pending:
            child = pending.pop()
            if child.is_apart_from(self):
                holes.append(child.span)
            else:
                pending += child.children
        return Body(self.unit.op_reader, self.regions, holes)

    def body_holds(self, offset: int) -> bool:
        return any(region.covers(offset) for region in self.regions)

    def first_within(self, spans: list[Span]) -> Span:
        """Return the first of some sorted spans in this op's attributes, or else the first."""
        for attribute in (*self.attributes, *self.unit.assembly_specs.get(self.op, ())):
            index = bisect_left(spans, attribute.name_span)
            if index < len(spans) and attribute.span.covers(spans[index].start):
                return spans[index]
        return spans[0]


def _listed_targets(unit: ParsedUnit, start: int) -> list[TargetMention]:
    """Return the targets in one attribute, or in a list of them."""
    reader, mentions = unit.reader, []
    for item in headers.listed_attributes(reader, start):
        head = reader.head(item)
        if head in _TARGET_ATTRIBUTES:
            span = reader.value_span(reader.origin(item))
            literal = headers.triple_parameter(unit.data, span)
            triple = literal[0] if literal else _TARGET_ATTRIBUTES[head]
            mentions.append(unit.mention(triple or "", literal[1] if literal else span, head))
        elif head.startswith("#"):  # a target that dllint does not know
            mentions.append(TargetMention("", Span(item, item)))
    return mentions


def build_scopes(unit: ParsedUnit, blocks: list[Block]) -> list[Scope]:
    """Return the tree of scopes that the skimmer's blocks belong to, in source order."""
    scopes: dict[Owner, Scope] = {}
    around: dict[Block | None, Scope | None] = {}
    inherited, in_force = 0, dict[Scope | None, int]()
    for block in blocks:
        op, outer = block.owner, around.get(block.parent)
        if op and op.name in unit.dialects.scopes and op not in scopes:
            scopes[op] = scope = Scope(unit, op, outer)
            if outer:
                outer.children.append(scope)
            in_force[scope] = in_force.get(outer, 0) + len(scope.own_pairs)
            inherited += in_force.get(outer, 0) if scope.spec_attributes else 0
            limits.require("inherited entries", inherited)  # before any is combined
        around[block] = scopes.get(op, outer) if op else outer
    for scope in scopes.values():
        # These recurse through the parents; asking from the top keeps the stack shallow.
        _ = scope.is_readable, scope.combination
    return list(scopes.values())
