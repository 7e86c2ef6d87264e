"""A struct is loaded from a slot in which data was just stored where the struct has padding.

## What it finds
A load of a struct from an alloca, after a store in the same block of a field that lies in that
struct's padding. The usual cause is an enum or a union that is typed as its largest variant, and is
given a smaller one. Not a stored zero, nor a load of which only members are extracted.

## What MLIR does
It verifies and exports the file. A loaded struct is only its fields, so the data is gone from the
copy: once optimised, the example does not return 55.

## Example
```mlir
!any = !llvm.struct<(i8, i64)>
!small = !llvm.struct<(i8, i16)>
module attributes {llvm.data_layout = "e-i64:64"} {
  llvm.func @main() -> i16 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %variant = llvm.mlir.constant([1 : i8, 55 : i16]) : !small
    %slot = llvm.alloca %one x !any : (i32) -> !llvm.ptr
    %copy = llvm.alloca %one x !any : (i32) -> !llvm.ptr
    llvm.store %variant, %slot : !small, !llvm.ptr
    %enum = llvm.load %slot : !llvm.ptr -> !any
    llvm.store %enum, %copy : !any, !llvm.ptr
    %again = llvm.load %copy : !llvm.ptr -> !small
    %payload = llvm.extractvalue %again[1] : !small
    llvm.return %payload : i16
  }
}
```

## Use instead
```mlir
!any = !llvm.struct<(i8, array<7 x i8>, i64)>
!small = !llvm.struct<(i8, i16)>
module attributes {llvm.data_layout = "e-i64:64"} {
  llvm.func @main() -> i16 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %variant = llvm.mlir.constant([1 : i8, 55 : i16]) : !small
    %slot = llvm.alloca %one x !any : (i32) -> !llvm.ptr
    %copy = llvm.alloca %one x !any : (i32) -> !llvm.ptr
    llvm.store %variant, %slot : !small, !llvm.ptr
    %enum = llvm.load %slot : !llvm.ptr -> !any
    llvm.store %enum, %copy : !any, !llvm.ptr
    %again = llvm.load %copy : !llvm.ptr -> !small
    %payload = llvm.extractvalue %again[1] : !small
    llvm.return %payload : i16
  }
}
```
"""

from bisect import bisect_left
from collections.abc import Iterator

from dllint.base.wording import count
from dllint.ir.body import parts_of
from dllint.layout.document import Document
from dllint.layout.sizes.measures import Field
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.memory.accesses import Access
from dllint.memory.fields import FlatStruct, flatten
from dllint.memory.pointers import Memory, memories, with_places
from dllint.syntax import values as v
from dllint.syntax.printing import show

_MOST_EARLIER = 64  # accesses to the slot
_WORD = 8


@rule("data-in-padding", per="document", triggers=["alloca"])
def check(document: Document) -> Iterator[Finding]:
    for memory in memories(document):
        loads = memory.accesses(
            lambda access: access.claim.noun == "load" and parts_of(access.claim.type)
        )
        for load in (load for load in loads if load.in_callee is None):
            struct = flatten(load.claim.type, memory.sizes)
            has_padding = struct and struct.size > sum(field.size for field in struct.fields)
            if struct and has_padding and load.address.maker.name == "llvm.alloca":
                yield from _lost(memory, load, struct)


def _lost(memory: Memory, load: Access, struct: FlatStruct) -> Iterator[Finding]:
    """Yield a finding for the last store whose data a load of the struct drops, if there is one."""
    overwritten: list[range] = []
    for write in _writes_before(memory, load):
        start = write.address.offset - load.address.offset
        for field in _stored_fields(memory, write, start, struct):
            is_live = not any(field.offset in written for written in overwritten)
            # A compiler stores zeros to clear padding.
            if is_live and write.op.constant(0) != 0 and _is_copied(memory, load):
                yield _finding(memory, load, write, struct, field)
                return
        overwritten.append(range(start, start + (write.claim.size or struct.size - start)))


def _writes_before(memory: Memory, load: Access) -> Iterator[Access]:
    """Yield the writes to the same slot, the latest first, back to the last branch or call."""
    function, accesses = memory.body.function_of(load.op), memory.accesses_beside(load)
    end = bisect_left(accesses, load.op, key=lambda access: access.op)
    for access in reversed(accesses[max(end - _MOST_EARLIER, 0) : end]):
        if access.in_callee or not (function and function.runs_straight(access.op, load.op)):
            return
        if access.claim.noun != "load":
            yield access


def _stored_fields(memory: Memory, write: Access, start: int, struct: FlatStruct) -> list[Field]:
    """Return the fields that a store puts into the struct's padding.

    One that lies there only in part counts just for a variant with the same tag, since a calling
    convention stores whole words over a struct.
    """
    type_, size = write.claim.type, write.claim.size
    if write.claim.noun != "store" or not type_ or not size:
        return []
    stored = flatten(type_, memory.sizes)
    fields = stored.fields if stored else (Field(type_, 0, size, is_raw=True),)
    is_variant = not start and bool(stored) and fields[:1] == struct.fields[:1] != ()
    is_variant = is_variant and fields[0].size < _WORD
    moved = (field._replace(offset=start + field.offset) for field in fields)
    inside = (field for field in moved if field.offset >= 0 and field.end <= struct.size)
    return [field for field in inside if _kept(field, struct) < (field.size if is_variant else 1)]


def _kept(field: Field, struct: FlatStruct) -> int:
    covering = struct.overlapping(field.offset, field.end)
    return sum(
        min(covered.end, field.end) - max(covered.offset, field.offset) for covered in covering
    )


def _is_copied(memory: Memory, load: Access) -> bool:
    """Return whether the loaded struct is used whole, and not only taken apart."""
    function, result = memory.body.function_of(load.op), load.op.result
    return bool(
        function and result and any(function.users(result, other_than=["llvm.extractvalue"]))
    )


def _finding(
    memory: Memory, load: Access, store: Access, struct: FlatStruct, field: Field
) -> Finding:
    placed, lost = with_places(load), field.size - _kept(field, struct)
    assert load.claim.type
    return Finding(
        placed.site.span,
        f"this load drops {count(lost, 'byte')} of the {field.label} just stored at offset "
        f"{field.offset}, where {struct.label} has padding",
        f"fill the padding with byte arrays, as in {show(_filled(load.claim.type, memory), 300)}, "
        "or copy the slot with memcpy",
        [
            Note(store.op.span, f"the {field.label} is stored here"),
            Note(placed.object.site.span, f"{placed.object.name} is loaded as {struct}"),
        ],
        subject=(struct.fields, field.offset),
    )


def _filled(type_: v.Value, memory: Memory) -> v.Value:
    """Return the type with an array of bytes in place of each stretch of padding."""
    if isinstance(type_, v.ArrayType):
        return v.ArrayType(type_.length, _filled(type_.element, memory))
    if not isinstance(type_, v.StructType) or not type_.members:
        return type_
    size, members = memory.sizes.of(type_), list[v.Value]()
    parts = {member: _filled(member, memory) for member in dict.fromkeys(type_.members)}
    ends = (*size.offsets[1:], size.stride)
    for member, start, end in zip(type_.members, size.offsets, ends, strict=True):
        gap = (end or 0) - (start or 0) - (memory.sizes.of(member).stride or 0)
        members += [parts[member], *[v.ArrayType(gap, v.I8)] * (gap > 0)]
    return v.StructType(type_.name, tuple(members), type_.packed)
