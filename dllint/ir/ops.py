"""Ops as records, the same from MLIR's custom form, its generic form and LLVM IR.

Names and attributes are those of the generic form: an .ll `load` is an `llvm.load` whose `align` is
its `alignment`. Real output repeats itself, so a line is read once, and parsed only on demand.
"""

import re
from abc import ABC, abstractmethod
from array import array
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, count
from typing import NamedTuple, TypeVar

from dllint.base.arithmetic import as_signed
from dllint.base.source import Span, decode
from dllint.base.wording import clip
from dllint.scan.scanning import TRIVIA
from dllint.syntax import values as v

T = TypeVar("T")
# Statements that are no ops. A label's symbol is its name, and its operands are the block's
# arguments. A branch's symbol is a label that it may go to.
OPEN, CLOSE, LABEL, BRANCH = "{", "}", "label", "branch"
_INTEGER = re.compile(
    rb"(-?(?:0x[\dA-Fa-f]{1,32}|\d{1,40}))%s(?::%s(?:[su]?i(\d{1,4})|index))?" % (TRIVIA, TRIVIA)
)
_LONGEST_SPAN = 140  # an op's types can run on for pages
_WINDOW_BYTES = 2**21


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
    """An op, a brace, a label or a branch, as it is read."""

    name: str
    results: Sequence[bytes] = ()
    operands: Sequence[bytes] = ()  # a function's are its parameters
    symbol: bytes | None = None  # what it defines, calls or takes the address of
    signature: Signature = NO_SIGNATURE
    start: int = 0  # of its name, within the line
    end: int = 0


class Form:
    """A statement less the names of its values, which it refers to by their places in its line."""

    __slots__ = ("end", "name", "operands", "results", "shifted", "signature", "start", "symbol")

    def __init__(
        self, statement: Statement, results: Sequence[int], operands: Sequence[int]
    ) -> None:
        self.name, _, _, self.symbol, self.signature, self.start, self.end = statement
        self.results, self.operands = results, operands
        # How many of the line's names lie before the start and before the end, whose offsets
        # then leave out the lengths of those names.
        self.shifted = (0, 0)

    def with_symbol(self, symbol: bytes) -> "Form":
        end = self.end + len(symbol) - len(self.symbol or b"")
        statement = Statement(self.name, (), (), symbol, self.signature, self.start, end)
        form = Form(statement, self.results, self.operands)
        form.shifted = self.shifted
        return form


class Line(NamedTuple):
    forms: Sequence[Form]
    names: Sequence[bytes]

    @staticmethod
    def of(statements: Sequence[Statement]) -> "Line":
        forms, names = [], list[bytes]()
        for each in statements:
            first, middle = len(names), len(names) + len(each.results)
            names += (*each.results, *each.operands)
            forms.append(Form(each, range(first, middle), range(middle, len(names))))
        return Line(forms, names)


class Listing:
    """A body's statements in order. Flat lists, since a large body has a million."""

    def __init__(self, reader: "OpReader") -> None:
        self.reader = reader
        self.forms: list[Form] = []
        self.line_starts = array("q")
        self.first_names = array("q")  # where the names of each one's line start in `names`
        self.names: list[bytes] = []

    def add(self, line: Line, start: int) -> None:
        for form in line.forms:
            self.forms.append(form)
            self.line_starts.append(start)
            self.first_names.append(len(self.names))
        self.names += line.names

    @cached_property
    def distinct_forms(self) -> set[Form]:
        return set(self.forms)

    def positions_of(self, names: Container[str]) -> Iterator[int]:
        forms = {form for form in self.distinct_forms if form.name in names}
        return compress(count(), map(forms.__contains__, self.forms))

    def op(self, index: int) -> "Op":
        return Op(self.forms[index], index, self)


class Op(NamedTuple):
    form: Form
    position: int  # in the listing
    listing: Listing

    @property
    def name(self) -> str:
        return self.form.name

    @property
    def span(self) -> Span:
        line_start, form = self.listing.line_starts[self.position], self.form
        start, end = (
            line_start + offset + sum(map(len, self._names(range(number))))
            for offset, number in zip((form.start, form.end), form.shifted, strict=True)
        )
        return Span(start, min(end, start + _LONGEST_SPAN))

    def _names(self, places: Sequence[int]) -> list[bytes]:
        first = self.listing.first_names[self.position]
        return [self.listing.names[first + place] for place in places]

    @property
    def results(self) -> list[bytes]:
        return self._names(self.form.results)

    @property
    def operands(self) -> list[bytes]:
        return self._names(self.form.operands)

    @property
    def symbol(self) -> bytes | None:
        return self.form.symbol

    @property
    def label(self) -> str:
        """Its symbol, for messages."""
        return clip("@" + decode(self.symbol or b"").replace("::", "::@"))

    @property
    def keywords(self) -> set[str]:
        return self.form.signature.keywords

    @property
    def types(self) -> list[v.Value]:
        """Of the operands. One that the op does not spell out is `UNREADABLE`."""
        return [self.listing.reader.parse(text) for text in self.form.signature.types]

    def type(self, operand: int) -> v.Value:
        types = self.form.signature.types
        return self.listing.reader.parse(types[operand]) if operand < len(types) else v.UNREADABLE

    @property
    def result_type(self) -> v.Value:
        """Of the one result, else `UNREADABLE`."""
        types = self.form.signature.result_types
        return self.listing.reader.parse(types[0]) if len(types) == 1 else v.UNREADABLE

    def attribute(self, name: str, parameter: int | None = None) -> v.Value | None:
        """One of the op's own attributes, or of one of its arguments."""
        text = self._attributes(parameter).get(name)
        return None if text is None else self.listing.reader.parse(text)

    def integer(self, name: str, parameter: int | None = None) -> int | None:
        text = self._attributes(parameter).get(name)
        if text is None:
            return None
        if literal := _INTEGER.fullmatch(text):  # spares most files the parser
            number, width = int(literal[1], 16 if b"x" in literal[1] else 10), int(literal[2] or 64)
            return as_signed(number, width)
        value = self.listing.reader.parse(text) if text.startswith(b"#") else None
        return value.number if isinstance(value, v.IntegerAttr) else None

    def _attributes(self, parameter: int | None) -> Mapping[str, bytes]:
        signature = self.form.signature
        if parameter is None:
            return signature.attributes
        return signature.parameters[parameter] if parameter < len(signature.parameters) else {}


def by_symbol(definitions: Sequence[tuple[bytes | None, T]]) -> dict[bytes | None, T]:
    """One that nested modules define twice could be either, so it is left out."""
    counts = Counter(symbol for symbol, _ in definitions)
    return {symbol: each for symbol, each in definitions if symbol and counts[symbol] == 1}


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
    def mentioned_types(
        self, ranges: list[Span], listed: Callable[[], Listing]
    ) -> Iterator[tuple[v.Value, Span]]:
        """Types that may hold a struct, each at its first mention by any op, known or not.

        `listed` gives the body's listing, which not every reader needs.
        """

    @abstractmethod
    def _list_window(self, window: Span, end: int, listing: Listing) -> int:
        """Adds the statements that start in some whole lines. Returns how far it has read."""

    def list_statements(self, ranges: list[Span]) -> Listing:
        listing = Listing(self)
        for start, end in ranges:
            while start < end:
                window_end = self.data.find(b"\n", start + _WINDOW_BYTES, end) + 1 or end
                start = max(window_end, self._list_window(Span(start, window_end), end, listing))
        return listing
