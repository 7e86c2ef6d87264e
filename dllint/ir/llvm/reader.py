"""Finds the instructions, the globals and the blocks on each line of LLVM IR."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from dllint.base.cache import charge, memoised
from dllint.base.source import Span
from dllint.ir.llvm.grammar import OPCODES, Instruction, split_list
from dllint.ir.mlir.grammar import Unreadable
from dllint.ir.ops import BRANCH, CLOSE, LABEL, OPEN, Line, Listing, OpReader, Statement
from dllint.syntax import values as v
from dllint.syntax.llvm_types import NAME, LlvmTypes

_HEAD = re.compile(
    rb"[ \t]*(?:(?P<label>%(name)s):[ \t]*)?(?:(?P<global>@%(name)s)[ \t]*=|(?P<close>\})"
    rb"|(?:(?P<result>%%%(name)s)[ \t]*=[ \t]*)?(?:(?:must|no)?tail )?(?P<opcode>%(opcodes)s)\b)?"
    % {b"name": NAME, b"opcodes": b"|".join(OPCODES)}
)
_SUCCESSOR = re.compile(rb';.*|"[^"]*"|\blabel\s+%%(%s)' % NAME)
_DEFINITION = re.compile(rb"(%%%s)[ \t]*=[ \t]*type\s+" % NAME)
_MOST_KNOWN_LINES = 2**16


@memoised
def _known_lines() -> dict[bytes, Line]:
    return {}


class LlvmReader(OpReader):
    @cached_property
    def _definitions(self) -> dict[bytes, tuple[bytes, Span]]:
        """The text of each named type, and the place of its name."""
        found = {}
        for keyword in re.finditer(rb"=[ \t]*type\s", self.data):
            floor = max(keyword.start() - 4096, 0)
            start = (
                max(self.data.rfind(mark, floor, keyword.start()) for mark in (b"\n", b"\r")) + 1
            )
            start += len(re.findall(rb"\A[ \t]*", self.data[start : start + 200])[0])
            if match := _DEFINITION.match(self.data, start):
                items, _ = split_list(self.data, match.end(), len(self.data))
                found[match[1]] = b",".join(items), Span(*match.span(1))
        return found

    @cached_property
    def _types(self) -> LlvmTypes:
        return LlvmTypes({name: text for name, (text, _) in self._definitions.items()})

    def parse(self, text: bytes) -> v.Value:
        return self._types.parse(text)

    def may_have(self, name: str, ranges: list[Span]) -> bool:
        dialect, _, opcode = name.partition(".")
        word = {"func": "@", "mlir.addressof": "@", "mlir.global": "@", "mlir.constant": ""}
        return (
            dialect == "llvm" and word.get(opcode, opcode.rpartition(".")[2]).encode() in self.data
        )

    def mentioned_types(
        self, ranges: list[Span], listed: Callable[[], Listing]
    ) -> Iterator[tuple[v.Value, Span]]:
        for name, (_, span) in self._definitions.items():
            yield self.parse(name), span
        listing = listed()
        for index, form in enumerate(listing.forms):
            signature = form.signature
            if (form.symbol or b"").startswith(b"llvm."):  # such as `llvm.global_ctors`
                continue
            for text in (*signature.attributes.values(), *signature.types, *signature.result_types):
                if b"{" in text:
                    yield self.parse(text), listing.op(index).span

    def _list_window(self, window: Span, end: int, listing: Listing) -> int:
        known, offset = _known_lines(), window.start
        if len(known) > _MOST_KNOWN_LINES:
            known.clear()
        read_to = offset
        for text in self.data[window.start : window.end].splitlines(keepends=True):
            start, offset = offset, offset + len(text)
            if start < read_to or text.startswith(b"!"):  # the rest of an instruction, or metadata
                continue
            line = known.get(text)
            if line is None:
                statements, read_to = self._read_line(text, start, end)
                line = Line.of(statements)
                if read_to <= offset < end:
                    known[text] = line
                    charge(4 + len(text) // 100)
            listing.add(line, start)
        return read_to

    def _read_line(self, line: bytes, start: int, end: int) -> tuple[Sequence[Statement], int]:
        """Also how far it has read: an instruction's brackets may run over several lines."""
        head, stop = _HEAD.match(line), start + len(line)
        assert head  # all of it is optional
        statements = [Statement(LABEL, symbol=head["label"])] if head["label"] else []
        if head["close"]:
            statements.append(Statement(CLOSE))
        elif head["global"] or head["opcode"]:
            items, last = self._items(head, line, start, end)
            stop = max(stop, last)
            instruction = Instruction(
                head.start("global" if head["global"] else "opcode"), last - start
            )
            with suppress(Unreadable):
                if head["global"]:
                    instruction.read_global(head["global"], items)
                else:
                    instruction.read(head["opcode"], head["result"], items)
                statements += instruction.statements
            if head["opcode"] == b"define":
                statements.append(Statement(OPEN))
        if b"label" in line:
            statements += [
                Statement(BRANCH, symbol=name) for name in _SUCCESSOR.findall(line) if name
            ]
        return statements, stop

    def _items(
        self, head: re.Match[bytes], line: bytes, start: int, end: int
    ) -> tuple[list[bytes], int]:
        position = start + head.end()
        if head["opcode"] == b"define":  # its body is no part of the list
            opening = re.compile(rb"@%s\(" % NAME).search(self.data, position, start + len(line))
            if not opening:
                return [], position
            closing = self._closing(opening.end(), end)
            return [self.data[position:closing]], closing
        return split_list(self.data, position, end)

    def _closing(self, position: int, end: int) -> int:
        """Past the `)` of a list that may run over several lines."""
        while position < end:
            _, position = split_list(self.data, position, end)
            following = re.compile(rb"(?:\s|;[^\n\r]*)*").match(self.data, position, end)
            position = following.end() if following else position
            if self.data[position : position + 1] in b")}]>":
                return min(position + 1, end)
        return end
