"""Finds the structs that two modules define differently, and that pass between them.

Each struct gives one conflict, however many modules and calls share it. Debug info is the best
evidence. Without it, the IR's named types do, where both sides use one pointer as that type.
"""

import os
import re
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from dllint.base.graphs import reachable
from dllint.base.wording import clip, count
from dllint.ir.body import with_parts
from dllint.ir.debug_types import DebugType, DebugTypes
from dllint.memory.accesses import Site
from dllint.memory.fields import FlatStruct, flatten
from dllint.memory.link.crossings import shared_structs
from dllint.memory.link.described import (
    Described,
    are_spaced_apart,
    described,
    first_difference,
    points_to,
)
from dllint.memory.link.fingerprints import described_structs, named_structs, pointed_numbers
from dllint.memory.link.pairs import Pairs
from dllint.memory.link.summary import Module
from dllint.syntax import values as v

Key = TypeVar("Key", bound=Hashable)
_STANDARD_LIBRARY = ("std::", "__gnu_cxx::")


class ConflictSide(NamedTuple):
    """One definition of a struct, with the files that have it."""

    flat: FlatStruct
    words: str  # what it has where the two part, such as "has name at offset 8"
    site: Site
    paths: list[str]
    declared_at: str = ""  # a file and a line in the source


class Conflict(NamedTuple):
    """Two definitions of one struct. Fewer modules have the `odd` one."""

    name: str
    odd: ConflictSide
    usual: ConflictSide
    nested: frozenset[str]  # the structs that it holds by value, if it has the same members in both
    crossing: tuple[Site, str] | None = None  # a use of a symbol that passes it, and that symbol


def source_name(name: str) -> str:
    """Return a struct's name without what clang puts before it in the IR, or after a base class."""
    return re.sub(r"^(?:struct|class|union)\.|\.base$", "", name)


def struct_conflicts(pairs: Pairs) -> dict[str, Conflict]:
    """Return the conflicts by the structs' names, those that others explain included."""
    found = {conflict.name: conflict for conflict in reversed([*_of_one_header(pairs)])}
    for search in (_of_signatures, _of_named_types):
        for conflict in search(pairs, found):
            found.setdefault(conflict.name, conflict)
    return found


def _contested(
    tables: Iterable[tuple[Module, dict[Key, int]]],
) -> dict[Key, list[list[Module]]]:
    """Return the modules of each variant, the most usual first, for each key that has several."""
    variants: dict[Key, dict[int, list[Module]]] = {}
    for module, table in tables:
        for key, fingerprint in table.items():
            variants.setdefault(key, {}).setdefault(fingerprint, []).append(module)
    # Of two as usual, the one that defines more functions is likelier to own the struct.
    return {
        key: sorted(groups.values(), key=lambda group: (-len(group), -_weight(group)))
        for key, groups in variants.items()
        if len(groups) > 1
    }


def _weight(group: list[Module]) -> int:
    return sum(len(module.functions) + len(module.globals) - len(module.calls) for module in group)


def _paths(group: Iterable[Module]) -> list[str]:
    return [*dict.fromkeys(module.site.path or "" for module in group)]


def _from_debug_info(
    odd: Described, usual: Described, odd_paths: list[str], usual_paths: list[str]
) -> Conflict | None:
    """Return the conflict between two described structs, or None if their layouts agree."""
    if odd.struct.name == usual.struct.name:
        words = first_difference(odd, usual)
    else:  # Either may be a prefix of the other, or a block that stands for it.
        offset = odd.scalars.first_missing(usual.scalars, 0, usual.scalars.size)
        words = None if offset is None else (odd.scalars.at(offset), usual.scalars.at(offset))
    if words is None:
        return None
    sides = (
        ConflictSide(side.drawn, text, side.site, paths, _place(side))
        for side, text, paths in zip((odd, usual), words, (odd_paths, usual_paths), strict=True)
    )
    names = [[member.name for member in side.members] for side in (odd, usual)]
    is_alike = names[0] == names[1] or odd.struct.is_declared or usual.struct.is_declared
    nested = odd.nested | usual.nested if is_alike else frozenset()
    return Conflict(odd.struct.name, next(sides), next(sides), nested)


def _place(side: Described) -> str:
    file, line, _ = side.struct.place
    path = os.path.normpath(file).removeprefix(os.path.join(os.getcwd(), ""))
    return f"{clip(path, 200)}:{line}" if file else ""


def _of_one_header(pairs: Pairs) -> Iterator[Conflict]:
    """Yield the conflicts between structs of one name, from headers of one name.

    Modules that exchange nothing but numbers cannot share a struct, and are left alone.
    """
    contested = _contested(_described_tables(pairs.modules))
    for key, groups in contested.items():
        for group in groups:  # The first stands for the others, so it should know the members.
            group.sort(key=lambda module: not module.fingerprints.described[key][1])
    wanted: dict[Site, list[tuple[str, str]]] = {}
    for key, groups in contested.items():
        for group in groups:
            wanted.setdefault(group[0].site, []).append(key)
    details: dict[tuple[Site, tuple[str, str]], Described] = {}
    for module in (module for module in pairs.modules if module.site in wanted):
        code = pairs.open(module)
        numbers = described_structs(code.body.debug_types)
        details |= {
            (module.site, key): described(numbers[key], code) for key in wanted[module.site]
        }
    exchanging, exposed = _exchanging_pointers(pairs), _Exposed(pairs)
    for key, (usual, *others) in contested.items():
        for odd in others:
            ours, theirs = details[odd[0].site, key], details[usual[0].site, key]
            if not (conflict := _from_debug_info(ours, theirs, _paths(odd), _paths(usual))):
                continue
            if not all(
                any(module.site in exchanging for module in group) for group in (odd, usual)
            ):
                continue
            # Two files of one name may be unrelated, so then the struct must be seen to pass.
            is_one_file = (
                conflict.odd.declared_at.rpartition(":")[0]
                == conflict.usual.declared_at.rpartition(":")[0]
            )
            if is_one_file or any(key[0] in exposed.by(module) for module in (*odd, *usual)):
                yield conflict


def _described_tables(modules: list[Module]) -> Iterator[tuple[Module, dict[tuple[str, str], int]]]:
    """Yield each module's fingerprints. One that knows only a size agrees with any of that size."""
    by_size = {
        (key, bits): number
        for module in modules
        for key, (bits, number) in module.fingerprints.described.items()
        if number
    }
    for module in modules:
        listed = module.fingerprints.described.items()
        yield (
            module,
            {key: number or by_size.get((key, bits), bits) for key, (bits, number) in listed},
        )


def _exchanging_pointers(pairs: Pairs) -> set[Site]:
    """Return the modules that share a global, or pass anything but plain numbers in a call."""
    found = {module.site for link in pairs.globals for module in (link.user, link.owner)}
    for link in pairs.links:
        values = [
            value
            for prototype in (*link.call.prototypes, *link.definition.prototypes)
            for value in (*prototype.arguments, prototype.result)
            if value
        ]
        has_struct = link.call.symbol in link.callee.fingerprints.signatures
        if has_struct or any(
            scalar.kind == "pointer" for value in values for scalar in value.scalars
        ):
            found |= {link.caller.site, link.callee.site}
    return found


class _Exposed:
    """The structs that the types of each module's shared symbols lead to."""

    def __init__(self, pairs: Pairs) -> None:
        self._pairs, self._known = pairs, dict[Site, set[str]]()
        self._shared = {link.call.symbol for link in pairs.links}
        self._shared |= {link.symbol for link in pairs.globals}

    def by(self, module: Module) -> set[str]:
        if module.site not in self._known:
            debug = self._pairs.open(module).body.debug_types
            symbols = self._shared & {
                *module.symbols.strong,
                *module.symbols.weak,
                *module.symbols.needed,
            }
            types = (type_ for symbol in symbols for type_ in debug.types_of(symbol) if type_)
            numbers = reachable(_structs_in(types), lambda number: _held(number, debug))
            self._known[module.site] = {debug.struct(number).name for number in numbers}
        return self._known[module.site]


def _structs_in(types: Iterable[DebugType]) -> Iterator[int]:
    return (type_.struct for type_ in types if type_.struct is not None)


def _held(number: int, debug: DebugTypes) -> Iterator[int]:
    return _structs_in(member.type for member in debug.struct(number).members)


def _of_signatures(pairs: Pairs, known: dict[str, Conflict]) -> Iterator[Conflict]:
    """Yield the conflicts between the types that two modules give one symbol."""
    uses = [(link.call.symbol, link.caller, link.callee, link.call.site) for link in pairs.links]
    uses += [
        (shared.symbol, shared.user, shared.owner, shared.declared.object.site)
        for shared in pairs.globals
    ]
    tried = set()
    for symbol, user, owner, site in uses:
        ours, theirs = (module.fingerprints.signatures.get(symbol, ()) for module in (user, owner))
        for at, pair in enumerate(
            zip(ours, theirs, strict=True) if len(ours) == len(theirs) else ()
        ):
            if not all(pair) or pair[0] == pair[1] or pair in tried:
                continue
            tried.add(pair)
            sides, pointees = [], list[DebugType]()
            for code in map(pairs.open, (user, owner)):
                types = [*filter(None, code.body.debug_types.types_of(symbol)[at : at + 1])]
                sides += [described(number, code) for number in _structs_in(types)]
                pointees += filter(None, map(pointed_numbers, types))
            if len(pointees) == 2 and are_spaced_apart(*pointees):
                yield _of_pointees(symbol, at, site, (user, pointees[0]), (owner, pointees[1]))
            if len(sides) == 2 and all(side.struct.name not in known for side in sides):
                conflict = _from_debug_info(sides[0], sides[1], _paths([user]), _paths([owner]))
                yield from [conflict._replace(crossing=(site, symbol))] if conflict else ()


def _of_pointees(
    symbol: str, position: int, use: Site, *sides: tuple[Module, DebugType]
) -> Conflict:
    """Return the conflict over what a pointer leads to, given its position in a symbol's types."""
    owner = sides[1][0]
    definition, whole = owner.functions.get(symbol), owner.globals.get(symbol)
    home = definition.site if definition else whole.object.site if whole else owner.site
    label = clip(f"@{symbol}")
    part = f"argument {position - 1}" if position else "the result"
    odd, usual = (
        ConflictSide(FlatStruct("", "", 0, ()), points_to(pointee), site, _paths([module]))
        for (module, pointee), site in zip(sides, (use, home), strict=True)
    )
    return Conflict(f"{part} of {label}" if definition else label, odd, usual, frozenset())


def _of_named_types(pairs: Pairs, known: dict[str, Conflict]) -> Iterator[Conflict]:
    """Yield the conflicts between IR types of one name that both sides use one pointer as."""
    contested = _contested((module, module.fingerprints.named) for module in pairs.modules)
    names = {module.site: _described_names(module) for module in pairs.modules}
    in_debug_info = _contested((module, names[module.site]) for module in pairs.modules)
    keys = {key for module in pairs.modules for key in module.fingerprints.described}
    templates = {name.partition("<")[0] for name, _ in keys if "<" in name}

    def is_settled(name: str, groups: list[list[Module]]) -> bool:
        """Return whether it is known already, or is a template, whose instances share its name."""
        is_described = all(name in names[module.site] for group in groups for module in group)
        is_template = name.partition("<")[0] in templates or name.startswith(_STANDARD_LIBRARY)
        return name in known or is_template or (is_described and name not in in_debug_info)

    doubtful = {
        name: groups
        for name, groups in contested.items()
        if not is_settled(source_name(name), groups)
    }
    for name, (user, owner, crossing) in shared_structs(pairs, doubtful).items():
        groups = [
            group
            for group in doubtful[name]
            if any(module is user or module is owner for module in group)
        ]
        usual, odd = (
            (user if any(module is user for module in group) else owner) for group in groups
        )
        if conflict := _from_ir(name, pairs, odd, usual, _paths(groups[1]), _paths(groups[0])):
            yield conflict._replace(crossing=crossing)


def _described_names(module: Module) -> dict[str, int]:
    return {
        name: number for (name, _), (_, number) in module.fingerprints.described.items() if number
    }


def _from_ir(
    name: str,
    pairs: Pairs,
    odd: Module,
    usual: Module,
    odd_paths: list[str],
    usual_paths: list[str],
) -> Conflict | None:
    """Return the conflict between two modules' IR types of one name, if their layouts differ."""
    codes = [pairs.open(odd), pairs.open(usual)]
    with_names = [
        described(number, code)
        for code in codes
        for (own, _), number in [*described_structs(code.body.debug_types).items()]
        if own == source_name(name) and not code.body.debug_types.struct(number).is_declared
    ]
    if len(with_names) == 2 and with_names[0].site.path != with_names[1].site.path:
        if _are_unrelated(*with_names):
            return None
        return _from_debug_info(with_names[0], with_names[1], odd_paths, usual_paths)
    structs = [named_structs(code)[name] for code in codes]
    ours, theirs = (
        flatten(struct, code.sizes) for struct, code in zip(structs, codes, strict=True)
    )
    if not (ours and theirs and (words := _parting(ours, theirs))):
        return None
    sites = [
        code.at(code.body.structs[struct]) for struct, code in zip(structs, codes, strict=True)
    ]
    parts = with_parts([(structs[0], None)])
    nested = {
        source_name(part.name) for part in parts if isinstance(part, v.StructType) and part.name
    }
    is_alike = len(structs[0].members or ()) == len(structs[1].members or ())
    return Conflict(
        source_name(name),
        ConflictSide(ours, words[0], sites[0], odd_paths),
        ConflictSide(theirs, words[1], sites[1], usual_paths),
        frozenset(nested - {source_name(name)} if is_alike else ()),
    )


def _are_unrelated(first: Described, second: Described) -> bool:
    """Return whether two structs share only their name, as an allocator's `node` and its user's."""
    names = {member.name for member in first.members}
    is_one_file = first.struct.place.file == second.struct.place.file
    return not is_one_file and names.isdisjoint(member.name for member in second.members)


def _parting(ours: FlatStruct, theirs: FlatStruct) -> tuple[str, str] | None:
    """Return what each of two structs has at the first offset where they differ, in words."""
    common = min(ours.size, theirs.size)
    offsets = ours.first_missing(theirs, 0, common), theirs.first_missing(ours, 0, common)
    if (offset := min((at for at in offsets if at is not None), default=None)) is not None:
        return ours.at(offset), theirs.at(offset)
    smaller, larger = sorted((ours, theirs), key=lambda flat: flat.size)
    # An opaque block may stand for any struct that fits in it.
    is_block = len(larger.fields) == 1 and not larger.scalars and len(smaller.scalars) > 1
    if smaller.size == larger.size or is_block:
        return None
    return f"is {count(ours.size, 'byte')}", f"is {theirs.size}"
