"""An .ll file as one scope with a string, a triple and struct types."""

import re
from collections.abc import Iterator
from functools import cached_property

from dllint.base.source import Span
from dllint.facts.dialects import Dialects
from dllint.model.body import Body
from dllint.model.document import Document
from dllint.model.scopes import Scope
from dllint.model.statements import LayoutString, TargetMention, string_at
from dllint.scan.blocks import Owner
from dllint.syntax import values as v

_NAME = rb'%(?:[\w$.-]+|"[^"\n]*")'
_TYPE_TOKEN = rb"<\{|\}>|[{}\[\]]|<|addrspace|%s|\w+" % _NAME
# LLVM IR's types differ from the LLVM dialect's only in spelling.
_RESPELLED = {
    b"{": b"!llvm.struct<(", b"}": b")>", b"<{": b"!llvm.struct<packed (", b"}>": b")>",
    b"[": b"!llvm.array<", b"]": b">", b"<": b"vector<", b"ptr": b"!llvm.ptr",
    b"half": b"f16", b"bfloat": b"bf16", b"float": b"f32", b"double": b"f64",
    b"x86_fp80": b"f80", b"fp128": b"f128",
}  # fmt: skip
_LONGEST_EXPANSION = 20_000


class LlvmIrDocument(Document):
    is_llvm_ir = True

    def __init__(
        self, data: bytes, span: Span, stops: list[int], release: int, dialects: Dialects
    ) -> None:
        super().__init__(data, Span(span.start, span.start), stops, release, dialects)
        self.span = span

    @cached_property
    def scopes(self) -> list[Scope]:
        scope = Scope(self, Owner("module", Span(self.span.start, self.span.start), False), None)
        string, triple = self._header(b"datalayout"), self._header(b"triple")
        scope.string = string and LayoutString.read(*string, self.release)
        scope.mentions = [TargetMention(*triple)] if triple else []
        scope.body = _TypeDefinitions(self.reader, [self.span], [])
        return [scope]

    @cached_property
    def strings(self) -> list[LayoutString]:
        return [scope.string for scope in self.scopes if scope.string]

    def _header(self, word: bytes) -> tuple[str, Span] | None:
        """The last `target WORD = "..."` that starts a line."""
        found = None
        for match in re.compile(rb'target\s+%s\s*=\s*"' % word).finditer(self.data, *self.span):
            before = self.data[max(match.start() - 80, self.span.start) : match.start()]
            if before.rstrip(b" \t")[-1:] in b"\r\n":
                found = string_at(self.data, match.end() - 1)
        return found


class _TypeDefinitions(Body):
    """Named structs stand for the body: they are where a front end's records end up."""

    def search(self, pattern: bytes) -> Iterator[re.Match[bytes]]:
        return iter(())  # patterns are for MLIR's ops

    def _mentioned_types(self) -> Iterator[tuple[v.Value, Span]]:
        definition = re.compile(rb"(?m)^(%s)\s*=\s*type\s+([^;\r\n]*)" % _NAME)
        matches = {match[1]: match for match in definition.finditer(self.data, *self.ranges[0])}

        def respell(token: re.Match[bytes]) -> bytes:
            return _RESPELLED.get(token[0], token[0])

        for match in matches.values():
            text = match[2]
            for _ in range(16):  # named members, to any depth that real code has
                if b"%" in text and len(text) < _LONGEST_EXPANSION:
                    text = re.sub(
                        _NAME,
                        lambda name: matches[name[0]][2] if name[0] in matches else b"?",
                        text,
                    )
            text = re.sub(rb"\s*addrspace\((\d+)\)", rb"<\1>", re.sub(_TYPE_TOKEN, respell, text))
            yield self.reader.peek(text), Span(*match.span(1))
