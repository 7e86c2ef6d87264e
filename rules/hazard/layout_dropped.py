"""In a pass dump, a module loses its spec, its string or its target.

## What it finds
A module that had a spec, a layout string or a target when it was last printed, and now has none in
its place. That is mostly a pass that builds a new module and does not copy the old one's
attributes. It is no loss if the pass adds another of the three, moves one to a module inside or
around, or removes one that the other makes needless. Nor is a dump of one function, or the loss of
a string or a target that an enclosing op still has, as IREE's `#hal.executable.target`.

## What MLIR does
Nothing. From that pass on, every size comes from the defaults: a 64-bit `index` and pointers, and
an `i64` that is aligned to 32 bits.

## Example
```mlir
// -----// IR Dump After CSE (cse) //----- //
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func private @kernel(index)
}
// -----// IR Dump After OutlineKernels (outline-kernels) //----- //
module {
  func.func private @kernel(index)
}
```

## Use instead
```mlir
// -----// IR Dump After CSE (cse) //----- //
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func private @kernel(index)
}
// -----// IR Dump After OutlineKernels (outline-kernels) //----- //
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func private @kernel(index)
}
```
"""

from collections.abc import Iterator

from dllint.base.source import Span
from dllint.base.wording import series
from dllint.ir.names import FUNCTIONS
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.layout.sizes.translate import export
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note

_SPEC, _STRING, _TARGET = "spec", "layout string", "target"


@rule("layout-dropped", per="document", triggers=[" IR Dump "])
def check(document: Document) -> Iterator[Finding]:
    if not (dump := document.source.chunk.dump):
        return
    for scope, earlier in document.previous.items():
        had, has = _stated(earlier), _stated(scope)
        lost = [part for part in had if part not in has and _is_missed(part, scope, earlier)]
        if lost and has.keys() <= had.keys() and scope.is_readable:
            culprit = f"the pass {scope.last_pass}" if scope.last_pass else "a pass"
            yield Finding(
                scope.name_span if scope.name_span.end else dump.header,  # LLVM IR has no op
                f"{scope.label} loses its {series(lost)} in {culprit}",
                _help(lost, scope),
                [
                    Note(document.span_from(earlier.unit, had[part]), f"it had this {part}")
                    for part in lost
                ],
                scope=scope,
            )


def _help(lost: list[str], scope: Scope) -> str:
    attributes = {_SPEC: scope.spec, _STRING: scope.string}
    if all(attributes.get(part) for part in lost):
        return f"the pass sets an empty {series(lost)}; make it keep what the module had"
    return "a pass that builds a new module must copy the attributes of the old one"


def _stated(scope: Scope) -> dict[str, Span]:
    """Return the place of the scope's spec, of its string and of its target, if it has each."""
    entries, string, _ = scope.statements
    places = {
        _SPEC: scope.spec.head_span if scope.spec and entries else None,
        _STRING: scope.string.span if scope.string and string else None,
        _TARGET: scope.own_mentions[0].span if scope.own_mentions else None,
    }
    return {part: span for part, span in places.items() if span}


def _is_missed(part: str, scope: Scope, earlier: Scope) -> bool:
    """Return whether a scope still needed the spec, the string or the target that it has lost."""
    has = _stated(scope)
    if part == _SPEC and _STRING in has and _is_lowered(scope):
        return False
    if part == _STRING and _SPEC in has and earlier.string:
        exported, string = (
            export(scope.own_pairs, scope.unit.dialects).layout,
            earlier.string.layout,
        )
        return any(exported.effective(key) != string.effective(key) for key in string.stated)
    attached = scope.attached_in_force  # which its dialect's lowering gives LLVM again
    if attached and {_STRING: attached.string, _TARGET: attached.mention}.get(part):
        return False
    return not _is_inherited(part, scope) and not _has_moved_in(part, scope, earlier)


def _is_lowered(scope: Scope) -> bool:
    """Return whether all functions are in the LLVM dialect, so that only export is left."""
    return {op.name for op in scope.body.ops(*FUNCTIONS)} == {"llvm.func"}


def _is_inherited(part: str, scope: Scope) -> bool:
    """Return whether a scope around supplies what this one lost.

    A gpu.module is exported alone, so it inherits only entries, and only for MLIR's own use.
    """
    while scope.parent and (part == _SPEC or not scope.is_exported):
        scope = scope.parent
        if part in _stated(scope):
            return True
    return False


def _has_moved_in(part: str, scope: Scope, earlier: Scope) -> bool:
    return _count_within(part, scope) >= _count_within(part, earlier)


def _count_within(part: str, scope: Scope) -> int:
    return sum(part in _stated(inner) for inner in scope.subtree())
