"""The modules that are linked together, and what they disagree on. The link rules start here."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from dllint.base.graphs import post_order
from dllint.base.skipping import LinkAccount
from dllint.memory.accesses import PlacedAccess, Site
from dllint.memory.callees import strongest
from dllint.memory.fields import FlatStruct
from dllint.memory.link.code import ModuleCode
from dllint.memory.link.conflicts import Conflict, source_name, struct_conflicts
from dllint.memory.link.descriptors import DescriptorFault, descriptor_faults
from dllint.memory.link.pairs import GlobalLink, Link, Pairs
from dllint.memory.link.summary import Module, Parameter, Passed, Struct, Use
from dllint.syntax import values as v

_CLANG_PREFIXES = ("struct.", "class.")
_ParameterKey = tuple[str, int]  # a function's symbol, and the number of a parameter


class PassedMismatch(NamedTuple):
    """An object that is passed to a callee which has other fields there."""

    link: Link
    argument: Passed
    given: Struct
    seen: FlatStruct  # the object from where the pointer points
    offset: int
    expected: Struct | Use  # only an access, where the callee's types are optimised away


class Program:
    """One program. Each of its answers is worked out when a rule first asks for it."""

    def __init__(
        self,
        modules: Iterable[Module],
        named: Collection[str],
        open: Callable[[Module], ModuleCode],
    ) -> None:
        """`named` are the files that the user asked about, and `open` reads a module again."""
        self.modules, self.named = sorted(modules, key=lambda module: module.site), named
        self.account = LinkAccount()
        self.account.programs, self.account.modules = 1, len(self.modules)
        self.pairs = Pairs(self.modules, open, self.account)
        self._uses: dict[_ParameterKey, list[Use]] = {}
        for bits in sorted({module.assumed_index or 0 for module in self.modules} - {0}):
            self.account.remark(f"assumed that lowering follows the spec's {bits}-bit index")

    @cached_property
    def _conflicts(self) -> dict[str, Conflict]:
        return struct_conflicts(self.pairs)

    @property
    def conflicts(self) -> list[Conflict]:
        """The structs that modules define differently, less those that only hold such a struct."""
        found = self._conflicts
        calls = self._calls_with_conflicts() if found else {}
        return [
            conflict._replace(crossing=calls.get(name) or conflict.crossing)
            for name, conflict in found.items()
            if conflict.nested.isdisjoint(found)
        ]

    def _calls_with_conflicts(self) -> dict[str, tuple[Site, str]]:
        """Return the first call that passes an object of each such struct to the other side."""
        calls: dict[str, tuple[Site, str]] = {}
        for link in self.pairs.links:
            for argument in link.call.arguments:
                name = source_name(argument.struct.flat.name or "") if argument.struct else ""
                conflict = self._conflicts.get(name)
                paths = link.caller.site.path, link.callee.site.path
                if conflict and sum(path in conflict.odd.paths for path in paths) == 1:
                    calls.setdefault(name, (argument.site, link.call.symbol))
        return calls

    def is_in_conflict(self, *structs: FlatStruct | None) -> bool:
        """Return whether one of the `conflicts` explains what is wrong with one of some structs."""
        return any(flat and source_name(flat.name or "") in self._conflicts for flat in structs)

    @cached_property
    def descriptor_faults(self) -> list[DescriptorFault]:
        """The structs that stand for a memref's descriptor and differ from it."""
        return [*descriptor_faults(self.pairs)]

    @cached_property
    def _arguments(self) -> list[tuple[Link, Passed, int, PassedMismatch | None]]:
        """Each known object that a call passes, with the number of the callee's parameter."""
        found = []
        for link in self.pairs.links:
            kernel = link.definition.kernel or link.call.kernel
            for argument in link.call.arguments if not link.comparison.fault else ():
                number = link.comparison.pointers.get(argument.number, -1)
                parameter = link.definition.parameters.get(number)
                if not parameter or (kernel and number in kernel.pointees):
                    continue
                structs = (
                    struct.flat for struct in (argument.struct, *parameter.structs) if struct
                )
                if not self.is_in_conflict(*structs):
                    found.append((link, argument, number, _mismatch(link, argument, parameter)))
        return found

    @property
    def passed_mismatches(self) -> list[PassedMismatch]:
        """The objects that differ from what a callee uses, where no common name ties the two."""
        return [mismatch for *_, mismatch in self._arguments if mismatch]

    @cached_property
    def accesses(self) -> list[PlacedAccess]:
        """The faulty accesses that no branch guards, less those that another finding explains."""
        found = [
            PlacedAccess(
                argument.object,
                argument.offset + offset,
                claim,
                argument.site,
                argument.through or link.label,
                site,
            )
            for link, argument, number, mismatch in self._arguments
            if not (mismatch or argument.is_guarded)
            for offset, claim, site in self._uses_of((link.call.symbol, number))
        ]
        found += [
            PlacedAccess(link.defined.object, *use)
            for link in self.pairs.globals
            for use in link.uses
            if _is_faulty(PlacedAccess(link.declared.object, *use))
            or not (global_excess(link) or self.is_in_conflict(link.declared.flat))
        ]
        return [*filter(_is_faulty, found)]

    def _uses_of(self, key: _ParameterKey) -> list[Use]:
        """Return the accesses of a parameter, with those in each module that it is handed on to."""
        for ready in post_order(
            key, lambda parameter: [onward for onward, _ in self._onward(parameter)], self._uses
        ):
            uses = [*self._parameter(ready).uses]
            for onward, offset in self._onward(ready):
                uses += [
                    use._replace(offset=use.offset + offset) for use in self._uses.get(onward, ())
                ]
            self._uses[ready] = strongest(uses)
        return self._uses[key]

    def _parameter(self, key: _ParameterKey) -> Parameter:
        return self.pairs.definers[key[0]].functions[key[0]].parameters.get(key[1], Parameter())

    def _onward(self, key: _ParameterKey) -> Iterator[tuple[_ParameterKey, int]]:
        """Yield each parameter in a third module that a parameter goes to, with the offset."""
        site = self.pairs.definers[key[0]].site
        for call, number, offset in self._parameter(key).handed_on:
            link = self._links_by_call.get((site, call))
            if link and not link.comparison.fault and number in link.comparison.pointers:
                yield (link.call.symbol, link.comparison.pointers[number]), offset

    @cached_property
    def _links_by_call(self) -> dict[tuple[Site, int], Link]:
        return {(link.caller.site, link.number): link for link in self.pairs.links}


def _is_faulty(access: PlacedAccess) -> bool:
    return access.is_out_of_bounds or access.is_misaligned


def global_excess(link: GlobalLink) -> list[str]:
    """Return the properties in which a declaration promises what its definition does not keep."""
    here, there = link.declared.object.storage, link.defined.object.storage
    # The linker gives a common symbol the largest alignment that any module asks for.
    names = (
        ("size",) if link.declared.is_common and link.defined.is_common else ("size", "alignment")
    )
    larger = [
        name
        for name in names
        if getattr(there, name) and (getattr(here, name) or 0) > getattr(there, name)
    ]
    return larger + ["space"] * (link.declared.space != link.defined.space)


def global_misread(link: GlobalLink) -> int | None:
    """Return the first offset at which a global's declaration has another scalar than it has."""
    declared, defined = link.declared.flat, link.defined.flat
    if not (declared and defined and declared.fields and defined.fields):
        return None
    # Bytes may stand for anything, but a lone pointer to them is C's `char *` for `char []`.
    is_pointer = [field.type for field in declared.fields] == [v.POINTER]
    whole = defined.fields[0].type if len(defined.fields) == 1 else None
    if is_pointer and isinstance(whole, v.ArrayType) and whole.element is not v.POINTER:
        return 0 if defined.size != declared.size else None
    offset = defined.first_missing(declared, 0, declared.size)
    # A pointer may be kept as a number, but in an object of another size a field has moved.
    is_moved = offset is None and defined.size != declared.size and declared.name
    return declared.first_pointer_for_number(defined) if is_moved else offset


def _mismatch(link: Link, argument: Passed, parameter: Parameter) -> PassedMismatch | None:
    """Compare an object with the structs and the accesses of the callee that it is passed to."""
    if (given := argument.struct) is None or argument.is_guarded:  # A branch may test a tag.
        return None
    seen = given.flat.from_offset(argument.offset)
    for expected in parameter.structs:
        # In C, one struct that is used as another was cast on purpose.
        is_cast = all(
            (struct.flat.name or "").startswith(_CLANG_PREFIXES) for struct in (given, expected)
        )
        is_wrapper = min(len(given.flat.scalars), len(expected.flat.scalars)) < 2
        if is_cast or (is_wrapper and given.flat.name and expected.flat.name):
            continue
        if (offset := seen.first_missing(expected.flat, expected.used, expected.used)) is not None:
            return PassedMismatch(link, argument, given, seen, offset, expected)
    if parameter.structs:
        return None
    for use in parameter.uses:
        if use.claim.size and use.offset + use.claim.size - use.claim.padding > seen.size:
            return PassedMismatch(link, argument, given, seen, use.offset, use)
    for use in parameter.field_loads:
        if not seen.overlapping(use.offset, use.offset + (use.claim.size or seen.size)):
            return PassedMismatch(link, argument, given, seen, use.offset, use)
    return None
