"""Cuts source code into words, marks and literals. Pygments tells code from comments."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, String, _TokenType

from dllint.base.source import Span, decode, encode, text_start
from dllint.inputs.embedded import CopiedRun
from dllint.inputs.sources import lexers
from dllint.inputs.sources.literals import opening, read_literal
from dllint.inputs.sources.syntax import Syntax
from dllint.inputs.sources.tables import without_tables

_CODE = re.compile(rb"(?P<word>\w+)|\\\r?\n|[=!]==|[+*=!<>:]=|[=-]>|::|<<|\|\||&&|[\r\n]|[!-~]")
_NOT_TEXT = (String.Backtick, String.Regex)


class TokenKind(Enum):
    WORD = auto()
    MARK = auto()
    STRING = auto()
    OPAQUE = auto()  # a literal with a hole, or one that is no string
    DIRECTIVE = auto()  # of the preprocessor


class Token(NamedTuple):
    kind: TokenKind
    text: bytes  # for a string, the type that it was made into, such as `DataLayout`, if any
    span: Span
    runs: list[CopiedRun] | None = None


class Lost(Exception):
    """Raised when the lexer cannot follow the file, so that no literal in it can be trusted."""

    def __init__(self, offset: int) -> None:
        self.offset = offset


def tokens_of(data: bytes, syntax: Syntax) -> Iterator[Token]:
    """Yield the file's tokens, without its comments. Raise `Lost` if the lexer goes astray."""
    opener, read_to, code_start = opening(syntax.forms), 0, text_start(data)
    code = without_tables(data)
    for kind, start, end in _lexed(code, syntax):
        is_comment = _is_a(kind, Comment)
        if start < read_to:
            if end > read_to and code[read_to:end].strip() and (is_comment or _is_a(kind, String)):
                raise Lost(start)
            continue
        if is_comment or _is_a(kind, String.Char) or kind in (lexers.MACRO_START, lexers.MACRO_END):
            found = list(_in_place_of(kind, data, Span(start, end)))
        elif opener.match(code, start):
            literal = read_literal(data, start, syntax.forms)
            if literal is None:
                raise Lost(start)
            end = read_to = literal.end
            own_kind = TokenKind.OPAQUE if literal.runs is None else TokenKind.STRING
            found = [Token(own_kind, b"", Span(start, end), literal.runs)]
        elif any(_is_a(kind, family) for family in _NOT_TEXT):
            found = [Token(TokenKind.OPAQUE, b"", Span(start, end))]
        elif b'"' in code[start:end].replace(b'\\"', b""):
            raise Lost(start)
        else:
            continue
        yield from _words_and_marks(code, code_start, start)
        yield from found
        code_start = end
    yield from _words_and_marks(code, code_start, len(data))


def _lexed(data: bytes, syntax: Syntax) -> Iterator[tuple[_TokenType, int, int]]:
    """Yield Pygments' tokens with their offsets in bytes.

    Pygments ends lines only at line feeds, so each carriage return is first replaced by one
    character that keeps the offsets right.
    """
    start = text_start(data)
    text = decode(data[start:]).replace("\\\r\n", " \\\n").replace("\r\n", " \n")
    for _, kind, part in _lexer(syntax.lexer).get_tokens_unprocessed(
        text.replace("\r", "\n") + "\n"
    ):
        end = start + (len(part) if part.isascii() else len(encode(part)))
        if part:
            yield kind, start, min(end, len(data))
        start = end
    if start != len(data) + 1:
        raise Lost(start)


def _lexer(name: str) -> Lexer:
    """Return our mended lexer of this name, or else Pygments' own."""
    mended: type[Lexer] | None = getattr(lexers, name, None)
    return mended() if mended else get_lexer_by_name(name)


def _in_place_of(kind: _TokenType, data: bytes, span: Span) -> Iterator[Token]:
    """Yield the tokens that stand for a comment, a character literal or a macro's edge.

    A macro reads as a statement of its own, and Rust's attributes come as directives.
    """
    if kind in (lexers.MACRO_START, lexers.MACRO_END):
        yield Token(TokenKind.MARK, b";", span)
    if kind is lexers.MACRO_START:
        yield Token(TokenKind.MARK, b"#define", span)
    elif kind in (lexers.DIRECTIVE, Comment.Preproc):
        yield Token(TokenKind.DIRECTIVE, data[span.start : span.end], span)
    elif _is_a(kind, String.Char):
        yield Token(TokenKind.OPAQUE, b"", span)
    elif kind is not lexers.MACRO_END and data.endswith(b"\n", *span):
        yield Token(TokenKind.MARK, b"\n", Span(span.end - 1, span.end))


def _words_and_marks(data: bytes, start: int, end: int) -> Iterator[Token]:
    """Yield the words and the punctuation in a stretch that holds no comment or literal."""
    for match in _CODE.finditer(data, start, end):
        if not match[0].startswith(b"\\"):
            text = b"\n" if match[0] == b"\r" else match[0]
            yield Token(
                TokenKind.WORD if match["word"] else TokenKind.MARK, text, Span(*match.span())
            )


def _is_a(kind: _TokenType, family: _TokenType) -> bool:
    """Return whether one of Pygments' token types belongs to a family, such as `Comment`."""
    return kind[: len(family)] == family
