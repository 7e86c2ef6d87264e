"""What a scope's faulty entries and components leave unknown. The rest of its layout holds."""

import re
from functools import cached_property

from dllint.facts import releases
from dllint.facts.llvm.layout import TYPE_KINDS, Key, Kind, LlvmLayout, extremes
from dllint.layout.parsed_unit import ParsedUnit
from dllint.layout.scopes import Scope
from dllint.layout.sizes.entry_limits import is_usable
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.mlir_model import mlir_model
from dllint.layout.sizes.translate import export, llvm_key
from dllint.layout.statements import LayoutString
from dllint.schemas.entries import DenseKey, PointerKey, stock_key
from dllint.syntax import values as v

# A component whose letter and number can be told, whatever is wrong with its fields.
_COMPONENT = re.compile(r"(?P<kind>p)[uezo]*(?P<number>\d{0,8})(?::\d*)*|m:\w?|ve|")
_PLAIN_COMPONENT = re.compile(r"(?P<kind>ni|[ifvanSFAPG])[in]?(?P<number>\d{0,8})(?::\d*)*")
_PLACEHOLDER = v.dense_vector((64, 64), v.I64), v.dense_vector((64, 64, 64), v.I64)


def unknown_components(string: LayoutString) -> set[Key] | None:
    """Return the keys that a string's refused components were meant to set, or None if unclear."""
    keys = set()
    for text in (component.text for component in string.parsed.components if component.fault):
        match = _COMPONENT.fullmatch(text) or _PLAIN_COMPONENT.fullmatch(text)
        if not match:
            return None
        if text:
            kind = Kind(match["kind"] or text.partition(":")[0])
            keys.add(Key(kind, int(match["number"] or 0) if kind in TYPE_KINDS else 0))
    return keys


def spec_faults(scope: Scope) -> "SpecFaults":
    """Return what the faults of the specs in force in a scope leave unknown."""
    # This is a loop, since scopes can nest deeper than Python's stack.
    pending = [scope]
    while (parent := pending[-1].parent) and parent not in parent.unit.derived(_known_faults):
        pending.append(parent)
    for inner in reversed(pending):
        known, parent = inner.unit.derived(_known_faults), inner.parent
        if inner not in known:
            outer = parent.unit.derived(_known_faults)[parent] if parent else None
            known[inner] = SpecFaults(inner, outer)
    return known[scope]


def _known_faults(unit: ParsedUnit) -> "dict[Scope, SpecFaults]":
    return {}


class SpecFaults:
    """The keys whose values are unknown in a scope, because an entry in force is faulty."""

    def __init__(self, scope: Scope, outer: "SpecFaults | None") -> None:
        self._scope, spec, dialects = scope, scope.spec, scope.unit.dialects
        entries = spec.entries if spec else []
        is_stated = scope.spec_attributes or scope.attribute("dlti.dl_spec")
        has_all_keys = spec.has_all_keys if spec else not is_stated
        self.is_legible: bool = has_all_keys and (outer is None or outer.is_legible)
        firsts = {entry.key: entry.value for entry in reversed(entries)}
        own = {
            entry.key
            for entry in entries
            if not is_usable(stock_key(entry.key, dialects), entry.value)
            or firsts[entry.key] is not entry.value
        }
        own |= {clash.inner.key for clash in scope.combination.clashes}
        self.components = {found for key in own if (found := llvm_key(stock_key(key, dialects)))}
        inherited = outer.keys if outer else frozenset()
        self.keys: frozenset[v.Value] = inherited | own if own else inherited

    def affect(self, type_: v.Value) -> bool:
        """Return whether a faulty or unexportable entry decides MLIR's numbers for a type."""
        pairs = tuple({**self._scope.model.values, **self._placeholders}.items())
        deciders = mlir_model(pairs, releases.NEWEST).measure(type_).deciders
        return not self._placeholders.keys().isdisjoint(deciders)

    @cached_property
    def _placeholders(self) -> dict[v.Value, v.Value]:
        refused = export(tuple(self._scope.model.values.items()), self._scope.unit.dialects).refused
        keys = self.keys if self._scope.string else self.keys | {*refused}
        dense = (key for key in keys if isinstance(key, DenseKey))
        return {key: _PLACEHOLDER[isinstance(key, PointerKey)] for key in dense}


def with_extremes(layout: LlvmLayout, unknown: set[Key]) -> list[LlvmLayout]:
    """Return layouts that agree on a number only if no unknown component decides it."""
    ends = {key: extremes(key) for key in unknown if key.kind in TYPE_KINDS}
    settings = ({key: pair[end] for key, pair in ends.items()} for end in (0, 1))
    return [LlvmLayout({**layout.stated, **setting}) for setting in settings] if ends else [layout]


def is_decided_by(type_: v.Value, layout: LlvmLayout, unknown: set[Key]) -> bool:
    model = llvm_model(with_extremes(layout, unknown)[0])
    return not unknown.isdisjoint(model.measure(type_).deciders)
