"""Scopes, entries and ops as a plugin sees them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType

from dllint.base.errors import DllintError
from dllint.base.source import Span, encode
from dllint.facts.dlti import MAP
from dllint.ir import ops as ir
from dllint.ir.body import Body
from dllint.ir.mlir.by_name import LONGEST_TEXT, OpsByName
from dllint.layout import scopes
from dllint.layout.devices import devices, system_in_force
from dllint.layout.document import Document
from dllint.queries.answers import TypeAnswer
from dllint.queries.origins import line_of
from dllint.queries.types import TypeOracle
from dllint.syntax import tables
from dllint.syntax import values as v
from dllint.syntax.printing import show


class Location(Span):
    """A stretch of the file. A rule gets one from a scope, an entry or an op, and passes it on."""

    _scope: scopes.Scope
    _entry: tuple[tables.Table, tables.Entry] | None

    def __new__(
        cls, scope: scopes.Scope, span: Span, entry: tuple[tables.Table, tables.Entry] | None = None
    ) -> "Location":
        location = tuple.__new__(cls, span)
        location._scope, location._entry = scope, entry
        return location

    def __eq__(self, other: object) -> bool:
        """Compare the scopes too, since two scopes may take one entry from an alias."""
        return isinstance(other, Location) and (self._scope, *self) == (other._scope, *other)

    __hash__ = Span.__hash__
    __ne__ = object.__ne__  # A tuple's own would ignore `__eq__`.

    def __repr__(self) -> str:
        return f"line {line_of(self._scope.unit, self)}"


@dataclass(frozen=True, slots=True)
class Entry:
    key: str  # a string without its quotes, or a type
    value: str  # as MLIR prints it
    integer: int | None = field(repr=False)
    text: str | None = field(repr=False)  # of a string
    location: Location


@dataclass(frozen=True, slots=True, repr=False)
class Op:
    _scope: scopes.Scope
    _reader: OpsByName
    _op: ir.Op

    @property
    def name(self) -> str:
        return self._op.name

    @property
    def symbol(self) -> str | None:
        symbol = self._op.symbol
        return symbol and "@" + symbol.replace("::", "::@")

    @property
    def location(self) -> Location:
        return Location(self._scope, self._op.span)

    @property
    def operand_types(self) -> tuple[str, ...]:
        """One that the text does not tell for sure is empty."""
        return tuple(self._reader.operand_types(self._op))

    @property
    def result_types(self) -> tuple[str, ...]:
        return tuple(self._reader.result_types(self._op))

    def attribute(self, name: str) -> str | None:
        """As MLIR prints it."""
        return self._reader.attribute(self._op, name)

    def integer(self, name: str) -> int | None:
        return self._op.integer(name)

    def __repr__(self) -> str:
        return _described("Op", self)


@dataclass(frozen=True, repr=False)
class Scope:
    _scope: scopes.Scope

    @property
    def name(self) -> str:
        return self._scope.op.name

    @property
    def symbol(self) -> str | None:
        return self._scope.symbol

    @property
    def location(self) -> Location:
        return Location(self._scope, self._scope.name_span)

    @property
    def parent(self) -> "Scope | None":
        return Scope(self._scope.parent) if self._scope.parent else None

    @property
    def children(self) -> "tuple[Scope, ...]":
        return tuple(map(Scope, self._scope.children))

    @property
    def entries(self) -> tuple[Entry, ...]:
        """Those of its own spec, then of its own maps."""
        scope = self._scope
        own = filter(None, [scope.spec, *_maps(scope)])
        return tuple(_entry(scope, table, each) for table in own for each in table.entries)

    def entry(self, key: str) -> Entry | None:
        """The one in force, inherited or not: that of the combined spec, else the nearest map's."""
        scope = self._scope
        in_force = scope.combination.entries
        placed = in_force.get(v.string(key)) or in_force.get(scope.unit.reader.peek(encode(key)))
        if placed and placed.scope.spec:
            return _entry(placed.scope, placed.scope.spec, placed.entry)
        around: scopes.Scope | None = scope
        while around:
            for table in _maps(around):
                if entry := table.get(key):
                    return _entry(around, table, entry)
            around = around.parent
        return None

    @property
    def devices(self) -> Mapping[str, Mapping[str, Entry]]:
        """Those of the nearest system description, by ID, each with its entries by key."""
        found = {}
        if system := system_in_force(self._scope):
            table, owner = system
            for device in devices(owner.unit, table):
                entries = (_entry(owner, device.table, each) for each in device.table.entries)
                found[device.name] = MappingProxyType({each.key: each for each in entries})
        return MappingProxyType(found)

    @property
    def triple(self) -> str | None:
        """The one in force. None where there are several."""
        owner = self._nearest("mentions")
        attached = owner.own_attached
        mentions = owner.mentions or ([attached.mention] if attached and attached.mention else [])
        triples = {each.triple for each in mentions}
        return (triples.pop() or None) if len(triples) == 1 else None

    @property
    def layout_string(self) -> str | None:
        """The one in force, if the file states it."""
        owner = self._nearest("string")
        string = owner.string or (owner.own_attached and owner.own_attached.string)
        return string.text if string else None

    def _nearest(self, statement: str) -> scopes.Scope:
        """A `gpu.module` takes neither its host's triple nor its string."""
        scope = self._scope
        while scope.parent and not (
            getattr(scope, statement) or scope.attached or scope.is_exported
        ):
            scope = scope.parent
        return scope

    @property
    def release(self) -> int:
        return self._scope.unit.release

    def ops(self, *names: str) -> tuple[Op, ...]:
        """Those of these names, in order, less those inside its children."""
        body, reader = self._body
        return tuple(Op(self._scope, reader, reader.at(op.position)) for op in body.all_ops(*names))

    @cached_property
    def _body(self) -> tuple[Body, OpsByName]:
        scope = self._scope
        regions = (region for child in scope.children for region in child.regions)
        holes = [Span(start, end - 1) for start, end in regions]  # their closing braces stay
        body = Body(scope.unit.op_reader, scope.regions, holes) if holes else scope.body
        return body, OpsByName(body.listing)

    def layout_of(self, type: str) -> TypeAnswer:
        """As `dllint.query` answers. Without an answer, the numbers are None."""
        if not type:
            return TypeAnswer(type=type, error="the type is not known")
        try:
            return self._oracle.about_type(type)
        except DllintError as error:  # the spec is faulty, which a built-in rule reports
            return TypeAnswer(type=type, error=str(error))

    @cached_property
    def _oracle(self) -> TypeOracle:
        return TypeOracle(self._scope)

    def __repr__(self) -> str:
        return _described("Scope", self)


def scopes_of(document: Document) -> list[Scope]:
    """With the module that MLIR would put around them, if any op stands in none."""
    found, implicit = [*document.scopes], document.implicit_module
    if implicit not in found and any("." in each.name for each in implicit.body.listing.distinct):
        found.append(implicit)
    return [*map(Scope, found)]


def _described(kind: str, view: Op | Scope) -> str:
    return f"<{' '.join(filter(None, (kind, view.name, view.symbol)))} at {view.location}>"


def _maps(scope: scopes.Scope) -> list[tables.Table]:
    unit = scope.unit
    held = (each for each in scope.attributes if unit.head(each) == f"#{MAP}")
    return [table for each in held if (table := unit.table(unit.term(each)))]


def _entry(scope: scopes.Scope, table: tables.Table, entry: tables.Entry) -> Entry:
    value = entry.value
    return Entry(
        show(entry.key, LONGEST_TEXT) if entry.name is None else entry.name,
        show(value, LONGEST_TEXT),
        value.number if isinstance(value, v.IntegerAttr) else None,
        value.text if isinstance(value, v.StringAttr) else None,
        Location(scope, entry.span, (table, entry)),
    )
