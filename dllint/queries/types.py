"""Answers questions about the types in one scope."""

from collections.abc import Hashable, Iterable
from dataclasses import fields, replace
from functools import cached_property

from dllint.base.errors import DllintError
from dllint.facts import releases
from dllint.facts.dialects import GPU_MODULE
from dllint.facts.llvm.layout import (
    Key,
    LlvmLayout,
)
from dllint.layout.records import TABLE_NAME, RecordTable
from dllint.layout.resolver import resolve_layout
from dllint.layout.scopes import Scope
from dllint.layout.sizes.cir_model import CirModel, as_record
from dllint.layout.sizes.descriptors import descriptor_fields, descriptor_in_c
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.measures import Measure, NoLayout
from dllint.layout.sizes.mlir_model import mlir_model
from dllint.layout.sizes.translate import import_layout, llvm_key
from dllint.queries.answers import Descriptor, FieldLayout, Origin, Sizes, TypeAnswer
from dllint.queries.origins import component_origins, origin_in_force
from dllint.queries.problems import require_answers
from dllint.queries.type_names import read_type
from dllint.syntax import values as v
from dllint.syntax.printing import show


class TypeOracle:
    """Answers questions about the types in one scope, by MLIR's rules and by LLVM's."""

    def __init__(self, scope: Scope) -> None:
        require_answers(scope)
        self.scope, self.unit = scope, scope.unit
        resolved = resolve_layout(scope)
        self.llvm_layout, self._llvm_origins = resolved.in_force, component_origins(resolved)
        self.stock = scope.model
        if self.unit.source.language.infers_layout and self.llvm_layout:
            # As MLIR would import it, which takes no layout from a triple.
            stated = self.llvm_layout if scope.string else LlvmLayout({})
            entries, _ = import_layout(stated, self.unit.release)
            pairs = tuple((entry.key, entry.value) for entry in entries)
            self.stock = mlir_model(pairs, self.unit.release)
        self.model = CirModel(self.stock)

    def about_type(self, question: str) -> TypeAnswer:
        """Return the layout of the type that a question names, or an answer with an `error`."""
        try:
            return self.about_value(read_type(self.scope, question.strip()), question)
        except DllintError as error:
            return TypeAnswer(type=question, error=str(error))

    def about_value(self, type_: v.Value, name: str) -> TypeAnswer:
        """Return the layout of a type, or raise `NoLayout`."""
        if isinstance(type_, v.ShapedType) and (descriptor := self._descriptor(type_)):
            return TypeAnswer(type=name, descriptor=descriptor)
        measure = self.model.measure(type_)
        has_index = self.unit.release in releases.INDEX_QUERY
        llvm = self._llvm_sizes(type_)
        ours = _sizes(measure, self.spec_origins(measure.deciders))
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

    def _descriptor(self, memref: v.ShapedType) -> Descriptor | None:
        """Return the layout of the struct that a memref is lowered to."""
        index = self.stock.measure(v.INDEX)
        members = descriptor_fields(memref, index.bits)
        sizes = members and self._llvm_sizes(v.StructType(None, (*members.values(),), False))
        if not (members and sizes):
            return None
        named = (
            replace(field, name=name) for field, name in zip(sizes.fields, members, strict=True)
        )
        origins = self.spec_origins({v.INDEX} & {*index.deciders}) + sizes.decided_by
        numbers = {field.name: getattr(sizes, field.name) for field in fields(sizes)}
        numbers |= {"fields": (*named,), "decided_by": origins}
        return Descriptor(**numbers, in_c=descriptor_in_c(memref, index.bits))

    @cached_property
    def _table(self) -> RecordTable | None:
        scope = self.scope
        while scope.parent and scope.op.name == GPU_MODULE and not scope.attribute(TABLE_NAME):
            scope = scope.parent
        attribute = scope.attribute(TABLE_NAME)
        return RecordTable(scope, attribute) if attribute else None

    def _record_facts(self, type_: v.Value) -> dict[str, int | str] | None:
        record, table = as_record(type_), self._table
        layout = table.layout(record.name) if table and record and record.name else None
        return dict(layout.fields) if layout else None

    def _llvm_sizes(self, type_: v.Value) -> Sizes | None:
        if self.llvm_layout is None:
            return None
        try:
            measure = llvm_model(self.llvm_layout).measure(type_)
        except NoLayout:
            return None
        return _sizes(measure, self._origins_of(measure.deciders), size=measure.stride)

    def spec_origins(self, keys: Iterable[Hashable]) -> tuple[Origin, ...]:
        """Return the entries, or an .ll file's components, that set some of a spec's keys."""
        values = [key for key in keys if isinstance(key, v.Value)]
        if self.unit.source.language.infers_layout:
            return self._origins_of(map(llvm_key, values)) if self.scope.string else ()
        return tuple(origin_in_force(self.scope, key) for key in values)

    def _origins_of(self, keys: Iterable[Hashable]) -> tuple[Origin, ...]:
        known = self._llvm_origins
        return tuple(known[key] for key in keys if isinstance(key, Key) and key in known)


def _sizes(measure: Measure, origins: tuple[Origin, ...], size: int | None = None) -> Sizes:
    return Sizes(
        bits=measure.bits,
        size=measure.size if size is None else size,
        abi_alignment=measure.abi,
        preferred_alignment=measure.preferred,
        index_bitwidth=measure.index_bits,
        scalable=measure.is_scalable,
        fields=tuple(
            FieldLayout(show(field.type), field.offset, field.size) for field in measure.fields
        ),
        decided_by=origins,
    )


def _placement(sizes: Sizes) -> tuple[object, ...]:
    return sizes.size, sizes.abi_alignment, [field.offset for field in sizes.fields]
