"""An access at a constant offset leaves its object.

## What it finds
A load, store, atomic or memory intrinsic that starts before, or ends after, an alloca, a defined
global or a `malloc` of a constant size. Not where a branch may guard it, nor for a load that only
runs on into the padding up to the object's alignment, or with the padding that ends its own type.
The usual cause is code that has computed an offset under one layout, for an object that has
another.

## What MLIR does
It verifies and exports the file. The program then reads or writes whatever lies next: the example
returns 99 in place of 6.

## Example
```mlir
llvm.mlir.global @cells(dense<[5, 6]> : tensor<2xi16>) {alignment = 4} : !llvm.array<2 x i16>
llvm.mlir.global @after(99 : i16) {alignment = 4} : i16
llvm.func @main() -> i16 {
  %cells = llvm.mlir.addressof @cells : !llvm.ptr
  %second = llvm.getelementptr %cells[4] : (!llvm.ptr) -> !llvm.ptr, i8
  %value = llvm.load %second : !llvm.ptr -> i16
  llvm.return %value : i16
}
```

## Use instead
```mlir
llvm.mlir.global @cells(dense<[5, 6]> : tensor<2xi16>) {alignment = 4} : !llvm.array<2 x i16>
llvm.mlir.global @after(99 : i16) {alignment = 4} : i16
llvm.func @main() -> i16 {
  %cells = llvm.mlir.addressof @cells : !llvm.ptr
  %second = llvm.getelementptr %cells[1] : (!llvm.ptr) -> !llvm.ptr, i16
  %value = llvm.load %second : !llvm.ptr -> i16
  llvm.return %value : i16
}
```
"""

from collections.abc import Iterator

from dllint.lint import Document, Finding, count
from dllint.lint.accesses import (
    Access,
    Memory,
    access_notes,
    access_subject,
    memories,
    origin_notes,
)

TRIGGERS = ("alloca", "global", "constant", "malloc", "calloc", "_Zn")


def check(document: Document) -> Iterator[Finding]:
    for memory in memories(document):
        for access in memory.accesses(lambda each: each.is_out_of_bounds):
            if memory.is_unguarded(access.at):
                yield _finding(memory, access)


def _finding(memory: Memory, access: Access) -> Finding:
    name, (storage, offset, _, _) = memory.object_name(access), access.address
    length, size = access.claim.size or 0, count(storage.size or 0, "byte")
    help = f"keep the access within {name}"
    if offset >= 0:
        help += f", or make {name} at least {count(offset + length, 'byte')}"
    return Finding(
        memory.op(access.at).span,
        f"{access_subject(memory, access)} touches {count(length, 'byte')} at offset {offset}, "
        f"but {name} has {size}",
        help,
        access_notes(memory, access, f"{name} has {size}")
        + origin_notes(memory.sizes, storage.type, access.claim.type),
        subject=(length, offset, storage.size),
    )
