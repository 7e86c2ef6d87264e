"""What differs between two scopes: their settings, then their structs."""

from collections.abc import Iterable
from dataclasses import replace

from dllint.base.wording import clip
from dllint.layout.scopes import Scope
from dllint.queries.answers import LONGEST_VALUE
from dllint.queries.diff import settings
from dllint.queries.diff.changes import LayoutChange
from dllint.queries.diff.properties import changed_properties
from dllint.queries.diff.structs import StructPair, changed_structs, llvm_layout
from dllint.queries.structs import structs_of
from dllint.queries.types import TypeOracle
from dllint.syntax.printing import brief, show


def under_both(old: Scope, new: Scope) -> list[StructPair]:
    """The structs of either scope, to be laid out under each. Only a spec lays out a record."""
    if old.unit.is_mlir and new.unit.is_mlir:
        return [(each, each) for each in dict.fromkeys([*structs_of(old), *structs_of(new)])]
    return [(each, each) for each in old.body.structs | new.body.structs]


def compare(
    old: Scope, new: Scope, structs: Iterable[StructPair], label: str, *, inherited: bool = True
) -> list[LayoutChange]:
    """Raises `DllintError` if either has no layout."""
    layouts = llvm_layout(TypeOracle(old)), llvm_layout(TypeOracle(new))
    changes = {each.name: each for each in settings.in_layouts(*layouts)}
    for change in settings.in_specs(old, new):
        changes.setdefault(change.name, change)
    labelled = (replace(change, scope=label) for change in changes.values())
    return [*labelled, *compare_contents(old, new, structs, label, inherited=inherited)]


def compare_contents(
    old: Scope | None,
    new: Scope | None,
    structs: Iterable[StructPair],
    label: str,
    *,
    inherited: bool = False,
) -> list[LayoutChange]:
    """All but the layouts: devices, maps and structs."""
    changes = changed_properties(old, new, inherited=inherited)
    if (pairs := list(structs)) and (either := old or new):
        changes += changed_structs(TypeOracle(old or either), TypeOracle(new or either), pairs)
    return [replace(change, scope=label) for change in changes]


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
