"""Compares a call with its definition, place by place.

Whoever receives a value, the callee an argument or the caller a result, must find every bit that it
uses where the other side put one. A parameter counts as used even if today's code ignores it, but
for the lengths of strings that Fortran appends, which either side may leave out.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from dllint.base.wording import count, series
from dllint.facts.llvm.conventions import Convention
from dllint.ir.ops import RESULT
from dllint.layout.sizes.measures import round_up
from dllint.memory.calls.places import PlacedBytes, Placement, assign_places
from dllint.memory.calls.prototypes import (
    EVERY_BIT,
    BitUse,
    CallScalar,
    CallValue,
    Prototype,
    lengths_in,
)

_HIDDEN = CallValue("ptr", (CallScalar("pointer", 0, "ptr"),))  # an address that LLVM adds


class Comparison(NamedTuple):
    """The outcome of comparing a call with a definition."""

    fault: str | None  # a sentence without its full stop
    # For each pointer that both sides have in one place, the callee's number by the caller's.
    pointers: dict[int, int]


class _Held(NamedTuple):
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


def compare(
    called: Prototype, caller: Convention, defined: Prototype, callee: Convention
) -> Comparison | None:
    """Compare two prototypes under their conventions. None means that a value has no sure place."""
    defined = _with_unnamed(defined, called)
    sent, taken = assign_places(called, caller), assign_places(defined, callee)
    if not (sent and taken):
        return None
    arguments, parameters = _held(sent.arguments, called), _held(taken.arguments, defined)
    if called.named is not None and caller.copies_variadic_floats:
        named = assign_places(called._replace(named=None), caller)
        arguments += _held(named.arguments, called) if named else []
    results, expected = _held(taken.results, defined), _held(sent.results, called)
    passing = _Transfer("the caller", arguments, "the callee", parameters, caller)
    returning = _Transfer("the callee", results, "the caller", expected, caller)
    faults = (
        *_of_conventions(caller, callee),
        *_of_results_in_memory(arguments, parameters, expected, results),
        *islice(passing.faults(), 1),
        *islice(returning.faults(), 1),
        *(_of_types(arguments + expected, parameters + results) if caller.is_typed else ()),
        *_of_the_stack(called, sent, defined, taken, callee),
        *(
            passing.lost(lengths_in(called, defined))
            if called.named is defined.named is None
            else ()
        ),
        *(returning.lost() if any(held.use.needed for held in expected) else ()),
    )
    return Comparison(next(iter(faults), None), passing.pointers())


def _with_unnamed(defined: Prototype, called: Prototype) -> Prototype:
    """Give a variadic callee the arguments after `...`, if the call did not know of that."""
    knows = called.named is not None and called.named < len(called.arguments)
    if defined.named is None or knows:
        return defined
    unnamed = called.arguments[len(defined.arguments) :]
    read = (value._replace(extension="", use=EVERY_BIT) for value in unnamed)
    return defined._replace(arguments=(*defined.arguments, *read))


def _held(pieces: Sequence[PlacedBytes], prototype: Prototype) -> list[_Held]:
    def value_of(piece: PlacedBytes) -> CallValue:
        if piece.value >= 0:
            return prototype.arguments[piece.value]
        if piece.is_address and prototype.result:
            return _HIDDEN._replace(extent=prototype.result.extent)
        return prototype.result if piece.value == RESULT and prototype.result else _HIDDEN

    return [_Held(piece, value_of(piece)) for piece in pieces]


def _where(pieces: Sequence[_Held]) -> str:
    """Return some places as a debugger would name them."""
    registers = [held.piece.register for held in pieces if held.piece.register]
    offsets = [held.piece.offset for held in pieces if not held.piece.register]
    listed = [*dict.fromkeys(registers)][:4] + [f"the stack at offset {at}" for at in offsets[:1]]
    return series(listed)


class _Transfer:
    """The values that one side sends, and those that the other receives."""

    def __init__(
        self,
        sender: str,
        sent: list[_Held],
        receiver: str,
        received: list[_Held],
        convention: Convention,
    ) -> None:
        self.sender, self.receiver, self.convention = sender, receiver, convention
        self.sent, self.received = sent, received
        self._by_register: dict[str, list[_Held]] = {}  # The stack has the empty name.
        for held in sorted(sent, key=lambda held: held.piece.offset):
            self._by_register.setdefault(held.piece.register, []).append(held)
        on_stack = (held.piece for held in self._by_register.get("", ()))
        self._stack_ends = [*accumulate((piece.offset + piece.size for piece in on_stack), max)]

    def _sources(self, target: _Held) -> list[_Held]:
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
                    f"{self.sender} puts {sent} in {_where(sources[:1])}, and "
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
                sent = f"{self.sender} puts {held.noun} in {_where([held])}"
                share = "only a part" if id(held) in reach else "nothing"
                yield f"{sent}, where {self.receiver} takes {share}"

    def _elsewhere(self, target: _Held) -> str:
        """Describe a value that the receiver looks for in a place which the sender never set."""
        same = [held for held in self.sent if held.piece.value == target.piece.value]
        reads = f"{self.receiver} reads {target.noun} from {_where([target])}"
        if not same:
            return f"{reads}, which {self.sender} does not set"
        return f"{self.sender} puts {same[0].noun} in {_where(same)}, and {reads}"

    def _misreading(self, sources: list[_Held], target: _Held) -> str | None:
        """Return how the receiver takes the contents of a place for something else, if it does."""
        source, text = sources[0], target.value.text
        if source.piece.is_address != target.piece.is_address:
            plain = target if source.piece.is_address else source
            if not plain.scalar or plain.scalar.kind != "pointer":
                return f"reads {'the address of ' * target.piece.is_address}{text} there"
        is_copy = all(held.value.pointee == "byval" for held in (source, target))
        if is_copy and _are_apart(source.value, target.value):
            return f"takes {_sizes(target.value, source.value)}"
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

    def _extended_bits(self, held: _Held) -> int:
        """Return the width to which `signext` or `zeroext` fills a register."""
        convention = self.convention
        is_result = held.piece.value == RESULT
        return convention.result_extension_bits if is_result else convention.extension_bits

    def _set_bits(self, held: _Held) -> int:
        """Return how many bits of its place the sender of a piece sets."""
        if held.scalar is None:
            return 8 * round_up(held.piece.size, self.convention.word)
        if held.value.extension:
            return max(held.bits, self._extended_bits(held))
        return max(held.bits, 8 * self.convention.extends_booleans)

    def _other_extension(self, source: _Held, target: _Held) -> str | None:
        """Describe a receiver that counts on an extension which the sender did not make."""
        wanted, width = target.value.extension, self._extended_bits(target)
        if not wanted or not target.piece.register or max(source.bits, target.bits) >= width:
            return None
        made = source.value.extension or "zeroext" * (self._set_bits(source) >= width)
        if made == wanted or (made == "zeroext" and source.bits < target.bits):
            return None
        return f"reads it as {target.value.text}, which fills {width} bits"

    def _is_other_float(self, source: _Held, target: _Held) -> bool:
        """Return whether the two have floats of different formats in one place."""
        first, second = source.scalar, target.scalar
        if not (first and second and first.kind == second.kind == "float"):
            return False
        if first.name == second.name or target.piece.register.startswith("st"):
            return False  # The x87 converts each format to its own.
        is_packed = self.convention.packs_floats and (source.value.is_part or target.value.is_part)
        return not is_packed or source.value.is_whole or target.value.is_whole


def _is_cut(source: _Held, target: _Held) -> bool:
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


def _is_followed(source: _Held, target: _Held) -> bool:
    """Return whether the sender's next member lies in bytes that the receiver reads here."""
    scalar, later = source.scalar, source.value.scalars[(source.piece.scalar or 0) + 1 :]
    if not (scalar and later) or scalar.offset is None or later[0].offset is None:
        return False
    reach = target.piece.offset + target.piece.size - source.piece.offset
    return later[0].offset < scalar.offset + source.piece.start + reach


def _are_apart(first: CallValue, second: CallValue) -> bool:
    """Return whether one of two objects in memory has data beyond the end of the other."""
    a, b = first.extent, second.extent
    return bool(a and b and (a.data > b.size or b.data > a.size))


def _sizes(own: CallValue, other: CallValue) -> str:
    assert own.extent
    assert other.extent
    return f"{count(own.extent.size, 'byte')}, not {other.extent.size}"


def _of_conventions(caller: Convention, callee: Convention) -> Iterator[str]:
    """Yield a fault if the two save different registers and lay out the stack differently."""
    if caller.has_homes != callee.has_homes:
        yield f"the caller follows the convention of {caller.name}, and the callee {callee.name}"


def _of_results_in_memory(
    arguments: list[_Held], parameters: list[_Held], expected: list[_Held], results: list[_Held]
) -> Iterator[str]:
    """Yield a fault if only one side has the result in memory, or if they give it two sizes."""
    given, taken = (
        next((held for held in side if held.is_result_address), None)
        for side in (arguments, parameters)
    )
    if given and results:
        yield (
            f"the caller expects the result at the address that it puts in {_where([given])}, "
            f"and the callee returns it in {_where(results)}"
        )
    elif taken and any(held.use.needed for held in expected):
        yield (
            f"the caller reads the result from {_where(expected)}, and the callee writes it to "
            f"the address in {_where([taken])}"
        )
    elif given and taken and _are_apart(given.value, taken.value):
        yield (
            f"the caller puts the address for the result in {_where([given])}, and the callee "
            f"writes {_sizes(taken.value, given.value)}"
        )


def _of_types(ours: list[_Held], theirs: list[_Held]) -> Iterator[str]:
    """Yield a fault if WebAssembly's types for the two sides differ, since the call then traps."""

    def spelled(side: list[_Held]) -> str:
        def name(held: _Held) -> str:
            is_float = held.scalar and held.scalar.kind == "float" and held.scalar.bits <= 64
            return f"{'f' if is_float else 'i'}{64 if held.piece.size > 4 else 32}"

        passed = [held for held in side if held.piece.register]
        returned = [
            held for held in passed if held.piece.value == RESULT and not held.piece.is_address
        ]
        listed = ", ".join(name(held) for held in passed if held not in returned)
        return f"({listed}) -> {', '.join(map(name, returned)) or 'void'}"

    if spelled(ours) != spelled(theirs):
        yield f"to WebAssembly the call is {spelled(ours)}, and the callee {spelled(theirs)}"


def _of_the_stack(
    called: Prototype, sent: Placement, defined: Prototype, taken: Placement, callee: Convention
) -> Iterator[str]:
    """Yield the faults in what a call leaves on the stack, and in what a variadic callee needs."""
    if sent.popped != taken.popped:
        yield (
            f"the callee removes {count(taken.popped, 'byte')} from the stack, and the caller "
            f"expects it to remove {sent.popped}"
        )
    if defined.named is None or called.named is not None:
        return
    unnamed = (scalar for value in defined.arguments[defined.named :] for scalar in value.scalars)
    if callee.vector_count and any(scalar.kind in ("float", "vector") for scalar in unnamed):
        yield (
            f"the callee is variadic and reads the number of floats from {callee.vector_count}, "
            "which the caller does not set"
        )
    if callee.reserves_homes_on_demand and all(piece.register for piece in sent.arguments):
        yield "the callee is variadic, and the caller reserves no stack for its registers"


def compare_anywhere(called: Prototype, defined: Prototype) -> Comparison:
    """Compare two prototypes for a target that is not modelled.

    Only scalars are compared, and only up to the first that some convention might pass otherwise.
    """
    pointers = {}
    for given, taken in zip(called.arguments, defined.arguments, strict=False):
        if not (_is_plain(given) and _is_plain(taken)):
            break
        if _is_too_wide(given, taken):
            noun = f"argument {given.number}"
            return Comparison(
                f"the caller passes {noun} as {given.text}, and the callee reads {taken.text}", {}
            )
        if given.scalars[0].bits != taken.scalars[0].bits:
            break
        if given.scalars[0].kind == taken.scalars[0].kind == "pointer":
            pointers[given.number] = taken.number
    else:
        for lacking in defined.arguments[len(called.arguments) :]:
            if lacking.use.needed:
                noun = f"argument {lacking.number} ({lacking.text})"
                return Comparison(f"the callee reads {noun}, which the caller does not pass", {})
    return Comparison(_of_any_result(called.result, defined), pointers)


def _of_any_result(expected: CallValue | None, defined: Prototype) -> str | None:
    """Return what is wrong with a scalar result under every convention, if anything is."""
    returned = defined.result
    if not (expected and expected.use.needed and _is_plain(expected)):
        return None
    if returned and _is_plain(returned) and _is_too_wide(returned, expected):
        return f"the callee returns {returned.text}, and the caller reads {expected.text}"
    if not returned and not any(value.pointee for value in defined.arguments):
        return f"the caller reads {expected.text}, and the callee returns nothing"
    return None


def _is_plain(value: CallValue) -> bool:
    return len(value.scalars) == 1 and not (value.is_part or value.pointee or value.is_special)


def _is_too_wide(sent: CallValue, received: CallValue) -> bool:
    """Return whether a scalar is read as a float of another width, or beyond any extension."""
    (given,), (taken,) = sent.scalars, received.scalars
    if not (received.use.needed and given.bits and taken.bits):
        return False
    if given.kind == taken.kind == "float":
        return given.bits != taken.bits
    used = (received.use.needed & (1 << taken.bits) - 1).bit_length()
    return used > max(given.bits, 64 if sent.extension else 32) and "pointer" not in (
        given.kind,
        taken.kind,
    )
