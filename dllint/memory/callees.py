"""What a function demands of the objects that its callers pass, whichever branches it takes."""

from collections.abc import Iterator

from dllint.ir.functions import Function
from dllint.memory.accesses import Access, Address, Argument
from dllint.memory.memory_ops import UNKNOWN, Claim
from dllint.memory.pointer_walk import PointerWalk, SizedBody
from dllint.syntax import values as v

Demands = dict[int, list[Access]]  # the accesses of each parameter, by its number


class Callees:
    """The demands of the functions of one body. Each is worked out when it is first asked for."""

    def __init__(self, sized: SizedBody) -> None:
        self._sized = sized
        self._demands: dict[Function, Demands] = {}

    def accesses_of(self, argument: Argument) -> Iterator[Access]:
        """Yield the accesses that passing an address leads to, the call's own `align` first."""
        address, number, call = argument
        if call.has_attribute("llvm.align", number):
            alignment = call.integer("llvm.align", number)
            yield Access(address, Claim("argument", None, None, alignment), call)
        if callee := self._sized.body.function(call.symbol or ""):
            for demand in self.demands_of(callee).get(number, ()):
                yield demand.through(argument)

    def demands_of(self, function: Function) -> Demands:
        """Return the few accesses of each parameter that stand for all the others."""
        if function not in self._demands:
            self._demands[function] = self._work_out(function)
        return self._demands[function]

    def _work_out(self, function: Function) -> Demands:
        op, demands = function.op, Demands()
        for number in op.arguments_with("llvm.align"):
            claim = Claim("parameter", None, None, op.integer("llvm.align", number))
            demands[number] = [Access(Address(UNKNOWN, 0, op, number), claim, op)]
        if op.is_replaceable or not op.has_body:
            return demands
        walk = PointerWalk(self._sized)
        walk.follow_parameters(function)
        accesses = Demands()
        for access in walk.accesses:
            parameter = access.address.parameter
            # A `byval` parameter is the callee's own copy.
            if parameter is not None and not op.has_attribute("llvm.byval", parameter):
                accesses.setdefault(parameter, []).append(access)
        for number, found in accesses.items():
            demands.setdefault(number, []).extend(strongest(found))
        return demands


def strongest(accesses: list[Access]) -> list[Access]:
    """Keep the lowest and highest access, and a few for each alignment: the rest cannot fail alone.

    Each that is kept is tried at every call, so their number must not grow with the callee.
    """
    ordered = sorted(accesses, key=_end)
    sized = [access for access in ordered if access.claim.size]
    kept = [min(sized, key=lambda access: access.address.offset)] if sized else []
    # A load may run on into an object's padding, so it does not stand for a store that ends sooner.
    kept += {access.claim.noun == "load": access for access in sized}.values()
    remainders: dict[object, set[int]] = {}
    for access in ordered:
        claim = access.claim
        packed_type = claim.has_gaps and isinstance(claim.type, v.VectorType) and claim.type
        seen = remainders.setdefault((claim.alignment, packed_type), set())
        remainder = access.address.offset % (claim.alignment or 1)
        if remainder not in seen and len(seen) < 2:  # No address suits two remainders.
            seen.add(remainder)
            kept.append(access)
    return sorted(dict.fromkeys(kept), key=_end)


def _end(access: Access) -> int:
    return access.address.offset + (access.claim.size or 0) - access.claim.padding
