"""Scopes, entries and ops as the stable API shows them. docs/back-end.md lists their members."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING

from dllint.base.errors import DllintError
from dllint.base.source import Span, decode, encode
from dllint.facts.dlti import MAP
from dllint.ir import ops as ir
from dllint.ir.body import Body
from dllint.layout import scopes
from dllint.layout.devices import devices, system_in_force
from dllint.layout.document import Document
from dllint.layout.resolver import resolve_layout
from dllint.layout.statements import TargetMention
from dllint.lint.type_views import LONGEST_TEXT, Type, data_layout_of
from dllint.syntax import tables
from dllint.syntax import values as v
from dllint.syntax.printing import show

# These take a while to load, and a rule that finds none of its ops needs none of them.
if TYPE_CHECKING:
    from dllint.ir.by_name import OpsByName
    from dllint.queries.answers import TypeAnswer
    from dllint.queries.types import TypeOracle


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
        from dllint.queries.origins import line_of

        return f"line {line_of(self._scope.unit, self)}"


@dataclass(frozen=True, slots=True)
class Entry:
    """One `key = value` of a spec, a map or a device."""

    key: str  # a string without its quotes, or a type
    value: str  # as MLIR prints it
    integer: int | None = field(repr=False)
    text: str | None = field(repr=False)  # of a string
    location: Location


@dataclass(frozen=True, slots=True)
class Value:
    """An SSA value. Two are equal only if they are the same value, whatever their names."""

    name: str  # such as "%0"
    _home: ir.Op | None = field(repr=False)


@dataclass(frozen=True, slots=True, repr=False)
class Op:
    """An op of any dialect, or an instruction of LLVM IR under the name that MLIR gives it."""

    _scope: scopes.Scope
    _reader: "OpsByName"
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
        """The type of each operand. One that the text does not tell for sure is empty."""
        return tuple(self._reader.operand_types(self._op))

    @property
    def result_types(self) -> tuple[str, ...]:
        return tuple(self._reader.result_types(self._op))

    @property
    def operands(self) -> tuple[Value | None, ...]:
        """The value of each operand, or None for a constant that LLVM IR writes in place."""
        return tuple(
            _value(name, self._home(name)) if isinstance(name, bytes) else None
            for name in self._op.operands
        )

    def _home(self, name: ir.ValueName) -> ir.Op | None:
        """Return what defines a value or, if that is not in sight, its function."""
        return self._reader.home(name, self._op) or self._reader.function_around(self._op)

    @property
    def results(self) -> tuple[Value, ...]:
        """The values that it defines."""
        return tuple(_value(name, self._op) for name in self._op.results)

    @property
    def operand_ops(self) -> "tuple[Op | None, ...]":
        """The op that defines each operand, or None for an argument."""
        found = (self._reader.defining_op(operand, self._op) for operand in self._op.operands)
        return tuple(Op(self._scope, self._reader, op) if op else None for op in found)

    @property
    def function(self) -> "Op | None":
        """The op of the function around it, if there is one."""
        function = self._reader.function_around(self._op)
        return Op(self._scope, self._reader, function) if function else None

    def attribute(self, name: str) -> str | None:
        """Return an attribute or a property as MLIR prints it."""
        return self._reader.attribute(self._op, name)

    def integer(self, name: str) -> int | None:
        """Return an attribute or a property that is an integer."""
        return self._op.integer(name)

    def __repr__(self) -> str:
        return _described("Op", self)


@dataclass(frozen=True, repr=False)
class Scope:
    """An op that can have a layout, such as a module."""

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
        """The entries of its own spec, and then those of its own maps."""
        scope = self._scope
        own = filter(None, [scope.spec, *_maps(scope)])
        return tuple(_entry(scope, table, entry) for table in own for entry in table.entries)

    def entry(self, key: str) -> Entry | None:
        """Return the entry in force for a key: the combined spec's, or else the nearest map's."""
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
        """The devices of the nearest system description by ID, each with its entries by key."""
        found = {}
        if system := system_in_force(self._scope):
            table, owner = system
            for device in devices(owner.unit, table):
                entries = (_entry(owner, device.table, entry) for entry in device.table.entries)
                found[device.name] = MappingProxyType({entry.key: entry for entry in entries})
        return MappingProxyType(found)

    @property
    def triple(self) -> str | None:
        """The triple in force, or None if there is none or several."""
        return (self._target.triple or None) if self._target else None

    @property
    def triple_location(self) -> Location | None:
        """The place that names the `triple`."""
        return Location(self._scope, self._target.span) if self._target else None

    @cached_property
    def _target(self) -> TargetMention | None:
        scope = self._scope  # A `gpu.module` is exported alone, so it does not take its host's.
        while scope.parent and not (scope.mentions or scope.attached or scope.is_exported):
            scope = scope.parent
        attached = scope.own_attached
        mentions = scope.mentions or ([attached.mention] if attached and attached.mention else [])
        return mentions[0] if len({mention.triple for mention in mentions}) == 1 else None

    @property
    def layout_string(self) -> str | None:
        """The layout string that LLVM gets for this scope's code, if the file states it."""
        string = resolve_layout(self._scope).string_in_force
        return string.text if string else None

    @property
    def release(self) -> int:
        return self._scope.unit.release

    def ops(self, *names: str) -> tuple[Op, ...]:
        """Return its ops of these names in order, or all if none is given, less its children's.

        A name such as "npu.*" stands for every op of that dialect.
        """
        wanted = [
            name
            for given in names
            for name in (self._body.names_in(given[:-2]) if given.endswith(".*") else [given])
        ]
        if names and not self._body.may_have(*wanted):
            return ()
        return tuple(Op(self._scope, self._reader, op) for op in self._reader.ops(*wanted))

    @cached_property
    def _body(self) -> Body:
        scope = self._scope
        regions = (region for child in scope.children for region in child.regions)
        holes = [Span(start, end - 1) for start, end in regions]  # Their closing braces stay.
        return Body(scope.unit.op_reader, scope.regions, holes) if holes else scope.body

    @cached_property
    def _reader(self) -> "OpsByName":
        from dllint.ir.by_name import OpsByName

        return OpsByName(self._body)

    def type(self, text: str) -> Type:
        """Return the parts of a type. Its `kind` is "unknown" if the text is no type."""
        return Type(self._scope.unit.reader.peek(encode(text)) if text else v.UNREADABLE)

    def layout_of(self, type: str | Type) -> "TypeAnswer":
        """Answer as `dllint.query` does, but give a static memref the size of its data.

        If there is no answer, the numbers are None and `error` says why.
        """
        from dllint.queries.answers import TypeAnswer

        text = type if isinstance(type, str) else type.text
        if not text:
            return TypeAnswer(type=text, error="the type is not known")
        try:
            answer = self._oracle.about_type(text)
        except DllintError as error:  # The spec is faulty, which a shipped rule reports.
            return TypeAnswer(type=text, error=str(error))
        parts = self.type(text)
        if parts.kind == "memref" and parts.element:
            return data_layout_of(parts, answer, self.layout_of(parts.element))
        return answer

    @cached_property
    def _oracle(self) -> "TypeOracle":
        from dllint.queries.types import TypeOracle

        return TypeOracle(self._scope)

    def __repr__(self) -> str:
        return _described("Scope", self)


def scopes_of(document: Document) -> list[Scope]:
    """Return a document's scopes, and the module that MLIR puts around ops that stand in none."""
    return [*map(Scope, dict.fromkeys([*document.scopes, document.implicit_module]))]


def is_idle(view: Scope, document: Document) -> bool:
    """Return whether a scope is that implicit module, and no op stands in it."""
    return view._scope not in document.scopes and not view._scope.body.op_names


def _value(name: ir.ValueName, home: ir.Op | None) -> Value:
    return Value(f"%{decode(name).removesuffix('#0')}", home)


def _described(kind: str, view: Op | Scope) -> str:
    return f"<{' '.join(filter(None, (kind, view.name, view.symbol)))} at {view.location}>"


def _maps(scope: scopes.Scope) -> list[tables.Table]:
    unit = scope.unit
    held = (attribute for attribute in scope.attributes if unit.head(attribute) == f"#{MAP}")
    return [table for attribute in held if (table := unit.table(unit.term(attribute)))]


def _entry(scope: scopes.Scope, table: tables.Table, entry: tables.Entry) -> Entry:
    value = entry.value
    return Entry(
        show(entry.key, LONGEST_TEXT) if entry.name is None else entry.name,
        show(value, LONGEST_TEXT),
        value.number if isinstance(value, v.IntegerAttr) else None,
        value.text if isinstance(value, v.StringAttr) else None,
        Location(scope, entry.span, (table, entry)),
    )
