"""Between a layout string, a spec and a triple, with no LLVM installed."""

from dataclasses import dataclass
from typing import Literal

from dllint.base.errors import DllintError
from dllint.base.wording import clip
from dllint.facts import releases
from dllint.facts.dialects import Dialects
from dllint.facts.llvm.layout import (
    Kind,
    component_text,
)
from dllint.facts.llvm.string import parse_string
from dllint.facts.llvm.targets import Definitions, require_target
from dllint.layout.scopes import Scope
from dllint.layout.sizes.entry_limits import is_usable
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.mlir_model import DEFAULT_INDEX_BITS, Pairs, mlir_model
from dllint.layout.sizes.translate import entry_text, export, import_layout, spec_text
from dllint.queries.problems import require_answers
from dllint.schemas.entries import DenseKey, stock_key
from dllint.syntax import values as v
from dllint.syntax.printing import show

Notation = Literal["spec", "string"]
_COMMON_INTEGERS = tuple(v.signless(width) for width in (8, 16, 32, 64))


@dataclass(frozen=True, slots=True)
class Conversion:
    """A layout in another notation."""

    text: str
    warnings: tuple[str, ...]  # what the new form cannot hold


def from_scope(scope: Scope, to: Notation, release: int) -> Conversion:
    """Convert a scope's layout.

    If it has both a spec and a string, the other form is the source.
    """
    if scope.string and (to == "spec" or not scope.combination.entries):
        return from_string(scope.string.text, to, release)
    require_answers(scope)
    if pairs := tuple(scope.model.values.items()):
        if to == "string":
            return _from_spec(pairs, scope.unit.dialects)
        entries = [v.EntryAttr(key, _for_release(value, key, release)) for key, value in pairs]
        return Conversion(spec_text(entries, release), ())
    if scope.mentions and scope.mentions[0].triple:
        return from_triple(scope.mentions[0].triple, scope.unit.definitions, to, release)
    raise DllintError(f"{scope.label} has no spec, layout string or target to convert")


def _for_release(value: v.Value, key: v.Value, release: int) -> v.Value:
    if not isinstance(value, v.DenseAttr) or not isinstance(key, DenseKey):
        return value
    element = v.signless(releases.element_bits(release))
    return v.DenseAttr(value.elements, value.count, v.VectorType((value.count,), (False,), element))


def from_triple(triple: str, defined: Definitions, to: Notation, release: int) -> Conversion:
    """Return a target's layout as a spec or as a string."""
    target = require_target(triple, defined)
    row = target.current(release)
    # DXC's string is one that no MLIR release reads.
    converted = Conversion(row.text, ()) if to == "string" else from_string(row.text, to, release)
    if target.is_exact:
        return converted
    guess = (
        f"dllint does not know the system of {clip(triple)}, so this is the layout of {row.triple}"
    )
    return Conversion(converted.text, (guess, *converted.warnings))


def from_string(text: str, to: Notation, release: int) -> Conversion:
    """Convert a layout string, with a warning for each part that a spec cannot hold."""
    parsed = parse_string(text, release)
    if faults := parsed.refusals:
        raise DllintError(*faults)
    if to == "string":
        return Conversion(str(parsed.layout) if parsed.repeated_keys else text, ())
    entries, lost = import_layout(parsed.layout, release)
    stated = parsed.layout.stated
    warnings = [
        f"a spec of MLIR {release} cannot hold the {key.noun} ({component_text(key, stated[key])})"
        for key in lost
    ]
    warnings += [
        f"a spec cannot hold the flags or the name in {clip(component.text)}"
        for component in parsed.components
        if component.key
        and component.key.kind is Kind.POINTER
        and component.text.partition(":")[0].rstrip("0123456789") != "p"
    ]
    warnings += [
        f"the {key.noun} is set twice; the last is kept, as LLVM does"
        for key in sorted(parsed.repeated_keys)
    ]
    if (bits := parsed.layout.pointer().size) < DEFAULT_INDEX_BITS:
        entry = entry_text(v.EntryAttr(v.INDEX, v.IntegerAttr(bits, v.I64)), release)
        warnings.append(
            f"pointers are {bits} bits, but this spec leaves index at {DEFAULT_INDEX_BITS}; add "
            f"{entry} if the module has memrefs"
        )
    return Conversion(spec_text(entries, release), tuple(warnings))


def _from_spec(pairs: Pairs, dialects: Dialects) -> Conversion:
    """Return the string that a spec exports as, with a warning for each thing that is lost."""
    exported = export(pairs, dialects)
    for key, value in pairs:
        if key not in exported.refused and not is_usable(stock_key(key, dialects), value):
            raise DllintError(
                f"LLVM cannot take {show(key)} = {show(value)}; `dllint check` explains"
            )
    lost = [*exported.refused, *(key for key, _ in pairs if key is v.INDEX)]
    warnings = [f"a string cannot hold the entry for {show(key)}" for key in lost]
    ours, theirs = mlir_model(pairs, releases.NEWEST), llvm_model(exported.layout)
    for type_ in _COMMON_INTEGERS:
        here, there = ours.measure(type_).abi, theirs.measure(type_).abi
        if here != there:
            warnings.append(
                f"{show(type_)} aligns to {here} under the spec, but to {there} under the string"
            )
    return Conversion(str(exported.layout), tuple(warnings))
