"""The sizes and ABI alignments of ClangIR's types."""

import re
from typing import NamedTuple

from dllint.base.arithmetic import power_of_two_above
from dllint.base.literals import integer, string_text
from dllint.base.source import encode
from dllint.layout.sizes.measures import (
    Field,
    Measure,
    Model,
    deciders_of,
    no_layout,
    place,
    round_up,
)
from dllint.layout.sizes.mlir_model import MlirModel
from dllint.syntax import values as v

# Bits. The 80-bit float is stored in 128.
_SCALARS = {
    "bool": 8, "f16": 16, "bf16": 16, "float": 32, "double": 64, "f80": 128, "f128": 128,
}  # fmt: skip
_RECORDS = ("struct", "record", "union")
_BITINT_KEY = v.CirType("int", ("u", ",", "1", ",", "bitint"))
_MAX_ALIGN = re.compile(r"<max_align=(\d{1,9})>")
_USUAL_BITINT_ALIGNMENT = 64


class RecordType(NamedTuple):
    """The parts of a ClangIR struct, class or union."""

    name: str | None
    members: list[v.Value] | None  # None if incomplete
    padding: list[v.Value]  # of a union
    is_union: bool
    is_packed: bool


def as_record(type_: v.Value) -> RecordType | None:
    """Return the parts of a type if it is a ClangIR record, in any of its spellings."""
    if not isinstance(type_, v.CirType) or type_.name not in _RECORDS:
        return None
    words = _words(type_.parts)
    name = next((string_text(encode(word)) for word in words if word.startswith('"')), None)
    groups = [part for part in type_.parts if isinstance(part, v.Group) and part.opening == "{"]
    members, *padding = [_types(group.parts) for group in groups] or [[]]
    is_union = type_.name == "union" or "union" in words
    if is_union and "padded" in words and members:  # the older spelling: padding comes last
        padding = [[members.pop()]]
    slots = padding[0] if padding else []
    return RecordType(name or None, members if groups else None, slots, is_union, "packed" in words)


def _words(parts: tuple[v.Value | str, ...]) -> list[str]:
    return [part for part in parts if isinstance(part, str)]


def _types(parts: tuple[v.Value | str, ...]) -> list[v.Value]:
    return [part for part in parts if isinstance(part, v.Value) and not isinstance(part, v.Group)]


class CirModel(Model):
    """ClangIR's sizes. It reads no float or `!llvm.ptr` entry, and integers only for `_BitInt`."""

    def __init__(self, stock: MlirModel) -> None:
        super().__init__()
        self.stock = stock

    def _measure(self, type_: v.Value) -> Measure:
        if not isinstance(type_, v.CirType):
            return self.stock.measure(type_)
        if record := as_record(type_):
            return self._record(type_, record)
        inner = _types(type_.parts)
        numbers = [
            integer(word) for word in _words(type_.parts) if word.isascii() and word.isdigit()
        ]
        match type_.name, inner, numbers:
            case name, _, _ if name in _SCALARS:
                return _aligned(_SCALARS[name], _SCALARS[name] // 8)
            case "int", _, [bits] if "bitint" in type_.parts:
                return self._bitint(bits)
            case "int", _, [bits]:
                return _aligned(bits, max(power_of_two_above(bits) // 8, 1))
            case "ptr" | "vptr", _, _:
                return self._pointer()
            case "data_member", _, _:  # an offset, as wide as a pointer
                return self._pointer()._replace(index_bits=None)
            case "method", _, _:
                pointer = self._pointer()
                return pointer._replace(bits=2 * pointer.bits, index_bits=None)
            case "long_double" | "bitfield", [storage, *_], _:
                return self.measure(storage)
            case "bitfield", [], _:  # of width 0; the padding that it asks for is a member
                return _aligned(0, 1)
            case "complex", [element], _:
                return self._repeated(element, 2)
            case "array", [element], [length]:
                return self._repeated(element, length)
            case "vector", [element], [length]:
                # Packed, unlike an array: VectorType in CIRTypes.cpp, and PR 212146 for bool.
                is_bool = element is v.CirType("bool", ())
                bits = length * (1 if is_bool else self.measure(element).bits)
                return _aligned(bits, max(power_of_two_above(round_up(bits, 8) // 8), 1))
        raise no_layout(type_, "dllint knows no size for this ClangIR type")

    def _bitint(self, bits: int) -> Measure:
        """Measure a `_BitInt` as its storage integer, or as bytes if that would be padded.

        This follows llvm-project PR 219487.
        """
        stated = self.stock.values.get(_BITINT_KEY)
        found = isinstance(stated, v.OpaqueAttr) and _MAX_ALIGN.fullmatch(stated.body)
        widest = int(found[1]) if found else _USUAL_BITINT_ALIGNMENT
        in_c = max(min(power_of_two_above(bits), widest), 8)
        storage = self.stock.measure(v.signless(round_up(bits, in_c)))
        alignment = storage.abi if storage.deciders else in_c // 8
        is_padded = round_up(storage.size, alignment) != storage.size
        deciders = deciders_of([storage], _BITINT_KEY) if found else storage.deciders
        return _aligned(storage.bits, 1 if is_padded else alignment)._replace(deciders=deciders)

    def _repeated(self, element: v.Value, length: int) -> Measure:
        inner = self.measure(element)
        return Measure(8 * inner.size * length, inner.abi, inner.abi, inner.deciders)

    def _pointer(self) -> Measure:
        for key, stated in self.stock.stated.items():
            if isinstance(key, v.CirType):
                return Measure(
                    stated.size, stated.abi // 8, stated.preferred // 8, (key,), stated.index_width
                )
        return _aligned(64, 8)._replace(index_bits=64)

    def _record(self, type_: v.Value, record: RecordType) -> Measure:
        if record.members is None:
            raise no_layout(type_, "it is incomplete")
        inner = [self.measure(member) for member in record.members]
        pairs = list(zip(record.members, inner, strict=True))
        if record.is_union:
            storage = max(
                inner, key=lambda member: (member.abi, member.size), default=_aligned(0, 1)
            )
            fields = tuple(Field(member, 0, measure.size) for member, measure in pairs)
            size = storage.size + sum(self.measure(slot).size for slot in record.padding)
            alignment = storage.abi
        else:
            fields, end, alignment = place(
                (member, measure.size, 1 if record.is_packed else measure.abi)
                for member, measure in pairs
            )
            size = round_up(end, alignment)
        return Measure(8 * size, alignment, alignment, deciders_of(inner), fields=fields)


def _aligned(bits: int, alignment: int) -> Measure:
    return Measure(bits, alignment, alignment)
