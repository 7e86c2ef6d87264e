"""The modules that are linked together, and each use of a symbol with its definition."""

from collections.abc import Collection, Iterable
from functools import cached_property, partial
from typing import NamedTuple

from dllint.base.skipping import LinkAccount
from dllint.base.wording import clip
from dllint.memory.accesses import PlacedAccess
from dllint.memory.fields import FlatStruct
from dllint.memory.link.summary import (
    Call,
    Definition,
    Global,
    Module,
    Parameter,
    Passed,
    Struct,
    Use,
)
from dllint.memory.prototypes import Disagreement, Prototype, disagreement

_MOST_DEFINITIONS = 8  # more are those of unrelated programs, such as tests


class StructMismatch(NamedTuple):
    given: Struct
    seen: FlatStruct  # from where the pointer points
    offset: int
    expected: Struct | Use  # only an access, where the callee's types are optimised away


class Link(NamedTuple):
    """A call, and the definition that it reaches."""

    call: Call
    definition: Definition
    disagreement: Disagreement | None  # of their prototypes
    arguments: list[tuple[Passed, Parameter, StructMismatch | None]]  # if those agree

    @property
    def label(self) -> str:
        return clip(f"@{self.call.symbol}")


class Program:
    def __init__(self, modules: Iterable[Module], named: Collection[str] = ()) -> None:
        """`named` are the files that the user asked about."""
        self.modules, self.named = sorted(modules, key=lambda module: module.site), named
        self.account = LinkAccount()
        self.account.programs, self.account.modules = 1, len(self.modules)

    @cached_property
    def links(self) -> list[Link]:
        """Of several definitions, a call is taken to reach the one that fits it best."""
        definitions: dict[str, list[Definition]] = {}
        for module in self.modules:
            for symbol, definition in module.functions.items():
                definitions.setdefault(symbol, []).append(definition)
        chosen = {
            symbol: [each for each in found if not each.is_weak] or found
            for symbol, found in definitions.items()
            if len(found) <= _MOST_DEFINITIONS
        }
        links = [
            min((_link(call, each, module) for each in chosen[call.symbol]), key=_faults)
            for module in self.modules
            for call in module.calls
            if call.symbol in chosen
        ]
        self.account.compare("call", len(links))
        return links

    @cached_property
    def globals(self) -> list[tuple[Global, Global, list[Use]]]:
        """Each declaration, with the definition that fits it best, and its accesses."""
        definitions: dict[str, list[Global | None]] = {}
        for module in self.modules:
            for symbol, definition in module.globals.items():
                definitions.setdefault(symbol, []).append(definition)
        pairs = [
            (declared, min(filter(None, found), key=partial(_misfit, declared)), uses)
            for module in self.modules
            for symbol, (declared, uses) in module.declared_globals.items()
            if 0 < len(found := definitions.get(symbol, [])) <= _MOST_DEFINITIONS and all(found)
        ]
        self.account.compare("global", len(pairs))
        return pairs

    @cached_property
    def accesses(self) -> list[PlacedAccess]:
        """The faulty ones that no branch guards, less what a mismatch of declarations explains."""
        found = [
            PlacedAccess(
                argument.object, argument.offset + offset, claim, argument.site, link.label, site
            )
            for link in self.links
            for argument, parameter, mismatch in link.arguments
            if not (mismatch or argument.is_guarded)
            for offset, claim, site in parameter.uses
        ]
        found += [
            PlacedAccess(defined.object, *use)
            for declared, defined, uses in self.globals
            for use in uses
            if _is_faulty(PlacedAccess(declared.object, *use))
            or not global_excess(declared, defined)
        ]
        return [*filter(_is_faulty, found)]


def _link(call: Call, definition: Definition, caller: Module) -> Link:
    uses_stack = caller.architecture in ("i386", None)
    found = [
        disagreement(
            _less_lengths(call, called, defined),
            defined,
            uses_result=call.uses_result,
            uses_stack=uses_stack,
        )
        for called in call.prototypes
        for defined in definition.prototypes
    ]
    if found and all(found):
        return Link(call, definition, found[0], [])
    arguments = [
        (argument, parameter, struct_mismatch(argument, parameter))
        for argument in call.arguments
        if (parameter := definition.parameters.get(argument.number))
    ]
    return Link(call, definition, None, arguments)


def _faults(link: Link) -> tuple[bool, int, int]:
    mismatches = sum(bool(mismatch) for _, _, mismatch in link.arguments)
    return bool(link.disagreement), mismatches, len(link.arguments)


def _misfit(declared: Global, defined: Global) -> tuple[int, int]:
    return len(global_excess(declared, defined)), -(defined.object.storage.size or 0)


def _less_lengths(call: Call, called: Prototype, defined: Prototype) -> Prototype:
    """Fortran appends the length of each string, which a function in C is free to leave out."""
    own, surplus = (
        called.arguments[: len(defined.arguments)],
        called.arguments[len(defined.arguments) :],
    )
    is_fortran = call.symbol.endswith("_") and all(each.kind == "pointer" for each in own)
    are_lengths = len(surplus) <= len(own) and all(each.kind == "integer" for each in surplus)
    return called._replace(arguments=own) if is_fortran and are_lengths else called


def _is_faulty(access: PlacedAccess) -> bool:
    return access.is_out_of_bounds or access.is_misaligned


def global_excess(declared: Global, defined: Global) -> list[str]:
    """Return the properties in which a declaration promises what its definition does not keep."""
    here, there = declared.object.storage, defined.object.storage
    larger = [
        name
        for name in ("size", "alignment")
        if getattr(there, name) and (getattr(here, name) or 0) > getattr(there, name)
    ]
    return larger + ["space"] * (declared.space != defined.space)


def _may_be_cast(argument: Passed, given: Struct, expected: Struct) -> bool:
    """Between two named types there was one. It is fine after a test of a tag, from a block of
    storage, to a struct that wraps one value, or where C puts a new object in an old one."""
    names = given.flat.name or "", expected.flat.name or ""
    is_wrapper = min(len(given.flat.scalars), len(expected.flat.scalars)) < 2
    is_from_clang = all(each.startswith(("struct.", "class.")) for each in names)
    is_reused = is_from_clang and not expected.is_read and expected.used <= given.flat.size
    return all(names) and (argument.is_guarded or is_wrapper or is_reused)


def struct_mismatch(argument: Passed, parameter: Parameter) -> StructMismatch | None:
    if (given := argument.struct) is None:
        return None
    seen = given.flat.from_offset(argument.offset)
    for expected in parameter.structs:
        is_one_type = bool(seen.name and seen.name == expected.flat.name) or bool(given.in_c)
        if not is_one_type and _may_be_cast(argument, given, expected):
            continue
        # Past what it uses, a C++ class has virtual bases, which lie elsewhere in a derived one.
        compared = expected.flat.size if is_one_type else expected.used
        if (offset := seen.first_missing(expected.flat, expected.used, compared)) is not None:
            return StructMismatch(given, seen, offset, expected)
    if parameter.structs or argument.is_guarded:
        return None
    for use in parameter.uses:
        offset, claim = use.offset, use.claim
        if claim.size and offset + claim.size - claim.padding > seen.size:
            return StructMismatch(given, seen, offset, use)
    for use in parameter.field_loads:
        offset = use.offset
        if not seen.overlapping(offset, offset + (use.claim.size or seen.size)):
            return StructMismatch(given, seen, offset, use)
    return None
