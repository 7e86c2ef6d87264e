"""Recognises a string that is only compared or searched for, and so is not a layout in use."""

import re

from dllint.inputs.sources.code import REACH, Code
from dllint.inputs.sources.folding import path_start

_MATCHES = re.compile(
    rb"(?i)\w*(?:starts?_?with|ends?_?with|prefix|suffix|contains?|strn?cmp|substr|regex|equals?)\w*"
    rb"|r?find|count|index|compare|(?:full)?match|search|sub|replace\w*|consume_\w+|occursin|strstr"
    rb"|assert(?:_eq|_ne|In|NotIn)|(?:expect|assert)_(?:str)?(?:eq|ne)|expect_that|(?:assert_)?matches"
    rb"|\w*upgrade\w*"
)
# Not `find`, since a table is searched for its keys and holds the layouts as values.
_COMPARING_METHODS = re.compile(rb"contains|eq|equals\w*|compare|starts_?with|ends_?with")
_REPORTS = re.compile(
    rb"(?i)\w*(?:print|warn|error|fatal|panic|format)\w*|log\w*|info|debug|(?:str)?len|size|length"
)
_REGEX = re.compile(rb"re|RE2|regcomp|(?i:\w*(?:regex|regular_?expression)\w*)")
_CMAKE_SEARCHES = (b"REGEX", b"REPLACE", b"FIND", b"COMPARE")
_COMPARISONS = (b"==", b"!=", b"===", b"!==", b"STREQUAL", b"MATCHES")


def is_matched(code: Code, index: int) -> bool:
    """Return whether the string, or a list that holds it, is compared or used as a pattern."""
    return any(_is_compared(code, at) or _is_pattern(code, at) for at in code.lists_around(index))


def is_only_matched(code: Code, uses: list[int]) -> bool:
    """Return whether a variable with these uses is compared, and otherwise only logged."""
    others = [at for at in uses if not is_matched(code, at)]
    return len(others) < len(uses) and all(_is_reported(code, at) for at in others)


def _is_compared(code: Code, first: int) -> bool:
    """Return whether the value that starts at `first` is an operand of a comparison or a search."""
    last = code.partner(first)
    before, after = code[first - 1].text, code[last + 1].text
    return bool(
        before in _COMPARISONS
        or after in (*_COMPARISONS, b"in")
        or (before == b"in" and code[code.statement(first).start].text != b"for")
        or _is_key(code, first)
        or _MATCHES.fullmatch(code.callee(code.parents[first]))
        or _COMPARING_METHODS.fullmatch(code.method_on(last))
    )


def _is_key(code: Code, first: int) -> bool:
    """Return whether the value is a key of a table, or the label of an arm of a switch."""
    before, after = code[first - 1].text, code[code.partner(first) + 1].text
    if after in (b":", b"=>", b"|", b"if") and before in (b"{", b"}", b",", b"(", b"|"):
        return after != b"if" or code.syntax.lexer == "RustLexer"  # elsewhere it is a conditional
    if code.callee(code.parents[first]) in (b"Case", b"Cases"):  # the last argument is the result
        return after == b","
    for at in range(first - 1, first - REACH, -2):  # case "a", "b", "c":
        if code[at].text != b",":
            return code[at].text == b"case"
    return False


def _is_reported(code: Code, index: int) -> bool:
    """Return whether the variable is only printed or measured here."""
    names = (code.method_on(index), code.callee(code.parents[index]))
    return code[index - 1].text == b"<<" or any(map(_REPORTS.fullmatch, names))


def _is_pattern(code: Code, index: int) -> bool:
    """Return whether a name before the string makes it a regular expression, as `re.compile(`."""
    opener = code.parents[index]
    end = index - 1 if code[index - 1].text == b"=" else max(opener, 0)
    names = [*range(path_start(code.tokens, end) - 1, end), index - 1]
    is_named = any(_REGEX.fullmatch(code[at].text) for at in names)
    return is_named or code[opener + 1].text in _CMAKE_SEARCHES
