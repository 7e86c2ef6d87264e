"""The functions of a body, and which of their statements no branch can avoid."""

from collections.abc import Sequence
from functools import cached_property

from dllint.ir.mlir.table import FUNCTIONS
from dllint.ir.ops import BRANCH, CLOSE, LABEL, OPEN, Listing, Op

# Another definition may take the place of one with such a linkage, or it is only a declaration.
_REPLACEABLE = {"weak", "linkonce", "common", "extern_weak", "appending", "externally_initialized"}


def is_replaceable(op: Op) -> bool:
    return not _REPLACEABLE.isdisjoint(op.keywords)


class Function:
    def __init__(self, listing: Listing, start: int, end: int) -> None:
        """Its statements are from `start`, its own op, to before `end`, the next function's."""
        self._forms, self.start, self.end = listing.forms, start, end
        self.op = listing.op(start)

    @property
    def has_body(self) -> bool:
        following = [each.name for each in self._forms[self.start + 1 : self.start + 3]]
        return bool(self.op.form.operands) or (following[:1] == [OPEN] and following[1:] != [CLOSE])

    @property
    def parameters(self) -> Sequence[bytes]:
        """The generic form names them in the label of the first block."""
        listing, label = self.op.listing, self.start + 2
        if self.op.form.operands or not self.has_body or label >= self.end:
            return self.op.operands
        return listing.op(label).operands if listing.forms[label].name == LABEL else ()

    def always_reaches(self, index: int) -> bool:
        """Whether every path from the entry to an exit passes a statement."""
        block = self._blocks[0].get(index)
        return block is not None and block in self._unavoidable

    @cached_property
    def _blocks(self) -> tuple[dict[int, int], list[list[int]]]:
        """The block of each statement that is in no nested region, and each block's successors."""
        block_of, numbers, branches = (
            dict[int, int](),
            dict[bytes | None, int](),
            [list[bytes | None]()],
        )
        depth = 0
        for index in range(self.start + 1, self.end):
            form = self._forms[index]
            if form.name in (OPEN, CLOSE):
                depth += 1 if form.name == OPEN else -1
                if depth == 0 and block_of:  # and not just its attributes, on several lines
                    break
            elif depth == 1:
                if form.name == LABEL:
                    if block_of:  # else it names the entry
                        branches.append([])
                    numbers[form.symbol] = len(branches) - 1
                elif form.name == BRANCH:
                    branches[-1].append(form.symbol)
                block_of[index] = len(branches) - 1
        exit_block = len(branches)  # also stands for a label that was not read
        successors = [
            [numbers.get(name, exit_block) for name in names] or [exit_block] for names in branches
        ]
        return block_of, successors

    @cached_property
    def _unavoidable(self) -> set[int]:
        """Of the blocks on any one path to an exit, those that no detour jumps over."""
        successors = self._blocks[1]
        path = _path_to_exit(successors)
        place = {block: position for position, block in enumerate(path)}
        unavoidable, visited, furthest = {0}, set(), 0
        for position, block in enumerate(path[:-1]):
            if furthest <= position:
                unavoidable.add(block)
            pending = list(successors[block])
            while pending:
                if (other := pending.pop()) in place:
                    furthest = max(furthest, place[other])
                elif other not in visited:
                    visited.add(other)
                    pending += successors[other]
        return unavoidable


def _path_to_exit(successors: list[list[int]]) -> list[int]:
    """Empty if the function never ends."""
    exit_block, previous, pending = len(successors), {0: 0}, [0]
    for block in pending:  # grows
        for successor in successors[block] if block != exit_block else ():
            if successor not in previous:
                previous[successor] = block
                pending.append(successor)
    path = [exit_block] if exit_block in previous else []
    while path and path[-1]:
        path.append(previous[path[-1]])
    return path[::-1]


def functions_in(listing: Listing) -> list[Function]:
    starts = list(listing.positions_of(FUNCTIONS))
    ends = [*starts[1:], len(listing.forms)]
    return [Function(listing, start, end) for start, end in zip(starts, ends, strict=False)]
