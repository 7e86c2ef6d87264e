"""An op as a record that is the same from MLIR's custom form, its generic form and LLVM IR.

Names and attributes are those of the generic form: a `load` in an .ll file is an `llvm.load`, and
its `align` is the attribute `alignment`. Each part is worked out only when it is asked for.
"""

import re
from collections.abc import Hashable, Sequence

from dllint.base.arithmetic import as_signed
from dllint.base.literals import string_text
from dllint.base.source import Span, decode, encode
from dllint.base.wording import clip
from dllint.ir.implied_types import with_implied_types
from dllint.ir.listing import Listing
from dllint.ir.origins import Origin
from dllint.ir.templates import Names, Operand, Signature, filled, symbol_text
from dllint.syntax import values as v

# The name of an SSA value without its `%`. A use of one result of several is `pair#1`.
ValueName = bytes

# In place of the number of an argument, this asks for the attributes of the result.
RESULT = -1

_INTEGER = re.compile(rb"(-?(?:0x[\dA-Fa-f]{1,32}|\d{1,40}))(?: : (?:[su]?i(\d{1,4})|index))?")
_BOOLEANS = {b"false": 0, b"true": 1}
_LOCAL_LINKAGES = ("internal", "private")
_REPLACEABLE_LINKAGES = ("weak", "linkonce", "common", "extern_weak", "appending")


class Op:
    """One op of a body, or a constant that LLVM IR writes in place of an operand.

    Two objects for the same op are equal, and ops of one body sort in source order. An op that
    could not be parsed has `is_read` false, and tells only its name, its place and the values and
    symbols that it mentions.
    """

    __slots__ = ("is_read", "listing", "name", "names", "position", "signature")

    def __init__(
        self,
        listing: Listing,
        position: int,
        signature: Signature | None = None,
        names: Names | None = None,
    ) -> None:
        """Only ir/ makes ops. It passes the signature and the names if it has them at hand."""
        self.listing, self.position, self.is_read = listing, position, True
        if signature is None:
            template, names = listing.whole(position)
            self.is_read = template.signature is not None
            signature = template.signature or Signature(template.name)
        self.signature, self.name = signature, signature.name
        self.names = listing.statement(position)[1] if names is None else names

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Op)
            and self.position == other.position
            and self.listing is other.listing
            and self.signature.is_inline == other.signature.is_inline
            and (self.signature is other.signature or not self.signature.is_inline)
        )

    def __hash__(self) -> int:
        return self.position

    def __lt__(self, other: "Op") -> bool:
        return self.position < other.position

    def __repr__(self) -> str:
        return f"<Op {self.name} at byte {self.head.start}>"

    @property
    def form(self) -> Hashable:
        """A key under which to keep what was worked out from this op's types and attributes.

        Two ops of one file have equal forms only if their records differ in nothing but the
        names of values. Real code has few forms, and this is far cheaper than reading the types.
        """
        signature, names = self.signature, self.names
        slots = signature.form_slots
        return (signature, *[names[slot] for slot in slots]) if slots else signature

    # Its place.

    @property
    def span(self) -> Span:
        """The text that a finding marks: from the op's name on, without its body or location."""
        return self.listing.marked_span(self.position)

    @property
    def head(self) -> Span:
        """The text from the op's name to a comment or the end of the line.

        It is far cheaper than `span`, so it suits the many places that may never be shown.
        """
        return self.listing.head(self.position)

    @property
    def origin(self) -> Origin | None:
        """The places in the user's source that its `loc(...)` or `!dbg` names, if it has one."""
        return self.listing.origin(self.position)

    # Its values.

    @property
    def results(self) -> list[ValueName]:
        """The names of the values that it defines."""
        return [self.names[slot] for slot in self.signature.results]

    @property
    def result(self) -> ValueName | None:
        """The name of the first value that it defines, if there is one."""
        slots = self.signature.results
        return self.names[slots[0]] if slots else None

    @property
    def operands(self) -> "list[ValueName | Op | None]":
        """Its operands, or a function's parameters, each as `operand` returns it."""
        return [*map(self._operand, self.signature.operands)]

    def operand(self, number: int) -> "ValueName | Op | None":
        """Return an operand's name, or the op for an integer or an address written in place.

        Return None for any other constant of LLVM IR, and for an operand that the op lacks.
        """
        operands = self.signature.operands
        if number >= len(operands):
            return None
        operand = operands[number]
        return self.names[operand] if isinstance(operand, int) else self._operand(operand)

    def _operand(self, operand: Operand) -> "ValueName | Op | None":
        if isinstance(operand, Signature):
            return Op(self.listing, self.position, operand, self.names)
        return None if operand is None else self.names[operand]

    @property
    def operand_count(self) -> int:
        """The number of its operands."""
        return len(self.signature.operands)

    def constant(self, number: int) -> int | None:
        """Return an operand's value if it is a constant integer, in place or from another op."""
        operand = self.operand(number)
        if not isinstance(operand, bytes):
            return operand.integer("value") if operand else None
        position = self.listing.constant_named(operand, self.position)
        if position is None:
            return None
        known = self.listing.constant_values
        if position not in known:
            known[position] = Op(self.listing, position).integer("value")
        return known[position]

    @property
    def indices(self) -> list[int | None]:
        """The indices of a GEP, an `extractvalue` or an `insertvalue`.

        None stands for an index that is an operand. Those follow the base address, in order.
        """
        return self.signature.indices

    @property
    def mentioned_values(self) -> list[ValueName]:
        """Each value that its text uses, once for each use, even if the op could not be parsed."""
        template, names = self.listing.statement(self.position)
        return [names[slot] for slot in template.use_slots]

    @property
    def mentioned_symbols(self) -> list[str]:
        """Each `@name` in its text, even if the op could not be parsed."""
        template, names = self.listing.statement(self.position)
        return [symbol_text(names[slot]) for slot in template.symbol_slots]

    # Its symbol.

    @property
    def symbol(self) -> str | None:
        """What it defines, calls or takes the address of, without the `@` and any quotes.

        A nested reference such as `@a::@b` is `a::b`.
        """
        text = self.signature.symbol
        return None if text is None else symbol_text(filled(text, self.names))

    @property
    def label(self) -> str:
        """Its symbol as a message shows it: with the `@`, and clipped if it is very long."""
        return clip("@" + (self.symbol or "").replace("::", "::@"))

    @property
    def linkage(self) -> str:
        """LLVM's word for the linkage of a function or a global, which is "external" by default."""
        text = self._attribute_text("linkage") or self._attribute_text("llvm.linkage")
        return "external" if text is None else string_text(text)

    @property
    def is_local(self) -> bool:
        """Whether no other module can refer to this function or global once it is compiled."""
        # Of MLIR's private symbols, lowering makes only a `memref.global` private to LLVM too.
        return (self.is_private and self.name == "memref.global") or self.linkage in _LOCAL_LINKAGES

    @property
    def is_private(self) -> bool:
        """Whether MLIR's passes may remove this symbol when its own module does not use it."""
        return self._attribute_text("sym_visibility") in (b'"private"', b'"nested"')

    @property
    def is_replaceable(self) -> bool:
        """Whether the linked program may get another definition than this one, or another value."""
        return self.linkage in _REPLACEABLE_LINKAGES or self.has_attribute("externally_initialized")

    @property
    def has_body(self) -> bool:
        """Whether a function has a body, or a global a value, so that it is no mere declaration."""
        last = self.listing.region_ends.get(self.position, 0)
        return self.signature.has_body or last > self.position + 1

    @property
    def named_count(self) -> int | None:
        """The number of arguments before the `...` of a function or a call, or None without one."""
        return self.signature.named_count

    @property
    def convention(self) -> str:
        """The keyword of a function's or a call's calling convention. It is empty for C's."""
        word = string_text(self._attribute_text("CConv") or b'""')
        return "" if word == "ccc" else word

    # Its types.

    @property
    def operand_types(self) -> list[v.Value]:
        """The types of its operands or parameters. One that the text hides is `UNREADABLE`."""
        return self._types()[0]

    @property
    def result_types(self) -> list[v.Value]:
        """The types of its results, or those that a function returns."""
        return self._types()[1]

    def type(self, operand: int) -> v.Value:
        """Return the type of the operand with this number, or `UNREADABLE`."""
        types = self.operand_types
        return types[operand] if operand < len(types) else v.UNREADABLE

    @property
    def result_type(self) -> v.Value:
        """The type of its result if it has exactly one, else `UNREADABLE`."""
        types = self.result_types
        return types[0] if len(types) == 1 else v.UNREADABLE

    def unparsed_type(self) -> str | None:
        """Return the start of the first of its types that cannot be parsed, for a message."""
        signature, names = self.signature, ("elem_type", "global_type", "type")
        stated = [signature.attributes.get(name, b"") for name in names]
        texts = [*filter(None, (*signature.operand_types, *signature.result_types, *stated))]
        faulty = (
            text
            for text, type_ in zip(texts, self._parsed(texts), strict=True)
            if not type_.is_whole
        )
        return next((clip(decode(filled(text, self.names)), 60) for text in faulty), None)

    def _types(self) -> tuple[list[v.Value], list[v.Value]]:
        operands, results = with_implied_types(self.signature, *self._written_types())
        return [*map(_without_pointee, operands)], [*map(_without_pointee, results)]

    def _written_types(self) -> tuple[list[v.Value], list[v.Value]]:
        signature = self.signature
        return self._parsed(signature.operand_types), self._parsed(signature.result_types)

    def _parsed(self, texts: Sequence[bytes]) -> list[v.Value]:
        parse = self.listing.reader.parse
        return [parse(filled(text, self.names)) if text else v.UNREADABLE for text in texts]

    # Its attributes. With `argument`, each method reads those of that argument or parameter.

    def attribute(self, name: str, argument: int | None = None) -> v.Value | None:
        """Return an attribute's value, which is `UNIT` for a bare flag and None if it is absent."""
        text = self._attribute_text(name, argument)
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
        """Return an attribute's number, or None if it is absent or no integer."""
        text = self._attribute_text(name, argument)
        if literal := text and _INTEGER.fullmatch(text):
            return _number(literal)
        if text is None or text[:1] not in b"#tf":
            return None  # it may be a constant of megabytes, so it is not parsed
        value = self.attribute(name, argument)
        return value.number if isinstance(value, v.IntegerAttr) else None

    def has_attribute(self, name: str, argument: int | None = None) -> bool:
        """Return whether the op states an attribute, without parsing its value."""
        return name in self._attributes(argument)

    def attribute_names(self, argument: int | None = None) -> list[str]:
        """Return the names of the attributes that the op states."""
        return [*self._attributes(argument)]

    def arguments_with(self, *names: str) -> list[int]:
        """Return the numbers of the arguments or parameters that have one of these attributes."""
        listed = enumerate(self.signature.arguments)
        return [number for number, stated in listed if not stated.keys().isdisjoint(names)]

    def _attributes(self, argument: int | None) -> dict[str, bytes]:
        if argument is None:
            return self.signature.attributes
        if argument == RESULT:
            return self.signature.returned
        arguments = self.signature.arguments
        return arguments[argument] if argument < len(arguments) else {}

    def _attribute_text(self, name: str, argument: int | None = None) -> bytes | None:
        text = self._attributes(argument).get(name)
        return None if text is None else filled(text, self.names)

    def _implied_attribute(self, name: str) -> v.Value | None:
        """Return the type that the text leaves out: with typed pointers, or for a string global."""
        if name == "elem_type" and self.name in ("llvm.alloca", "llvm.getelementptr"):
            operands, results = self._written_types()
            pointer = next(iter(results if self.name == "llvm.alloca" else operands), None)
            return pointer.pointee if isinstance(pointer, v.PointerType) else None
        if name == "global_type" and (text := self._attribute_text("value")):
            length = len(encode(string_text(text)))
            return v.ArrayType(length, v.I8) if text[:1] == b'"' else None
        return None


def _number(literal: re.Match[bytes]) -> int:
    return as_signed(int(literal[1], 16 if b"x" in literal[1] else 10), int(literal[2] or 64))


def _without_pointee(type_: v.Value) -> v.Value:
    """Return a typed pointer of MLIR 16 or 17 as the opaque one that later releases have."""
    if isinstance(type_, v.PointerType) and type_.pointee:
        return v.PointerType(type_.space, None)
    return type_
