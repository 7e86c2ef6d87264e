"""Finds the ops of the table, the braces and the blocks that start on one line of MLIR."""

import re
from contextlib import suppress
from functools import cache

from dllint.base.limits import LimitError
from dllint.ir.mlir.grammar import VALUE, OpText, Unreadable, symbol_name, values_in
from dllint.ir.mlir.table import OPS, SHORT_NAMES
from dllint.ir.ops import BRANCH, CLOSE, LABEL, OPEN, Statement
from dllint.scan import scanning
from dllint.scan.scanning import TRIVIA

_TOKEN = re.compile(rb'[{}"]|//|\^[\w$.-]+|[#!@%]?[\w$.#-]+')
_LABEL_END = re.compile(rb"%s:" % TRIVIA)


@cache
def _op_pattern() -> re.Pattern[bytes]:
    names = b"|".join(re.escape(name.encode()) for name in (*OPS, *SHORT_NAMES))
    result = rb"%s(?:%s:%s\d+)?" % (VALUE, TRIVIA, TRIVIA)
    results = rb"%s(?:%s,%s%s){0,64}" % (result, TRIVIA, TRIVIA, result)
    return re.compile(rb'(?:(%s)%s=%s)?(("?)(%s)\3)(?![\w$.-])' % (results, TRIVIA, TRIVIA, names))


class LineText:
    """An op may run on past `line_end`, as far as `end`."""

    def __init__(self, data: bytes, start: int, line_end: int, end: int) -> None:
        self.data, self.start, self.end = data, start, end
        self.statements: list[Statement] = []
        self.is_complete = True  # false if an op or a label could not be read
        self.read_to = start
        while self.read_to < line_end and (token := _TOKEN.search(data, self.read_to, line_end)):
            self.read_to = token.end()
            self._read(token[0], token.start(), line_end)

    def _read(self, text: bytes, at: int, line_end: int) -> None:
        statements = self.statements
        if head := _op_pattern().match(self.data, at, self.end):
            try:
                statements.append(self._op(head))
            except (Unreadable, LimitError):
                self.is_complete, self.read_to = False, head.end()
        elif text == b'"':
            self.read_to = scanning.string_end(self.data, at)
        elif text == b"//" and scanning.is_comment(self.data, at, self.start):
            self.read_to = line_end
        elif text == b"}" and statements and statements[-1].name == OPEN:
            statements.pop()  # a dictionary, or a region that holds nothing of interest
        elif text in (b"{", b"}"):
            statements.append(Statement(OPEN if text == b"{" else CLOSE))
        elif text.startswith(b"^"):
            statements.append(self._block(text, at))

    def _op(self, head: re.Match[bytes]) -> Statement:
        name = SHORT_NAMES.get(head[4].decode(), head[4].decode())
        text = OpText(self.data, head.end(), self.end, OPS[name])
        if head[3]:
            text.read_generic()
        else:
            text.read_custom()
        self.read_to = text.position
        return Statement(
            name,
            values_in(self.data, *head.span(1)) if head[1] else (),
            text.operands,
            text.symbol and symbol_name(text.symbol),
            text.signature,
            head.start(2) - self.start,
            text.position - self.start,
        )

    def _block(self, name: bytes, at: int) -> Statement:
        """A label starts its line or its region. Any other block name is a successor."""
        data, position = self.data, self.read_to
        before = data[max(self.start, at - 200) : at].rstrip()
        if not before or before.endswith(b"{"):
            opening = scanning.skip_trivia(data, position)
            if data.startswith(b"(", opening):
                with suppress(LimitError):
                    position = scanning.brackets_end(data, opening, self.end)[0]
            if _LABEL_END.match(data, position, self.end):
                self.read_to = position
                return Statement(LABEL, (), values_in(data, opening, position), name)
            self.is_complete = False
        return Statement(BRANCH, symbol=name)
