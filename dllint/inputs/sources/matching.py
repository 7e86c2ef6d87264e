"""Tells a string that is compared or searched for, and so is no layout of the program's own."""

import re

from dllint.inputs.sources.code import Code

_MATCHES = re.compile(
    rb"(?i)\w*(?:starts?_?with|ends?_?with|prefix|suffix|contains?|strn?cmp|substr|regex|equals?)\w*"
    rb"|r?find|count|index|compare|(?:full)?match|search|sub|replace\w*|consume_\w+|occursin|strstr"
    rb"|assert(?:_eq|_ne|In|NotIn)|(?:expect|assert)_(?:str)?(?:eq|ne)"
)
_COMPARISONS = (b"==", b"!=", b"in", b"case", b"STREQUAL", b"MATCHES")


def is_matched(code: Code, index: int) -> bool:
    before, after = code[index - 1].text, code[index + 1].text
    is_key = after in (b":", b"=>", b"|") and before in (b"{", b",", b"(", b"|")
    is_case = before == b"(" and code.callee(index - 1) == b"Case"
    is_compared = before in _COMPARISONS or after in _COMPARISONS[:3]
    is_searched = _MATCHES.fullmatch(code.callee(code.parents[index]))
    return bool(is_key or is_case or is_compared or is_searched)
