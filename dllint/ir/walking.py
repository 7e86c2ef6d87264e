"""The loop behind `Body.walk` and `Function.walk`, which makes ops only of what matters.

It runs once for each of up to a million statements, so it tells from the texts in a statement's
slots whether that may use a known value. Only then is the statement's template parsed.
"""

from collections.abc import Collection, Iterator, Sequence, Set
from typing import Any

from dllint.ir.listing import Listing
from dllint.ir.names import FUNCTIONS
from dllint.ir.ops import Op, ValueName


def walk(
    listing: Listing,
    positions: Sequence[int],
    op_names: Collection[str] | None,
    known: dict[ValueName, Any],
    sources: Collection[str] = (),
    symbols: Set[bytes] = frozenset(),
) -> Iterator[Op]:
    """Yield the ops that matter among some statements, and keep `known` to the values in scope."""
    uses_nothing_known, names_no_symbol = known.keys().isdisjoint, symbols.isdisjoint
    signature_at = listing.signature
    sizes: list[int] = []  # how many values were known as each of the open regions started
    for position, outline, names in listing.outlined(positions):
        if not (outline.opens or outline.closes):
            if outline.name in sources or not (
                uses_nothing_known(names) and names_no_symbol(names)
            ):
                yield Op(listing, position, signature_at(position), names)
            continue
        if outline.closes:
            _forget_all_but(known, sizes.pop() if sizes else 0)
        if outline.name in FUNCTIONS:  # it can use no value from outside
            known.clear()
            sizes.clear()
        is_named = op_names is None or outline.name in op_names
        is_used = not (uses_nothing_known(names) and names_no_symbol(names))
        if is_named and (is_used or outline.name in sources):
            yield Op(listing, position)
        if outline.opens:
            sizes.append(len(known))


def _forget_all_but(known: dict[ValueName, Any], kept: int) -> None:
    """Remove the values that were added last, so that only the first `kept` remain."""
    if not kept:
        known.clear()
    for _ in range(len(known) - kept):
        known.popitem()
