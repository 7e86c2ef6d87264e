"""What the code does with a string, as far as that decides whether it is a whole layout."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from enum import Flag, auto
from functools import cached_property

from dllint.inputs.embedded import text_of
from dllint.inputs.sources.code import REACH, Code
from dllint.inputs.sources.folding import KEYWORDS
from dllint.inputs.sources.tokens import Kind

_MATCHES = re.compile(
    rb"(?i)\w*(?:starts?_?with|ends?_?with|prefix|suffix|contains?|strn?cmp|substr|regex|equals?)\w*"
    rb"|r?find|count|index|compare|(?:full)?match|search|sub|replace\w*|consume_\w+|occursin|strstr"
    rb"|assert(?:_eq|_ne|In|NotIn)|(?:expect|assert)_(?:str)?(?:eq|ne)"
)
_FORMATS = re.compile(rb"(?i)\w*(?:printf|format[vf]?|substitute|template)|write(?:ln)?|println")
_JOINS = re.compile(rb"(?i)\w*(?:append\w*|concat|strn?cat|join|push_str|insert)|string")
_TAKES_LAYOUT = re.compile(rb"(?i)\w*(?:data_?layout|target_?data)(?:_?str(?:ing)?)?!?")
_EXPECTS_FAILURE = re.compile(
    rb"\w*(?:[Rr]aises|_DEATH|_THROW|_throws|is_err|unwrap_err|should_panic|expect_?[Ee]rror)\w*|Failed\w*"
)
_LLVM_VERSION = re.compile(rb"(?i)llvm\w*ver|(?:llvm|nvvm)[\w.:() -]*version|llvm[_-]?\d")
_CONDITIONS = (b"if", b"elif", b"elseif", b"?", b"match", b"switch", b"cfg")
_COMPARISONS = (b"==", b"!=", b"in", b"case", b"STREQUAL", b"MATCHES")
_LINES_GUARDED = 8
_MOST_USES = 50


class Use(Flag):
    WHOLE = 0
    MATCHED = auto()  # compared with another string, or searched for
    PIECE = auto()  # something is added to it
    TEMPLATE = auto()  # it is formatted, or something in it is replaced


class Usage:
    def __init__(self, code: Code) -> None:
        self.code = code

    def of(self, index: int) -> Use:
        """Of the string itself, and of the variable that it is given to."""
        use = self._direct(index)
        later = [self._through_name(at) for name in self._names(index) for at in self._uses(name)]
        for each in later:
            use |= each & ~Use.MATCHED
        return use | Use.MATCHED if later and all(Use.MATCHED in each for each in later) else use

    def is_taken_as_layout(self, index: int) -> bool:
        """Whether it goes straight into a call such as `setDataLayout`."""
        code = self.code
        is_last = code[index - 1].text in (b"(", b",") and code[index + 1].text == b")"
        is_declaration = code[code.parents[index] - 2].kind is Kind.WORD
        callee = code.callee(code.parents[index]) if is_last and not is_declaration else b""
        return any(map(_TAKES_LAYOUT.fullmatch, (code[index].text, callee)))

    def is_docstring(self, index: int) -> bool:
        code = self.code
        starts = code[index - 1].text == b";" or (code[index - 1].text, code.parents[index]) == (
            b":",
            -1,
        )
        return (
            code.syntax.joins_adjacent
            and starts
            and code[index + 1].text == b";"
            and (code.data.startswith((b'"' * 3, b"'" * 3), code[index].span.start))
        )

    def is_meant_to_fail(self, index: int) -> bool:
        around = self.code.definition(index)
        failures = self._failures
        return bisect_left(failures, around.start) < bisect_left(failures, around.stop)

    def is_for_one_release(self, index: int) -> bool:
        """Whether a condition just above it asks for LLVM's version."""
        code = self.code
        first, end = max(index - REACH, code.definition(index).start), code[index].span.start
        for at in range(first, index):
            token = code[at]
            is_condition = token.text in _CONDITIONS or token.kind is Kind.DIRECTIVE
            if is_condition and code.data.count(b"\n", token.span.start, end) <= _LINES_GUARDED:
                start = token.span.start - code.column(at)
                if _LLVM_VERSION.search(code.data[start : start + REACH].partition(b"\n")[0]):
                    return True
        return False

    def _direct(self, index: int) -> Use:
        code, first, last = self.code, index, index
        opener = code.parents[index]
        use = self._matched(index) | self._formatted(index)
        # Brackets of a conditional or a list may stand between a string and what it is joined to.
        for _ in range(REACH):
            if self._is_operand(first - 1) or self._is_operand(last + 1) or self._is_joined(opener):
                return use | Use.PIECE
            if code[last + 1].text == b"." and _JOINS.fullmatch(code[last + 2].text):
                return use | Use.PIECE
            if code[opener].text not in (b"(", b"[") or code.callee(opener) not in (b"", *KEYWORDS):
                break
            first, last, opener = opener, code.partner(opener), code.parents[opener]
        return use | Use.PIECE if self._touches_macro(index) else use

    def _is_operand(self, index: int) -> bool:
        token, operator = self.code[index], self.code.syntax.operator or b"+"
        is_stream = token.text == b"<<"
        return token.kind is Kind.OPAQUE or token.text in (operator, operator + b"=") or is_stream

    def _is_joined(self, opener: int) -> bool:
        code = self.code
        if code[opener + 1].text == b"CONCAT":  # whole, unless a variable is among its arguments
            return code.partner(opener) != opener + 4
        return bool(_JOINS.fullmatch(code.callee(opener)))

    def _touches_macro(self, index: int) -> bool:
        """In C, `"e-p:" BITS` is one string, and so is one with an `#if` in the middle."""
        code = self.code
        is_body = code[index - 2].text == b"#define"
        neighbours = [code[index + 1], *([] if is_body else [code[index - 1]])]
        return code.syntax.joins_adjacent and any(
            each.kind is Kind.DIRECTIVE or (each.kind is Kind.WORD and each.text.isupper())
            for each in neighbours
        )

    def _matched(self, index: int) -> Use:
        code = self.code
        before, after = code[index - 1].text, code[index + 1].text
        is_key = after in (b":", b"=>", b"|") and before in (b"{", b",", b"(", b"|")
        is_case = before == b"(" and code.callee(index - 1) == b"Case"
        is_compared = before in _COMPARISONS or after in _COMPARISONS[:3]
        is_searched = _MATCHES.fullmatch(code.callee(code.parents[index]))
        return Use.MATCHED if is_key or is_case or is_compared or is_searched else Use.WHOLE

    def _formatted(self, index: int) -> Use:
        code = self.code
        method = code[index + 2].text if code[index + 1].text == b"." else b""
        callee = code.callee(code.parents[index])
        is_filled = method.startswith(b"replace") or any(map(_FORMATS.fullmatch, (method, callee)))
        return Use.TEMPLATE if is_filled or code[index + 1].text == b"%" else Use.WHOLE

    # Variables.

    def _names(self, index: int) -> Iterator[int]:
        """The words that may name the variable which a string is given to."""
        code = self.code
        statement = code.statement(code.parents[index] if code[index - 1].text == b"{" else index)
        marks = (at for at in code.own_level(statement) if code[at].text in (b"=", b":="))
        if (equals := next(marks, index)) < index:
            before = code.own_level(range(statement.start, equals))
            words = (at for at in before if code[at].kind is Kind.WORD)
            yield from (at for at in words if code[at + 1].text in (b"=", b":=", b":", b"["))
            if code[statement.start].text in (b"var", b"const"):
                yield statement.start + 1
        elif code[index - 1].kind is Kind.WORD and code[index - 1].text not in KEYWORDS:
            yield index - 1  # a macro, or a variable of CMake
        elif code[index - 2].kind is code[index - 3].kind is Kind.WORD:
            yield index - 2  # std::string name("...")

    def _uses(self, name: int) -> Iterator[int]:
        code = self.code
        is_member = code[name - 1].text in (b".", b"->", b"#define")
        end = len(code.tokens) if is_member else code.definition(name).stop
        places = self._places.get(code[name].text, [])
        following = places[bisect_left(places, name + 1) :][:_MOST_USES]
        return (at for at in following if at < end and code[at + 1].text != b"=")

    def _through_name(self, index: int) -> Use:
        code = self.code
        if code[index].kind is not Kind.WORD:  # a literal that fills the name in, and goes on
            return Use.PIECE
        after = code[index + 1]
        added = code[index + 1 + self._is_operand(index + 1)]
        if added.runs is not None:  # a quote or a line break ends a layout, and adds nothing to it
            is_extended = bool(re.match(rb"[\w:-]", text_of(added.runs)))
        else:
            is_extended = (self._is_operand(index + 1) and after.text != b"<<") or (
                after.text == b"." and bool(_JOINS.fullmatch(code[index + 2].text))
            )
        is_argument = code[index - 1].text in (b",", b"&")
        is_extended |= code[index - 1].text in (b"APPEND", b"PREPEND")
        is_extended |= self._format_goes_on(index)
        filled = Use.WHOLE if is_argument else self._formatted(index)
        return self._matched(index) | filled | (Use.PIECE if is_extended else Use.WHOLE)

    def _format_goes_on(self, index: int) -> bool:
        """Whether a string in the statement has a hole with more components after it."""
        texts = (text_of(self.code[at].runs or ()) for at in self.code.statement(index)[:REACH])
        return any(re.search(rb"(?:\}|%s)-|^-\w+:", text) for text in texts)

    @cached_property
    def _places(self) -> dict[bytes, list[int]]:
        """Where each word stands, also as the `{name}-` or `$name-` of a literal."""
        places: dict[bytes, list[int]] = {}
        for index, (kind, text, (start, end), _) in enumerate(self.code.tokens):
            if kind is Kind.WORD:
                places.setdefault(text, []).append(index)
            elif kind in (Kind.OPAQUE, Kind.STRING):
                for name in re.findall(rb"[{$(](\w+)[})]?-", self.code.data[start:end]):
                    places.setdefault(name, []).append(index)
        return places

    @cached_property
    def _failures(self) -> list[int]:
        words = (each for text, each in self._places.items() if _EXPECTS_FAILURE.fullmatch(text))
        return sorted(index for each in words for index in each)
