"""`malloc` or one of its kin is declared with a size that is not as wide as `size_t`.

## What it finds
A declaration of `malloc`, `calloc`, `realloc`, `aligned_alloc`, `posix_memalign`, `memcpy` or the
like, whose size is an integer of another width than the target's or the layout's pointers.

## What MLIR does
It verifies and exports the file. On 32-bit PowerPC the callee reads the high half, so the example
calls `malloc(0)`. On WebAssembly the call traps.

## Example
```mlir
module attributes {llvm.target_triple = "powerpc-unknown-linux-gnu"} {
  llvm.func @malloc(i64) -> !llvm.ptr
  llvm.func @buffer() -> !llvm.ptr {
    %size = llvm.mlir.constant(100 : i64) : i64
    %buffer = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
    llvm.return %buffer : !llvm.ptr
  }
}
```

## Use instead
```mlir
module attributes {llvm.target_triple = "powerpc-unknown-linux-gnu"} {
  llvm.func @malloc(i32) -> !llvm.ptr
  llvm.func @buffer() -> !llvm.ptr {
    %size = llvm.mlir.constant(100 : i32) : i32
    %buffer = llvm.call @malloc(%size) : (i32) -> !llvm.ptr
    llvm.return %buffer : !llvm.ptr
  }
}
```
"""

from collections.abc import Iterator

from dllint.facts.llvm.layout import POINTER
from dllint.ir.names import FUNCTIONS
from dllint.ir.ops import Op
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.lint.advice import target_note
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.syntax import values as v

# Each function's number of parameters, and those that are a `size_t`.
_SIZES = {
    "malloc": (1, (0,)),
    "valloc": (1, (0,)),
    "calloc": (2, (0, 1)),
    "realloc": (2, (1,)),
    "reallocarray": (3, (1, 2)),
    "aligned_alloc": (2, (0, 1)),
    "memalign": (2, (0, 1)),
    "posix_memalign": (3, (1, 2)),
    **dict.fromkeys(("memcpy", "memmove", "memset", "memcmp"), (3, (2,))),
}


@rule(
    "size-argument-width",
    per="document",
    triggers=["alloc", "memalign", "memcpy", "memmove", "memset", "memcmp"],
)
def check(document: Document) -> Iterator[Finding]:
    for analysis in analyses(document):
        body, widths = analysis.scope.body, _size_t(analysis)
        for symbol, sizes in _SIZES.items() if widths and body.may_have(*FUNCTIONS) else ():
            if (function := body.function(symbol)) and not function.op.has_body:
                yield from _declaration(function.op, *sizes, widths)


def _size_t(analysis: ScopeAnalysis) -> dict[int, Note]:
    """Return each width that `size_t` may have once the layout is right, with a note on why."""
    string, stated = analysis.string, {}
    if string and string.text and POINTER not in analysis.unknown_keys:
        stated[string.layout.pointer().index_width] = string.span_of(POINTER)
    if POINTER in analysis.entries and (not stated or POINTER in analysis.against_string):
        width = analysis.exported.layout.pointer().index_width
        stated.setdefault(width, analysis.entries[POINTER].span)
    widths = {n: Note(span, f"pointers are {n} bits by this") for n, span in stated.items()}
    for layout in analysis.target_layouts if not widths or analysis.against_target else ():
        widths.setdefault(layout.pointer().index_width, target_note(analysis.targets[0][0]))
    return widths


def _declaration(
    op: Op, parameters: int, positions: tuple[int, ...], widths: dict[int, Note]
) -> Iterator[Finding]:
    """Yield a finding if a declaration has a size of none of these widths."""
    width, origin = [*widths.items()][-1]
    types = op.operand_types
    sizes = [types[position] for position in positions] if len(types) == parameters else []
    wrong = [
        size.width for size in sizes if isinstance(size, v.IntegerType) and size.width not in widths
    ]
    if wrong:
        yield Finding(
            op.span,
            f"{op.label} is declared with a size of i{wrong[0]}, but size_t is {width} bits here",
            f"declare the size as i{width}, and convert it at each call",
            [origin],
            subject=op.symbol,
        )
