"""MLIR's C interface of a function: the descriptors that it takes, and how C declares it.

A kernel that is lowered already gives the same record, but for the type of its memrefs' elements.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dllint.layout.known_sizes import KnownSizes
from dllint.layout.sizes.descriptors import (
    descriptor_fields,
    descriptor_in_c,
    index_width_of,
    scalar_in_c,
)
from dllint.memory.fields import FlatStruct, flatten
from dllint.memory.link.lowering import C_INTERFACE, lowered
from dllint.syntax import values as v
from dllint.syntax.printing import show


class Pointee(NamedTuple):
    """What a pointer of the C interface points to: a descriptor, or the struct of the results."""

    flat: FlatStruct
    rank: int | None  # None for all but a ranked memref
    in_c: str  # such as "struct { int64_t rank; void *descriptor; }"
    tag: str  # a name for that struct
    element_bits: int = 0  # of a memref's elements, if those are known to be scalars


class Kernel(NamedTuple):
    """The C interface of one function."""

    symbol: str
    result: str  # as C has it
    parameters: tuple[str | Pointee, ...]

    @property
    def pointees(self) -> dict[int, Pointee]:
        """The parameters that point to a struct, by their numbers."""
        listed = enumerate(self.parameters)
        return {number: type_ for number, type_ in listed if isinstance(type_, Pointee)}

    @property
    def headers(self) -> str:
        """The headers that its `declaration` needs, in words."""
        return "<stdint.h>" + " and <stdbool.h>" * bool(re.search(r"\bbool\b", self.declaration()))

    def declaration(self, tags: Mapping[str, str] = {}, *, is_cpp: bool = False) -> str:
        """Return it in C, with its structs. `tags` has the user's name for some, by their text."""
        names = {pointee.in_c: pointee.tag for pointee in self.pointees.values()} | {**tags}
        structs = [
            f"typedef struct {name}{text.removeprefix('struct')} {name};"
            for text, name in names.items()
        ]
        parameters = [
            f"{names[type_.in_c]} *" if isinstance(type_, Pointee) else type_
            for type_ in self.parameters
        ]
        linkage = 'extern "C" ' * is_cpp
        header = f"{linkage}{self.result} {self.symbol}({', '.join(parameters) or 'void'});"
        return " ".join([*structs, header])


def kernel(
    symbol: str,
    parameters: Sequence[v.Value],
    results: Sequence[v.Value],
    pointees: Mapping[int, v.Value],
    index_bits: int,
    sizes: KnownSizes,
) -> Kernel:
    """Return a C interface. Each of the `pointees` is a memref, or a tuple of results."""
    listed = [
        (number in pointees and _pointee(symbol, pointees[number], index_bits, sizes))
        or _parameters_in_c(type_, index_bits)
        for number, type_ in enumerate(parameters)
    ]
    return Kernel(symbol, _in_c(results[0], index_bits) if results else "void", tuple(listed))


def before_lowering(struct: v.Value) -> tuple[v.Value, int]:
    """Return the memref or the tuple that was lowered to a type, and the width of `index` or 0."""
    match struct:
        case v.StructType(None, (*_, v.ArrayType(rank, _)), _) if bits := index_width_of(struct):
            return _memref((None,) * rank), bits
        case v.StructType(None, (v.PointerType(), v.PointerType(), v.IntegerType(bits, _)), _):
            return _memref(()), bits
        case v.StructType(None, (v.IntegerType(bits, _), v.PointerType()), _):
            return _memref(None), bits
        case v.StructType(None, (_, *_) as members, _):
            parts = [*map(before_lowering, members)]
            return v.TupleType(tuple(part for part, _ in parts)), max(bits for _, bits in parts)
    return struct, 0


def _memref(shape: tuple[None, ...] | None) -> v.ShapedType:
    return v.ShapedType("memref", shape, v.UNREADABLE, ())


def _pointee(symbol: str, type_: v.Value, index_bits: int, sizes: KnownSizes) -> Pointee | None:
    """Return the struct that a memref or some results become, unless its size is uncertain."""
    if (flat := flatten(lowered(type_, index_bits), sizes)) is None:
        return None
    is_complex = isinstance(type_, v.ComplexType)
    in_c = _in_c(v.TupleType((type_,)) if is_complex else type_, index_bits)
    if not isinstance(type_, v.ShapedType):
        tag = f"{symbol.removeprefix(C_INTERFACE)}_results"
        return Pointee(flat._replace(label="the struct of its results"), None, in_c, tag)
    rank = None if type_.shape is None else len(type_.shape)
    named = zip(flat.fields, descriptor_fields(type_, index_bits) or (), strict=False)
    text = "an unranked memref" if rank is None else f"a memref of rank {rank}"
    flat = flat._replace(
        label=f"the descriptor of {show(type_, 60) if type_.is_whole else text}",
        fields=tuple(field._replace(name=name) for field, name in named),
    )
    element = re.sub(r"\W", "", f"_{show(type_.element, 20)}") if type_.is_whole else ""
    tag = "memref_unranked" if rank is None else f"memref_{rank}d{element}"
    is_scalar = isinstance(type_.element, v.IntegerType | v.FloatType)
    return Pointee(flat, rank, in_c, tag, 8 * (sizes.of(type_.element).size or 0) * is_scalar)


def _parameters_in_c(type_: v.Value, index_bits: int) -> str:
    """Return one parameter as C has it. LLVM passes each member of a struct on its own."""
    if isinstance(type_, v.StructType) and type_.members:
        return ", ".join(_parameters_in_c(member, index_bits) for member in type_.members)
    return _in_c(type_, index_bits)


def _in_c(type_: v.Value, index_bits: int) -> str:
    """Return a type as C has it, or as a comment if C has no such type."""
    match type_:
        case v.ShapedType():
            return descriptor_in_c(type_, index_bits)
        case v.TupleType(members) | v.StructType(_, (*members,), _):
            fields = (f"{_in_c(member, index_bits)} r{at};" for at, member in enumerate(members))
            return f"struct {{ {' '.join(fields)} }}"
        case v.ComplexType(element):
            return f"{scalar_in_c(element)} _Complex"
        case v.PointerType():
            return "void *"
        case v.IntegerType(1, _):
            return "bool"
    name = scalar_in_c(lowered(type_, index_bits))
    return f"/* {show(type_, 40)} */" if name == "void" else name
