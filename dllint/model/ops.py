"""Ops as records, the same from MLIR's custom form, its generic form and LLVM IR.

Names and attributes are those of the generic form: an .ll `load` is an `llvm.load` whose `align` is
its `alignment`. Real output repeats itself, so a line is read once, and parsed only on demand.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dllint.base.cache import charge, memoised
from dllint.base.source import Span, decode
from dllint.base.wording import clip
from dllint.syntax import values as v

# Statements that are no ops. A label's symbol is its name, and its operands are the block's
# arguments; a branch's operands are the labels that it may go to.
OPEN, CLOSE, LABEL, BRANCH = "{", "}", "label", "branch"
_INTEGER = re.compile(rb"(-?(?:0x[\dA-Fa-f]{1,32}|\d{1,40}))\s*(?::\s*(?:[su]?i(\d{1,4})|index))?")
_LONGEST_SPAN = 140  # an op's types can run on for pages
_WINDOW_BYTES = 2**18
_LONGEST_REMEMBERED_LINE, _MOST_REMEMBERED_LINES = 2**14, 2**16


class Signature:
    """The unparsed attributes and types of an op. Ops that differ only in names share one."""

    __slots__ = ("attributes", "indices", "keywords", "parameters", "result_types", "types")

    def __init__(self) -> None:
        self.attributes: dict[str, bytes] = {}
        self.keywords: set[str] = set()  # such as a linkage
        self.types: list[bytes] = []  # of the operands; empty where the form leaves one out
        self.result_types: list[bytes] = []
        self.parameters: list[dict[str, bytes]] = []  # each argument's attributes
        self.indices: list[int | None] = []  # of a GEP; None takes the next operand


NO_SIGNATURE = Signature()


class Statement(NamedTuple):
    """An op, a brace, a label or a branch, wherever its line may stand."""

    name: str
    results: Sequence[bytes] = ()
    operands: Sequence[bytes] = ()  # a function's are its parameters
    symbol: bytes | None = None  # what it defines, calls or takes the address of
    signature: Signature = NO_SIGNATURE
    start: int = 0  # of its name, within the line
    end: int = 0


class Op(NamedTuple):
    statement: Statement
    line_start: int
    reader: "OpReader"

    @property
    def name(self) -> str:
        return self.statement.name

    @property
    def span(self) -> Span:
        start, end = self.statement.start, self.statement.end
        return Span(self.line_start + start, self.line_start + min(end, start + _LONGEST_SPAN))

    @property
    def results(self) -> Sequence[bytes]:
        return self.statement.results

    @property
    def operands(self) -> Sequence[bytes]:
        return self.statement.operands

    @property
    def symbol(self) -> bytes | None:
        return self.statement.symbol

    @property
    def label(self) -> str:
        """Its symbol, for messages."""
        return clip("@" + decode(self.symbol or b"").replace("::", "::@"))

    @property
    def keywords(self) -> set[str]:
        return self.statement.signature.keywords

    @property
    def types(self) -> list[v.Value]:
        """Of the operands. One that the op does not spell out is `UNREADABLE`."""
        return [self.reader.parse(text) for text in self.statement.signature.types]

    def type(self, operand: int) -> v.Value:
        types = self.statement.signature.types
        return self.reader.parse(types[operand]) if operand < len(types) else v.UNREADABLE

    @property
    def result_type(self) -> v.Value:
        """Of the one result, else `UNREADABLE`."""
        types = self.statement.signature.result_types
        return self.reader.parse(types[0]) if len(types) == 1 else v.UNREADABLE

    def attribute(self, name: str, parameter: int | None = None) -> v.Value | None:
        """One of the op's own attributes, or of one of its arguments."""
        text = self._attributes(parameter).get(name)
        return None if text is None else self.reader.parse(text)

    def integer(self, name: str, parameter: int | None = None) -> int | None:
        text = self._attributes(parameter).get(name)
        if text is None:
            return None
        if literal := _INTEGER.fullmatch(text):  # spares most files the parser
            number, width = int(literal[1], 16 if b"x" in literal[1] else 10), int(literal[2] or 64)
            return number - (1 << width) if number > 0 and number.bit_length() == width else number
        value = self.reader.parse(text) if text.startswith(b"#") else None
        return value.number if isinstance(value, v.IntegerAttr) else None

    def _attributes(self, parameter: int | None) -> Mapping[str, bytes]:
        signature = self.statement.signature
        if parameter is None:
            return signature.attributes
        return signature.parameters[parameter] if parameter < len(signature.parameters) else {}


class Listing(NamedTuple):
    """A body's statements in order. Two lists, since a large body has a million."""

    statements: list[Statement]
    line_starts: list[int]
    reader: "OpReader"

    def op(self, index: int) -> Op:
        return Op(self.statements[index], self.line_starts[index], self.reader)


@memoised
def _remembered_lines(language: type) -> dict[bytes, Sequence[Statement]]:
    return {}


class OpReader(ABC):
    """Reads the bodies of one unit. What it cannot read it skips, and never guesses at."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @abstractmethod
    def parse(self, text: bytes) -> v.Value:
        """A type or an attribute of a signature. A faulty one is `UNREADABLE`."""

    @abstractmethod
    def may_have(self, name: str, ranges: list[Span]) -> bool:
        """False if a plain search shows that the ranges have no op of this name."""

    @abstractmethod
    def mentioned_types(self, ranges: list[Span]) -> Iterator[tuple[v.Value, Span]]:
        """Types that may hold a struct, each at its first mention by any op, known or not."""

    @abstractmethod
    def _read_line(self, line: bytes, start: int, end: int) -> tuple[Sequence[Statement], int]:
        """The statements that start on a line, and the offset up to which they decided the text."""

    def list_statements(self, ranges: list[Span]) -> Listing:
        listing = Listing([], [], self)
        for span in ranges:
            self._list_range(span, listing)
        return listing

    def _list_range(self, span: Span, listing: Listing) -> None:
        remembered = _remembered_lines(type(self))
        add, add_start = listing.statements.append, listing.line_starts.append
        offset = resume_at = span.start
        while offset < span.end:
            window_end = self.data.find(b"\n", offset + _WINDOW_BYTES, span.end) + 1 or span.end
            if len(remembered) > _MOST_REMEMBERED_LINES:
                remembered.clear()
            for line in self.data[offset:window_end].splitlines(keepends=True):
                start, offset = offset, offset + len(line)
                if start < resume_at:  # an op ran on into this line
                    if offset <= resume_at:
                        continue
                    line, start = line[resume_at - start :], resume_at
                statements = remembered.get(line)
                if statements is None:
                    statements, resume_at = self._read_line(line, start, span.end)
                    if resume_at <= offset < span.end and len(line) <= _LONGEST_REMEMBERED_LINE:
                        remembered[line] = statements
                        charge(2 + len(line) // 100)
                for statement in statements:
                    add(statement)
                    add_start(start)
