"""Follows a string through the variable that it is given to."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from dllint.inputs.sources.code import Code
from dllint.inputs.sources.folding import KEYWORDS
from dllint.inputs.sources.tokens import TokenKind

_MOST_USES = 50


class Variables:
    """Finds the uses of the variables of one file, by their names alone."""

    def __init__(self, code: Code) -> None:
        self.code = code

    def uses(self, index: int) -> list[int]:
        """Return the later tokens that name the variable which holds the string at `index`."""
        return [at for name in self._names(index) for at in self._uses(name)]

    def namesakes(self, name: int) -> list[int]:
        """Return the tokens that are spelled like the one at index `name`."""
        return self._places.get(self.code[name].text, [])[:_MOST_USES]

    def _names(self, index: int) -> Iterator[int]:
        """Yield the tokens that may name the variable which a string is given to."""
        code = self.code
        *_, outermost = code.lists_around(index)
        statement = code.statement(outermost)
        marks = (at for at in code.own_level(statement) if code[at].text in (b"=", b":="))
        if (equals := next(marks, index)) < index:
            before = code.own_level(range(statement.start, equals))
            words = (at for at in before if code[at].kind is TokenKind.WORD)
            yield from (at for at in words if code[at + 1].text in (b"=", b":=", b":", b"["))
            if code[statement.start].text in (b"var", b"const"):
                yield statement.start + 1
        elif code[statement.start].text == b"for":
            yield statement.start + 1
        elif code[index - 1].kind is TokenKind.WORD and code[index - 1].text not in KEYWORDS:
            yield index - 1  # a macro, or a variable of CMake
        elif code[index - 2].kind is code[index - 3].kind is TokenKind.WORD:
            yield index - 2  # std::string name("...")

    def _uses(self, name: int) -> Iterator[int]:
        """Yield the later uses of a name: in its function or, for a member or a macro, anywhere."""
        code = self.code
        is_member = code[name - 1].text in (b".", b"->", b"#define")
        end = len(code.tokens) if is_member else code.definition(name).stop
        places = self._places.get(code[name].text, [])
        following = places[bisect_left(places, name + 1) :][:_MOST_USES]
        return (at for at in following if at < end and not self._is_defined(at))

    def _is_defined(self, name: int) -> bool:
        """Return whether the variable is given a new value here, as in another branch."""
        code = self.code
        is_set = code[name - 1].text == b"(" and code[name - 2].text.lower() == b"set"
        return (
            code[name + 1].text == b"="
            or code[name - 1].text == b"#define"
            or (is_set and code[name + 1].kind is TokenKind.STRING)
        )

    @cached_property
    def _places(self) -> dict[bytes, list[int]]:
        """The tokens that name each word, including literals that hold `{name}-` or `$name-`."""
        places: dict[bytes, list[int]] = {}
        for index, (kind, text, (start, end), _) in enumerate(self.code.tokens):
            if kind is TokenKind.WORD:
                places.setdefault(text, []).append(index)
            elif kind in (TokenKind.OPAQUE, TokenKind.STRING):
                for name in re.findall(rb"[{$(](\w+)[})]?-", self.code.data[start:end]):
                    places.setdefault(name, []).append(index)
        return places
