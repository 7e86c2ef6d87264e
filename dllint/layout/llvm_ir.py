"""An .ll file as one scope, with a string, a triple and a body."""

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
from dllint.layout.statements import LayoutString, TargetMention
from dllint.settings.config import Settings
from dllint.syntax import headers
from dllint.syntax.blocks import Owner
from dllint.syntax.comments import without_block_comments
from dllint.syntax.skimmer import Skim, skim


class LlvmIrScope(Scope):
    """The module of an .ll file. Its header lines take the place of MLIR's attributes."""

    def __init__(self, unit: "LlvmIrDocument") -> None:
        super().__init__(unit, Owner(MODULE, Span(0, 0), is_generic=False), None)
        self._code = unit.code
        self._triple = headers.llvm_header(unit.code, "triple")
        self._layout = headers.llvm_header(unit.code, "datalayout")
        if header := self._triple or self._layout:
            self.name_span = header[1]

    @cached_property
    def name(self) -> None:
        return None

    @cached_property
    def regions(self) -> list[Span]:
        return [self.unit.span]

    @cached_property
    def own_mentions(self) -> list[TargetMention]:
        if not (self._triple and names_a_target(self._triple[0])):
            return []
        abi = headers.llvm_abi(self._code)
        return [self.unit.mention(*self._triple, abi=abi[0] if abi else "")]

    @cached_property
    def string(self) -> LayoutString | None:
        if not (self._layout and self._layout[0]):  # LLVM reads an empty one as none.
            return None
        text, span = self._layout
        is_dxc = self._triple[0] == DXC if self._triple else is_dxc_string(text)
        parsed = parse_dxc_string(text) if is_dxc else parse_string(text, self.unit.release)
        return LayoutString(text, span, parsed)


class LlvmIrDocument(Document):
    """A unit of LLVM IR. It has one scope, and none of MLIR's attributes or aliases."""

    is_mlir = False

    @staticmethod
    def _skim_source(source: Unit, settings: Settings, dialects: Dialects) -> Skim:
        return skim(b"", [], dialects)  # it has none of MLIR's attributes

    @cached_property
    def code(self) -> bytes:
        """The text, with spaces in place of its block comments."""
        return without_block_comments(self.data)

    @cached_property
    def op_reader(self) -> OpReader:
        return open_llvm_ir(self.code)

    @cached_property
    def scopes(self) -> list[Scope]:
        scope = LlvmIrScope(self)
        if self._is_module:
            self._declare_target(scope)
        return [scope]

    @cached_property
    def _is_module(self) -> bool:
        """Whether this is a whole module, and not a function that a dump prints alone."""
        return not self.source.chunk.dump or headers.has_llvm_header(self.data)

    @property
    def printed_scopes(self) -> list[Scope]:
        return self.scopes if self._is_module else []

    @cached_property
    def implicit_module(self) -> Scope:
        return self.scopes[0]

    def layout_line(self, text: str) -> tuple[Span, str] | None:
        if empty := headers.llvm_header(self.code, "datalayout"):
            return empty[1], text
        return Span(0, 0), f'target datalayout = "{text}"\n'

    @cached_property
    def strings(self) -> list[LayoutString]:
        return [scope.string for scope in self.scopes if scope.string]
