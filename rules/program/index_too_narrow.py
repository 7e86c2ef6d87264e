"""A memref has more elements than `index` can count.

## What it finds
A memref of static shape whose last element's position does not fit `index`, which has 64 bits
unless a spec says otherwise. Where
pointers are wider than `index`, a position is sign-extended, so half of the range is lost.

## What MLIR does
It verifies the file. Lowering computes positions in that width, so they wrap: the example reads
element 1105002703 in place of 5399969999.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func @last(%all: memref<60000x90000xi8>) -> i8 {
    %i = arith.constant 59999 : index
    %value = memref.load %all[%i, %i] : memref<60000x90000xi8>
    return %value : i8
  }
}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 64>} {
  func.func @last(%all: memref<60000x90000xi8>) -> i8 {
    %i = arith.constant 59999 : index
    %value = memref.load %all[%i, %i] : memref<60000x90000xi8>
    return %value : i8
  }
}
```
"""

import math
from collections.abc import Iterator

from dllint.ir.names import FUNCTIONS
from dllint.ir.ops import Op
from dllint.ir.readers import READ_IN_FULL
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.sizes.mlir_model import DEFAULT_INDEX_BITS
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.syntax import values as v
from dllint.syntax.printing import show

_MOST_ELEMENTS = 2**63 - 1  # MLIR counts them in an int64_t
_USERS = [name for name in READ_IN_FULL if name.startswith(("memref.", "vector.", "affine."))]


@rule("index-too-narrow", per="document", triggers=["memref"])
def check(document: Document) -> Iterator[Finding]:
    for analysis in analyses(document):
        stated = analysis.scope.combination.entries.get(v.INDEX)
        width = analysis.scope.model.measure(v.INDEX).bits if analysis.spec_decides(v.INDEX) else 0
        is_narrow = bool(stated) and width < DEFAULT_INDEX_BITS
        may_overflow = is_narrow or analysis.scope.body.largest_memref > _MOST_ELEMENTS
        if not (0 < width <= DEFAULT_INDEX_BITS and may_overflow):
            continue
        most = 2 ** (width - 1) if _pointer_width(analysis) > width else 2**width
        most = most if is_narrow else _MOST_ELEMENTS
        for memref, op in _memrefs(analysis).items():
            elements = math.prod(size or 0 for size in (memref.shape or (0,))[:64])
            if elements > most:
                yield Finding(
                    op.span,
                    f"{show(memref)} has {elements} elements, but an index of {width} bits counts "
                    f"only {most}",
                    "set index = 64, or split the memref"
                    if elements <= _MOST_ELEMENTS
                    else "split the memref",
                    [Note(stated.entry.span, f"index is {width} bits by this")] if stated else [],
                    subject=memref,
                )


def _pointer_width(analysis: ScopeAnalysis) -> int:
    """Return the least width that the scope's pointers may have."""
    layouts = analysis.target_layouts
    if analysis.string and analysis.string.text:
        layouts = [analysis.string.layout]
    widths = (layout.pointer().size for layout in layouts)
    return min(widths, default=analysis.scope.model.measure(v.POINTER).bits)


def _memrefs(analysis: ScopeAnalysis) -> dict[v.ShapedType, Op]:
    """Return each memref type, with the first op to allocate or index it, or else to take it."""
    found: dict[v.ShapedType, Op] = {}
    for names in (_USERS, FUNCTIONS):
        for op in analysis.scope.body.distinct_ops(*names):
            for type_ in (*op.operand_types, *op.result_types, op.attribute("type")):
                if isinstance(type_, v.ShapedType) and type_.name == "memref":
                    found.setdefault(type_, op)
    return found
