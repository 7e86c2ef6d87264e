"""The ops and the struct types in the body of a scope.

This is where code outside ir/ starts. Nothing is read until it is asked for, so a run whose rules
need no op pays nothing for a large body.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Any, TypeVar

from dllint.base.source import Span, encode
from dllint.ir.debug_types import DebugTypes
from dllint.ir.functions import Function
from dllint.ir.listing import OpReader
from dllint.ir.names import CALLS, FUNCTIONS, GLOBALS
from dllint.ir.ops import Op, ValueName
from dllint.ir.origins import Origin
from dllint.ir.templates import symbol_text
from dllint.ir.walking import walk
from dllint.syntax import values as v

T = TypeVar("T")
_PLAIN_SYMBOL = re.compile(rb"[ !#-\[\]-~]*")
_LONG_SHAPE = re.compile(rb"memref\s*<([\dx\s]{20,1300})")


class Body:
    """The code in some regions of a file, less the holes where other scopes have theirs."""

    def __init__(self, reader: OpReader, regions: list[Span], holes: list[Span]) -> None:
        self.reader = reader
        self.ranges = without(regions, holes)
        self.listing = reader.listing_of(self.ranges)
        self._functions: dict[int, Function] = {}
        self._definitions: dict[tuple[tuple[str, ...], str], Op | None] = {}

    # Ops by name.

    @cached_property
    def op_names(self) -> set[str]:
        """The names of all its ops. This cuts the whole body into statements."""
        return {template.name for template in self.listing.distinct if template.is_op}

    @property
    def was_read(self) -> bool:
        """Whether any rule has needed its ops so far."""
        return self.listing.is_cut

    @property
    def is_cut_short(self) -> bool:
        """Whether its text ends inside a region, or in the middle of a statement."""
        listing = self.listing
        outlines = listing.outlines
        last = next((at for at in reversed(range(len(outlines))) if outlines[at].tokens), None)
        if last is None:
            return False
        is_unread = outlines[last].is_op and not Op(listing, last).is_read
        return self.has_unclosed_region or not outlines[last].is_whole or is_unread

    @property
    def has_unclosed_region(self) -> bool:
        """Whether its text opens more regions than it closes."""
        outlines, braces = self.listing.outlines, self.listing.positions_to_walk(())
        return sum(outlines[at].opens - outlines[at].closes for at in braces) > 0

    def may_have(self, *names: str) -> bool:
        """Return False if it surely has no op of these names. This is quicker than `has`."""
        if self.listing.is_cut:  # then it is known, and a search would cost a pass
            return not self.op_names.isdisjoint(names)
        return any(self.reader.may_have(name, self.ranges) for name in names)

    def names_in(self, dialect: str) -> list[str]:
        """Return the names of its ops of one dialect."""
        if not (self.was_read or self.reader.may_have(f"{dialect}.", self.ranges)):
            return []
        return sorted(name for name in self.op_names if name.startswith(f"{dialect}."))

    def has(self, *names: str) -> bool:
        """Return whether it has an op of one of these names, even one that cannot be parsed."""
        return self.may_have(*names) and not self.op_names.isdisjoint(names)

    def _positions(self, names: tuple[str, ...]) -> list[int]:
        return self.listing.positions_of(names) if self.may_have(*names) else []

    def all_ops(self, *names: str) -> Iterator[Op]:
        """Yield the ops of these names in source order, even those that could not be parsed."""
        return (Op(self.listing, position) for position in self._positions(names))

    def ops(self, *names: str) -> Iterator[Op]:
        """Yield the ops of these names that could be parsed, in source order.

        An op in custom form that has no row in mlir/table.py tells only its results, its symbol
        and its dictionary.
        """
        return (op for op in self.all_ops(*names) if op.is_read)

    def distinct_ops(self, *names: str) -> Iterator[Op]:
        """Yield the ops of these names, but only the first of those that have the same text."""
        firsts = self.listing.first_of_each(self._positions(names))
        return (Op(self.listing, position) for position in firsts)

    def unread_ops(self, *names: str) -> Iterator[Op]:
        """Yield the ops of these names whose syntax, or one of whose types, cannot be parsed.

        Of statements that differ only in their names and digits, the first stands for all, so the
        cost does not grow with the body. `Op.unparsed_type` on every op is the exact test.
        """
        listing, positions = self.listing, self._positions(names)[::-1]
        firsts = dict(zip(map(listing.outlines.__getitem__, positions), positions, strict=True))
        faulty = {outline for outline, at in firsts.items() if _is_unread(Op(listing, at))}
        return filter(_is_unread, (Op(listing, at) for at in listing.positions(faulty)))

    def indirect_calls(self) -> Iterator[Span]:
        """Yield the place of each call through a pointer. Like `unread_ops`, it parses few ops."""
        listing, positions = self.listing, self._positions(CALLS)[::-1]
        firsts = dict(zip(map(listing.outlines.__getitem__, positions), positions, strict=True))
        ops = ((outline, Op(listing, at)) for outline, at in firsts.items())
        indirect = {outline for outline, op in ops if op.is_read and op.symbol is None}
        calls = (Op(listing, at) for at in listing.positions(indirect))
        return (op.head for op in calls if isinstance(op.operand(0), bytes))

    def first(self, *names: str) -> Op | None:
        """Return the first op with one of these names, even if it could not be parsed."""
        return next(self.all_ops(*names), None)

    def walk(
        self,
        names: tuple[str, ...] | None,
        known: dict[ValueName, Any],
        *,
        sources: Collection[str] = (),
        symbols: Iterable[str] = (),
        with_globals: bool = False,
    ) -> Iterator[Op]:
        """Yield, in source order, the ops that matter to an analysis that follows some values.

        The caller keeps what it has learnt of each value in `known`, and adds to that as it goes.
        The walk removes a value as its region ends, since another region may reuse the name.

        Of the ops with these `names`, or of all ops for None, it yields those that use a value in
        `known`, those whose name is in `sources`, and those that mention one of the `symbols` or,
        `with_globals`, a global of this body. Nearly all others are passed over without being
        parsed, which is what makes a walk quick. An op that is yielded may be unread.
        """
        if names is not None and not self.may_have(*names):
            return iter(())
        texts = {*map(encode, symbols), *(self.listing.mentioning(GLOBALS) if with_globals else ())}
        if not all(map(_PLAIN_SYMBOL.fullmatch, texts)):  # The text spells such a one with escapes.
            spelled = self.listing.mentioning(FUNCTIONS)
            texts |= {text for text in spelled if encode(symbol_text(text)) in texts}
        positions = self.listing.positions_to_walk(names)
        return walk(self.listing, positions, names, known, sources, texts)

    # Functions and globals.

    def functions(self) -> Iterator[Function]:
        """Yield each function whose header could be parsed, declarations included."""
        functions = map(self._function_from, self._function_starts)
        return (function for function in functions if function.op.is_read)

    def globals(self) -> Iterator[Op]:
        """Yield the op of each global that could be parsed, declarations included."""
        return self.ops(*GLOBALS)

    def function(self, symbol: str) -> Function | None:
        """Return the function with this symbol, or None if there is none or several."""
        op = self._defining(FUNCTIONS, symbol)
        return self._function_from(op.position) if op else None

    def global_named(self, symbol: str) -> Op | None:
        """Return the global with this symbol, or None if there is none or several."""
        return self._defining(GLOBALS, symbol)

    def _defining(self, names: tuple[str, ...], symbol: str) -> Op | None:
        """Return the one op of these names that defines a symbol. Nested modules may have more."""
        key = names, symbol
        if key not in self._definitions:
            positions = self.listing.mentioning(names).get(encode(symbol), ())
            found = [at for at in dict.fromkeys(positions) if self.listing.symbol(at) == symbol]
            self._definitions[key] = Op(self.listing, found[0]) if len(found) == 1 else None
        return self._definitions[key]

    def function_of(self, op: Op) -> Function | None:
        """Return the function that holds an op, or whose own op it is."""
        return self._function_around(op.position)

    def function_at(self, offset: int) -> Function | None:
        """Return the function whose text holds an offset into the unit."""
        return self._function_around(self.listing.position_at(offset))

    def _function_around(self, position: int) -> Function | None:
        index = bisect_right(self._function_starts, position)
        if not index:
            return None
        function = self._function_from(self._function_starts[index - 1])
        return function if position < function.statements.stop else None

    def _function_from(self, start: int) -> Function:
        if start not in self._functions:
            self._functions[start] = Function(Op(self.listing, start))
        return self._functions[start]

    @cached_property
    def _function_starts(self) -> list[int]:
        return self._positions(FUNCTIONS)

    # Ops by place.

    def op_at(self, offset: int) -> Op | None:
        """Return the op whose own text, not that of its regions, holds an offset into the unit."""
        position = self.listing.position_holding(offset)
        if position is None or not self.listing.outlines[position].is_op:
            return None
        return Op(self.listing, position)

    def origin_at(self, offset: int) -> Origin | None:
        """Return where in the user's source the statement at an offset came from, if it says."""
        if not self.reader.locations.may_exist:
            return None
        position = self.listing.position_holding(offset)
        return None if position is None else self.listing.origin(position)

    def origin_after(self, end: int) -> Origin | None:
        """Return the source location of a scope op whose last brace ends at an offset."""
        locations = self.reader.locations
        return locations.after(end) if locations.may_exist else None

    # Types.

    @property
    def debug_types(self) -> DebugTypes:
        """The types in the debug info of its unit. Only that of LLVM IR is read."""
        return self.reader.debug_types

    @cached_property
    def largest_memref(self) -> int:
        """The number of elements of its largest static memref, if that has a very long shape.

        This reads no op, and so cheaply tells whether any memref could overflow a 64-bit index.
        """
        shapes = (_LONG_SHAPE.findall(self.reader.data, *span) for span in self.ranges)
        lengths = (map(int, re.findall(rb"\d+", shape)) for shape in set().union(*shapes))
        return max(map(math.prod, lengths), default=0)

    @cached_property
    def structs(self) -> dict[v.StructType, Span]:
        """Each struct that has members, nested ones too, with the place of its first mention."""
        return {
            type_: span
            for type_, span in with_parts(self.reader.mentioned_types(self.listing)).items()
            if isinstance(type_, v.StructType) and type_.members and type_.is_whole
        }

    @cached_property
    def leaves(self) -> list[v.Value]:
        """The types, other than structs and arrays, that its structs are made of."""
        parts = with_parts(self.structs.items())
        return [type_ for type_ in parts if not parts_of(type_)]


def _is_unread(op: Op) -> bool:
    return not op.is_read or op.unparsed_type() is not None


def without(regions: list[Span], holes: list[Span]) -> list[Span]:
    """Return what is left of some sorted regions when the holes are cut out of them."""
    ranges, pending = [], sorted(holes, reverse=True)
    for start, end in regions:
        while pending and pending[-1].start < end:
            hole = pending.pop()
            ranges.append(Span(start, hole.start))
            start = hole.end
        ranges.append(Span(start, end))
    return ranges


def parts_of(type_: v.Value | None) -> tuple[v.Value, ...]:
    """Return a struct's members or an array's element, and nothing for any other type."""
    if isinstance(type_, v.StructType):
        return type_.members or ()
    return (type_.element,) if isinstance(type_, v.ArrayType) else ()


def with_parts(uses: Iterable[tuple[v.Value, T]]) -> dict[v.Value, T]:
    """Return the types and all that they are made of, each with the first use that holds it."""
    found: dict[v.Value, T] = {}
    for type_, use in uses:
        pending = [type_]
        while pending:
            if (inner := pending.pop()) not in found:
                found[inner] = use
                pending += reversed(parts_of(inner))
    return found
