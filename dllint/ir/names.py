"""The names of the ops that dllint reads, in the groups that rules ask for.

An instruction of LLVM IR has the name that MLIR's importer would give it.
"""

FUNCTIONS = ("llvm.func", "func.func", "gpu.func")
GLOBALS = ("llvm.mlir.global", "memref.global")
CALLS = ("llvm.call", "llvm.invoke", "func.call")
# These have two operands and a result, all of one type. Both tables of ops get a row for each.
ARITHMETIC = ("add", "sub", "and", "or", "shl", "lshr", "ashr")
CONSTANTS = ("llvm.mlir.constant", "arith.constant")
# These name a value to tell a debugger or the optimiser about it, and do nothing at run time.
MARKERS = (
    "llvm.intr.lifetime.start",
    "llvm.intr.lifetime.end",
    "llvm.intr.dbg.declare",
    "llvm.intr.dbg.value",
    "llvm.intr.dbg.assign",
    "llvm.intr.dbg.label",
)
