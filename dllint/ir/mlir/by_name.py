"""Any op by its name, with all that its text tells for sure. Plugins ask for ops without a row."""

from collections import ChainMap
from contextlib import suppress
from functools import cached_property

from dllint.base.limits import LimitError
from dllint.base.source import decode, encode
from dllint.ir.listing import Listing
from dllint.ir.mlir.grammar import MlirGrammar
from dllint.ir.mlir.parsers import CustomParser, GenericParser
from dllint.ir.mlir.table import FORMATS
from dllint.ir.names import FUNCTIONS
from dllint.ir.ops import Op
from dllint.ir.templates import LABEL, Signature, Template, Unreadable, filled
from dllint.syntax import values as v
from dllint.syntax.printing import show

LONGEST_TEXT = 2**16  # an alias can double itself
# The statement that defines each value that a region can use. None where that is in doubt.
_Definitions = ChainMap[bytes, int | None]


class OpsByName:
    """Types and attributes are MLIR's text. A type that cannot be told is empty."""

    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self._ops: dict[int, Op] = {}

    def at(self, position: int) -> Op:
        if position not in self._ops:
            op = self._ops[position] = Op(self._listing, position)
            if self._lacks_row(op) and op.name != LABEL:
                op.signature = _signature(self._listing.whole(position)[0], op)
        return self._ops[position]

    def _lacks_row(self, op: Op) -> bool:
        return isinstance(self._listing.reader.grammar, MlirGrammar) and op.name not in FORMATS

    def attribute(self, op: Op, name: str) -> str | None:
        value = op.attribute(name)
        return _text(op, value, op.signature.attributes.get(name, b"")) if value else None

    def result_types(self, op: Op) -> list[str]:
        return _texts(op, op.result_types, op.signature.result_types) or [""] * len(op.results)

    def operand_types(self, op: Op) -> list[str]:
        types = _texts(op, op.operand_types, op.signature.operand_types)
        if types or not self._lacks_row(op):
            return types
        return [self._type_of(each, op.position) for each in op.operands if isinstance(each, bytes)]

    def _type_of(self, value: bytes, used_at: int) -> str:
        if (position := self._definitions[used_at].get(value)) is None:
            return ""
        op = self.at(position)
        has_arguments = op.name in (LABEL, *FUNCTIONS)
        names = op.operands if has_arguments else op.results
        types = self.operand_types(op) if has_arguments else self.result_types(op)
        return types[names.index(value)] if len(names) == len(types) and value in names else ""

    @cached_property
    def _definitions(self) -> list[_Definitions]:
        """For each statement."""
        found, region = [], _Definitions()
        for position, template, names in self._listing.outlined(range(len(self._listing.outlines))):
            if template.closes:
                region = region.parents
            found.append(region)
            values = [names[slot] for slot in template.slots_after(b"%")]
            defined = values if template.name == LABEL else values[: len(_results(template))]
            region.update(dict.fromkeys(defined, position))
            if template.opens and template.name in FUNCTIONS:
                region = region.new_child(dict.fromkeys(values, position))
            elif template.opens:  # a custom form may define the names before its region anew
                is_generic = template.tokens[template.first][:1] == b'"'
                region = region.new_child(dict.fromkeys(() if is_generic else values))
        return found


def _signature(template: Template, op: Op) -> Signature:
    """No attribute has a meaning of its own here, as it may have for an op with a row."""
    grammar, signature = template.grammar, Signature(op.name)
    signature.results = _results(template)
    rest = grammar.tokens_of(b" ".join(template.tokens[template.first + 1 :]))
    try:
        if template.tokens[template.first][:1] == b'"':
            parser = GenericParser(grammar, rest, signature)
            parser.follow("$operands:( { $group:[ } { $properties } { $group:( } { $attributes }")
            parser.follow(": $call_type")
            if symbol := signature.attributes.get("sym_name"):
                signature.symbol = symbol.strip(b'"')
        else:
            _read_custom(template, rest, signature, op.listing.outlines[op.position].opens)
    except (Unreadable, LimitError):
        return Signature(op.name)
    signature.attributes = {
        decode(filled(encode(name), op.names)): text for name, text in signature.attributes.items()
    }
    return signature


def _results(template: Template) -> list[int]:
    count = sum(token[:1] == b"%" for token in template.tokens[: template.first])
    return template.slots_after(b"%")[:count]


def _read_custom(
    template: Template, tokens: list[bytes], signature: Signature, has_regions: bool
) -> None:
    """A lone type after the colon may be that of anything. Only `(inputs) -> results` tells."""
    grammar = template.grammar
    tokens = tokens[: tokens.index(b"loc")] if b"loc" in tokens[-2:-1] else tokens
    CustomParser(grammar, tokens, signature).unknown()
    for token in tokens:
        if token[:1] == b"<" and token[1:].lstrip()[:1] == b"{":
            GenericParser(grammar, [token], signature).properties()
    if not has_regions:  # else its names may be the regions' arguments
        signature.operands = [*template.slots_after(b"%")[len(signature.results) :]]
    if b":" in tokens and (colon := len(tokens) - tokens[::-1].index(b":")) < len(tokens):
        typed = Signature(signature.name)
        parser = CustomParser(grammar, tokens[colon:], typed)
        with suppress(Unreadable):
            if parser.opens(b"(") and parser.call_type() and not parser.peek():
                is_listed = b":" in template.tokens[: template.first]  # as `%pair:2 =` is
                if len(typed.operand_types) == len(signature.operands) and (
                    is_listed or len(typed.result_types) == len(signature.results)
                ):
                    signature.operand_types = typed.operand_types
                    signature.result_types = typed.result_types


def _texts(op: Op, types: list[v.Value], written: list[bytes]) -> list[str]:
    written = written if len(written) == len(types) else [b""] * len(types)
    return [_text(op, *each) for each in zip(types, written, strict=True)]


def _text(op: Op, value: v.Value, written: bytes) -> str:
    """Past its aliases, and spaced as MLIR prints it, unless dllint cannot parse it."""
    return show(value, LONGEST_TEXT) if value.is_whole else decode(filled(written, op.names))
