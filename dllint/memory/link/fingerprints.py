"""Reduces each struct of a module to a number, so that its summary stays small."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from dllint.ir.body import parts_of
from dllint.ir.debug_types import DebugMember, DebugStruct, DebugType, DebugTypes
from dllint.memory.fields import unnumbered
from dllint.memory.link.code import ModuleCode
from dllint.memory.link.summary import Fingerprints
from dllint.syntax import values as v

_DEEPEST_NAMELESS = 16
_MOST_MEMBERS = 4096


def fingerprints(code: ModuleCode, symbols: Iterable[str]) -> Fingerprints:
    """Return the fingerprints of a module's structs, and of those in the types of some symbols."""
    debug = code.body.debug_types

    def of_pointee(type_: DebugType | None) -> int:
        numbers = type_ and pointed_numbers(type_)
        return hash((numbers.bits, numbers.length or 0)) if numbers else 0

    @cache
    def of_described(number: int | None) -> int:
        struct = None if number is None else debug.struct(number)
        if not (struct and struct.bits) or struct.is_declared:
            return 0
        members = (
            (
                plain_name(member),
                member.offset,
                member.bits,
                member.type.kind == "float",
                of_pointee(member.type),
            )
            for member in own_members(struct, debug)
        )
        return hash((struct.bits, *members))

    @cache
    def of_type(type_: v.Value) -> int:
        size = code.sizes.of(type_)
        parts = map(of_type, parts_of(type_))
        return hash((size.stride or 0, isinstance(type_, v.FloatType), *size.offsets, *parts))

    described = {
        key: (debug.struct(number).bits, of_described(number))
        for key, number in described_structs(debug).items()
    }
    signatures = {
        code.linked_name(symbol): numbers
        for symbol in (symbols if debug.exists else ())
        if any(
            numbers := tuple(
                of_described(_struct_in(type_)) or of_pointee(type_)
                for type_ in debug.types_of(symbol)
            )
        )
    }
    named = {name: of_type(struct) for name, struct in named_structs(code).items()}
    return Fingerprints(named, described, signatures)


def _struct_in(type_: DebugType | None) -> int | None:
    return type_.struct if type_ else None


def pointed_numbers(type_: DebugType) -> DebugType | None:
    """Return the type that a pointer points to, if that is an integer, a float or an array of them.

    It is None for a pointer to bytes, since those may stand for any data.
    """
    pointee = type_.pointee if type_.kind == "pointer" else None
    is_number = pointee and pointee.kind in ("integer", "float") and pointee.bits > 8
    return pointee if is_number else None


def named_structs(code: ModuleCode) -> dict[str, v.StructType]:
    """Return the IR's structs whose sizes are certain, by the names that only one of them has.

    Clang numbers the structs of one name, such as the instances of a template, in each module anew.
    """
    named = {struct.name: struct for struct in code.body.structs if struct.name}
    numbered = {unnumbered(name) for name in named if name != unnumbered(name)}
    return {
        name: struct
        for name, struct in named.items()
        if unnumbered(name) not in numbered and not re.search(r"\banon\b|anonymous namespace", name)
        if code.sizes.of(struct).stride and None not in code.sizes.of(struct).offsets
    }


def described_structs(debug: DebugTypes) -> dict[tuple[str, str], int]:
    """Return the id of each struct that other modules could know, by its name and file's name.

    The folder is left out, since a stale header is often a copy in another one.
    """
    found: dict[tuple[str, str], list[int]] = {}
    for number in debug.structs():
        struct = debug.struct(number)
        if struct.name and struct.bits and not struct.is_private:
            file = struct.place.file.replace("\\", "/").rpartition("/")[2]
            found.setdefault((struct.name, file), []).append(number)
    return {key: numbers[0] for key, numbers in found.items() if len(numbers) == 1}


def own_members(struct: DebugStruct, debug: DebugTypes) -> list[DebugMember]:
    """Return a struct's members, with those of each nameless struct or union in its place."""

    def expanded(outer: DebugStruct, start: int, path: str, depth: int) -> Iterator[DebugMember]:
        for member in outer.members:
            type_, name = member.type, ".".join(filter(None, [path, member.name]))
            is_inline = type_.kind == "struct" and type_.length is None and type_.struct is not None
            inner = debug.struct(type_.struct or 0) if is_inline else None
            if inner and not inner.name and depth < _DEEPEST_NAMELESS:
                yield from expanded(inner, start + member.offset, name, depth + 1)
            else:
                yield member._replace(name=name, offset=start + member.offset)

    members = zip(expanded(struct, 0, "", 0), range(_MOST_MEMBERS), strict=False)
    return [member for member, _ in members]


def plain_name(member: DebugMember) -> str:
    """Return a member's name without the underscores by which a C library hides it on request."""
    return member.name.lstrip("_")
