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

from dllint.plugin import Finding, Note, Op, Scope, Value, rule

_CAST = "builtin.unrealized_conversion_cast"


@rule("mixed-index-width", ops=[_CAST])
def check(scope: Scope) -> Iterator[Finding]:
    firsts: dict[Value, tuple[int, Op]] = {}
    for op in scope.ops(_CAST):
        if not (tie := _tie(op, scope)):
            continue
        value, noun, width = tie
        first_width, first = firsts.setdefault(value, (width, op))
        if first_width != width:
            yield Finding(
                op.location,
                f"this cast makes the {noun} {width} bits wide, but another makes it {first_width}",
                "give every conversion pass one width: the spec's index entry with "
                "--convert-to-llvm=dynamic=true, or the same index-bitwidth for each",
                [Note(first.location, f"it is {first_width} bits here")],
                subject=(width, first_width),
            )


def _tie(cast: Op, scope: Scope) -> tuple[Value, str, int] | None:
    """Return the index or memref on one side of a cast, and the width that the other side has."""
    if len(cast.operand_types) != 1 or len(cast.result_types) != 1:
        return None
    source, result = scope.type(cast.operand_types[0]), scope.type(cast.result_types[0])
    is_lowering = source.kind in ("index", "memref")
    high, low = (source, result) if is_lowering else (result, source)
    if high.kind == "memref":
        if [field.kind for field in low.fields[:3]] != ["pointer", "pointer", "integer"]:
            return None
        noun, width = "memref's index", low.fields[2].width
    elif (high.kind, low.kind) == ("index", "integer"):
        noun, width = "index", low.width
    else:
        return None
    values = cast.operands if is_lowering else cast.results
    return (values[0], noun, width) if values and values[0] and width else None
