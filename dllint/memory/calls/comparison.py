"""Compares a call with its definition, place by place.

Whoever receives a value, the callee an argument or the caller a result, must find every bit that it
uses where the other side put one. A parameter counts as used even if today's code ignores it, but
for the lengths of strings that Fortran appends, which either side may leave out.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from dllint.base.wording import count
from dllint.facts.llvm.conventions import Convention
from dllint.ir.ops import RESULT
from dllint.memory.calls.places import Placement, assign_places
from dllint.memory.calls.prototypes import (
    EVERY_BIT,
    Prototype,
    lengths_in,
)
from dllint.memory.calls.transfers import (
    Held,
    Transfer,
    are_apart,
    held_values,
    place_names,
    sizes_in_words,
)


class Comparison(NamedTuple):
    """The outcome of comparing a call with a definition."""

    fault: str | None  # a sentence without its full stop
    # For each pointer that both sides have in one place, the callee's number by the caller's.
    pointers: dict[int, int]


def compare(
    called: Prototype, caller: Convention, defined: Prototype, callee: Convention
) -> Comparison | None:
    """Compare two prototypes under their conventions. None means that a value has no sure place."""
    defined = _with_unnamed(defined, called)
    sent, taken = assign_places(called, caller), assign_places(defined, callee)
    if not (sent and taken):
        return None
    arguments, parameters = (
        held_values(sent.arguments, called),
        held_values(taken.arguments, defined),
    )
    if called.named is not None and caller.copies_variadic_floats:
        named = assign_places(called._replace(named=None), caller)
        arguments += held_values(named.arguments, called) if named else []
    results, expected = held_values(taken.results, defined), held_values(sent.results, called)
    passing = Transfer("the caller", arguments, "the callee", parameters, caller)
    returning = Transfer("the callee", results, "the caller", expected, caller)
    faults = (
        *_of_conventions(caller, callee),
        *_of_results_in_memory(arguments, parameters, expected, results),
        *islice(passing.faults(), 1),
        *islice(returning.faults(), 1),
        *(_of_types(arguments + expected, parameters + results) if caller.is_typed else ()),
        *_of_the_stack(called, sent, defined, taken, callee),
        *(
            passing.lost(lengths_in(called, defined))
            if called.named is defined.named is None
            else ()
        ),
        *(returning.lost() if any(held.use.needed for held in expected) else ()),
    )
    return Comparison(next(iter(faults), None), passing.pointers())


def _with_unnamed(defined: Prototype, called: Prototype) -> Prototype:
    """Give a variadic callee the arguments after `...`, if the call did not know of that."""
    knows = called.named is not None and called.named < len(called.arguments)
    if defined.named is None or knows:
        return defined
    unnamed = called.arguments[len(defined.arguments) :]
    read = (value._replace(extension="", use=EVERY_BIT) for value in unnamed)
    return defined._replace(arguments=(*defined.arguments, *read))


def _of_conventions(caller: Convention, callee: Convention) -> Iterator[str]:
    """Yield a fault if the two save different registers and lay out the stack differently."""
    if caller.has_homes != callee.has_homes:
        yield f"the caller follows the convention of {caller.name}, and the callee {callee.name}"


def _of_results_in_memory(
    arguments: list[Held], parameters: list[Held], expected: list[Held], results: list[Held]
) -> Iterator[str]:
    """Yield a fault if only one side has the result in memory, or if they give it two sizes."""
    given, taken = (
        next((held for held in side if held.is_result_address), None)
        for side in (arguments, parameters)
    )
    if given and results:
        yield (
            f"the caller expects the result at the address that it puts in {place_names([given])}, "
            f"and the callee returns it in {place_names(results)}"
        )
    elif taken and any(held.use.needed for held in expected):
        yield (
            f"the caller reads the result from {place_names(expected)}, and the callee writes it "
            f"to the address in {place_names([taken])}"
        )
    elif given and taken and are_apart(given.value, taken.value):
        yield (
            f"the caller puts the address for the result in {place_names([given])}, and the callee "
            f"writes {sizes_in_words(taken.value, given.value)}"
        )


def _of_types(ours: list[Held], theirs: list[Held]) -> Iterator[str]:
    """Yield a fault if WebAssembly's types for the two sides differ, since the call then traps."""

    def spelled(side: list[Held]) -> str:
        def name(held: Held) -> str:
            is_float = held.scalar and held.scalar.kind == "float" and held.scalar.bits <= 64
            return f"{'f' if is_float else 'i'}{64 if held.piece.size > 4 else 32}"

        passed = [held for held in side if held.piece.register]
        returned = [
            held for held in passed if held.piece.value == RESULT and not held.piece.is_address
        ]
        listed = ", ".join(name(held) for held in passed if held not in returned)
        return f"({listed}) -> {', '.join(map(name, returned)) or 'void'}"

    if spelled(ours) != spelled(theirs):
        yield f"to WebAssembly the call is {spelled(ours)}, and the callee {spelled(theirs)}"


def _of_the_stack(
    called: Prototype, sent: Placement, defined: Prototype, taken: Placement, callee: Convention
) -> Iterator[str]:
    """Yield the faults in what a call leaves on the stack, and in what a variadic callee needs."""
    if sent.popped != taken.popped:
        yield (
            f"the callee removes {count(taken.popped, 'byte')} from the stack, and the caller "
            f"expects it to remove {sent.popped}"
        )
    if defined.named is None or called.named is not None:
        return
    unnamed = (scalar for value in defined.arguments[defined.named :] for scalar in value.scalars)
    if callee.vector_count and any(scalar.kind in ("float", "vector") for scalar in unnamed):
        yield (
            f"the callee is variadic and reads the number of floats from {callee.vector_count}, "
            "which the caller does not set"
        )
    if callee.reserves_homes_on_demand and all(piece.register for piece in sent.arguments):
        yield "the callee is variadic, and the caller reserves no stack for its registers"
