"""What a call passes, or a function takes, as plain data that outlives its module.

A prototype does not depend on the target, because a module that names none takes its partner's.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, takewhile
from typing import Literal, NamedTuple

from dllint.base.wording import clip
from dllint.facts import releases
from dllint.ir.ops import RESULT, Op
from dllint.layout.known_sizes import KnownSizes
from dllint.memory.memory_ops import tail_padding
from dllint.syntax import values as v
from dllint.syntax.printing import label

_MOST_SCALARS = 2048  # in one value; rustc passes a large struct on Arm as an array of words
# These move an argument to a place that no row of the conventions describes.
_SPECIAL = ("nest", "swiftself", "swifterror", "swiftasync", "inalloca", "preallocated", "byref")
_PASSING = ("signext", "zeroext", "inreg", "noundef", "byval", "sret", "align", "alignstack")


class CallScalar(NamedTuple):
    """An integer, a pointer, a float or a vector: what a back end cuts each value into."""

    kind: Literal["integer", "pointer", "float", "vector"]
    bits: int  # 0 for a pointer whose width the module does not state
    name: str  # the key in a convention's table of types, such as "f32"
    offset: int | None = 0  # in bytes, from the start of its value; None if it is not certain


class Extent(NamedTuple):
    """How many bytes an object in memory has."""

    size: int
    data: int  # up to the end of its last field, so without the padding that follows


class BitUse(NamedTuple):
    """Which bits of a value its receiver needs, as masks over the value's bytes in memory."""

    needed: int  # those that it copies anywhere, or computes with
    computed: int  # those that it surely computes with, and that are therefore no padding


EVERY_BIT = BitUse(-1, -1)
NO_BIT = BitUse(0, 0)


class CallValue(NamedTuple):
    """One argument, or the result."""

    text: str  # the type with the attributes that matter, for messages
    scalars: tuple[CallScalar, ...]
    number: int = 0  # of the argument as written, which several values share for a memref
    shape: Literal["scalar", "array", "struct"] = "scalar"
    extension: str = ""  # "signext" or "zeroext"
    pointee: str = ""  # "byval" or "sret"
    extent: Extent | None = None  # of the pointee if it has one, else of the value itself
    alignment: int = 0  # on the stack, where the IR states one
    is_of_memref: bool = False  # It is one of the values that a memref is spread over.
    is_inreg: bool = False
    is_special: bool = False
    is_whole: bool = False  # The IR says that every bit is data.
    is_part: bool = False  # It may be cut from a struct, and so hold padding or several fields.
    use: BitUse = EVERY_BIT  # for the side that receives it


class Prototype(NamedTuple):
    """The values of a call or a function, and all else that decides where they go."""

    arguments: tuple[CallValue, ...]
    result: CallValue | None = None
    named: int | None = None  # how many arguments stand before `...`; None if there is no `...`
    convention: str = ""  # a keyword such as "win64cc"; empty for the target's default

    @property
    def text(self) -> str:
        """The prototype in MLIR's notation, for messages."""
        listed = [value.text for value in self.arguments[: self.named]]
        listed += ["..."] * (self.named is not None)
        result = f" -> {self.result.text}" if self.result else ""
        return clip(f"{self.convention} ({', '.join(listed)}){result}".lstrip(), 300)


def lengths_in(prototype: Prototype, other: Prototype | None = None) -> range:
    """Return the indices of the last arguments if they may be Fortran's lengths of strings.

    Those are integers, and no more than the pointers before them, here and in the `other`.
    """
    arguments = prototype.arguments
    integers = sum(1 for _ in takewhile(partial(_is_lone, "integer"), reversed(arguments)))
    sides = arguments, (other or prototype).arguments
    strings = min(sum(_is_lone("pointer", value) for value in side) for side in sides)
    return range(len(arguments) - min(integers, strings), len(arguments))


def _is_lone(kind: str, value: CallValue) -> bool:
    is_sized_so = value.scalars[0].bits in (0, 32, 64) if value.shape == "scalar" else False
    return is_sized_so and value.scalars[0].kind == kind and not value.pointee


def prototype_of(
    ops: Sequence[Op],
    sizes: KnownSizes,
    arguments: Sequence[v.Value | tuple[v.Value, ...]] | None = None,
    results: Sequence[v.Value] | None = None,
) -> Prototype | None:
    """Return the prototype of the first op, or None if it has a type that LLVM cannot pass.

    A call is followed by its callee's declaration, from which it inherits attributes. `arguments`
    and `results` replace the op's own types, and a tuple among them stands for several arguments.
    """
    arguments = ops[0].operand_types if arguments is None else arguments
    results = ops[0].result_types if results is None else results
    values = []
    for number, argument in enumerate(arguments):
        if isinstance(argument, tuple):
            parts = (_value(type_, number, sizes, {}) for type_ in argument)
            values += [part and part._replace(is_of_memref=True) for part in parts]
        else:
            values.append(_value(argument, number, sizes, _attributes(ops, number)))
    result = None
    if results:
        type_ = results[0] if len(results) == 1 else v.StructType(None, tuple(results), False)
        if (result := _value(type_, 0, sizes, _attributes(ops, RESULT))) is None:
            return None
    if None in values:
        return None
    known = tuple(filter(None, values))
    if not ops:
        return Prototype(known, result)
    return Prototype(known, result, ops[0].named_count, ops[0].convention)


def _attributes(ops: Sequence[Op], number: int) -> dict[str, v.Value | None]:
    """Return the attributes that say how a value is passed. Those of the first op win."""
    # Lowering never cuts a struct into the scalars of a `func.func`, so those are whole.
    implied: dict[str, v.Value | None] = (
        {"noundef": None} if ops and ops[-1].name == "func.func" else {}
    )
    return implied | {
        word: op.attribute(name, number)
        for op in reversed(ops)
        for name in op.attribute_names(number)
        if (word := name.removeprefix("llvm.")) in _PASSING or word in _SPECIAL
    }


def _value(
    type_: v.Value, number: int, sizes: KnownSizes, words: dict[str, v.Value | None]
) -> CallValue | None:
    """Return one argument or result, given its attributes, or None if LLVM cannot pass it."""
    scalars = tuple(islice(_scalars(type_, 0, sizes), _MOST_SCALARS + 1))
    if None in scalars or len(scalars) > _MOST_SCALARS:
        return None
    extension = next((word for word in ("signext", "zeroext") if word in words), "")
    pointee = next((word for word in ("byval", "sret") if word in words), "")
    held = (words[pointee] or v.UNREADABLE) if pointee else type_
    stated = words.get("alignstack") or (words.get("align") if pointee == "byval" else None)
    alignment = sizes.of(held).abi or 0 if pointee == "byval" else 0
    marks = [extension, "inreg" * ("inreg" in words), pointee and f"{pointee}({label(held)})"]
    is_aggregate, size = isinstance(type_, v.ArrayType | v.StructType), sizes.of(held)
    data = (size.size or 0) - tail_padding(held, sizes)
    return CallValue(
        text=" ".join(filter(None, [label(type_), *marks])),
        scalars=tuple(filter(None, scalars)),
        number=number,
        shape="array" if isinstance(type_, v.ArrayType) else "struct" if is_aggregate else "scalar",
        extension=extension,
        pointee=pointee,
        extent=None if size.stride is None else Extent(size.stride, data),
        alignment=stated.number if isinstance(stated, v.IntegerAttr) else alignment,
        is_inreg="inreg" in words,
        is_special=any(word in words for word in _SPECIAL),
        is_whole=not is_aggregate and ("noundef" in words or bool(extension)),
        is_part=is_aggregate,
    )


def _scalars(type_: v.Value, start: int | None, sizes: KnownSizes) -> Iterator[CallScalar | None]:
    """Yield the scalars of a type in order, and None for one that LLVM cannot pass."""

    def moved(distance: int | None) -> int | None:
        return None if start is None or distance is None else start + distance

    size = sizes.of(type_).size
    match type_:
        case v.StructType(_, (*members,), _):
            offsets = sizes.of(type_).offsets or [None] * len(members)
            for member, offset in zip(members, offsets, strict=True) if size != 0 else ():
                yield from _scalars(member, moved(offset), sizes)
        case v.ArrayType(length, element):
            stride = sizes.of(element).stride
            for number in range(min(length, _MOST_SCALARS + 1) if size != 0 else 0):
                yield from _scalars(element, moved(stride and stride * number), sizes)
        case v.IntegerType(width, _) | v.ByteType(width) if width:
            yield CallScalar("integer", width, f"i{1 << (width - 1).bit_length()}", start)
        case v.PointerType():
            yield CallScalar("pointer", 8 * (size or 0), "ptr", start)
        case v.FloatType(name) if size:
            yield CallScalar("float", releases.FLOATS[name][0], name, start)
        case v.VectorType((length,), _, element) if size:
            is_plain = length > 1 and element is not v.I1  # Back ends rewrite the others.
            name = f"v{8 * size}" if is_plain else label(type_)
            yield CallScalar("vector", 8 * size, name, start)
        case _:
            yield None
