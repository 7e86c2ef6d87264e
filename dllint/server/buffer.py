"""One version of an open document: its findings, and its offsets in the client's units."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from lsprotocol import types as lsp

from dllint.base.source import Position, Span, locate, text_start
from dllint.check.diagnostics import Diagnostic, Note
from dllint.check.texts import check_member
from dllint.layout.document import Document
from dllint.queries.opening import open_documents
from dllint.server import edits
from dllint.settings import rule_names
from dllint.settings.config import Settings

_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}
_SLOW_GROUPS = ["program", rule_names.LINK, rule_names.PLUGIN]  # they may read every op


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
        quick.programs = []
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
                placed = (
                    (note, [note.start, note.end] if note.path else place(note))
                    for note in each.notes
                )
                notes = tuple(replace(note, start=at[0], end=at[1]) for note, at in placed if at)
                yield replace(each, start=ends[0], end=ends[1], notes=notes, fix=None)

    def _check(self, settings: Settings, kept: list[Diagnostic]) -> list[str]:
        if settings.is_excluded(self.path):
            return []
        results = check_member(self.data, self.path, settings)
        new = [self._seen_from_here(each) for result in results for each in result.diagnostics]
        found = sorted([*new, *kept], key=lambda each: each.start.offset)
        notes = [note for each in found for note in each.notes if not note.path]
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
                        _elsewhere(note) or lsp.Location(self.uri, ranges[span_of(note)]),
                        note.message,
                    )
                    for note in each.notes
                ],
            )
            for each in found
        ]
        return [failure for result in results for failure in result.named_failures(self.path)]

    def _seen_from_here(self, diagnostic: Diagnostic) -> Diagnostic:
        """One in another member of the program shows at its note in this one."""
        if diagnostic.path == self.path:
            return diagnostic
        here = next(note for note in diagnostic.notes if note.path == self.path)
        there = Note("the other side is here", diagnostic.start, diagnostic.end, diagnostic.path)
        return replace(diagnostic, start=here.start, end=here.end, notes=(there,))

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


def _elsewhere(note: Note) -> lsp.Location | None:
    ends = (lsp.Position(each.line - 1, each.column - 1) for each in (note.start, note.end))
    return (
        lsp.Location(Path(note.path).absolute().as_uri(), lsp.Range(*ends)) if note.path else None
    )


def span_of(item: Diagnostic | Note) -> Span:
    return Span(item.start.offset, item.end.offset)
