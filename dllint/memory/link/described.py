"""Compares and flattens the structs that debug info describes."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from dllint.base.wording import clip, count
from dllint.ir.debug_types import DebugMember, DebugStruct, DebugType, DebugTypes
from dllint.layout.sizes.measures import Field
from dllint.memory.accesses import Site
from dllint.memory.fields import FlatStruct
from dllint.memory.link.code import ModuleCode
from dllint.memory.link.fingerprints import own_members, plain_name, pointed_numbers
from dllint.syntax import values as v

_MOST_SCALARS = 256
_DEEPEST_NESTING = 32
_FLOATS = {16: "f16", 32: "f32", 64: "f64"}


class Described(NamedTuple):
    """One module's definition of a struct, which outlives the module's code."""

    struct: DebugStruct
    members: list[DebugMember]
    nested: frozenset[str]  # the names of the structs that it holds by value
    scalars: FlatStruct
    site: Site

    @property
    def drawn(self) -> FlatStruct:
        """The struct with one field for each member, under the source's own names."""
        fields = (
            Field(
                v.OpaqueType(member.type.name, ""),
                member.offset // 8,
                -(-(member.offset % 8 + member.bits) // 8),
                member.name + (f":{member.bits}" if _is_bit_field(member) else ""),
            )
            for member in sorted(self.members, key=lambda member: member.offset)
        )
        return self.scalars._replace(fields=tuple(fields))


def described(number: int, code: ModuleCode) -> Described:
    """Return the struct with this id in a module's debug info."""
    debug = code.body.debug_types
    struct = debug.struct(number)
    members = own_members(struct, debug)
    held = (member.type for member in members if member.type.kind == "struct")
    nested = frozenset(debug.struct(type_.struct or 0).name for type_ in held)
    scalars = scalars_of(DebugType("struct", struct.bits, struct.name, struct=number), debug)
    return Described(struct, members, nested, scalars, code.at(struct.span))


def scalars_of(type_: DebugType, debug: DebugTypes) -> FlatStruct:
    """Return the scalars of a type, as `flatten` does those of the IR's, but with their names."""
    fields = sorted(
        islice(_scalars(type_, 0, "", debug, 0), _MOST_SCALARS), key=lambda field: field.offset
    )
    size = type_.bits * (1 if type_.length is None else type_.length) // 8
    if len(fields) == _MOST_SCALARS and size > fields[-1].end:
        fields.append(Field(v.UNREADABLE, fields[-1].end, size - fields[-1].end, is_raw=True))
    return FlatStruct(clip(type_.name, 80), type_.name, size, tuple(fields))


def _scalars(
    type_: DebugType, start: int, name: str, debug: DebugTypes, depth: int
) -> Iterator[Field]:
    """Yield the scalars of a type that lies at `start`. Unions and bit-fields are raw bytes."""
    stride, length = type_.bits // 8, 1 if type_.length is None else type_.length
    struct = debug.struct(type_.struct or 0) if type_.kind == "struct" else None
    if not stride * length:
        return
    is_block = struct and _is_block(struct)
    if struct and struct.members and not (struct.is_union or is_block) and depth < _DEEPEST_NESTING:
        for first in range(start, start + stride * min(length, _MOST_SCALARS), stride):
            for member in struct.members:
                at = first + member.offset // 8
                if _is_bit_field(member):
                    size = -(-(member.offset % 8 + member.bits) // 8)
                    yield Field(v.I8, at, size, member.name, is_raw=True)
                else:
                    yield from _scalars(member.type, at, member.name, debug, depth + 1)
        return
    scalar: v.Value | None = None
    if type_.kind in ("pointer", "integer"):
        scalar = v.POINTER if type_.kind == "pointer" else v.signless(type_.bits)
    elif type_.kind == "float" and type_.bits in _FLOATS:
        scalar = v.FloatType(_FLOATS[type_.bits])
    is_raw = scalar is None or (scalar is v.I8 and type_.length is not None)
    whole = scalar or v.OpaqueType(type_.name, "")
    whole = v.ArrayType(length, whole) if scalar and type_.length is not None else whole
    yield Field(whole, start, stride * length, name, is_raw)


def _is_bit_field(member: DebugMember) -> bool:
    type_ = member.type
    return type_.kind == "integer" and type_.length is None and member.bits < type_.bits


def first_difference(ours: Described, theirs: Described) -> tuple[str, str] | None:
    """Return what each of two structs of one name has where they part, in words.

    It is None if members were only renamed, or if they took the place of a reserved block.
    """
    others = {plain_name(member): member for member in theirs.members}
    own = {plain_name(member): member for member in ours.members}
    is_open = False
    for name, member in own.items():
        if not (name and (other := others.get(name))):
            continue
        if _is_open_end(member, ours) and _is_open_end(other, theirs):
            is_open = (member.offset, member.type.bits) == (other.offset, other.type.bits)
        if _shape(member) != _shape(other) and not is_open:
            return _in_words(member, other, member.name), _in_words(other, member, other.name)
        here, there = pointed_numbers(member.type), pointed_numbers(other.type)
        if here and there and are_spaced_apart(here, there):
            return f"has {name}, which {points_to(here)},", f"{points_to(there)} there"
    if not (ours.struct.is_union or ours.struct.is_declared or theirs.struct.is_declared):
        if added := _first_added(own, others):
            return _in_words(added, None, added.name), f"has no {added.name}"
        if added := _first_added(others, own):
            return f"has no {added.name}", _in_words(added, None, added.name)
    smaller, larger = sorted((ours, theirs), key=lambda side: side.struct.bits)
    is_block = _is_block(larger.struct) and smaller.members and not _is_block(smaller.struct)
    if smaller.struct.bits == larger.struct.bits or is_open or is_block:
        return None
    return f"is {count(ours.scalars.size, 'byte')}", f"is {theirs.scalars.size}"


def _is_block(struct: DebugStruct) -> bool:
    """Return whether a struct is a lone array, which may stand for any struct that fits in it."""
    return len(struct.members) == 1 and struct.members[0].type.length is not None


def _is_open_end(member: DebugMember, holder: Described) -> bool:
    """Return whether a member is a last array that runs on, as `data[]` and `data[1]` both do."""
    return member is holder.members[-1] and member.type.length in (0, 1)


def are_spaced_apart(first: DebugType, second: DebugType) -> bool:
    """Return whether the numbers, or the rows of numbers, behind two pointers differ in size."""
    return first.bits != second.bits or bool(
        first.length and second.length and first.length != second.length
    )


def points_to(pointee: DebugType) -> str:
    """Return what a pointer leads to, in words."""
    size = count(pointee.bits // 8 * (pointee.length or 1), "byte")
    return f"points to {clip(pointee.name, 60)} ({size})"


def _shape(member: DebugMember) -> tuple[int, int, bool]:
    return member.offset, member.bits, member.type.kind == "float"


def _first_added(
    ours: dict[str, DebugMember], theirs: dict[str, DebugMember]
) -> DebugMember | None:
    """Return the first member that another struct has under no name."""
    others = [*theirs.values()]
    lacking = (member for name, member in ours.items() if name not in theirs)
    return next((member for member in lacking if not _has_counterpart(member, others)), None)


def _has_counterpart(member: DebugMember, others: list[DebugMember]) -> bool:
    """Return whether another struct has the same bytes under another name, or as a block."""
    end = member.offset + member.bits
    overlapping = [
        other
        for other in others
        if other.offset < end and member.offset < other.offset + other.bits
    ]
    if not overlapping:
        return not member.bits or member.type.length is not None
    is_block = any(
        part.type.length is not None or part.type.kind == "struct"
        for part in (member, *overlapping)
    )
    return is_block or _shape(member) in map(_shape, overlapping)


def _in_words(member: DebugMember, other: DebugMember | None, name: str) -> str:
    is_in_bits = _is_bit_field(member)
    place = f"bit {member.offset}" if is_in_bits else f"offset {member.offset // 8}"
    if other is None or other.offset != member.offset:
        return f"has {name} at {place}"
    size = count(member.bits, "bit") if is_in_bits else count(member.bits // 8, "byte")
    return f"has {name} as {clip(member.type.name, 60)} ({size})"
