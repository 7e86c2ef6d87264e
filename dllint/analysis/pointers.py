"""The accesses whose object and offset are certain, in a function or one call away."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from dllint.analysis.consistency import ScopeAnalysis, analyses
from dllint.analysis.known_sizes import KnownSizes
from dllint.analysis.memory_ops import ACCESSES, INTRINSICS, MEMREF_ACCESSES, Claim, Storage
from dllint.analysis.pointer_walk import PointerWalk, Use
from dllint.base.source import decode
from dllint.base.wording import clip
from dllint.ir.functions import Function, is_replaceable
from dllint.ir.mlir.table import GLOBALS
from dllint.ir.ops import by_symbol
from dllint.model.document import Document
from dllint.sizes.measures import round_up

_OBJECTS = ("llvm.alloca", "llvm.mlir.addressof", "memref.alloca", "memref.get_global", "llvm.call")
_USES = (*ACCESSES, *MEMREF_ACCESSES, *INTRINSICS, "llvm.call")


class Reach(NamedTuple):
    """What is claimed of which bytes of what kind of object. Many accesses share one."""

    storage: Storage
    offset: int
    claim: Claim

    @property
    def is_out_of_bounds(self) -> bool:
        size, length = self.storage.size, self.claim.size
        if size is None or not length:
            return False
        # IREE's runtime reads the padding of an over-aligned object, and uses none of it.
        if self.claim.noun == "load" and self.offset < size:
            size = round_up(size, self.storage.alignment or 1)
        return self.offset < 0 or self.offset + length > size

    @property
    def alignment(self) -> int | None:
        """What the object has at this offset."""
        alignment = self.storage.alignment
        return (
            min(alignment, self.offset & -self.offset) if alignment and self.offset else alignment
        )


class Access(NamedTuple):
    """Ops are given by their positions in the body's listing."""

    reach: Reach
    made_at: int  # the object
    at: int  # the access, or the call that leads to it
    claimed_at: int | None  # in the function that is called


def memories(document: Document) -> list["Memory"]:
    return document.derived(_follow_all)


def _follow_all(document: Document) -> list["Memory"]:
    bodies = ((analysis, analysis.scope.body) for analysis in analyses(document))
    return [
        Memory(analysis)
        for analysis, body in bodies
        if body.may_have(*_OBJECTS) and body.may_have(*_USES)
    ]


class Memory:
    """The accesses of one scope."""

    def __init__(self, analysis: ScopeAnalysis) -> None:
        self.body, self.sizes = analysis.scope.body, KnownSizes(analysis)
        self.op = self.body.listing.op
        walk = PointerWalk(self.body, self.sizes)
        self.inspected = walk.inspected
        # By the plain tuples that a `Reach` and an `Access` are made from, which are far cheaper.
        self._accesses: dict[tuple[Storage, int, Claim], list[tuple[int, int, int | None]]] = {}
        self._of_parameters: dict[tuple[int, int], list[Use]] = {}
        self._demands: dict[tuple[int, int], list[Use]] = {}
        for use in walk.uses:
            (storage, offset, made_at, parameter), claim, at = use
            if parameter is None:
                self._accesses.setdefault((storage, offset, claim), []).append((made_at, at, None))
            else:
                self._of_parameters.setdefault((made_at, parameter), []).append(use)
        for (storage, offset, made_at, _), number, at in walk.arguments:
            for step, claim, claimed_at in self._claims_of_call(at, number):
                key = storage, offset + step, claim
                self._accesses.setdefault(key, []).append((made_at, at, claimed_at))

    def accesses(self, is_wanted: Callable[[Reach], object]) -> list[Access]:
        """In source order."""
        reaches = filter(is_wanted, map(Reach._make, self._accesses))
        found = (Access(reach, *rest) for reach in reaches for rest in self._accesses[reach])
        return sorted(found, key=lambda access: access.at)

    def object_name(self, access: Access) -> str:
        op = self.op(access.made_at)
        return op.label if op.name in GLOBALS else clip(decode(op.results[0]))

    def is_unguarded(self, access: Access) -> bool:
        """Whether no branch can skip it. False outside the functions that dllint knows."""
        index = bisect_right(self.body.functions, access.at, key=lambda each: each.start)
        return index > 0 and self.body.functions[index - 1].always_reaches(access.at)

    def _claims_of_call(self, at: int, number: int) -> Iterator[tuple[int, Claim, int | None]]:
        """On one argument: each with its offset, and the op of the callee that makes it."""
        call = self.op(at)
        if alignment := call.integer("llvm.align", number):
            yield 0, Claim("argument", None, None, alignment), None
        if callee := self._functions.get(call.symbol):
            if alignment := callee.op.integer("llvm.align", number):
                yield 0, Claim("parameter", None, None, alignment), callee.start
            if (callee.start, number) not in self._demands:
                self._demands[callee.start, number] = self._demands_of(callee, number)
            for pointer, claim, claimed_at in self._demands[callee.start, number]:
                yield pointer.offset, claim, claimed_at

    def _demands_of(self, callee: Function, number: int) -> list[Use]:
        """The callee's unguarded uses of a parameter, less those that others imply."""
        uses = self._of_parameters.get((callee.start, number), [])
        if not uses or is_replaceable(callee.op) or callee.op.attribute("llvm.byval", number):
            return []
        certain = [use for use in uses if callee.always_reaches(use[2])]
        by_alignment = {
            (claim.alignment, pointer.offset % (claim.alignment or 1), claim.type): (
                pointer,
                claim,
                at,
            )
            for pointer, claim, at in reversed(certain)
        }
        sized = [use for use in certain if use[1].size]
        sized.sort(key=lambda use: use[0].offset + (use[1].size or 0))
        return [*by_alignment.values(), *sized[:1], *sized[-1:]]

    @cached_property
    def _functions(self) -> dict[bytes | None, Function]:
        return by_symbol([(each.op.symbol, each) for each in self.body.functions])
