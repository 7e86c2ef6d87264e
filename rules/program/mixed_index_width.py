"""A chain of casts gives one memref or index two widths.

## What it finds
Two `unrealized_conversion_cast` ops that tie one `index` or memref to LLVM types of different
integer widths. One pass has taken the width from the spec or from `index-bitwidth`, and another
has not.

## What MLIR does
It verifies the file. `--reconcile-unrealized-casts` leaves the casts, and export then fails on the
first of them, with no word of widths.

## Example
```mlir
llvm.func @twice(%count: i32) -> i64 {
  %index = builtin.unrealized_conversion_cast %count : i32 to index
  %same = builtin.unrealized_conversion_cast %index : index to i64
  llvm.return %same : i64
}
```

## Use instead
```mlir
llvm.func @twice(%count: i32) -> i32 {
  %index = builtin.unrealized_conversion_cast %count : i32 to index
  %same = builtin.unrealized_conversion_cast %index : index to i32
  llvm.return %same : i32
}
```
"""

from collections.abc import Iterator

from dllint.ir.ops import Op, ValueName
from dllint.layout.consistency import analyses
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.syntax import values as v

_CASTS = ("builtin.unrealized_conversion_cast",)


@rule("mixed-index-width", per="document", triggers=["unrealized_conversion_cast"])
def check(document: Document) -> Iterator[Finding]:
    for analysis in analyses(document):
        firsts: dict[ValueName, tuple[int, Op]] = {}
        for op in analysis.scope.body.walk(_CASTS, firsts, sources=_CASTS):
            if not (tie := _tie(op)):
                continue
            name, noun, width = tie
            first_width, first = firsts.setdefault(name, (width, op))
            if first_width != width:
                yield Finding(
                    op.span,
                    f"this cast makes the {noun} {width} bits wide, but another makes it "
                    f"{first_width}",
                    "give every conversion pass one width: the spec's index entry with "
                    "--convert-to-llvm=dynamic=true, or the same index-bitwidth for each",
                    [Note(first.span, f"it is {first_width} bits here")],
                    subject=(width, first_width),
                )


def _tie(op: Op) -> tuple[ValueName, str, int] | None:
    """Return the index or memref on one side of a cast, and the width that the other side has."""
    operand = op.operand(0)
    if not isinstance(operand, bytes) or op.operand_count != 1 or len(op.results) != 1:
        return None
    sides = (operand, op.type(0)), (op.results[0], op.result_type)
    for (name, type_), (_, lowered) in (sides, sides[::-1]):
        if type_ is v.INDEX and isinstance(lowered, v.IntegerType):
            return name, "index", lowered.width
        if isinstance(type_, v.ShapedType) and type_.name == "memref":
            match lowered:
                case v.StructType(_, (v.PointerType(), v.PointerType(), v.IntegerType(width), *_)):
                    return name, "memref's index", width
    return None
