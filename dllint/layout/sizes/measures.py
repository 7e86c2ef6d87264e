"""What MLIR's, LLVM's and ClangIR's models of sizes have in common."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from dllint.base.cache import charge
from dllint.base.errors import DllintError
from dllint.syntax import values as v
from dllint.syntax.printing import label, show


class NoLayout(DllintError):
    """The model has no answer for a type."""


class Field(NamedTuple):
    """One field of a struct, with its place and its size in bytes."""

    type: v.Value
    offset: int
    size: int
    name: str | None = None  # IR types name no fields, but descriptors and debug info do.
    is_raw: bool = False  # Code may read these bytes as any type, as it does those of a union.

    @property
    def end(self) -> int:
        """Return the offset just past the field."""
        return self.offset + self.size

    @property
    def label(self) -> str:
        """Return the field's type in short, for messages."""
        return label(self.type)


class Measure(NamedTuple):
    """The size and the alignments of a type, in bytes but for `bits` and `index_bits`."""

    bits: int
    abi: int
    preferred: int
    deciders: tuple[Hashable, ...] = ()  # the keys that gave the answer; none for defaults
    index_bits: int | None = None
    is_scalable: bool = False
    fields: tuple[Field, ...] = ()

    @property
    def size(self) -> int:
        return -(-self.bits // 8)

    @property
    def stride(self) -> int:
        return round_up(self.size, self.abi)

    @property
    def offsets(self) -> list[int]:
        return [field.offset for field in self.fields]


class Model(ABC):
    """A way of measuring types. Subclasses supply the arithmetic, and this keeps the answers."""

    def __init__(self) -> None:
        self._measures: dict[v.Value, Measure] = {}

    def measure(self, type_: v.Value) -> Measure:
        """Return a type's measure, or raise `NoLayout`. Each type is measured only once."""
        if type_ not in self._measures:
            measure = self._measure(type_)
            if measure.bits >= 2**64:
                raise no_layout(type_, "its size in bits overflows 64 bits")
            self._measures[type_] = measure
            charge(2 + len(measure.fields))
        return self._measures[type_]

    def footprint(self, type_: v.Value) -> int:
        """Return the bytes that a type takes up as a member of a struct."""
        return self.measure(type_).size

    @abstractmethod
    def _measure(self, type_: v.Value) -> Measure: ...


def no_layout(type_: v.Value, reason: str) -> NoLayout:
    return NoLayout(f"{show(type_)} has no layout: {reason}")


def place(members: Iterable[tuple[v.Value, int, int]]) -> tuple[tuple[Field, ...], int, int]:
    """Lay out members, each given as its type, size and alignment.

    Return the fields, the offset at which they end, and their largest alignment.
    """
    placed, end, largest = [], 0, 1
    for type_, size, alignment in members:
        placed.append(Field(type_, round_up(end, alignment), size))
        end, largest = placed[-1].offset + size, max(largest, alignment)
    return tuple(placed), end, largest


def deciders_of(measures: Iterable[Measure], *more: Hashable) -> tuple[Hashable, ...]:
    keys = [key for measure in measures for key in measure.deciders]
    return tuple(dict.fromkeys([*keys, *more]))


def round_up(number: int, multiple: int) -> int:
    if multiple <= 0:
        raise NoLayout("an alignment of 0 bytes is involved, and MLIR crashes dividing by it")
    return -(-number // multiple) * multiple
