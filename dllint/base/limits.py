"""Bounds on input, far above real use, that keep time and memory in check."""

from dllint.base.errors import DllintError

LIMITS = {
    "file size": (512 * 2**20, "bytes"),
    "attribute size": (4 * 2**20, "bytes"),
    "attribute nesting": (128, "levels"),
    "op nesting": (1024, "levels"),
    "inherited entries": (500_000, "entries"),
    "number length": (1000, "digits"),
}


class LimitError(DllintError):
    """Raised when the input is over one of the `LIMITS`."""


def bound(name: str) -> int:
    """Return the largest amount that the named limit allows."""
    return LIMITS[name][0]


def require(name: str, amount: int) -> None:
    """Raise `LimitError` if `amount` is over the named limit."""
    most, unit = LIMITS[name]
    if amount > most:
        raise LimitError(f"over the {name} limit of {most:,} {unit}")
