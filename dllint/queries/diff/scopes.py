"""What differs between two scopes: their settings, then their structs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from dllint.base.errors import DllintError
from dllint.base.wording import clip
from dllint.llvm.layout import LlvmLayout
from dllint.model.scopes import Scope
from dllint.queries.answers import LONGEST_VALUE
from dllint.queries.diff import settings
from dllint.queries.diff.changes import LayoutChange, StructLayout
from dllint.queries.origins import line_of
from dllint.queries.structs import mlir_remark, name_of, own_rows, padding_in
from dllint.queries.types import TypeOracle
from dllint.sizes.llvm_model import llvm_model
from dllint.sizes.measures import NoLayout
from dllint.syntax import values as v
from dllint.syntax.printing import brief, show

StructPair = tuple[v.StructType | None, v.StructType | None]


def under_both(old: Scope, new: Scope) -> list[StructPair]:
    """The structs of either scope, to be laid out under each."""
    return [(each, each) for each in old.body.structs | new.body.structs]


def compare(
    old: Scope, new: Scope, structs: Iterable[StructPair], label: str
) -> list[LayoutChange]:
    """Raises `DllintError` if either has no layout."""
    before, after = TypeOracle(old), TypeOracle(new)
    changes = {each.name: each for each in settings.in_layouts(_layout(before), _layout(after))}
    for change in settings.in_specs(old, new):
        changes.setdefault(change.name, change)
    moved = _moved_structs(before, after, structs)
    return [replace(change, scope=label) for change in (*changes.values(), *moved)]


def lone_layout(old: Scope | None, new: Scope | None, label: str) -> LayoutChange:
    """For a scope that only one side has, or can answer in."""
    return LayoutChange(
        kind="setting", scope=label, name="layout", old=_stated(old), new=_stated(new)
    )


def _stated(scope: Scope | None) -> str | None:
    if scope is None:
        return None
    entries, string, targets = scope.statements
    spec = ", ".join(f"{show(key)} = {brief(value)}" for key, value in entries)
    return clip("; ".join(filter(None, [spec, string, *targets])), LONGEST_VALUE) or None


def _layout(oracle: TypeOracle) -> LlvmLayout:
    if oracle.llvm_layout is None:
        line = line_of(oracle.unit, oracle.scope.name_span)
        raise DllintError(
            f"LLVM refuses the layout of {oracle.scope.label} (line {line}); "
            "`dllint check` explains"
        )
    return oracle.llvm_layout


def _moved_structs(
    old: TypeOracle, new: TypeOracle, structs: Iterable[StructPair]
) -> Iterator[LayoutChange]:
    for was, now in structs:
        before, after = _laid_out(old, was), _laid_out(new, now)
        if before != after:
            remarks = {"old": was and mlir_remark(old, was), "new": now and mlir_remark(new, now)}
            remark = "; ".join(f"{side}: {text}" for side, text in remarks.items() if text)
            name = name_of(now or was or v.UNREADABLE)
            yield LayoutChange(
                kind="struct", name=name, old=before, new=after, remark=remark or None
            )


def _laid_out(oracle: TypeOracle, struct: v.StructType | None) -> StructLayout | None:
    if struct is None:
        return None
    model = llvm_model(_layout(oracle))
    try:
        measure = model.measure(struct)
    except NoLayout:
        return None
    rows = tuple(own_rows(model, struct))
    return StructLayout(measure.stride, tuple(measure.offsets), padding_in(model, struct), rows)
