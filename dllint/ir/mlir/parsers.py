"""Reads the tokens of one MLIR op, in its custom form or in the generic one."""

import re
from contextlib import suppress

from dllint.base.literals import string_text
from dllint.ir.formats import OpParser
from dllint.ir.mlir.table import ARGUMENT_SEGMENTS, CONVENTION, SYMBOL_ATTRIBUTES
from dllint.ir.names import FUNCTIONS, GLOBALS
from dllint.ir.templates import SLOT, Signature, UnreadableOp
from dllint.syntax.scanning import COMMENT

_DYNAMIC_INDEX = -(2**31)  # `GEPOp::kDynamicIndex`
_WITHOUT_PREFIX = (b"ptr", b"struct", b"array", b"vec", b"func", b"target")
_WITH_PARAMETERS = (b"vector", b"memref", b"tensor", b"complex", b"tuple", *_WITHOUT_PREFIX)
_INTEGER = re.compile(rb"-?\d{1,20}")
_KEYWORD = re.compile(rb'(?:linkage|cconv)\s*<\s*(?:(\w+)|"(\x01\d+)")')
# `loc(...)`, or what `--mlir-pretty-debuginfo` prints: that has no mark of its own.
_LOCATION = re.compile(
    rb'(?s)loc \(.*\)|(?:<.*> )?\[.*\]|"[^"]*"(?: \(.*\))?|#loc\S*|.* : \d+ : \d+'
)


class _Parser(OpParser):
    def location(self) -> bool:
        """Skip to a comma or the end, and return whether what was skipped is a location."""
        start = self.at
        while self.peek() not in (b",", b""):
            self.at += 1
        if self.at == start or (self.at == start + 2 and self.tokens[start] == b"loc"):
            return True
        first, *callers = b" ".join(self.tokens[start : self.at]).split(b" at ")
        return bool(_LOCATION.fullmatch(first) or (callers and _LOCATION.fullmatch(callers[-1])))

    def finish(self) -> None:
        """Give the attributes that have several spellings the one that LLVM IR's reader gives."""
        signature, attributes = self.signature, self.signature.attributes
        for name in ("linkage", "llvm.linkage", "CConv"):  # A `func.func` has the second.
            if name in attributes and (word := _KEYWORD.search(attributes[name])):
                attributes[name] = b'"%s"' % (word[1] or word[2])
        if listed := attributes.pop("arg_attrs", None):
            given = self._dictionaries(listed)
            skipped = len(signature.arguments) - len(given)  # An indirect callee has none.
            signature.arguments[max(skipped, 0) :] = given
        if listed := attributes.pop("res_attrs", None):
            signature.returned = next(iter(self._dictionaries(listed)), {})
        if callee_type := attributes.pop("var_callee_type", attributes.pop("callee_type", None)):
            callee = type(self)(self.grammar, [], Signature("llvm.func"))
            with suppress(UnreadableOp):  # It may be an alias, which only hides the `...`.
                callee.function_type(callee_type)
            signature.named_count = callee.signature.named_count

    def _dictionaries(self, text: bytes) -> list[dict[str, bytes]]:
        inner = self.over(text).inside(b"[")
        return [inner.dictionary() for _ in inner.items()]

    def function_type(self, text: bytes) -> None:
        """Read the types of the parameters and of the results from a function's type."""
        if not text.startswith(b"!llvm.func<"):
            self.over(text).follow("$call_type")
            return
        inner = self.over(text[len(b"!llvm.func<") : -1])
        if not inner.takes(b"void", b"!llvm.void"):
            inner.type("result")
        inner.argument_types()

    def is_at_undotted_op(self, text: bytes) -> bool:
        """Return whether the next token is a plain word that starts a line of the op's text.

        Inside its own dialect's regions an op may drop its prefix, as `await` does, and then
        nothing but the end of the op before it tells where it starts.
        """
        word = self.peek()
        starts_line = rb"\n[ \t]*%s\b" % re.escape(word)
        return (
            word.isascii() and word.decode().isidentifier() and bool(re.search(starts_line, text))
        )

    def type_text(self) -> bytes:
        """Take a type, and return its text with any `!llvm.` that it leaves out."""
        text = self.take()
        if text[:1] == b"(" and self.takes(b"->"):  # a function's
            return text + b" -> " + (self.take() if self.opens(b"(") else self.type_text())
        if not (text[:1].isalpha() or text[:1] == b"!"):
            raise UnreadableOp
        name = text.partition(b"<")[0]
        if text in _WITH_PARAMETERS and self.opens(b"<"):
            text += self.take()
        return b"!llvm." + text if name in _WITHOUT_PREFIX else text

    def dictionary(self) -> dict[str, bytes]:
        return self.inside(b"{").named_values() if self.opens(b"{") else {}

    def named_values(self) -> dict[str, bytes]:
        """Take a list of `name = value`, and return each value's text by its name."""
        found = {}
        for _ in self.items():
            name, start = self.take(), self.at + 1
            if self.takes(b"="):
                while self.peek() not in (b",", b""):
                    self.at += 1
            text = string_text(name) if name[:1] == b'"' else name.decode("latin-1")
            found[text] = b" ".join(self.tokens[start : self.at])
        return found

    def attributes(self) -> bool:
        is_there = self.opens(b"{")
        self.signature.attributes |= self.dictionary()
        return is_there

    def operand(self) -> bool:
        slot = self.slot(b"%")
        self.signature.operands += [] if slot is None else [slot]
        return slot is not None

    def operands(self, bracket: str) -> bool:
        """Take a list of operands in this bracket."""
        if not self.opens(bracket.encode()):
            return False
        inner = self.inside(bracket.encode())
        return all(inner.operand() for _ in inner.items())

    def call_type(self) -> bool:
        """Take `(inputs) -> results`, and before it the type of an indirect callee."""
        signature = self.signature
        if not self.opens(b"("):
            signature.operand_types.append(self.type_text())
            signature.arguments.append({})
            self.follow(",")
        self.argument_types()
        return self.takes(b"->") and self.result_types()

    def argument_types(self) -> None:
        """Take a list of types in parentheses, each with any name and attributes."""
        inner, signature = self.inside(b"("), self.signature
        for _ in inner.items():
            if inner.takes(b"..."):
                signature.named_count = len(signature.operand_types)
                continue
            if inner.peek()[:1] == b"%":
                inner.follow("$operand :")
            signature.operand_types.append(inner.type_text())
            signature.arguments.append(inner.dictionary())
            inner.follow("$location")

    def result_types(self) -> bool:
        """Take one result type, or a list of them in parentheses."""
        results = self.signature.result_types
        if not self.opens(b"("):
            results.append(self.type_text())
            return True
        inner = self.inside(b"(")
        for _ in inner.items():
            results.append(inner.type_text())
            attributes = inner.dictionary()
            self.signature.returned = {} if results[1:] else attributes
        return True

    def body(self) -> bool:
        """Take a region that ends in this statement.

        Any other is a run of statements of its own.
        """
        if not self.opens(b"{"):
            return False
        self.signature.has_body |= bool(self.inside(b"{").peek())
        return True


class CustomParser(_Parser):
    """Has a method for each `$name` of the table."""

    def never(self) -> bool:
        return False

    def keyword(self) -> bool:
        """Take any word. One that C++ reserves has an underscore first, as `_or` has."""
        return self.take().removeprefix(b"_")[:1].isalpha()

    def convention(self) -> bool:
        """Take the keyword of a calling convention."""
        if not CONVENTION.fullmatch(word := self.take()):
            return False
        self.signature.attributes["CConv"] = b'"%s"' % word
        return True

    def bracketed(self, name: str) -> bool:
        """Take an attribute in square brackets."""
        self.signature.attributes[name] = self.peek()
        return self.group("[")

    def mapped_pointer(self) -> bool:
        """Take the `(%pointer : type, pointee)` of an OpenMP map."""
        self.inside(b"(").follow("$operand : $type:0 , $type:elem_type")
        return True

    def rest(self) -> bool:
        """Skip all that is left of the op."""
        self.at = len(self.tokens) - 1
        return True

    def variadic_type(self) -> bool:
        """Take the type of a variadic callee, in parentheses."""
        return self.parenthesised("var_callee_type")

    def value(self) -> bool:
        """Take a value that is no operand of the record."""
        return self.slot(b"%") is not None

    def successor(self) -> bool:
        return self.slot(b"^") is not None and (self.group() or True)

    def symbol(self) -> bool:
        """Take a symbol, which may be nested as `@a::@b` is."""
        parts = [self.take()]
        while self.takes(b"::"):
            parts.append(self.take())
        self.signature.symbol = b"::".join(part[1:] for part in parts)
        return all(part[:1] == b"@" for part in parts)

    def callee(self) -> bool:
        return self.operand() or self.symbol()

    def container(self) -> bool:
        """Take the container of an `insertvalue`, and put it first as the generic form does."""
        is_there = self.operand()
        self.signature.operands.reverse()
        return is_there

    def parameters(self) -> bool:
        self.argument_types()
        return True

    def operand_types(self) -> bool:
        """Take a type for each operand so far."""
        types = self.signature.operand_types
        while len(types) < len(self.signature.operands) and (not types or self.takes(b",")):
            types.append(self.type_text())
        return len(types) == len(self.signature.operands)

    def typed_operands(self) -> bool:
        """Take a list such as `(%a : i32, %b : f32)`."""
        inner = self.inside(b"(")
        for _ in inner.items():
            inner.follow("$operand :")
            self.signature.operand_types.append(inner.type_text())
        return True

    def affine_operands(self) -> bool:
        """Take affine subscripts, and make each value in them an operand."""
        if not self.opens(b"["):
            return False
        code = re.sub(COMMENT, b"", self.take())
        self.signature.operands += map(int, SLOT.findall(code))
        return True

    def indices(self) -> bool:
        """Take the indices of a GEP, an `extractvalue` or an `insertvalue`."""
        inner = self.inside(b"[")
        for _ in inner.items():
            if inner.operand():
                self.signature.indices.append(None)
            else:
                self.signature.indices.append(_integer(inner.take()))
        return True

    def properties(self) -> bool:
        """Take the properties that MLIR 24 prints as `<name = value>`."""
        if not self.opens(b"<"):
            return False
        self.signature.attributes |= self.inside(b"<").named_values()
        return True

    def named(self, choices: str) -> bool:
        """Take `name = value` or `name(value)`, where the name is one of the `choices`."""
        name = self.take().decode("latin-1")
        if name not in choices.split("|"):
            return False
        self.signature.attributes[name] = (
            self.take() if self.takes(b"=") else self._in_parentheses()
        )
        return True

    def parenthesised(self, name: str) -> bool:
        self.signature.attributes[name] = self._in_parentheses()
        return True

    def initial_value(self) -> bool:
        if value := self._in_parentheses():
            self.signature.attributes["value"], self.signature.has_body = value, True
        return True

    def elements(self) -> bool:
        """Take `uninitialized`, or a literal such as `dense<1.0>`."""
        self.signature.has_body = True
        return self.takes(b"uninitialized") or (self.keyword() and self.group("<"))

    def attribute(self, name: str) -> bool:
        """Take an attribute whose type is also that of the result."""
        start = self.at
        if self.take() in (b"true", b"false"):
            self.signature.result_types = [b"i1"]
        else:
            self.follow("{ $group:< } : $type:result")
        self.signature.attributes[name] = b" ".join(self.tokens[start : self.at])
        return True

    def unknown(self) -> None:
        """Read an op that has no row, which gives only its symbol and its dictionaries."""
        while self.peek():
            if self.peek()[:1] == b"@" and self.signature.symbol is None:
                self.symbol()
            elif self.tokens[self.at - 1] == b"=" or not self.attributes():
                self.take()

    def _in_parentheses(self) -> bytes:
        return b" ".join(self.inside(b"(").tokens[:-1])


class GenericParser(_Parser):
    """Reads an op in generic form into the same record as its custom form gives."""

    def read(self) -> None:
        self.follow("$operands:( { $group:[ } { $properties } { $regions } { $attributes }")
        self.follow(": $call_type")
        signature = self.signature
        name, attributes = signature.name, signature.attributes
        if symbol := attributes.pop(SYMBOL_ATTRIBUTES.get(name, "sym_name"), None):
            signature.symbol = re.sub(rb'[ @"]', b"", symbol)
        if indices := attributes.pop("rawConstantIndices", attributes.pop("position", None)):
            signature.indices = [None if n == _DYNAMIC_INDEX else n for n in self._array(indices)]
        if name == "omp.map.info":  # MLIR 23 renames it.
            attributes["elem_type"] = attributes.get("var_type") or attributes.get(
                "var_ptr_type", b""
            )
        if name in GLOBALS:
            initial = attributes.pop("initial_value", attributes.get("value"))
            signature.has_body |= initial is not None
        if name in FUNCTIONS:
            self.function_type(attributes.pop("function_type", b""))
        self._keep_arguments_only()

    def properties(self) -> bool:
        return self.opens(b"<") and self.inside(b"<").attributes()

    def regions(self) -> bool:
        if not self.opens(b"("):
            return False
        inner = self.inside(b"(")
        return all(inner.body() for _ in inner.items())

    def _array(self, text: bytes) -> list[int]:
        """Return the numbers of an attribute such as `array<i32: 1, 2>`."""
        outer = self.over(text)
        outer.follow("array")
        inner = outer.inside(b"<")
        inner.take()
        inner.takes(b":")
        return [_integer(inner.take()) for _ in inner.items()]

    def _keep_arguments_only(self) -> None:
        """Drop the operands of bundles and of successors, and the sizes of a launch."""
        signature, attributes = self.signature, self.signature.attributes
        listed = attributes.get("operandSegmentSizes") or attributes.get("operand_segment_sizes")
        if listed and (segments := ARGUMENT_SEGMENTS.get(signature.name)):
            sizes = self._array(listed)
            if (number := segments.get(len(sizes))) is None:
                raise UnreadableOp
            kept = slice(sum(sizes[:number]), sum(sizes[: number + 1]))
            signature.operands = signature.operands[kept]
            signature.operand_types = signature.operand_types[kept]
            signature.arguments = signature.arguments[kept]


def _integer(token: bytes) -> int:
    if not _INTEGER.fullmatch(token):
        raise UnreadableOp
    return int(token)
