"""Bounds on input, far above real use, that keep time and memory in check."""

from dllint.errors import DllintError

FILE_BYTES = 512 * 2**20
ATTRIBUTE_BYTES = 4 * 2**20
ATTRIBUTE_NESTING = 128
OP_NESTING = 1024
NUMBER_DIGITS = 1000


class LimitError(DllintError):
    def __init__(self, name: str, bound: int, unit: str) -> None:
        super().__init__(f"over the {name} limit of {bound:,} {unit}")
