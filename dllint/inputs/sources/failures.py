"""Recognises a literal that a test hands over in order to see it refused."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from dllint.inputs.sources.code import REACH
from dllint.inputs.sources.tokens import TokenKind
from dllint.inputs.sources.variables import Variables

# Both patterns are for tokens with a space between each two.
_IS_TEST = re.compile(
    rb"\A[^{:]*?(?:(?<![a-z])test|Test|TEST)"  # by its name or its decorators
    rb"|\b(?:test \]|pytest\b|TEST\w* \(|EXPECT_|ASSERT_|assertRaises)|@ test"
)
_EXPECTS_FAILURE = re.compile(
    rb"[Rr]aises|xfail|_DEATH|(?<!NO)_THROW|_throws|should_panic|_FALSE|assertFalse"
    rb"|(?:is|unwrap)_err|(?:expect|want)\w*[Ee]rr|\b(?:Err|failed) \(|\bFailed|\berr == nil"
    rb"|\b(?:require|assert) \. (?:Error|EqualError|Panics)|\b(?:except|catch)\b"
)
_DECORATORS = (b"@", b"#[")
_CONTAINERS = {b"class", b"mod", b"impl", b"namespace", b"module", b"struct"}
_FUNCTIONS = (b"def", b"fn", b"func", b"function")
_MOST_FOLLOWED = 50


class _Declaration(NamedTuple):
    """A function, class or module. It runs from `start` to the start of the next definition."""

    start: int  # its first token, which may be a decorator or an attribute
    container: int | None  # the number of the class or the module that it is in


class Failures:
    """Finds the tests of one file that expect a failure.

    Other code handles errors in the same words, so those words count only inside a test.
    Definitions are known by their number, in the order of the file.
    """

    def __init__(self, variables: Variables, *, is_test_file: bool) -> None:
        self.code, self.variables, self.is_test_file = variables.code, variables, is_test_file
        self._verdicts: dict[int, bool] = {}

    def is_expected(self, index: int) -> bool:
        """Return whether the string at `index` reaches a test that expects a failure.

        The string is followed through variables, return values and arguments.
        """
        code, places = self.code, [index]
        for at in islice(places, _MOST_FOLLOWED):
            is_returned = code[at - 1].text == b"return"
            name = self._name(self._number(at)) if is_returned else None
            uses = self.variables.uses(at) if name is None else self.variables.namesakes(name)
            places += [use for use in uses if use not in places]
        callees = [self._functions.get(code.callee(code.parents[at])) for at in places]
        numbers = {*map(self._number, places), *callees}
        return any(self._expects_failure(number) for number in numbers if number is not None)

    def _expects_failure(self, number: int) -> bool:
        """Return whether this definition is a test, or is in one, and says that it must fail."""
        if number not in self._verdicts:
            outer: int | None = number
            while outer is not None and not _IS_TEST.search(self._text(outer)):
                outer = self._definitions[outer].container
            is_test = self.is_test_file or outer is not None
            self._verdicts[number] = is_test and bool(_EXPECTS_FAILURE.search(self._text(number)))
        return self._verdicts[number]

    def _number(self, index: int) -> int:
        """Return the number of the definition that holds a token."""
        return bisect_right(self._definitions, index, key=lambda definition: definition.start) - 1

    def _tokens(self, number: int) -> range:
        return range(self._definitions[number].start, self._definitions[number + 1].start)

    def _text(self, number: int) -> bytes:
        return b" ".join(self.code[at].text for at in self._tokens(number))

    def _name(self, number: int) -> int | None:
        """Return the index of a function's name, or None if the definition is no function."""
        tokens = self._tokens(number)[:REACH]
        return next((at + 1 for at in tokens if self.code[at].text in _FUNCTIONS), None)

    @cached_property
    def _functions(self) -> dict[bytes, int]:
        """The number of each function's definition, by its name."""
        names = {number: self._name(number) for number in range(len(self._definitions) - 1)}
        return {self.code[at].text: number for number, at in names.items() if at is not None}

    @cached_property
    def _definitions(self) -> list[_Declaration]:
        """The definitions at the top level or directly in a class, told by their indent."""
        code, found, is_decorated = self.code, [_Declaration(0, None)], False
        around: list[tuple[int, int, int]] = []  # the column, first token and number of each
        for at in code.line_starts():
            is_decorator = code[at].text in _DECORATORS and code[at + 1].text != b"testset"
            if code[at].kind is not TokenKind.WORD and code[at].text not in _DECORATORS:
                continue
            column = code.column(at)
            around = [outer for outer in around if outer[0] < column]
            if not around or self._contains(around[-1][1], at):
                if not is_decorated:
                    found.append(_Declaration(at, around[-1][2] if around else None))
                around.append((column, at, len(found) - 1))
                is_decorated = is_decorator
        return [*found, _Declaration(len(code.tokens), None)]

    def _contains(self, outer: int, inner: int) -> bool:
        """Return whether the definition at token `outer` is one that holds other definitions."""
        heading = {self.code[at].text for at in (outer, outer + (self.code[outer].text == b"pub"))}
        are_test_sets = self.code[outer + 1].text == self.code[inner + 1].text == b"testset"
        return are_test_sets or not heading.isdisjoint(_CONTAINERS)
