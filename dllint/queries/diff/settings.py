"""The settings whose effective values differ between two scopes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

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
from dllint.queries.diff.changes import LayoutChange
from dllint.queries.diff.properties import canonical, value_text
from dllint.schemas.entries import stock_key
from dllint.syntax import values as v
from dllint.syntax.printing import show

_PROPERTY_NAMES = {each.component: each.name for each in PROPERTIES.values()}
_MLIR_ONLY = "for MLIR's passes only"


def in_layouts(old: LlvmLayout, new: LlvmLayout) -> Iterator[LayoutChange]:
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
    """As a layout string has it, less its letter, and in one spelling of each value."""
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
    """What a string hides from LLVM, and what no string can hold."""
    if not (old.unit.is_mlir and new.unit.is_mlir):
        return
    specs, dialects = (old.model.values, new.model.values), new.unit.dialects
    # A string alone may stand for a spec, but not once a pass has taken the spec from beside it.
    is_dump = old.unit.source.chunk.dump and new.unit.source.chunk.dump
    if all(specs) or (is_dump and old.string and new.string):
        before, after = (export(tuple(spec.items()), dialects).layout for spec in specs)
        yield from (replace(each, remark=_MLIR_ONLY) for each in in_layouts(before, after))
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
