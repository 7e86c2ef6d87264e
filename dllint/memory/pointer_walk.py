"""One pass over some statements, which follows pointers from their objects to their uses.

An object is an alloca, a global, an allocation or a parameter. A pointer is followed through
constant GEPs and casts. It is dropped at anything else: a phi, a select, a load, a dynamic index.
A statement is read only if it makes an object, or names one of these pointers.
"""

from collections.abc import Callable
from functools import cached_property
from math import prod
from typing import Any

from dllint.facts.allocators import ALLOCATORS
from dllint.ir.body import Body
from dllint.ir.functions import Function
from dllint.ir.mlir.table import CALLS, FUNCTIONS, GLOBALS
from dllint.ir.ops import Op, defining
from dllint.ir.templates import Names, Operand, Signature, Template, filled
from dllint.layout.known_sizes import KnownSizes
from dllint.memory import memory_ops
from dllint.memory.accesses import Access, Address
from dllint.memory.memory_ops import (
    ACCESSES,
    INTRINSICS,
    MEMREF_ACCESSES,
    Claim,
    Storage,
)
from dllint.syntax import values as v

_NEVER_WRAPS, _MAY_WRAP = 2**15, 2**31  # offsets, where the width of pointers is not known
_CONSTANTS = ("llvm.mlir.constant", "arith.constant")
_ADDRESSES = ("llvm.mlir.addressof", "memref.get_global")
_SLOTS = ("llvm.alloca", "memref.alloca", "memref.alloc")
_CASTS = ("llvm.bitcast", "llvm.addrspacecast", "llvm.intr.threadlocal.address")
# Takes an op's position, its signature and the texts of its slots. Gives its result, if known.
_Step = Callable[[int, Signature, Names], Address | None]


class PointerWalk:
    """Of one body under one layout. Each `run` starts afresh, but keeps what templates mean."""

    def __init__(self, body: Body, sizes: KnownSizes) -> None:
        self.body, self.sizes, self.listing = body, sizes, body.listing
        self._answers: dict[object, Any] = {}
        self._steps: dict[str, _Step] = {
            "llvm.getelementptr": self._gep,
            **dict.fromkeys(_SLOTS, self._alloca),
            **dict.fromkeys(_ADDRESSES, self._address_of),
            **dict.fromkeys(CALLS, self._call),
            **dict.fromkeys(_CASTS, self._cast),
            **dict.fromkeys(INTRINSICS, self._intrinsic),
            **dict.fromkeys(ACCESSES, self._access),
            **dict.fromkeys(MEMREF_ACCESSES, self._memref_access),
        }
        self._start(keeps_all=False)

    def _start(self, *, keeps_all: bool) -> None:
        self.accesses: list[Access] = []  # without `keeps_all`, not those that are plainly right
        self.arguments: list[tuple[Address, int, int]] = []  # with its number, and the call
        self.inspected: set[int] = set()  # with `keeps_all`, the objects whose address is used
        self._keeps_all = keeps_all
        self._pointers: dict[bytes, Address] = {}
        self._constants: dict[bytes, int] = {}  # the position of each one's op
        self._names_of_interest: set[bytes] = set()  # beside those of the pointers

    def run(self, within: range | None = None, *, keeps_all: bool = False) -> None:
        self._start(keeps_all=keeps_all)
        templates = self.listing.distinct if keeps_all else self._relevant
        self._walk(self.listing.positions(templates, within), self._symbols, _SLOTS)

    def follow_parameters(self, function: Function) -> None:
        """Through the statements that no branch can skip."""
        self._start(keeps_all=False)
        for number, name in enumerate(function.parameters):
            self._pointers[name] = Address(Storage(), 0, function.op.position, number)
        runs = (self.listing.positions(self._relevant, run) for run in function.unguarded())
        positions = [at for run in runs for at in run if not self._is_brace(at)]
        self._walk(positions, self._names_of_interest, ())

    def _is_brace(self, at: int) -> bool:
        template = self.listing.outlines[at]
        return template.opens or template.closes

    @cached_property
    def _relevant(self) -> set[Template]:
        names = {*self._steps, *_CONSTANTS, *FUNCTIONS}
        distinct = self.listing.distinct
        return {each for each in distinct if each.name in names or each.opens or each.closes}

    @cached_property
    def _symbols(self) -> set[bytes]:
        """Any that may name an object."""
        return {*self.listing.mentioning(GLOBALS), *ALLOCATORS}

    def _walk(self, positions: list[int], symbols: set[bytes], makers: tuple[str, ...]) -> None:
        signature_at, steps, keeps_all = self.listing.signature, self._steps, self._keeps_all
        pointers, constants = self._pointers, self._constants
        names_no_pointer, names_no_symbol = pointers.keys().isdisjoint, symbols.isdisjoint
        outer: list[tuple[int, int]] = []  # how many of the two there were as a region opened
        for at, template, names in self.listing.outlined(positions):
            name = template.name
            if name in _CONSTANTS:
                constants[names[0] if template.first else b""] = at
            elif template.opens or template.closes:
                self._cross_region(template, outer)
            elif name in makers or not (names_no_pointer(names) and names_no_symbol(names)):
                signature = signature_at(at) if name in steps else None
                if keeps_all:
                    self._note_inspection(template, signature, names)
                if (
                    signature
                    and (result := steps[name](at, signature, names))
                    and signature.results
                ):
                    pointers[names[signature.results[0]]] = result

    def _cross_region(self, template: Template, outer: list[tuple[int, int]]) -> None:
        """Names go out of scope with their region."""
        pointers, constants = self._pointers, self._constants
        if template.name in FUNCTIONS or (template.closes and outer[-1:] in ([], [(0, 0)])):
            pointers.clear()
            constants.clear()
            outer.clear()  # so a walk may start at any function
        if template.closes and outer:
            both: tuple[dict[bytes, Any], ...] = pointers, constants
            for known, before in zip(both, outer.pop(), strict=True):
                for _ in range(len(known) - before):
                    known.popitem()
        if template.opens:
            outer.append((len(pointers), len(constants)))

    def _note_inspection(
        self, template: Template, signature: Signature | None, names: Names
    ) -> None:
        """Any op that has a pointer, other than as its address, may have looked at it."""
        if b"lifetime" in template.text or template.name in (*GLOBALS, *_ADDRESSES):
            return
        name, harmless = template.name, set[int]()
        if signature and name not in CALLS:
            position = MEMREF_ACCESSES.get(name, ACCESSES.get(name, (0,))[0])
            for operand in (
                signature.operands[at : at + 1] for at in INTRINSICS.get(name, [position])
            ):
                harmless.update(*map(_slots_in, operand))
        for sigil, find in ((b"%", self._pointers.get), (b"@", self._global)):
            mentioned = (find(names[slot]) for slot in {*template.slots_after(sigil)} - harmless)
            self.inspected.update(address.made_at for address in mentioned if address)

    # Operands.

    def _pointer(self, at: int, signature: Signature, names: Names, number: int) -> Address | None:
        operand = signature.operands[number] if number < len(signature.operands) else None
        if isinstance(operand, int):
            return self._pointers.get(names[operand])
        step = operand and self._steps.get(operand.name)
        return step(at, operand, names) if operand and step else None

    def _number(self, at: int, operand: Operand, names: Names) -> int | None:
        if isinstance(operand, int):
            if (at := self._constants.get(names[operand], -1)) < 0:
                return None
            template, names = self.listing.statement(at)
            operand = template.signature
        if operand is None:
            return None
        if (slot := operand.literal_slot) is not None:
            if names[slot].isdigit() and len(names[slot]) < 10:
                return int(names[slot])
            return Op(self.listing, at, operand).integer("value")
        number: int | None = self._answer(at, operand, names, lambda op, _: op.integer("value"))
        return number

    def _answer(
        self,
        at: int,
        signature: Signature,
        names: Names,
        find: Callable[[Op, KnownSizes], Any],
    ) -> Any:
        slots = signature.type_slots
        key = (signature, *[names[slot] for slot in slots]) if slots else signature
        if key not in self._answers:
            self._answers[key] = find(Op(self.listing, at, signature), self.sizes)
        return self._answers[key]

    # Objects, and pointers into them.

    def _alloca(self, at: int, signature: Signature, names: Names) -> Address:
        storage = self._answer(at, signature, names, memory_ops.slot)
        if signature.name == "llvm.alloca" and signature.operands:
            length = self._number(at, signature.operands[0], names)
            storage = storage if length == 1 else memory_ops.repeated(storage, length, self.sizes)
        return Address(storage, 0, at)

    def _address_of(self, at: int, signature: Signature, names: Names) -> Address | None:
        return self._global(filled(signature.symbol or b"", names))

    def _global(self, symbol: bytes) -> Address | None:
        if symbol not in self._answers:
            op = defining(self.listing, GLOBALS, symbol)
            storage = memory_ops.global_storage(op, self.sizes) if op else None
            self._answers[symbol] = Address(storage, 0, op.position) if op and storage else None
        address: Address | None = self._answers[symbol]
        return address

    def _gep(self, at: int, signature: Signature, names: Names) -> Address | None:
        base = self._pointer(at, signature, names, 0)
        if base is None:
            return None
        dynamic = [self._number(at, operand, names) for operand in signature.operands[1:]]
        if None in dynamic:
            return None
        key = (signature, *dynamic, *[names[slot] for slot in signature.type_slots])
        if key not in self._answers:
            op = Op(self.listing, at, signature)
            self._answers[key] = memory_ops.gep_offset(op, dynamic, self.sizes)
        if (step := self._answers[key]) is None:
            return None
        offset: int | None = base.offset + step
        if not -_NEVER_WRAPS <= base.offset + step < _NEVER_WRAPS:
            offset = self._wrapped(base.offset + step, base, Op(self.listing, at, signature))
        return None if offset is None else Address(base.storage, offset, *base[2:])

    def _wrapped(self, offset: int, base: Address, gep: Op) -> int | None:
        width = self.sizes.of(gep.result_type).index_bits
        if not width:
            return offset if abs(offset) < _MAY_WRAP else None
        offset %= 1 << width
        is_inside = offset < (base.storage.size or 0)
        return offset if is_inside or offset < 1 << (width - 1) else offset - (1 << width)

    def _cast(self, at: int, signature: Signature, names: Names) -> Address | None:
        return self._pointer(at, signature, names, 0)

    def _call(self, at: int, signature: Signature, names: Names) -> Address | None:
        if signature.symbol is None:
            return None
        for number in range(len(signature.operands)):
            if address := self._pointer(at, signature, names, number):
                self.arguments.append((address, number, at))
        symbol = filled(signature.symbol, names)
        allocator = ALLOCATORS.get(symbol)
        if allocator is None or allocator.arity != len(signature.operands):
            return None
        numbers = [self._number(at, operand, names) or 0 for operand in signature.operands]
        factors = [numbers[each] for each in allocator.factors]
        wanted = 1 if allocator.alignment is None else numbers[allocator.alignment]
        is_own = (callee := self.body.function(symbol)) and callee.op.has_body
        alignment = None if is_own else memory_ops.heap_alignment(wanted, self.sizes)
        size = prod(factors) if min(factors) > 0 else None
        return Address(Storage(None, size, alignment), 0, at) if size or alignment else None

    # Uses.

    def _access(self, at: int, signature: Signature, names: Names) -> Address | None:
        if address := self._pointer(at, signature, names, ACCESSES[signature.name][0]):
            claim = self._answer(at, signature, names, memory_ops.claim)
            (_, size, alignment, _, _), offset, _, _ = address
            _, type_, length, claimed, _, _ = claim
            is_plain = (
                size
                and alignment
                and length
                and claimed
                and 0 <= offset <= size - length
                and not (alignment | offset) % claimed
                and type(type_) in _SCALARS
            )
            if self._keeps_all or not is_plain:
                self.accesses.append(Access(address, claim, at))
        return None

    def _memref_access(self, at: int, signature: Signature, names: Names) -> None:
        number = MEMREF_ACCESSES[signature.name]
        address = self._pointer(at, signature, names, number)
        indices = [self._number(at, each, names) for each in signature.operands[number + 1 :]]
        if address and address.parameter is None and None not in indices:
            found = self._answer(at, signature, names, memory_ops.memref_claim)
            if found and len(found[1]) == len(indices):
                offset = sum(stride * (n or 0) for stride, n in zip(found[1], indices, strict=True))
                self.accesses.append(Access(address._replace(offset=offset), found[0], at))

    def _intrinsic(self, at: int, signature: Signature, names: Names) -> None:
        op, length = Op(self.listing, at), None
        if signature.name.endswith(".inline") and "len" in signature.attributes:
            length = op.integer("len")
        elif len(signature.operands) > 2:
            length = self._number(at, signature.operands[2], names)
        for number in INTRINSICS[signature.name] if length is None or length > 0 else ():
            if address := self._pointer(at, signature, names, number):
                noun, alignment = signature.name.split(".")[2], op.integer("llvm.align", number)
                self.accesses.append(Access(address, Claim(noun, None, length, alignment), at))


_SCALARS = (v.IntegerType, v.FloatType, v.PointerType)


def _slots_in(operand: Operand) -> list[int]:
    """Of an address, which may be a constant expression on a global."""
    while isinstance(operand, Signature) and operand.operands:
        operand = operand.operands[0]
    if isinstance(operand, Signature):
        return [int(operand.symbol[1:])] if operand.symbol and operand.symbol[1:].isdigit() else []
    return [] if operand is None else [operand]
