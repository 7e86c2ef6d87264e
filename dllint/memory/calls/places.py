"""Gives each value of a prototype its registers and stack slots, as LLVM's back end does.

All that differs between targets is in the rows of `facts/llvm/conventions.py`.
"""

from collections.abc import Iterator
from typing import NamedTuple

from dllint.facts.llvm.conventions import Convention, Passing, Registers
from dllint.ir.ops import RESULT
from dllint.layout.sizes.measures import round_up
from dllint.memory.calls.prototypes import CallScalar, CallValue, Prototype

# In place of an argument's index, this is the address of the buffer of the arguments after `...`.
VARIADIC = -2
_SMALLEST_PACKED_MEMBER = 4
_ADDRESS = CallScalar("pointer", 0, "ptr")


class PlacedBytes(NamedTuple):
    """A run of a value's bytes that lies in one register, or on the stack."""

    value: int  # the index in the prototype's arguments, or `RESULT`
    scalar: int | None  # the index in the value's scalars; None for the bytes of a `byval` copy
    start: int  # of the run within that scalar or copy
    size: int
    register: str = ""  # empty for the stack
    offset: int = 0  # within the register, or from the caller's stack pointer
    is_address: bool = False  # it holds the address of the value, and not the value


class Placement(NamedTuple):
    """Where all the values of a prototype are."""

    arguments: tuple[PlacedBytes, ...]  # with the address of a result that is returned in memory
    results: tuple[PlacedBytes, ...]
    popped: int  # the bytes of stack that the callee removes


class _Unplaced(Exception):
    """The convention gives a value no certain place."""


class _Bundle(NamedTuple):
    """Pieces that take consecutive registers of one kind, or consecutive bytes of the stack."""

    pieces: list[PlacedBytes]
    registers: Registers
    stride: int  # of the pieces on the stack
    alignment: int
    is_paired: bool = True  # Its alignment counts for registers too, where a convention has pairs.


def assign_places(prototype: Prototype, convention: Convention) -> Placement | None:
    """Return where the values go, or None if the convention does not say so for one of them."""
    unnamed = convention.variadic or convention
    if prototype.named is not None and convention.is_variadic_throughout:
        convention = unnamed
    state = _FreePlaces(convention)
    try:
        results = _result_pieces(prototype.result, convention) if prototype.result else []
        if results is None:
            state.add(RESULT, CallValue("", (_ADDRESS,), pointee="sret"), convention)
        for index, value in enumerate(prototype.arguments):
            is_named = prototype.named is None or index < prototype.named
            state.add(index, value, convention if is_named else unnamed)
        if prototype.named is not None and convention.is_typed:
            state.add(VARIADIC, CallValue("", (_ADDRESS,)), convention)
    except _Unplaced:
        return None
    pieces = state.pieces
    popped = 0
    if convention.callee_pops == "everything" and prototype.named is None:
        popped = round_up(state.stack, convention.word)
    elif convention.callee_pops == "sret" and pieces and not pieces[0].register:
        has_sret = results is None or prototype.arguments[0].pointee == "sret"
        popped = convention.word if has_sret else 0
    return Placement(tuple(pieces), tuple(results or ()), popped)


def _passing(scalar: CallScalar, convention: Convention) -> Passing:
    """Return a scalar's entry in the table of types, or make one for a word or less."""
    bits = scalar.bits or 8 * convention.word
    if scalar.kind in ("integer", "pointer") and bits <= 8 * convention.word:
        size = 1 << (max(bits, 8) - 1).bit_length() - 3
        return Passing(size, size)
    if scalar.name not in convention.types or (scalar.kind == "integer" and 64 < bits < 128):
        raise _Unplaced
    return convention.types[scalar.name]


def _cut(index: int, number: int, scalar: CallScalar, size: int, word: int) -> list[PlacedBytes]:
    """Cut a scalar into pieces of at most `size` bytes."""
    total = -(-scalar.bits // 8) or word
    return [PlacedBytes(index, number, at, min(size, total - at)) for at in range(0, total, size)]


def _result_pieces(result: CallValue, convention: Convention) -> list[PlacedBytes] | None:
    """Return None if the registers run out, so that LLVM returns the value through a pointer."""
    state = _FreePlaces(convention)
    for number, scalar in enumerate(result.scalars):
        passing = _passing(scalar, convention)
        if passing.results is None:
            size, registers = convention.word, convention.integer_results
        else:
            size, registers = passing.size // passing.parts, passing.results
        pieces = _cut(RESULT, number, scalar, size, convention.word)
        # A float in two integer registers takes an even pair, and leaves the one before it free.
        is_pair = convention.aligns_pairs and scalar.kind == "float" and len(pieces) == 2
        choices = [registers[:2], registers[2:4]] if is_pair else [registers]
        blocks = (_Bundle(pieces, choice, size, 0) for choice in choices)
        if not any(state.take_registers(block, convention) for block in blocks):
            return None
    return state.pieces if len(state.pieces) <= convention.most_result_registers else None


class _FreePlaces:
    """Hands out registers and stack slots to one value after another."""

    def __init__(self, convention: Convention) -> None:
        self.pieces: list[PlacedBytes] = []
        self.stack = convention.stack_start  # the end of what is taken
        self._taken: set[str] = set()

    def add(self, index: int, value: CallValue, convention: Convention) -> None:
        """Place the argument with this index after those that have their places."""
        if value.is_special or (value.is_inreg and convention.inreg is None):
            raise _Unplaced
        if value.pointee == "byval" and convention.byval != "address":
            self._add_copy(index, value, convention)
            return
        for block in self._blocks(index, value, convention):
            self._place(block, convention)

    def _place(self, block: _Bundle, convention: Convention) -> None:
        """Give some pieces their registers, or else their bytes of the stack."""
        if convention.has_homes:
            self._take_homes(block, convention)
        elif not self.take_registers(block, convention):
            self._take_stack(block, convention)

    def _blocks(self, index: int, value: CallValue, convention: Convention) -> Iterator[_Bundle]:
        """Yield a value's blocks. Each may depend on the registers that those before it took."""
        numbers = range(len(value.scalars))
        blocks = (self._block(index, number, value, convention) for number in numbers)
        if _is_one_block(value, convention):
            first, *rest = blocks
            pieces = [piece for block in (first, *rest) for piece in block.pieces]
            alignment = value.alignment or first.alignment
            if convention.has_homes:
                alignment = first.stride * len(first.pieces)
            is_paired = convention.blocks != "arrays"
            yield _Bundle(pieces, first.registers, first.stride, alignment, is_paired)
        elif value.shape != "scalar" and convention.splits_members:
            for block in blocks:
                words = [block._replace(pieces=[piece], alignment=0) for piece in block.pieces]
                yield from words if len(words) > 1 else [block]
        else:
            yield from blocks

    def _block(self, index: int, number: int, value: CallValue, convention: Convention) -> _Bundle:
        """Return one scalar of a value, cut into pieces, with the registers that may take them."""
        scalar, word = value.scalars[number], convention.word
        passing, integers = _passing(scalar, convention), convention.integers
        if value.pointee == "sret" and convention.sret:
            integers = convention.sret
        elif value.is_inreg and convention.inreg:
            integers = convention.inreg
        if passing.is_by_address and value.shape != "scalar" and not convention.has_homes:
            raise _Unplaced  # RISC-V's back end is at odds with itself here, and may crash.
        if passing.is_by_address or value.pointee:
            return _Bundle(
                [PlacedBytes(index, number, 0, word, is_address=True)], integers, word, word
            )
        registers = passing.registers
        if registers and convention.floats_overflow_to_integers and registers[-1] in self._taken:
            registers = None
        if registers is None:
            least = 1 if value.shape == "scalar" else _SMALLEST_PACKED_MEMBER
            stride = min(max(passing.size, least), word) if convention.packs_stack else word
            pieces = _cut(index, number, scalar, word, word)
            return _Bundle(pieces, integers, stride, max(passing.alignment, least))
        stride = passing.size // passing.parts
        pieces = _cut(index, number, scalar, stride, word)
        return _Bundle(pieces, registers, stride, passing.alignment)

    def _add_copy(self, index: int, value: CallValue, convention: Convention) -> None:
        """Place the bytes of a `byval` argument, the first of which may go in registers."""
        if value.extent is None:
            raise _Unplaced
        size, word = value.extent.size, convention.word
        registers = convention.integers if convention.byval == "registers" else ()
        starts = range(0, size, word)[: len(registers) + 1]  # the last piece takes all the rest
        pieces = [
            PlacedBytes(index, None, at, size - at if at == starts[-1] else word) for at in starts
        ]
        block = _Bundle(pieces, registers, word, 0 if convention.has_homes else value.alignment)
        self._place(block, convention)

    def take_registers(self, block: _Bundle, convention: Convention) -> bool:
        """Put a block in the first free registers that hold it, and return whether there were."""
        registers, needed = block.registers, len(block.pieces)
        is_integer = registers in (convention.integers, convention.integer_results)
        is_paired = convention.aligns_pairs and block.is_paired
        if is_integer and is_paired and block.alignment > convention.word:
            free = self._free(registers, convention)
            if free and free[0] % 2:
                self._taken.add(registers[free[0]])
        free = self._free(registers, convention, enough=needed + 32)
        for at, first in enumerate(free[: max(len(free) - needed + 1, 0)]):
            # A row that lists registers of two kinds for one type means no run of them.
            if free[at + needed - 1] == first + needed - 1:
                self._fill(block.pieces, registers[first:], convention)
                return True
        return False

    def _free(self, registers: Registers, convention: Convention, enough: int = 1) -> list[int]:
        found = []
        for position, name in enumerate(registers):
            if self._taken.isdisjoint(convention.overlaps.get(name, (name,))):
                found.append(position)
                if len(found) >= enough:
                    break
        return found

    def _fill(
        self, pieces: list[PlacedBytes], registers: Registers, convention: Convention
    ) -> None:
        for piece, name in zip(pieces, registers, strict=False):
            self._taken.update(convention.overlaps.get(name, (name,)))
            self.pieces.append(piece._replace(register=name))

    def _take_stack(self, block: _Bundle, convention: Convention) -> None:
        pieces, registers, alignment = block.pieces, block.registers, block.alignment
        free = self._free(registers, convention, enough=len(registers))
        if free and convention.splits and registers is convention.integers and not self.stack:
            self._fill(pieces, registers[free[0] :], convention)
            pieces, alignment = pieces[len(free) :], 0
        if convention.closes_registers:
            for name in registers:
                self._taken.update(convention.overlaps.get(name, (name,)))
        is_packed = convention.packs_stack and pieces[0].scalar is not None
        self.stack = round_up(self.stack, max(alignment, 1 if is_packed else convention.word))
        for piece in pieces:
            self.pieces.append(piece._replace(offset=self.stack))
            self.stack += round_up(piece.size, block.stride)

    def _take_homes(self, block: _Bundle, convention: Convention) -> None:
        """Give each piece the next bytes of the stack, and the register that stands for those."""
        word, registers = convention.word, block.registers
        self.stack = round_up(self.stack, max(block.alignment, word))
        for piece in block.pieces:
            position, within = divmod(self.stack - convention.stack_start, word)
            own = (
                [position] if convention.floats_follow_homes else self._free(registers, convention)
            )
            if registers is not convention.integers and own and own[0] < len(registers):
                self._fill([piece], registers[own[0] :], convention)
            elif position < len(convention.integers):
                name = convention.integers[position]
                self.pieces.append(piece._replace(register=name, offset=within))
            else:
                self.pieces.append(piece._replace(offset=self.stack))
            self.stack += round_up(piece.size, block.stride)


def _is_one_block(value: CallValue, convention: Convention) -> bool:
    """Return whether the members of an aggregate stay together."""
    if value.shape == "scalar" or len({scalar.name for scalar in value.scalars}) != 1:
        return False
    first = value.scalars[0]
    is_float = first.kind in ("float", "vector")
    if convention.blocks == "homogeneous":
        is_of_integers = value.shape == "array" and first.kind == "integer"
        return len(value.scalars) <= 4 if is_float else is_of_integers
    is_of_words = first.bits == 0 or first.bits >= 8 * convention.word
    return convention.blocks == "arrays" and value.shape == "array" and (is_float or is_of_words)
