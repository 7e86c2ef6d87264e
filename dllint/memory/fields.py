"""Structs as flat lists of scalars, which two parties can compare whatever their nesting.

They are plain data, and outlive the module that they come from.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from dllint.layout.known_sizes import KnownSizes
from dllint.layout.sizes.measures import Field
from dllint.syntax import values as v
from dllint.syntax.printing import label

_MOST_FIELDS = 256  # the rest may be anything
_MOST_LISTED = 12


class FlatStruct(NamedTuple):
    """A struct as a list of its scalars, each at its offset from the start."""

    label: str
    name: str | None  # less the number that tells it from others of that name
    size: int
    fields: tuple[Field, ...]
    owner: str = ""  # the file that has it so, where "caller" and "callee" would say too little

    def __str__(self) -> str:
        listed = [
            f"{field.name or field.label} at {field.offset}" for field in self.fields[:_MOST_LISTED]
        ]
        return ", ".join([*listed, *["..."] * (len(self.fields) > _MOST_LISTED)])

    @property
    def scalars(self) -> list[Field]:
        return [field for field in self.fields if not field.is_raw]

    def from_offset(self, start: int) -> "FlatStruct":
        """Return the struct as a pointer to this offset sees it."""
        if not start:
            return self
        kept = (field for field in self.fields if field.end > start)
        fields = tuple(field._replace(offset=field.offset - start) for field in kept)
        return FlatStruct(f"{self.label} from offset {start}", None, self.size - start, fields)

    def overlapping(self, start: int, end: int) -> list[Field]:
        return [field for field in self.fields if field.offset < end and start < field.end]

    def at(self, offset: int) -> str:
        """Return what the struct has at an offset, in words."""
        if offset >= self.size:
            return f"ends at {self.size}"
        found = self.overlapping(offset, offset + 1)
        if not found:
            return "has padding there"
        name = f" {found[0].name}" if found[0].name else ""
        return f"has {found[0].label}{name} at {found[0].offset}"

    def first_pointer_for_number(self, other: "FlatStruct") -> int | None:
        """Return the first offset at which it has a pointer, and another struct a number."""
        for field in self.scalars:
            under = other.overlapping(field.offset, field.end)[:1]
            if field.type is v.POINTER and under and not under[0].is_raw:
                element = under[0].type
                element = element.element if isinstance(element, v.ArrayType) else element
                if not isinstance(element, v.PointerType):
                    return field.offset
        return None

    def first_missing(self, expected: "FlatStruct", used: int, compared: int) -> int | None:
        """Return the first offset, below `compared`, at which it lacks one of another's fields.

        It may end before the other does, but not within the first `used` bytes.
        """
        for wanted in expected.scalars:
            is_filler = isinstance(wanted.type, v.ArrayType)
            if (
                is_filler
                and wanted.end <= self.size
                and not self.overlapping(wanted.offset, wanted.end)
            ):
                continue  # rustc writes its padding as arrays of integers
            reached, end = wanted.offset, min(wanted.end, max(used, min(compared, self.size)))
            for given in self.overlapping(reached, end) if reached < end else ():
                if given.offset > reached or not _agree(given, wanted):
                    break
                reached = given.end
            if reached < end:
                return reached
        return None


def _agree(first: Field, second: Field) -> bool:
    """Return whether two fields hold the same kind of scalar where they overlap."""
    if first.is_raw or second.is_raw:
        return True
    is_float, stride = _scalar_of(first)
    return (is_float, stride) == _scalar_of(second) and not (first.offset - second.offset) % stride


def _scalar_of(field: Field) -> tuple[bool, int]:
    """Return whether a scalar, or each element of an array of them, is a float, and its size."""
    element, size = field.type, field.size
    while isinstance(element, v.ArrayType):
        size, element = size // element.length, element.element
    return isinstance(element, v.FloatType), size


def flatten(
    type_: v.Value | None, sizes: KnownSizes, *, is_global: bool = False
) -> FlatStruct | None:
    """Return the scalars of a struct or an array of structs.

    It is None for any other type, and if a size is not certain.
    """
    struct, size = type_, sizes.of(type_).stride
    while isinstance(struct, v.ArrayType):
        struct = struct.element
    if not (isinstance(struct, v.StructType) and type_ and size):
        return None
    # Clang types a global by its initialiser, which turns unions and padding into nameless parts.
    is_initialiser = is_global and struct.name is None
    try:
        fields = list(islice(_fields(type_, 0, sizes, is_initialiser), _MOST_FIELDS))
    except _Uncertain:
        return None
    if len(fields) == _MOST_FIELDS and (rest := size - fields[-1].end):
        fields.append(Field(v.UNREADABLE, fields[-1].end, rest, is_raw=True))
    name = struct.name and unnumbered(struct.name)
    is_nameless = not name or name.endswith(".anon")
    return FlatStruct(label(type_), None if is_nameless else name, size, (*fields,))


def flatten_any(type_: v.Value, sizes: KnownSizes, *, is_global: bool = False) -> FlatStruct | None:
    """Return the scalars of any type, as `flatten` does those of a struct."""
    if flat := flatten(type_, sizes, is_global=is_global):
        return flat
    flat = flatten(
        v.StructType("", (type_, v.ArrayType(0, v.I8)), False), sizes, is_global=is_global
    )
    return flat and flat._replace(label=label(type_))


def unnumbered(name: str) -> str:
    """Return a struct's name without the numbers by which clang tells `anon.0` from `anon.1`."""
    return re.sub(r"\.\d+\b", "", name)


class _Uncertain(Exception):
    pass


def _fields(type_: v.Value, start: int, sizes: KnownSizes, is_initialiser: bool) -> Iterator[Field]:
    """Yield the scalars of a type that lies at `start`."""
    element = type_
    while isinstance(element, v.ArrayType):
        element = element.element
    size, stride = sizes.of(type_).stride, sizes.of(element).stride
    if size is None or stride is None or None in sizes.of(element).offsets:
        raise _Uncertain
    if not size:
        return
    if not isinstance(element, v.StructType):
        is_bytes = element is v.I8 and (is_initialiser or element is not type_)
        yield Field(type_, start, size, is_raw=is_bytes or isinstance(element, v.VectorType))
    elif _is_storage(element):
        yield Field(type_, start, size, is_raw=True)
    else:
        for first in range(start, start + size, stride):
            for member, offset in zip(
                element.members or (), sizes.of(element).offsets, strict=True
            ):
                at, member_size = first + (offset or 0), sizes.of(member).stride
                if is_initialiser and member_size and _is_literal(member):
                    yield Field(member, at, member_size, is_raw=True)
                else:
                    yield from _fields(member, at, sizes, is_initialiser)


def _is_storage(struct: v.StructType) -> bool:
    """Return whether a struct is a union or a lone array, whose bytes code may read as anything."""
    members = struct.members or ()
    is_lone_array = len(members) == 1 and isinstance(members[0], v.ArrayType)
    return is_lone_array or (struct.name or "").startswith(("union.", "struct.max_align_t"))


def _is_literal(type_: v.Value) -> bool:
    return isinstance(type_, v.StructType) and type_.name is None
