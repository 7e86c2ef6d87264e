"""Lists how a stack slot is used, in the two ways in which MLIR and LLVM would measure each use.

Only a slot whose every use is known can be split or promoted by a pass. Uses in the functions that
it is passed to count too, since `--inline` brings them home.
"""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from dllint.ir.body import Body
from dllint.ir.functions import Function
from dllint.ir.names import CALLS, MARKERS
from dllint.ir.ops import Op, ValueName
from dllint.layout.sizes.measures import Model, NoLayout
from dllint.memory.folding import Arguments, folded
from dllint.memory.memory_ops import INTRINSICS, accessed_type, constant_indices
from dllint.syntax import values as v

# `--sroa` measures the room in a slot in these. A short spec can give one more than a byte.
BYTE = v.ArrayType(1, v.I8)
_CASTS = ("llvm.bitcast", "llvm.addrspacecast")
# The passes erase these along with the slot.
_DROPPED = (*MARKERS, "llvm.intr.invariant.start", "llvm.intr.invariant.end")
_WITHOUT_EFFECT = ("llvm.load", "llvm.getelementptr", "llvm.ptrtoint", "llvm.icmp")
_DEEPEST_CHAIN = 64  # of GEPs, casts and calls
_MOST_FRAMES = 32  # of one function, each with other constants as its arguments
_MOST_USES = 256  # that differ from each other, for one pointer


class Bytes(NamedTuple):
    """An offset or a length, as MLIR's passes have it and as LLVM has it."""

    mlir: int
    llvm: int


class SlotUse(NamedTuple):
    """One access of a slot."""

    steps: tuple[Bytes, ...]  # the distance of each GEP between the slot and the access
    length: Bytes
    kind: str  # "access" for a load or a store, "memset", "memcpy" or, in a callee, "return"
    is_rewritten: bool = False  # `--sroa` has put MLIR's number in its first step or its length.
    partner: v.Value | None = None  # the type of the other slot, if a memcpy is between two


# Each use has the op to show: the GEP that the two measure differently, or else its first GEP, or
# else the access.
Uses = dict[SlotUse, Op]


class _Escapes(Exception):
    """The pointer goes where no pass can follow it."""


class _Frame:
    """A function as it stands once it is inlined with some constants as its arguments."""

    def __init__(self, function: Function, arguments: Arguments) -> None:
        self.function, self._arguments = function, arguments
        self.known: dict[ValueName, Uses | None] = {}  # None for a pointer that escapes
        # For each of its calls, the callee's frame and the numbers at which each value is passed.
        self.calls: dict[Op, tuple[_Frame, dict[object, list[int]]]] = {}

    def constant(self, op: Op, number: int) -> int | None:
        """Return the constant that an operand of one of its ops becomes, if it becomes one."""
        return folded(op, number, self.function, self._arguments)


class SlotUses:
    """Finds the uses of the slots of one body, under MLIR's model and LLVM's."""

    def __init__(self, body: Body, mlir: Model, llvm: Model, is_big_endian: bool) -> None:
        self.body, self.mlir, self.llvm, self.is_big_endian = body, mlir, llvm, is_big_endian
        self._frames: dict[Function, dict[Hashable, _Frame]] = {}
        self._depth = 0  # of the GEPs, casts and calls that are being followed

    def of(self, pointer: ValueName, function: Function) -> Uses | None:
        """Return all the uses of a pointer, or None if it escapes."""
        try:
            uses = self._following(pointer, self._frame(function, {}))
        except _Escapes:
            return None
        return None if any(use.kind == "return" for use in uses) else uses

    def size_of(self, type_: v.Value) -> Bytes:
        """Return the bytes that a load of a type touches. Raises `NoLayout`."""
        return Bytes(self.mlir.measure(type_).size, self.llvm.measure(type_).size)

    def is_copied(self, call: Op, number: int, callee: Function) -> bool:
        """Return whether `--inline` copies an argument. Raises `NoLayout`.

        A callee that only reads its `byval` argument gets the original, if that is aligned enough
        or can be made so. This follows `handleByValArgument` in InlinerInterfaceImpl.cpp.
        """
        type_ = callee.op.attribute("llvm.byval", number)
        if not type_ or _may_write_arguments(callee.op):
            return bool(type_)
        if (callee.op.integer("llvm.align", number) or 1) <= self.mlir.measure(type_).abi:
            return False
        argument, caller = call.operand(number), self.body.function_of(call)
        maker = caller and isinstance(argument, bytes) and caller.definition(argument, call)
        return not maker or maker.name != "llvm.alloca"

    def _frame(self, function: Function, arguments: Arguments) -> _Frame:
        """Return a function as it is when inlined with these constants as its arguments.

        Once it has been followed with many sets of them, a new set is ignored, to bound the work.
        """
        frames, key = self._frames.setdefault(function, {}), (*arguments.items(),)
        if key not in frames and key and len(frames) >= _MOST_FRAMES:
            return self._frame(function, {})
        if key not in frames:
            frames[key] = _Frame(function, arguments)
        return frames[key]

    def _following(self, pointer: ValueName | None, frame: _Frame) -> Uses:
        """Return the uses of a pointer, which may be to return it. Raises `_Escapes`."""
        if pointer is None:
            return {}
        if pointer not in frame.known and self._depth < _DEEPEST_CHAIN:
            frame.known[pointer] = None  # as it stays if it escapes, or the function calls itself
            uses = Uses()
            self._depth += 1
            with suppress(_Escapes, NoLayout):
                for user in frame.function.users(pointer, other_than=_DROPPED):
                    for use, op in self._uses_by(user, pointer, frame):
                        if len(uses) < _MOST_USES or use.kind == "return":
                            uses.setdefault(use, op)
                frame.known[pointer] = uses
            self._depth -= 1
        if (known := frame.known.get(pointer)) is None:
            raise _Escapes
        return known

    def _uses_by(self, op: Op, pointer: ValueName, frame: _Frame) -> Iterator[tuple[SlotUse, Op]]:
        """Yield the uses of a slot that one op leads to. Raises `_Escapes` if it is lost there."""
        if not op.is_read:
            raise _Escapes
        if _is_dead(op, frame.function):
            return
        if op.name == "llvm.store" and op.operand(0) == pointer:
            for load in _reloads(op, frame.function):
                yield from self._following(load.result, frame).items()
        elif op.name in ("llvm.load", "llvm.store"):
            yield SlotUse((), self.size_of(accessed_type(op)), "access"), op
        elif op.name == "llvm.getelementptr":
            indices = constant_indices(op, frame.constant)
            step = Bytes(_distance(op, indices, self.mlir), _distance(op, indices, self.llvm))
            yield from _after((step,), op, self._following(op.result, frame))
        elif op.name in _CASTS:
            yield from self._following(op.result, frame).items()
        elif op.name in INTRINSICS:
            length = op.integer("len") if op.name.endswith(".inline") else frame.constant(op, 2)
            if length is None:
                raise _Escapes
            kind = "memset" if "memset" in op.name else "memcpy"
            partner = _other_slot_type(op, pointer, frame.function) if kind == "memcpy" else None
            yield SlotUse((), Bytes(length, length), kind, partner=partner), op
        elif op.name in CALLS and (callee := inlined_callee(op, self.body)):
            yield from self._uses_in(callee, op, pointer, frame)
        elif op.name == "llvm.return" and len([*islice(frame.function.ops(op.name), 2)]) == 1:
            yield SlotUse((), Bytes(0, 0), "return"), op  # Of two, inlining makes a block argument.
        else:
            raise _Escapes

    def _uses_in(
        self, callee: Function, call: Op, pointer: ValueName, frame: _Frame
    ) -> Iterator[tuple[SlotUse, Op]]:
        """Yield the uses of a pointer in a callee, and in the caller if the callee returns it."""
        if call not in frame.calls:
            constants, numbers = {}, dict[object, list[int]]()
            for number, name in enumerate(callee.parameters):
                numbers.setdefault(call.operand(number), []).append(number)
                if (constant := frame.constant(call, number)) is not None:
                    constants[name] = constant
            frame.calls[call] = self._frame(callee, constants), numbers
        inlined, numbers = frame.calls[call]
        for number in numbers.get(pointer, ()):
            type_ = callee.op.attribute("llvm.byval", number)
            if type_ and self.is_copied(call, number, callee):
                yield SlotUse((), self.size_of(type_), "memcpy"), call
                continue
            for use, op in self._following(callee.parameters[number], inlined).items():
                if use.kind == "return":
                    yield from _after(use.steps, op, self._following(call.result, frame))
                else:
                    yield use, op


def _after(steps: tuple[Bytes, ...], gep: Op, uses: Uses) -> Iterator[tuple[SlotUse, Op]]:
    """Yield the uses of a derived pointer as uses of its base, with `steps` put before their own.

    `gep` made those steps. It becomes the op to show, unless a later GEP explains a fault better.
    """

    def weight(some: tuple[Bytes, ...]) -> tuple[bool, bool, bool]:
        return any(step.mlir != step.llvm for step in some), any(map(any, some)), bool(some)

    for use, shown in uses.items():
        is_shown = steps and weight(steps) >= weight(use.steps)
        yield use._replace(steps=(*steps, *use.steps)), gep if is_shown else shown


def _other_slot_type(copy: Op, pointer: ValueName, function: Function) -> v.Value | None:
    """Return the type of the slot at a memcpy's other end, or None if that end is no alloca."""
    other = copy.operand(1 if copy.operand(0) == pointer else 0)
    maker = function.definition(other, copy) if isinstance(other, bytes) else None
    return maker.attribute("elem_type") if maker and maker.name == "llvm.alloca" else None


def _is_dead(op: Op, function: Function) -> bool:
    """Return whether an op only makes a value that nothing uses, so that any pass may erase it."""
    if op.name not in _WITHOUT_EFFECT or op.has_attribute("volatile_"):
        return False
    return not (op.result and any(function.users(op.result, op)))


def _may_write_arguments(function: Op) -> bool:
    """Return False if a function states that it writes nothing through its pointer arguments."""
    effects = function.attribute("memory_effects") or function.attribute("memory")
    stated = effects.body.replace(" ", "") if isinstance(effects, v.OpaqueAttr) else ""
    return {"argMem=read", "argMem=none"}.isdisjoint(stated.strip("<>").split(","))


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
    if not isinstance(slot, bytes) or function.only_store(slot) != store:
        raise _Escapes
    return (user for user in function.users(slot) if user.name == "llvm.load")


def _distance(gep: Op, indices: list[int | None], model: Model) -> int:
    """Return the bytes by which a GEP moves its pointer, as `gepToByteOffset` adds them up."""
    distance, type_ = 0, gep.attribute("elem_type")
    for position, index in enumerate(indices):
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
