"""MLIR crashes while combining a spec with those around it.

## What it finds
Entries for the same class of types in an inner and an outer spec: any two integer types, the same
float type, `index`, or, before MLIR 24, the same `!llvm.ptr` address space. Equal values do not
help. Also a nested pointer or struct entry whose ABI alignment is 0.

## What MLIR does
Its verifier segfaults, or divides by zero, with no diagnostic. What works is to describe each
class in one spec of the chain only.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 64>} {
  gpu.module @gpu attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  }
}
```

## Use instead
```mlir
module {
  gpu.module @gpu attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  }
}
```
"""

from collections.abc import Iterator

from dllint.facts import releases
from dllint.layout.combine import CRASHES, Cause, Clash, combine
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.syntax import values as v
from dllint.syntax.printing import brief


@rule("nested-crash", per="document", triggers=["dl_spec"])
def check(document: Document) -> Iterator[Finding]:
    for scope in document.scopes:
        for clash in scope.combination.clashes:
            if clash.cause in CRASHES and not scope.combination.foreign:
                outer = clash.outer.entry
                note = Note(outer.span, f"{outer.label} is set to {brief(outer.value)} here")
                help = _help(clash) + _accepting_release(clash, scope)
                yield Finding(clash.inner.span, _message(clash), help, [note], scope=scope)


def _accepting_release(clash: Clash[Scope], scope: Scope) -> str:
    assert scope.parent
    for release in (
        releases.after(scope.unit.release) if clash.cause is Cause.POINTER_RESTATED else ()
    ):
        later = combine(scope.parent.combination, scope.spec, scope, release).clashes
        if not any(isinstance(later_clash.inner.key, v.PointerType) for later_clash in later):
            return f"; MLIR {release} accepts it as it is"
    return ""


def _message(clash: Clash[Scope]) -> str:
    inner, outer, around = clash.inner, clash.outer.entry, clash.outer.scope.label
    if clash.cause is Cause.ZERO_DIVISOR:
        return (
            f"MLIR crashes dividing by the ABI alignment 0 of {inner.label}, since "
            f"enclosing {around} has an entry for {outer.label}"
        )
    if inner.key is not outer.key:
        return (
            f"MLIR segfaults on integer entries in nested specs: {inner.label} here, "
            f"{outer.label} in enclosing {around}"
        )
    if inner.value is outer.value:
        return (
            f"MLIR segfaults because {inner.label} is set both here and in enclosing "
            f"{around}, even to the same value"
        )
    return (
        f"MLIR segfaults because {inner.label} is {brief(inner.value)} here and "
        f"{brief(outer.value)} in enclosing {around}"
    )


def _help(clash: Clash[Scope]) -> str:
    inner, around = clash.inner, clash.outer.scope.label
    entries = {v.IntegerType: "all integer entries", v.PointerType: "all !llvm.ptr entries"}
    what = entries.get(type(inner.key), f"the {inner.label} entry")
    if inner.key is clash.outer.entry.key and inner.value is clash.outer.entry.value:
        return f"keep {what} in one of the two specs; what {around} sets is inherited"
    return (
        f"keep {what} in one of the two specs; for different layouts, use sibling modules "
        "under a parent without them"
    )
