"""One version of an open document: its findings, and its offsets in the client's units."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property, partial

from lsprotocol import types as lsp

from dllint.base.source import Position, Span, locate, text_start
from dllint.check.diagnostics import Diagnostic, Note
from dllint.check.results import check_data
from dllint.model.document import Document
from dllint.queries.opening import open_documents
from dllint.server import edits
from dllint.settings import rule_names
from dllint.settings.config import Settings

_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}
_SLOW_GROUPS = ["program", rule_names.PLUGIN]  # they may read every op


class Buffer:
    def __init__(self, uri: str, path: str, data: bytes, settings: Settings, encoding: str) -> None:
        self.uri, self.path, self.data, self.settings = uri, path, data, settings
        self.encoding = encoding
        self.diagnostics: list[Diagnostic] = []
        self.published: list[lsp.Diagnostic] = []  # the same, in the protocol's terms

    @cached_property
    def _documents(self) -> list[Document]:
        return open_documents(self.data, self.path, self.settings)

    def document_at(self, offset: int) -> tuple[Document, int] | None:
        """With the offset in its own terms. Raises `DllintError`."""
        for document in reversed(self._documents):
            if (inner := document.source.from_file(offset)) is not None:
                return document, inner
        return None

    def check(self) -> list[str]:
        """Returns what kept it from being checked in full."""
        return self._check(self.settings, [])

    def check_layout(self, earlier: list[Diagnostic], splices: list[edits.Splice]) -> list[str]:
        """Leaves out the slow groups. Their earlier findings stay, so as not to flicker."""
        quick = copy(self.settings)
        quick.rules = quick.rules - rule_names.expand(_SLOW_GROUPS, quick.plugin_rules)
        slow = (each for each in earlier if each.group in _SLOW_GROUPS)
        return self._check(quick, [*self._moved(slow, splices)])

    def _moved(
        self, diagnostics: Iterable[Diagnostic], splices: list[edits.Splice]
    ) -> Iterator[Diagnostic]:
        """Without their fixes, which may no longer fit. Only the offsets are kept up."""

        def place(item: Diagnostic | Note) -> list[Position]:
            span: Span | None = span_of(item)
            for splice in splices:
                span = span and splice.moved(span)
            return [Position(0, 0, offset) for offset in span or ()]

        for each in diagnostics:
            if ends := place(each):
                notes = tuple(Note(note.message, *at) for note in each.notes if (at := place(note)))
                yield replace(each, start=ends[0], end=ends[1], notes=notes, fix=None)

    def _check(self, settings: Settings, kept: list[Diagnostic]) -> list[str]:
        if settings.is_excluded(self.path):
            return []
        result = check_data(self.data, self.path, settings)
        found = sorted([*result.diagnostics, *kept], key=lambda each: each.start.offset)
        notes = [note for each in found for note in each.notes]
        ranges = self.ranges([*map(span_of, found), *map(span_of, notes)])
        self.diagnostics = found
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
            for each in found
        ]
        return result.failures

    def ranges(self, spans: Iterable[Span]) -> dict[Span, lsp.Range]:
        listed, units = list(spans), partial(edits.units, encoding=self.encoding)
        located = locate(self.data, (offset for span in listed for offset in span), units)
        positions = {
            offset: lsp.Position(at.line - 1, at.column - 1) for offset, at in located.items()
        }
        return {span: lsp.Range(positions[span.start], positions[span.end]) for span in listed}

    def range(self, span: Span) -> lsp.Range:
        return self.ranges([span])[span]

    def offset(self, position: lsp.Position) -> int:
        return edits.offset_of(self.data, position, self.encoding, first=text_start(self.data))


def span_of(item: Diagnostic | Note) -> Span:
    return Span(item.start.offset, item.end.offset)
