"""Works out which bits of a parameter, or of a call's result, a function needs.

A compiler may pass a struct in a wider integer than another does. That is harmless as long as the
receiver makes nothing of the bits between, so this follows a value through casts, shifts, masks and
stack slots. Whatever it cannot follow is taken to need every bit.
"""

from collections.abc import Callable, Iterable
from functools import reduce

from dllint.ir.functions import Function
from dllint.ir.names import CALLS, MARKERS
from dllint.ir.ops import Op, ValueName
from dllint.layout.known_sizes import KnownSizes
from dllint.memory.calls.prototypes import EVERY_BIT, NO_BIT, BitUse
from dllint.memory.memory_ops import INTRINSICS, gep_offset
from dllint.syntax import values as v

_COPIED = BitUse(-1, 0)
_DEEPEST_CHAIN = 40
_LARGEST_SLOT = 1 << 14  # in bytes
_UNCHANGED = ("llvm.trunc", "llvm.zext", "llvm.bitcast", "llvm.freeze", "llvm.phi", "llvm.or")
_CARRYING = ("llvm.add", "llvm.sub", "llvm.mul", "llvm.xor", "llvm.and")  # No bit moves down.
_RETURNS = ("llvm.ret", "llvm.return", "func.return")


class UsedBits:
    """The bits that one function needs of each of its values."""

    def __init__(self, function: Function, sizes: KnownSizes) -> None:
        self._function, self._sizes = function, sizes
        self._of_values: dict[ValueName, BitUse] = {}
        self._of_memory: dict[ValueName, BitUse] = {}
        self._depth = 0

    def of(self, value: ValueName | None) -> BitUse:
        """Return the bits that are needed of a value."""
        return self._union(value, self._of_values, self._by_user) if value else NO_BIT

    def _behind(self, pointer: ValueName | None) -> BitUse:
        """Return the bits that are read of the memory from a pointer on."""
        return self._union(pointer, self._of_memory, self._by_reader) if pointer else NO_BIT

    def _union(
        self,
        value: ValueName,
        known: dict[ValueName, BitUse],
        ask: Callable[[Op, ValueName], BitUse],
    ) -> BitUse:
        if value not in known:
            known[value] = _COPIED  # That answer holds in a loop, and at the end of a long chain.
            if self._depth < _DEEPEST_CHAIN:
                self._depth += 1
                users = self._function.users(value, other_than=MARKERS)
                known[value] = joined(ask(op, value) if op.is_read else EVERY_BIT for op in users)
                self._depth -= 1
        return known[value]

    def _by_user(self, op: Op, value: ValueName) -> BitUse:
        """Return the bits that one op needs of a value."""
        name = op.name
        if name in _UNCHANGED:
            return _masked(self.of(op.result), self._data_bits(op.result_type))
        if name in ("llvm.shl", "llvm.lshr", "llvm.and") and op.operand(0) == value:
            number, result = op.constant(1), self._data_bits(op.result_type)
            if number is not None and name == "llvm.and":
                return _masked(self.of(op.result), number & result)
            if number is not None and 0 <= number < 1024:
                distance = -number if name == "llvm.shl" else number
                return _shifted(_masked(self.of(op.result), result), distance)
        if name in ("llvm.extractvalue", "llvm.insertvalue"):
            return self._by_aggregate_op(op, value)
        if name == "llvm.store" and op.operand(0) == value:
            if op.has_attribute("volatile_"):
                return EVERY_BIT
            return _masked(self._read_back(op.operand(1)), self._data_bits(op.type(0)))
        if name in CALLS:
            numbers = [at for at, operand in enumerate(op.operands) if operand == value]
            return EVERY_BIT if {*numbers} & {*op.arguments_with("llvm.noundef")} else _COPIED
        if name in _RETURNS or name in ("llvm.select", "llvm.insertelement", "llvm.shufflevector"):
            return _COPIED
        if name in _CARRYING:
            needed = self.of(op.result).needed
            below = -1 if needed < 0 else (1 << needed.bit_length()) - 1
            return BitUse(below, below)
        is_dead = name in ("llvm.sext", "llvm.ptrtoint", "llvm.inttoptr")
        return NO_BIT if is_dead and self.of(op.result) == NO_BIT else EVERY_BIT

    def _by_aggregate_op(self, op: Op, value: ValueName) -> BitUse:
        """Return the bits that an `extractvalue` or an `insertvalue` needs of a value."""
        type_, start = op.type(0), 0
        for index in op.indices:
            if isinstance(type_, v.StructType) and type_.members and index is not None:
                offsets = self._sizes.of(type_).offsets[index:]
                step = offsets[0] if offsets else None
                type_ = type_.members[index] if offsets else type_
            elif isinstance(type_, v.ArrayType) and index is not None:
                type_ = type_.element
                step = (stride := self._sizes.of(type_).stride) and stride * index
            else:
                step = None
            if step is None:
                return _COPIED
            start += 8 * step
        member, whole = self._data_bits(type_), self.of(op.result)
        if op.name == "llvm.extractvalue":
            return _shifted(_masked(whole, member), start)
        if op.operand(0) == value:
            return _masked(whole, ~(member << start))
        return _masked(_shifted(whole, -start), member)

    def _read_back(self, pointer: ValueName | Op | None) -> BitUse:
        """Return the bits that are needed of what is stored at a pointer."""
        offset = 0
        for _ in range(_DEEPEST_CHAIN):
            maker = self._function.definition(pointer) if isinstance(pointer, bytes) else None
            if maker and maker.name == "llvm.alloca":
                data = self._data_bits(maker.attribute("elem_type"))
                is_one = not maker.operand_count or maker.constant(0) == 1
                read = _masked(self._behind(maker.result), data if is_one else -1)
                return _shifted(read, -8 * offset)
            is_gep = maker and maker.name == "llvm.getelementptr"
            step = gep_offset(maker, self._sizes) if maker and is_gep else None
            if not maker or step is None or not 0 <= step < _LARGEST_SLOT:
                break
            pointer, offset = maker.operand(0), offset + step
        return _COPIED

    def _by_reader(self, op: Op, pointer: ValueName) -> BitUse:
        """Return the bits that one op reads of the memory at a pointer."""
        if op.name == "llvm.load":
            loaded = EVERY_BIT if op.has_attribute("volatile_") else self.of(op.result)
            return _masked(loaded, self._data_bits(op.result_type))
        if op.name == "llvm.store" and op.operand(0) != pointer:
            return NO_BIT
        if op.name == "llvm.getelementptr":
            step = gep_offset(op, self._sizes)
            if step is not None and 0 <= step < _LARGEST_SLOT:
                return _shifted(self._behind(op.result), 8 * step)
        if op.name in INTRINSICS:
            if op.operand(1) != pointer:
                return NO_BIT
            length = op.constant(2) or 0
            copied = (1 << 8 * length) - 1 if 0 < length < _LARGEST_SLOT else -1
            return _masked(self._read_back(op.operand(0)), copied)
        return _COPIED

    def _data_bits(self, type_: v.Value | None) -> int:
        """Return the mask of a type's bits without its padding, or all bits if that is unknown."""
        size = self._sizes.of(type_)
        if size.size is None or size.size > _LARGEST_SLOT or None in size.offsets:
            return -1
        if isinstance(type_, v.IntegerType):
            return (1 << type_.width) - 1
        # A union's type is that of one member, whose padding may be another's data.
        if isinstance(type_, v.StructType) and not (type_.name or "").startswith("union."):
            members = zip(type_.members or (), size.offsets, strict=True)
            return sum(self._data_bits(member) << 8 * (offset or 0) for member, offset in members)
        return (1 << 8 * size.size) - 1


def joined(uses: Iterable[BitUse]) -> BitUse:
    """Return the bits that any of several uses needs."""
    return reduce(lambda a, b: BitUse(a.needed | b.needed, a.computed | b.computed), uses, NO_BIT)


def _masked(use: BitUse, mask: int) -> BitUse:
    return BitUse(use.needed & mask, use.computed & mask)


def _shifted(use: BitUse, bits: int) -> BitUse:
    return BitUse(*(mask << bits if bits >= 0 else mask >> -bits for mask in use))
