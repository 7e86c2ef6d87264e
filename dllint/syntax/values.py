"""Types and attributes as immutable values.

Equal values are one object, as in MLIR. So hashing and comparing cost nothing, even for a
value that aliases have doubled a hundred times.
"""

from __future__ import annotations

from typing import Any, ClassVar, dataclass_transform
from weakref import WeakValueDictionary

from dllint.base import limits

_INTERNED: WeakValueDictionary[tuple[Any, ...], Value] = WeakValueDictionary()


@dataclass_transform(frozen_default=True, eq_default=False)
class _Interning(type):
    def __init__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> None:
        super().__init__(name, bases, namespace)
        cls.__match_args__ = tuple(namespace.get("__annotations__", ())) if bases else ()  # type: ignore[misc]

    def __call__(cls, *fields: Any) -> Any:
        value = _INTERNED.get((cls, *fields))
        if value is None:
            value = super().__call__()
            children = _values_in(fields)
            depth = 1 + max((child.depth for child in children), default=0)
            limits.require("attribute nesting", depth)
            is_whole = cls is not Unreadable and all(child.is_whole for child in children)
            vars(value).update(zip(cls.__match_args__, fields, strict=True))
            vars(value).update(depth=depth, is_whole=is_whole)
            value = _INTERNED.setdefault((cls, *fields), value)
        return value


def _values_in(fields: tuple[Any, ...]) -> list[Value]:
    found = []
    for field in fields:
        if isinstance(field, Value):
            found.append(field)
        elif isinstance(field, tuple):
            found += _values_in(field)
    return found


class Value(metaclass=_Interning):
    """A type or an attribute. Fields are given by position."""

    depth: ClassVar[int]
    is_whole: ClassVar[bool]  # false if any part of it is `Unreadable`

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        """Pickle the fields alone, so that another process interns the value again."""
        return type(self), tuple(getattr(self, name) for name in type(self).__match_args__)


class Unreadable(Value):
    """Stands for text with a syntax fault, so that rules can keep quiet about it."""


class Type(Value):
    pass


class IntegerType(Type):
    width: int
    prefix: str  # "i", "si" or "ui"


class FloatType(Type):
    name: str


class IndexType(Type):
    pass


class ComplexType(Type):
    element: Value


class VectorType(Type):
    shape: tuple[int, ...]
    scalable: tuple[bool, ...]
    element: Value


class ShapedType(Type):
    name: str  # "tensor" or "memref"
    shape: tuple[int | None, ...] | None  # None for `?` and for `*`
    element: Value
    extras: tuple[Value, ...]  # encoding, layout and memory space, less the defaults


class TupleType(Type):
    members: tuple[Value, ...]


class FunctionType(Type):
    inputs: tuple[Value, ...]
    results: tuple[Value, ...]


class PointerType(Type):
    """The type `!llvm.ptr`, which has a pointee only in MLIR 16 and 17."""

    space: int
    pointee: Value | None


class DeclaredPointerType(Type):
    """A type that the settings declare to be sized like `!llvm.ptr`. LLVM does not know it."""

    name: str  # as written, such as "!acme.ptr"
    body: str


class ByteType(Type):
    """The type `!llvm.byte`."""

    width: int


class ArrayType(Type):
    length: int
    element: Value


class StructType(Type):
    name: str | None
    members: tuple[Value, ...] | None  # None if opaque, or a reference to an enclosing struct
    packed: bool


class PtrType(Type):
    """The type `!ptr.ptr`."""

    space: Value | None


class Group(Value):
    """The bracketed parameters of a `CirType`."""

    opening: str
    parts: tuple[Value | str, ...]


class CirType(Type):
    """A ClangIR type as a list of words and types, since its syntax changes every few months."""

    name: str
    parts: tuple[Value | str, ...]


class OpaqueType(Type):
    name: str  # as written, such as "!acme.handle" or "none"
    body: str


class StringAttr(Value):
    text: str
    type: Value | None


class IntegerAttr(Value):
    number: int  # signed unless the type is unsigned or i1
    type: IntegerType | IndexType

    @property
    def unsigned(self) -> int:
        """The number as MLIR's consumers read it."""
        return self.number + (1 << bit_width(self.type)) if self.number < 0 else self.number


class FloatAttr(Value):
    text: str
    type: Value


class ListAttr(Value):
    items: tuple[Value, ...]


class DictionaryAttr(Value):
    items: tuple[tuple[str, Value], ...]  # sorted by name


class DenseAttr(Value):
    elements: tuple[int | str, ...]  # just one if all are equal
    count: int
    type: VectorType | ShapedType


class DenseArrayAttr(Value):
    element: Value
    elements: tuple[int | str, ...]


class EntryAttr(Value):
    key: Value  # a type or a string
    value: Value


class TableAttr(Value):
    """A list of entries: a spec, a map, a device or a system."""

    name: str
    items: tuple[Value, ...]


class FieldsAttr(Value):
    """An attribute made of `name = value` fields, such as `#ptr.spec`."""

    name: str
    fields: tuple[tuple[str, int | str], ...]  # sorted by name


class OpaqueAttr(Value):
    name: str  # as written, such as "#acme.space", "affine_map" or "unit"
    body: str
    type: Value | None


def bit_width(type_: IntegerType | IndexType) -> int:
    return type_.width if isinstance(type_, IntegerType) else 64


def signless(width: int) -> IntegerType:
    return IntegerType(width, "i")


def string(text: str) -> StringAttr:
    return StringAttr(text, None)


def dense_vector(numbers: tuple[int, ...], element: IntegerType) -> DenseAttr:
    elements = numbers[:1] if len(set(numbers)) == 1 else numbers
    return DenseAttr(elements, len(numbers), VectorType((len(numbers),), (False,), element))


UNREADABLE = Unreadable()
INDEX = IndexType()
I1, I8, I32, I64 = (signless(width) for width in (1, 8, 32, 64))
POINTER = PointerType(0, None)
UNIT = OpaqueAttr("unit", "", None)
