"""Tells a string that is compared or searched for, and so is no layout of the program's own."""

import re

from dllint.inputs.sources.code import Code
from dllint.inputs.sources.folding import path_start

_MATCHES = re.compile(
    rb"(?i)\w*(?:starts?_?with|ends?_?with|prefix|suffix|contains?|strn?cmp|substr|regex|equals?)\w*"
    rb"|r?find|count|index|compare|(?:full)?match|search|sub|replace\w*|consume_\w+|occursin|strstr"
    rb"|assert(?:_eq|_ne|In|NotIn)|(?:expect|assert)_(?:str)?(?:eq|ne)"
)
_REGEX = re.compile(rb"re|RE2|regcomp|(?i:\w*(?:regex|regular_?expression)\w*)")
_CMAKE_SEARCHES = (b"REGEX", b"REPLACE", b"FIND", b"COMPARE")
_COMPARISONS = (b"==", b"!=", b"in", b"case", b"STREQUAL", b"MATCHES")


def is_matched(code: Code, index: int) -> bool:
    before, after = code[index - 1].text, code[index + 1].text
    is_key = after in (b":", b"=>", b"|") and before in (b"{", b",", b"(", b"|")
    is_case = before == b"(" and code.callee(index - 1) == b"Case"
    is_compared = before in _COMPARISONS or after in _COMPARISONS[:3]
    is_searched = _MATCHES.fullmatch(code.callee(code.parents[index]))
    return bool(is_key or is_case or is_compared or is_searched) or _is_pattern(code, index)


def _is_pattern(code: Code, index: int) -> bool:
    """By a name just before it, as in `re.compile(`, `Regex name{` or `regex name =`."""
    opener = code.parents[index]
    end = index - 1 if code[index - 1].text == b"=" else max(opener, 0)
    names = [*range(path_start(code.tokens, end) - 1, end), index - 1]
    is_named = any(_REGEX.fullmatch(code[at].text) for at in names)
    return is_named or code[opener + 1].text in _CMAKE_SEARCHES
