"""The accesses whose object and offset are certain, in a function or one call away."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property, partial
from itertools import pairwise

from dllint.base.forking import PROCESSES, forked
from dllint.base.source import decode
from dllint.base.wording import clip
from dllint.ir.functions import Function, is_replaceable
from dllint.ir.mlir.table import CALLS, FUNCTIONS, GLOBALS
from dllint.ir.ops import Op
from dllint.ir.templates import Signature, filled
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.known_sizes import KnownSizes
from dllint.memory.accesses import Access, Address, Object, PlacedAccess, Site
from dllint.memory.memory_ops import (
    ACCESSES,
    DECLARED,
    INTRINSICS,
    MEMREF_ACCESSES,
    Claim,
    Storage,
)
from dllint.memory.pointer_walk import PointerWalk

_OBJECTS = ("llvm.alloca", "memref.alloca", "memref.alloc", *GLOBALS, *CALLS)
_USES = (*ACCESSES, *MEMREF_ACCESSES, *INTRINSICS, *CALLS)
_LEAST_SHARE = 10_000  # the statements that are worth a process


def memories(document: Document) -> list["Memory"]:
    return document.derived(_follow_all)


def _follow_all(document: Document) -> list["Memory"]:
    bodies = ((analysis, analysis.scope.body) for analysis in analyses(document))
    return [
        Memory(analysis, *KnownSizes.as_stated_and_as_meant(analysis))
        for analysis, body in bodies
        if body.may_have(*_OBJECTS) and body.may_have(*_USES)
    ]


class Memory:
    """The accesses of one scope."""

    def __init__(
        self, analysis: ScopeAnalysis, sizes: KnownSizes, meant: KnownSizes | None = None
    ) -> None:
        self.body, self.sizes = analysis.scope.body, sizes
        self._under_target = meant and Memory(analysis, meant)
        self._walk = PointerWalk(self.body, sizes)
        self._stated: dict[tuple[Signature, int], Claim] = {}  # by `align` on an argument
        self._demands: dict[bytes, list[Access]] = {}
        self._detailed: dict[range | None, tuple[dict[int, list[Access]], set[int]]] = {}

    @cached_property
    def _whole(self) -> tuple[list[Access], list[tuple[Address, int, int]]]:
        self._walk.run()
        arguments = self._walk.arguments
        return self._found(), arguments

    @property
    def arguments(self) -> list[tuple[Address, int, int]]:
        """Each address that a call passes, with its number and the call."""
        return self._whole[1]

    @cached_property
    def _suspects(self) -> list[Access]:
        """Other processes only tell which functions of their shares have any."""
        listing = self.body.listing
        size = len(listing.outlines)
        count = min(PROCESSES.get(), size // _LEAST_SHARE)
        if count < 2:
            return [each for each in self._whole[0] if not each.is_plain]
        starts = (at for at in listing.positions_of(FUNCTIONS) if listing.outlines[at].opens)
        edges = [0, *starts, size]

        def suspects_in(start: int, stop: int) -> list[Access]:
            self._walk.run(range(edges[start], edges[stop]))
            return [each for each in self._found() if not each.is_plain]

        def screen(start: int, stop: int) -> list[int]:
            return sorted({bisect_right(edges, each.at) - 1 for each in suspects_in(start, stop)})

        own, *others = pairwise(bisect_left(edges, size * n // count) for n in range(count + 1))
        with ExitStack() as children:
            results = [children.enter_context(forked(partial(screen, *each))) for each in others]
            found = suspects_in(*own)
            for share, result in zip(others, results, strict=True):
                indices = result()
                for each in [share] if indices is None else [(n, n + 1) for n in indices]:
                    found += suspects_in(*each)
        return found

    def op(self, position: int) -> Op:
        return Op(self.body.listing, position)

    def accesses(self, is_faulty: Callable[[Access], object]) -> list[Access]:
        """In source order, and one for each op and object. One that `is_plain` is never offered.
        Where the layout is not its target's, both must find it."""
        found = {
            (each.at, each.address.made_at): each
            for each in reversed(self._suspects)
            if is_faulty(each)
        }
        if found and self._under_target:
            also = self._under_target.accesses(is_faulty)
            found = {
                key: found[key]
                for each in also
                if (key := (each.at, each.address.made_at)) in found
            }
        return sorted(found.values(), key=lambda access: access.at)

    def accesses_beside(self, access: Access) -> list[Access]:
        """All of those to the same object, in source order."""
        return self._in_detail(access.address.made_at)[0].get(access.address.made_at, [])

    def is_inspected(self, access: Access) -> bool:
        """Whether the object's address goes anywhere but into accesses."""
        return access.address.made_at in self._in_detail(access.address.made_at)[1]

    def _in_detail(self, made_at: int) -> tuple[dict[int, list[Access]], set[int]]:
        function = self.body.function_at(made_at)
        within = function.statements if function else None
        if within not in self._detailed:
            self._walk.run(within, keeps_all=True)
            by_object, _ = self._detailed[within] = {}, self._walk.inspected
            for each in sorted(self._found(), key=lambda access: access.at):
                by_object.setdefault(each.address.made_at, []).append(each)
        return self._detailed[within]

    def declared_accesses(self) -> list[Access]:
        """Of the unguarded ones to each global that another module defines, the strongest."""
        found: dict[int, list[Access]] = {}
        for each in self._whole[0]:
            is_direct = each.address.storage is DECLARED and each.claimed_at is None
            if is_direct and self.is_unguarded(each.at):
                found.setdefault(each.address.made_at, []).append(each)
        return [each for accesses in found.values() for each in _strongest(accesses)]

    def object_at(self, address: Address, site: Site) -> Object:
        op, storage = self.op(address.made_at), address.storage
        name = op.label if op.name in GLOBALS else clip(f"%{decode(b''.join(op.results))}")
        allocator = op.label if op.name in CALLS else ""
        return Object(name, site, storage.size, storage.alignment, allocator=allocator)

    def placed(self, access: Access) -> PlacedAccess:
        def site(position: int) -> Site:
            return Site(None, self.op(position).span)

        whole = self.object_at(access.address, site(access.address.made_at))
        if access.claimed_at is None:
            return PlacedAccess(access, site(access.at), whole)
        callee = self.op(access.at).label
        return PlacedAccess(access, site(access.at), whole, callee, site(access.claimed_at))

    def is_unguarded(self, position: int) -> bool:
        """Whether no branch can skip it. False outside the functions that dllint knows."""
        function = self.body.function_at(position)
        return function is not None and function.always_reaches(position)

    def _found(self) -> list[Access]:
        accesses, arguments = self._walk.accesses, self._walk.arguments
        return accesses + [each for argument in arguments for each in self._in_call(*argument)]

    def _in_call(self, address: Address, number: int, at: int) -> Iterator[Access]:
        template, names = self.body.listing.statement(at)
        call = template.signature
        assert call
        if "llvm.align" in (call.arguments[number] if number < len(call.arguments) else ()):
            if (call, number) not in self._stated:
                alignment = self.op(at).integer("llvm.align", number)
                self._stated[call, number] = Claim("argument", None, None, alignment)
            yield Access(address, self._stated[call, number], at)
        symbol = filled(call.symbol or b"", names)
        if symbol not in self._demands:
            callee = self.body.function(symbol)
            self._demands[symbol] = demands_of(callee, self._walk) if callee else []
        for demand in self._demands[symbol]:
            if demand.address.parameter == number:
                yield demand.made_on(address, at)


def demands_of(callee: Function, walk: PointerWalk) -> list[Access]:
    """What a function claims of its parameters, whichever branches it takes."""
    op, demands = callee.op, list[Access]()
    attributes = op.signature.arguments
    for number in (at for at, each in enumerate(attributes) if "llvm.align" in each):
        claim = Claim("parameter", None, None, op.integer("llvm.align", number))
        demands.append(Access(Address(Storage(), 0, op.position, number), claim, op.position))
    if is_replaceable(op) or not callee.statements:
        return demands
    walk.follow_parameters(callee)
    copied = {at for at, each in enumerate(attributes) if "llvm.byval" in each}
    found = [each for each in walk.accesses if each.address.parameter not in (None, *copied)]
    return demands + _strongest(found)  # each is tried at every call


def _strongest(accesses: list[Access]) -> list[Access]:
    """Less those that others imply."""
    kept: dict[object, Access] = {}
    for access in sorted(accesses, key=lambda each: each.address.offset + (each.claim.size or 0)):
        (_, offset, _, number), claim = access.address, access.claim
        kept.setdefault(
            (number, claim.alignment, offset % (claim.alignment or 1), claim.type), access
        )
        if claim.size:
            kept.setdefault((number, "first"), access)
            kept[number, "last"] = access
    return [*kept.values()]
