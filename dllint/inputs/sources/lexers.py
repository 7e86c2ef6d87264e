"""Pygments' lexers, mended where they would hide a literal or misplace its end."""

from typing import Any, ClassVar

from pygments.lexer import include, inherit
from pygments.lexers import c_cpp, make, rust
from pygments.token import Comment, Punctuation, String, Text, _TokenType

DIRECTIVE: _TokenType = Comment.Directive
MACRO_START, MACRO_END = Punctuation.MacroStart, Punctuation.MacroEnd


class CppLexer(c_cpp.CppLexer):
    """Pygments takes a macro's body for a comment, and is slow to guess at functions."""

    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"^[ \t]*#[ \t]*define\b", MACRO_START, "define"),
            (r"^[ \t]*#[ \t]*if[ \t]+0(?=[ \t]*(?:/[*/]|$))", DIRECTIVE, "if0"),
            (r"^[ \t]*#(?:\\\n|/(?![*/])|[^\n/])*", DIRECTIVE),
            include("code"),
        ],
        "if0": [(r"[ \t]*#[ \t]*el(?:se|if)\w*", DIRECTIVE, "#pop"), include("skipped")],
        "skipped": [
            (r"[ \t]*#[ \t]*if\w*", DIRECTIVE, "skipped"),
            (r"[ \t]*#[ \t]*endif\b", DIRECTIVE, "#pop"),
            (r".*\n", Comment),
        ],
        "define": [(r"\n", MACRO_END, "#pop"), include("code")],
        "code": [
            (r"//(?:\\\n|.)*|/\*[\w\W]*?(?:\*/|\Z)", Comment),
            (r'(?:[LuU]|u8)?R"([^\\()\s]{0,16})\([\w\W]*?\)\1"', String),
            (r'(?:[LuU]|u8)?"', String, "string"),
            (r"(?:[LuU]|u8)?'(?:\\.|[^\\'\n]){1,8}'", String.Char),
            (r"\d[\w.']*|\w+|\\\n|[^\S\n]+|[\w\W]", Text),
        ],
    }


class RustLexer(rust.RustLexer):
    """Pygments takes a doc comment for a string, and knows no raw string in an attribute."""

    tokens: ClassVar[dict[str, list[Any]]] = {
        "base": [(r"//.*\n", Comment), (r"/\*", Comment, "comment"), inherit],
        "attribute[": [
            (r'(?s)r(#*)".*?"\1', String),
            (r'[^"\]\[]+?(?=r#*")', Comment.Preproc),
            inherit,
        ],
    }


class CMakeLexer(make.CMakeLexer):
    """Pygments ends a quoted argument at an escaped quote, and at the end of a line."""

    tokens: ClassVar[dict[str, list[Any]]] = {
        "args": [
            (r'"(?:\\[\w\W]|[^"\\])*"|\[(=*)\[[\w\W]*?\]\1\]', String),
            (r'(?:\\.|[^()"#\\\s])+', Text),
            inherit,
        ]
    }
