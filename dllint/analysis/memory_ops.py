"""What single ops say of memory: the objects that they make, and the claims of their accesses.

The answers depend only on an op's signature, so each is worked out once for all its twins.
"""

import math
from typing import NamedTuple

from dllint.analysis.known_sizes import KnownSizes, TypeSize
from dllint.ir.functions import is_replaceable
from dllint.ir.mlir.grammar import INITIALISED
from dllint.ir.ops import Op
from dllint.syntax import values as v

# The operand that is the address, and the one whose type is accessed (None for the result's).
ACCESSES = {
    "llvm.load": (0, None),
    "llvm.store": (1, 0),
    "llvm.atomicrmw": (0, 1),
    "llvm.cmpxchg": (0, 1),
}
MEMREF_ACCESSES = {"memref.load": 0, "memref.store": 1, "vector.load": 0, "vector.store": 1}
# The operands that are addresses. The third is the length.
INTRINSICS = {"llvm.intr.memcpy": (0, 1), "llvm.intr.memmove": (0, 1), "llvm.intr.memset": (0,)}
# The arguments whose product is the size. The `_Zn...` are C++'s `new`.
ALLOCATORS = {b"malloc": 1, b"calloc": 2, b"_Znwm": 1, b"_Znam": 1, b"_Znwj": 1, b"_Znaj": 1}


class Storage(NamedTuple):
    """In bytes. None where it is not certain."""

    type: v.Value | None
    size: int | None
    alignment: int | None
    is_default: bool = False  # the alignment, since the op states none


class Claim(NamedTuple):
    """What an access takes for granted."""

    noun: str  # "load", "memcpy", "argument", ...
    type: v.Value | None
    size: int | None
    alignment: int | None
    is_default: bool = False


def slot(op: Op, count: int | None, sizes: KnownSizes) -> Storage:
    """Of an alloca. LLVM's parser and MLIR's export both default to the preferred alignment."""
    if op.name == "memref.alloca":
        return _memref_slot(op, sizes)
    element, stated = op.attribute("elem_type"), op.integer("alignment")
    certain = TypeSize() if stated and count is None else sizes.of(element)
    is_sized = certain.stride is not None and count is not None and count > 0
    type_ = element if count == 1 or element is None else v.ArrayType(max(count or 0, 0), element)
    size = (certain.stride or 0) * (count or 0) if is_sized else None
    return Storage(type_, size, stated or certain.preferred, is_default=not stated)


def _memref_slot(op: Op, sizes: KnownSizes) -> Storage:
    """It lowers to an `llvm.alloca` of its elements."""
    type_, stated = op.result_type, op.integer("alignment")
    element = type_.element if isinstance(type_, v.ShapedType) else None
    alignment = stated or sizes.of(element).preferred
    return Storage(type_, _memref_size(type_, sizes), alignment, is_default=not stated)


def global_storage(op: Op, sizes: KnownSizes) -> Storage | None:
    """None unless this is the definition that the program will get."""
    if op.name == "memref.global":
        type_ = op.attribute("type")
        if INITIALISED not in op.keywords:
            return None
        return Storage(type_, _memref_size(type_, sizes), op.integer("alignment"))
    is_local = not op.keywords.isdisjoint(("internal", "private"))  # exported with an undef value
    if is_replaceable(op) or not (is_local or INITIALISED in op.keywords):
        return None
    type_ = op.attribute("global_type")
    # An empty array stands for memory that is sized later, and a section may be read as a whole.
    size = sizes.of(type_).stride
    if size == 0:
        return None
    has_section = "section" in op.form.signature.attributes
    return Storage(type_, None if has_section else size, op.integer("alignment"))


def claim(op: Op, sizes: KnownSizes) -> Claim:
    """Of one of the `ACCESSES`, with the defaults of llvm/lib/AsmParser/LLParser.cpp."""
    typed_by = ACCESSES[op.name][1]
    type_ = op.result_type if typed_by is None else op.type(typed_by)
    certain, stated = sizes.of(type_), op.integer("alignment")
    default = certain.abi if op.name in ("llvm.load", "llvm.store") else certain.size
    return Claim(op.name.removeprefix("llvm."), type_, certain.size, stated or default, not stated)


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
    has_layout = any(
        isinstance(each, v.OpaqueAttr) and each.name in ("affine_map", "strided")
        for each in type_.extras
    )
    stride = sizes.of(type_.element).stride
    return (
        None
        if has_layout or stride is None
        else stride * math.prod(n or 0 for n in type_.shape[:64])
    )


def gep_offset(op: Op, dynamic: list[int | None], sizes: KnownSizes) -> int | None:
    """`dynamic` has the value of each operand that is an index, where that is a constant."""
    numbers = iter(dynamic)
    listed = [next(numbers, None) if each is None else each for each in op.form.signature.indices]
    indices = [each for each in listed if each is not None]
    type_ = op.attribute("elem_type") if indices and indices == listed else None
    if type_ is None or isinstance(op.result_type, v.VectorType):
        return None
    offset, type_ = 0, v.ArrayType(0, type_) if type_.depth < 100 else v.UNREADABLE
    for index in indices:
        if isinstance(type_, v.StructType) and type_.members and 0 <= index < len(type_.members):
            offsets = sizes.of(type_).offsets
            step, type_ = offsets[index] if offsets else None, type_.members[index]
        elif isinstance(type_, v.ArrayType):
            stride, type_ = sizes.of(type_.element).stride, type_.element
            step = None if stride is None else stride * index
        else:
            return None
        if step is None and index:
            return None
        offset += step or 0
    return offset
