"""The ops and the struct types in the body of a scope. Only rules that ask for them pay."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TypeVar

from dllint.base.source import Span
from dllint.ir.functions import Function
from dllint.ir.listing import OpReader
from dllint.ir.mlir.table import FUNCTIONS
from dllint.ir.ops import Op, defining
from dllint.syntax import values as v

T = TypeVar("T")


class Body:
    def __init__(self, reader: OpReader, regions: list[Span], holes: list[Span]) -> None:
        self.reader = reader
        self.ranges = without(regions, holes)
        self.listing = reader.listing_of(self.ranges)
        self._functions: dict[int, Function] = {}

    @cached_property
    def _names(self) -> set[str]:
        return {template.name for template in self.listing.distinct}

    def may_have(self, *names: str) -> bool:
        if self.listing.is_cut:  # then it is known, and a search would cost a pass
            return not self._names.isdisjoint(names)
        return any(self.reader.may_have(name, self.ranges) for name in names)

    def _positions(self, names: tuple[str, ...]) -> list[int]:
        return self.listing.positions_of(names) if self.may_have(*names) else []

    def all_ops(self, *names: str) -> Iterator[Op]:
        """The ops of these names, in order, whether they can be read or not."""
        return (Op(self.listing, position) for position in self._positions(names))

    def ops(self, *names: str) -> Iterator[Op]:
        """Those that can be read. Without a row in the table, only a generic form gives all."""
        return (op for op in self.all_ops(*names) if op.is_read)

    def distinct_ops(self, *names: str) -> Iterator[Op]:
        """Of ops with the same text, only the first."""
        firsts = self.listing.first_of_each(self._positions(names))
        return (Op(self.listing, position) for position in firsts)

    def first(self, *names: str) -> Op | None:
        """Read or not."""
        return next(self.all_ops(*names), None)

    def ops_in_regions(self, *names: str) -> Iterator[tuple[Op, tuple[int, ...]]]:
        """Each with the numbers of the regions that scope its names, the innermost first."""
        listing, regions = self.listing, tuple[int, ...]((-1,))
        distinct = listing.distinct if self.may_have(*names) else ()
        wanted = {each for each in distinct if each.opens or each.closes or each.name in names}
        for position in listing.positions(wanted):
            template = listing.outlines[position]
            if template.closes:
                regions = regions[1:] or regions
            if template.name in names and (op := Op(listing, position)).is_read:
                yield op, regions
            if template.opens:
                regions = (position, *regions)

    def function(self, symbol: bytes) -> Function | None:
        """By its symbol as it is written, without quotes."""
        op = defining(self.listing, FUNCTIONS, symbol)
        return self.function_at(op.position) if op else None

    def function_at(self, position: int) -> Function | None:
        """The one that a statement starts, or lies in."""
        index = bisect_right(self._function_starts, position)
        if not index:
            return None
        start = self._function_starts[index - 1]
        if start not in self._functions:
            self._functions[start] = Function(Op(self.listing, start))
        function = self._functions[start]
        return function if position < function.statements.stop else None

    @cached_property
    def _function_starts(self) -> list[int]:
        return self._positions(FUNCTIONS)

    @cached_property
    def _types(self) -> dict[v.Value, Span]:
        return with_parts(self.reader.mentioned_types(self.listing))

    @cached_property
    def structs(self) -> dict[v.StructType, Span]:
        """Each struct that has members, nested ones too, at its first mention."""
        return {
            type_: span
            for type_, span in self._types.items()
            if isinstance(type_, v.StructType) and type_.members and type_.is_whole
        }

    @cached_property
    def leaves(self) -> list[v.Value]:
        """The types that the structs are made of."""
        parts = with_parts(self.structs.items())
        return [type_ for type_ in parts if not parts_of(type_)]


def without(regions: list[Span], holes: list[Span]) -> list[Span]:
    ranges, pending = [], sorted(holes, reverse=True)
    for start, end in regions:
        while pending and pending[-1].start < end:
            hole = pending.pop()
            ranges.append(Span(start, hole.start))
            start = hole.end
        ranges.append(Span(start, end))
    return ranges


def parts_of(type_: v.Value | None) -> tuple[v.Value, ...]:
    if isinstance(type_, v.StructType):
        return type_.members or ()
    return (type_.element,) if isinstance(type_, v.ArrayType) else ()


def with_parts(uses: Iterable[tuple[v.Value, T]]) -> dict[v.Value, T]:
    """The types and all that they are made of, each with the first use that holds it."""
    found: dict[v.Value, T] = {}
    for type_, use in uses:
        pending = [type_]
        while pending:
            if (inner := pending.pop()) not in found:
                found[inner] = use
                pending += reversed(parts_of(inner))
    return found
