"""The accesses of a scope whose object and offset are certain. The `program` rules start here."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from dllint.base.source import decode
from dllint.base.wording import clip
from dllint.ir.functions import Function
from dllint.ir.names import CALLS, GLOBALS
from dllint.ir.ops import Op
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.known_sizes import KnownSizes
from dllint.memory.accesses import Access, Address, Argument, Object, PlacedAccess, Site
from dllint.memory.callees import Callees, strongest
from dllint.memory.memory_ops import ACCESSES, DECLARED, INTRINSICS, MEMREF_ACCESSES
from dllint.memory.pointer_walk import SLOTS, PointerWalk, SizedBody

_OBJECTS = (*SLOTS, *GLOBALS, *CALLS)
_USES = (*ACCESSES, *MEMREF_ACCESSES, *INTRINSICS, *CALLS)


def memories(document: Document) -> list["Memory"]:
    """Return the `Memory` of each scope that has both objects and accesses."""
    return document.derived(_follow_all)


def _follow_all(document: Document) -> list["Memory"]:
    return [
        Memory(analysis, *KnownSizes.as_stated_and_as_meant(analysis))
        for analysis in analyses(document)
        if analysis.scope.body.may_have(*_OBJECTS) and analysis.scope.body.may_have(*_USES)
    ]


class _EveryUse(NamedTuple):
    accesses: dict[Op, list[Access]]  # by the op that makes their object, in source order
    inspected: set[Op]


class Memory:
    """The accesses of one scope, both those in a function and those that its calls lead to.

    `meant` gives the sizes on the scope's target, if the scope's own layout contradicts that.
    """

    def __init__(
        self, analysis: ScopeAnalysis, sizes: KnownSizes, meant: KnownSizes | None = None
    ) -> None:
        self.body, self.sizes = analysis.scope.body, sizes
        self.sized = SizedBody(self.body, sizes)
        self.callees = Callees(self.sized)
        self._on_target = meant and Memory(analysis, meant)
        self._every_use: dict[Function | None, _EveryUse] = {}

    @cached_property
    def _walk(self) -> PointerWalk:
        walk = PointerWalk(self.sized)
        walk.follow_objects()
        return walk

    @property
    def arguments(self) -> list[Argument]:
        """Each known address that a call passes."""
        return self._walk.arguments

    @cached_property
    def _suspects(self) -> list[Access]:
        return [access for access in self._accesses_in(self._walk) if not access.is_plain]

    def _accesses_in(self, walk: PointerWalk) -> list[Access]:
        called = map(self.callees.accesses_of, walk.arguments)
        return walk.accesses + [access for accesses in called for access in accesses]

    def accesses(self, is_faulty: Callable[[Access], object]) -> list[Access]:
        """Return the faulty accesses in source order, one for each op and object.

        `is_faulty` is never asked about an access that `is_plain`. If the scope's layout is not its
        target's, an access counts only if it is faulty under both.
        """
        found: dict[tuple[Op, Op], Access] = {}
        for access in filter(is_faulty, self._suspects):
            found.setdefault((access.op, access.address.maker), access)
        if found and self._on_target:
            also = self._on_target.accesses(is_faulty)
            confirmed = {(access.op, access.address.maker) for access in also}
            found = {key: access for key, access in found.items() if key in confirmed}
        return sorted(found.values(), key=lambda access: access.op)

    def accesses_beside(self, access: Access) -> list[Access]:
        """Return all the accesses of the same object, in source order."""
        maker = access.address.maker
        return self._uses_around(maker).accesses.get(maker, [])

    def is_inspected(self, access: Access) -> bool:
        """Return whether the object's address goes anywhere but into accesses."""
        return access.address.maker in self._uses_around(access.address.maker).inspected

    def _uses_around(self, maker: Op) -> _EveryUse:
        function = self.body.function_of(maker)
        if function not in self._every_use:
            walk = PointerWalk(self.sized, keeps_plain=True)
            walk.follow_every_use(function)
            uses = self._every_use[function] = _EveryUse({}, walk.inspected)
            for access in sorted(self._accesses_in(walk), key=lambda access: access.op):
                uses.accesses.setdefault(access.address.maker, []).append(access)
        return self._every_use[function]

    def declared_accesses(self) -> dict[Op, list[Access]]:
        """Return the strongest unguarded accesses of each global that another module defines."""
        found: dict[Op, list[Access]] = {}
        for access in self._walk.accesses:
            if access.address.storage is DECLARED and self.is_unguarded(access.op):
                found.setdefault(access.address.maker, []).append(access)
        return {declaration: strongest(accesses) for declaration, accesses in found.items()}

    def is_unguarded(self, op: Op) -> bool:
        """Return whether no branch can skip an op. Outside a known function that is not certain."""
        function = self.body.function_of(op)
        return function is not None and function.always_reaches(op)


def object_at(address: Address, site: Site) -> Object:
    """Return the object of an address, with the name that messages give it."""
    maker = address.maker
    name = maker.label if maker.name in GLOBALS else clip(f"%{decode(b''.join(maker.results))}")
    return Object(name, site, address.storage, maker.label if maker.name in CALLS else "")


def with_places(access: Access) -> PlacedAccess:
    """Return an access of the unit that is being checked, with the places that a message shows."""
    address, claim, op, in_callee = access
    whole = object_at(address, Site(None, address.maker.span))
    found = PlacedAccess(whole, address.offset, claim, Site(None, op.span))
    return (
        found._replace(callee=op.label, claim_site=Site(None, in_callee.span))
        if in_callee
        else found
    )
