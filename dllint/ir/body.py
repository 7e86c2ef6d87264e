"""The ops and the struct types in the body of a scope. Only rules that ask for them pay."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TypeVar

from dllint.base.source import Span
from dllint.ir.functions import Function, functions_in
from dllint.ir.mlir.table import FUNCTIONS, OPS
from dllint.ir.ops import CLOSE, OPEN, Listing, Op, OpReader
from dllint.syntax import values as v

T = TypeVar("T")


class Body:
    def __init__(self, reader: OpReader, regions: list[Span], holes: list[Span]) -> None:
        self.reader = reader
        self.ranges = without(regions, holes)

    @cached_property
    def listing(self) -> Listing:
        return self.reader.list_statements(self.ranges)

    @cached_property
    def _names(self) -> set[str]:
        return {form.name for form in self.listing.distinct_forms}

    def may_have(self, *names: str) -> bool:
        if "listing" in vars(self):  # then it is known, and a search would cost a pass
            return not self._names.isdisjoint(names)
        return any(self.reader.may_have(name, self.ranges) for name in names)

    def ops(self, *names: str) -> Iterator[Op]:
        """The ops of these names, in order. Each name needs a row in op_table.py."""
        if unknown := set(names) - OPS.keys():
            raise KeyError(f"op_table.py has no row for {sorted(unknown)}")
        if self.may_have(*names):
            yield from map(self.listing.op, self.listing.positions_of(names))

    def ops_in_regions(self, *names: str) -> Iterator[tuple[Op, tuple[int, ...]]]:
        """Each with the numbers of the regions that scope its names, the innermost first."""
        regions: tuple[int, ...] = (-1,)
        for index, form in enumerate(self.listing.forms if self.may_have(*names) else ()):
            if form.name == OPEN:
                regions = (index, *regions)
            elif form.name == CLOSE:
                regions = regions[1:] or regions
            elif form.name in names:
                yield self.listing.op(index), regions

    @cached_property
    def functions(self) -> list[Function]:
        return functions_in(self.listing) if self.may_have(*FUNCTIONS) else []

    def first(self, *names: str) -> Op | None:
        return next(self.ops(*names), None)

    @cached_property
    def _types(self) -> dict[v.Value, Span]:
        return with_parts(self.reader.mentioned_types(self.ranges, lambda: self.listing))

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


def parts_of(type_: v.Value) -> tuple[v.Value, ...]:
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
