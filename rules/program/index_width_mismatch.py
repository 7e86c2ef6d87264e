"""The spec gives `index` one width, and the lowered code has another.

## What it finds
A module whose spec has an entry for `index`, and whose code was lowered with another width. That
shows in a memref's descriptor, in constants such as `llvm.mlir.constant(1 : index) : i64` or, in a
pass dump, in a function's type before and after the pass.

## What MLIR does
Plain `--convert-to-llvm` ignores the entry and uses 64 bits. A caller or a runtime that follows the
spec then passes sizes and descriptors of the wrong width: on a 32-bit target, the example takes two
registers for an argument that comes in one.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  llvm.func @last(%length: i64) -> i64 {
    %one = llvm.mlir.constant(1 : index) : i64
    %last = llvm.sub %length, %one : i64
    llvm.return %last : i64
  }
}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  llvm.func @last(%length: i32) -> i32 {
    %one = llvm.mlir.constant(1 : index) : i32
    %last = llvm.sub %length, %one : i32
    llvm.return %last : i32
  }
}
```
"""

from collections.abc import Iterator

from dllint.base.source import Span
from dllint.ir.body import Body
from dllint.ir.ops import Op
from dllint.layout.consistency import analyses
from dllint.layout.document import Document
from dllint.layout.sizes.descriptors import index_width_of
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.syntax import values as v

# A width that lowered code gives `index`, with the place that shows it and the words for that.
_Evidence = Iterator[tuple[int, Span, str]]


@rule("index-width-mismatch", per="document", triggers=["dl_spec"])
def check(document: Document) -> Iterator[Finding]:
    for analysis in analyses(document):
        scope = analysis.scope
        stated = scope.combination.entries.get(v.INDEX)
        if not stated or not analysis.spec_decides(v.INDEX) or not scope.body.may_have("llvm.func"):
            continue
        wanted, earlier = scope.model.measure(v.INDEX).bits, document.previous.get(scope)
        evidence = [
            *(_signatures(earlier.body, scope.body) if earlier else ()),
            *_descriptors(scope.body),
            *_constants(scope.body, wanted),
        ]
        for width, span, noun in [found for found in evidence if found[0] != wanted][:1]:
            yield Finding(
                stated.entry.span,
                f"index is {wanted} bits by this entry, but {scope.label} was lowered with an "
                f"index of {width}",
                "lower it with --convert-to-llvm=dynamic=true, which reads the entry, or give "
                f"each conversion pass index-bitwidth={wanted}; if {width} is meant, write "
                f"index = {width}",
                [Note(span, f"this {noun} has i{width} for index")],
                scope=scope,
            )


def _signatures(before: Body, after: Body) -> _Evidence:
    """Yield what a pass made of each `index` in the type of a function without memrefs."""
    for old in before.ops("func.func", "gpu.func"):
        new = after.function(old.symbol or "")
        if not new or new.op.name != "llvm.func":
            continue
        for was, now in (
            (old.operand_types, new.op.operand_types),
            (old.result_types, new.op.result_types),
        ):
            for high, low in zip(was, now, strict=True) if len(was) == len(now) else ():
                if high is v.INDEX and isinstance(low, v.IntegerType):
                    yield low.width, new.op.span, "function"


def _descriptors(body: Body) -> _Evidence:
    for struct, span in body.structs.items():
        if width := index_width_of(struct):
            yield width, span, "descriptor"


def _constants(body: Body, wanted: int) -> _Evidence:
    """Yield the constants of type `index`, unless one has the right width.

    A few of MLIR's patterns write such a constant with a fixed width, whatever the options are.
    """
    found = []
    for op in body.distinct_ops("llvm.mlir.constant"):
        if (width := _index_width(op)) == wanted:
            return
        found += [(width, op)] if width else []
    yield from ((width, op.span, "constant") for width, op in found[:1])


def _index_width(constant: Op) -> int | None:
    """Return the width that a constant has, if its value is an `index` or a vector of those."""
    type_ = constant.result_type
    element = type_.element if isinstance(type_, v.VectorType) else type_
    if not isinstance(element, v.IntegerType):
        return None
    match constant.attribute("value"):
        case v.IntegerAttr(type=v.INDEX) | v.DenseAttr(type=v.VectorType(element=v.INDEX)):
            return element.width
    return None
