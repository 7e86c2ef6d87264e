"""Answers questions about the types and properties of one scope."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from dllint import releases
from dllint.dialects import GPU_MODULE
from dllint.errors import DllintError, did_you_mean, nearest
from dllint.layout.cir_model import CirModel, as_record
from dllint.layout.devices import devices, system_in_force
from dllint.layout.llvm_layout import LlvmLayout, component_text
from dllint.layout.llvm_model import llvm_model
from dllint.layout.mlir_model import mlir_model
from dllint.layout.records import RecordTable, record_tables
from dllint.layout.scopes import Scope
from dllint.layout.sizes import Measure, NoLayout
from dllint.layout.statements import LayoutString
from dllint.layout.translate import export, import_layout, llvm_key
from dllint.questions.lookup import line_of, require_answers
from dllint.source import encode
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry, Table
from dllint.text import clip, series

LONGEST_VALUE = 2000
# Types as they are written inside an LLVM struct.
_WITHOUT_PREFIX = r"(ptr|struct|array)\b(?![./])"
_TYPE_START = r"[!(]|([su]?i\d+|index|none|b?f\d\w*|tf32)\s*$|\w+\s*<"


@dataclass(frozen=True, slots=True)
class Origin:
    """An entry, or a component of a string, that decided an answer."""

    entry: str
    line: int


@dataclass(frozen=True, slots=True)
class FieldLayout:
    type: str
    offset: int
    size: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Sizes:
    """In bytes, except `bits` and `index_bitwidth`. The numbers are None if there is no answer."""

    bits: int | None = None
    size: int | None = None
    abi_alignment: int | None = None
    preferred_alignment: int | None = None
    index_bitwidth: int | None = None
    scalable: bool = False  # the size is then a minimum
    fields: tuple[FieldLayout, ...] = ()
    decided_by: tuple[Origin, ...] = ()  # empty if defaults did


@dataclass(frozen=True, slots=True, kw_only=True)
class TypeAnswer(Sizes):
    """MLIR's answer, with LLVM's beside it."""

    type: str  # as asked
    llvm: Sizes | None = None
    llvm_differs: bool = False  # in size, ABI alignment or offsets
    record: dict[str, int | str] | None = None  # from cir.record_layouts
    error: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class PropertyAnswer:
    name: str
    value: int | str | None = None  # None if it is not set
    decided_by: tuple[Origin, ...] = ()
    error: str | None = None


@dataclass(frozen=True, slots=True)
class Answers:
    scope: str
    line: int
    llvm_layout: str | None  # the string that LLVM's answers are under
    types: tuple[TypeAnswer, ...]
    properties: tuple[PropertyAnswer, ...]


def answer(scope: Scope, questions: Iterable[str]) -> Answers:
    oracle = Oracle(scope)
    types, properties = [], []
    for question in questions:
        text = question.strip()
        if re.match(_WITHOUT_PREFIX, text) or re.match(_TYPE_START, text):
            types.append(oracle.about_type(question))
        else:
            properties.append(oracle.about_property(question))
    layout = None if oracle.llvm_layout is None else str(oracle.llvm_layout)
    line = line_of(scope.document, scope.span)
    return Answers(scope.label, line, layout, tuple(types), tuple(properties))


class Oracle:
    def __init__(self, scope: Scope) -> None:
        require_answers(scope)
        self.scope, self.document = scope, scope.document
        self.string, self.llvm_layout, self.llvm_sources = _exported(scope)
        self.stock = scope.model
        if self.document.is_llvm_ir and self.llvm_layout:  # as MLIR would import it
            entries, _ = import_layout(self.llvm_layout, self.document.release)
            self.stock = mlir_model(
                tuple((each.key, each.value) for each in entries), self.document.release
            )
        self.model = CirModel(self.stock)

    def about_type(self, question: str) -> TypeAnswer:
        try:
            return self.about_value(self._read_type(question.strip()), question)
        except DllintError as error:
            return TypeAnswer(type=question, error=str(error))

    def about_value(self, type_: v.Value, name: str) -> TypeAnswer:
        """Raises `NoLayout`."""
        measure = self.model.measure(type_)
        has_index = self.document.release in releases.INDEX_QUERY
        llvm = self._llvm_sizes(type_)
        ours = _sizes(measure, self._spec_origins(measure.deciders))
        return TypeAnswer(
            type=name,
            bits=ours.bits,
            size=ours.size,
            abi_alignment=ours.abi_alignment,
            preferred_alignment=ours.preferred_alignment,
            index_bitwidth=ours.index_bitwidth if has_index else None,
            scalable=ours.scalable,
            fields=ours.fields,
            decided_by=ours.decided_by,
            llvm=llvm,
            llvm_differs=llvm is not None and _placement(llvm) != _placement(ours),
            record=self._record_facts(type_),
        )

    def _read_type(self, text: str) -> v.Value:
        text = f"!llvm.{text}" if re.match(_WITHOUT_PREFIX, text) else text
        fragment = self.document.reader.read_text(encode(text))
        for fault in fragment.faults:
            raise DllintError(f"cannot read the type {clip(text)}: {fault.message}")
        type_ = fragment.root.value
        if not type_.is_whole or not isinstance(type_, v.Type):
            raise DllintError(f"{clip(text)} is not a type that dllint can read")
        is_reference = (
            isinstance(type_, v.StructType) and type_.members is None and "opaque" not in text
        )
        if isinstance(type_, v.StructType) and is_reference and text.startswith("!llvm"):
            for use in self.scope.body.structs:
                if use.type.name == type_.name:
                    return use.type
            raise DllintError(f"{self.scope.label} uses no struct like {clip(text)}")
        if (record := as_record(type_)) and record.members is None and (table := self._table()):
            defined = (table.type_of(each) for each in table.records if each.name == record.name)
            return next(defined, type_)
        return type_

    def _table(self) -> RecordTable | None:
        tables = {table.scope: table for table in record_tables(self.document)}
        scope: Scope | None = self.scope
        while scope and scope not in tables and scope.op.name == GPU_MODULE:
            scope = scope.parent
        return tables.get(scope) if scope else None

    def _record_facts(self, type_: v.Value) -> dict[str, int | str] | None:
        record, table = as_record(type_), self._table()
        layout = table.layout(record.name) if table and record and record.name else None
        return dict(layout.fields) if layout else None

    def _llvm_sizes(self, type_: v.Value) -> Sizes | None:
        if self.llvm_layout is None:
            return None
        try:
            measure = llvm_model(self.llvm_layout).measure(type_)
        except NoLayout:
            return None
        origins = self._string_origins(measure.deciders)
        if not self.string:
            origins = self._spec_origins(self.llvm_sources[str(key)] for key in measure.deciders)
        return _sizes(measure, origins, size=measure.stride)

    def _spec_origins(self, keys: Iterable[Hashable]) -> tuple[Origin, ...]:
        values = [key for key in keys if isinstance(key, v.Value)]
        if self.document.is_llvm_ir:
            return self._string_origins(map(llvm_key, values))
        return tuple(self._origin(self.scope.combination.entries[key].entry) for key in values)

    def _string_origins(self, keys: Iterable[Hashable]) -> tuple[Origin, ...]:
        if not self.string:
            return ()
        stated, line = self.string.layout.stated, line_of(self.document, self.string.span)
        return tuple(
            Origin(component_text(str(key), stated[str(key)]), line)
            for key in keys
            if key in stated
        )

    def _origin(self, entry: Entry) -> Origin:
        return Origin(f"{entry.label} = {show(entry.value)}", line_of(self.document, entry.span))

    def about_property(self, question: str) -> PropertyAnswer:
        name = question.strip().strip('"')
        try:
            entry = self._device_entry(name) if "/" in name else self._spec_entry(name)
        except DllintError as error:
            return PropertyAnswer(name=question, error=str(error))
        if entry:
            return PropertyAnswer(
                name=question, value=_plain(entry.value), decided_by=(self._origin(entry),)
            )
        key = v.string(f"dlti.{name.removeprefix('dlti.')}")
        if imported := self.stock.values.get(key):
            return PropertyAnswer(
                name=question, value=_plain(imported), decided_by=self._spec_origins([key])
            )
        return PropertyAnswer(
            name=question, value=0 if key.text == "dlti.stack_alignment" else None
        )

    def _spec_entry(self, name: str) -> Entry | None:
        scope = self.scope
        known = name if name in releases.PROPERTIES else self.document.dialects.property_of(name)
        identifiers = scope.identifiers(known) if known else []
        if len(identifiers) > 1:
            origins = [self._origin(placed.entry) for placed in identifiers]
            listing = series(f"{origin.entry} (line {origin.line})" for origin in origins)
            raise DllintError(f"{known} is ambiguous in {scope.label}: there are {listing}")
        placed = scope.combination.entries.get(v.string(name)) or (known and scope.setting(known))
        if not placed and not known:
            names = [
                *releases.PROPERTIES,
                *(each.entry.name or "" for each in scope.combination.named),
            ]
            match = nearest(name, names)
            advice = (
                f"did you mean {match}?"
                if match
                else "ask for a type, a DLTI property or DEVICE/KEY"
            )
            raise DllintError(f"{clip(name)} is no type, and no key in {scope.label}; {advice}")
        return placed.entry if placed else None

    def _device_entry(self, path: str) -> Entry:
        found = system_in_force(self.scope)
        if not found:
            raise DllintError(f"{self.scope.label} describes no devices")
        listed = devices(self.document, found[0])
        matching = [device for device in listed if path.startswith(f"{device.name}/")]
        identifier = matching[0].name if matching else path.partition("/")[0]
        if len([device for device in matching if device.name == identifier]) != 1:
            advice = (
                "" if matching else did_you_mean(identifier, [device.name for device in listed])
            )
            raise DllintError(
                f"there is {'more than one' if matching else 'no'} device "
                f"{clip(identifier)}{advice}"
            )
        return self._nested_entry(matching[0].table, identifier, path[len(identifier) + 1 :])

    def _nested_entry(self, table: Table, owner: str, path: str) -> Entry:
        if entry := table.get(path) or table.get(f"dlti.{path}"):
            return entry
        first, _, rest = path.partition("/")
        outer = table.get(first)
        if outer and (inner := self.document.table(outer.value_term)):
            return self._nested_entry(inner, f"{owner}/{first}", rest)
        advice = did_you_mean(path, [entry.name or entry.label for entry in table.entries])
        raise DllintError(f"{clip(owner)} has no key {clip(path)}{clip(advice, 200)}")


def _exported(scope: Scope) -> tuple[LayoutString | None, LlvmLayout | None, dict[str, v.Value]]:
    """The layout that LLVM gets for code in this scope: a string if any, else the spec."""
    owner = scope
    while not owner.string and not owner.is_exported and owner.parent:
        owner = owner.parent
    if owner.string:
        return owner.string, owner.string.layout if owner.string.parsed.is_valid else None, {}
    pairs = tuple(scope.model.values.items())
    exported = export(owner.own_pairs if owner.op.name == GPU_MODULE else pairs)
    return None, None if exported.is_faulty else exported.layout, exported.sources


def _sizes(measure: Measure, origins: tuple[Origin, ...], size: int | None = None) -> Sizes:
    return Sizes(
        bits=measure.bits,
        size=measure.size if size is None else size,
        abi_alignment=measure.abi,
        preferred_alignment=measure.preferred,
        index_bitwidth=measure.index_bits,
        scalable=measure.is_scalable,
        fields=tuple(
            FieldLayout(show(type_), offset, size) for type_, offset, size in measure.members
        ),
        decided_by=origins,
    )


def _placement(sizes: Sizes) -> tuple[object, ...]:
    return sizes.size, sizes.abi_alignment, [field.offset for field in sizes.fields]


def _plain(value: v.Value) -> int | str:
    if isinstance(value, v.IntegerAttr):
        return value.number
    return value.text if isinstance(value, v.StringAttr) else show(value, LONGEST_VALUE)
