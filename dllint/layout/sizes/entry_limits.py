"""Values that pass MLIR's verifier, but on which its queries or its export then fail."""

from dllint.base.arithmetic import LARGEST_ALIGNMENT, is_alignment
from dllint.base.cache import memoised
from dllint.schemas.entries import PointerKey, is_sound, numbers, property_model, value_violations
from dllint.syntax import values as v
from dllint.syntax.tables import Entry, Table

LARGEST_WIDTH = LARGEST_SPACE = 2**24 - 1


@memoised
def alignment_problem(key: v.Value, value: v.Value) -> tuple[str, int, str] | None:
    """Return which of an entry's alignments is wrong, its value, and what it must be."""
    stated = numbers(key, value)
    if stated is None:
        return None
    # LLVM's own default for aggregates is a:0:64.
    if not is_alignment(stated.abi) and not (stated.abi == 0 and isinstance(key, v.StructType)):
        return "ABI", stated.abi, _wanted(stated.abi)
    is_zero_struct = isinstance(key, v.StructType) and stated.preferred == 0
    if not is_alignment(stated.preferred) and not is_zero_struct:
        return "preferred", stated.preferred, _wanted(stated.preferred)
    if key is v.I8 and stated.abi != 8:
        return "ABI", stated.abi, "8"
    return None


def _wanted(bits: int) -> str:
    return f"at most {LARGEST_ALIGNMENT}" if bits > LARGEST_ALIGNMENT else "8 times a power of two"


@memoised
def width_problem(key: v.Value, value: v.Value) -> tuple[str, int, str] | None:
    """Return which of an entry's widths is wrong, its value, and what it must be."""
    in_range = f"from 1 to {LARGEST_WIDTH}"
    if isinstance(key, v.IntegerType) and key.width == 0:
        return "width", 0, in_range
    if isinstance(key, v.PointerType) and key.space > LARGEST_SPACE:
        return "address space", key.space, f"at most {LARGEST_SPACE}"
    if key is v.INDEX and isinstance(value, v.IntegerAttr):
        if value.type is v.I1:
            return "width", value.number, "an integer such as 64, not a boolean"
        # Consumers read it unsigned, so `128 : i8` is a fine width.
        is_narrow = v.bit_width(value.type) <= 8 and value.unsigned == 128
        if not 0 < value.number <= LARGEST_WIDTH and not is_narrow:
            return "width", value.number, in_range
    stated = numbers(key, value)
    if stated and isinstance(key, PointerKey | v.PtrType | v.CirType):
        if not 0 < stated.size <= LARGEST_WIDTH:
            return "size", stated.size, in_range
        if not 0 < stated.index_width <= stated.size:
            return "index width", stated.index_width, f"from 1 to the pointer's size, {stated.size}"
    return None


@memoised
def is_usable(key: v.Value, value: v.Value) -> bool:
    """Return whether an entry passes the verifier, and queries and export can use it too."""
    if not is_sound(key, value) or alignment_problem(key, value) or width_problem(key, value):
        return False
    model = property_model(key)
    return not (model and value_violations(model, value))


def unread_entries(spec: Table) -> dict[Entry, Entry | None]:
    """Return the entries that no query ever reads, each with the entry that hides it, if any."""
    unread: dict[Entry, Entry | None] = {}
    firsts: dict[int | None, Entry] = {}
    for entry in spec.entries:
        key = entry.key
        if isinstance(key, v.ArrayType | v.ByteType):
            unread[entry] = None
        elif isinstance(key, v.IntegerType | v.StructType) and is_sound(key, entry.value):
            first = firsts.setdefault(key.width if isinstance(key, v.IntegerType) else None, entry)
            if first.key is not key:
                unread[entry] = first
    return unread
