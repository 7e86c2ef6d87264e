"""Ops as records, the same from MLIR's custom form, its generic form and LLVM IR.

Names and attributes are those of the generic form: an .ll `load` is an `llvm.load` whose `align` is
its `alignment`. Each part is worked out only when it is asked for.
"""

import re
from collections.abc import Sequence

from dllint.base.arithmetic import as_signed
from dllint.base.literals import string_text
from dllint.base.source import Span, decode, encode
from dllint.base.wording import clip
from dllint.ir.implied_types import with_implied_types
from dllint.ir.listing import Listing
from dllint.ir.templates import Operand, Signature, filled
from dllint.syntax import values as v

_INTEGER = re.compile(rb"(-?(?:0x[\dA-Fa-f]{1,32}|\d{1,40}))(?: : (?:[su]?i(\d{1,4})|index))?")
_BOOLEANS = {b"false": 0, b"true": 1}
_LONGEST_SPAN = 140  # an op's types can run on for pages


class Op:
    """One that `is_read` is false of has only its name and its place."""

    __slots__ = ("is_read", "listing", "names", "position", "signature")

    def __init__(self, listing: Listing, position: int, constant: Signature | None = None) -> None:
        """`constant` is one that the op at this position has in place of an operand."""
        template, self.names = listing.statement(position) if constant else listing.whole(position)
        signature = constant or template.signature
        self.listing, self.position, self.is_read = listing, position, signature is not None
        self.signature = signature or Signature(template.name)

    @property
    def name(self) -> str:
        return self.signature.name

    @property
    def span(self) -> Span:
        """From its name on."""
        (start, end), reader = self.listing.span(self.position), self.listing.reader
        spans = reader.grammar.token_spans(reader.data, start, min(end, start + 2**16))
        spans = spans[self.listing.outlines[self.position].first :] or [Span(start, end)]
        texts = [reader.data[slice(*each)] for each in spans]
        last = max(reader.grammar.own_length(self.name, texts), 1) - 1
        return Span(spans[0].start, min(spans[last].end, spans[0].start + _LONGEST_SPAN))

    @property
    def results(self) -> list[bytes]:
        """Their names, without the `%`."""
        return [self.names[slot] for slot in self.signature.results]

    @property
    def operands(self) -> "list[bytes | Op | None]":
        """Each is a name, a constant in LLVM IR, or None for a value of any other kind."""
        return [self._operand(each) for each in self.signature.operands]

    def _operand(self, operand: Operand) -> "bytes | Op | None":
        if isinstance(operand, Signature):
            return Op(self.listing, self.position, operand)
        return None if operand is None else self.names[operand]

    @property
    def symbol(self) -> str | None:
        """The parts of `@a::@b` are joined by `::`."""
        text = self.signature.symbol
        return None if text is None else symbol_text(filled(text, self.names))

    @property
    def label(self) -> str:
        """Its symbol, for messages."""
        return clip("@" + (self.symbol or "").replace("::", "::@"))

    @property
    def has_body(self) -> bool:
        """Of a function; of a global, whether it has a value."""
        last = self.listing.region_ends.get(self.position, 0)
        return self.signature.has_body or last > self.position + 1

    @property
    def operand_types(self) -> list[v.Value]:
        """One that no form could tell is `UNREADABLE`."""
        return self._types()[0]

    @property
    def result_types(self) -> list[v.Value]:
        return self._types()[1]

    def type(self, operand: int) -> v.Value:
        types = self.operand_types
        return types[operand] if operand < len(types) else v.UNREADABLE

    @property
    def result_type(self) -> v.Value:
        """Of the one result, else `UNREADABLE`."""
        types = self.result_types
        return types[0] if len(types) == 1 else v.UNREADABLE

    def _types(self) -> tuple[list[v.Value], list[v.Value]]:
        operands, results = with_implied_types(self.signature, *self._written_types())
        return [*map(_opaque, operands)], [*map(_opaque, results)]

    def unparsed_type(self) -> str | None:
        """The start of the first of its types that has a fault."""
        signature, names = self.signature, ("elem_type", "global_type", "type")
        stated = [signature.attributes.get(name, b"") for name in names]
        texts = [*filter(None, (*signature.operand_types, *signature.result_types, *stated))]
        faulty = (
            text
            for text, type_ in zip(texts, self._parsed(texts), strict=True)
            if not type_.is_whole
        )
        return next((clip(decode(filled(text, self.names)), 60) for text in faulty), None)

    def _written_types(self) -> tuple[list[v.Value], list[v.Value]]:
        signature = self.signature
        return self._parsed(signature.operand_types), self._parsed(signature.result_types)

    def _parsed(self, texts: Sequence[bytes]) -> list[v.Value]:
        parse = self.listing.reader.parse
        return [parse(filled(text, self.names)) if text else v.UNREADABLE for text in texts]

    def attribute(self, name: str, argument: int | None = None) -> v.Value | None:
        """One of the op's own attributes, or of one of its arguments."""
        text = self.attribute_text(name, argument)
        if text is None:
            return self._implied_attribute(name) if argument is None else None
        if literal := _INTEGER.fullmatch(text):  # spares most files the parser
            type_ = v.INDEX if text.endswith(b"x") else v.signless(int(literal[2] or 64))
            return v.IntegerAttr(_number(literal), type_)
        if text in _BOOLEANS:
            return v.IntegerAttr(_BOOLEANS[text], v.I1)
        if text[:1] == text[-1:] == b'"':
            return v.string(string_text(text))
        return self.listing.reader.parse(text) if text else v.UNIT

    def integer(self, name: str, argument: int | None = None) -> int | None:
        text = self.attribute_text(name, argument)
        if literal := text and _INTEGER.fullmatch(text):
            return _number(literal)
        if text is None or text[:1] not in b"#tf":
            return None  # it may be a constant of megabytes
        value = self.attribute(name, argument)
        return value.number if isinstance(value, v.IntegerAttr) else None

    def attribute_text(self, name: str, argument: int | None = None) -> bytes | None:
        attributes, arguments = self.signature.attributes, self.signature.arguments
        if argument is not None:
            attributes = arguments[argument] if argument < len(arguments) else {}
        text = attributes.get(name)
        return None if text is None else filled(text, self.names)

    def _implied_attribute(self, name: str) -> v.Value | None:
        """Typed pointers leave out the element type, and a string global its own."""
        if name == "elem_type" and self.name in ("llvm.alloca", "llvm.getelementptr"):
            operands, results = self._written_types()
            pointer = next(iter(results if self.name == "llvm.alloca" else operands), None)
            return pointer.pointee if isinstance(pointer, v.PointerType) else None
        if name == "global_type" and (text := self.attribute_text("value")):
            length = len(encode(string_text(text)))
            return v.ArrayType(length, v.I8) if text[:1] == b'"' else None
        return None


def _number(literal: re.Match[bytes]) -> int:
    return as_signed(int(literal[1], 16 if b"x" in literal[1] else 10), int(literal[2] or 64))


def symbol_text(name: bytes) -> str:
    """Of a slot that holds a symbol, in which a quoted one has its escapes."""
    return string_text(b'"%s"' % name)


def _opaque(type_: v.Value) -> v.Value:
    if isinstance(type_, v.PointerType) and type_.pointee:
        return v.PointerType(type_.space, None)
    return type_


def defining(listing: Listing, names: tuple[str, ...], symbol: bytes) -> Op | None:
    """The op of one of these names that has a symbol. None if nested modules define it twice."""
    positions = dict.fromkeys(listing.mentioning(names).get(symbol, ()))
    ops = (Op(listing, position) for position in positions)
    found = [op for op in ops if filled(op.signature.symbol or b"", op.names) == symbol]
    return found[0] if len(found) == 1 else None
