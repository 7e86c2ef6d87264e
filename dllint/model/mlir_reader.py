"""Finds the ops of the table, the braces and the blocks on each line of an MLIR body."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from dllint.base.cache import charge, memoised
from dllint.base.limits import LimitError
from dllint.base.source import Span
from dllint.model import mentions
from dllint.model.mlir_op import VALUE, OpText, Unreadable, symbol_name, values_in
from dllint.model.op_table import GLOBALS, OPS, SHORT_NAMES
from dllint.model.ops import BRANCH, CLOSE, LABEL, OPEN, OpReader, Statement
from dllint.scan import scanning
from dllint.scan.prefilter import WordSearch
from dllint.scan.scanning import TRIVIA
from dllint.syntax import values as v
from dllint.syntax.reader import Reader

# What differs between lines of one shape: values, symbols, and the numbers of locations.
_NAMES = re.compile(rb'(%s|@[\w$.-]+|_name = "[\w$.-]+"|#loc\d+)' % VALUE)
_TOKEN = re.compile(rb'[{}"]|//|\^[\w$.-]+|[#!@%]?[\w$.#-]+')
_LABEL_END = re.compile(rb"%s:" % TRIVIA)
_LONGEST_SHAPE = 2**14


@cache
def _op_pattern() -> re.Pattern[bytes]:
    names = b"|".join(re.escape(name.encode()) for name in (*OPS, *SHORT_NAMES))
    result = rb"%s(?:%s:%s\d+)?" % (VALUE, TRIVIA, TRIVIA)
    results = rb"%s(?:%s,%s%s){0,64}" % (result, TRIVIA, TRIVIA, result)
    return re.compile(rb'(?:(%s)%s=%s)?(("?)(%s)\3)(?![\w$.-])' % (results, TRIVIA, TRIVIA, names))


class _Template(NamedTuple):
    """The statements of all lines of one shape. The first may take some of the line's names."""

    statements: Sequence[Statement]
    results: Sequence[int] = ()
    operands: Sequence[int] = ()
    symbol: int | None = None
    length: int = 0  # of the line that it was made from
    has_op: bool = False


@memoised
def _templates() -> dict[bytes, _Template]:
    return {}


class MlirReader(OpReader):
    def __init__(self, words: WordSearch, reader: Reader) -> None:
        super().__init__(words.data)
        self._words, self._reader, self._templates = words, reader, _templates()

    def parse(self, text: bytes) -> v.Value:
        return self._reader.peek(text) if text else v.UNREADABLE

    def may_have(self, name: str, ranges: list[Span]) -> bool:
        word = next((short for short, full in SHORT_NAMES.items() if full == name), name).encode()
        return self._words.has(word) and any(self.data.find(word, *each) >= 0 for each in ranges)

    def mentioned_types(self, ranges: list[Span]) -> Iterator[tuple[v.Value, Span]]:
        return mentions.struct_types(self._reader, ranges)

    def _read_line(self, line: bytes, start: int, end: int) -> tuple[Sequence[Statement], int]:
        line_end = start + len(line)
        if len(line) > _LONGEST_SHAPE or line_end >= end:
            return self._read_statements(start, line_end, end)
        parts = _NAMES.split(line)
        shape, names = b"%".join(parts[::2]), parts[1::2]
        if template := self._templates.get(shape):
            return _fill(template, names, len(line)), line_end
        statements, stop = self._read_statements(start, line_end, end)
        if shape.strip() in (b"%", b"% ="):  # it may be a result here and an operand elsewhere
            return statements, max(stop, line_end + 1) if not statements else stop
        if stop <= line_end and (template := _template(statements, names, len(line))):
            self._templates[shape] = template
            charge(5 + len(shape) // 50)
        return statements, stop

    def _read_statements(self, start: int, line_end: int, end: int) -> tuple[list[Statement], int]:
        data, position = self.data, start
        statements: list[Statement] = []
        while position < line_end and (token := _TOKEN.search(data, position, line_end)):
            text, at, position = token[0], token.start(), token.end()
            if op := _op_pattern().match(data, at, end):
                with suppress(Unreadable, LimitError):
                    statements.append(self._op(op, start, end))
                    position = start + statements[-1].end
            elif text == b'"':
                position = scanning.string_end(data, at)
            elif text == b"//" and scanning.is_comment(data, at, start):
                break
            elif text == b"}" and statements and statements[-1].name == OPEN:
                statements.pop()  # a dictionary, or a region that holds nothing of interest
            elif text in (b"{", b"}"):
                statements.append(Statement(OPEN if text == b"{" else CLOSE))
            elif text.startswith(b"^"):
                statement, position = self._block(text, start, at, end)
                statements.append(statement)
        return statements, max(position, line_end) if position <= line_end else position

    def _op(self, head: re.Match[bytes], line_start: int, end: int) -> Statement:
        name = head[4].decode()
        name = SHORT_NAMES.get(name, name)
        text = OpText(self.data, head.end(), end, OPS[name])
        if head[3]:
            text.read_generic()
        else:
            text.read_custom()
        return Statement(
            name,
            values_in(self.data, *head.span(1)) if head[1] else (),
            text.operands,
            text.symbol and symbol_name(text.symbol),
            text.signature,
            head.start(2) - line_start,
            text.position - line_start,
        )

    def _block(self, name: bytes, line_start: int, at: int, end: int) -> tuple[Statement, int]:
        """A label starts its line or its region. Any other block name is a successor."""
        data, position = self.data, at + len(name)
        before = data[max(line_start, at - 200) : at].rstrip()
        arguments: list[bytes] = []
        if not before or before.endswith(b"{"):
            following = scanning.skip_trivia(data, position)
            if data.startswith(b"(", following):
                with suppress(LimitError):
                    position = scanning.brackets_end(data, following, end)[0]
                arguments = values_in(data, following, position)
            if _LABEL_END.match(data, position, end):
                return Statement(LABEL, (), arguments, name), position
        return Statement(BRANCH, (), [name]), at + len(name)


def _template(statements: list[Statement], names: list[bytes], length: int) -> _Template | None:
    """None unless it is plain which of the line's names each statement takes."""
    if all(each.name in (OPEN, CLOSE, BRANCH) for each in statements):
        return _Template(statements)
    op, *others = statements
    slots = {name: index for index, name in enumerate(names)}
    symbols = [index for index, name in enumerate(names) if _as_symbol(name) == op.symbol]
    if (
        op.name in (LABEL, OPEN, CLOSE, BRANCH, *GLOBALS)  # a global's text can decide its size
        or any(each.name not in (OPEN, CLOSE) for each in others)
        or sum(name[:1] == b"%" for name in names) != sum(name[:1] == b"%" for name in slots)
        or any(name not in slots for name in (*op.results, *op.operands))
        or (op.symbol is not None and len(symbols) != 1)
    ):
        return None
    results, operands = ([slots[name] for name in each] for each in (op.results, op.operands))
    # With its results' names taken out, the op starts at the same place on every such line.
    op = op._replace(start=op.start - sum(map(len, op.results)))
    return _Template(
        [op, *others], results, operands, symbols[0] if symbols else None, length, True
    )


def _as_symbol(name: bytes) -> bytes:
    return (
        name[1:] if name[:1] == b"@" else name[len(b'_name = "') : -1] if name[:1] == b"_" else b""
    )


def _fill(template: _Template, names: list[bytes], length: int) -> Sequence[Statement]:
    if not template.has_op:
        return template.statements
    op, *others = template.statements
    results = [names[index] for index in template.results]
    filled = Statement(
        op.name,
        results,
        [names[index] for index in template.operands],
        None if template.symbol is None else _as_symbol(names[template.symbol]),
        op.signature,
        op.start + sum(map(len, results)),
        op.end + length - template.length,
    )
    return filled, *others
