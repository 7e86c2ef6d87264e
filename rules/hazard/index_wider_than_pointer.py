"""`index` is wider than a pointer, in a module that allocates memrefs.

## What it finds
A `memref.alloc` in a scope whose pointers are narrower than `index`. `index` is 64 bits unless the
spec has an entry for it; neither a pointer entry nor a triple changes that.

## What MLIR does
It lowers the allocation to a `malloc` that takes an `i64`. On 32-bit PowerPC the callee reads the
high half, so the example calls `malloc(0)`. Plain `--convert-to-llvm` ignores an `index` entry;
`--convert-to-llvm=dynamic=true` does not.

## Example
```mlir
module attributes {llvm.target_triple = "powerpc-unknown-linux-gnu"} {
  func.func @buffer() -> memref<100xi8> {
    %buffer = memref.alloc() : memref<100xi8>
    return %buffer : memref<100xi8>
  }
}
```

## Use instead
```mlir
module attributes {
  llvm.target_triple = "powerpc-unknown-linux-gnu",
  dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func @buffer() -> memref<100xi8> {
    %buffer = memref.alloc() : memref<100xi8>
    return %buffer : memref<100xi8>
  }
}
```
"""

from collections.abc import Iterator

from dllint.base.source import Span
from dllint.facts.llvm.layout import POINTER
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.layout.sizes.translate import entry_text
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Fix, Note
from dllint.lint.fixes import entry_addition, value_replacement
from dllint.syntax import values as v
from dllint.syntax.printing import show


@rule("index-wider-than-pointer", per="document", triggers=["memref.alloc"])
def check(document: Document) -> Iterator[Finding]:
    for analysis in analyses(document):
        if analysis.attached:  # its dialect's own lowering picks the index width
            continue
        scope, pointer = analysis.scope, _pointer_width(analysis)
        stated = scope.combination.entries.get(v.INDEX)
        width = scope.model.measure(v.INDEX).bits
        if pointer is None or width <= pointer[0] or not analysis.spec_decides(v.INDEX):
            continue
        bits, origin = pointer
        if not (allocation := scope.body.first("memref.alloc")):
            continue
        help, fix = _help_and_repair(scope, v.EntryAttr(v.INDEX, v.IntegerAttr(bits, v.I64)))
        notes = [Note(allocation.span, "a memref is allocated here")]
        yield Finding(
            stated.entry.span if stated else origin,
            f"index is {width} bits{'' if stated else ' by default'}, but pointers are {bits}: "
            f"malloc will be passed an i{width} where it takes an i{bits}",
            f"{help}, and lower with --convert-to-llvm=dynamic=true: plain "
            "--convert-to-llvm ignores the entry",
            [Note(origin, f"pointers are {bits} bits by this"), *notes] if stated else notes,
            fix,
            scope,
            is_symptom=True,
        )


def _help_and_repair(scope: Scope, entry: v.EntryAttr) -> tuple[str, Fix | None]:
    """Return the help and the fix that give the scope this `index` entry."""
    text, stated = entry_text(entry, scope.unit.release), scope.combination.entries.get(v.INDEX)
    if not scope.can_take(entry.key, entry.value):
        return (
            "MLIR crashes on two nested index entries, so remove the other one (or make the two "
            f"modules siblings), give {scope.label} {text}"
        ), None
    if stated:
        return f"write {text}", value_replacement(scope.unit, stated.entry, show(entry.value))
    return f"add {text} to the module's dlti.dl_spec", entry_addition(scope, entry)


def _pointer_width(analysis: ScopeAnalysis) -> tuple[int, Span] | None:
    """Return the width of the scope's pointers, and the place that says so, if it is known."""
    if POINTER in analysis.unknown_keys or analysis.layout is None:
        return None
    if analysis.string and (analysis.string.text or not analysis.matches):
        return analysis.string.layout.pointer().size, analysis.string.span_of(POINTER)
    placed = analysis.scope.combination.entries.get(v.POINTER)
    if placed and not analysis.spec_decides(v.POINTER):
        return None
    if placed and (placed.scope is analysis.scope or not analysis.scope.mentions):
        return analysis.scope.model.measure(v.POINTER).bits, placed.entry.span
    if analysis.matches:
        widths = (layout.pointer().size for layout in analysis.target_layouts)
        return max(widths), analysis.targets[0][0].span
    return None
