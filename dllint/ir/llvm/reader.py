"""The ops and the types of one module of LLVM IR."""

import re
from collections.abc import Iterator
from functools import cached_property

from dllint.base.source import Span
from dllint.ir.body import without
from dllint.ir.debug_types import DebugTypes
from dllint.ir.listing import Listing, OpReader
from dllint.ir.llvm.grammar import TYPE_DEFINITION, LlvmGrammar
from dllint.ir.llvm.locations import LlvmLocations
from dllint.ir.llvm.table import FORMATS, INTRINSICS
from dllint.ir.locations import Locations
from dllint.ir.names import MARKERS
from dllint.ir.ops import Op
from dllint.ir.templates import filled
from dllint.syntax import values as v
from dllint.syntax.llvm_types import LlvmTypes

# Whole lines of it. One with a name may define a function or a type too.
_METADATA = re.compile(rb"\n![\w.]+ = [^\n\r@%]*(?=\n)(?:\n![\w.]+ = [^\n\r@%]*(?=\n)){0,999}")
_WORDS = {
    **{name: opcode for opcode, (name, _) in FORMATS.items()},
    **{name: symbol for symbol, (name, _) in INTRINSICS.items()},
    **{name: b"dbg" for name in MARKERS if ".dbg." in name},  # it may be a `#dbg_` record
    **dict.fromkeys(("llvm.func", "llvm.mlir.global"), b"@"),
}


class LlvmReader(OpReader):
    """Reads the ops and the types of one module of LLVM IR."""

    grammar = LlvmGrammar()

    @cached_property
    def listing(self) -> Listing:
        """The module's statements without its metadata, which can be most of the text."""
        metadata = (Span(*match.span()) for match in _METADATA.finditer(self.data))
        ranges = without([Span(0, len(self.data))], [*metadata])
        return Listing(self, [span for span in ranges if span.start < span.end])

    def listing_of(self, ranges: list[Span]) -> Listing:
        return self.listing

    @cached_property
    def _definitions(self) -> dict[bytes, Op]:
        """The statement that defines each named type."""
        listing = self.listing
        positions = listing.positions_of([TYPE_DEFINITION]) if b"type" in self.data else []
        ops = (Op(listing, position) for position in positions)
        return {op.results[0]: op for op in ops if op.results}

    @cached_property
    def _types(self) -> LlvmTypes:
        texts = self._definitions.items()
        return LlvmTypes(
            {name: filled(op.signature.result_types[0], op.names) for name, op in texts}
        )

    def _read_locations(self) -> Locations:
        return LlvmLocations(self)

    def _read_debug_types(self) -> DebugTypes:
        if b"!DICompileUnit" not in self.data:
            return DebugTypes()
        from dllint.ir.llvm.debug_types import LlvmDebugTypes

        return LlvmDebugTypes(self.data)

    def parse(self, text: bytes) -> v.Value:
        return self._types.parse(text)

    def may_have(self, name: str, ranges: list[Span]) -> bool:
        word = _WORDS.get(name) or name.removeprefix("llvm.").encode()
        return name.startswith("llvm.") and word in self.data

    def mentioned_types(self, listing: Listing) -> Iterator[tuple[v.Value, Span]]:
        for name, op in self._definitions.items():
            span = self.grammar.token_spans(self.data, *listing.span(op.position))[0]
            yield self.parse(b'%%"%s"' % name), span
        with_struct = {
            outline
            for outline in listing.distinct
            if re.search(rb"\{(?!\s*\Z)", outline.text) and outline.name != TYPE_DEFINITION
        }
        for position in listing.first_of_each(listing.positions(with_struct)):
            op = Op(listing, position)
            signature = op.signature
            if not (op.symbol or "").startswith("llvm."):  # such as `llvm.global_ctors`
                written = (*signature.attributes.values(), *signature.operand_types)
                for text in (*written, *signature.result_types):
                    if b"{" in text:
                        yield self.parse(filled(text, op.names)), op.span
