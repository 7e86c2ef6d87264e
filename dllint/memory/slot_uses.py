"""Lists how a stack slot is used, in the two ways in which MLIR and LLVM would measure each use.

Only a slot whose every use is known can be split or promoted by a pass. Uses in the functions that
it is passed to count too, since `--inline` brings them home.
"""

from collections.abc import Iterator
from typing import NamedTuple

from dllint.ir.body import Body
from dllint.ir.functions import Function
from dllint.ir.names import CALLS, MARKERS
from dllint.ir.ops import Op, ValueName
from dllint.layout.sizes.measures import Model, NoLayout
from dllint.memory.memory_ops import INTRINSICS, accessed_type, constant_indices
from dllint.syntax import values as v

_CASTS = ("llvm.bitcast", "llvm.addrspacecast")
_DEEPEST_CHAIN = 64  # of GEPs, casts and calls
_MOST_USES = 256  # that differ from each other, for one pointer


class Bytes(NamedTuple):
    """An offset or a length, as MLIR's passes have it and as LLVM has it."""

    mlir: int
    llvm: int


class SlotUse(NamedTuple):
    """One access of a slot."""

    steps: tuple[Bytes, ...]  # the distance of each GEP between the slot and the access
    length: Bytes
    kind: str  # "access" for a load or a store, "memset" or "memcpy"
    is_rewritten: bool = False  # `--sroa` has put MLIR's number in its first step or its length.


Uses = dict[SlotUse, Op]  # each with the op to show: its first GEP, or else the access


class _Escapes(Exception):
    """The pointer goes where no pass can follow it."""


class SlotUses:
    """Finds the uses of the slots of one body, under MLIR's model and LLVM's."""

    def __init__(self, body: Body, mlir: Model, llvm: Model, is_big_endian: bool) -> None:
        self.body, self.mlir, self.llvm, self.is_big_endian = body, mlir, llvm, is_big_endian
        self._known: dict[tuple[Function, ValueName], Uses | None] = {}

    def of(self, pointer: ValueName, function: Function, depth: int = 0) -> Uses | None:
        """Return all the uses of a pointer, or None if it escapes."""
        key = function, pointer
        if key not in self._known and depth < _DEEPEST_CHAIN:
            self._known[key] = None  # as it stays for a function that calls itself
            uses = Uses()
            try:
                for user in function.users(pointer, other_than=MARKERS):
                    for use, op in self._uses_by(user, pointer, function, depth + 1):
                        if len(uses) < _MOST_USES:
                            uses.setdefault(use, op)
            except (_Escapes, NoLayout):
                return None
            self._known[key] = uses
        return self._known.get(key)

    def size_of(self, type_: v.Value) -> Bytes:
        """Return the bytes that a load of a type touches. Raises `NoLayout`."""
        return Bytes(self.mlir.measure(type_).size, self.llvm.measure(type_).size)

    def _uses_by(
        self, op: Op, pointer: ValueName, function: Function, depth: int
    ) -> Iterator[tuple[SlotUse, Op]]:
        """Yield the uses of a slot that one op leads to. Raises `_Escapes` if it is lost there."""

        def following(value: ValueName | None, holder: Function = function) -> Uses:
            uses = self.of(value, holder, depth) if value else {}
            if uses is None:
                raise _Escapes
            return uses

        if not op.is_read:
            raise _Escapes
        if op.name == "llvm.store" and op.operand(0) == pointer:
            for load in _reloads(op, function):
                yield from following(load.result).items()
        elif op.name in ("llvm.load", "llvm.store"):
            yield SlotUse((), self.size_of(accessed_type(op)), "access"), op
        elif op.name == "llvm.getelementptr":
            step = Bytes(_distance(op, self.mlir), _distance(op, self.llvm))
            for use, shown in following(op.result).items():
                is_shown = any(step) or not use.steps
                yield use._replace(steps=(step, *use.steps)), op if is_shown else shown
        elif op.name in _CASTS:
            yield from following(op.result).items()
        elif op.name in INTRINSICS:
            length = op.integer("len") if op.name.endswith(".inline") else op.constant(2)
            if length is None:
                raise _Escapes
            kind = "memset" if "memset" in op.name else "memcpy"
            yield SlotUse((), Bytes(length, length), kind), op
        elif op.name in CALLS and (callee := inlined_callee(op, self.body)):
            for number, name in enumerate(callee.parameters):
                if op.operand(number) != pointer:
                    continue
                if copied := callee.op.attribute("llvm.byval", number):
                    yield SlotUse((), self.size_of(copied), "memcpy"), op
                else:
                    yield from following(name, callee).items()
        else:
            raise _Escapes


def inlined_callee(call: Op, body: Body) -> Function | None:
    """Return the function that `--inline` would put in the place of a call, if there is one."""
    callee = body.function(call.symbol) if call.symbol and call.name != "llvm.invoke" else None
    if callee is None or not callee.op.has_body or callee.op.named_count is not None:
        return None
    is_kept = call.has_attribute("no_inline") or callee.op.has_attribute("no_inline")
    return None if is_kept else callee


def _reloads(store: Op, function: Function) -> Iterator[Op]:
    """Yield the loads of a pointer that is kept in a slot of its own, which `--mem2reg` removes.

    Raises `_Escapes` if the pointer is stored anywhere else than in such a slot.
    """
    slot = store.operand(1)
    if not isinstance(slot, bytes) or not function.is_written_once(slot, store):
        raise _Escapes
    return (user for user in function.users(slot) if user.name == "llvm.load")


def _distance(gep: Op, model: Model) -> int:
    """Return the bytes by which a GEP moves its pointer, as `gepToByteOffset` adds them up."""
    distance, type_ = 0, gep.attribute("elem_type")
    for position, index in enumerate(constant_indices(gep)):
        if index is None or index < 0 or type_ is None:
            raise _Escapes
        if position == 0:
            distance += index * model.footprint(type_)
        elif isinstance(type_, v.ArrayType):
            type_ = type_.element
            distance += index * model.footprint(type_)
        elif isinstance(type_, v.StructType) and index < len(type_.members or ()):
            field = model.measure(type_).fields[index]
            distance, type_ = distance + field.offset, field.type
        else:
            raise _Escapes
    return distance
