"""Reads an op's tokens by its format, a row of a language's table.

| Element | Takes |
|---|---|
| `word`, `a|b` | That token, or one of those |
| `word=name` | The same, and sets the attribute `name`: to the word if there is a choice |
| `$name`, `$name:argument` | What the method of that name takes |
| `{ ... }`, `{ ... }*` | The elements inside or nothing; with the star, any number of times |
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Self

from dllint.ir.templates import RESULT, SLOT, Grammar, Signature, UnreadableOp

_Element = Callable[[Any], bool]  # takes a parser, and tells whether it matched


class OpParser:
    """Its methods raise `UnreadableOp`, or return False, where the tokens do not fit."""

    def __init__(self, grammar: Grammar, tokens: list[bytes], signature: Signature) -> None:
        self.grammar, self.tokens, self.signature = grammar, [*tokens, b""], signature
        self.at = 0

    def follow(self, format_: str) -> None:
        if not _compiled(format_)(self):
            raise UnreadableOp

    def peek(self) -> bytes:
        """Return the next token without taking it. At the end it is empty."""
        return self.tokens[self.at]

    def take(self) -> bytes:
        """Take the next token, and return it."""
        token = self.tokens[self.at]
        if not token:
            raise UnreadableOp
        self.at += 1
        return token

    def takes(self, *words: bytes) -> bool:
        is_there = self.tokens[self.at] in words
        self.at += is_there
        return is_there

    def opens(self, bracket: bytes) -> bool:
        """Return whether a whole group with this bracket comes next."""
        token = self.tokens[self.at]
        return token[:1] == bracket and len(token) > 1

    def inside(self, bracket: bytes) -> Self:
        if not self.opens(bracket):
            raise UnreadableOp
        return self.over(self.take()[1:-1])

    def over(self, text: bytes) -> Self:
        return type(self)(self.grammar, self.grammar.tokens_of(text), self.signature)

    def items(self) -> Iterator[None]:
        """Yield once for each item of a list with commas. The caller reads the item."""
        while self.peek():
            yield
            if self.peek() and not self.takes(b","):
                raise UnreadableOp

    def slot(self, sigil: bytes) -> int | None:
        """Take a name with this sigil, if one is next, and return the number of its slot."""
        token = self.tokens[self.at]
        if token[:1] == sigil and (match := SLOT.fullmatch(token, 1)):
            self.at += 1
            return int(match[1])
        return None

    def group(self, bracket: str = "(") -> bool:
        """Skip a bracketed group whose contents say nothing about layout."""
        return self.opens(bracket.encode()) and bool(self.take())

    def string(self, name: str = "") -> bool:
        """Take a string, and keep it as the attribute `name` if that is given."""
        if not self.peek().startswith(b'"'):
            return False
        token = self.take()
        self.signature.attributes |= {name: token} if name else {}
        return True

    def number(self, name: str = "") -> bool:
        """Take a number, and keep it as the attribute `name` if that is given."""
        if not self.peek().isdigit():
            return False
        token = self.take()
        self.signature.attributes |= {name: token} if name else {}
        return True

    def type(self, role: str) -> bool:
        """Take a type. `role` is "result", the number of an operand, or an attribute's name."""
        text, signature = self.type_text(), self.signature
        if role == RESULT:
            signature.result_types.append(text)
        elif role.isdigit():
            signature.operand_types += [b""] * (int(role) + 1 - len(signature.operand_types))
            signature.operand_types[int(role)] = text
        else:
            signature.attributes[role] = text
        return True

    def type_text(self) -> bytes:
        raise NotImplementedError


@cache
def _compiled(format_: str) -> _Element:
    return _sequence(iter(format_.split()))[0]


def _sequence(words: Iterator[str]) -> tuple[_Element, bool]:
    """Compile the words up to a closing brace. Also return whether that brace has a star."""
    elements, word = [], ""
    for word in words:
        if word in ("}", "}*"):
            break
        elements.append(_optional(*_sequence(words)) if word == "{" else _element(word))

    def take_all(parser: OpParser) -> bool:
        for element in elements:  # noqa: SIM110, since this is twice as quick as `all`
            if not element(parser):
                return False
        return True

    return elements[0] if len(elements) == 1 else take_all, word == "}*"


def _optional(inner: _Element, repeats: bool) -> _Element:
    """Return an element that takes `inner` if it is there, once or again and again."""

    def take(parser: OpParser) -> bool:
        while parser.tokens[start := parser.at]:
            if not inner(parser):
                parser.at = start
            if parser.at == start or not repeats:
                break
        return True

    return take


def _element(word: str) -> _Element:
    """Compile one word of a format."""
    if word.startswith("$"):
        method, *argument = word[1:].split(":", 1)
        return lambda parser: getattr(parser, method)(*argument)
    listed, _, name = word.partition("=") if word != "=" else (word, "", "")
    choices = frozenset(listed.encode().split(b"|") if word != "|" else [b"|"])

    def take(parser: OpParser) -> bool:
        token = parser.tokens[parser.at]
        if token not in choices:
            return False
        parser.at += 1
        if name:
            parser.signature.attributes[name] = b'"%s"' % token if len(choices) > 1 else b""
        return True

    return take
