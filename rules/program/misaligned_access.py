"""An access claims more alignment than its object has.

## What it finds
A load, store, atomic, memory intrinsic or `align` parameter whose alignment, stated or by default,
is above that of its object at that offset. Objects are allocas (`memref.alloca` too) and defined
globals that state an alignment. Not under a branch, if the address is also put to another use or
the access is out of bounds, since the branch may be what rules the case out.

## What MLIR does
It verifies and exports the file. The back end trusts the claim, and picks an instruction that
faults: on x86-64 the example dies with a segmentation fault.

## Example
```mlir
llvm.mlir.global @tag(1 : i32) {alignment = 16} : i32
llvm.mlir.global @weights(dense<1.0> : tensor<4xf32>) {alignment = 4} : !llvm.array<4 x f32>
llvm.func @main() -> i32 {
  %weights = llvm.mlir.addressof @weights : !llvm.ptr
  %lanes = llvm.load volatile %weights {alignment = 16} : !llvm.ptr -> vector<4xf32>
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.return %zero : i32
}
```

## Use instead
```mlir
llvm.mlir.global @tag(1 : i32) {alignment = 16} : i32
llvm.mlir.global @weights(dense<1.0> : tensor<4xf32>) {alignment = 4} : !llvm.array<4 x f32>
llvm.func @main() -> i32 {
  %weights = llvm.mlir.addressof @weights : !llvm.ptr
  %lanes = llvm.load volatile %weights {alignment = 4} : !llvm.ptr -> vector<4xf32>
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.return %zero : i32
}
```
"""

from collections.abc import Iterator

from dllint.lint import Document, Finding
from dllint.lint.accesses import (
    Access,
    Memory,
    access_notes,
    access_subject,
    memories,
    origin_notes,
)

TRIGGERS = ("alloca", "global", "constant")


def check(document: Document) -> Iterator[Finding]:
    for memory in memories(document):
        for access in memory.accesses(lambda each: each.is_misaligned):
            is_suspect = not memory.is_unguarded(access.at)
            if not (is_suspect and (access.is_out_of_bounds or memory.is_inspected(access))):
                yield _finding(memory, access)


def _finding(memory: Memory, access: Access) -> Finding:
    name, (storage, offset, _, _), claim = memory.object_name(access), access.address, access.claim
    claimed, actual = claim.alignment or 1, access.alignment
    message = (
        f"{access_subject(memory, access)} claims alignment {claimed}{_by(claim.is_default)}, "
        f"but {name} at offset {offset} has only {actual}"
    )
    help = f"give the {claim.noun} alignment {actual}"
    if offset % claimed == 0:
        help = f"give {name} alignment {claimed}, or the {claim.noun} alignment {actual}"
    defaulted = (each.type for each in (claim, storage) if each.is_default)
    about_object = f"{name} has alignment {storage.alignment}{_by(storage.is_default)}"
    notes = access_notes(memory, access, about_object) + origin_notes(memory.sizes, *defaulted)
    span = memory.op(access.at).span
    return Finding(span, message, help, notes, subject=(claimed, offset, actual))


def _by(is_default: bool) -> str:
    return " by default" if is_default else ""
