"""An access at a constant offset leaves its object.

## What it finds
A load, store, atomic or memory intrinsic that starts before, or ends after, an alloca, a defined
global or an allocation of a constant size. Not where a branch may guard it, nor for a load that
only runs on into the padding up to the object's alignment, or with the padding that ends its own
type. The usual cause is code that has computed an offset under one layout, for an object that has
another. In a [linked program](linking.md) the callee or the global may be another module's.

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
from typing import TYPE_CHECKING

from dllint.base.wording import count
from dllint.layout.document import Document
from dllint.lint.accesses import access_notes, origin_notes
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.memory.accesses import PlacedAccess
from dllint.memory.pointers import memories, with_places

if TYPE_CHECKING:
    from dllint.memory.link.program import Program


@rule(
    "out-of-bounds-access",
    per="document",
    triggers=["alloc", "global", "constant", "memalign", "_Zn", "@YAP"],
)
def check(document: Document) -> Iterator[Finding]:
    for memory in memories(document):
        for access in memory.accesses(lambda access: access.is_out_of_bounds):
            if memory.is_unguarded(access.op):
                types = access.address.storage.type, access.claim.type
                yield _finding(with_places(access), origin_notes(memory.sizes, *types))


@rule("out-of-bounds-access", per="program")
def check_program(program: "Program") -> Iterator[Finding]:
    return (_finding(access, []) for access in program.accesses if access.is_out_of_bounds)


def _finding(placed: PlacedAccess, origins: list[Note]) -> Finding:
    name, storage, offset = placed.object.name, placed.object.storage, placed.offset
    length, size = placed.claim.size or 0, count(storage.size or 0, "byte")
    help = f"keep the access within {name}"
    if offset >= 0:
        help += f", or make {name} at least {count(offset + length, 'byte')}"
    return Finding(
        placed.site.span,
        f"{placed.subject} touches {count(length, 'byte')} at offset {offset}, "
        f"but {name} has {size}",
        help,
        access_notes(placed, f"{name} has {size}") + origins,
        subject=(length, offset, storage.size),
        path=placed.site.path,
    )
