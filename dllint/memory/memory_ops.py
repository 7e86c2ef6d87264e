"""What single ops say of memory: the objects that they make, and the claims of their accesses.

The answers depend only on an op's template, so each is worked out once for all its statements.
"""

import math
import re
from typing import NamedTuple

from dllint.ir.functions import is_local, is_replaceable
from dllint.ir.ops import Op
from dllint.layout.document import Document
from dllint.layout.known_sizes import KnownSizes
from dllint.layout.sizes.descriptors import is_layout_map
from dllint.syntax import values as v

# The operand that is the address, and the one whose type is accessed (None for the result's).
ACCESSES = {
    "llvm.load": (0, None),
    "llvm.store": (1, 0),
    "llvm.atomicrmw": (0, 1),
    "llvm.cmpxchg": (0, 1),
}
MEMREF_ACCESSES = {"memref.load": 0, "memref.store": 1, "vector.load": 0, "vector.store": 1}
# The operands that are addresses. The length is the third, or the attribute `len`.
INTRINSICS = {
    "llvm.intr.memcpy": (0, 1),
    "llvm.intr.memcpy.inline": (0, 1),
    "llvm.intr.memmove": (0, 1),
    "llvm.intr.memset": (0,),
    "llvm.intr.memset.inline": (0,),
}


_MOST_FROM_MALLOC = 16


class Storage(NamedTuple):
    """An object. In bytes, and None where it is not certain."""

    element: v.Value | None = None
    size: int | None = None
    alignment: int | None = None
    is_default: bool = False  # the alignment, since the op states none
    length: int | None = 1  # in elements

    @property
    def type(self) -> v.Value | None:
        is_array = self.element and self.length != 1
        return (
            v.ArrayType(self.length or 0, self.element)
            if self.element and is_array
            else self.element
        )


DECLARED = Storage(length=None)


class Claim(NamedTuple):
    """What an access takes for granted."""

    noun: str  # "load", "memcpy", "argument", ...
    type: v.Value | None
    size: int | None
    alignment: int | None
    is_default: bool = False
    padding: int = 0  # at the end of a loaded type, which is not read


def slot(op: Op, sizes: KnownSizes) -> Storage:
    """Of an alloca of one element. LLVM's parser and MLIR's export both default to the preferred
    alignment."""
    stated = op.integer("alignment")
    if op.name == "memref.alloc":
        return _on_heap(op.result_type, stated, sizes)
    if op.name == "memref.alloca":  # it lowers to an `llvm.alloca` of its elements
        type_ = op.result_type
        element = type_.element if isinstance(type_, v.ShapedType) else None
        alignment = stated or sizes.of(element).preferred
        return Storage(type_, _memref_size(type_, sizes), alignment, is_default=not stated)
    element = op.attribute("elem_type")
    size = sizes.of(element)
    return Storage(element, size.stride, stated or size.preferred, is_default=not stated)


def _on_heap(type_: v.Value, stated: int | None, sizes: KnownSizes) -> Storage:
    """It lowers to `malloc`, whose result is rounded up only if asked, or for a vector."""
    if not isinstance(type_, v.ShapedType) or not all(map(is_layout_map, type_.extras)):
        return Storage()  # another memory space has another allocator
    is_scalar = isinstance(type_.element, v.IntegerType | v.FloatType | v.IndexType)
    wanted = stated or (1 if is_scalar else sizes.of(type_.element).stride)
    return Storage(type_, _memref_size(type_, sizes), heap_alignment(wanted, sizes))


def heap_alignment(wanted: int | None, sizes: KnownSizes) -> int | None:
    """Of a block for which this alignment was asked."""
    if not wanted or wanted & (wanted - 1):
        return None
    if sizes.malloc_alignment:
        return max(wanted, sizes.malloc_alignment)
    return wanted if wanted > _MOST_FROM_MALLOC else None


def repeated(one: Storage, length: int | None, sizes: KnownSizes) -> Storage:
    if length is None:  # a back end rounds a slot that is sized at run time to the stack's
        stack = sizes.stack_alignment
        alignment = max(one.alignment, stack) if one.alignment and stack else None
        return Storage(one.element, None, alignment, one.is_default, None)
    size = one.size * length if one.size is not None and length > 0 else None
    return Storage(one.element, size, one.alignment, one.is_default, max(length, 0))


def global_storage(op: Op, sizes: KnownSizes) -> Storage | None:
    """None if the program may get another. Of one that another module defines nothing is known."""
    if op.name == "memref.global":
        type_ = op.attribute("type")
        storage = Storage(type_, _memref_size(type_, sizes), op.integer("alignment"))
        return storage if op.has_body else None
    if is_replaceable(op):
        return None
    if not (op.has_body or is_local(op)):  # a local one is exported with an undef value
        return DECLARED
    type_ = op.attribute("global_type")
    # An empty array stands for memory that is sized later, and a section may be read as a whole.
    size = sizes.of(type_).stride
    if size == 0:
        return None
    has_section = op.attribute_text("section") is not None
    return Storage(type_, None if has_section else size, op.integer("alignment"))


def claim(op: Op, sizes: KnownSizes) -> Claim:
    """Of one of the `ACCESSES`, with the defaults of llvm/lib/AsmParser/LLParser.cpp."""
    typed_by = ACCESSES[op.name][1]
    type_ = op.result_type if typed_by is None else op.type(typed_by)
    size, stated = sizes.of(type_), op.integer("alignment")
    default = size.abi if op.name in ("llvm.load", "llvm.store") else size.size
    padding = _tail_padding(type_, sizes) if typed_by is None else 0
    noun = op.name.removeprefix("llvm.")
    return Claim(noun, type_, size.size, stated or default, not stated, padding)


def _tail_padding(type_: v.Value, sizes: KnownSizes) -> int:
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
    """Also the stride of each index. A vector may run past the end, so it claims no size."""
    memref = op.type(MEMREF_ACCESSES[op.name])
    if not isinstance(memref, v.ShapedType) or _memref_size(memref, sizes) is None:
        return None
    shape, element = [size or 0 for size in memref.shape or ()], sizes.of(memref.element)
    strides = [(element.stride or 0) * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    size = element.size if op.name.startswith("memref.") else None
    return Claim(op.name.partition(".")[2], None, size, op.integer("alignment")), strides


def _memref_size(type_: v.Value | None, sizes: KnownSizes) -> int | None:
    """Of a static memref whose elements lie one after another."""
    if not isinstance(type_, v.ShapedType) or type_.shape is None or None in type_.shape:
        return None
    stride = sizes.of(type_.element).stride
    if any(map(is_layout_map, type_.extras)) or stride is None:
        return None
    return stride * math.prod(n or 0 for n in type_.shape[:64])


def largest_memref(document: Document) -> int:
    """The elements of the largest with a very long shape, by a search that reads no op."""
    shapes = set(re.findall(rb"memref\s*<([\dx\s]{20,1300})", document.data))
    return max((math.prod(map(int, re.findall(rb"\d+", each))) for each in shapes), default=0)


def gep_offset(op: Op, dynamic: list[int | None], sizes: KnownSizes) -> int | None:
    """`dynamic` has the value of each operand that is an index, where that is a constant."""
    numbers = iter(dynamic)
    listed = [next(numbers, None) if each is None else each for each in op.signature.indices]
    indices = [each for each in listed if each is not None]
    type_ = op.attribute("elem_type") if indices == listed else None
    if type_ is None or not isinstance(op.result_type, v.PointerType):
        return None
    offset, type_ = 0, v.ArrayType(0, type_) if type_.depth < 100 else v.UNREADABLE
    for index in indices:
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
