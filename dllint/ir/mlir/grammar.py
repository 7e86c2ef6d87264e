"""Reads one MLIR op, in either form, into its operands and its unparsed signature."""

import re
from collections.abc import Iterator

from dllint.base.source import encode
from dllint.ir.mlir.table import RESULT, Spelling
from dllint.ir.ops import Signature
from dllint.scan import dictionaries, scanning
from dllint.scan.blocks import Block
from dllint.scan.literals import string_text
from dllint.scan.scanning import COMMENT, STRING, TRIVIA

VALUE = rb"%[\w$.#-]+"
_SYMBOL = rb"@(?:[\w$.-]+|%s)" % STRING
_ITEM = re.compile(
    rb"%s(?:(?P<value>%s)|(?P<symbol>%s(?:::%s)*)|(?P<word>-?\w+(?![\w.]))|(?P<string>%s)"
    rb"|(?P<mark>->|[^\w\s]))" % (TRIVIA, VALUE, _SYMBOL, _SYMBOL, STRING)
)
_TYPE_NAME = re.compile(rb"!?[A-Za-z_][\w$.]*")
_VALUES = re.compile(rb"%s|%s|(%s)" % (STRING, COMMENT, VALUE))
_INDICES = re.compile(rb"%s|(%s|-?\d{1,20}\b)" % (COMMENT, VALUE))
_WITHOUT_PREFIX = re.compile(rb"(?:ptr|struct|array|vec)\b")
_DYNAMIC_INDEX = -(2**31)  # `GEPOp::kDynamicIndex`
INITIALISED = "initialised"  # the keyword of a global that has a value or a region


class Unreadable(Exception):
    pass


def values_in(data: bytes, start: int, end: int) -> list[bytes]:
    return [name for name in _VALUES.findall(data, start, end) if name]


def symbol_name(text: bytes) -> bytes:
    """From `@a`, `@"a"` or `"a"`. The parts of `@a::@b` stay joined by `::`."""
    if b'"' not in text:
        return text.replace(b"@", b"")
    parts = re.findall(rb"%s|[\w$.-]+" % STRING, text)
    return b"::".join(encode(string_text(part)) if part[:1] == b'"' else part for part in parts)


class OpText:
    """Raises `Unreadable`. Afterwards, `position` is where the op ends or its region starts."""

    def __init__(self, data: bytes, position: int, end: int, spelling: Spelling) -> None:
        self.data, self.position, self.end, self.spelling = data, position, end, spelling
        self.operands: list[bytes] = []
        self.symbol: bytes | None = None  # as written
        self.signature = Signature()

    def read_custom(self) -> None:
        spelling, signature = self.spelling, self.signature
        if spelling.is_untyped:
            self.symbol = self._launched_symbol() if spelling.symbol else None
            return
        if spelling.is_function:
            self._function_header()
            return
        while self._custom_item():
            pass
        if self._takes(b":"):
            self._types()
        elif spelling.is_global and signature.attributes.get("value", b"")[:1] == b'"':
            length = len(encode(string_text(signature.attributes["value"])))
            signature.attributes["global_type"] = b"!llvm.array<%d x i8>" % length
        else:
            raise Unreadable
        if spelling.is_global:
            self._initialiser()
        if spelling.has_swapped_operands:
            self.operands.reverse()

    def read_generic(self) -> None:
        spelling, signature = self.spelling, self.signature
        self.operands = values_in(self.data, *self._group(b"("))
        if self._peek() == b"<":
            self._dictionary(scanning.skip_trivia(self.data, self._group(b"<")[0]))
        if spelling.is_function or spelling.is_global:  # the rest comes after the region
            self._generic_definition()
        else:
            self._optional_dictionary()
            if not self._takes(b":"):
                raise Unreadable
            self._types()
        attributes = signature.attributes
        self.symbol = attributes.get(spelling.symbol or "")
        if indices := attributes.get("rawConstantIndices"):
            numbers = map(int, filter(None, _INDICES.findall(indices.partition(b":")[2])))
            signature.indices = [None if each == _DYNAMIC_INDEX else each for each in numbers]
        if listed := attributes.get("arg_attrs"):
            arguments = OpText(listed, 1, len(listed), spelling)
            signature.parameters = [arguments._attributes() for _ in arguments._items(b"]")]

    # Tokens.

    def _next(self) -> re.Match[bytes] | None:
        return _ITEM.match(self.data, self.position, self.end)

    def _peek(self) -> bytes:
        item = self._next()
        return item[item.lastindex or 0] if item else b""

    def _takes(self, token: bytes) -> bool:
        item = self._next()
        if not item or item[item.lastindex or 0] != token:
            return False
        self.position = item.end()
        return True

    def _group(self, opener: bytes) -> tuple[int, int]:
        """What lies between the brackets."""
        if not self._takes(opener):
            raise Unreadable
        inside = self.position
        self.position, is_balanced = scanning.brackets_end(self.data, inside - 1, self.end)
        if not is_balanced:
            raise Unreadable
        return inside, self.position - 1

    def _items(self, closer: bytes) -> Iterator[None]:
        """Yields for each item of a list, which the caller then reads."""
        while not self._takes(closer):
            yield
            if not self._takes(b",") and self._peek() != closer:
                raise Unreadable

    def _type(self) -> bytes:
        start = scanning.skip_trivia(self.data, self.position)
        name = _TYPE_NAME.match(self.data, start, self.end)
        if not name:
            raise Unreadable
        self.position = name.end()
        if self._peek() == b"<":
            self._group(b"<")
        text = self.data[start : self.position]
        return b"!llvm." + text if _WITHOUT_PREFIX.match(text) else text

    def _split(self, opening: int) -> dict[str, bytes]:
        found = dictionaries.split(self.data, Block(opening, self.position, None), {})
        return {each.name: self.data[slice(*each.value_span)] for each in found}

    def _attributes(self) -> dict[str, bytes]:
        return self._split(self._group(b"{")[0] - 1) if self._peek() == b"{" else {}

    def _dictionary(self, opening: int) -> None:
        self._add(self._split(opening))

    def _optional_dictionary(self) -> None:
        self._add(self._attributes())

    def _add(self, attributes: dict[str, bytes]) -> None:
        self.signature.attributes |= attributes
        self.signature.keywords.update(name for name, text in attributes.items() if not text)

    # The parts of an op.

    def _custom_item(self) -> bool:
        """Reads one thing before the colon. False if there is none."""
        item, spelling, signature = self._next(), self.spelling, self.signature
        if item is None:
            return False
        kind, token = item.lastgroup, item[item.lastindex or 0]
        if token == b"{":
            self._optional_dictionary()
            return not spelling.is_global  # whose type is optional
        if token == b"loc":
            return False
        if token == b"(" and spelling.parenthesised and not self._is_after_word():
            start, end = self._group(token)
            if value := self.data[start:end].strip():
                signature.attributes[spelling.parenthesised] = value
        elif token in (b"(", b"["):
            start, end = self._group(token)
            self.operands += values_in(self.data, start, end)
            if token == b"[" and spelling.has_indices:
                found = filter(None, _INDICES.findall(self.data, start, end))
                signature.indices = [None if each[:1] == b"%" else int(each) for each in found]
        elif kind == "mark" and token not in (b",", b"|"):
            return False
        else:
            self.position = item.end()
            return self._custom_token(kind, token)
        return True

    def _custom_token(self, kind: str | None, token: bytes) -> bool:
        spelling = self.spelling
        if kind == "value":
            self.operands.append(token)
        elif kind == "symbol":
            self.symbol = token
        elif token == b"x" and spelling.after_x:
            self.signature.attributes[spelling.after_x] = self._type()
        elif spelling.literal and kind == "word":
            self.signature.attributes[spelling.literal] = token
        elif kind == "word":
            self.signature.keywords.add(token.decode())
        return True

    def _is_after_word(self) -> bool:
        """As in `comdat(...)`."""
        return self.data.endswith(b"comdat", 0, self.position)

    def _types(self) -> None:
        signature, roles = self.signature, self.spelling.types
        signature.types = self._type_list(signature.parameters)
        if self._takes(b"->") or self._takes(b"to"):
            signature.result_types = self._type_list([])
            if self.spelling.after_results and len(signature.result_types) == 2:
                signature.attributes[self.spelling.after_results] = signature.result_types.pop()
            return
        if len(signature.types) != len(roles):
            raise Unreadable
        listed, signature.types = signature.types, [b""] * len(self.operands)
        for role, text in zip(roles, listed, strict=True):
            if role == RESULT:
                signature.result_types = [text]
            elif isinstance(role, str):
                signature.attributes[role] = text
            elif role < len(self.operands):
                signature.types[role] = text

    def _type_list(self, parameters: list[dict[str, bytes]]) -> list[bytes]:
        types = []
        while True:
            if self._takes(b"("):
                for _ in self._items(b")"):
                    types.append(self._type())
                    parameters.append(self._attributes())
            else:
                types.append(self._type())
            if not self._takes(b","):
                return types

    def _launched_symbol(self) -> bytes:
        """Past `async [%token] <%stream : type>`."""
        while (item := self._next()) and item.lastgroup != "symbol":
            if not self._takes(b"async"):
                self._group(b"[" if self._peek() == b"[" else b"<")
        if not item:
            raise Unreadable
        self.position = item.end()
        return item["symbol"]

    def _function_header(self) -> None:
        """Up to the end of the parameters. Its other braces are left to count as structure."""
        while self.symbol is None:
            if not self._custom_item():
                raise Unreadable
        if not self._takes(b"("):
            raise Unreadable
        self._parameters()

    def _parameters(self) -> None:
        for _ in self._items(b")"):
            if self._peek() == b".":
                self.position = self.data.index(b".", self.position) + len("...")
                continue
            if (item := self._next()) and item["value"]:
                self.position = item.end()
                self.operands.append(item["value"])
                self._takes(b":")
            self.signature.types.append(self._type())
            self.signature.parameters.append(self._attributes())
            if self._takes(b"loc"):
                self._group(b"(")

    def _initialiser(self) -> None:
        attributes = self.signature.attributes
        if self._takes(b"="):  # a memref's, with the attributes after it
            start = scanning.skip_trivia(self.data, self.position)
            self.position = scanning.value_end(self.data, start, self.end)
            self.signature.keywords.add(INITIALISED)
        if "type" in attributes:
            self._optional_dictionary()
        elif "value" in attributes or self._peek() == b"{":
            self.signature.keywords.add(INITIALISED)

    def _generic_definition(self) -> None:
        signature = self.signature
        if linkage := re.search(rb'<\s*"?(\w+)', signature.attributes.get("linkage", b"")):
            signature.keywords.add(linkage[1].decode())
        if self.spelling.is_global:
            has_ops = re.compile(rb"%s\(%s\{%s[^}]" % (TRIVIA, TRIVIA, TRIVIA))
            has_value = {"value", "initial_value"} & signature.attributes.keys()
            if has_value or has_ops.match(self.data, self.position, self.end):
                signature.keywords.add(INITIALISED)
        elif text := signature.attributes.get("function_type"):
            function = OpText(text, 0, len(text), self.spelling)
            if text.startswith(b"!llvm.func<"):
                function.position = len(b"!llvm.func<")
                function._type()
            if function._takes(b"("):
                function._parameters()
                signature.types = function.signature.types
