"""What single ops say about memory: the objects that they make, and what their accesses claim.

Each function here looks only at an op's types and attributes, so callers keep its answer under the
op's `form`.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from dllint.ir.ops import Op
from dllint.layout.known_sizes import KnownSizes
from dllint.layout.sizes.descriptors import is_layout_map
from dllint.layout.sizes.measures import round_up
from dllint.syntax import values as v

# For each op that reads or writes memory, the numbers of the operands that are addresses.
ACCESSES = {"llvm.load": 0, "llvm.store": 1, "llvm.atomicrmw": 0, "llvm.cmpxchg": 0}
MEMREF_ACCESSES = {"memref.load": 0, "memref.store": 1, "vector.load": 0, "vector.store": 1}
INTRINSICS = {
    "llvm.intr.memcpy": (0, 1),
    "llvm.intr.memcpy.inline": (0, 1),
    "llvm.intr.memmove": (0, 1),
    "llvm.intr.memset": (0,),
    "llvm.intr.memset.inline": (0,),
}
_MOST_FROM_MALLOC = 16


class Storage(NamedTuple):
    """The size and the alignment of an object, in bytes. None stands for what is not certain."""

    element: v.Value | None = None
    size: int | None = None
    alignment: int | None = None
    is_default: bool = False  # The op states no alignment, so this is its type's.
    length: int | None = 1  # This counts elements.

    @property
    def type(self) -> v.Value | None:
        """The type of the whole object, which is an array if it has several elements."""
        if self.element and self.length != 1:
            return v.ArrayType(self.length or 0, self.element)
        return self.element

    def alignment_at(self, offset: int) -> int | None:
        """Return the alignment that an address at this offset is sure to have."""
        if self.alignment and offset:
            return min(self.alignment, offset & -offset)
        return self.alignment


UNKNOWN = Storage()
DECLARED = Storage(length=None)  # a global that another module defines


class Claim(NamedTuple):
    """What an access takes for granted about the memory that it touches."""

    noun: str  # such as "load", "memcpy" or "argument"
    type: v.Value | None
    size: int | None
    alignment: int | None
    is_default: bool = False  # The op states no alignment, so this is its type's.
    padding: int = 0  # A load does not read the bytes of padding at the end of its type.

    def overruns(self, storage: Storage, offset: int) -> bool:
        """Return whether the access, made at this offset, surely leaves the object."""
        if (size := storage.size) is None or not self.size:
            return False
        # IREE's runtime reads the padding of an over-aligned object, and uses none of it.
        if self.noun == "load" and offset < size:
            size = round_up(size, storage.alignment or 1)
        return offset < 0 or offset + self.size - self.padding > size

    def is_misaligned(self, storage: Storage, offset: int) -> bool:
        """Return whether the access claims more alignment than the object has at this offset."""
        claimed = self.alignment or 0
        return claimed > (storage.alignment_at(offset) or claimed)

    @property
    def has_gaps(self) -> bool:
        """Whether its type may hold padding, or packs several elements into a byte."""
        type_ = self.type
        if isinstance(type_, v.VectorType):
            return isinstance(type_.element, v.IntegerType) and type_.element.width < 8
        return isinstance(type_, v.StructType | v.ArrayType)


def slot_storage(op: Op, sizes: KnownSizes) -> Storage:
    """Return the object that a `memref.alloc`, or an alloca of one element, makes.

    Without a stated alignment, LLVM's parser and MLIR's export both take the preferred one.
    """
    stated = op.integer("alignment")
    if op.name == "memref.alloc":
        return _heap_storage(op.result_type, stated, sizes)
    if op.name == "memref.alloca":  # It lowers to an `llvm.alloca` of its elements.
        type_ = op.result_type
        element = type_.element if isinstance(type_, v.ShapedType) else None
        alignment = stated or sizes.of(element).preferred
        return Storage(type_, _memref_size(type_, sizes), alignment, is_default=not stated)
    element = op.attribute("elem_type")
    size = sizes.of(element)
    return Storage(element, size.stride, stated or size.preferred, is_default=not stated)


def _heap_storage(type_: v.Value, stated: int | None, sizes: KnownSizes) -> Storage:
    """Return the object of a `memref.alloc`, which is `malloc`'s unless more alignment is due."""
    if not isinstance(type_, v.ShapedType) or not all(map(is_layout_map, type_.extras)):
        return UNKNOWN  # Another memory space has another allocator.
    is_scalar = isinstance(type_.element, v.IntegerType | v.FloatType | v.IndexType)
    wanted = stated or (1 if is_scalar else sizes.of(type_.element).stride)
    return Storage(type_, _memref_size(type_, sizes), heap_alignment(wanted, sizes))


def heap_alignment(wanted: int | None, sizes: KnownSizes) -> int | None:
    """Return the alignment of a heap block for which `wanted` was asked, if that is certain."""
    if not wanted or wanted & (wanted - 1):
        return None
    if sizes.malloc_alignment:
        return max(wanted, sizes.malloc_alignment)
    return wanted if wanted > _MOST_FROM_MALLOC else None


def repeated(one: Storage, length: int | None, sizes: KnownSizes) -> Storage:
    """Return the object of an alloca of `length` elements. None is a length known at run time."""
    if length is None:  # A back end aligns such a slot as it does the stack.
        stack = sizes.stack_alignment
        alignment = max(one.alignment, stack) if one.alignment and stack else None
        return Storage(one.element, None, alignment, one.is_default, None)
    size = one.size * length if one.size is not None and length > 0 else None
    return Storage(one.element, size, one.alignment, one.is_default, max(length, 0))


def global_storage(op: Op, sizes: KnownSizes) -> Storage | None:
    """Return a global's object, `DECLARED` for a declaration, or None if it may be replaced."""
    if op.name == "memref.global":
        type_ = op.attribute("type")
        storage = Storage(type_, _memref_size(type_, sizes), op.integer("alignment"))
        return storage if op.has_body else None
    if op.is_replaceable:
        return None
    if not (op.has_body or op.is_local):  # Export gives a local one an undefined value.
        return DECLARED
    type_ = op.attribute("global_type")
    # An empty array stands for memory that is sized later, and a section may be read as a whole.
    size = sizes.of(type_).stride
    if size == 0:
        return None
    return Storage(type_, None if op.has_attribute("section") else size, op.integer("alignment"))


def accessed_type(op: Op) -> v.Value:
    """Return the type that one of the `ACCESSES` reads or writes."""
    if op.name == "llvm.load":
        return op.result_type
    return op.type(0 if op.name == "llvm.store" else 1)


def claim(op: Op, sizes: KnownSizes) -> Claim:
    """Return the claim of one of the `ACCESSES`. The defaults are those of LLParser.cpp."""
    type_ = accessed_type(op)
    size, stated = sizes.of(type_), op.integer("alignment")
    default = size.abi if op.name in ("llvm.load", "llvm.store") else size.size
    padding = tail_padding(type_, sizes) if op.name == "llvm.load" else 0
    noun = op.name.removeprefix("llvm.")
    return Claim(noun, type_, size.size, stated or default, not stated, padding)


def tail_padding(type_: v.Value, sizes: KnownSizes) -> int:
    """Return the number of bytes after a type's last scalar."""
    whole, start = sizes.of(type_).size, 0
    while whole:
        if isinstance(type_, v.StructType) and type_.members:
            start, type_ = start + (sizes.of(type_).offsets[-1] or 0), type_.members[-1]
        elif isinstance(type_, v.ArrayType) and type_.length:
            start += (type_.length - 1) * (sizes.of(type_.element).stride or 0)
            type_ = type_.element
        else:
            return whole - start - (sizes.of(type_).size or 0)
    return 0


def memref_claim(op: Op, sizes: KnownSizes) -> tuple[Claim, list[int]] | None:
    """Return the claim of one of the `MEMREF_ACCESSES`, and the stride of each index in bytes.

    A vector may run past the end of its memref, so it claims no size.
    """
    memref = op.type(MEMREF_ACCESSES[op.name])
    if not isinstance(memref, v.ShapedType) or _memref_size(memref, sizes) is None:
        return None
    shape, element = [size or 0 for size in memref.shape or ()], sizes.of(memref.element)
    strides = [(element.stride or 0) * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    size = element.size if op.name.startswith("memref.") else None
    return Claim(op.name.partition(".")[2], None, size, op.integer("alignment")), strides


def as_array(type_: v.Value | None) -> v.ArrayType | None:
    """Return the data of a static memref as one array, if its elements lie one after another."""
    if not isinstance(type_, v.ShapedType) or type_.shape is None or None in type_.shape:
        return None
    if any(map(is_layout_map, type_.extras)):
        return None
    return v.ArrayType(math.prod(length or 0 for length in type_.shape[:64]), type_.element)


def _memref_size(type_: v.Value | None, sizes: KnownSizes) -> int | None:
    """Return the size of a static memref whose elements lie one after another."""
    array = as_array(type_)
    stride = sizes.of(array.element).stride if array else None
    return None if array is None or stride is None else stride * array.length


def constant_indices(
    gep: Op, constant: Callable[[Op, int], int | None] = Op.constant
) -> list[int | None]:
    """Return a GEP's indices, with None for each that is known only at run time.

    `constant` gives the value of an index that is an operand, from the op and the operand's number.
    """
    operands = (constant(gep, number) for number in range(1, gep.operand_count))
    return [next(operands, None) if index is None else index for index in gep.indices]


def gep_offset(gep: Op, sizes: KnownSizes) -> int | None:
    """Return the number of bytes by which a GEP moves its pointer, if that is a constant."""
    indices, type_ = constant_indices(gep), gep.attribute("elem_type")
    if type_ is None or not isinstance(gep.result_type, v.PointerType):
        return None
    # The first index steps over whole elements, as if the pointer led to an array of them.
    offset, type_ = 0, v.ArrayType(0, type_) if type_.depth < 100 else v.UNREADABLE
    for index in indices:
        if index is None:
            return None
        if isinstance(type_, v.StructType) and type_.members and 0 <= index < len(type_.members):
            offsets = sizes.of(type_).offsets
            step, type_ = offsets[index] if offsets else None, type_.members[index]
        elif isinstance(type_, v.ArrayType):
            stride, type_ = sizes.of(type_.element).stride if index else 0, type_.element
            step = None if stride is None else stride * index
        else:
            return None
        if step is None and index:
            return None
        offset += step or 0
    return offset
