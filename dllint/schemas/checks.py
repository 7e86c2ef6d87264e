"""The validators that models.py uses. They must not import the `pydantic` package."""

from typing import Any

from pydantic_core import PydanticCustomError
from pydantic_core.core_schema import ValidationInfo

LARGEST_ALIGNMENT = 32768
BELOW_ABI = "below_abi"


def is_power_of_two(number: int) -> bool:
    return number > 0 and number.bit_count() == 1


def is_alignment(bits: int) -> bool:
    """Whether LLVM takes this many bits as an alignment."""
    return 8 <= bits <= LARGEST_ALIGNMENT and is_power_of_two(bits)


def power_of_two(number: int) -> int:
    if not is_power_of_two(number) or number >= 2**64:
        raise ValueError
    return number


def alignment_or_zero(bits: int) -> int:
    if bits and not is_alignment(bits):
        raise ValueError
    return bits


def at_least_abi(preferred: int, info: ValidationInfo) -> int:
    # MLIR compares them unsigned.
    if preferred % 2**64 < info.data.get("abi", 0) % 2**64:
        raise PydanticCustomError(BELOW_ABI, "below the ABI alignment")
    return preferred


def unique(keys: list[Any]) -> list[Any]:
    firsts: dict[Any, int] = {}
    repeats = [
        (index, firsts[key])
        for index, key in enumerate(keys)
        if firsts.setdefault(key, index) != index
    ]
    if repeats:
        raise PydanticCustomError("repeated", "repeated", {"repeats": repeats})
    return keys
