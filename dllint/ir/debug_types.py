"""The types that a module's debug info describes, as plain data."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from dllint.base.source import Span
from dllint.ir.origins import Place


class DebugType(NamedTuple):
    """The type of a member, a parameter or a variable, with typedefs and qualifiers removed."""

    kind: Literal["integer", "float", "pointer", "struct", "other"]
    bits: int  # of one element, if it is an array
    name: str  # as the source has it, such as "unsigned int" or "job *"
    length: int | None = None  # the number of elements of an array, in all its dimensions
    struct: int | None = None  # the id of the struct that it is, or that it points to
    pointee: "DebugType | None" = None  # None for `void *`


class DebugMember(NamedTuple):
    """A member of a struct, or a base class."""

    name: str
    offset: int  # in bits
    bits: int
    type: DebugType


class DebugStruct(NamedTuple):
    """A struct, a class or a union."""

    name: str  # with its namespaces; empty if it has none, not even from a typedef
    bits: int  # 0 if it is not known
    is_declared: bool  # Its members are left out, as clang does where another module has them.
    members: tuple[DebugMember, ...]
    is_union: bool
    is_private: bool  # It lies in a function or an anonymous namespace.
    place: Place
    span: Span  # in the IR


class DebugTypes:
    """A module's debug info. This base class stands for a module that has none."""

    exists = False

    def structs(self) -> Iterator[int]:
        """Yield the id of each struct."""
        return iter(())

    def struct(self, number: int) -> DebugStruct:
        """Return the struct with this id."""
        raise KeyError(number)

    def types_of(self, symbol: str) -> list[DebugType | None]:
        """Return a global's type, or a function's result and then its parameters. None is void."""
        return []

    def place_at(self, offset: int) -> Place | None:
        """Return the place in the source of the struct whose description holds an offset."""
        return None
