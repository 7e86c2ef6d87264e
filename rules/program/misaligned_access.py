"""An access claims more alignment than its object has.

## What it finds
A load, store, atomic, memory intrinsic or `align` parameter whose alignment, stated or by default,
is above that of its object at that offset. Objects are allocas (`memref.alloca` too), defined
globals that state an alignment, and what `malloc`, `calloc`, `operator new`, `aligned_alloc` and
`memref.alloc` return: 16 bytes unless more is asked for, or 8 on 32-bit Arm, MIPS, SPARC and
Windows, on Hexagon and on s390x. Not under a branch, if the address is also put to another use or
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
from typing import TYPE_CHECKING

from dllint.layout.document import Document
from dllint.lint.accesses import access_notes, origin_notes
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.memory.accesses import PlacedAccess
from dllint.memory.pointers import memories, with_places

if TYPE_CHECKING:
    from dllint.memory.link.program import Program


@rule(
    "misaligned-access",
    per="document",
    triggers=["alloc", "global", "constant", "memalign", "_Zn", "@YAP"],
)
def check(document: Document) -> Iterator[Finding]:
    for memory in memories(document):
        for access in memory.accesses(lambda access: access.is_misaligned):
            is_suspect = not memory.is_unguarded(access.op)
            if not (is_suspect and (access.is_out_of_bounds or memory.is_inspected(access))):
                parties = access.claim, access.address.storage
                defaulted = (party.type for party in parties if party.is_default)
                yield _finding(with_places(access), origin_notes(memory.sizes, *defaulted))


@rule("misaligned-access", per="program")
def check_program(program: "Program") -> Iterator[Finding]:
    return (_finding(access, []) for access in program.accesses if access.is_misaligned)


def _finding(placed: PlacedAccess, origins: list[Note]) -> Finding:
    name, storage = placed.object.name, placed.object.storage
    claim, offset = placed.claim, placed.offset
    claimed, actual = claim.alignment or 1, storage.alignment_at(offset)
    message = (
        f"{placed.subject} claims alignment {claimed}{_by(claim.is_default)}, "
        f"but {name} at offset {offset} has only {actual}"
    )
    help = f"give the {claim.noun} alignment {actual}"
    about_object = f"{name} has alignment {storage.alignment}{_by(storage.is_default)}"
    if allocator := placed.object.allocator:
        about_object = f"{allocator} promises alignment {storage.alignment} here"
    if offset % claimed == 0 and allocator:
        help = f"get {name} from aligned_alloc({claimed}, ...), or {help}"
    elif offset % claimed == 0:
        help = f"give {name} alignment {claimed}, or the {claim.noun} alignment {actual}"
    notes, (path, span) = access_notes(placed, about_object) + origins, placed.site
    return Finding(span, message, help, notes, subject=(claimed, offset, actual), path=path)


def _by(is_default: bool) -> str:
    return " by default" if is_default else ""
