"""A stack allocation is outside the target's alloca address space.

## What it finds
On an AMD GPU target, an `llvm.alloca` (or an `alloca` in an .ll file) outside address space 5, and
a `memref.alloca` with no memory space. Also a `stacksave` or a `stackrestore` whose pointer is
outside that space. No other target demands a space, whatever the layout says. Where there is no
triple, a `rocdl` op or an AMD GPU kernel tells the target.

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

from dllint.plugin import Finding, Note, Op, Scope, rule

_ARCHITECTURES = ("amdgcn", "amdgpu", "r600")
_STACK_POINTER = ("llvm.intr.stacksave", "llvm.intr.stackrestore")
_PRIVATE = 5  # as `Verifier::visitAllocaInst` in llvm/lib/IR/Verifier.cpp demands


@rule(
    "alloca-address-space",
    triggers=["amdgcn", "amdgpu", "r600", "rocdl."],
    severity="error",
)
def check(scope: Scope) -> Iterator[Finding]:
    if note := _sign_of_target(scope):
        for op in scope.ops("llvm.alloca", "memref.alloca", *_STACK_POINTER):
            if problem := _problem(op, scope):
                yield Finding(op.location, *problem, [note])


def _sign_of_target(scope: Scope) -> Note | None:
    """Return a note on what shows that the scope is for an AMD GPU, if anything does."""
    if scope.triple and scope.triple_location:
        message = f"the alloca space of {scope.triple[:120]} is {_PRIVATE}"
        is_amd = scope.triple.startswith(_ARCHITECTURES)
        return Note(scope.triple_location, message) if is_amd else None
    if scope.layout_string and "A5" not in scope.layout_string:
        return None
    signs = scope.ops("rocdl.*") or filter(_is_amd_kernel, scope.ops("llvm.func"))
    message = f"this is for an AMD GPU, whose alloca space is {_PRIVATE}"
    return next((Note(op.location, message) for op in signs), None)


def _is_amd_kernel(function: Op) -> bool:
    convention = function.attribute("CConv") or ""
    return bool(function.attribute("rocdl.kernel")) or "amdgpu_kernel" in convention


def _problem(op: Op, scope: Scope) -> tuple[str, str] | None:
    """Return the message and the help for an op that puts the stack in another address space."""
    types = op.operand_types if op.name == "llvm.intr.stackrestore" else op.result_types
    result = scope.type(types[0] if types else "")
    if result.kind == "pointer" and result.memory_space != _PRIVATE:
        space = result.memory_space
        if op.name in _STACK_POINTER:
            return (
                f"this {op.name.rpartition('.')[2]} has a pointer in address space {space}, "
                f"but the stack is in {_PRIVATE}",
                f"give the stacksave and its stackrestore a pointer in address space {_PRIVATE}",
            )
        return (
            f"this alloca is in address space {space}, but the alloca space is {_PRIVATE}",
            f"allocate it in address space {_PRIVATE}, and addrspacecast it where needed",
        )
    if result.kind == "memref" and result.memory_space == 0:
        return (
            "this memref.alloca has no memory space, so it lowers to address space 0; amdgcn "
            f"needs {_PRIVATE}",
            f"give the memref type the memory space {_PRIVATE}, as in memref<4xf32, {_PRIVATE}>",
        )
    return None
