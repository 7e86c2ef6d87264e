"""Tells the dumps in a compiler's log from its messages, and from the output that `2>&1` adds."""

import re
from itertools import pairwise

from dllint.base.source import Span, text_start
from dllint.inputs.dumps import Dump
from dllint.inputs.run_lines import DEFAULT_MARKER
from dllint.syntax.word_search import WordSearch

_SEVERITIES = (b": error: ", b": warning: ", b": remark: ", b": note: ")
_DIAGNOSTIC = rb'(?!\s|//|;)(?:[^\n"]*:\d+|loc\([^\n]*\))(?:%s)' % b"|".join(_SEVERITIES)
# With the op that it prints, and the line that it quotes above a caret.
_WHOLE_DIAGNOSTIC = (
    rb"(?m)^%s(?:.*current operation: *\r?\n(?:[#!].*\n)*)?.*(?>(?:\n[ \t^}].*)*)"
    rb"(?:\n.*\n[ \t~]*\^[ ~]*\r?$)?" % _DIAGNOSTIC
)
_FIRST_CODE = rb"\n[^#!/\s]"
# The printer indents what is inside an op, and leaves an empty line after it.
_END_OF_OP = rb"\n[^\s/](?>[^\r\n]*\S|)(?<!\{)(?: *\r?\n){2,}(?=[^\s/}])"
_MODULE = rb'(?m)^(?:[#!].*\n)*(?:module\b|"builtin\.module").*\n?'


def without_diagnostics(words: WordSearch) -> WordSearch:
    """Return a log with its diagnostics blanked, so that all else keeps its offset."""
    if not any(map(words.has, _SEVERITIES)):
        return words
    blanked, count = re.subn(_WHOLE_DIAGNOSTIC, lambda match: b" " * len(match[0]), words.data)
    return WordSearch(blanked) if count else words


class Log:
    """The parts of a log of dumps. Each is known by its start, and runs to the next."""

    def __init__(self, data: bytes, dumps: dict[int, Dump]) -> None:
        self._data, self.dumps = data, dumps
        self.messages: set[int] = set()  # they quote pieces of IR, which must not be checked
        self.outputs: set[int] = set()
        if not dumps:
            return
        starts = [*dumps, len(data)]
        if found := re.compile(b"(?m)^" + _DIAGNOSTIC).search(data, text_start(data), starts[0]):
            self.messages.add(found.start())
        for start, end in pairwise(starts):
            if dumps[start].is_mlir:
                self._add_messages_after(start, end)
        self._add_output(starts[-2])

    def _add_messages_after(self, start: int, end: int) -> None:
        first = re.compile(_FIRST_CODE).search(self._data, start, end)
        if first and (last := re.compile(_END_OF_OP).search(self._data, first.start(), end)):
            self.messages.add(last.end())

    def _add_output(self, last_start: int) -> None:
        """Find the tool's own output after the last dump, and treat it as one more dump."""
        last = self.dumps[last_start]
        find = self._mlir_output if last.is_mlir else self._llvm_output
        if (start := find(last_start)) is None:
            return
        self.outputs.add(start)
        self.messages.discard(start)
        if self._data.find(b"\n" + DEFAULT_MARKER, start) < 0:  # else it is of several inputs
            self.dumps[start] = Dump(Span(0, 0), b"", last.leader, last.next_pass or last.last_pass)
            if last.is_mlir:
                self._add_messages_after(start - 1, len(self._data))

    def _mlir_output(self, last_start: int) -> int | None:
        """Return where the first module after the last dump starts that no diagnostic quotes."""
        data, after = self._data, max(self.messages, default=0)
        for module in re.compile(_MODULE).finditer(data, after) if after > last_start else ():
            line_above = data.rfind(b"\n", 0, module.start() - 1) + 1
            has_caret = re.compile(rb" *\^ *\r?\n").match(data, module.end())
            if not has_caret and not re.compile(_DIAGNOSTIC).match(data, line_above):
                return module.start()
        return None

    def _llvm_output(self, last_start: int) -> int | None:
        own_first_line = self._data.find(b"\n", last_start) + 1
        return self._data.find(b"\n; ModuleID", own_first_line or len(self._data)) + 1 or None
