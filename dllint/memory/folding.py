"""Works out the integers that MLIR's passes turn into constants, such as offsets and lengths."""

import operator
from collections.abc import Mapping

from dllint.ir.functions import Function
from dllint.ir.ops import Op, ValueName

# The constants that one call passes to a function, by the names of its parameters.
Arguments = Mapping[ValueName, int]

# The LLVM dialect folds only these and `llvm.zext`, and not even `llvm.add`.
_FOLDED = {"llvm.or": operator.or_, "llvm.shl": operator.lshift}
_LONGEST_CHAIN = 6
_LARGEST = 2**31  # No slot is as large, and below it nothing wraps around.


def folded(
    op: Op, number: int, function: Function, arguments: Arguments, depth: int = 0
) -> int | None:
    """Return the constant that an operand is after `--inline`, `--mem2reg` and `--canonicalize`."""
    name = op.operand(number)
    if (known := op.constant(number)) is not None or not isinstance(name, bytes):
        return known
    maker = function.definition(name, op)
    if maker is None:
        return arguments.get(name)
    if depth == _LONGEST_CHAIN or not maker.is_read:
        return None

    def operand(user: Op, position: int) -> int | None:
        value = folded(user, position, function, arguments, depth + 1)
        return value if value is not None and 0 <= value < _LARGEST else None

    if maker.name == "llvm.zext":
        return operand(maker, 0)
    if maker.name == "llvm.load" and isinstance(slot := maker.operand(0), bytes):
        store = function.only_store(slot)
        return operand(store, 0) if store else None
    if maker.name in _FOLDED:
        left, right = operand(maker, 0), operand(maker, 1)
        if left is not None and right is not None and (maker.name == "llvm.or" or right < 32):
            return int(_FOLDED[maker.name](left, right))
    return None
