"""How MLIR folds nested specs into one, with its quirks and crashes.

The original is `DataLayoutSpecAttr::combineWith` in mlir/lib/Dialect/DLTI/DLTI.cpp, with each
type's `areCompatible` in LLVMTypes.cpp and PtrTypes.cpp.
"""

from collections.abc import Hashable, Iterator
from enum import Enum
from typing import Generic, NamedTuple, TypeVar

from dllint.facts import releases
from dllint.facts.dlti import DL_SPEC
from dllint.layout.sizes.mlir_model import DEFAULT_SPACE
from dllint.schemas.entries import Numbers, is_sound, numbers
from dllint.syntax import values as v
from dllint.syntax.tables import Entry, Table

S = TypeVar("S")  # a scope, of which combining needs to know nothing


class Placed(NamedTuple, Generic[S]):
    """An entry, with the scope whose spec has it."""

    entry: Entry
    scope: S


class Cause(Enum):
    """Why an inner entry does not combine with an outer one."""

    OTHER_VALUE = "a string key has another value"
    STRUCT_ALIGNMENT = "the inner struct alignment does not divide the outer"
    CIR_POINTER = "the inner ClangIR pointer has another size, or a stricter alignment"
    OTHER_POINTER = "the inner !llvm.ptr has another size, or a stricter alignment"
    POINTER_QUIRK = "a new address space is compared with constants"
    PTR_RESTATED = "a !ptr.ptr space is listed outside"
    SAME_CLASS = "both have entries for one class of built-in types"
    POINTER_RESTATED = "an !llvm.ptr space is listed outside"
    ZERO_DIVISOR = "the inner ABI alignment is 0"


CRASHES = (Cause.SAME_CLASS, Cause.POINTER_RESTATED, Cause.ZERO_DIVISOR)


class Clash(NamedTuple, Generic[S]):
    """An inner entry and the outer one with which it does not combine."""

    cause: Cause
    inner: Entry
    outer: Placed[S]


class Combination(NamedTuple, Generic[S]):
    """The entries in force in a scope, once its spec is folded into those around it."""

    entries: dict[v.Value, Placed[S]]  # past a clash, the outer entry stands
    named: list[Placed[S]]  # those with string keys
    clashes: list[Clash[S]]  # of this scope's own entries
    foreign: S | None  # the nearest scope, this one included, with a declared kind of spec
    is_broken: bool  # this scope or one around it does not combine

    @classmethod
    def empty(cls) -> "Combination[S]":
        return cls({}, [], [], None, False)


def type_class(key: v.Value) -> Hashable:
    """Return the class by which MLIR groups a type's entries.

    All integers are one class, and each float type is its own.
    """
    match key:
        case v.FloatType():
            return key
        case v.OpaqueType(name) | v.CirType(name) | v.DeclaredPointerType(name):
            return type(key), name
    return type(key)


def surely_combines(key: v.Value, value: v.Value, other: Entry) -> bool:
    """Return whether an entry can stand around or inside another, in every release."""
    if isinstance(key, v.StringAttr):
        return key is not other.key or value is other.value
    return type_class(key) != type_class(other.key)


def combine(outer: Combination[S], spec: Table | None, scope: S, release: int) -> Combination[S]:
    """Fold a scope's own spec into the combination of the scopes around it."""
    if not spec:
        return outer._replace(clashes=[])
    is_stock = spec.name == DL_SPEC
    # Faulty entries have findings of their own, and no meaning to compare.
    own: dict[v.Value, Entry] = {}
    for entry in spec.entries:
        if is_sound(entry.key, entry.value):
            own.setdefault(entry.key, entry)
    entries, clashes = dict(outer.entries), []
    if outer.entries:
        clashes = list(_clashes(own, outer.entries, is_stock, release))
    if any(isinstance(key, v.StructType) for key in own):
        entries = {
            key: placed for key, placed in entries.items() if type_class(key) is not v.StructType
        }
    for key, entry in own.items():
        if key not in entries or (entry.name is None and not clashes):
            entries[key] = Placed(entry, scope)
    named = [placed for placed in entries.values() if placed.entry.name is not None]
    is_broken = outer.is_broken or bool(clashes) or (is_stock and outer.foreign is not None)
    return Combination(entries, named, clashes, outer.foreign if is_stock else scope, is_broken)


def _clashes(
    own: dict[v.Value, Entry], outer: dict[v.Value, Placed[S]], is_stock: bool, release: int
) -> Iterator[Clash[S]]:
    """Yield each of a scope's own entries that does not combine with those around it."""
    first_outer: dict[Hashable, Placed[S]] = {}
    for key, placed in outer.items():
        first_outer.setdefault(type_class(key), placed)
    classes: dict[Hashable, list[Entry]] = {}
    for key, entry in own.items():
        if entry.name is None:
            classes.setdefault(type_class(key), []).append(entry)
        elif key in outer and outer[key].entry.value is not entry.value:
            yield Clash(Cause.OTHER_VALUE, entry, outer[key])
    # String keys are merged first, so the default space may come from either side.
    space = outer[DEFAULT_SPACE].entry if DEFAULT_SPACE in outer else own.get(DEFAULT_SPACE)
    default_ptr = v.PtrType(space.value if space else None)
    # A declared spec combines its type entries in its own C++, of which dllint knows nothing.
    for kind, entries in classes.items() if is_stock else ():
        if kind in first_outer and (
            clash := _class_clash(entries, outer, first_outer[kind], default_ptr, release)
        ):
            yield clash


def _class_clash(
    entries: list[Entry],
    outer: dict[v.Value, Placed[S]],
    first: Placed[S],
    default_ptr: v.Value,
    release: int,
) -> Clash[S] | None:
    """Return the first clash within one class of types, which is the one that MLIR meets."""
    if isinstance(first.entry.key, v.IntegerType | v.FloatType | v.IndexType):
        entry = next((entry for entry in entries if entry.key in outer), entries[0])
        return Clash(Cause.SAME_CLASS, entry, outer.get(entry.key, first))
    for entry in entries:
        stated, same = numbers(entry.key, entry.value), outer.get(entry.key)
        if stated is None or isinstance(entry.key, v.DeclaredPointerType):  # it has its own C++
            continue
        if isinstance(entry.key, v.StructType):
            cause, other = _divisor_cause(stated, first, Cause.STRUCT_ALIGNMENT), first
        elif isinstance(entry.key, v.CirType):
            other = same or first
            cause = _divisor_cause(stated, other, Cause.CIR_POINTER)
        elif isinstance(entry.key, v.PointerType):
            other = same or first
            cause = _restated_cause(stated, same, release) if same else _new_space_cause(stated)
        else:
            listed = same or outer.get(default_ptr)
            cause, other = (
                Cause.PTR_RESTATED if listed else _new_space_cause(stated),
                listed or first,
            )
        if cause:
            return Clash(cause, entry, other)
    return None


def _restated_cause(inner: Numbers, outer: Placed[S], release: int) -> Cause | None:
    if release not in releases.COMPARES_NESTED_POINTERS:
        return Cause.POINTER_RESTATED
    return _divisor_cause(inner, outer, Cause.OTHER_POINTER)


def _divisor_cause(inner: Numbers, outer: Placed[S], cause: Cause) -> Cause | None:
    """Return `cause` unless the sizes agree and the inner alignment divides the outer."""
    old = numbers(outer.entry.key, outer.entry.value)
    assert old
    if old.size != inner.size:
        return cause
    if inner.abi == 0:
        return None if cause is Cause.CIR_POINTER else Cause.ZERO_DIVISOR
    old_abi, new_abi = old.abi % 2**64, inner.abi % 2**64
    return cause if old_abi < new_abi or old_abi % new_abi else None


def _new_space_cause(inner: Numbers) -> Cause | None:
    """Return why a pointer in an address space that no outer spec lists is refused, if it is.

    MLIR compares it with its default size of 64 bits, and takes its default alignment of 8 bytes
    for 8 bits.
    """
    if inner.size != 64:
        return Cause.POINTER_QUIRK
    if inner.abi == 0:
        return Cause.ZERO_DIVISOR
    return None if inner.abi in (1, 2, 4, 8) else Cause.POINTER_QUIRK
