"""Types as the stable API shows them, so that no rule has to parse a type's text."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from dllint.layout.sizes.descriptors import is_layout_map, memory_space
from dllint.syntax import values as v
from dllint.syntax.printing import show

if TYPE_CHECKING:
    from dllint.queries.answers import TypeAnswer

LONGEST_TEXT = 2**16  # An alias can double itself.
_KINDS: dict[type, str] = {
    v.IntegerType: "integer",
    v.FloatType: "float",
    v.IndexType: "index",
    v.ComplexType: "complex",
    v.VectorType: "vector",
    v.PointerType: "pointer",
    v.ArrayType: "array",
    v.StructType: "struct",
    v.TupleType: "tuple",
    v.FunctionType: "function",
}


@dataclass(frozen=True, slots=True, repr=False)
class Type:
    """A type, taken apart. A member that does not apply to its kind is None, or has no items."""

    _value: v.Value

    @property
    def text(self) -> str:
        """The type as MLIR prints it. It is empty if the type is unknown."""
        return "" if self.kind == "unknown" else show(self._value, LONGEST_TEXT)

    @property
    def kind(self) -> str:
        """A word such as "integer" or "memref". It is "other" for another dialect's type."""
        value = self._value
        if not (isinstance(value, v.Type) and value.is_whole):
            return "unknown"
        return value.name if isinstance(value, v.ShapedType) else _KINDS.get(type(value), "other")

    @property
    def width(self) -> int | None:
        """The number of bits of an integer."""
        return self._value.width if isinstance(self._value, v.IntegerType) else None

    @property
    def shape(self) -> tuple[int | None, ...] | None:
        """The length of each dimension, with None for a `?`. An unranked type has no shape."""
        if isinstance(self._value, v.ArrayType):
            return (self._value.length,)
        return self._value.shape if isinstance(self._value, v.ShapedType | v.VectorType) else None

    @property
    def element(self) -> "Type | None":
        """The type of the elements of a memref, a tensor, a vector, an array or a complex."""
        has_one = v.ShapedType | v.VectorType | v.ArrayType | v.ComplexType
        return Type(self._value.element) if isinstance(self._value, has_one) else None

    @property
    def memory_space(self) -> int | str | None:
        """The space of a memref or a pointer: a number, which is 0 by default, or an attribute."""
        value = self._value
        if isinstance(value, v.PointerType):
            return value.space
        if not (isinstance(value, v.ShapedType) and value.name == "memref"):
            return None
        space = memory_space(value)
        if isinstance(space, v.IntegerAttr):
            return space.number
        return show(space, LONGEST_TEXT) if space else 0

    @property
    def fields(self) -> "tuple[Type, ...]":
        """The members of a struct or a tuple."""
        has_fields = isinstance(self._value, v.StructType | v.TupleType)
        return tuple(map(Type, getattr(self._value, "members", ()) or ())) if has_fields else ()

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Type {self.text or 'unknown'}>"


def data_layout_of(memref: Type, answer: "TypeAnswer", element: "TypeAnswer") -> "TypeAnswer":
    """Return the answer for a memref with the size of its data added, or why there is none."""
    assert isinstance(memref._value, v.ShapedType)
    lengths = [length for length in memref.shape or () if length is not None]
    if memref.shape is None or len(lengths) < len(memref.shape):
        return replace(answer, error="its shape is known only at run time")
    if any(map(is_layout_map, memref._value.extras)):
        return replace(answer, error="it has a layout map, so its elements need not be adjacent")
    sizes = element.llvm or element  # Lowered code steps from element to element as LLVM does.
    if sizes.size is None or not sizes.abi_alignment or sizes.scalable:
        return replace(answer, error=element.error or "its elements have no fixed size")
    size = math.prod(lengths) * -(-sizes.size // sizes.abi_alignment) * sizes.abi_alignment
    return replace(
        answer,
        bits=8 * size,
        size=size,
        abi_alignment=sizes.abi_alignment,
        preferred_alignment=sizes.preferred_alignment,
        decided_by=sizes.decided_by,
        error=None,
    )
