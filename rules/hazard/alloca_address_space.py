"""A stack allocation is outside the target's alloca address space.

## What it finds
An `llvm.alloca` whose result is not in the scope's alloca space, where the spec, the string or the
target makes that space non-zero. On amdgcn, also a `memref.alloca` with no memory space.

## What MLIR does
It verifies the file. LLVM then refuses the exported module or, if the target is set only after
export, its AMDGPU back end aborts. Neither gives a source location.

## Example
```mlir
module attributes {llvm.target_triple = "amdgcn-amd-amdhsa"} {
  llvm.func @use(!llvm.ptr)
  llvm.func @f(%n: i32) {
    %slot = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
    llvm.call @use(%slot) : (!llvm.ptr) -> ()
    llvm.return
  }
}
```

## Use instead
```mlir
module attributes {llvm.target_triple = "amdgcn-amd-amdhsa"} {
  llvm.func @use(!llvm.ptr)
  llvm.func @f(%n: i32) {
    %private = llvm.alloca %n x i32 : (i32) -> !llvm.ptr<5>
    %slot = llvm.addrspacecast %private : !llvm.ptr<5> to !llvm.ptr
    llvm.call @use(%slot) : (!llvm.ptr) -> ()
    llvm.return
  }
}
```
"""

from collections.abc import Iterator

from dllint.analysis.consistency import Audit, audits
from dllint.lint import Document, Finding, Related, clip
from dllint.lint import values as v
from dllint.lint.layouts import ALLOCA_SPACE

TRIGGERS = ("alloca",)
SEVERITY = "error"


def check(document: Document) -> Iterator[Finding]:
    for audit in audits(document):
        space, origin = _alloca_space(audit)
        if space and origin:
            yield from _llvm_allocas(audit, space, origin)
        if audit.targets and all(target.architecture == "amdgcn" for _, target in audit.targets):
            yield from _memref_allocas(audit)


def _alloca_space(audit: Audit) -> tuple[int, Related | None]:
    if (
        audit.against_string
        or ALLOCA_SPACE in audit.against_target
        or audit.scope.combination.is_broken
    ):
        return 0, None  # which space is meant is another rule's question
    if placed := audit.scope.setting("alloca_memory_space"):
        value = placed.entry.value
        is_settled = len(audit.scope.identifiers("alloca_memory_space")) == 1
        space = value.number if is_settled and isinstance(value, v.IntegerAttr) else 0
        return max(space, 0), Related(placed.entry.span, f"the alloca space is set to {space} here")
    if audit.string and (space := audit.string.layout.alloca_space):
        return space, Related(
            audit.string.span_of(ALLOCA_SPACE), f"the alloca space is set to {space} here"
        )
    spaces = {match.wanted.layout.alloca_space for match in audit.matches}
    if len(spaces) != 1:
        return 0, None
    mention, space = audit.targets[0][0], spaces.pop()
    return space, Related(mention.span, f"the alloca space of {clip(mention.triple)} is {space}")


def _llvm_allocas(audit: Audit, space: int, origin: Related) -> Iterator[Finding]:
    for op in audit.scope.body.ops("llvm.alloca"):
        result = op.result_type
        if isinstance(result, v.PointerType) and result.space != space:
            yield Finding(
                op.span,
                f"this llvm.alloca is in address space {result.space}, but the alloca "
                f"space is {space}",
                f"return !llvm.ptr<{space}>, then llvm.addrspacecast it where another "
                "space is needed",
                [origin],
            )


def _memref_allocas(audit: Audit) -> Iterator[Finding]:
    for op in audit.scope.body.ops("memref.alloca"):
        result = op.result_type
        if isinstance(result, v.ShapedType) and all(map(_is_layout, result.extras)):
            yield Finding(
                op.span,
                "this memref.alloca has no memory space, so it lowers to address space "
                "0; amdgcn needs 5",
                "give the memref type the space #gpu.address_space<private>",
                [Related(audit.targets[0][0].span, "the target is named here")],
            )


def _is_layout(extra: v.Value) -> bool:
    return isinstance(extra, v.OpaqueAttr) and extra.name in ("affine_map", "strided")
