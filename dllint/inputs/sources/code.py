"""The little structure that all the languages share: brackets, list items and statements."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from dllint.base.source import Span, line_start, text_start
from dllint.inputs.embedded import text_of
from dllint.inputs.sources.folding import CLOSERS, KEYWORDS, OPENERS, fold
from dllint.inputs.sources.syntax import Syntax
from dllint.inputs.sources.tokens import Token, TokenKind, tokens_of

# How many tokens a search goes from a string. What lies further off is not plainly related, and
# the bound keeps the work on a long table linear.
REACH = 200
_DEEPEST_LIST = 4
_CONTROL = {*b"if elif elseif else for while with try except finally match case default".split()}
_NOTHING = Token(TokenKind.MARK, b";", Span(0, 0))


class Code:
    """A file's tokens, and the brackets and statements that they form.

    Every method names a token by its index. The constructor raises `Lost` if the file cannot be
    lexed.
    """

    def __init__(self, data: bytes, syntax: Syntax) -> None:
        self.data, self.syntax = data, syntax
        self.tokens = fold(tokens_of(data, syntax), syntax)
        self.parents: list[int] = []  # the bracket that is open around each; -1 for none
        self._partners: dict[int, int] = {}
        opened = [-1]
        for index, token in enumerate(self.tokens):
            if token.text in CLOSERS and len(opened) > 1:
                opener = opened.pop()
                self._partners |= {opener: index, index: opener}
            self.parents.append(opened[-1])
            if token.text in OPENERS:
                opened.append(index)

    def __getitem__(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else _NOTHING

    def partner(self, index: int) -> int:
        """Return the other bracket of a pair. Any other token is its own partner."""
        return self._partners.get(index, index)

    def beside(self, index: int, step: int) -> int:
        """Return the token that is before (`step` is -1) or after (1) this one once preprocessed.

        Directives are passed over, and so are the other branches of an `#if`.
        """
        inward, outward = (b"if", b"en")[::step]
        depth = 0  # of the conditions that are being passed over
        for at in range(index + step, index + step * REACH, step):
            if self[at].kind is TokenKind.DIRECTIVE:
                name = re.sub(rb"\W", b"", self[at].text)[:2]
                if depth:
                    depth += (name == inward) - (name == outward)
                else:
                    depth = int(name == b"el")
            elif not depth:
                break
        return at

    def callee(self, opener: int) -> bytes:
        """Return the name of the function that this `(` calls, or nothing if it is no call."""
        name = self[opener - 1 - (self[opener - 1].text == b"!")]
        return name.text if self[opener].text == b"(" and name.kind is TokenKind.WORD else b""

    def method_on(self, index: int) -> bytes:
        """Return the name of the method that is called on a token, or nothing."""
        return self[index + 2].text if self[index + 1].text == b"." else b""

    def string(self, index: int) -> bytes:
        """Return the value of a literal, or nothing for any other token."""
        return text_of(self[index].runs or ())

    def lists_around(self, index: int) -> Iterator[int]:
        """Yield a token, then the opening bracket of each tuple, list or set that holds it."""
        for _ in range(_DEEPEST_LIST):
            yield index
            opener = self.parents[index]
            is_element = self[index - 1].text in (*OPENERS, b",") and (
                self[self.partner(index) + 1].text in (*CLOSERS, b",")
            )
            if opener < 0 or not is_element or self.callee(opener) not in (b"", *KEYWORDS):
                return
            index = opener

    def item(self, index: int) -> range:
        """Return the tokens between the commas or the brackets on each side of a token."""
        return self._stretch(index, (b",", b";"))

    def statement(self, index: int) -> range:
        """Return the tokens of the statement that holds a token or, in a table, of its row."""
        for _ in range(REACH):
            if self[self.parents[index]].text not in (b"(", b"["):
                break
            index = self.parents[index]
        whole = self._stretch(index, (b",", b";") if self.parents[index] >= 0 else (b";",))
        start = whole.start
        for at in self.own_level(whole):
            if self[at].text == b"?":  # its colon is an operator
                break
            if self[at].text == b":" and self._opens_block(start, at):
                if index <= at:
                    return range(start, at + 1)
                start = at + 1
        return range(start, whole.stop)

    def _opens_block(self, start: int, colon: int) -> bool:
        """Return whether a colon starts a block, as opposed to a type annotation."""
        gap = self.data[self[colon].span.end : self[colon + 1].span.start]
        return self[start].text in _CONTROL or b"\n" in gap

    def _stretch(self, index: int, separators: tuple[bytes, ...]) -> range:
        """Return the tokens on both sides of one, up to a separator or an enclosing bracket."""

        def edge(step: int, stops: tuple[bytes, ...]) -> int:
            position = max(index, self.partner(index)) if step > 0 else index
            for _ in range(REACH):
                following = self[position + step]
                if following.text in (*separators, *stops) or following.kind is TokenKind.DIRECTIVE:
                    break
                position = self.partner(position + step)
            return position

        return range(edge(-1, (*OPENERS, b"}")), edge(1, (*CLOSERS, b"{")) + 1)

    def own_level(self, within: range) -> Iterator[int]:
        """Yield the tokens of a range, except those inside its brackets."""
        index = within.start
        while index < within.stop:
            yield index
            index = max(index, self.partner(index)) + 1

    def definition(self, index: int) -> range:
        """Return the tokens of the top-level function or class around one, or of the file."""
        number = bisect_right(self._unindented, index)
        start = self._unindented[number - 1] if number else index
        if self[start].text in _CONTROL or start >= self.statement(index).start - 1:
            return range(len(self.tokens))
        return range(*[*self._unindented[number - 1 : number + 1], len(self.tokens)][:2])

    @cached_property
    def _unindented(self) -> list[int]:
        """The words that start a line with no indent."""
        words = (index for index, token in enumerate(self.tokens) if token.kind is TokenKind.WORD)
        return list(filter(self._is_unindented, words))

    def _is_unindented(self, index: int) -> bool:
        start = self[index].span.start
        return self.data[start - 1 : start] in b"\r\n"

    def line_starts(self) -> Iterator[int]:
        """Yield the first token of each line."""
        previous = 0
        for index, (_, _, (start, end), _) in enumerate(self.tokens):
            if not index or line_start(self.data, start, max(previous - 1, 0)) >= previous:
                yield index
            previous = end

    def column(self, index: int) -> int:
        """Return how many bytes stand before a token on its line."""
        start = self[index].span.start
        return start - line_start(self.data, start, text_start(self.data))
