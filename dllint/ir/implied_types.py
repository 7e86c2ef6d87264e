"""The types that a custom form, or LLVM IR, leaves out because they follow from the others."""

from dllint.ir.names import ARITHMETIC
from dllint.ir.templates import Signature
from dllint.syntax import values as v

Types = tuple[list[v.Value], list[v.Value]]


def with_implied_types(op: Signature, operands: list[v.Value], results: list[v.Value]) -> Types:
    """Return the types of an op's operands and of its results, with those that it leaves out."""
    match op.name, operands:
        # The typed pointers of MLIR 16 and 17.
        case "llvm.load", [v.PointerType(_, pointee)] if not results:
            return operands, [pointee or v.UNREADABLE]
        case "llvm.store", [v.PointerType(_, pointee) as pointer]:
            return [pointee or v.UNREADABLE, pointer], []
        case "llvm.atomicrmw" | "llvm.cmpxchg", [value]:
            return with_implied_types(op, [v.UNREADABLE, value], results)
        case "llvm.atomicrmw", [_, value]:
            return operands, [value]
        case "llvm.cmpxchg", [pointer, value, *_]:
            return [pointer, value, value], [v.StructType(None, (value, v.I1), False)]
        case name, [] if name.removeprefix("llvm.") in ARITHMETIC:
            return results * 2, results
        case "llvm.extractvalue", [container]:
            return operands, [_member(container, op.indices)]
        case "llvm.insertvalue", [container, *_]:
            return [container, _member(container, op.indices)], [container]
        case "memref.load" | "affine.load" | "vector.load", [v.ShapedType() as memref]:
            return _with_indices(op, operands), results or [memref.element]
        case "memref.store" | "affine.store" | "vector.store", [value, v.ShapedType() as memref]:
            stored = value if op.name == "vector.store" else memref.element
            return _with_indices(op, [stored, memref]), []
        case "memref.alloc" | "memref.alloca", []:
            return _with_indices(op, []), results
    return operands, results


def _with_indices(op: Signature, types: list[v.Value]) -> list[v.Value]:
    return types + [v.INDEX] * (len(op.operands) - len(types))


def _member(type_: v.Value, indices: list[int | None]) -> v.Value:
    """Return the type that some indices lead to inside a struct or an array."""
    for index in indices:
        if isinstance(type_, v.ArrayType):
            type_ = type_.element
        elif isinstance(type_, v.StructType) and index in range(len(type_.members or ())):
            type_ = (type_.members or ())[index or 0]
        else:
            return v.UNREADABLE
    return type_
