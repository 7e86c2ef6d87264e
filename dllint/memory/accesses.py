"""An access whose object and offset are certain."""

from typing import NamedTuple

from dllint.base.source import Span
from dllint.layout.sizes.measures import round_up
from dllint.memory.memory_ops import Claim, Storage
from dllint.syntax import values as v


class Address(NamedTuple):
    storage: Storage
    offset: int
    made_at: int  # the position in the listing of the op that makes the object
    parameter: int | None = None  # which, if the object is whatever a caller passes


class Access(NamedTuple):
    """Ops are given by their positions in the body's listing."""

    address: Address
    claim: Claim
    at: int  # the access, or the call that leads to it
    claimed_at: int | None = None  # in the function that is called

    @property
    def is_out_of_bounds(self) -> bool:
        (storage, offset, _, _), length = self.address, self.claim.size
        if (size := storage.size) is None or not length:
            return False
        # IREE's runtime reads the padding of an over-aligned object, and uses none of it.
        if self.claim.noun == "load" and offset < size:
            size = round_up(size, storage.alignment or 1)
        return offset < 0 or offset + length - self.claim.padding > size

    @property
    def alignment(self) -> int | None:
        """What the object has at this offset."""
        alignment, offset = self.address.storage.alignment, self.address.offset
        return min(alignment, offset & -offset) if alignment and offset else alignment

    @property
    def is_misaligned(self) -> bool:
        claimed = self.claim.alignment or 0
        return claimed > (self.alignment or claimed)

    @property
    def is_plain(self) -> bool:
        """In bounds and aligned, and of a type that has neither padding nor packed bits."""
        type_ = self.claim.type
        if isinstance(type_, v.VectorType) and isinstance(type_.element, v.IntegerType):
            is_dense = type_.element.width >= 8
        else:
            is_dense = not isinstance(type_, v.StructType | v.ArrayType)
        return is_dense and not (self.is_out_of_bounds or self.is_misaligned)

    def made_on(self, address: Address, call: int) -> "Access":
        """A callee's access of its parameter, where a call passes an address for that."""
        moved = address._replace(offset=address.offset + self.address.offset)
        return Access(moved, self.claim, call, self.at)


class Site(NamedTuple):
    path: str | None  # None within the unit that a rule is checking, and then by its offsets
    span: Span


class Object(NamedTuple):
    """An alloca, a global or an allocation. In bytes, and None where it is not certain."""

    name: str
    site: Site
    size: int | None = None
    alignment: int | None = None
    space: int = 0
    type: str = ""
    allocator: str = ""  # the label of the function that returned it


class PlacedAccess(NamedTuple):
    """An access with all that a message needs, whether or not it crosses modules."""

    access: Access
    site: Site  # of the access, or of the call that leads to it
    object: Object
    callee: str = ""  # its label
    claim_site: Site | None = None  # in the callee

    @property
    def subject(self) -> str:
        noun = self.access.claim.noun
        if self.callee:
            return f"the called {self.callee}'s {noun}"
        return "this call's argument" if noun == "argument" else f"this {noun}"
