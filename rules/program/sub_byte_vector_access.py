"""An array of sub-byte elements is accessed as a vector.

## What it finds
A load or store of a vector of `i1` to `i7`, at an LLVM array of them. Not for a stack slot that is
only ever stored and loaded as vectors.

## What MLIR does
It verifies and exports the file. An array gives each element a byte and a vector packs them, so
the example's second lane is 0 in place of 2.

## Example
```mlir
llvm.mlir.global @weights(dense<[1, 2, 3, 4]> : tensor<4xi4>) : !llvm.array<4 x i4>
llvm.func @main() -> i32 {
  %weights = llvm.mlir.addressof @weights : !llvm.ptr
  %lanes = llvm.load %weights {alignment = 1} : !llvm.ptr -> vector<4xi4>
  %one = llvm.mlir.constant(1 : i32) : i32
  %second = llvm.extractelement %lanes[%one : i32] : vector<4xi4>
  %result = llvm.zext %second : i4 to i32
  llvm.return %result : i32
}
```

## Use instead
```mlir
llvm.mlir.global @weights(dense<[0x21, 0x43]> : tensor<2xi8>) : !llvm.array<2 x i8>
llvm.func @main() -> i32 {
  %weights = llvm.mlir.addressof @weights : !llvm.ptr
  %lanes = llvm.load %weights {alignment = 1} : !llvm.ptr -> vector<4xi4>
  %one = llvm.mlir.constant(1 : i32) : i32
  %second = llvm.extractelement %lanes[%one : i32] : vector<4xi4>
  %result = llvm.zext %second : i4 to i32
  llvm.return %result : i32
}
```
"""

from bisect import bisect_right
from collections.abc import Iterator

from dllint.base.wording import count
from dllint.layout.document import Document
from dllint.lint.accesses import access_notes
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.memory.accesses import Access
from dllint.memory.pointers import Memory, memories, with_places
from dllint.syntax import values as v
from dllint.syntax.printing import show


@rule("sub-byte-vector-access", per="document", triggers=["alloca", "global", "constant"])
def check(document: Document) -> Iterator[Finding]:
    for memory in memories(document):
        for access in memory.accesses(lambda access: _is_sub_byte_vector(access.claim.type)):
            vector = access.claim.type
            assert isinstance(vector, v.VectorType)
            if _element_at(memory, access) is vector.element and not _is_consistent(memory, access):
                yield _finding(access, vector)


def _is_consistent(memory: Memory, access: Access) -> bool:
    """Return whether the object is a stack slot that is only stored and loaded as such vectors."""
    if access.address.maker.name != "llvm.alloca":
        return False
    claims = (other.claim for other in memory.accesses_beside(access))
    return {_is_sub_byte_vector(claim.type) and claim.noun for claim in claims} == {"load", "store"}


def _is_sub_byte_vector(type_: v.Value | None) -> bool:
    if not isinstance(type_, v.VectorType) or type_.shape == (1,):
        return False
    return isinstance(type_.element, v.IntegerType) and type_.element.width < 8


def _element_at(memory: Memory, access: Access) -> v.Value | None:
    """Return the element type of the innermost array in which an access starts, if any."""
    type_, offset, element = access.address.storage.type, access.address.offset, None
    while isinstance(type_, v.ArrayType | v.StructType):
        if isinstance(type_, v.ArrayType):
            type_ = element = type_.element
            offset %= memory.sizes.of(element).stride or 1
            continue
        offsets = [offset for offset in memory.sizes.of(type_).offsets if offset is not None]
        if not type_.members or len(offsets) != len(type_.members) or offset < 0:
            return None
        index = bisect_right(offsets, offset) - 1
        type_, offset, element = type_.members[index], offset - offsets[index], None
    return element


def _finding(access: Access, vector: v.VectorType) -> Finding:
    placed = with_places(access)
    name, element = placed.object.name, show(vector.element)
    return Finding(
        placed.site.span,
        f"{placed.subject} takes {show(vector)} for "
        f"{count(access.claim.size or 0, 'byte')} of packed elements, but {name} gives each "
        f"{element} a byte",
        f"keep the elements packed in an array of i8, or access one {element} at a time",
        access_notes(placed, f"{name} holds an array of {element}"),
        subject=vector,
    )
