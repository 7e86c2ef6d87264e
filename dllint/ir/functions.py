"""A function: its parameters, who defines and who uses its values, and what its branches skip."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Container, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from dllint.ir.names import MARKERS
from dllint.ir.ops import Op, ValueName
from dllint.ir.templates import LABEL, Names, Template
from dllint.ir.walking import walk

# LLVM gives a number to the unnamed result of any other instruction.
_NO_RESULT = ("llvm.store", "llvm.fence", "llvm.call", "", *MARKERS)


class Function:
    """A function of a body, or a declaration, which has no ops. `op` is its header."""

    def __init__(self, op: Op) -> None:
        self.op, self._listing = op, op.listing
        # The positions of its body's statements, with the closing brace.
        last = self._listing.region_ends.get(op.position, op.position)
        self.statements = range(op.position + 1, last + 1)
        self._only_stores: dict[ValueName, Op | None] = {}

    @cached_property
    def parameters(self) -> list[ValueName]:
        """The names of its parameters. A declaration has none."""
        operands = self.op.operands
        if not operands and self.statements:  # the generic form names them in the first label
            first = Op(self._listing, self.statements[0])
            operands = first.operands if first.name == LABEL else []
        names, unnamed = [], 0
        for operand in operands:  # LLVM numbers those that have no name
            names.append(operand if isinstance(operand, bytes) else b"%d" % unnamed)
            unnamed = _next_number(names[-1], unnamed)
        return names

    def ops(self, *names: str) -> Iterator[Op]:
        """Yield its ops of these names that could be parsed, those in nested regions too."""
        positions = _within(self._listing.positions_of(names), self.statements)
        ops = (Op(self._listing, position) for position in positions)
        return (op for op in ops if op.is_read)

    def walk(
        self,
        names: tuple[str, ...] | None,
        known: dict[ValueName, Any],
        *,
        sources: Collection[str] = (),
        unguarded_only: bool = False,
    ) -> Iterator[Op]:
        """Yield the ops that use a value in `known`, as `Body.walk` does, but in this function.

        With `unguarded_only`, it yields only ops that the function `always_reaches`.
        """
        listing = self._listing
        positions = listing.positions_to_walk(names)
        if not unguarded_only:
            return walk(listing, _within(positions, self.statements[:-1]), names, known, sources)
        unguarded = (at for run in self._unguarded() for at in _within(positions, run))
        outlines = listing.outlines
        kept = [at for at in unguarded if not (outlines[at].opens or outlines[at].closes)]
        return walk(listing, kept, names, known, sources)

    # Values. Two regions side by side may each define a value of one name, so these methods take
    # the op at which the name was seen.

    def definition(self, value: ValueName, user: Op | None = None) -> Op | None:
        """Return the op, even an unread one, whose result a value is. An argument has none.

        Without the `user`, it is the first op in the function that defines the name.
        """
        positions = self._definitions.get(value.partition(b"#")[0], [])
        if user is not None:  # it may stand before the definition, in a block that comes later
            index = bisect_left(positions, user.position)
            nearest = positions[max(index - 1, 0) : index + 1]
            positions = [at for at in nearest if self._listing.is_in_scope(at, user.position)]
        return Op(self._listing, positions[0]) if positions else None

    def users(
        self, value: ValueName, definer: Op | None = None, *, other_than: Container[str] = ()
    ) -> Iterator[Op]:
        """Yield each op that uses a value, even an unread one, once and in source order.

        Ops whose names are in `other_than` are left out without being parsed.
        """
        listing, positions = self._listing, self._users.get(value, [])
        if definer is not None:
            positions = [*_within(positions, listing.region_of(definer.position))]
        outlines = listing.outlines
        return (Op(listing, at) for at in positions if outlines[at].name not in other_than)

    def only_store(self, slot: ValueName) -> Op | None:
        """Return the one store that uses a stack slot, if all its other users only read it."""
        if slot not in self._only_stores:
            users = [*islice(self.users(slot, other_than=("llvm.load", *MARKERS)), 2)]
            store = users[0] if len(users) == 1 and users[0].name == "llvm.store" else None
            maker = store and self.definition(slot, store)
            self._only_stores[slot] = store if maker and maker.name == "llvm.alloca" else None
        return self._only_stores[slot]

    @cached_property
    def _definitions(self) -> dict[ValueName, list[int]]:
        """The statements that define each name."""
        found: dict[ValueName, list[int]] = {}
        for position, outline, names in self._listing.outlined(self.statements):
            for slot in outline.result_slots:
                found.setdefault(names[slot], []).append(position)
        return found

    @cached_property
    def _users(self) -> dict[ValueName, list[int]]:
        """The statements that use each name."""
        found: dict[ValueName, list[int]] = {}
        for position, outline, names in self._listing.outlined(self.statements):
            for slot in outline.use_slots:
                positions = found.setdefault(names[slot].partition(b"#")[0], [])
                if not positions or positions[-1] != position:
                    positions.append(position)
        return found

    # Control flow.

    def always_reaches(self, op: Op) -> bool:
        """Return whether every path from the entry to an exit passes an op.

        It is False for an op in a nested region, which may run any number of times.
        """
        return self.block_of(op) in self._unavoidable

    def block_of(self, op: Op) -> int | None:
        """Return the number of an op's block, from 0 for the entry, or None in a nested region."""
        return self._runs[self._index(op.position)][1] if self._run_of(op.position) else None

    def runs_straight(self, first: Op, second: Op) -> bool:
        """Return whether no label, branch or region lies between two ops of its own blocks."""
        return second.position in (self._run_of(first.position) or ())

    def _run_of(self, position: int) -> range | None:
        """Return the statements around one that no label, branch or region parts, if any."""
        index = self._index(position)
        return self._runs[index][0] if index >= 0 and position in self._runs[index][0] else None

    def _unguarded(self) -> list[range]:
        """Return the runs of statements that it `always_reaches`."""
        return [run for run, block in self._runs if block in self._unavoidable]

    def _index(self, position: int) -> int:
        return bisect_right(self._runs, position, key=lambda run: run[0].start) - 1

    @cached_property
    def _runs(self) -> list[tuple[range, int]]:
        return self._blocks[0]

    @cached_property
    def _blocks(self) -> tuple[list[tuple[range, int]], list[list[int]]]:
        """Each straight run of statements with its block's number, and each block's successors."""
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
        """Return the number that LLVM would give a nameless value or block at this position."""
        return self._numbers[position - self.statements.start]

    @cached_property
    def _numbers(self) -> list[int]:
        """For each statement, the number that LLVM would give the next nameless value."""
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
        """The blocks that every path to an exit passes.

        They all lie on any one such path, and are those of its blocks that no detour jumps over.
        """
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


def _within(positions: Sequence[int], statements: range) -> Sequence[int]:
    """Return those of some sorted positions that lie in a range."""
    start, stop = bisect_left(positions, statements.start), bisect_left(positions, statements.stop)
    return positions[start:stop]


def _first_name(template: Template, names: Names) -> bytes:
    slot = template.first_slot
    return template.tokens[0] if slot is None else names[slot]


def _next_number(name: bytes, number: int) -> int:
    return int(name) + 1 if name.isdigit() and len(name) < 20 else number


def _path_to_exit(successors: list[list[int]]) -> list[int]:
    """Return the blocks of a shortest path from the entry to an exit, or none if there is none."""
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
