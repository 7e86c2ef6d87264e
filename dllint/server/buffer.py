"""An open document: its findings, and its offsets in the client's units."""

from collections.abc import Iterable

from lsprotocol import types as lsp

from dllint.base.source import Span, characters, decode, encode, line_span, locate
from dllint.check.diagnostics import Diagnostic, Note
from dllint.check.results import check_data
from dllint.model.document import Document
from dllint.queries.opening import open_documents
from dllint.settings.config import Settings

_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}


class Buffer:
    def __init__(self, uri: str, path: str, data: bytes, settings: Settings, encoding: str) -> None:
        self.uri, self.path, self.data, self.settings = uri, path, data, settings
        self.encoding = encoding
        self.diagnostics: list[Diagnostic] = []
        self.published: list[lsp.Diagnostic] = []  # the same, in the protocol's terms

    def document_at(self, offset: int) -> tuple[Document, int] | None:
        """With the offset in its own terms. Raises `DllintError`."""
        for document in reversed(open_documents(self.data, self.path, self.settings)):
            if (inner := document.source.from_file(offset)) is not None:
                return document, inner
        return None

    def check(self) -> list[str]:
        """Returns what kept it from being checked in full."""
        if self.settings.is_excluded(self.path):
            return []
        result = check_data(self.data, self.path, self.settings)
        self.diagnostics = result.diagnostics
        notes = [note for each in result.diagnostics for note in each.notes]
        ranges = self.ranges([*map(span_of, result.diagnostics), *map(span_of, notes)])
        self.published = [
            lsp.Diagnostic(
                ranges[span_of(each)],
                each.message + (f"\nhelp: {each.help}" if each.help else ""),
                _SEVERITIES[each.severity],
                code=each.rule,
                source="dllint",
                related_information=[
                    lsp.DiagnosticRelatedInformation(
                        lsp.Location(self.uri, ranges[span_of(note)]), note.message
                    )
                    for note in each.notes
                ],
            )
            for each in result.diagnostics
        ]
        return result.failures

    def ranges(self, spans: Iterable[Span]) -> dict[Span, lsp.Range]:
        listed = list(spans)
        located = locate(self.data, (offset for span in listed for offset in span), self._units)
        positions = {
            offset: lsp.Position(at.line - 1, at.column - 1) for offset, at in located.items()
        }
        return {span: lsp.Range(positions[span.start], positions[span.end]) for span in listed}

    def range(self, span: Span) -> lsp.Range:
        return self.ranges([span])[span]

    def offset(self, position: lsp.Position) -> int:
        line = line_span(self.data, position.line + 1)
        if line is None:
            return len(self.data)
        offset, units = line.start, 0
        for character in decode(self.data[line.start : line.end]):
            if units >= position.character:
                break
            encoded = encode(character)
            offset, units = offset + len(encoded), units + self._units(encoded)
        return offset

    def _units(self, text: bytes) -> int:
        if self.encoding == lsp.PositionEncodingKind.Utf8 or text.isascii():
            return len(text)
        if self.encoding == lsp.PositionEncodingKind.Utf32:
            return characters(text)
        return len(decode(text).encode("utf-16-le", "surrogatepass")) // 2


def span_of(item: Diagnostic | Note) -> Span:
    return Span(item.start.offset, item.end.offset)
