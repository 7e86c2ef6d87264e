"""How each op that dllint reads is spelled in MLIR. The generic form needs only the name."""

from typing import NamedTuple

RESULT = "result"


class Spelling(NamedTuple):
    # What each type after the colon is, in a custom form with no `->` or `to`: an operand's (by
    # its position), the result's, or the value of an attribute.
    types: tuple[int | str, ...] = ()
    symbol: str | None = None  # the attribute that the custom form writes as @name
    parenthesised: str | None = None  # the attribute that it writes in (...)
    literal: str | None = None  # the attribute that it writes as a bare number
    after_x: str | None = None  # the attribute that it writes after `x`
    after_results: str | None = None  # the attribute that it writes after the result type
    has_indices: bool = False  # constant or dynamic ones, in [...]
    has_swapped_operands: bool = False
    is_function: bool = False
    is_global: bool = False
    is_untyped: bool = False  # nothing is read but its name and its symbol


_PLAIN = Spelling()
_FUNCTION = Spelling(symbol="sym_name", is_function=True)
_UNTYPED = Spelling(is_untyped=True)
OPS = {
    "llvm.func": _FUNCTION,
    "func.func": _FUNCTION,
    "gpu.func": _FUNCTION,
    "llvm.call": Spelling(symbol="callee"),
    "func.call": Spelling(symbol="callee"),
    "gpu.launch_func": Spelling(symbol="kernel", is_untyped=True),
    "llvm.mlir.global": Spelling(("global_type",), "sym_name", "value", is_global=True),
    "llvm.mlir.addressof": Spelling((RESULT,), "global_name"),
    "llvm.mlir.constant": Spelling((RESULT,), parenthesised="value"),
    "arith.constant": Spelling((RESULT,), literal="value"),
    "llvm.alloca": Spelling(after_x="elem_type"),
    "llvm.getelementptr": Spelling(after_results="elem_type", has_indices=True),
    "llvm.bitcast": _PLAIN,
    "llvm.addrspacecast": _PLAIN,
    "llvm.ptrtoint": _PLAIN,
    "llvm.load": _PLAIN,
    "llvm.store": Spelling((0, 1)),
    "llvm.atomicrmw": Spelling((0, 1)),
    "llvm.cmpxchg": Spelling((0, 1)),
    "llvm.intr.memcpy": _PLAIN,
    "llvm.intr.memmove": _PLAIN,
    "llvm.intr.memset": _PLAIN,
    "llvm.extractvalue": Spelling((0,)),
    "llvm.insertvalue": Spelling((0,), has_swapped_operands=True),
    "memref.alloc": Spelling((RESULT,)),
    "memref.alloca": Spelling((RESULT,)),
    "memref.global": Spelling(("type",), "sym_name", is_global=True),
    "memref.get_global": Spelling((RESULT,), "name"),
    "memref.load": Spelling((0,)),
    "memref.store": Spelling((1,)),
    "vector.load": Spelling((0, RESULT)),
    "vector.store": Spelling((1, 0)),
    "affine.load": Spelling((0,)),
    "affine.store": Spelling((1,)),
    "builtin.unrealized_conversion_cast": _PLAIN,
    **{
        f"{dialect}.{verb}": _UNTYPED
        for dialect in ("ptr", "fir", "cir")
        for verb in ("load", "store")
    },
}
# The names that an op may have inside its own dialect's regions.
SHORT_NAMES = {
    "call": "func.call",
    "unrealized_conversion_cast": "builtin.unrealized_conversion_cast",
}
FUNCTIONS = tuple(name for name, spelling in OPS.items() if spelling.is_function)
GLOBALS = tuple(name for name, spelling in OPS.items() if spelling.is_global)
