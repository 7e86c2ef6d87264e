"""Records of the accesses whose object and offset are certain."""

from typing import NamedTuple

from dllint.base.source import Span
from dllint.ir.ops import Op
from dllint.memory.memory_ops import Claim, Storage


class Address(NamedTuple):
    """A place in an object."""

    storage: Storage
    offset: int
    maker: Op  # the op that makes the object, or the function whose parameter it is
    parameter: int | None = None  # This is set if the object is whatever a caller passes.

    def moved(self, distance: int) -> "Address":
        """Return the address that lies this many bytes further on."""
        return Address(self.storage, self.offset + distance, self.maker, self.parameter)


class Access(NamedTuple):
    """A load, a store or the like at a known address."""

    address: Address
    claim: Claim
    op: Op  # the access itself, or the call that leads to it
    in_callee: Op | None = None  # the access itself, if `op` is a call

    @property
    def offset(self) -> int:
        """Its distance from the start of its object."""
        return self.address.offset

    @property
    def is_out_of_bounds(self) -> bool:
        return self.claim.overruns(self.address.storage, self.address.offset)

    @property
    def is_misaligned(self) -> bool:
        return self.claim.is_misaligned(self.address.storage, self.address.offset)

    @property
    def is_plain(self) -> bool:
        """Whether no rule could find fault with it, which holds for nearly all accesses."""
        return not (self.claim.has_gaps or self.is_out_of_bounds or self.is_misaligned)

    def through(self, argument: "Argument") -> "Access":
        """Return a callee's access of its parameter as an access of what a call passes."""
        address = argument.address.moved(self.address.offset)
        return Access(address, self.claim, argument.call, self.in_callee or self.op)


class Argument(NamedTuple):
    """A known address that a call passes."""

    address: Address
    number: int
    call: Op


class Site(NamedTuple):
    """A place in a file. With no `path`, it lies in the unit that a rule is checking."""

    path: str | None
    span: Span


class Object(NamedTuple):
    """An alloca, a global or a heap block, as plain data that outlives its module."""

    name: str
    site: Site
    storage: Storage
    allocator: str = ""  # the label of the function that returned it


class PlacedAccess(NamedTuple):
    """An access with all that a message needs, whether or not it crosses modules."""

    object: Object
    offset: int
    claim: Claim
    site: Site  # the access itself, or the call that leads to it
    callee: str = ""  # the label of the function that is called
    claim_site: Site | None = None  # the access itself, if `site` is a call

    @property
    def is_out_of_bounds(self) -> bool:
        return self.claim.overruns(self.object.storage, self.offset)

    @property
    def is_misaligned(self) -> bool:
        return self.claim.is_misaligned(self.object.storage, self.offset)

    @property
    def subject(self) -> str:
        """The words that start a message about it, such as "this load"."""
        noun = self.claim.noun
        if self.callee:
            return f"the called {self.callee}'s {noun}"
        return "this call's argument" if noun == "argument" else f"this {noun}"
