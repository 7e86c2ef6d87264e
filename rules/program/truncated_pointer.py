"""A pointer passes through an integer that is too narrow for it.

## What it finds
A pointer that is cast to an integer narrower than itself, and then back to a pointer, perhaps with
an offset added or a mask applied on the way. The usual cause is code that was written, or lowered,
for 32-bit pointers. It needs a layout or a target to know the width, and looks only at address
spaces 0 and 1, since a GPU's other spaces are small.

A number that only travels in a pointer is left alone: one that comes from a load or a call, and
is never used as an address. So are differences of pointers, and an offset that is added to a base.

## What MLIR does
It verifies and exports the file. The pointer loses its high bits, so the example dies with a
segmentation fault wherever the stack lies above 4 GiB.

## Example
```mlir
module attributes {llvm.data_layout = "e-i64:64"} {
  llvm.func @main() -> i32 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.store volatile %one, %slot : i32, !llvm.ptr
    %handle = llvm.ptrtoint %slot : !llvm.ptr to i32
    %again = llvm.inttoptr %handle : i32 to !llvm.ptr
    %value = llvm.load volatile %again : !llvm.ptr -> i32
    llvm.return %value : i32
  }
}
```

## Use instead
```mlir
module attributes {llvm.data_layout = "e-i64:64"} {
  llvm.func @main() -> i32 {
    %one = llvm.mlir.constant(1 : i32) : i32
    %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    llvm.store volatile %one, %slot : i32, !llvm.ptr
    %handle = llvm.ptrtoint %slot : !llvm.ptr to i64
    %again = llvm.inttoptr %handle : i64 to !llvm.ptr
    %value = llvm.load volatile %again : !llvm.ptr -> i32
    llvm.return %value : i32
  }
}
```
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from dllint.plugin import Finding, Note, Op, Scope, Value, rule

_RESIZES = ("llvm.trunc", "llvm.zext", "llvm.sext")
_ARITHMETIC = ("llvm.add", "llvm.sub", "llvm.and", "llvm.or")
_ADDRESS_OPERANDS = {"llvm.load": 0, "llvm.store": 1, "llvm.getelementptr": 0}
_LONGEST_CHAIN = 12
_WIDEST_ADDRESS = 64


class _Carried(NamedTuple):
    """An integer that holds an address, or what is left of one."""

    cast: Op  # the `ptrtoint` that it comes from
    bits: int  # the fewest that it has had on the way
    narrowed_by: Op


@rule("truncated-pointer", triggers=["inttoptr"])
def check(scope: Scope) -> Iterator[Finding]:
    if not (scope.layout_string or scope.triple or scope.entry("!llvm.ptr")):
        return
    tracer = _Tracer(scope)
    for op in scope.ops("llvm.inttoptr"):
        if not op.operand_ops or not (carried := tracer.carried_by(op.operand_ops[0])):
            continue
        if carried.bits >= _WIDEST_ADDRESS:
            continue
        types = carried.cast.operand_types[0], op.result_types[0]
        width = min(_pointer_bits(scope, type_) for type_ in types)
        if carried.bits < width and not tracer.is_only_a_number(carried.cast, op):
            yield Finding(
                op.location,
                f"this pointer is made from an integer that kept only {carried.bits} of the "
                f"{width} bits of another",
                f"keep the address in an i{width} all the way, or stay with pointers and use "
                "getelementptr",
                [Note(carried.narrowed_by.location, f"it is cut to {carried.bits} bits here")],
                subject=(carried.bits, width),
            )


def _pointer_bits(scope: Scope, text: str) -> int:
    """Return the width of a pointer into the main or the global address space, and else 0."""
    pointer = scope.type(text)
    if pointer.kind != "pointer" or pointer.memory_space not in (0, 1):
        return 0
    sizes = scope.layout_of(pointer).llvm
    return (sizes and sizes.bits) or 0


class _Tracer:
    """Follows integers back to the pointers that they were made from."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._known: dict[Op, _Carried | None] = {}
        self._stores: dict[Op | None, dict[Value | None, list[Op]]] = {}

    def carried_by(self, op: Op | None, depth: int = 0) -> _Carried | None:
        """Return the address that an op's result holds, if it holds one and nothing else."""
        if op is None or depth > _LONGEST_CHAIN:
            return None
        if op not in self._known:
            self._known[op] = self._trace(op, depth + 1)
        return self._known[op]

    def _trace(self, op: Op, depth: int) -> _Carried | None:
        bits = self._scope.type(next(iter(op.result_types), "")).width
        if not bits or not op.operand_types:
            return None
        if op.name == "llvm.ptrtoint":
            return _Carried(op, bits, op)
        if op.name == "llvm.load":
            return self.carried_by(self._stored_for(op), depth)
        if op.name in _RESIZES:
            carried = self.carried_by(op.operand_ops[0], depth)
            return (
                carried._replace(bits=bits, narrowed_by=op)
                if carried and bits < carried.bits
                else carried
            )
        if op.name == "llvm.ashr":
            return self._through_shifts(op, bits, depth)
        return self._through_arithmetic(op, bits, depth) if op.name in _ARITHMETIC else None

    def _through_shifts(self, right: Op, bits: int, depth: int) -> _Carried | None:
        """Follow the two shifts that an optimiser makes of a cast to `int` and back."""
        left = right.operand_ops[0]
        if not left or left.name != "llvm.shl" or not left.operand_types:
            return None
        distances = (shift.operand_ops[1] for shift in (left, right))
        # A shorter distance strips a tag.
        if not all(distance and distance.integer("value") == bits - 32 for distance in distances):
            return None
        carried = self.carried_by(left.operand_ops[0], depth)
        return (
            carried._replace(bits=32, narrowed_by=left)
            if carried and carried.bits > 32
            else carried
        )

    def _through_arithmetic(self, op: Op, bits: int, depth: int) -> _Carried | None:
        left, right = (self.carried_by(operand, depth) for operand in op.operand_ops)
        if bool(left) == bool(right) or (right and op.name == "llvm.sub"):
            return None  # It is a difference, or two addresses are mixed.
        carried, other = (left, op.operand_ops[1]) if left else (right, op.operand_ops[0])
        number = other.integer("value") if other else None
        assert carried
        if op.name == "llvm.and" and number is not None and number >= 0:
            # An optimiser turns a cast to 32 bits and back into this mask. A smaller one takes
            # the low bits for a number, and a larger one strips a tag.
            if number.bit_length() == 32 < carried.bits and number >> 16 == 0xFFFF:
                return carried._replace(bits=32, narrowed_by=op)
            return carried if number.bit_length() >= min(carried.bits, 32) else None
        is_offset = bits == carried.bits or (number is not None and abs(number) < 2**carried.bits)
        return carried if is_offset else None  # Otherwise the other operand may be a base.

    def _stored_for(self, load: Op) -> Op | None:
        """Return what defines the one value that is stored in a load's stack slot."""
        slot, function = load.operand_ops[0], load.function
        if not slot or slot.name != "llvm.alloca" or function not in self._casting_functions:
            return None
        if function not in self._stores:
            by_slot = self._stores[function] = {}
            for store in self._by_function.get(function, ()):
                if store.name == "llvm.store" and len(store.operands) == 2:
                    by_slot.setdefault(store.operands[1], []).append(store)
        stores = self._stores[function].get(load.operands[0], [])
        return stores[0].operand_ops[0] if len(stores) == 1 else None

    @cached_property
    def _casting_functions(self) -> set[Op | None]:
        return {cast.function for cast in self._scope.ops("llvm.ptrtoint")}

    @cached_property
    def _by_function(self) -> dict[Op | None, list[Op]]:
        found: dict[Op | None, list[Op]] = {}
        for op in self._scope.ops(*_ADDRESS_OPERANDS):
            found.setdefault(op.function, []).append(op)
        return found

    def is_only_a_number(self, first: Op, last: Op) -> bool:
        """Return whether a pointer from a load or a call comes back, and is never an address."""
        source = first.operand_ops[0]
        if (
            not source
            or source.name not in ("llvm.load", "llvm.call")
            or "alloc" in (source.symbol or "")
        ):
            return False
        if (
            source.name == "llvm.load"
            and (slot := source.operand_ops[0])
            and slot.name == "llvm.alloca"
        ):
            stored = self._stored_for(source)  # Unoptimised code keeps every variable in a slot.
            if not stored or stored.name != "llvm.call":
                return False
        users = self._by_function.get(last.function, ())
        return not any(op.operand_ops[_ADDRESS_OPERANDS[op.name] :][:1] == (last,) for op in users)
