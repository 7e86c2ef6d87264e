"""Parses the types of LLVM IR into the same values as those of the LLVM dialect."""

import re
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from dllint.base import limits
from dllint.base.cache import memoised
from dllint.base.literals import string_text
from dllint.base.source import decode
from dllint.syntax import values as v
from dllint.syntax.llvm_scanning import NAME

if TYPE_CHECKING:
    import lark

_TOKEN = re.compile(
    rb"(?P<POINTER>addrspace\s*\(\s*(?P<space>\d{1,8})\s*\)\s*\*?|\*)|(?P<NUMBER>\d{1,20}\b)"
    rb"|(?P<LEAF>%%%s|target\s*\([^()]*\)|[\w.]+)|;[^\n\r]*|(?P<mark>\S)" % NAME
)
# Behind a typed pointer a struct may refer to itself, and need not be known.
_NAMED_PART = re.compile(rb"%%((?>%s))(?!\s*(?:\*|addrspace))" % NAME)
_SIZELESS = (b"void", b"token", b"metadata", b"label", b"x86_amx", b"x86_mmx", b"target")
_TERMINALS = {
    b"x": "_X", b"vscale": "VSCALE", b",": "_COMMA", b"(": "_LPAREN", b")": "_RPAREN",
    b"{": "_LBRACE", b"}": "_RBRACE", b"[": "_LSQUARE", b"]": "_RSQUARE",
    b"<": "_LANGLE", b">": "_RANGLE",
}  # fmt: skip
_FLOATS = {
    b"half": "f16", b"bfloat": "bf16", b"float": "f32", b"double": "f64", b"x86_fp80": "f80",
    b"fp128": "f128", b"ppc_fp128": "!llvm.ppc_fp128",
}  # fmt: skip


def name_text(name: bytes) -> str:
    """Return a name of LLVM IR without its quotes, and with its escapes resolved."""
    return string_text(name) if name.startswith(b'"') else decode(name)


def _named_parts(text: bytes) -> list[bytes]:
    return [name.strip(b'"') for name in _NAMED_PART.findall(text)]


class _Builder:
    """Builds a type from its parts. Lark calls the method of each rule as it reduces."""

    def leaf(self, parts: list[Any]) -> Any:
        return parts[0].value

    def pointer(self, parts: list[Any]) -> v.Value:
        return v.PointerType(parts[1].value, None)

    def function(self, parts: list[Any]) -> v.Value:
        return v.UNREADABLE

    def struct(self, parts: list[Any]) -> v.Value:
        return v.StructType(None, tuple(parts), False)

    def packed_struct(self, parts: list[Any]) -> v.Value:
        return v.StructType(None, tuple(parts), True)

    def array(self, parts: list[Any]) -> v.Value:
        return v.ArrayType(parts[0].value, parts[1])

    def vector(self, parts: list[Any]) -> v.Value:
        *scale, length, element = parts
        return v.VectorType((length.value,), (bool(scale),), element)


@cache
def _parser() -> "lark.Lark":
    from dllint.syntax.lalr import load_parser

    return load_parser("llvm_types", _Builder())


class LlvmTypes:
    """The types of one module.

    `definitions` has the text after each `%name = type`, by the name without its `%` and its
    quotes.
    """

    def __init__(self, definitions: Mapping[bytes, bytes]) -> None:
        self._definitions = definitions
        self._known: dict[bytes, v.Value] = {}
        self._named: dict[bytes, v.Value] = {}

    def parse(self, text: bytes) -> v.Value:
        """Return the type that a text spells, or `UNREADABLE`."""
        if text not in self._known:
            self._define(_named_parts(text))
            self._known[text] = self._evaluate(text)
        return self._known[text]

    def _define(self, pending: list[bytes]) -> None:
        """Read each named type after all that it is made of.

        This is a loop, since chains can be long.
        """
        started = set()
        while pending:
            name = pending[-1]
            if name in self._named or name not in self._definitions:
                pending.pop()
            elif name not in started:
                started.add(name)
                parts = dict.fromkeys(_named_parts(self._definitions[name]))
                pending += [part for part in parts if part not in started]
            else:
                type_ = self._evaluate(self._definitions[name])
                if isinstance(type_, v.StructType):
                    type_ = v.StructType(name_text(b'"%s"' % name), type_.members, type_.packed)
                self._named[name] = type_

    def _leaf(self, word: bytes) -> v.Value:
        if word[:1] == b"i" and word[1:].isdigit() and len(word) < 9:
            return v.signless(int(word[1:]))
        if word in _FLOATS:
            return v.FloatType(_FLOATS[word])
        if word == b"opaque":
            return v.StructType(None, None, False)
        if word.startswith(_SIZELESS):
            return v.OpaqueType(f"!llvm.{decode(word)}", "")
        if word[:1] == b"%":
            return self._named.get(word[1:].strip(b'"'), v.UNREADABLE)
        return v.POINTER if word == b"ptr" else v.UNREADABLE

    def _evaluate(self, text: bytes) -> v.Value:
        return self._parsed(text) if b"%" in text else _nameless(text)

    def _parsed(self, text: bytes) -> v.Value:
        tokens = [match for match in _TOKEN.finditer(text) if match.lastgroup]
        if len(tokens) < 2:  # spares most files the parser
            return self._leaf(text.strip())
        import lark

        parser = _parser().parse_interactive("")
        try:
            for match in tokens:
                token = lark.Token(_TERMINALS.get(match[0], match.lastgroup or ""), "")
                token.value = self._token_value(match)
                parser.feed_token(token)
            type_: v.Value = parser.feed_token(lark.Token("$END", ""))
        except (lark.UnexpectedToken, limits.LimitError):
            return v.UNREADABLE
        return type_

    def _token_value(self, match: re.Match[bytes]) -> v.Value | int:
        if match["POINTER"]:
            return int(match["space"] or 0)
        return int(match[0]) if match["NUMBER"] else self._leaf(match[0])


@memoised
def _nameless(text: bytes) -> v.Value:
    """Return the type that a text without named types spells, which is the same in every module."""
    return LlvmTypes({})._parsed(text)
