"""Compares two scopes: first the settings in force in each, and then their contents."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from dllint.base.wording import clip
from dllint.facts.dlti import PROPERTIES
from dllint.facts.llvm.layout import (
    AGGREGATE,
    DEFAULTS,
    ENDIANNESS,
    TYPE_KINDS,
    Alignment,
    Key,
    Kind,
    LlvmLayout,
    component_text,
    setting_in_words,
)
from dllint.layout.scopes import Scope
from dllint.layout.sizes.measures import NoLayout
from dllint.layout.sizes.translate import export, llvm_key
from dllint.queries.answers import LONGEST_VALUE
from dllint.queries.diff.changes import LayoutChange
from dllint.queries.diff.properties import canonical, changed_properties, value_text
from dllint.queries.diff.structs import StructPair, changed_structs, llvm_layout
from dllint.queries.structs import structs_of
from dllint.queries.types import TypeOracle
from dllint.schemas.entries import stock_key
from dllint.syntax import values as v
from dllint.syntax.printing import brief, show


def under_both(old: Scope, new: Scope) -> list[StructPair]:
    """Return the structs of either scope, each to be laid out under both layouts.

    ClangIR's records count only between two MLIR files, since only a spec lays them out.
    """
    if old.unit.is_mlir and new.unit.is_mlir:
        return [(struct, struct) for struct in dict.fromkeys([*structs_of(old), *structs_of(new)])]
    return [(struct, struct) for struct in old.body.structs | new.body.structs]


def compare(
    old: Scope, new: Scope, structs: Iterable[StructPair], label: str, *, inherited: bool = True
) -> list[LayoutChange]:
    """Return all that differs between two scopes. Raise `DllintError` if one has no layout."""
    layouts = llvm_layout(TypeOracle(old)), llvm_layout(TypeOracle(new))
    changes = {layout.name: layout for layout in in_layouts(*layouts)}
    for change in in_specs(old, new):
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
    """Return what differs in devices, maps and structs, leaving the layouts themselves aside."""
    changes = changed_properties(old, new, inherited=inherited)
    if (pairs := list(structs)) and (either := old or new):
        changes += changed_structs(TypeOracle(old or either), TypeOracle(new or either), pairs)
    return [replace(change, scope=label) for change in changes]


def lone_layout(old: Scope | None, new: Scope | None, label: str) -> LayoutChange:
    """Return the change for a scope that only one side has, or in which only one can answer."""
    return LayoutChange(
        kind="setting", scope=label, name="layout", old=_stated(old), new=_stated(new)
    )


def _stated(scope: Scope | None) -> str | None:
    """Return a scope's entries, string and targets in one line."""
    if scope is None:
        return None
    entries, string, targets = scope.statements
    spec = ", ".join(f"{show(key)} = {brief(value)}" for key, value in entries)
    return clip("; ".join(filter(None, [spec, string, *targets])), LONGEST_VALUE) or None


_PROPERTY_NAMES = {property_.component: property_.name for property_ in PROPERTIES.values()}
_MLIR_ONLY = "for MLIR's passes only"


def in_layouts(old: LlvmLayout, new: LlvmLayout) -> Iterator[LayoutChange]:
    """Yield each setting whose value differs between two LLVM layouts."""
    kinds = list(Kind)
    keys = {*DEFAULTS, *old.stated, *new.stated}
    for key in sorted(keys, key=lambda key: (kinds.index(key.kind), key.number)):
        before, after = _effective(key, old), _effective(key, new)
        if before != after:
            name = _PROPERTY_NAMES.get(key.kind)
            yield LayoutChange(
                kind="setting",
                name=name or f"{key.kind}{key.number or ''}",
                old=before,
                new=after,
                meaning="" if name else key.noun,
            )


def _effective(key: Key, layout: LlvmLayout) -> str | None:
    """Return a setting as a layout string has it, without its letter and in one spelling."""
    setting = layout.effective(key)
    if key == ENDIANNESS:
        return setting_in_words(key, layout)
    if setting is None or (key.kind is Kind.STACK and not setting):
        return None
    if key == AGGREGATE and isinstance(setting, Alignment):
        setting = Alignment(max(setting.abi, 8), max(setting.preferred, 8))
    elif type(setting) is tuple:
        setting = tuple(sorted(set(setting)))
    text = component_text(key, setting)
    if key.kind in TYPE_KINDS:
        return text.partition(":")[2]
    return "on" if key.kind is Kind.ELEMENT_ALIGNED else text.removeprefix(key.kind).lstrip(":")


def in_specs(old: Scope, new: Scope) -> Iterator[LayoutChange]:
    """Yield the changes that only MLIR sees: entries that a string hides, or cannot hold."""
    if not (old.unit.is_mlir and new.unit.is_mlir):
        return
    specs, dialects = (old.model.values, new.model.values), new.unit.dialects
    # A string alone may stand for a spec, but not once a pass has taken the spec from beside it.
    is_dump = old.unit.source.chunk.dump and new.unit.source.chunk.dump
    if all(specs) or (is_dump and old.string and new.string):
        before, after = (export(tuple(spec.items()), dialects).layout for spec in specs)
        yield from (replace(layout, remark=_MLIR_ONLY) for layout in in_layouts(before, after))
    for key in specs[0] | specs[1]:
        was, now = _value(key, old), _value(key, new)
        stated = {canonical(spec[key]) for spec in specs if key in spec}
        # The text of a long value is cut short.
        is_changed = was != now or (isinstance(key, v.StringAttr) and len(stated) > 1)
        if llvm_key(key) is None and is_changed:
            stock = stock_key(key, dialects)  # so that a declared key's change is listed once
            name = (
                stock.text.removeprefix("dlti.") if isinstance(stock, v.StringAttr) else show(key)
            )
            yield LayoutChange(kind="setting", name=name, old=was, new=now)


def _value(key: v.Value, scope: Scope) -> str | None:
    """Return the text of a key's value in a scope. For a type, that is its size and alignments."""
    stated = scope.model.values.get(key)
    if isinstance(key, v.Type):
        with suppress(NoLayout):
            measure = scope.model.measure(key)
            if key is v.INDEX:
                return str(measure.bits)
            alignments = dict.fromkeys([8 * measure.abi, 8 * measure.preferred])
            size = [measure.bits] if measure.index_bits else []  # of a pointer
            return ":".join(map(str, [*size, *alignments]))
    return value_text(stated)
