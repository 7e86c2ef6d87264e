"""Statements that differ only in their digits. Real code has a few thousand such shapes.

No pattern of a grammar tells one digit from another, so the statements of one shape have their
slots at the same offsets. Only the shape is searched, and each statement is cut at those.
"""

from functools import cached_property
from struct import Struct

from dllint.base.cache import charge
from dllint.ir.templates import Grammar, Statement, Template

ZEROS = bytes.maketrans(b"123456789", b"000000000")
# The templates of one outline, by their pieces that have digits.
_Variants = dict[tuple[bytes, ...], Template]


class Shape:
    def __init__(self, parts: list[bytes], outline: Template, variants: _Variants) -> None:
        """`parts` is its text as `Grammar.slots` splits it."""
        self.outline = outline  # a template whose digits are zeros, so that it has no signature
        self._parts, self._variants = parts, variants

    @cached_property
    def names(self) -> Struct:
        """Unpacks the texts of a statement's slots."""
        parts = self._parts
        return Struct("%dx%dx%ds%dx" * (len(parts) // 4) % (*map(len, parts[:-1]),))

    @cached_property
    def _digits(self) -> Struct:
        formats = (
            f"{len(part)}{'s' if index % 4 < 2 and b'0' in part else 'x'}"
            for index, part in enumerate(self._parts)
        )
        return Struct("".join(formats))

    def template(self, data: bytes, start: int) -> Template:
        """Of the statement of this shape that starts there."""
        digits = self._digits.unpack_from(data, start)
        if digits not in self._variants:
            text = data[start : start + self._digits.size]
            self._variants[digits] = self.outline.grammar.template(text)
            charge(8)
        return self._variants[digits]

    def statement(self, data: bytes, start: int) -> Statement:
        return self.template(data, start), self.names.unpack_from(data, start)


class Shapes(dict[bytes, Shape]):
    """By their texts, with each digit a zero. Files, dumps and edits share most of them."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._outlines: dict[tuple[object, ...], tuple[Template, _Variants]] = {}

    def __missing__(self, text: bytes) -> Shape:
        parts = self._grammar.slots.split(text)
        key = *parts[::4], *parts[1::4], *map(bool, parts[2::4] + parts[3::4])
        if key not in self._outlines:
            outline = self._grammar.template(text)
            self._outlines[key] = outline, {(): outline}
            charge(8)
        charge(3 + len(text) // 150)
        shape = self[text] = Shape(parts, *self._outlines[key])
        return shape

    def of(self, text: bytes) -> Shape:
        return self[text.translate(ZEROS)]
