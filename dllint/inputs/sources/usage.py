"""Tells what the code does with a string, since only one that is used whole is a layout."""

import re
from enum import Flag, auto

from dllint.inputs.embedded import text_of
from dllint.inputs.sources.code import REACH, Code
from dllint.inputs.sources.folding import KEYWORDS
from dllint.inputs.sources.matching import is_matched, is_only_matched
from dllint.inputs.sources.tokens import TokenKind
from dllint.inputs.sources.variables import Variables

_FORMATS = re.compile(rb"(?i)\w*(?:printf|format[vf]?|substitute|template)|write(?:ln)?|println")
_JOINS = re.compile(
    rb"(?i)\w*(?:append\w*|concat|strn?(?:cat|cpy)|join|push_str|insert|write_?str(?:ing)?)|string"
)
_STREAM = re.compile(rb"\w*ostream")
_TAKES_LAYOUT = re.compile(rb"(?i)\w*(?:data_?layout|target_?data)(?:_?str(?:ing)?)?!?")
_LLVM_VERSION = re.compile(rb"(?i)llvm\w*ver|(?:llvm|nvvm)[\w.:() -]*version|llvm[_-]?\d")
_JULIA_VERSION = re.compile(rb"\bVERSION *[<>]")  # each Julia comes with one LLVM
_CONDITIONS = (b"if", b"elif", b"elseif", b"?", b"match", b"switch", b"cfg")
_LINES_GUARDED = 8


class StringUse(Flag):
    """What the code does with a string. `WHOLE` means none of the other things."""

    WHOLE = 0
    MATCHED = auto()  # compared with another string, or searched for
    PIECE = auto()  # something is added to it
    TEMPLATE = auto()  # it is formatted, or something in it is replaced


class Usage:
    """Answers questions about the strings of one file, each named by the index of its token."""

    def __init__(self, code: Code) -> None:
        self.code, self.variables = code, Variables(code)

    def of(self, index: int) -> StringUse:
        """Return what is done with the string, directly or through the variable that holds it."""
        code, uses = self.code, self.variables.uses(index)
        use = self._direct(index)
        for at in uses:
            use |= self._through_name(at)
        is_compared = is_matched(code, index) or is_only_matched(code, uses)
        return use | StringUse.MATCHED if is_compared else use

    def is_taken_as_layout(self, index: int) -> bool:
        """Return whether the string goes straight into a call such as `setDataLayout`."""
        code = self.code
        is_last = code[index - 1].text in (b"(", b",") and code[index + 1].text == b")"
        is_declaration = code[code.parents[index] - 2].kind is TokenKind.WORD
        callee = code.callee(code.parents[index]) if is_last and not is_declaration else b""
        return any(map(_TAKES_LAYOUT.fullmatch, (code[index].text, callee)))

    def is_docstring(self, index: int) -> bool:
        """Return whether the string is a Python docstring."""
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

    def is_for_one_release(self, index: int) -> bool:
        """Return whether a condition just above the string tests LLVM's version."""
        code = self.code
        first, end = max(index - REACH, code.definition(index).start), code[index].span.start
        for at in range(first, index):
            token = code[at]
            is_condition = token.text in _CONDITIONS or token.kind is TokenKind.DIRECTIVE
            if is_condition and code.data.count(b"\n", token.span.start, end) <= _LINES_GUARDED:
                start = token.span.start - code.column(at)
                line = code.data[start : start + REACH].partition(b"\n")[0]
                if _LLVM_VERSION.search(line) or _JULIA_VERSION.search(line):
                    return True
        return False

    def _direct(self, index: int) -> StringUse:
        """Return what the expression around the string does with it."""
        code, first, last = self.code, index, index
        opener = code.parents[index]
        use = self._formatted(index)
        # Brackets of a conditional or a list may stand between a string and what it is joined to.
        for _ in range(REACH):
            if self._is_operand(first - 1) or self._is_operand(last + 1) or self._is_joined(opener):
                return use | StringUse.PIECE
            if _JOINS.fullmatch(code.method_on(last)):
                return use | StringUse.PIECE
            if code[opener].text not in (b"(", b"[") or code.callee(opener) not in (b"", *KEYWORDS):
                break
            first, last, opener = opener, code.partner(opener), code.parents[opener]
        return use | StringUse.PIECE if self._touches_macro(index) else use

    def _is_operand(self, index: int) -> bool:
        """Return whether this token joins its neighbour to more text, as `+` and `<<` do."""
        token, operator = self.code[index], self.code.syntax.operator or b"+"
        is_stream = token.text == b"<<"
        return (
            token.kind is TokenKind.OPAQUE or token.text in (operator, operator + b"=") or is_stream
        )

    def _is_joined(self, opener: int) -> bool:
        """Return whether this bracket opens a call that concatenates its arguments."""
        code = self.code
        if code[opener + 1].text == b"CONCAT":  # whole, unless a variable is among its arguments
            return code.partner(opener) != opener + 4
        return bool(_JOINS.fullmatch(code.callee(opener)))

    def _touches_macro(self, index: int) -> bool:
        """Return whether C joins the string to a neighbour, as in `"e-p:" BITS` or across `#if`."""
        code = self.code
        is_body = code[index - 2].text == b"#define"
        neighbours = [code[code.beside(index, step)] for step in ((1,) if is_body else (1, -1))]
        return code.syntax.joins_adjacent and any(
            token.kind is TokenKind.STRING
            or (token.kind is TokenKind.WORD and token.text.isupper())
            for token in neighbours
        )

    def _formatted(self, index: int) -> StringUse:
        """Return `TEMPLATE` if values are formatted or replaced into this token, else `WHOLE`."""
        code = self.code
        method = code.method_on(index)
        callee = code.callee(code.parents[index])
        is_filled = method.startswith(b"replace") or any(map(_FORMATS.fullmatch, (method, callee)))
        return StringUse.TEMPLATE if is_filled or code[index + 1].text == b"%" else StringUse.WHOLE

    def _through_name(self, index: int) -> StringUse:
        """Return what the code does with a string's variable at one place where it is named."""
        code = self.code
        if code[index].kind is not TokenKind.WORD:  # a literal such as "{name}-n32" adds to it
            return StringUse.PIECE
        after = code[index + 1]
        is_streamed = code[index - 1].text == after.text == b"<<"
        added = code[index + 1 + self._is_operand(index + 1)]
        if added.runs is not None:  # a quote or a line break ends a layout, and adds nothing to it
            is_extended = bool(re.match(rb"[\w:-]", text_of(added.runs)))
        else:
            is_extended = (self._is_operand(index + 1) and not is_streamed) or (
                bool(_JOINS.fullmatch(code.method_on(index)))
            )
        is_argument = code[index - 1].text in (b",", b"&")
        is_extended |= self._goes_to_builder(index) or self._format_goes_on(index)
        filled = StringUse.WHOLE if is_argument else self._formatted(index)
        return filled | (StringUse.PIECE if is_extended else StringUse.WHOLE)

    def _goes_to_builder(self, index: int) -> bool:
        """Return whether the variable is appended to a stream or a string builder."""
        code, opener = self.code, self.code.parents[index]
        callee = code.callee(opener)
        return bool(
            code[index - 1].text in (b"APPEND", b"PREPEND", b"+=")
            or (callee != b"string" and _JOINS.fullmatch(callee))  # in C++, that only converts
            or (callee and any(_STREAM.fullmatch(code[opener - back].text) for back in (1, 2)))
        )

    def _format_goes_on(self, index: int) -> bool:
        """Return whether the statement has a format string that adds components after a field."""
        texts = (self.code.string(at) for at in self.code.statement(index)[:REACH])
        return any(re.search(rb"(?:\}|%s)-|^-\w+:", text) for text in texts)
