"""Compares a call with its definition where no row of the conventions says where values go."""

from dllint.memory.calls.comparison import Comparison
from dllint.memory.calls.prototypes import (
    CallValue,
    Prototype,
)


def compare_anywhere(called: Prototype, defined: Prototype) -> Comparison:
    """Compare two prototypes for a target that is not modelled.

    Only scalars are compared, and only up to the first that some convention might pass otherwise.
    """
    pointers = {}
    for given, taken in zip(called.arguments, defined.arguments, strict=False):
        if not (_is_plain(given) and _is_plain(taken)):
            break
        if _is_too_wide(given, taken):
            noun = f"argument {given.number}"
            return Comparison(
                f"the caller passes {noun} as {given.text}, and the callee reads {taken.text}", {}
            )
        if given.scalars[0].bits != taken.scalars[0].bits:
            break
        if given.scalars[0].kind == taken.scalars[0].kind == "pointer":
            pointers[given.number] = taken.number
    else:
        for lacking in defined.arguments[len(called.arguments) :]:
            if lacking.use.needed:
                noun = f"argument {lacking.number} ({lacking.text})"
                return Comparison(f"the callee reads {noun}, which the caller does not pass", {})
    return Comparison(_of_any_result(called.result, defined), pointers)


def _of_any_result(expected: CallValue | None, defined: Prototype) -> str | None:
    """Return what is wrong with a scalar result under every convention, if anything is."""
    returned = defined.result
    if not (expected and expected.use.needed and _is_plain(expected)):
        return None
    if returned and _is_plain(returned) and _is_too_wide(returned, expected):
        return f"the callee returns {returned.text}, and the caller reads {expected.text}"
    if not returned and not any(value.pointee for value in defined.arguments):
        return f"the caller reads {expected.text}, and the callee returns nothing"
    return None


def _is_plain(value: CallValue) -> bool:
    return len(value.scalars) == 1 and not (value.is_part or value.pointee or value.is_special)


def _is_too_wide(sent: CallValue, received: CallValue) -> bool:
    """Return whether a scalar is read as a float of another width, or beyond any extension."""
    (given,), (taken,) = sent.scalars, received.scalars
    if not (received.use.needed and given.bits and taken.bits):
        return False
    if given.kind == taken.kind == "float":
        return given.bits != taken.bits
    used = (received.use.needed & (1 << taken.bits) - 1).bit_length()
    return used > max(given.bits, 64 if sent.extension else 32) and "pointer" not in (
        given.kind,
        taken.kind,
    )
