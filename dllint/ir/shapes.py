"""Statements that differ only in their digits. Real code has a few thousand such shapes.

No pattern of a grammar tells one digit from another, so the statements of one shape have their
slots at the same offsets. Only the shape is searched, and each statement is cut at those.
"""

from functools import cached_property
from struct import Struct

from dllint.base.cache import charge
from dllint.ir.templates import Grammar, Statement, Template

ZEROS = bytes.maketrans(b"123456789", b"000000000")


class _Variants(dict[tuple[bytes, ...], Template]):
    """The templates of one outline, by their parts that have digits."""

    def __init__(self, outline: Template, parts: list[bytes]) -> None:
        super().__init__({(): outline})
        self.outline, self._parts = outline, parts

    @cached_property
    def format(self) -> str:
        """The format of a `Struct` that unpacks the parts with digits, given each part's length."""
        is_kept = (index % 4 < 2 and b"0" in part for index, part in enumerate(self._parts))
        return "".join("%ds" if kept else "%dx" for kept in is_kept)


class Shape:
    """All the statements whose texts are the same but for their digits."""

    def __init__(self, parts: list[bytes], variants: _Variants) -> None:
        """`parts` is its text as `Grammar.slots` splits it."""
        self.outline = variants.outline  # a template whose digits are all zeros
        self._lengths, self._variants = (*map(len, parts),), variants

    @cached_property
    def names(self) -> Struct:
        """The `Struct` that unpacks the texts of a statement's slots."""
        return Struct(("%dx%dx%ds%dx" * (len(self._lengths) // 4) + "%dx") % self._lengths)

    @cached_property
    def _digits(self) -> Struct:
        return Struct(self._variants.format % self._lengths)

    def template(self, data: bytes, start: int) -> Template:
        """Return the template of the statement that starts at an offset and has this shape."""
        digits = self._digits.unpack_from(data, start)
        if digits not in self._variants:
            text = data[start : start + self._digits.size]
            self._variants[digits] = self.outline.grammar.template(text)
            charge(8)
        return self._variants[digits]

    def statement(self, data: bytes, start: int) -> Statement:
        return self.template(data, start), self.names.unpack_from(data, start)


class Shapes(dict[bytes, Shape]):
    """The shapes by their texts, with each digit a zero. Files and dumps share most of them."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._outlines: dict[tuple[object, ...], _Variants] = {}

    def __missing__(self, text: bytes) -> Shape:
        parts = self._grammar.slots.split(text)
        key = *parts[::4], *parts[1::4], *map(bool, parts[2::4] + parts[3::4])
        if (variants := self._outlines.get(key)) is None:
            variants = self._outlines[key] = _Variants(self._grammar.template(text), parts)
            charge(10)
        charge(3 + len(text) // 150)
        shape = self[text] = Shape(parts, variants)
        return shape

    def of(self, text: bytes) -> Shape:
        return self[text.translate(ZEROS)]
