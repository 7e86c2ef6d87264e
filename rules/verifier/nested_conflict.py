"""A spec does not combine with the specs of the ops around it.

## What it finds
- A string key with another value than in an enclosing spec. Values must be identical, type
  included: `128 : i32` is not `128 : i64`.
- A struct alignment that does not divide the outer one, and the like for `!cir.ptr` and, from
  MLIR 24, for a restated `!llvm.ptr`. A pointer must keep its size too.
- A pointer entry inside a spec that has pointer entries too. MLIR compares a new address space
  with the constants 64 and 8, not with the outer entry, so it refuses nearly all.
- A `#dlti.dl_spec` inside a spec of a kind that the settings declare.

## What MLIR does
It rejects the file with "data layout does not combine with layouts of enclosing ops", and names
neither the key nor the values. An inner spec can add keys, but never override one.

## Example
```mlir
module @host attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.alloca_memory_space" = 0 : ui64>} {
  gpu.module @gpu attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.alloca_memory_space" = 5 : ui64>} {
  }
}
```

## Use instead
```mlir
module @host {
  gpu.module @gpu attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.alloca_memory_space" = 5 : ui64>} {
  }
}
```
"""

from collections.abc import Iterator

from dllint.facts.dlti import DL_SPEC, PROPERTIES, ValueKind
from dllint.layout.combine import CRASHES, Cause, Clash
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Fix, Note
from dllint.lint.fixes import entry_removal, value_replacement
from dllint.schemas.entries import numbers
from dllint.syntax import values as v
from dllint.syntax.printing import brief, show

_POINTERS = (Cause.CIR_POINTER, Cause.OTHER_POINTER)
_DEFAULT_TO_ZERO = (ValueKind.MEMORY_SPACE, ValueKind.ALIGNMENT)


@rule("nested-conflict", per="document", triggers=["dl_spec"])
def check(document: Document) -> Iterator[Finding]:
    for scope in document.scopes:
        foreign = scope.combination.foreign
        if foreign and foreign.spec and scope.spec and scope.spec.name == DL_SPEC:
            yield Finding(
                scope.spec.head_span,
                f"this #{DL_SPEC} cannot combine with the #{foreign.spec.name} of "
                f"enclosing {foreign.label}",
                f"MLIR combines a #{DL_SPEC} only with others of its kind; write "
                f"#{foreign.spec.name} here too",
                [Note(foreign.spec.head_span, "the other kind of spec is here")],
                scope=scope,
            )
            continue
        for clash in scope.combination.clashes:
            if clash.cause not in CRASHES:
                explain = _other_value if clash.cause is Cause.OTHER_VALUE else _type_entry
                message, note, help = explain(clash, scope)
                notes = [Note(clash.outer.entry.span, note)]
                yield Finding(clash.inner.span, message, help, notes, _fix(clash, scope), scope)


def _outer_is_default(clash: Clash[Scope], scope: Scope) -> bool:
    name, outer = scope.unit.dialects.property_of(clash.inner.name or ""), clash.outer.entry.value
    is_zero = isinstance(outer, v.IntegerAttr) and outer.number == 0
    return is_zero and name is not None and PROPERTIES[name].kind in _DEFAULT_TO_ZERO


def _fix(clash: Clash[Scope], scope: Scope) -> Fix | None:
    entry, around = clash.outer
    if clash.cause is not Cause.OTHER_VALUE or not around.spec:
        return None
    if brief(clash.inner.value) == brief(entry.value) and len(show(entry.value)) < 100:
        return value_replacement(scope.unit, clash.inner, show(entry.value))
    return (
        entry_removal(scope.unit, around.spec, entry) if _outer_is_default(clash, scope) else None
    )


def _other_value(clash: Clash[Scope], scope: Scope) -> tuple[str, str, str]:
    inner, outer, around = clash.inner.value, clash.outer.entry.value, clash.outer.scope.label
    here, there = brief(inner), brief(outer)
    help = (
        f"an inner spec cannot override a key; to keep {here} here, remove the entry from {around}"
    )
    if here == there:
        here, there = show(inner), show(outer)
        help = f"the types must match too; write {there} here, or remove this entry"
    elif _outer_is_default(clash, scope):
        help += " (0 is the default anyway)"
    else:
        help += f" and set it on sibling modules, or move {scope.label} out of it"
    return (
        f"{clash.inner.label} is {here} here but {there} in enclosing {around}",
        f"set to {there} here",
        help,
    )


def _type_entry(clash: Clash[Scope], scope: Scope) -> tuple[str, str, str]:
    inner, outer, around = clash.inner, clash.outer.entry, clash.outer.scope.label
    new, old = numbers(inner.key, inner.value), numbers(outer.key, outer.value)
    assert new
    assert old
    note = f"{outer.label} is set to {show(outer.value)} here"
    if clash.cause in _POINTERS and new.size != old.size:
        message = f"{inner.label} has size {new.size} here but {old.size} in enclosing {around}"
        return message, note, "a nested spec must keep the pointer size"
    if clash.cause in (Cause.STRUCT_ALIGNMENT, *_POINTERS):
        message = (
            f"{inner.label} has ABI alignment {new.abi} here but {old.abi} in enclosing {around}"
        )
        return message, note, f"a nested alignment must divide the outer one; use {old.abi} or less"
    if clash.cause is Cause.PTR_RESTATED:
        message = f"{inner.label} does not combine with {outer.label} in enclosing {around}"
        quirk = "by a quirk, MLIR refuses this even if the entries are identical"
    else:
        message = (
            f"{inner.label} (size {new.size}, ABI alignment {new.abi}) does not combine with "
            f"{outer.label} (size {old.size}, ABI alignment {old.abi}) in enclosing {around}"
        )
        quirk = (
            "by a quirk, MLIR ignores the outer entry and takes a new address space only with "
            "size 64 and ABI alignment 8"
        )
    return message, note, f"{quirk}; keep all pointer entries in one of the two specs"
