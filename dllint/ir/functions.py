"""The functions of a body, and which of their statements no branch can avoid."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import chain

from dllint.ir.ops import Op
from dllint.ir.templates import LABEL, Names, Template

# Another definition may take the place of one with such a linkage, or it is only a declaration.
_REPLACEABLE = (b'"weak"', b'"linkonce"', b'"common"', b'"extern_weak"', b'"appending"')
_NO_RESULT = ("llvm.store", "llvm.fence", "llvm.call", "")


def is_replaceable(op: Op) -> bool:
    is_set_outside = op.attribute_text("externally_initialized") is not None
    return is_set_outside or op.attribute_text("linkage") in _REPLACEABLE


def is_local(op: Op) -> bool:
    """Whether no other module can refer to it."""
    is_private = op.attribute_text("sym_visibility") in (b'"private"', b'"nested"')
    return is_private or op.attribute_text("linkage") in (b'"internal"', b'"private"')


class Function:
    def __init__(self, op: Op) -> None:
        self.op, self._listing = op, op.listing
        # The positions of its body's statements, with the closing brace.
        last = self._listing.region_ends.get(op.position, op.position)
        self.statements = range(op.position + 1, last + 1)

    @cached_property
    def parameters(self) -> list[bytes]:
        operands = self.op.operands
        if not operands and self.statements:  # the generic form names them in the first label
            first = Op(self._listing, self.statements[0])
            operands = first.operands if first.name == LABEL else []
        names, unnamed = [], 0
        for operand in operands:  # LLVM numbers those that have no name
            names.append(operand if isinstance(operand, bytes) else b"%d" % unnamed)
            unnamed = _next_number(names[-1], unnamed)
        return names

    def mentioning(self, name: bytes) -> Iterator[Op]:
        """Each op of its body that defines or uses a value, read or not."""
        body = self._listing.outlined(self.statements)
        found = (at for at, each, names in body if name in names and name in each.values(names))
        return (Op(self._listing, at) for at in found)

    def mentions(self, left_out: Container[Template] = ()) -> Counter[bytes]:
        """How often its body names each value."""
        body = self._listing.outlined(self.statements)
        kept = [each.values(names) for _, each, names in body if each not in left_out]
        return Counter(chain.from_iterable(kept))

    def always_reaches(self, position: int) -> bool:
        """Whether every path from the entry to an exit passes a statement."""
        return (
            self.run_of(position) is not None
            and self._runs[self._index(position)][1] in self._unavoidable
        )

    def run_of(self, position: int) -> range | None:
        """The statements around one that no label, branch or region parts. None in a region."""
        index = self._index(position)
        return self._runs[index][0] if index >= 0 and position in self._runs[index][0] else None

    def unguarded(self) -> list[range]:
        """The statements that it `always_reaches`."""
        return [run for run, block in self._runs if block in self._unavoidable]

    def _index(self, position: int) -> int:
        return bisect_right(self._runs, position, key=lambda run: run[0].start) - 1

    @cached_property
    def _runs(self) -> list[tuple[range, int]]:
        return self._blocks[0]

    @cached_property
    def _blocks(self) -> tuple[list[tuple[range, int]], list[list[int]]]:
        """Each run of statements with its block, and each block's successors."""
        listing, runs, start = self._listing, list[tuple[range, int]](), self.statements.start
        numbers, branches, depth = dict[bytes, int](), [list[bytes]()], 0
        flow = listing.positions(listing.control_flow, self.statements)
        for at, template, names in listing.outlined(flow):
            is_label = template.name == LABEL
            if depth == 0 and start < at + (not is_label):
                runs.append((range(start, at + (not is_label)), len(branches) - 1))
            depth, start = depth + template.opens - template.closes, at + 1
            if depth or template.opens:
                continue
            if is_label:
                branches += [[]] if runs or numbers else []
                numbers[_first_name(template, names)] = len(branches) - 1
                continue
            branches[-1] += [names[slot] for slot in template.successors]
            if template.is_terminator and start < self.statements.stop - 1:
                following = listing.outlines[start]
                if following.name != LABEL:  # a block of LLVM IR needs no label
                    numbers[b"%d" % self._number_at(start)] = len(branches)
                    branches.append([])
        exit_block = len(branches)  # also stands for a label that was not read
        successors = [
            [numbers.get(name, exit_block) for name in names] or [exit_block] for names in branches
        ]
        return runs, successors

    def _number_at(self, position: int) -> int:
        """LLVM's next one for a value or a block that has no name."""
        return self._numbers[position - self.statements.start]

    @cached_property
    def _numbers(self) -> list[int]:
        number, numbers, starts_block = 0, [], True
        for name in self.parameters:
            number = _next_number(name, number)
        for _, template, names in self._listing.outlined(self.statements):
            numbers.append(number)
            number += starts_block and template.name != LABEL
            if template.name == LABEL or template.tokens[1:2] == [b"="]:
                number = _next_number(_first_name(template, names), number)
            elif not template.is_terminator and template.name not in _NO_RESULT:
                number += 1
            starts_block = template.is_terminator
        return numbers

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


def _first_name(template: Template, names: Names) -> bytes:
    slot = template.first_slot
    return template.tokens[0] if slot is None else names[slot]


def _next_number(name: bytes, number: int) -> int:
    return int(name) + 1 if name.isdigit() and len(name) < 20 else number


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
