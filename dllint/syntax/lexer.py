"""Tokens for grammar.lark.

A plain regular lexer cannot do this: a dialect's attribute ends where its brackets balance,
`4xf32` is two tokens, and `ptr` is a type only inside an LLVM type.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lark import Token

from dllint.base import limits
from dllint.base.errors import nearest
from dllint.base.literals import unknown_escape
from dllint.base.source import Span, decode, encode
from dllint.base.wording import clip
from dllint.facts import releases
from dllint.facts.dialects import FIELD_ATTRIBUTES
from dllint.facts.dlti import ATTRIBUTES
from dllint.syntax import scanning
from dllint.syntax.nodes import SyntaxFault

_TOKEN = re.compile(
    rb"\s*(?:(?P<word>[A-Za-z_][\w$.]*)|(?P<mark>->|[<>()\[\]{},:=])"
    rb"|(?P<NUMBER>-?\s*(?:0x[0-9A-Fa-f]+|\d+(?:\.\d*(?:[eE][-+]?\d+)?)?))"
    rb"|(?P<STRING>%(string)s)|(?P<dialect>[#!][\w$.-]+)|(?P<comment>%(comment)s)"
    rb"|(?P<symbol>@(?:[\w$.]+|%(string)s)(?:::@(?:[\w$.]+|%(string)s))*)|(?P<stray>\S[\x80-\xbf]*))"
    % {b"string": scanning.STRING, b"comment": scanning.COMMENT}
)
_SHAPE = re.compile(rb"(?:_(?:\d+|[?*]|\[_\d+(?:_x_\d+)*_\])_x)+".replace(b"_", scanning.TRIVIA))
_SCALAR_TYPE = re.compile(r"[su]?i\d+|index|none|token")
_INNER_NAME = re.compile(rb"<\s*([A-Za-z_][\w$.]*)")

_MARKS = {
    "<": "LANGLE", ">": "RANGLE", "[": "LSQUARE", "]": "RSQUARE", "(": "LPAREN", ")": "RPAREN",
    "{": "LBRACE", "}": "RBRACE", ",": "COMMA", ":": "COLON", "=": "EQUALS", "->": "ARROW",
}  # fmt: skip
PUNCTUATION = {name: mark for mark, name in _MARKS.items()}
_KEYWORDS = {
    "true": "BOOL", "false": "BOOL", "dense": "DENSE", "array": "ARRAY", "packed": "PACKED",
    "opaque": "OPAQUE", "complex": "COMPLEX", "tuple": "TUPLE", "vector": "VECTOR",
    "tensor": "SHAPED", "memref": "SHAPED", "unit": "OPAQUE_ATTRIBUTE",
}  # fmt: skip
_OPAQUE_KEYWORDS = {
    "affine_map", "affine_set", "dense_resource", "distinct", "loc", "sparse", "strided",
}  # fmt: skip
_LLVM_WORDS = {
    "ptr", "array", "struct", "vec", "void", "func", "target", "token", "label", "metadata",
    "byte", "ppc_fp128", "x86_mmx", "x86_amx",
}  # fmt: skip
_PARSED_NAMES = {
    **{f"#{name}": attribute.syntax for name, attribute in ATTRIBUTES.items()},
    **{f"#{name}": "FIELDS" for name in FIELD_ATTRIBUTES},
    "!llvm.ptr": "LLVM_POINTER",
    "!llvm.array": "LLVM_ARRAY",
    "!llvm.byte": "LLVM_BYTE",
    "!llvm.struct": "LLVM_STRUCT",
    "!llvm.ppc_fp128": "SCALAR_TYPE",
    "!ptr.ptr": "PTR",
}
_NEED_BODY = {"ENTRY", "FUNCTION_POINTER", "TABLE", "FIELDS"}
_TAKE_SHAPE = {"VECTOR", "SHAPED", "LLVM_ARRAY"}


class _Bracket(NamedTuple):
    head: str  # the token before it, or LBRACE
    offset: int
    resume_at: int | None  # past the `>` of `#dlti<dl_spec<...> dropped text>`


class Lexer:
    """Cuts the text of an attribute or a type into the tokens of grammar.lark."""

    def __init__(self, text: bytes, parsed_names: frozenset[str]) -> None:
        self.text, self.parsed_names = text, parsed_names
        self.position = 0
        self.previous = ""
        self.brackets: list[_Bracket] = []
        self.resume_at: int | None = None
        self.comments: list[Span] = []

    def __iter__(self) -> Iterator[Token]:
        while match := _TOKEN.match(self.text, self.position):
            group = match.lastgroup or ""
            start, self.position = match.span(group)
            if group == "comment":
                self.comments.append(Span(start, self.position))
                continue
            takes_shape = self.previous in _TAKE_SHAPE
            self.previous, text = self._classify(group, decode(match[group]), start)
            yield Token(self.previous, text, start, end_pos=self.position)
            if takes_shape and (shape := _SHAPE.match(self.text, self.position)):
                self.previous, self.position = "SHAPE", shape.end()
                text = re.sub(scanning.COMMENT, b"", shape[0]).decode()
                yield Token("SHAPE", text, shape.start(), end_pos=shape.end())

    def _classify(self, group: str, text: str, start: int) -> tuple[str, str]:
        inside = self.brackets[-1].head if self.brackets else ""
        in_cir = inside in ("CIR_TYPE", "CIR_OPEN")
        if group == "mark":
            return self._mark(text, start, in_cir), text
        if group == "dialect":
            kind, text = self._dialect_name(text, start)
            return ("CIR_WORD" if in_cir and text.startswith("#") else kind), text
        if in_cir:
            return "CIR_WORD", text
        if group == "word":
            return self._word(text, start, inside)
        if group == "STRING":
            self._check_escapes(start)
        elif text == '"':
            raise SyntaxFault(Span(start, self.position), "this string has no closing quote")
        return ("OPAQUE_ATTRIBUTE" if group == "symbol" else group), text

    def _check_escapes(self, start: int) -> None:
        offset = unknown_escape(self.text[start : self.position])
        if offset is not None:
            span = Span(start + offset, start + offset + 2)
            raise SyntaxFault(
                span,
                f"unknown escape {decode(self.text[span.start : span.end])} in a string",
                r"the escapes are \\, \", \n, \t and two hex digits",
            )

    def _mark(self, mark: str, start: int, in_cir: bool) -> str:
        kind = _MARKS[mark]
        if mark in "<([{":
            head = self.previous if mark == "<" else kind
            if head == "CIR_TYPE":
                kind = "CIR_ANGLE"
            elif in_cir:
                head = kind = "CIR_OPEN"
            elif mark == "(" and self.brackets and self.brackets[-1].head == "LLVM_STRUCT":
                head = "LLVM_STRUCT"
            self.brackets.append(_Bracket(head, start, self.resume_at))
            self.resume_at = None
            limits.require("attribute nesting", len(self.brackets))
        elif mark in ">)]}" and self.brackets:
            bracket = self.brackets.pop()
            if bracket.head in _NEED_BODY and self.comments and mark == ">":
                self._check_comments(bracket.offset)
            self.position = bracket.resume_at or self.position
            return "CIR_CLOSE" if bracket.head == "CIR_OPEN" else kind
        elif in_cir:
            return "CIR_WORD"
        return kind

    def _check_comments(self, opening: int) -> None:
        """Refuse a comment that would mislead MLIR's count of an attribute's brackets."""
        if self.comments[-1].start < opening:
            return
        counted = scanning.brackets_end(self.text, opening, self.position, comments=False)
        if counted == (self.position, True):
            return
        for comment in self.comments:
            alone = b"<%s\n>" % self.text[comment.start : comment.end]
            counted = scanning.brackets_end(alone, 0, len(alone), comments=False)
            if comment.start > opening and counted != (len(alone), True):
                raise SyntaxFault(
                    comment,
                    "this comment has an unbalanced bracket or quote, which MLIR counts as part "
                    "of the attribute",
                    "reword the comment, or move it out of the attribute",
                )

    def _word(self, word: str, start: int, inside: str) -> tuple[str, str]:
        names_a_field = inside == "LBRACE" and self.previous in ("LBRACE", "COMMA")
        if names_a_field or inside in ("FIELDS", "FUNCTION_POINTER"):
            return ("BOOL" if word in ("true", "false") and not names_a_field else "WORD"), word
        if word in _LLVM_WORDS and inside.startswith("LLVM_"):
            if self.text.startswith(b"<", self._next_offset()):  # a space may come first here
                self.position = self._next_offset()
            return self._dialect_name(f"!llvm.{word}", start)
        if word in _KEYWORDS:
            return _KEYWORDS[word], word
        if word in releases.FLOATS or _SCALAR_TYPE.fullmatch(word):
            return "SCALAR_TYPE", word
        if word in _OPAQUE_KEYWORDS:
            name_end = self.position
            for opener in (b"[", b"<", b"("):
                if self.text.startswith(opener, opening := self._next_offset()):
                    self.position = scanning.brackets_end(self.text, opening, len(self.text))[0]
            return "OPAQUE_ATTRIBUTE", word + decode(self.text[name_end : self.position])
        return "WORD", word

    def _next_offset(self) -> int:
        return scanning.skip_trivia(self.text, self.position)

    def _has_body(self) -> bool:
        return self.text.startswith(b"<", self.position)

    def _dialect_name(self, name: str, start: int) -> tuple[str, str]:
        is_type = name.startswith("!")
        if "." not in name and not self._has_body():
            return ("TYPE_ALIAS" if is_type else "ATTRIBUTE_ALIAS"), name
        outer_end = None
        if "." not in name and (inner := _INNER_NAME.match(self.text, self.position)):
            outer_end = self._body_end(name, start)
            name, self.position = f"{name}.{inner[1].decode()}", inner.end()
        kind = _PARSED_NAMES.get(name, "CIR_TYPE" if name.startswith("!cir.") else "")
        kind = "TABLE" if not is_type and name in self.parsed_names else kind
        self._check_name(name, kind, Span(start, self.position))
        is_parsed = kind not in ("", "OPAQUE_ATTRIBUTE")
        if is_parsed and self._has_body():
            self.resume_at = outer_end
            return kind, name
        body_start = self.position
        if self._has_body():
            self.position = self._body_end(name, start)
        text = name + decode(self.text[body_start : outer_end - 1 if outer_end else self.position])
        self.position = outer_end or self.position
        if not kind and name in self.parsed_names:  # its parameters are its own dialect's matter
            return "LLVM_POINTER", text
        return kind or (
            "OPAQUE_TYPE" if is_type else "OPAQUE_ATTRIBUTE"
        ), name if is_parsed else text

    def _body_end(self, name: str, start: int) -> int:
        end, balanced = scanning.brackets_end(
            self.text, self.position, len(self.text), comments=False
        )
        if not balanced:
            span = Span(start, self.position + 1)
            raise SyntaxFault(span, f"the brackets of {clip(name)}<...> do not balance")
        return end

    def _check_name(self, name: str, kind: str, span: Span) -> None:
        if kind and not self._has_body() and self.text.startswith(b"<", self._next_offset()):
            spaced = Span(span.start, self._next_offset())
            written = decode(self.text[span.start : span.end])
            raise SyntaxFault(
                spaced, f"'<' must follow {name} directly", "remove the space", written
            )
        if kind in _NEED_BODY and not self._has_body():
            help = f"an empty one is {name}<>" if kind == "TABLE" else None
            raise SyntaxFault(span, f"expected '<' after {name}", help)
        if not kind and name.partition(".")[0] == "#dlti":
            known = [
                f"#{attribute.name}" for attribute in ATTRIBUTES.values() if attribute.releases
            ]
        elif not kind and name.startswith("!llvm.") and name[6:] not in _LLVM_WORDS:
            known = [f"!llvm.{word}" for word in sorted(_LLVM_WORDS)]
        else:
            return
        match = nearest(name, known, likeness=0.7)
        help = f"did you mean {match}?" if match else f"there are {', '.join(known)}"
        raise SyntaxFault(
            span,
            f"{clip(name)} does not exist",
            help,
            match if self.text.startswith(encode(name), span.start) else None,
        )
