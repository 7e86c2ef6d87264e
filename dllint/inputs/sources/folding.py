"""Folds each constant string expression into one token, and ends statements with `;`."""

import re
from collections.abc import Iterable

from dllint.base.source import Span
from dllint.inputs.sources.syntax import Syntax
from dllint.inputs.sources.tokens import Token, TokenKind

OPENERS, CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")
KEYWORDS = {b"return", b"else", b"if", b"in", b"case", b"yield", b"and", b"or", b"not", b"assert"}
# Calls that give their strings back, joined, or as a layout or a triple.
_CONVERSION = re.compile(
    rb"(?:\w+::)*(?:string|string_view|StringRef|StringLiteral|Twine|StrCat|String::from|Some"
    rb"|(?P<type>DataLayout|TargetData|Triple|TargetTriple)(?:::create)?)"
    rb"|(?:concat|indoc)!|!strconcat|str|dedent|textwrap\.dedent"
)
_METHODS = (b"into", b"to_string", b"to_owned", b"as_str", b"c_str", b"encode")


def fold(tokens: Iterable[Token], syntax: Syntax) -> list[Token]:
    """Return the tokens with constant strings joined, and a `;` after each statement."""
    folded: list[Token] = []
    brackets = [b""]
    for token in tokens:
        if token.text == b"\n":
            if brackets[-1] in syntax.line_ends_statement and folded and _may_end(folded[-1]):
                folded.append(token._replace(text=b";"))
            continue
        folded.append(token)
        if token.text in OPENERS:
            brackets.append(token.text)
        elif token.text in CLOSERS:
            brackets = brackets[:-1] or brackets
        if token.text == b")":
            _fold_call(folded)
        while _fold_pair(folded, syntax):
            pass
    return folded


def _may_end(last: Token) -> bool:
    """Return whether a statement can end after this token, which an operator cannot."""
    return last.kind is not TokenKind.MARK or last.text in CLOSERS


def _fold_pair(folded: list[Token], syntax: Syntax) -> bool:
    """Join the last two strings if they are concatenated, and return whether they were."""
    if len(folded) < 3 or folded[-1].kind is not TokenKind.STRING:
        return False
    has_operator = folded[-2].kind is TokenKind.MARK and folded[-2].text == syntax.operator
    first = -3 if has_operator else -2
    if folded[first].kind is not TokenKind.STRING or not (has_operator or syntax.joins_adjacent):
        return False
    _merge(folded, len(folded) + first)
    return True


def _fold_call(folded: list[Token]) -> None:
    """Fold a call that only passes its strings on, as `StringRef("e")` does."""
    start = len(folded) - 2
    while start >= 0 and (folded[start].kind is TokenKind.STRING or folded[start].text == b","):
        start -= 1
    strings = sum(token.kind is TokenKind.STRING for token in folded[max(start, 0) :])
    if start < (0 if strings else 3):
        return
    if folded[start].text == b"CONCAT" or folded[start - 1].text == b"CONCAT":  # of CMake
        if strings:
            closer = folded.pop()
            _merge(folded, start + 1)
            folded.append(closer)
        return
    if folded[start].text != b"(":
        return
    first = path_start(folded, start)
    callee = b"".join(token.text for token in folded[first:start])
    if not strings:
        is_method = folded[start - 2].text == b"." and folded[start - 3].kind is TokenKind.STRING
        if is_method and folded[start - 1].text in _METHODS:
            _merge(folded, start - 3)
    elif match := _CONVERSION.fullmatch(callee):
        if strings == 1 or not match["type"]:
            _merge(folded, first, match["type"] or b"")
    elif not callee and strings == 1 and (not start or folded[start - 1].text not in CLOSERS):
        _merge(folded, start)


def path_start(tokens: list[Token], end: int) -> int:
    """Return where a name such as `a::b.c` or `concat!` starts, if one ends before `end`."""
    start = end - (end > 0 and tokens[end - 1].text == b"!")
    while (
        start
        and tokens[start - 1].kind is TokenKind.WORD
        and tokens[start - 1].text not in KEYWORDS
    ):
        start -= 1
        if not start or tokens[start - 1].text not in (b"::", b".", b"->", b"!"):
            break
        start -= 1
    return start


def _merge(folded: list[Token], first: int, type_: bytes = b"") -> None:
    """Replace the tokens from `first` on by one string that holds all their text."""
    head, *rest = (token for token in folded[first:] if token.kind is TokenKind.STRING)
    runs = head.runs or []
    for token in rest:
        runs += token.runs or ()  # in place, or a long concatenation would be quadratic
    span = Span(folded[first].span.start, folded[-1].span.end)
    folded[first:] = [Token(TokenKind.STRING, type_ or head.text, span, runs)]
