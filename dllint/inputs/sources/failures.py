"""Tells a literal that a test hands over in order to see it refused."""

import re
from bisect import bisect_right
from functools import cached_property

from dllint.inputs.sources.code import Code
from dllint.inputs.sources.tokens import Kind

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


class Failures:
    """Other code handles errors in the same words, so they count only in a test."""

    def __init__(self, code: Code, *, is_test_file: bool) -> None:
        self.code, self.is_test_file = code, is_test_file
        self._verdicts: dict[range, bool] = {}

    def is_expected(self, index: int, uses: list[int]) -> bool:
        """Where a string stands, or where its variable is used."""
        around = [self._definition(at) for at in (index, *uses)]
        if self.is_test_file:  # a constant there can reach a test by way of another
            around.append(self.code.definition(index))
        return any(map(self._expects_failure, around))

    def _expects_failure(self, within: range) -> bool:
        if within not in self._verdicts:
            text = b" ".join(self.code[at].text for at in within)
            is_test = self.is_test_file or _IS_TEST.search(text)
            self._verdicts[within] = bool(is_test and _EXPECTS_FAILURE.search(text))
        return self._verdicts[within]

    def _definition(self, index: int) -> range:
        """With its decorators or attributes."""
        number = bisect_right(self._starts, index)
        return range(self._starts[number - 1], self._starts[number])

    @cached_property
    def _starts(self) -> list[int]:
        starts, is_decorated = [0], False
        for index, token in enumerate(self.code.tokens):
            is_decorator = token.text in _DECORATORS
            if (is_decorator or token.kind is Kind.WORD) and self.code.is_unindented(index):
                starts += [] if is_decorated else [index]
                is_decorated = is_decorator
        return [*starts, len(self.code.tokens)]
