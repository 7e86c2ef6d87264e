"""The struct that a memref becomes when it is lowered to LLVM, and the same in C.

As in mlir/lib/Conversion/LLVMCommon/TypeConverter.cpp.
"""

from dllint.syntax import values as v

_C_FLOATS = {"f16": "_Float16", "f32": "float", "f64": "double"}


def is_layout_map(extra: v.Value) -> bool:
    """Return whether a memref's parameter is its layout map, and not its memory space."""
    return isinstance(extra, v.OpaqueAttr) and extra.name in ("affine_map", "strided")


def memory_space(memref: v.ShapedType) -> v.Value | None:
    """Return the attribute that gives a memref's memory space, or None if it has none."""
    return next((extra for extra in memref.extras if not is_layout_map(extra)), None)


def descriptor_fields(type_: v.Value, index_bits: int) -> dict[str, v.Value] | None:
    """Return the type of each field of a memref's descriptor, by its name.

    It is None for another type, and for a memory space that a pass has yet to number.
    """
    if not isinstance(type_, v.ShapedType) or type_.name != "memref":
        return None
    index = v.signless(index_bits)
    if type_.shape is None:
        return {"rank": index, "descriptor": v.PointerType(0, None)}
    space = memory_space(type_)
    if space is not None and not isinstance(space, v.IntegerAttr):
        return None
    pointer = v.PointerType(space.number if space else 0, None)
    each = v.ArrayType(len(type_.shape), index)
    dimensions = {"sizes": each, "strides": each} if type_.shape else {}
    return {"allocated": pointer, "aligned": pointer, "offset": index, **dimensions}


def descriptor(type_: v.Value, index_bits: int) -> v.StructType | None:
    fields = descriptor_fields(type_, index_bits)
    return None if fields is None else v.StructType(None, tuple(fields.values()), False)


def index_width_of(struct: v.StructType) -> int | None:
    """Return the width of `index` in a struct that is the descriptor of a ranked memref."""
    match struct:
        case v.StructType(
            None, (v.PointerType(), v.PointerType(), v.IntegerType() as index, sizes, strides)
        ):
            is_listed = isinstance(sizes, v.ArrayType) and sizes.element is index
            return index.width if is_listed and sizes is strides else None
    return None


def descriptor_in_c(memref: v.ShapedType, index_bits: int) -> str:
    """Return the C struct that has the layout of a memref's descriptor."""
    index = scalar_in_c(v.signless(index_bits))
    if memref.shape is None:
        return f"struct {{ {index} rank; void *descriptor; }}"
    rank = len(memref.shape)
    dimensions = f", sizes[{rank}], strides[{rank}]" if rank else ""
    element = index if memref.element is v.INDEX else scalar_in_c(memref.element)
    return f"struct {{ {element} *allocated, *aligned; {index} offset{dimensions}; }}"


def scalar_in_c(type_: v.Value) -> str:
    """Return C's name for an integer or a float, and "void" if it has none."""
    if isinstance(type_, v.IntegerType):
        is_standard = type_.width in (8, 16, 32, 64)
        return f"int{type_.width}_t" if is_standard else "void"
    return _C_FLOATS.get(type_.name, "void") if isinstance(type_, v.FloatType) else "void"
