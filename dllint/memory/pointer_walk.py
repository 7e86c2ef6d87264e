"""One pass over some ops, which follows pointers from their objects to their uses.

An object is an alloca, a global, a heap block or a parameter. A pointer into one is followed
through casts and through GEPs with constant indices. It is dropped at anything else, such as a phi,
a select or a load, so whatever the walk reports is certain.
"""

from collections.abc import Callable, Hashable, Iterable
from math import prod
from typing import Any, NamedTuple, TypeVar

from dllint.facts.allocators import ALLOCATORS, new_alignment
from dllint.ir.body import Body
from dllint.ir.functions import Function
from dllint.ir.names import CALLS, GLOBALS, MARKERS
from dllint.ir.ops import Op, ValueName
from dllint.layout.known_sizes import KnownSizes
from dllint.memory import memory_ops
from dllint.memory.accesses import Access, Address, Argument
from dllint.memory.memory_ops import ACCESSES, INTRINSICS, MEMREF_ACCESSES, Claim, Storage
from dllint.syntax import values as v

T = TypeVar("T")

SLOTS = ("llvm.alloca", "memref.alloca", "memref.alloc")
_ADDRESSES = ("llvm.mlir.addressof", "memref.get_global")
_CASTS = ("llvm.bitcast", "llvm.addrspacecast", "llvm.intr.threadlocal.address")
# Offsets below the first wrap on no target, and those below the second on none of 32 bits or more.
_NEVER_WRAPS, _MAY_WRAP = 2**15, 2**31


class SizedBody:
    """A body under one layout, with all that the walks over it have worked out about its ops."""

    def __init__(self, body: Body, sizes: KnownSizes) -> None:
        self.body, self.sizes = body, sizes
        self._answers: dict[Hashable, Any] = {}
        self._globals: dict[str, Address | None] = {}

    def answer(self, ask: Callable[[Op, KnownSizes], T], op: Op, key: Hashable = None) -> T:
        """Return `ask(op, sizes)`, which is worked out once for each form of op, or each `key`."""
        key = key or op.form
        if key not in self._answers:
            self._answers[key] = ask(op, self.sizes)
        answer: T = self._answers[key]
        return answer

    def global_address(self, symbol: str) -> Address | None:
        """Return the start of the global with this symbol, unless the linker may replace it."""
        if symbol not in self._globals:
            op = self.body.global_named(symbol)
            storage = memory_ops.global_storage(op, self.sizes) if op else None
            self._globals[symbol] = Address(storage, 0, op) if op and storage else None
        return self._globals[symbol]


class _Spill(NamedTuple):
    """A stack slot that holds a known pointer, and never any other."""

    address: Address


class PointerWalk:
    """Collects the accesses of known addresses, and the known addresses that calls pass.

    Call one of the `follow_` methods once. Without `keeps_plain`, the accesses that no rule could
    fault are left out, since a large body has very many.
    """

    def __init__(self, sized: SizedBody, *, keeps_plain: bool = False) -> None:
        self.accesses: list[Access] = []
        self.arguments: list[Argument] = []
        self.inspected: set[Op] = set()  # see `follow_every_use`
        self._sized, self._keeps_plain = sized, keeps_plain
        self._values: dict[ValueName, Address | _Spill] = {}
        self._function: Function | None = None  # the one whose parameters are followed
        # Each step takes an op, and returns the address that its result holds, if that is known.
        self._steps: dict[str, Callable[[Op], Address | None]] = {
            "llvm.getelementptr": self._gep,
            **dict.fromkeys(SLOTS, self._slot),
            **dict.fromkeys(_ADDRESSES, self._address_of),
            **dict.fromkeys(CALLS, self._call),
            **dict.fromkeys(_CASTS, self._cast),
            **dict.fromkeys(INTRINSICS, self._intrinsic),
            **dict.fromkeys(ACCESSES, self._access),
            **dict.fromkeys(MEMREF_ACCESSES, self._memref_access),
        }

    def follow_objects(self) -> None:
        """Follow every object of the body."""
        body, names = self._sized.body, tuple(self._steps)
        self._follow(
            body.walk(names, self._values, sources=SLOTS, symbols=ALLOCATORS, with_globals=True)
        )

    def follow_parameters(self, function: Function) -> None:
        """Follow a function's parameters, through the ops that no branch can skip."""
        self._function = function
        for number, name in enumerate(function.parameters):
            self._values[name] = Address(memory_ops.UNKNOWN, 0, function.op, number)
        self._follow(function.walk(tuple(self._steps), self._values, unguarded_only=True))

    def follow_every_use(self, function: Function | None) -> None:
        """Follow the objects that a function makes, or for None all objects, into ops of any name.

        `inspected` gets the maker of each object whose address goes anywhere but into an access,
        since the code may then have tested that address.
        """
        if function:
            ops = function.walk(None, self._values, sources=(*SLOTS, *CALLS))
        else:
            ops = self._sized.body.walk(
                None, self._values, sources=SLOTS, symbols=ALLOCATORS, with_globals=True
            )
        for op in ops:
            self._note_inspection(op)
            self._follow([op] if op.name in self._steps else [])

    def _follow(self, ops: Iterable[Op]) -> None:
        steps, values = self._steps, self._values
        for op in ops:
            if op.is_read and (address := steps[op.name](op)) and (result := op.result):
                values[result] = address

    def _address(self, op: Op, number: int) -> Address | None:
        """Return the address that one of an op's operands holds, if that is known."""
        operand = op.operand(number)
        if isinstance(operand, bytes):
            held = self._values.get(operand)
            return held if isinstance(held, Address) else None
        step = operand and self._steps.get(operand.name)  # LLVM IR writes constants in place.
        return step(operand) if operand and step else None

    def _note_inspection(self, op: Op) -> None:
        if op.name in (*MARKERS, *GLOBALS, *_ADDRESSES):
            return
        mentioned = [
            *map(self._values.get, op.mentioned_values),
            *map(self._sized.global_address, op.mentioned_symbols),
        ]
        makers = [address.maker for address in mentioned if isinstance(address, Address)]
        if op.is_read and op.name in self._steps and op.name not in CALLS:
            only = ACCESSES.get(op.name) or MEMREF_ACCESSES.get(op.name, 0)
            for number in INTRINSICS.get(op.name, [only]):
                if (address := self._address(op, number)) and address.maker in makers:
                    makers.remove(address.maker)
        self.inspected.update(makers)

    # The ops that make objects, and pointers into them.

    def _slot(self, op: Op) -> Address:
        storage = self._sized.answer(memory_ops.slot_storage, op)
        if op.name == "llvm.alloca" and op.operand_count and (length := op.constant(0)) != 1:
            storage = memory_ops.repeated(storage, length, self._sized.sizes)
        return Address(storage, 0, op)

    def _address_of(self, op: Op) -> Address | None:
        return self._sized.global_address(op.symbol or "")

    def _cast(self, op: Op) -> Address | None:
        return self._address(op, 0)

    def _gep(self, op: Op) -> Address | None:
        if (base := self._address(op, 0)) is None:
            return None
        indices = [op.constant(number) for number in range(1, op.operand_count)]
        if None in indices:
            return None
        distance = self._sized.answer(memory_ops.gep_offset, op, (op.form, *indices))
        if distance is None:
            return None
        address = base.moved(distance)
        return address if abs(address.offset) < _NEVER_WRAPS else self._wrapped(address, op)

    def _wrapped(self, address: Address, gep: Op) -> Address | None:
        """Return a far address as the target's pointer arithmetic has it, which wraps around."""
        width = self._sized.sizes.of(gep.result_type).index_bits
        if not width:
            return address if abs(address.offset) < _MAY_WRAP else None
        offset = address.offset % (1 << width)
        if offset >= max(address.storage.size or 0, 1 << (width - 1)):
            offset -= 1 << width
        return address._replace(offset=offset)

    def _call(self, op: Op) -> Address | None:
        if (symbol := op.symbol) is None:
            return None
        for number in range(op.operand_count):
            if address := self._address(op, number):
                self.arguments.append(Argument(address, number, op))
        return self._heap_block(op, symbol) if symbol in ALLOCATORS else None

    def _heap_block(self, call: Op, symbol: str) -> Address | None:
        allocator = ALLOCATORS[symbol]
        if allocator.arity != call.operand_count:
            return None
        factors = [call.constant(number) or 0 for number in allocator.factors]
        size = prod(factors) if min(factors) > 0 else None
        wanted = 1 if allocator.alignment is None else call.constant(allocator.alignment)
        if allocator.is_new:
            wanted = new_alignment(self._sized.sizes.of(v.POINTER).size)
        callee = self._sized.body.function(symbol)
        is_own = callee and callee.op.has_body  # A program's own `malloc` promises nothing.
        alignment = None if is_own else memory_ops.heap_alignment(wanted, self._sized.sizes)
        return Address(Storage(None, size, alignment), 0, call) if size or alignment else None

    # The ops that use pointers.

    def _access(self, op: Op) -> Address | None:
        if address := self._address(op, ACCESSES[op.name]):
            self._record(address, self._sized.answer(memory_ops.claim, op), op)
        return self._through_spill(op, self._function) if self._function else None

    def _through_spill(self, op: Op, function: Function) -> Address | None:
        """Follow a parameter through the stack slot in which unoptimised code keeps it."""
        slot = op.operand(ACCESSES[op.name])
        if not isinstance(slot, bytes):
            return None
        held = self._values.get(slot)
        if op.name == "llvm.load" and isinstance(held, _Spill):
            return held.address if isinstance(op.result_type, v.PointerType) else None
        stored = self._address(op, 0) if op.name == "llvm.store" else None
        if stored and function.only_store(slot) == op:
            self._values[slot] = _Spill(stored)
        return None

    def _memref_access(self, op: Op) -> None:
        number = MEMREF_ACCESSES[op.name]
        address = self._address(op, number)
        indices = [op.constant(index) for index in range(number + 1, op.operand_count)]
        if not address or address.parameter is not None or None in indices:
            return
        claim, strides = self._sized.answer(memory_ops.memref_claim, op) or (None, [])
        if claim and len(strides) == len(indices):
            offset = sum(
                stride * (index or 0) for stride, index in zip(strides, indices, strict=True)
            )
            self._record(address._replace(offset=offset), claim, op)

    def _intrinsic(self, op: Op) -> None:
        is_inline = op.name.endswith(".inline") and op.has_attribute("len")
        length = op.integer("len") if is_inline else op.constant(2)
        for number in INTRINSICS[op.name] if length is None or length > 0 else ():
            if address := self._address(op, number):
                noun, alignment = op.name.split(".")[2], op.integer("llvm.align", number)
                self._record(address, Claim(noun, None, length, alignment), op)

    def _record(self, address: Address, claim: Claim, op: Op) -> None:
        if self._keeps_plain or not _surely_fits(claim, address):
            self.accesses.append(Access(address, claim, op))


def _surely_fits(claim: Claim, address: Address) -> bool:
    """Return True for an aligned scalar inside its object. This is quicker than `is_plain`."""
    storage, offset = address.storage, address.offset
    if not (storage.size and storage.alignment and claim.size and claim.alignment):
        return False
    return (
        0 <= offset <= storage.size - claim.size
        and not (storage.alignment | offset) % claim.alignment
        and type(claim.type) in (v.IntegerType, v.FloatType, v.PointerType)
    )
