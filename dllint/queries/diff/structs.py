"""The structs and ClangIR records that differ between two scopes."""

from collections.abc import Iterable, Iterator

from dllint.base.cache import memoised
from dllint.base.errors import DllintError
from dllint.base.wording import count
from dllint.facts.llvm.layout import LlvmLayout
from dllint.layout.sizes.cir_model import as_record
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.measures import NoLayout
from dllint.memory.fields import unnumbered
from dllint.queries.diff.changes import LayoutChange, StructLayout
from dllint.queries.origins import line_of
from dllint.queries.structs import mlir_remark, name_of, own_rows, padding_in
from dllint.queries.types import TypeOracle
from dllint.syntax import values as v

StructPair = tuple[v.Value | None, v.Value | None]


def llvm_layout(oracle: TypeOracle) -> LlvmLayout:
    """Return a scope's LLVM layout, or raise an error if LLVM would refuse it."""
    if oracle.llvm_layout is None:
        line = line_of(oracle.unit, oracle.scope.name_span)
        raise DllintError(
            f"LLVM refuses the layout of {oracle.scope.label} (line {line}); "
            "`dllint check` explains"
        )
    return oracle.llvm_layout


def changed_structs(
    old: TypeOracle, new: TypeOracle, structs: Iterable[StructPair]
) -> Iterator[LayoutChange]:
    """Yield a change for each pair of structs whose fields or offsets differ."""
    for was, now in structs:
        before, after = _laid_out(old, was), _laid_out(new, now)
        edit = _edit(was, now) if was and now and before == after else None
        if before != after or edit:
            sides = {"old": was and mlir_remark(old, was), "new": now and mlir_remark(new, now)}
            remarks = [edit, *(f"{side}: {text}" for side, text in sides.items() if text)]
            name, remark = name_of(now or was or v.UNREADABLE), "; ".join(filter(None, remarks))
            yield LayoutChange(
                kind="struct", name=name, old=before, new=after, remark=remark or None
            )


def _laid_out(oracle: TypeOracle, struct: v.Value | None) -> StructLayout | None:
    if struct is None:
        return None
    model = oracle.model if as_record(struct) else llvm_model(llvm_layout(oracle))
    try:
        measure = model.measure(struct)
    except NoLayout:
        return None
    rows = tuple(own_rows(model, struct))
    return StructLayout(measure.stride, tuple(measure.offsets), padding_in(model, struct), rows)


def _edit(old: v.Value, new: v.Value) -> str | None:
    """Return what tells two structs apart where their offsets do not."""
    was, now = _members(old), _members(new)
    if len(was) != len(now):
        return f"it has {count(len(now), 'field')}, not {len(was)}"
    for index, (before, after) in enumerate(zip(was, now, strict=True)):
        if shape(before) is not shape(after):
            names = name_of(before), name_of(after)
            what = "was {} and is {}" if names[0] != names[1] else "holds {}, which changed"
            return f"field {index} {what.format(*names)}"
    if _is_packed(old) != _is_packed(new):
        return "it is now packed" if _is_packed(new) else "it is no longer packed"
    return None


@memoised
def shape(type_: v.Value) -> v.Value:
    """Return a type without its spelling, its pointees and the numbers in its names."""
    record = as_record(type_)
    if record or isinstance(type_, v.StructType):
        name = record.name if record else getattr(type_, "name", None)
        members = tuple(map(shape, _members(type_)))
        return v.StructType(name and unnumbered(name), members, _is_packed(type_))
    match type_:
        case v.ArrayType(length, element):
            return v.ArrayType(length, shape(element))
        case v.PointerType(space, _):
            return v.PointerType(space, None)
        case v.CirType("ptr", (_, *space)):
            return v.CirType("ptr", tuple(space))
        case v.CirType(kind, parts):
            shapes = (part if isinstance(part, str) else shape(part) for part in parts)
            return v.CirType(kind, tuple(shapes))
    return type_


def _members(struct: v.Value) -> list[v.Value]:
    found = struct if isinstance(struct, v.StructType) else as_record(struct)
    return list(found.members or ()) if found else []


def _is_packed(struct: v.Value) -> bool:
    if record := as_record(struct):
        return record.is_packed
    return isinstance(struct, v.StructType) and struct.packed
