"""What a function demands of the objects that its callers pass, whichever branches it takes."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol, TypeVar

from dllint.base.graphs import post_order
from dllint.ir.functions import Function
from dllint.memory.accesses import Access, Address, Argument
from dllint.memory.memory_ops import UNKNOWN, Claim
from dllint.memory.pointer_walk import PointerWalk, SizedBody
from dllint.syntax import values as v

_MOST_HANDED_ON = 16  # for each parameter
# On x86-64 flang claims this alignment for every `sret`, and no instruction there depends on it.
_FLANG_RESULT = 8


class Demand(NamedTuple):
    """What a function does with one of its parameters, itself or through its own callees."""

    accesses: list[Access]  # the few that stand for all the others
    handed_on: list[Argument]  # to functions that another module defines


class Callees:
    """The demands of the functions of one body. Each is worked out when it is first asked for."""

    def __init__(self, sized: SizedBody) -> None:
        self._sized = sized
        self._demands: dict[Function, dict[int, Demand]] = {}
        self._walks: dict[Function, PointerWalk] = {}  # of those that wait for their callees

    def accesses_of(self, argument: Argument) -> Iterator[Access]:
        """Yield the accesses that passing an address leads to, the call's own `align` first."""
        address, number, call = argument
        if call.has_attribute("llvm.align", number):
            alignment = call.integer("llvm.align", number)
            yield Access(address, Claim("argument", None, None, alignment), call)
        if (callee := self._callee(argument)) and (demand := self.demands_of(callee).get(number)):
            yield from (access.through(argument) for access in demand.accesses)

    def leaving(self, argument: Argument) -> Iterator[Argument]:
        """Yield each call of another module's function that passing an address leads to."""
        if (callee := self._callee(argument)) and not callee.op.has_body:
            yield argument
        elif callee and (demand := self.demands_of(callee).get(argument.number)):
            yield from (_moved(onward, argument) for onward in demand.handed_on)

    def demands_of(self, function: Function) -> dict[int, Demand]:
        """Return the demand on each parameter that has one, by its number."""
        if function not in self._demands:
            for ready in post_order(function, self._start, self._demands):
                self._demands[ready] = self._finish(ready, self._walks.pop(ready))
        return self._demands[function]

    def _callee(self, argument: Argument) -> Function | None:
        return self._sized.body.function(argument.call.symbol or "")

    def _start(self, function: Function) -> Iterator[Function]:
        """Follow a function's parameters, and return the functions that it passes them to."""
        walk = self._walks[function] = PointerWalk(self._sized)
        if function.op.has_body and not function.op.is_replaceable:
            walk.follow_parameters(function)
        return filter(None, map(self._callee, walk.arguments))

    def _finish(self, function: Function, walk: PointerWalk) -> dict[int, Demand]:
        """Return a function's demands, now that those of its callees are known."""
        op, accesses, leaving = function.op, [*walk.accesses], list[Argument]()
        for number in op.arguments_with("llvm.align"):
            claim = Claim("parameter", None, None, op.integer("llvm.align", number))
            accesses.insert(0, Access(Address(UNKNOWN, 0, op, number), claim, op))
        for argument in walk.arguments:
            if self._callee(argument) in self._demands:  # A call that recurses adds nothing.
                accesses += self.accesses_of(argument)
                leaving += self.leaving(argument)
        demands: dict[int | None, Demand] = {}
        results = op.arguments_with("llvm.sret")
        for access in accesses:
            if access.address.parameter in results and access.claim.alignment == _FLANG_RESULT:
                access = access._replace(claim=access.claim._replace(alignment=None))
            demands.setdefault(access.address.parameter, Demand([], [])).accesses.append(access)
        for argument in leaving:
            demands.setdefault(argument.address.parameter, Demand([], [])).handed_on.append(
                argument
            )
        return {
            number: Demand(strongest(demand.accesses), _distinct(demand.handed_on))
            for number, demand in demands.items()
            # A `byval` parameter is the callee's own copy.
            if number is not None and not op.has_attribute("llvm.byval", number)
        }


def _moved(onward: Argument, first: Argument) -> Argument:
    """Return a callee's passing on of its parameter as that of the address which it was given."""
    return onward._replace(address=first.address.moved(onward.address.offset))


def _distinct(arguments: list[Argument]) -> list[Argument]:
    found = {
        (passed.call.symbol, passed.number, passed.address.offset): passed
        for passed in reversed(arguments)
    }
    return [*found.values()][-_MOST_HANDED_ON:]


class _Touch(Protocol):
    """An access at an offset, in whatever record."""

    @property
    def offset(self) -> int: ...
    @property
    def claim(self) -> Claim: ...


Touch = TypeVar("Touch", bound=_Touch)


def strongest(accesses: list[Touch]) -> list[Touch]:
    """Keep the lowest and highest access, and a few for each alignment: the rest cannot fail alone.

    Each that is kept is tried at every call, so their number must not grow with the callee.
    """
    ordered = sorted(accesses, key=_end)
    sized = [access for access in ordered if access.claim.size]
    kept = [min(sized, key=lambda access: access.offset)] if sized else []
    # A load may run on into an object's padding, so it does not stand for a store that ends sooner.
    kept += {access.claim.noun == "load": access for access in sized}.values()
    remainders: dict[object, set[int]] = {}
    for access in ordered:
        claim = access.claim
        packed_type = claim.has_gaps and isinstance(claim.type, v.VectorType) and claim.type
        seen = remainders.setdefault((claim.alignment, packed_type), set())
        remainder = access.offset % (claim.alignment or 1)
        if remainder not in seen and len(seen) < 2:  # No address suits two remainders.
            seen.add(remainder)
            kept.append(access)
    return sorted(dict.fromkeys(kept), key=_end)


def _end(access: _Touch) -> int:
    return access.offset + (access.claim.size or 0) - access.claim.padding
