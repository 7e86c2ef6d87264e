"""Compares what one side of a call puts in each place with what the other side reads there."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from dllint.base.wording import count, series
from dllint.facts.llvm.conventions import Convention
from dllint.ir.ops import RESULT
from dllint.layout.sizes.measures import round_up
from dllint.memory.calls.places import PlacedBytes
from dllint.memory.calls.prototypes import (
    BitUse,
    CallScalar,
    CallValue,
    Prototype,
)

_HIDDEN = CallValue("ptr", (CallScalar("pointer", 0, "ptr"),))  # an address that LLVM adds


class Held(NamedTuple):
    """What one side has in one register, or in one stretch of the stack."""

    piece: PlacedBytes
    value: CallValue

    @property
    def scalar(self) -> CallScalar | None:
        """The scalar that it is part of, or None for the bytes of a `byval` copy."""
        return None if self.piece.scalar is None else self.value.scalars[self.piece.scalar]

    @property
    def bits(self) -> int:
        """The number of its bits that hold data."""
        piece, scalar, extent = self.piece, self.scalar, self.value.extent
        if scalar is None:
            return max(min(8 * piece.size, 8 * ((extent.data if extent else 0) - piece.start)), 0)
        if piece.is_address or not scalar.bits:
            return 8 * piece.size
        return min(8 * piece.size, scalar.bits - 8 * piece.start)

    @property
    def use(self) -> BitUse:
        """The bits of it that its receiver needs, counted from its own first."""
        scalar, use, own = self.scalar, self.value.use, (1 << self.bits) - 1
        if scalar is None or scalar.offset is None or self.piece.is_address:
            is_computed = use.computed and (scalar or not self.value.pointee)
            return BitUse(own * bool(use.needed), own * bool(is_computed))
        return BitUse(*(mask >> 8 * (scalar.offset + self.piece.start) & own for mask in use))

    @property
    def is_result_address(self) -> bool:
        """Whether it is the address to which the callee writes its result."""
        return self.piece.is_address and (
            self.piece.value == RESULT or self.value.pointee == "sret"
        )

    @property
    def noun(self) -> str:
        """Its name in a message, such as "argument 2 (f64)"."""
        if self.is_result_address:
            return "the address for the result"
        if self.piece.value == RESULT:
            return f"the result ({self.value.text})"
        if self.piece.value < 0:
            return "the address of the arguments after ..."
        part = "a part of the memref in " * self.value.is_of_memref
        return f"{part}argument {self.value.number} ({self.value.text})"


def held_values(pieces: Sequence[PlacedBytes], prototype: Prototype) -> list[Held]:
    """Return each piece with the value of the prototype that it is a part of."""

    def value_of(piece: PlacedBytes) -> CallValue:
        if piece.value >= 0:
            return prototype.arguments[piece.value]
        if piece.is_address and prototype.result:
            return _HIDDEN._replace(extent=prototype.result.extent)
        return prototype.result if piece.value == RESULT and prototype.result else _HIDDEN

    return [Held(piece, value_of(piece)) for piece in pieces]


def place_names(pieces: Sequence[Held]) -> str:
    """Return some places as a debugger would name them."""
    registers = [held.piece.register for held in pieces if held.piece.register]
    offsets = [held.piece.offset for held in pieces if not held.piece.register]
    listed = [*dict.fromkeys(registers)][:4] + [f"the stack at offset {at}" for at in offsets[:1]]
    return series(listed)


class Transfer:
    """The values that one side sends, and those that the other receives."""

    def __init__(
        self,
        sender: str,
        sent: list[Held],
        receiver: str,
        received: list[Held],
        convention: Convention,
    ) -> None:
        self.sender, self.receiver, self.convention = sender, receiver, convention
        self.sent, self.received = sent, received
        self._by_register: dict[str, list[Held]] = {}  # The stack has the empty name.
        for held in sorted(sent, key=lambda held: held.piece.offset):
            self._by_register.setdefault(held.piece.register, []).append(held)
        on_stack = (held.piece for held in self._by_register.get("", ()))
        self._stack_ends = [*accumulate((piece.offset + piece.size for piece in on_stack), max)]

    def _sources(self, target: Held) -> list[Held]:
        """Return what the sender put in the place that the receiver reads."""
        start, end = target.piece.offset, target.piece.offset + target.piece.size
        there = self._by_register.get(target.piece.register, [])
        first = 0 if target.piece.register else bisect_right(self._stack_ends, start)
        last = bisect_left(there, end, key=lambda held: held.piece.offset)
        return [held for held in there[first:last] if start < held.piece.offset + held.piece.size]

    def pointers(self) -> dict[int, int]:
        """Return the receiver's number for each pointer that is sent to one of its own."""
        return {
            source.value.number: target.value.number
            for target in self.received
            for source in self._sources(target)
            if all(
                held.piece.value >= 0
                and held.value.shape == "scalar"
                and held.scalar
                and held.scalar.kind == "pointer"
                for held in (source, target)
            )
        }

    def faults(self) -> Iterator[str]:
        """Yield what is wrong with each value that the receiver uses."""
        for target in self.received:
            if not target.use.needed:
                continue
            if not (sources := self._sources(target)):
                yield self._elsewhere(target)
            elif reading := self._misreading(sources, target):
                is_all = sum(held.piece.value == sources[0].piece.value for held in self.sent) == 1
                sent = sources[0].noun if is_all else f"a part of {sources[0].noun}"
                yield (
                    f"{self.sender} puts {sent} in {place_names(sources[:1])}, and "
                    f"{self.receiver} {reading}"
                )

    def lost(self, optional: range = range(0)) -> Iterator[str]:
        """Yield a fault for each piece that the receiver does not take, unless it is `optional`."""
        reach: dict[int, int] = {}  # how far the receiver reads into each piece, by its `id`
        for target in self.received:
            end = target.piece.offset + round_up(target.piece.size, self.convention.word)
            for held in self._sources(target):
                reach[id(held)] = max(reach.get(id(held), 0), end - held.piece.offset)
        for held in self.sent:
            is_taken = 8 * reach.get(id(held), 0) >= held.bits
            if not (is_taken or held.piece.value in optional or held.is_result_address):
                sent = f"{self.sender} puts {held.noun} in {place_names([held])}"
                share = "only a part" if id(held) in reach else "nothing"
                yield f"{sent}, where {self.receiver} takes {share}"

    def _elsewhere(self, target: Held) -> str:
        """Describe a value that the receiver looks for in a place which the sender never set."""
        same = [held for held in self.sent if held.piece.value == target.piece.value]
        reads = f"{self.receiver} reads {target.noun} from {place_names([target])}"
        if not same:
            return f"{reads}, which {self.sender} does not set"
        return f"{self.sender} puts {same[0].noun} in {place_names(same)}, and {reads}"

    def _misreading(self, sources: list[Held], target: Held) -> str | None:
        """Return how the receiver takes the contents of a place for something else, if it does."""
        source, text = sources[0], target.value.text
        if source.piece.is_address != target.piece.is_address:
            plain = target if source.piece.is_address else source
            if not plain.scalar or plain.scalar.kind != "pointer":
                return f"reads {'the address of ' * target.piece.is_address}{text} there"
        is_copy = all(held.value.pointee == "byval" for held in (source, target))
        if is_copy and are_apart(source.value, target.value):
            return f"takes {sizes_in_words(target.value, source.value)}"
        if self._is_other_float(source, target) or _is_cut(source, target):
            return f"reads {text} there"
        is_padded = any(held.value.is_part for held in (*sources, target))
        is_padded &= not _is_followed(sources[-1], target)
        needed = (
            target.use.computed if is_padded and not target.value.is_whole else target.use.needed
        )
        given = 0
        for held in sources:
            distance = 8 * (held.piece.offset - target.piece.offset)
            mask = (1 << self._set_bits(held)) - 1
            given |= mask << distance if distance >= 0 else mask >> -distance
        if target.scalar is None:  # Of a copy, any byte but the last may be padding.
            needed = 1 << target.bits - 1
        if needed & ~given:
            return f"reads {text} there, so {(needed & ~given).bit_count()} of its bits are not set"
        return self._other_extension(source, target)

    def _extended_bits(self, held: Held) -> int:
        """Return the width to which `signext` or `zeroext` fills a register."""
        convention = self.convention
        is_result = held.piece.value == RESULT
        return convention.result_extension_bits if is_result else convention.extension_bits

    def _set_bits(self, held: Held) -> int:
        """Return how many bits of its place the sender of a piece sets."""
        if held.scalar is None:
            return 8 * round_up(held.piece.size, self.convention.word)
        if held.value.extension:
            return max(held.bits, self._extended_bits(held))
        return max(held.bits, 8 * self.convention.extends_booleans)

    def _other_extension(self, source: Held, target: Held) -> str | None:
        """Describe a receiver that counts on an extension which the sender did not make."""
        wanted, width = target.value.extension, self._extended_bits(target)
        if not wanted or not target.piece.register or max(source.bits, target.bits) >= width:
            return None
        made = source.value.extension or "zeroext" * (self._set_bits(source) >= width)
        if made == wanted or (made == "zeroext" and source.bits < target.bits):
            return None
        return f"reads it as {target.value.text}, which fills {width} bits"

    def _is_other_float(self, source: Held, target: Held) -> bool:
        """Return whether the two have floats of different formats in one place."""
        first, second = source.scalar, target.scalar
        if not (first and second and first.kind == second.kind == "float"):
            return False
        if first.name == second.name or target.piece.register.startswith("st"):
            return False  # The x87 converts each format to its own.
        is_packed = self.convention.packs_floats and (source.value.is_part or target.value.is_part)
        return not is_packed or source.value.is_whole or target.value.is_whole


def _is_cut(source: Held, target: Held) -> bool:
    """Return whether a whole integer is read as a narrower one, other than after C's promotion."""
    first, second = source.scalar, target.scalar
    if not (first and second) or source.value.is_part or target.value.is_part:
        return False
    is_known = source.value.is_whole or target.value.is_whole
    return (
        is_known
        and second.kind == "integer"
        and first.kind != "float"
        and source.bits > max(target.bits, 32)
    )


def _is_followed(source: Held, target: Held) -> bool:
    """Return whether the sender's next member lies in bytes that the receiver reads here."""
    scalar, later = source.scalar, source.value.scalars[(source.piece.scalar or 0) + 1 :]
    if not (scalar and later) or scalar.offset is None or later[0].offset is None:
        return False
    reach = target.piece.offset + target.piece.size - source.piece.offset
    return later[0].offset < scalar.offset + source.piece.start + reach


def are_apart(first: CallValue, second: CallValue) -> bool:
    """Return whether one of two objects in memory has data beyond the end of the other."""
    a, b = first.extent, second.extent
    return bool(a and b and (a.data > b.size or b.data > a.size))


def sizes_in_words(own: CallValue, other: CallValue) -> str:
    """Return the sizes of two objects in memory, as in "24 bytes, not 32"."""
    assert own.extent
    assert other.extent
    return f"{count(own.extent.size, 'byte')}, not {other.extent.size}"
