"""Finds the triple that the code plainly gives a layout string for. In doubt, it finds none."""

import re

from dllint.base.source import decode
from dllint.facts.llvm.targets import find_target
from dllint.inputs.sources.code import REACH, Code
from dllint.inputs.sources.contents import is_layout_string
from dllint.inputs.sources.tokens import TokenKind

# No field of a triple is a number; Halide's `arm-64-linux` is another scheme.
_TRIPLE = re.compile(rb"[a-z][\w.]*(?:-(?:[a-z][\w.]*)?){0,4}")
_WORD_PART = re.compile(rb"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SAYS_TRIPLE, _SAYS_LAYOUT = {b"triple", b"target"}, {b"layout", b"datalayout", b"dl"}
# What two names may differ in, and still be about one thing.
_NEUTRAL = {
    *_SAYS_TRIPLE,
    *_SAYS_LAYOUT,
    *b"llvm data set get with create new str string ref attr name let std ir".split(),
}
_CHOICES = (b"?", b"if", b"else", b"||", b"&&", b"or", b"and", b"==", b"!=", b"in")
_KEY_MARKS = (b":", b"=>", b"=")


def triple_for(code: Code, layout: int) -> int | None:
    """Return the index of the triple that belongs to the string at index `layout`, or None."""
    for find in (_in_row, _in_list, _in_statement, _in_neighbour):
        if (triple := find(code, layout)) is not None:
            return triple
    return None


def _in_row(code: Code, layout: int) -> int | None:
    """Find the triple in `"triple": "layout"`, or in the same with `=>` or `t[...] =`."""
    item = code.item(layout)
    key = layout - 2 - (code[layout - 1].text == b"return")  # case "triple": return "layout"
    key -= code[key].text == b"]"
    is_row = any(code[at].text in _KEY_MARKS for at in range(key, layout))
    if is_row and item.stop == layout + 1 and _is_triple(code, key) and _is_plain(code, item):
        return key if code[key - 1].text != b"|" else None
    return None


def _in_list(code: Code, layout: int) -> int | None:
    """Find the triple among the arguments of the same call, or the fields of the same object."""
    opener = code.parents[layout]
    inside = range(opener + 1, code.partner(opener))
    level = list(code.own_level(inside)) if len(inside) < 10 * REACH else []
    if any(code[at].text in (b";", *_CHOICES) for at in level):
        return None
    strings = [at for at in level if code[at].kind is TokenKind.STRING]
    labels = {at: _label(code, at) for at in strings if code[at + 1].text not in _KEY_MARKS}
    triples = [
        at for at, label in labels.items() if _is_triple(code, at, label) and _may_be_target(label)
    ]
    triples = [at for at in triples if labels[at] & _SAYS_TRIPLE] or triples
    if len(triples) != 1 or _layouts(code, inside) != [layout] or layout not in labels:
        return None
    return triples[0] if labels[triples[0]] - _NEUTRAL == labels[layout] - _NEUTRAL else None


def _in_statement(code: Code, layout: int) -> int | None:
    """Find the triple in a chain of calls, such as `.triple("...").layout("...")`."""
    statement = code.statement(layout)
    if len(statement) > REACH or not _is_plain(code, statement):
        return None
    setter = _setter(code, layout)
    triples = [
        at
        for at in statement
        if _is_triple(code, at, named := _setter(code, at))
        and named & _SAYS_TRIPLE
        and named - _NEUTRAL == setter - _NEUTRAL
        and code.parents[code.parents[at]] == code.parents[code.parents[layout]]
    ]
    is_alone = len(triples) == 1 and _layouts(code, statement) == [layout]
    return triples[0] if is_alone and setter & _SAYS_LAYOUT else None


def _in_neighbour(code: Code, layout: int) -> int | None:
    """Find the triple in the statement before or after, where both call setters of one object."""
    own = code.statement(layout)
    words = _words(code, own)
    is_setter = words & {b"set", b"let"} or any(code[at].text in (b".", b"->", b"(") for at in own)
    if not (is_setter and words & _SAYS_LAYOUT and _is_setting(code, own)):
        return None
    triples = []
    for separator, at in ((own.start - 1, own.start - 2), (own.stop, own.stop + 1)):
        if code[separator].text == b";" and 0 <= at < len(code.tokens):
            other = code.statement(min(at, code.partner(at)))
            other_words = _words(code, other)
            is_alike = other_words - _NEUTRAL == words - _NEUTRAL
            is_rival = at < layout and other_words >= words - _NEUTRAL
            if not (other_words & _SAYS_TRIPLE and (is_alike or is_rival)):
                continue
            if not (is_alike and _is_setting(code, other) and _are_in_one_block(code, own, other)):
                return None  # this may be the triple that the string is for
            triples += [token for token in other if _is_triple(code, token, other_words)]
    return triples[0] if len({code.string(at) for at in triples}) == 1 else None


def _is_setting(code: Code, statement: range) -> bool:
    """Return whether a statement sets exactly one triple or layout, with no condition."""
    if len(statement) > REACH or not _is_plain(code, statement):
        return False
    values = (code.string(at) for at in statement)
    return sum(b"-" in value or bool(find_target(decode(value))) for value in values) == 1


def _are_in_one_block(code: Code, first: range, second: range) -> bool:
    """Return whether two statements share a line or an indent."""
    start, end = sorted(code[statement.start].span.start for statement in (first, second))
    is_one_line = code.data.find(b"\n", start, end) < 0
    return is_one_line or code.column(first.start) == code.column(second.start)


def _is_triple(code: Code, index: int, label: set[bytes] | None = None) -> bool:
    """Return whether the string at `index` is a triple.

    An architecture alone counts only if `label`, the words that name the value, calls it a triple.
    """
    text = code.string(index)
    if not _TRIPLE.fullmatch(text) or code[index + 1].text in (code.syntax.operator, b"%"):
        return False
    is_named = label is not None and (b"triple" in label or {b"llvm", b"target"} <= label)
    if is_named and b"-" in text:  # it may be one that the settings define
        return True
    return (b"-" in text or is_named) and find_target(decode(text)) is not None


def _may_be_target(label: set[bytes]) -> bool:
    """Return whether a value with this label may be the target: it says so, or has no label."""
    return not label or bool(label & _SAYS_TRIPLE)


def _is_plain(code: Code, within: range) -> bool:
    """Return whether these tokens hold no condition or comparison."""
    return not any(code[at].text in _CHOICES for at in within[:REACH])


def _layouts(code: Code, within: range) -> list[int]:
    """Return the indices of the layout strings among these tokens."""
    return [at for at in within if is_layout_string(code.string(at))]


def _label(code: Code, index: int) -> set[bytes]:
    """Return the words of the key or the field that a value stands under."""
    item = range(code.item(index).start, index)
    # CMake has no commas, so there a label starts after the value before it.
    values = (at for at in item if code[at].runs and code[at + 1].text not in _KEY_MARKS)
    return _words(code, range(max(values, default=item.start - 1) + 1, index), with_keys=True)


def _setter(code: Code, index: int) -> set[bytes]:
    """Return the words in the name of the function that takes this value."""
    return _parts(code.callee(code.parents[index]))


def _words(code: Code, within: range, *, with_keys: bool = False) -> set[bytes]:
    """Return the words of the names in some tokens. A key such as "llvm.data_layout" is a name."""
    words: set[bytes] = set()
    for at in within[:REACH]:
        is_key = code[at].runs and (with_keys or code[at + 1].text in (b"]", b","))
        text = code.string(at) if is_key else code[at].text
        if code[at].kind is TokenKind.WORD or (is_key and (with_keys or b"-" not in text)):
            words |= _parts(text)
    return words


def _parts(name: bytes) -> set[bytes]:
    """Split a name in camel case or snake case into its lower-case words."""
    return {part.lower() for part in _WORD_PART.findall(name)}
