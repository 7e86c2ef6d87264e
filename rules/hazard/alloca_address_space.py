"""A stack allocation is outside the target's alloca address space.

## What it finds
On an AMD GPU target, an `llvm.alloca` (or an `alloca` in an .ll file) outside address space 5, and
a `memref.alloca` with no memory space. Also a `stacksave` or a `stackrestore` whose pointer is
outside that space. No other target demands a space, whatever the layout says.

## What MLIR does
It verifies the file. LLVM then refuses the exported module or, if the target is set only after
export, its AMDGPU back end aborts, as it does on such a `stacksave`. Neither gives a source
location.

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

from dllint.base.wording import clip
from dllint.ir.ops import Op
from dllint.layout.consistency import analyses
from dllint.layout.document import Document
from dllint.layout.sizes.descriptors import is_layout_map
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.syntax import values as v

_STACK_POINTER = ("llvm.intr.stacksave", "llvm.intr.stackrestore")
_PRIVATE = 5  # as `Verifier::visitAllocaInst` in llvm/lib/IR/Verifier.cpp demands


@rule(
    "alloca-address-space",
    per="document",
    triggers=["amdgcn", "amdgpu", "r600", "rocdl.target"],
    severity="error",
)
def check(document: Document) -> Iterator[Finding]:
    for analysis in analyses(document):
        architectures = {target.architecture for _, target in analysis.targets}
        if not architectures or not architectures <= {"amdgcn", "r600"}:
            continue
        mention = analysis.targets[0][0]
        note = Note(mention.span, f"the alloca space of {clip(mention.triple)} is {_PRIVATE}")
        for op in analysis.scope.body.ops("llvm.alloca", "memref.alloca", *_STACK_POINTER):
            if problem := _problem(op):
                yield Finding(op.span, *problem, [note])


def _problem(op: Op) -> tuple[str, str] | None:
    result = op.type(0) if op.name == "llvm.intr.stackrestore" else op.result_type
    if isinstance(result, v.PointerType) and result.space != _PRIVATE:
        if op.name in _STACK_POINTER:
            return (
                f"this {op.name.rpartition('.')[2]} has a pointer in address space {result.space}, "
                f"but the stack is in {_PRIVATE}",
                f"give the stacksave and its stackrestore a pointer in address space {_PRIVATE}",
            )
        return (
            f"this alloca is in address space {result.space}, but the alloca space is {_PRIVATE}",
            f"allocate it in address space {_PRIVATE}, and addrspacecast it where needed",
        )
    if isinstance(result, v.ShapedType) and all(map(is_layout_map, result.extras)):
        return (
            "this memref.alloca has no memory space, so it lowers to address space 0; amdgcn "
            f"needs {_PRIVATE}",
            f"give the memref type the memory space {_PRIVATE}, as in memref<4xf32, {_PRIVATE}>",
        )
    return None
