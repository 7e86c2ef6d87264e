"""Arithmetic on alignments and on integers of a fixed width."""

LARGEST_ALIGNMENT = 32768  # bits


def is_power_of_two(number: int) -> bool:
    return number > 0 and number.bit_count() == 1


def is_alignment(bits: int) -> bool:
    """Return whether LLVM accepts this many bits as an alignment."""
    return 8 <= bits <= LARGEST_ALIGNMENT and is_power_of_two(bits)


def power_of_two_above(number: int) -> int:
    """Return the least power of two that is at least `number`, or 0 if that is not positive."""
    return 1 << (number - 1).bit_length() if number > 0 else 0


def as_signed(number: int, width: int) -> int:
    """Return the value of a `width`-bit literal, which is negative if its top bit is set."""
    return number - (1 << width) if number > 0 and number.bit_length() == width else number
