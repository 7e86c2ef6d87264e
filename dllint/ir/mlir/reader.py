"""Lists the statements of an MLIR body.

A line's shape is its text less the names of values. Real output has few shapes, so the names are
cut out of many lines at once, and each shape is read once.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, count
from operator import itemgetter

from dllint.base.cache import charge, memoised
from dllint.base.source import Span
from dllint.ir.mlir import mentions
from dllint.ir.mlir.statements import LineText
from dllint.ir.mlir.table import GLOBALS, SHORT_NAMES
from dllint.ir.ops import BRANCH, LABEL, Form, Line, Listing, OpReader, Statement
from dllint.scan.prefilter import WordSearch
from dllint.syntax import values as v
from dllint.syntax.reader import Reader

_VALUES = re.compile(rb"(%[\w$.#-]*)")
# What else tells the lines of one op apart: the symbol that it names, and its location.
_SYMBOL = re.compile(rb'(@|_name = ")([\w$.-]+)')
_LOCATION = re.compile(rb" loc\(#loc\d*\)(?=\s*\Z)")
_ANY_SYMBOL = b"symbol"
_LONGEST_SHAPE = 2**16
_BETWEEN_LINES = b"\n\0\n"  # no line holds it, since a line break only ever ends one
# Lines of control flow, of which there are too many shapes to read each in full.
_PLAIN_LABEL = re.compile(rb"\s*(\^[\w$.-]+):\s*(?://.*)?", re.S)
_PLAIN_BRANCH = re.compile(rb'\s*(?:llvm|cf)\.(?:cond_)?br [^"{}/]*')

# A shape's forms and its number of names. No forms if its lines must be read where they stand.
_Shape = tuple[Sequence[Form] | None, int]


class _Shapes(dict[bytes, _Shape]):
    def __missing__(self, shape: bytes) -> _Shape:
        if len(shape) > _LONGEST_SHAPE:
            return None, shape.count(b"%")
        charge(3 + len(shape) // 50)
        self[shape] = found = self._forms(shape), shape.count(b"%")
        return found

    def _forms(self, shape: bytes) -> Sequence[Form] | None:
        if (shorter := _LOCATION.sub(b"", shape)) != shape:
            return self[shorter][0]
        if label := _PLAIN_LABEL.fullmatch(shape):
            return [Form(Statement(LABEL, symbol=label[1]), (), ())]
        if _PLAIN_BRANCH.fullmatch(shape) and shape.count(b".") == shape.count(b"!llvm.") + 1:
            targets = re.findall(rb"\^[\w$.-]+", shape)
            return [Form(Statement(BRANCH, symbol=target), (), ()) for target in targets]
        symbol = _SYMBOL.search(shape)
        if symbol is None or symbol[2] == _ANY_SYMBOL:
            return _read_shape(shape)
        forms, _ = self[shape[: symbol.start(2)] + _ANY_SYMBOL + shape[symbol.end(2) :]]
        if forms and (forms[0].symbol != _ANY_SYMBOL or any(each.end for each in forms[1:])):
            return _read_shape(shape)
        if not forms:
            return forms
        return [forms[0].with_symbol(symbol[2]), *forms[1:]]


@memoised
def _shapes() -> _Shapes:
    return _Shapes()


def _read_shape(shape: bytes) -> list[Form] | None:
    """Reads it with its values numbered in order."""
    numbers = count()
    text = re.sub(rb"%", lambda _: b"%%%d" % next(numbers), shape)
    line = LineText(text, 0, len(text), len(text))
    depends_on_more = any(
        each.name in GLOBALS or b"%" in (each.symbol or b"") for each in line.statements
    )
    may_be_results = re.search(rb"%[\s,:\d]*(?:=\s*)?(?://.*\s*)?\Z", shape)
    if depends_on_more or may_be_results or not line.is_complete:
        return None
    return [_form(statement, text) for statement in line.statements]


def _form(statement: Statement, text: bytes) -> Form:
    results, operands = ([int(name[1:]) for name in names] for names in statement[1:3])
    form = Form(statement, results, operands)
    if statement.end:
        before_start, before_end = (_VALUES.findall(text, 0, at) for at in (form.start, form.end))
        form.start -= sum(map(len, before_start))
        form.end -= sum(map(len, before_end))
        form.shifted = len(before_start), len(before_end)
    return form


class MlirReader(OpReader):
    def __init__(self, words: WordSearch, reader: Reader) -> None:
        super().__init__(words.data)
        self._words, self._reader = words, reader

    def parse(self, text: bytes) -> v.Value:
        return self._reader.peek(text) if text else v.UNREADABLE

    def may_have(self, name: str, ranges: list[Span]) -> bool:
        word = next((short for short, full in SHORT_NAMES.items() if full == name), name).encode()
        dialect = word.partition(b".")[0]  # most are absent, and one pass tells that for all ops
        if not self._words.has(dialect) or not self._words.has(word):
            return False
        return any(self.data.find(word, *each) >= 0 for each in ranges)

    def mentioned_types(
        self, ranges: list[Span], listed: Callable[[], Listing]
    ) -> Iterator[tuple[v.Value, Span]]:
        return mentions.struct_types(self._reader, ranges)

    def _list_window(self, window: Span, end: int, listing: Listing) -> int:
        lines = self.data[window.start : window.end].splitlines(keepends=True)
        known = self._look_up(lines, listing)
        starts = [*accumulate(map(len, lines), initial=window.start)]
        add_form, add_start = listing.forms.append, listing.line_starts.append
        add_first_name, read_to = listing.first_names.append, window.start
        for (forms, first_name), start, line_end in zip(known, starts, starts[1:], strict=False):
            if forms is None or start < read_to:
                read_to = self._read_in_place(max(start, read_to), line_end, end, listing)
            else:
                for form in forms:
                    add_form(form)
                    add_start(start)
                    add_first_name(first_name)
        return read_to

    @staticmethod
    def _look_up(lines: list[bytes], listing: Listing) -> Iterator[_Shape]:
        """Each line's forms, and where its names start. Equal lines share their names."""
        distinct = dict.fromkeys(lines)
        parts = _VALUES.split(_BETWEEN_LINES.join(distinct))
        shapes = [*map(_shapes().__getitem__, b"%".join(parts[::2]).split(_BETWEEN_LINES))]
        first_names = accumulate(map(itemgetter(1), shapes), initial=len(listing.names))
        listing.names += parts[1::2]
        known = dict(
            zip(distinct, zip(map(itemgetter(0), shapes), first_names, strict=False), strict=True)
        )
        return map(known.__getitem__, lines)

    def _read_in_place(self, start: int, line_end: int, end: int, listing: Listing) -> int:
        line = LineText(self.data, start, line_end, end)
        listing.add(Line.of(line.statements), start)
        return line.read_to
