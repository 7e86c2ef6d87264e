"""Finds the place in a C or C++ file that a piece of its IR came from."""

import os
import re

from dllint.base.source import Span, encode, line_span
from dllint.ir.origins import Place
from dllint.memory.link.code import ModuleCode


class SourcePlaces:
    """Maps the IR that clang made of one file back to that file's text."""

    def __init__(self, code: ModuleCode, text: bytes, headers: dict[str, str]) -> None:
        """`headers` has each included file's real path, with the header that leads to it."""
        self._body, self._text, self._headers = code.body, text, headers
        self._path = os.path.realpath(code.path)

    def of(self, span: Span) -> Span:
        """Return the source's own line, else the `#include` that brought the code in."""
        places = self._places(span.start)
        for file, line, column in places:
            if os.path.realpath(file) == self._path and (found := line_span(self._text, line)):
                return self._from_column(found, column)
        for place in places:
            header = os.path.basename(self._headers.get(os.path.realpath(place.file), ""))
            pattern = rb'#\s*include\s*["<][^">\n]*?%s[">]' % re.escape(encode(header))
            if header and (include := re.search(pattern, self._text)):
                return Span(*include.span())
        # Debug info has no place for a global that is only declared.
        op = self._body.op_at(span.start)
        name = re.escape(encode(op.symbol or "")) if op else b""
        if name and (mention := re.search(rb"\b%s\b" % name, self._text)):
            return Span(*mention.span())
        return line_span(self._text, 1) or Span(0, 0)

    def _places(self, offset: int) -> list[Place]:
        if declared := self._body.debug_types.place_at(offset):
            return [declared]
        if origin := self._body.origin_at(offset):
            return origin.places
        # An alloca has none, but the first op that uses it lies at its declaration.
        op, function = self._body.op_at(offset), self._body.function_at(offset)
        users = function.users(op.result) if op and op.result and function else ()
        origins = (user.origin for user in (*users, *([function.op] if function else [])))
        return next((origin.places for origin in origins if origin and origin.places), [])

    def _from_column(self, line: Span, column: int) -> Span:
        """Return the rest of a line from a column on, without white space or a comment."""
        start = min(line.start + max(column - 1, 0), line.end)
        rest = re.split(rb"//|/\*", self._text[start : line.end])[0]
        indent = len(rest) - len(rest.lstrip())
        return Span(start + indent, start + max(len(rest.rstrip()), indent))
