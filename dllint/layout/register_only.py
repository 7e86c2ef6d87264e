"""Tells the structs whose layout matters from those that lowering makes just to pass values around.

Memref descriptors, multiple results and overflow flags stay in registers. The arguments of
`gpu.printf` are laid out only after the target is known.
"""

from collections.abc import Iterator
from functools import cached_property

from dllint.base.source import Span
from dllint.ir.body import Body, with_parts
from dllint.ir.names import CALLS, FUNCTIONS
from dllint.ir.ops import Op
from dllint.syntax import values as v

_IN_MEMORY = ("llvm.alloca", "llvm.getelementptr", "llvm.load", "llvm.store", "llvm.mlir.global")
_POINTEE_ATTRIBUTES = ("llvm.byval", "llvm.byref", "llvm.sret")


class StructUses:
    """Reads the body's ops, so ask it only about structs that are suspect."""

    def __init__(self, body: Body) -> None:
        self.body = body

    def laid_out_at(self, struct: v.StructType) -> Span | None:
        """Return a place whose code depends on the struct's layout, or None if there is none."""
        if struct in self._printf_packs:
            return None
        if struct in self._taken_apart:
            op = self._in_memory.get(struct)
            return op.span if op else None
        return self.body.structs[struct]

    @cached_property
    def _taken_apart(self) -> dict[v.Value, Op]:
        ops = self.body.distinct_ops("llvm.insertvalue", "llvm.extractvalue")
        return with_parts((op.type(0), op) for op in ops)

    @cached_property
    def _in_memory(self) -> dict[v.Value, Op]:
        ops = self.body.distinct_ops(*_IN_MEMORY, *FUNCTIONS, *CALLS)
        return with_parts((type_, op) for op in ops for type_ in _types_in_memory(op) if type_)

    @cached_property
    def _printf_packs(self) -> set[v.Value | None]:
        """The structs that hold the arguments of a call to `vprintf`."""
        packs, allocated = set(), dict[object, v.Value | None]()
        if self.body.function("vprintf"):
            for op in self.body.ops("llvm.alloca", "llvm.addrspacecast", "llvm.call"):
                if op.name == "llvm.alloca" and op.results:
                    allocated[op.results[0]] = op.attribute("elem_type")
                elif op.name == "llvm.addrspacecast" and op.results and op.operands:
                    allocated[op.results[0]] = allocated.get(op.operands[0])
                elif op.symbol == "vprintf" and op.operands:
                    packs.add(allocated.get(op.operands[-1]))
        return packs


def _types_in_memory(op: Op) -> Iterator[v.Value | None]:
    """Yield the types that an op keeps in memory, or passes through a pointer."""
    if op.name in _IN_MEMORY:
        yield from (op.attribute("elem_type"), op.attribute("global_type"))
        yield op.type(0) if op.name == "llvm.store" else op.result_type
    for index in op.arguments_with(*_POINTEE_ATTRIBUTES):
        yield from (op.attribute(name, index) for name in _POINTEE_ATTRIBUTES)
