"""An .ll file as one scope, with a string, a triple and a body."""

import re
from functools import cached_property

from dllint.base.source import Span, line_start
from dllint.facts.dialects import MODULE, Dialects
from dllint.inputs.units import Unit
from dllint.ir.ops import OpReader
from dllint.llvm.string import parse_dxc_string, parse_string
from dllint.llvm.targets import DXC, is_dxc_string
from dllint.llvm.triples import names_a_target
from dllint.model.document import Document
from dllint.model.scopes import Scope
from dllint.model.statements import LayoutString, TargetMention, string_at
from dllint.scan.blocks import Owner
from dllint.scan.skimmer import Skim, skim
from dllint.settings.config import Settings


class LlvmIrDocument(Document):
    is_mlir = False

    @staticmethod
    def _skim_source(source: Unit, settings: Settings, dialects: Dialects) -> Skim:
        return skim(b"", [], dialects)  # it has none of MLIR's attributes

    @cached_property
    def _code(self) -> bytes:
        """The text with its `/* */` comments blanked."""
        if b"/*" not in self.data:
            return self.data

        def blank(match: re.Match[bytes]) -> bytes:
            return re.sub(rb"[^\n\r]", b" ", match[0]) if match[1] else match[0]

        return re.sub(rb'(?s)"[^"]*"|;[^\n\r]*|(/\*.*?(?:\*/|\Z))', blank, self.data)

    @cached_property
    def op_reader(self) -> OpReader:
        from dllint.ir.llvm.reader import LlvmReader

        return LlvmReader(self._code)

    @cached_property
    def scopes(self) -> list[Scope]:
        scope = Scope(self, Owner(MODULE, Span(0, 0), is_generic=False), None)
        string, triple = self._header(b"datalayout"), self._header(b"triple")
        scope.symbol, scope.regions = None, [self.span]
        is_named = triple and names_a_target(triple[0])
        scope.own_mentions = (
            [TargetMention(*triple, abi=self._abi())] if triple and is_named else []
        )
        scope.string = None
        if string and string[0]:  # LLVM reads an empty one as none
            is_dxc = triple[0] == DXC if triple else is_dxc_string(string[0])
            parsed = (
                parse_dxc_string(string[0]) if is_dxc else parse_string(string[0], self.release)
            )
            scope.string = LayoutString(*string, parsed)
        if header := triple or string:
            scope.name_span = header[1]
        if self._is_module:
            self._declare_target(scope)
        return [scope]

    @cached_property
    def _is_module(self) -> bool:
        """False for a function that a dump prints apart from its module."""
        header = rb"(?m)^(?:; ModuleID =|source_filename =|target (?:datalayout|triple) =)"
        return not self.source.chunk.dump or bool(re.search(header, self.data))

    @property
    def printed_scopes(self) -> list[Scope]:
        return self.scopes if self._is_module else []

    @cached_property
    def implicit_module(self) -> Scope:
        return self.scopes[0]

    def layout_line(self, text: str) -> tuple[Span, str] | None:
        if empty := self._header(b"datalayout"):
            return empty[1], text
        return Span(0, 0), f'target datalayout = "{text}"\n'

    @cached_property
    def strings(self) -> list[LayoutString]:
        return [scope.string for scope in self.scopes if scope.string]

    def _abi(self) -> str:
        flags = re.finditer(rb'!"target-abi",\s*!"([\w-]+)"', self._code)
        for flag in flags:
            if b";" not in self._code[line_start(self._code, flag.start()) : flag.start()]:
                return flag[1].decode()
        return ""

    def _header(self, word: bytes) -> tuple[str, Span] | None:
        """The last `target WORD = "..."` that starts a line."""
        found = None
        for match in re.finditer(rb'target\s+%s\s*=\s*"' % word, self._code):
            before = self._code[max(match.start() - 80, 0) : match.start()]
            if before.rstrip(b" \t")[-1:] in b"\r\n":
                found = string_at(self._code, match.end() - 1)
        return found
