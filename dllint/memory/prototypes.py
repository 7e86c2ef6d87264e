"""What a call passes, or a function takes, as the scalars that calling conventions go by."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from dllint.base.wording import clip, count
from dllint.ir.ops import Op
from dllint.layout.known_sizes import KnownSizes
from dllint.syntax import values as v
from dllint.syntax.printing import label

_IN_MEMORY = ("byval", "sret")
_MOST_SCALARS = 64
_MOST_RESULT_REGISTERS = 3  # on x86; LLVM returns more through a hidden `sret` pointer


class Scalar(NamedTuple):
    kind: str  # "integer", "pointer", "float", which a vector is too, "byval" or "sret"
    size: int | None  # in bytes; None where it is not certain
    type: str
    argument: int
    is_member: bool = False  # of an aggregate, whose last one compilers round up as they like

    def __str__(self) -> str:
        return self.type if self.size is None else f"{self.type} ({count(self.size, 'byte')})"

    def agrees_with(self, other: "Scalar") -> bool:
        kinds = {self.kind, other.kind}
        if kinds == {"pointer"}:
            return True
        is_size_open = None in (self.size, other.size) or self.is_member or other.is_member
        is_one_class = len(kinds) == 1 or kinds == {"integer", "pointer"}
        return is_one_class and (is_size_open or self.size == other.size)


class Prototype(NamedTuple):
    arguments: tuple[Scalar, ...]  # before any `...`
    results: tuple[Scalar, ...]
    text: str
    is_variadic: bool = False


class Disagreement(NamedTuple):
    subject: str  # "argument 1", "the result", ...
    called: str
    defined: str


class _Unknown(Exception):
    """A type that LLVM does not have, or one that is too large to pass in registers."""


def prototype(
    arguments: Sequence[v.Value | tuple[v.Value, ...]],
    results: Sequence[v.Value],
    sizes: KnownSizes,
    ops: Sequence[Op] = (),
) -> Prototype | None:
    """A tuple stands for several arguments. Attributes come from the first op that has them."""
    scalars, texts = list[Scalar](), []
    try:
        for number, argument in enumerate(arguments):
            if in_memory := _in_memory(ops, number, sizes):
                scalars.append(in_memory)
                texts.append(f"ptr {in_memory.type}")
                continue
            for type_ in argument if isinstance(argument, tuple) else [argument]:
                scalars += _some(_scalars(type_, number, sizes))
                texts.append(label(type_))
        returned = _some(each for type_ in results for each in _scalars(type_, 0, sizes))
    except _Unknown:
        return None
    is_variadic = any(op.named_count is not None for op in ops)
    listed = ", ".join([*texts, *["..."] * is_variadic])
    result = "".join(f" -> {label(type_)}" for type_ in results)
    return Prototype((*scalars,), returned, clip(f"({listed}){result}", 300), is_variadic)


def _in_memory(ops: Sequence[Op], number: int, sizes: KnownSizes) -> Scalar | None:
    for op in ops:
        if op.attribute_names(number):
            for kind in _IN_MEMORY:
                if type_ := op.attribute(f"llvm.{kind}", number):
                    text = f"{kind}({label(type_)})"
                    return Scalar(kind, sizes.of(type_).stride, text, number)
    return None


def _some(scalars: Iterable[Scalar]) -> tuple[Scalar, ...]:
    found = tuple(islice(scalars, _MOST_SCALARS + 1))
    if len(found) > _MOST_SCALARS:
        raise _Unknown
    return found


def _scalars(
    type_: v.Value, number: int, sizes: KnownSizes, is_member: bool = False
) -> Iterator[Scalar]:
    kind, size = None, sizes.of(type_).size
    match type_:
        case v.StructType(_, (*members,), _) if size != 0:
            for member in members:
                yield from _scalars(member, number, sizes, is_member=True)
        case v.ArrayType(length, element) if size != 0:
            for _ in range(min(length, _MOST_SCALARS + 1)):
                yield from _scalars(element, number, sizes, is_member=True)
        case v.IntegerType(128, _):  # which stands for a struct of two words as well
            yield from [Scalar("integer", 8, "half of i128", number)] * 2
        case v.IntegerType():
            kind = "integer"
        case v.PointerType():
            kind = "pointer"
        case v.FloatType() | v.VectorType() if size:
            kind = "float"
        case _ if size != 0:
            raise _Unknown
    if kind:
        yield Scalar(kind, size, label(type_), number, is_member)


def disagreement(
    called: Prototype, defined: Prototype, *, uses_result: bool = True, uses_stack: bool = False
) -> Disagreement | None:
    """`uses_stack` is for a convention that puts a struct and its members in the same place."""
    if _hides_result(called, defined) or _hides_result(defined, called):
        called, defined = (_less_result(each) for each in (called, defined))
    given, taken = called.arguments, defined.arguments
    if called.is_variadic:
        taken = taken[: len(given)]
    if defined.is_variadic:
        given = given[: len(taken)]
    has_copy = any(each.kind == "byval" for each in (*given, *taken))
    if not (uses_stack and has_copy and _words(given) == _words(taken)):
        for here, there in zip(given, taken, strict=False):
            if not here.agrees_with(there):
                return Disagreement(f"argument {here.argument}", str(here), str(there))
        if len(given) != len(taken):
            return Disagreement("the number of scalar arguments", str(len(given)), str(len(taken)))
    results = called.results, defined.results
    are_alike = len(results[0]) == len(results[1]) and all(map(Scalar.agrees_with, *results))
    if uses_result and called.results and not are_alike:
        return Disagreement(
            "the result", *(", ".join(map(str, each)) or "void" for each in results)
        )
    return None


def _hides_result(one: Prototype, other: Prototype) -> bool:
    has_sret = bool(other.arguments) and other.arguments[0].kind == "sret"
    return has_sret and len(one.results) > _MOST_RESULT_REGISTERS


def _less_result(whole: Prototype) -> Prototype:
    arguments = tuple(each for each in whole.arguments if each.kind != "sret")
    return whole._replace(arguments=arguments, results=())


def _words(scalars: Sequence[Scalar]) -> int:
    return sum(-(-(each.size or 4) // 4) for each in scalars)
