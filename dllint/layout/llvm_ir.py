"""An .ll file as one scope, with a string, a triple and a body."""

import re
from functools import cached_property

from dllint.base.source import Span
from dllint.facts.dialects import MODULE, Dialects
from dllint.facts.llvm.string import parse_dxc_string, parse_string
from dllint.facts.llvm.targets import DXC, is_dxc_string
from dllint.facts.llvm.triples import names_a_target
from dllint.inputs.units import Unit
from dllint.ir.readers import OpReader, open_llvm_ir
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.layout.statements import LayoutString, string_at
from dllint.settings.config import Settings
from dllint.syntax import llvm_scanning
from dllint.syntax.blocks import Owner
from dllint.syntax.skimmer import Skim, skim


class LlvmIrDocument(Document):
    is_mlir = False

    @staticmethod
    def _skim_source(source: Unit, settings: Settings, dialects: Dialects) -> Skim:
        return skim(b"", [], dialects)  # it has none of MLIR's attributes

    @cached_property
    def _code(self) -> bytes:
        return llvm_scanning.without_block_comments(self.data)

    @cached_property
    def op_reader(self) -> OpReader:
        return open_llvm_ir(self._code)

    @cached_property
    def scopes(self) -> list[Scope]:
        scope = Scope(self, Owner(MODULE, Span(0, 0), is_generic=False), None)
        string, triple = self._header(b"datalayout"), self._header(b"triple")
        scope.symbol, scope.regions = None, [self.span]
        is_named = triple and names_a_target(triple[0])
        scope.own_mentions = [self.mention(*triple, abi=self._abi())] if triple and is_named else []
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
        flag = self._last(rb'!"target-abi"%s,%s!(?=")')
        return flag[0] if flag else ""

    def _header(self, word: bytes) -> tuple[str, Span] | None:
        return self._last(rb"target%s" + word + rb'%s=%s(?=")')

    def _last(self, lead: bytes) -> tuple[str, Span] | None:
        """The string after the last match of a pattern, in which `%s` stands for any spacing."""
        pattern = re.compile(lead.replace(b"%s", llvm_scanning.TRIVIA))
        matches = [*llvm_scanning.search_code(pattern, self._code)]
        return string_at(self._code, matches[-1].end()) if matches else None
