"""Reads ops of any dialect, as far as their text tells for sure. This is what plugins see.

The rest of ir/ knows only the ops that have a row in a language's table.
"""

from collections import ChainMap
from contextlib import suppress

from dllint.base.limits import LimitError
from dllint.base.source import decode, encode
from dllint.ir.body import Body
from dllint.ir.mlir.grammar import MlirGrammar
from dllint.ir.mlir.parsers import CustomParser, GenericParser
from dllint.ir.mlir.table import FORMATS
from dllint.ir.names import FUNCTIONS
from dllint.ir.ops import Op, ValueName
from dllint.ir.templates import LABEL, RESULT, Signature, Template, UnreadableOp, filled
from dllint.syntax import values as v
from dllint.syntax.printing import show

_LONGEST_TEXT = 2**16  # An alias can double itself.
# The statement that defines each value which a region can use. For an argument, that is its
# function, its label, or the op whose region takes it.
_Definitions = ChainMap[ValueName, int]


class OpsByName:
    """The ops of one body. Types and attributes come as MLIR's text, and an unknown type as ""."""

    def __init__(self, body: Body) -> None:
        self._body, self._listing = body, body.listing
        self._ops: dict[int, Op] = {}
        self._definitions: dict[range, list[_Definitions]] = {}

    def ops(self, *names: str) -> list[Op]:
        """Return the ops of these names in source order, or all ops if no name is given."""
        return [*map(self.completed, self._body.all_ops(*names or self._body.op_names))]

    def completed(self, op: Op) -> Op:
        """Return the same op, with what its text tells even if it has no row."""
        if op.signature.is_inline:
            return op
        if op.position not in self._ops:
            op = self._ops[op.position] = Op(self._listing, op.position)
            if self._lacks_row(op) and op.name != LABEL:
                op.signature = _signature(self._listing.whole(op.position)[0], op)
        return self._ops[op.position]

    def _lacks_row(self, op: Op) -> bool:
        return isinstance(self._listing.reader.grammar, MlirGrammar) and op.name not in FORMATS

    def attribute(self, op: Op, name: str) -> str | None:
        """Return the text of an attribute's value, past any alias."""
        value = op.attribute(name)
        return _text(op, value, op.signature.attributes.get(name, b"")) if value else None

    def result_types(self, op: Op) -> list[str]:
        """Return a type for each of an op's results."""
        return _texts(op, op.result_types, op.signature.result_types) or [""] * len(op.results)

    def operand_types(self, op: Op) -> list[str]:
        """Return a type for each operand. If the op states none, its definition may."""
        types = _texts(op, op.operand_types, op.signature.operand_types)
        if types or not self._lacks_row(op):
            return types
        return [self._type_of(name, op) for name in op.operands if isinstance(name, bytes)]

    def home(self, value: ValueName, user: Op) -> Op | None:
        """Return what defines a value: its op or, for an argument, the owner of its block."""
        function = self._body.function_of(user)
        whole = range(len(self._listing.outlines))
        statements = range(function.op.position, function.statements.stop) if function else whole
        if statements not in self._definitions:
            self._definitions[statements] = self._find_definitions(statements)
        in_scope = self._definitions[statements][user.position - statements.start]
        position = in_scope.get(value.partition(b"#")[0])
        return None if position is None else self.completed(Op(self._listing, position))

    def defining_op(self, operand: ValueName | Op | None, user: Op) -> Op | None:
        """Return the op whose result an operand is. An argument has none."""
        if not isinstance(operand, bytes):
            return operand
        home = self.home(operand, user)
        return home if home and operand.partition(b"#")[0] in home.results else None

    def function_around(self, op: Op) -> Op | None:
        """Return the op of the function that holds an op."""
        function = self._body.function_of(op)
        return self.completed(function.op) if function and function.op != op else None

    def _type_of(self, value: ValueName, user: Op) -> str:
        """Return the type that a value's definition gives it, or "" if that does not tell."""
        if (home := self.home(value, user)) is None:
            return ""
        has_arguments = home.name in (LABEL, *FUNCTIONS)
        names = home.operands if has_arguments else home.results
        types = self.operand_types(home) if has_arguments else self.result_types(home)
        return types[names.index(value)] if len(names) == len(types) and value in names else ""

    def _find_definitions(self, statements: range) -> list[_Definitions]:
        """Return, for each statement, the values that are in scope there."""
        found, region = [], _Definitions()
        for position, template, names in self._listing.outlined(statements):
            if template.closes:
                region = region.parents
            found.append(region)
            for slot in (
                template.slots_after(b"%") if template.name == LABEL else template.result_slots
            ):
                region.maps[0][names[slot]] = position
            if template.opens:  # In a custom form, a name before a region may be its argument.
                is_generic = template.tokens[template.first][:1] == b'"'
                slots = () if is_generic else template.use_slots
                region = region.new_child({names[slot]: position for slot in slots})
        return found


def _signature(template: Template, op: Op) -> Signature:
    """Read an op that has no row. None of its attributes has a meaning of its own here."""
    grammar, signature = template.grammar, Signature(op.name)
    signature.results = template.result_slots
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
    except (UnreadableOp, LimitError):
        return Signature(op.name)
    signature.attributes = {
        decode(filled(encode(name), op.names)): text for name, text in signature.attributes.items()
    }
    return signature


def _read_custom(
    template: Template, tokens: list[bytes], signature: Signature, has_regions: bool
) -> None:
    """Fill in what an unknown custom form tells.

    Types count only as `(inputs) -> results`, or as the lone type of an op with one result and no
    operand. Any other type after the colon could be that of anything.
    """
    grammar = template.grammar
    tokens = tokens[: tokens.index(b"loc")] if b"loc" in tokens[-2:-1] else tokens
    CustomParser(grammar, tokens, signature).unknown()
    for token in tokens:
        if token[:1] == b"<" and token[1:].lstrip()[:1] == b"{":
            GenericParser(grammar, [token], signature).properties()
    if not has_regions:  # else its names may be the regions' arguments
        signature.operands = [*template.use_slots]
    if b":" in tokens and (colon := len(tokens) - tokens[::-1].index(b":")) < len(tokens):
        typed = Signature(signature.name)
        parser = CustomParser(grammar, tokens[colon:], typed)
        with suppress(UnreadableOp):
            is_listed = b":" in template.tokens[: template.first]  # as `%pair:2 =` is
            has_one_value = len(signature.results) == 1 and not (template.use_slots or is_listed)
            if has_one_value and not parser.opens(b"("):
                if parser.type(RESULT) and not parser.peek():
                    signature.result_types = typed.result_types
            elif parser.opens(b"(") and parser.call_type() and not parser.peek():
                has_all_results = is_listed or len(typed.result_types) == len(signature.results)
                if has_all_results and len(typed.operand_types) == len(signature.operands):
                    signature.operand_types = typed.operand_types
                    signature.result_types = typed.result_types


def _texts(op: Op, types: list[v.Value], written: list[bytes]) -> list[str]:
    written = written if len(written) == len(types) else [b""] * len(types)
    return [_text(op, *pair) for pair in zip(types, written, strict=True)]


def _text(op: Op, value: v.Value, written: bytes) -> str:
    """Return a value as MLIR would print it, or as it is written if dllint cannot parse it."""
    return show(value, _LONGEST_TEXT) if value.is_whole else decode(filled(written, op.names))
