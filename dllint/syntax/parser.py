"""Parses one attribute or type with Lark, into nodes with offsets relative to its text."""

from functools import cache
from typing import Any

import lark
import lark.lexer

from dllint.base.source import Span, decode
from dllint.base.wording import clip, series
from dllint.syntax.lalr import load_parser
from dllint.syntax.lexer import PUNCTUATION, Lexer
from dllint.syntax.nodes import Node, SyntaxFault

_DROPPED = {*PUNCTUATION, "CIR_ANGLE", "CIR_CLOSE"}


class _NodeBuilder:
    """Builds the tree of nodes as Lark reduces, so that deep nesting needs no recursion."""

    def __default__(self, rule: str, children: list[Any], meta: object) -> Any:
        if rule.startswith("_"):  # Lark splices these into their parent
            return lark.Tree(rule, children)
        first, last = children[0], children[-1]
        start = first.start if isinstance(first, Node) else first.start_pos
        end = last.end if isinstance(last, Node) else last.end_pos
        # A leading token, such as `vector` or a literal, becomes the node's text.
        text = "" if isinstance(first, Node) else first.value
        parts = tuple(
            child
            if isinstance(child, Node)
            else Node(child.type, child.start_pos, child.end_pos, child.value, ())
            for child in (children[1:] if text else children)
            if isinstance(child, Node) or child.type not in _DROPPED
        )
        return Node(str(rule), start, end, text, parts)


@cache
def _parser() -> lark.Lark:
    return load_parser("grammar", _NodeBuilder())


def parse(text: bytes, parsed_names: frozenset[str]) -> Node:
    """Return the tree of an attribute or a type, or raise `SyntaxFault` at the first bad token."""
    parser = _parser().parse_interactive("")
    feed = parser.parser_state.feed_token
    lexer = Lexer(text, parsed_names)
    token = last = lark.Token("$END", "", 0, end_pos=0)
    try:
        for token in lexer:
            feed(token)
            last = token
        token = lark.Token("$END", "", last.start_pos, end_pos=last.end_pos)
        root: Node = feed(token, True)
    except lark.UnexpectedToken:
        raise _unexpected(text, parsed_names, token) from None
    return root.parts[0]


def _unexpected(text: bytes, parsed_names: frozenset[str], found: lark.Token) -> SyntaxFault:
    span = Span(found.start_pos or 0, found.end_pos or 0)
    is_end = found.type == "$END"
    # The failed parser has already reduced for the bad token, so replay up to it.
    parser = _parser().parse_interactive("")
    for token in Lexer(text, parsed_names):
        if token.start_pos == span.start and not is_end:
            break
        parser.feed_token(token)
    state = parser.parser_state
    accepted = {kind for kind in state.parse_conf.states[state.position] if _accepts(state, kind)}
    shown = "the end" if is_end else f"'{clip(decode(text[span.start : span.end]), 40)}'"
    help = correction = None
    if found.type == "WORD" and "STRING" in accepted:
        help = f'a string needs quotes: "{clip(found, 40)}"'
        correction = f'"{found}"'
    elif found.type in ("RANGLE", "RSQUARE") and text[: span.start].rstrip().endswith(b","):
        help = "remove the comma before it"
    elif accepted == {"COLON"}:
        help = "a dense value needs its type, as in dense<[32, 64]> : vector<2xi64>"
    return SyntaxFault(span, f"expected {_in_words(accepted)}, found {shown}", help, correction)


def _accepts(state: Any, kind: str) -> bool:
    """Return whether the parser could take a token next. Its state is left as it was."""
    stack, table = list(state.state_stack), state.parse_conf.states
    while kind.isupper() and kind in table[stack[-1]]:
        _, rule = table[stack[-1]][kind]
        if not hasattr(rule, "expansion"):  # a shift
            return True
        del stack[len(stack) - len(rule.expansion) :]
        stack.append(table[stack[-1]][rule.origin.name][1])
        if stack[-1] == state.parse_conf.end_state:
            return True
    return False


def _in_words(accepted: set[str]) -> str:
    marks = set(accepted)
    if "DENSE" in accepted:
        words, marks = ["a value"], marks - {"LSQUARE", "LBRACE", "LPAREN"}
    elif "ENTRY" in accepted:
        words, marks = ["an entry (key = value)"], marks - {"LPAREN"}
    else:
        names = {
            "SCALAR_TYPE": "a type",
            "STRING": "a quoted string",
            "NUMBER": "a number",
            "WORD": "a name",
            "$END": "the end of the attribute",
        }
        words = [word for kind, word in names.items() if kind in accepted]
        if "SHAPE" in accepted and not words:
            words = ["a length, as in '4 x'"]
        if "SCALAR_TYPE" in accepted:
            marks.discard("LPAREN")
    if len(marks & {"COLON", "COMMA", "$END"}) > 1:
        marks.discard("COLON")  # an optional type is rarely what is missing
    words += [f"'{mark}'" for kind, mark in PUNCTUATION.items() if kind in marks]
    return series(words or ["something else"], "or")
