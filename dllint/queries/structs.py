"""The structs that a scope uses, each with its fields and its padding."""

from collections.abc import Iterator
from dataclasses import fields
from itertools import islice

from dllint.base.cache import memoised
from dllint.base.errors import DllintError
from dllint.base.wording import clip, count
from dllint.ir.names import FUNCTIONS, GLOBALS
from dllint.layout.document import Document
from dllint.layout.records import records_in
from dllint.layout.scopes import Scope
from dllint.layout.sizes.cir_model import as_record
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.measures import Model, NoLayout
from dllint.queries.answers import LONGEST_VALUE, Row, StructAnswer
from dllint.queries.types import TypeOracle
from dllint.syntax import values as v
from dllint.syntax.printing import show

_MOST_NESTED_ROWS = 500  # aliases can double a struct's fields at each level


def name_of(type_: v.Value) -> str:
    record = as_record(type_)
    return (record and record.name) or show(type_, LONGEST_VALUE, by_name=True)


def structs_of(scope: Scope) -> list[v.Value]:
    """Return the LLVM structs that a scope uses, and then its ClangIR records."""
    return [*scope.body.structs, *(record.read_type(scope.unit) for record in records_in(scope))]


def module_around_loose_structs(document: Document) -> Scope | None:
    """Return MLIR's implicit module, if ops that stand in no module use structs."""
    module = document.implicit_module
    if document.source.chunk.dump or module in document.scopes:
        return None
    return module if module.body.first(*FUNCTIONS, *GLOBALS) and module.body.structs else None


def list_structs(scope: Scope) -> tuple[StructAnswer, ...]:
    """Return the layout of each struct that a scope uses."""
    structs = structs_of(scope)
    try:
        oracle = TypeOracle(scope)
    except DllintError as error:
        return tuple(_unanswered(type_, error) for type_ in structs)
    return tuple(_answer(oracle, type_) for type_ in structs)


def _unanswered(type_: v.Value, error: DllintError) -> StructAnswer:
    return StructAnswer(type=show(type_, LONGEST_VALUE), name=name_of(type_), error=str(error))


def _answer(oracle: TypeOracle, type_: v.Value) -> StructAnswer:
    try:
        asked = oracle.about_value(type_, show(type_, LONGEST_VALUE))
    except NoLayout as error:
        return _unanswered(type_, error)
    model = llvm_model(oracle.llvm_layout) if oracle.llvm_layout and asked.llvm else oracle.model
    rows = tuple(islice(_rows(model, type_), _MOST_NESTED_ROWS + 1))
    remarks = [mlir_remark(oracle, type_)]
    if len(rows) > _MOST_NESTED_ROWS:
        rows = tuple(own_rows(model, type_))
        remarks.append("it is too long for nested structs to be expanded")
    return StructAnswer(
        **{field.name: getattr(asked, field.name) for field in fields(asked)},
        name=name_of(type_),
        padding=padding_in(model, type_),
        rows=rows,
        remark="; ".join(filter(None, remarks)) or None,
    )


def mlir_remark(oracle: TypeOracle, type_: v.Value) -> str | None:
    """Return what MLIR's passes take a struct for, if LLVM lays it out otherwise."""
    if oracle.llvm_layout is None or not oracle.unit.is_mlir:
        return None
    try:
        ours, theirs = oracle.model.measure(type_), llvm_model(oracle.llvm_layout).measure(type_)
    except NoLayout:
        return None
    if (ours.size, ours.offsets) == (theirs.stride, theirs.offsets):
        return None
    offsets = clip(", ".join(map(str, ours.offsets)), 60)
    return f"MLIR's passes take it for {count(ours.size, 'byte')}, with offsets {offsets}"


def own_rows(model: Model, type_: v.Value) -> Iterator[Row]:
    return (row for row, _ in _members(model, type_))


def _members(model: Model, type_: v.Value) -> Iterator[tuple[Row, v.Value | None]]:
    """Yield a row for each field with its type, and one for each stretch of padding."""
    end = 0
    for member, offset, size, *_ in model.measure(type_).fields:
        if offset > end:
            yield Row(0, None, end, offset - end), None
        yield Row(0, clip(name_of(member)), offset, size), member
        end = max(end, offset + size)
    if (size := model.footprint(type_)) > end:
        yield Row(0, None, end, size - end), None


def _rows(model: Model, type_: v.Value, depth: int = 0, start: int = 0) -> Iterator[Row]:
    for row, member in _members(model, type_):
        yield Row(depth, row.type, start + row.offset, row.size)
        if member and model.measure(member).fields:
            yield from _rows(model, member, depth + 1, start + row.offset)


@memoised
def padding_in(model: Model, type_: v.Value) -> int:
    """Return the bytes between and after fields.

    The members of a union overlap, so they add none.
    """
    if element := _element_of(type_):
        size = model.footprint(element)
        return model.footprint(type_) // size * padding_in(model, element) if size else 0
    if not model.measure(type_).fields:
        return 0
    record = as_record(type_)
    is_union = bool(record and record.is_union)
    return sum(
        row.size if member is None else 0 if is_union else padding_in(model, member)
        for row, member in _members(model, type_)
    )


def _element_of(type_: v.Value) -> v.Value | None:
    if isinstance(type_, v.CirType) and type_.name == "array":
        return next(part for part in type_.parts if isinstance(part, v.Value))
    return type_.element if isinstance(type_, v.ArrayType) else None
