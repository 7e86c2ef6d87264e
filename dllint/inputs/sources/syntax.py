"""Describes how each language writes a string, and how it joins strings."""

from typing import NamedTuple

from dllint.inputs import languages


class LiteralSyntax(NamedTuple):
    """One way to write a string literal. The fields that hold bytes are regular expressions."""

    opener: bytes
    closer: bytes  # a `\1` stands for the opener's group
    escape: bytes | None = None  # None for a raw literal
    hole: bytes | None = None  # where a value is filled in
    spans_lines: bool = False
    skips_quotes: bool = False  # raw, but a backslash keeps a quote from ending it
    field: bytes | None = None  # code that is filled in, whose quotes and line breaks end nothing


class Syntax(NamedTuple):
    """What is needed to find the strings of one language."""

    lexer: str  # Pygments' name for it, or that of a class in lexers.py
    forms: tuple[LiteralSyntax, ...]
    operator: bytes | None = None  # of concatenation
    joins_adjacent: bool = False
    # The brackets in which a line break ends a statement; b"" stands for the top level.
    line_ends_statement: tuple[bytes, ...] = ()


_NUMBERED = rb"[0-7]{1,3}|u[\dA-Fa-f]{4}|U[\dA-Fa-f]{8}"
_BYTE = rb"x[\dA-Fa-f]{2}"
_C = rb"\\(?:\r?\n|x[\dA-Fa-f]{1,8}|%s|.)" % _NUMBERED
_USUAL = rb"\\(?:%s|%s|.)" % (_BYTE, _NUMBERED)
_PYTHON = rb"""\\(?:\r?\n|%s|%s|[\\'"abfnrtv])""" % (_BYTE, _NUMBERED)
_RUST = rb"\\(?:\r?\n\s*|%s|u\{[\dA-Fa-f]{1,6}\}|.)" % _BYTE
_JULIA = rb"\\(?:\r?\n[ \t]*|%s|%s|.)" % (_BYTE, _NUMBERED)
_BRACES = rb"\{\{|\}\}"
_ALWAYS = rb""
_INNER = rb""""[^"\n]*"|'[^'\n]*'"""
_PYTHON_FIELD = rb"""\{\{|\{(?>[^{}"']+|%s|\{[^{}]*\}){1,200}\}""" % _INNER
_JULIA_FIELD = rb"""\$\((?>[^()"]+|%s|\([^()]*\)){1,200}\)""" % _INNER

_PYTHON_FORMS = tuple(
    LiteralSyntax(prefix + quote, quote, escape, hole, len(quote) > 1, True, field)
    for prefix, escape, hole, field in (
        (rb"[bBuU]?", _PYTHON, None, None),
        (rb"(?i:rb?|br)", None, None, None),
        (rb"[fFtT]", _PYTHON + b"|" + _BRACES, rb"\{", _PYTHON_FIELD),
        (rb"(?i:r[ft]|[ft]r)", _BRACES, rb"\{", _PYTHON_FIELD),
    )
    for quote in (b'"' * 3, b"'" * 3, b'"', b"'")
)
_JULIA_FORMS = tuple(
    LiteralSyntax(
        prefix + quote,
        quote,
        escape,
        hole,
        spans_lines=True,
        field=None if prefix else _JULIA_FIELD,
    )
    for prefix, escape, hole in (
        (b"", _JULIA, rb"\$"),
        (b"raw", rb'\\["\\](?<!\\\\)|\\\\(?=\\*")', None),
        (rb"\w+", _JULIA, _ALWAYS),  # a regular expression, or any other macro's
    )
    for quote in (b'"' * 3, b'"')
)
SYNTAXES = {
    languages.CPP: Syntax(
        "CppLexer",
        (
            LiteralSyntax(
                rb'(?:[LuU]|u8)?R"([^\\()\s]{0,16})\(', rb'\)\1"(?:sv?\b)?', spans_lines=True
            ),
            LiteralSyntax(rb'(?:[LuU]|u8)?"', rb'"(?:sv?\b)?', _C),
        ),
        b"+",
        joins_adjacent=True,
    ),
    languages.PYTHON: Syntax(
        "python", _PYTHON_FORMS, b"+", joins_adjacent=True, line_ends_statement=(b"",)
    ),
    languages.RUST: Syntax(
        "RustLexer",
        (
            LiteralSyntax(rb'[bc]?r(#*)"', rb'"\1', spans_lines=True),
            LiteralSyntax(rb'[bc]?"', b'"', _RUST, spans_lines=True),
        ),
        b"+",
    ),
    languages.JULIA: Syntax("julia", _JULIA_FORMS, b"*", line_ends_statement=(b"",)),
    languages.GO: Syntax(
        "go",
        (LiteralSyntax(b'"', b'"', _USUAL), LiteralSyntax(b"`", b"`", spans_lines=True)),
        b"+",
        line_ends_statement=(b"", b"{"),
    ),
    languages.TABLEGEN: Syntax(
        "tablegen",
        (LiteralSyntax(b'"', b'"', rb"\\."), LiteralSyntax(rb"\[\{", rb"\}\]", spans_lines=True)),
        b"#",
        joins_adjacent=True,
    ),
    languages.CMAKE: Syntax(
        "CMakeLexer",
        (
            LiteralSyntax(b'"', b'"', rb"\\(?:\r?\n|.)", rb"\$\w*[{<]", spans_lines=True),
            LiteralSyntax(rb"\[(=*)\[", rb"\]\1\]", spans_lines=True),
            LiteralSyntax(rb"(?<=[\s(])(?=[A-Za-z]\w*-[\w:.-]+[\s)])", rb"(?=[\s)])"),  # unquoted
        ),
        line_ends_statement=(b"",),
    ),
    languages.JSON: Syntax("json", (LiteralSyntax(b'"', b'"', _USUAL),)),
}
