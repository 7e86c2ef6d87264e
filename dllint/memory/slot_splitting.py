"""Replays what `--sroa` and `--mem2reg` do with a stack slot, to see whether they would break it.

The original is mlir/lib/Dialect/LLVMIR/IR/LLVMMemorySlot.cpp. `--sroa` gives each member of a slot
a slot of its own, and sends each access to the member in which MLIR's sizes say that it lies. That
is wrong where LLVM's sizes put it elsewhere.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from dllint.ir.ops import Op
from dllint.layout.sizes.measures import Field, Model
from dllint.memory.slot_uses import BYTE, Bytes, SlotUse, SlotUses, Uses
from dllint.syntax import values as v

_LONGEST_SPLIT_ARRAY = 16  # as in `LLVMArrayType::getSubelementIndexMap`


class Breakage(NamedTuple):
    """A use that a pass would change."""

    op: Op
    type: v.Value  # that of the slot or the member which the two measure differently
    flag: str  # of the pass
    field: int | None = None  # a member whose offset they disagree on, if that is the cause


def first_breakage(type_: v.Value, uses: Uses, sizes: SlotUses) -> Breakage | None:
    """Return the first use of a slot of this type that the passes would send astray."""
    ours, theirs = _members(type_, sizes.mlir), _members(type_, sizes.llvm)
    size = sizes.size_of(type_)
    if not ours or not all(_lets_split(use, ours, size.mlir, sizes.mlir) for use in uses):
        return next(broken_whole(type_, uses, sizes), None)
    shares: dict[int, Uses] = {}
    for use, op in uses.items():
        if use.kind != "access" and not use.steps:
            parts = _cut_at_members(use, ours, theirs)
        else:
            number = _member_at(ours, _start(use).mlir)
            inner = _within(use, Bytes(ours[number].offset, theirs[number].offset))
            start = sum(step.llvm for step in inner.steps)
            if start < 0 or start + inner.length.llvm > theirs[number].size:
                return Breakage(op, type_, "--sroa", number)
            parts = {number: inner}
        for number, part in parts.items():
            shares.setdefault(number, {}).setdefault(part, op)
    for number, share in shares.items():
        if found := first_breakage(ours[number].type, share, sizes):
            is_moved = ours[number].offset != theirs[number].offset
            is_inner = found.field is not None or not is_moved
            return found if is_inner else found._replace(type=type_, field=number)
    return None


def with_partners_split(type_: v.Value, uses: Uses, sizes: SlotUses) -> Uses:
    """Return a slot's uses once `--sroa` has split the slots of other types that it is copied with.

    Each such copy becomes one for each member of the other type.
    """
    split = Uses()
    for use, op in uses.items():
        other = use.partner
        is_cut = other and other is not type_ and sizes.size_of(other).mlir == use.length.mlir
        if not (other and is_cut and (ours := _members(other, sizes.mlir))):
            split[use] = op
            continue
        for here, there in zip(ours, _members(other, sizes.llvm), strict=True):
            steps = (*use.steps, Bytes(here.offset, there.offset))
            split[SlotUse(steps, Bytes(here.size, there.size), "memcpy")] = op
    return split


def _members(type_: v.Value, model: Model) -> list[Field]:
    """Return the parts into which `--sroa` would cut a slot, or none if it cuts no such type."""
    if isinstance(type_, v.ArrayType) and type_.length <= _LONGEST_SPLIT_ARRAY:
        size = model.footprint(type_.element)
        return [Field(type_.element, size * number, size) for number in range(type_.length)]
    return [*model.measure(type_).fields]


def _start(use: SlotUse) -> Bytes:
    """Return the distance of the first GEP, which alone decides the member that a use goes to."""
    return use.steps[0] if use.steps else Bytes(0, 0)


def _member_at(members: list[Field], offset: int) -> int:
    return bisect_right(members, offset, key=lambda member: member.offset) - 1


def _lets_split(use: SlotUse, members: list[Field], size: int, model: Model) -> bool:
    """Return whether the pass can handle a use. If it cannot, it leaves the whole slot alone."""
    if use.kind != "access" and not use.steps:
        return use.length.mlir == size or (use.kind == "memset" and use.length.mlir < size)
    room = members[_member_at(members, _start(use).mlir)].end
    byte = model.footprint(BYTE)
    for step in use.steps:
        if step.mlir >= room:
            return False
        room = (room - step.mlir) * byte
    return use.length.mlir <= room


def _within(use: SlotUse, member: Bytes) -> SlotUse:
    """Return a use as the member's own slot has it. What is left of the first GEP is in bytes."""
    rest = Bytes(_start(use).mlir - member.mlir, _start(use).llvm - member.llvm)
    steps = (rest, *use.steps[1:]) if any(rest) else use.steps[1:]
    return use._replace(steps=steps, is_rewritten=any(rest))


def _cut_at_members(use: SlotUse, ours: list[Field], theirs: list[Field]) -> dict[int, SlotUse]:
    """Return the share that each member gets of a memset or a memcpy of a slot's first bytes."""
    shares = {}
    for number, (here, there) in enumerate(zip(ours, theirs, strict=True)):
        length = Bytes(
            max(min(use.length.mlir - here.offset, here.size), 0),
            max(min(use.length.llvm - there.offset, there.size), 0),
        )
        if any(length):
            shares[number] = use._replace(length=length, is_rewritten=True)
    return shares


def broken_whole(type_: v.Value, uses: Uses, sizes: SlotUses) -> Iterator[Breakage]:
    """Yield the uses that go wrong in a slot which is cut no further."""
    size, data = sizes.size_of(type_), data_size(type_, sizes.llvm)
    is_scalar = not isinstance(type_, v.StructType | v.ArrayType)
    for use, op in uses.items():
        if use.is_rewritten and use.steps:  # The offset has become a number of MLIR's bytes.
            if use.steps[0].mlir != use.steps[0].llvm:
                yield Breakage(op, type_, "--sroa")
        elif use.is_rewritten:  # So has the length.
            if is_miscopied(use.length, data, sizes.llvm.footprint(type_)):
                yield Breakage(op, type_, "--sroa")
        elif any(map(any, use.steps)):
            continue
        elif use.kind == "memcpy" and use.length.mlir == size.mlir and use.length.llvm < data:
            yield Breakage(op, type_, "--mem2reg")  # It becomes a load and a store of the whole.
        elif is_scalar and use.kind == "access" and use.length.mlir <= size.mlir:
            # The pass takes the value's low bits, or all of them, by MLIR's widths.
            is_whole_here, is_whole_there = (
                use.length.mlir == size.mlir,
                use.length.llvm == size.llvm,
            )
            if use.length.mlir != use.length.llvm and not (is_whole_here and is_whole_there):
                yield Breakage(op, v.POINTER, "--mem2reg")
            elif size.mlir != size.llvm and not is_whole_here and sizes.is_big_endian:
                yield Breakage(op, type_, "--mem2reg")


def is_miscopied(length: Bytes, data: int, stride: int) -> bool:
    """Return whether MLIR's length misses or adds data, or overruns an object of this stride."""
    return min(length.mlir, data) != min(length.llvm, data) or length.mlir > max(
        stride, length.llvm
    )


def data_size(type_: v.Value, model: Model) -> int:
    """Return the number of bytes up to the end of a type's last scalar."""
    start = 0
    while True:
        if isinstance(type_, v.ArrayType) and type_.length:
            start, type_ = (
                start + (type_.length - 1) * model.footprint(type_.element),
                type_.element,
            )
        elif fields := model.measure(type_).fields:
            start, type_ = start + fields[-1].offset, fields[-1].type
        else:
            return start + model.measure(type_).size
