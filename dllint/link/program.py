"""The modules that are linked together, and each use of a symbol with its definition."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from dllint.analysis.accesses import Access, Address, Object, PlacedAccess
from dllint.analysis.fields import FlatStruct
from dllint.analysis.memory_ops import Storage
from dllint.analysis.prototypes import Disagreement, disagreement
from dllint.base.wording import clip
from dllint.link.summary import Argument, Call, Definition, Module, Parameter, Struct, Use


class Link(NamedTuple):
    """A call, and the definition that it reaches."""

    call: Call
    definition: Definition
    disagreement: Disagreement | None  # of their prototypes

    @property
    def label(self) -> str:
        return clip(f"@{self.call.symbol}")


class StructMismatch(NamedTuple):
    given: Struct
    seen: FlatStruct  # from where the pointer points
    offset: int
    expected: Struct | Use  # only an access, where the callee's types are optimised away


class Program:
    def __init__(self, modules: Iterable[Module], named: Collection[str] = ()) -> None:
        """`named` are the files that the user asked about."""
        self.modules, self.named = sorted(modules, key=lambda module: module.site), named

    @cached_property
    def links(self) -> list[Link]:
        """A symbol with two strong definitions belongs to two programs, and is left alone."""
        definitions: dict[str, list[Definition]] = {}
        for module in self.modules:
            for symbol, definition in module.functions.items():
                definitions.setdefault(symbol, []).append(definition)
        chosen = {
            symbol: [each for each in found if not each.is_weak] or found
            for symbol, found in definitions.items()
        }
        return [
            Link(call, found[0], _disagreement(call, found[0], module))
            for module in self.modules
            for call in module.calls
            if len(found := chosen.get(call.symbol, [])) == 1
        ]

    def globals(self) -> Iterator[tuple[Object, Object, list[Use]]]:
        """Each declaration, with its definition and its accesses."""
        definitions: dict[str, Object | None] = {}
        for module in self.modules:
            for symbol, definition in module.globals.items():
                definitions[symbol] = None if symbol in definitions else definition
        for module in self.modules:
            for symbol, (declared, uses) in module.declared_globals.items():
                if defined := definitions.get(symbol):
                    yield declared, defined, uses

    @cached_property
    def arguments(self) -> list[tuple[Link, Argument, Parameter, StructMismatch | None]]:
        """Of the calls whose arguments arrive where they were meant to."""
        return [
            (link, argument, parameter, struct_mismatch(argument, parameter))
            for link in self.links
            if not link.disagreement
            for argument in link.call.arguments
            if (parameter := link.definition.parameters.get(argument.number))
        ]

    @cached_property
    def accesses(self) -> list[PlacedAccess]:
        """The faulty ones that no branch guards, less what a mismatch of declarations explains."""
        found = [
            PlacedAccess(made, argument.site, argument.object, link.label, site)
            for link, argument, parameter, mismatch in self.arguments
            if not (mismatch or argument.is_guarded)
            for access, site in parameter.uses
            if (made := _faulty_on(argument.object, argument.offset, access))
        ]
        return found + [
            PlacedAccess(made, site, defined)
            for declared, defined, uses in self.globals()
            for access, site in uses
            if (made := _faulty_on(defined, 0, access))
            and (_faulty_on(declared, 0, access) or not global_excess(declared, defined))
        ]


def _disagreement(call: Call, definition: Definition, caller: Module) -> Disagreement | None:
    uses_stack = caller.architecture in ("i386", None)
    found = [
        disagreement(called, defined, uses_result=call.uses_result, uses_stack=uses_stack)
        for called in call.prototypes
        for defined in definition.prototypes
    ]
    return found[0] if found and all(found) else None


def _faulty_on(whole: Object, offset: int, access: Access) -> Access | None:
    storage = Storage(None, whole.size, whole.alignment)
    made = Access(Address(storage, offset + access.address.offset, 0), access.claim, 0)
    return made if made.is_out_of_bounds or made.is_misaligned else None


def global_excess(declared: Object, defined: Object) -> list[str]:
    """The members of `Object` in which a declaration promises what its definition does not keep."""
    larger = [
        name
        for name in ("size", "alignment")
        if getattr(defined, name) and (getattr(declared, name) or 0) > getattr(defined, name)
    ]
    return larger + ["space"] * (declared.space != defined.space)


def struct_mismatch(argument: Argument, parameter: Parameter) -> StructMismatch | None:
    if (given := argument.struct) is None:
        return None
    seen = given.flat.from_offset(argument.offset)
    for expected in parameter.structs:
        is_one_type = bool(seen.name and seen.name == expected.flat.name) or bool(given.in_c)
        # Between two named types there was a cast, and a branch before it may have tested a tag.
        if argument.is_guarded and given.flat.name and expected.flat.name and not is_one_type:
            continue
        # Past what it uses, a C++ class has virtual bases, which lie elsewhere in a derived one.
        compared = expected.flat.size if is_one_type else expected.used
        if (offset := seen.first_missing(expected.flat, expected.used, compared)) is not None:
            return StructMismatch(given, seen, offset, expected)
    if parameter.structs or argument.is_guarded:
        return None
    for use in parameter.uses:
        offset, claim = use.access.address.offset, use.access.claim
        if claim.size and offset + claim.size - claim.padding > seen.size:
            return StructMismatch(given, seen, offset, use)
    for use in parameter.field_loads:
        offset = use.access.address.offset
        if not seen.overlapping(offset, offset + (use.access.claim.size or seen.size)):
            return StructMismatch(given, seen, offset, use)
    return None
