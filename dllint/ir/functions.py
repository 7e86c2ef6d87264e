"""The functions of a body, and which of their statements no branch can avoid."""

from functools import cached_property

from dllint.ir.ops import Op
from dllint.ir.templates import LABEL, SLOT, Template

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

    def always_reaches(self, position: int) -> bool:
        """Whether every path from the entry to an exit passes a statement."""
        return self.block_of(position) in self._unavoidable

    def block_of(self, position: int) -> int | None:
        """None for a statement in a nested region."""
        return self._blocks[0].get(position)

    @cached_property
    def _blocks(self) -> tuple[dict[int, int], list[list[int]]]:
        """The block of each statement that is in no nested region, and each block's successors."""
        block_of, numbers, branches = dict[int, int](), dict[bytes, int](), [list[bytes]()]
        depth, is_ended, unnamed = 0, False, 0
        for name in self.parameters:
            unnamed = _next_number(name, unnamed)
        for position in self.statements[:-1]:
            template, names = self._listing.statements[position]
            depth -= template.closes
            if depth == 0 and template.tokens:
                label = _first_name(template, names) if template.name == LABEL else None
                if label or is_ended or not block_of:  # a block of LLVM IR needs no label
                    branches += [[]] if block_of else []
                    numbers[label or b"%d" % unnamed] = len(branches) - 1
                    unnamed = _next_number(label or b"%d" % unnamed, unnamed)
                if template.name != LABEL:
                    branches[-1] += (names[slot] for slot in template.successors)
                    if template.first > 1:
                        unnamed = _next_number(_first_name(template, names), unnamed)
                    elif not template.is_terminator and template.name not in _NO_RESULT:
                        unnamed += 1
                block_of[position], is_ended = len(branches) - 1, template.is_terminator
            depth += template.opens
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


def _first_name(template: Template, names: list[bytes]) -> bytes:
    slot = SLOT.search(template.tokens[0])
    return names[int(slot[1])] if slot else template.tokens[0]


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
