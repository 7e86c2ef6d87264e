"""An access claims more alignment than its object has.

## What it finds
A load, store, atomic, memory intrinsic or `align` parameter whose alignment, stated or by default,
is above that of its object at that offset. Objects are allocas (`memref.alloca` too) and defined
globals that state an alignment. Not under a branch, if the code looks at the address or the access
is out of bounds, since the branch may be what rules the case out.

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
    Reach,
    access_notes,
    access_subject,
    memories,
    origin_notes,
)

TRIGGERS = ("alloca", "global", " constant ")


def check(document: Document) -> Iterator[Finding]:
    for memory in memories(document):
        found = memory.accesses(_is_misaligned)
        certain = [access for access in found if not _may_be_ruled_out(memory, access)]
        # A call may lead to several claims on one object. The first stands for them all.
        for access in {(each.at, each.made_at): each for each in reversed(certain)}.values():
            yield _finding(memory, access)


def _is_misaligned(reach: Reach) -> bool:
    claimed = reach.claim.alignment or 0
    return claimed > (reach.alignment or claimed)


def _may_be_ruled_out(memory: Memory, access: Access) -> bool:
    is_suspect = access.made_at in memory.inspected or access.reach.is_out_of_bounds
    return is_suspect and not memory.is_unguarded(access)


def _finding(memory: Memory, access: Access) -> Finding:
    name, (storage, offset, claim) = memory.object_name(access), access.reach
    claimed, actual = claim.alignment or 1, access.reach.alignment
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
    return Finding(memory.op(access.at).span, message, help, notes)


def _by(is_default: bool) -> str:
    return " by default" if is_default else ""
