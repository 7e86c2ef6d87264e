"""Walks a file knowing only strings, comments and braces, and stops at given offsets.

Whatever lies between stops is skipped in bulk or swallowed by one regular expression, so the cost
in Python is per stop and per large region, not per op.
"""

import re
from typing import NamedTuple

from dllint.base import limits
from dllint.facts.dialects import FIELD_ATTRIBUTES, Dialects
from dllint.syntax import scanning
from dllint.syntax.blocks import FLAT_TEXT, NESTED_BRACES, Block, Owner, Role
from dllint.syntax.fast_skip import WINDOW_BYTES, fast_skip
from dllint.syntax.op_starts import NEW_STATEMENT_LINE

# Bounded repeats: the matcher keeps state for each round, and owners are looked for by stretch.
_SWALLOW_ALL = re.compile(rb"(?:%s|%s){0,64}" % (FLAT_TEXT, NESTED_BRACES))
_SWALLOW_FLAT = re.compile(rb"(?:%s){0,64}" % FLAT_TEXT)
_WORD = re.compile(rb"[\w$.]*")
_INNER_NAME = re.compile(rb"<\s*([\w$.]+)")
_LONGEST_NAME = 200


class Skim(NamedTuple):
    """What the skimmer found in a unit."""

    top: Block
    blocks: list[Block]  # those that hold a stop or belong to a scope op, in source order
    unclosed: list[int]  # the offset of each brace that is still open at the end
    attribute_ends: dict[int, int]  # where each outermost layout attribute starts and ends


def skim(data: bytes, stops: list[int], dialects: Dialects) -> Skim:
    return _Skimmer(data, dialects).run(stops)


def owners_at(data: bytes, offsets: list[int], dialects: Dialects) -> dict[int, Owner]:
    """Return the op whose own text holds each offset, with all its braces from there on."""
    skimmer = _OwnerSkimmer(data, dialects)
    skimmer.run(offsets)
    return {offset: skimmer.owners[offset] for offset in offsets if offset in skimmer.owners}


class _Skimmer:
    def __init__(self, data: bytes, dialects: Dialects) -> None:
        self.data, self.end, self.dialects = data, len(data), dialects
        self.block = Block(-1, self.end, None)
        self.result = Skim(self.block, [], [], {})
        self.position = self.next_fast_skip = 0

    def run(self, stops: list[int]) -> Skim:
        data = self.data
        for offset in stops:
            if offset < self.position:
                continue
            stop = scanning.word_start(data, offset, max(self.position, offset - _LONGEST_NAME))
            if stop > self.position and data[stop - 1] in b"#!@%^":
                stop -= 1
            in_comment = self._advance(stop)
            if not in_comment:
                self._stop_at(stop)
        self._advance(self.end)
        block = self.block
        while block.parent:
            self.result.unclosed.append(block.start)
            block = block.parent
        return self.result

    def _advance(self, stop: int) -> bool:
        """Move to `stop`, or past the string or comment around it.

        Return whether it is in a comment.
        """
        data = self.data
        in_comment = False
        while self.position < stop:
            start, block = self.position, self.block
            self.position = self._skip_text(start, stop)
            in_comment = False
            if self.position > start:
                block.stretches.append((start, self.position))
                continue
            self.position += 1
            if data[start] == ord('"'):
                self.position = scanning.string_end(data, start)
                if self.position - start < _LONGEST_NAME:
                    block.stretches.append((start, self.position))
            elif data[start] == ord("{"):
                self._open(start)
            elif data[start] == ord("}") and block.parent:
                block.end = self.position
                self.block = block.parent
            elif data.startswith(b"//", start) and scanning.is_comment(data, start, block.start):
                self.position = scanning.line_end(data, start)
                in_comment = True
        return in_comment and self.position > stop

    def _skip_text(self, start: int, stop: int) -> int:
        """Skip text that ends at the depth of braces where it starts, and return where that is."""
        if self.block.wants_braces:
            return scanning.match_end(_SWALLOW_FLAT, self.data, start, stop)
        if self.next_fast_skip <= start < stop - 2 * WINDOW_BYTES:
            landing = fast_skip(self.data, start, stop)
            if landing - start < WINDOW_BYTES // 2:  # this part of the file is not simple enough
                self.next_fast_skip = start + WINDOW_BYTES
            if landing > start:
                return landing
        return scanning.match_end(_SWALLOW_ALL, self.data, start, stop)

    def _open(self, offset: int) -> None:
        """Enter the block whose brace is at an offset."""
        parent = self.block
        self.block = Block(offset, self.end, parent)
        limits.require("op nesting", self.block.depth)
        if parent.wants_braces:
            # Every brace of a scope op matters, with or without a stop in it.
            owner = parent.current_op(self.data)
            parent.wants_braces = owner is not None and self._is_wanted(owner)
            if parent.wants_braces:
                self._keep(self.block)

    def _is_wanted(self, op: Owner) -> bool:
        return op.name in self.dialects.scopes

    def _stop_at(self, start: int) -> None:
        """Keep the blocks around a stop, and measure the layout attribute if one starts there."""
        self._keep(self.block)
        self.block.wants_braces = True
        if self.position == start and self.data[start] == ord("#"):
            end = scanning.match_end(_WORD, self.data, start + 1, self.end)
            name = self.data[start + 1 : end].decode()
            is_layout = name.startswith("dlti.") or self.data.startswith(b"#dlti<", start)
            if "." not in name and (inner := _INNER_NAME.match(self.data, end)):
                is_layout |= f"{name}.{inner[1].decode()}" in self.dialects.specs
            if is_layout or name in FIELD_ATTRIBUTES or name in self.dialects.specs:
                self.position = self.result.attribute_ends[start] = self._attribute_end(end)

    def _attribute_end(self, name_end: int) -> int:
        """Return where a layout attribute ends, given where its name does."""
        opening = scanning.skip_trivia(self.data, name_end)
        if opening >= self.end or self.data[opening] != ord("<"):
            return name_end
        bound = min(self.end, opening + limits.bound("attribute size") + 1)
        end, balanced = scanning.brackets_end(self.data, opening, bound)
        if not balanced and (
            match := re.compile(NEW_STATEMENT_LINE).search(self.data, opening, end)
        ):
            return match.start()
        limits.require("attribute size", end - opening)
        return end

    def _keep(self, block: Block) -> None:
        """Add a block, and those around it, to the result."""
        unkept = []
        while block.parent and not block.kept:
            unkept.append(block)
            block = block.parent
        for block in reversed(unkept):
            block.keep(self.data)
            self.result.blocks.append(block)


class _OwnerSkimmer(_Skimmer):
    def __init__(self, data: bytes, dialects: Dialects) -> None:
        super().__init__(data, dialects)
        self.owners: dict[int, Owner] = {}
        self._wanted: set[Owner] = set()

    def _is_wanted(self, op: Owner) -> bool:
        return op in self._wanted

    def _stop_at(self, start: int) -> None:
        self._keep(region := self.block)
        while region.parent and region.role is not Role.REGION:
            region = region.parent
        if self.position == start and (op := region.current_op(self.data)):  # not in a string
            region.wants_braces, self.owners[start] = True, op
            self._wanted.add(op)
