"""One version of an open document: its findings, and its offsets in the client's units."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from lsprotocol import types as lsp

from dllint.base.source import Position, Span, locate, text_start
from dllint.check.diagnostics import Diagnostic, Note
from dllint.check.results import FileResult
from dllint.check.texts import check_member
from dllint.layout.document import Document
from dllint.queries.opening import open_documents
from dllint.server import edits
from dllint.settings import rule_names
from dllint.settings.config import Settings

_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}
_SLOW_GROUPS = ["program", rule_names.LINK, rule_names.PLUGIN]  # they may read every op


class Buffer:
    """The text of an open file at one moment, with its settings and its findings."""

    def __init__(self, uri: str, path: str, data: bytes, settings: Settings, encoding: str) -> None:
        self.uri, self.path, self.data, self.settings = uri, path, data, settings
        self.encoding = encoding
        self.diagnostics: list[Diagnostic] = []
        self.published: list[lsp.Diagnostic] = []  # the same, in the protocol's terms

    @cached_property
    def _documents(self) -> list[Document]:
        return open_documents(self.data, self.path, self.settings)

    def document_at(self, offset: int) -> tuple[Document, int] | None:
        """Return the document that holds a file offset, and that offset within the document.

        A file may hold several documents, as a lit test or a pass dump does. This may raise
        `DllintError`.
        """
        for document in reversed(self._documents):
            if (inner := document.source.from_file(offset)) is not None:
                return document, inner
        return None

    def check(self) -> list[str]:
        """Run all selected rules, and return the reasons why the check was not complete."""
        return self._check(self.settings, [])

    def check_layout(self, earlier: list[Diagnostic], splices: list[edits.Splice]) -> list[str]:
        """Run only the quick rules, and return the reasons why that check was not complete.

        The `earlier` findings of the slow rules are moved past the edits and kept, so that they
        do not flicker while the user types.
        """
        quick = copy(self.settings)
        quick.programs = []
        quick.rules = quick.rules - rule_names.expand(_SLOW_GROUPS, quick.plugin_rules)
        slow = (finding for finding in earlier if finding.group in _SLOW_GROUPS)
        return self._check(quick, [*_moved(slow, splices)])

    def _check(self, settings: Settings, kept: list[Diagnostic]) -> list[str]:
        """Run the selected rules, and store their findings together with those in `kept`."""
        if settings.is_excluded(self.path):
            return []
        results = check_member(self.data, self.path, settings)
        new = [finding for result in results for finding in self._seen_from_here(result)]
        self.diagnostics = sorted([*new, *kept], key=lambda finding: finding.start.offset)
        self.published = self._for_client(self.diagnostics)
        return [failure for result in results for failure in result.named_failures(self.path)]

    def _seen_from_here(self, result: FileResult) -> Iterator[Diagnostic]:
        """Yield a file's findings as this buffer shows them.

        Notes in other files get the client's columns now, while those files' texts are at hand.
        """
        findings = [*map(self._placed_here, result.diagnostics)]
        offsets: dict[str, list[int]] = {}
        for note in (note for finding in findings for note in finding.notes):
            if note.path:
                offsets.setdefault(note.path, []).extend(span_of(note))
        texts = {**result.linked_texts, result.path: result.data}
        positions = {path: self._locate(texts[path], offsets[path]) for path in offsets}

        def recounted(note: Note) -> Note:
            if not note.path:
                return note
            start, end = (positions[note.path][offset] for offset in span_of(note))
            return replace(note, start=start, end=end)

        for finding in findings:
            yield replace(finding, notes=tuple(map(recounted, finding.notes)))

    def _placed_here(self, finding: Diagnostic) -> Diagnostic:
        """Move a finding that lies in another member of the program to its note in this one."""
        if finding.path == self.path:
            return finding
        here = next(note for note in finding.notes if note.path == self.path)
        there = Note("the other side is here", finding.start, finding.end, finding.path)
        return replace(finding, start=here.start, end=here.end, notes=(there,))

    def _for_client(self, findings: list[Diagnostic]) -> list[lsp.Diagnostic]:
        """Return the findings as the protocol's records."""
        own_notes = [note for finding in findings for note in finding.notes if not note.path]
        ranges = self.ranges([*map(span_of, findings), *map(span_of, own_notes)])

        def location(note: Note) -> lsp.Location:
            if note.path:
                uri = Path(note.path).absolute().as_uri()
                return lsp.Location(uri, _range(note.start, note.end))
            return lsp.Location(self.uri, ranges[span_of(note)])

        return [
            lsp.Diagnostic(
                ranges[span_of(finding)],
                finding.message + (f"\nhelp: {finding.help}" if finding.help else ""),
                _SEVERITIES[finding.severity],
                code=finding.rule,
                source="dllint",
                related_information=[
                    lsp.DiagnosticRelatedInformation(location(note), note.message)
                    for note in finding.notes
                ],
            )
            for finding in findings
        ]

    def _locate(self, data: bytes, offsets: Iterable[int]) -> dict[int, Position]:
        """Return the position of each offset, with columns in the client's units."""
        return locate(data, offsets, partial(edits.units, encoding=self.encoding))

    def ranges(self, spans: Iterable[Span]) -> dict[Span, lsp.Range]:
        """Return the client's range for each span of this buffer."""
        listed = list(spans)
        positions = self._locate(self.data, (offset for span in listed for offset in span))
        return {span: _range(positions[span.start], positions[span.end]) for span in listed}

    def range(self, span: Span) -> lsp.Range:
        return self.ranges([span])[span]

    def offset(self, position: lsp.Position) -> int:
        """Return the byte offset of a client's position in this buffer."""
        return edits.offset_of(self.data, position, self.encoding, first=text_start(self.data))


def _moved(findings: Iterable[Diagnostic], splices: list[edits.Splice]) -> Iterator[Diagnostic]:
    """Yield the findings that survive some edits, at their new offsets.

    Lines and columns are left at 0, since only offsets are used later. Fixes are dropped, since
    they may no longer fit.
    """

    def ends(item: Diagnostic | Note) -> list[Position]:
        span: Span | None = span_of(item)
        for splice in splices:
            span = span and splice.moved(span)
        return [Position(0, 0, offset) for offset in span or ()]

    def moved_notes(finding: Diagnostic) -> Iterator[Note]:
        for note in finding.notes:
            if note.path:
                yield note
            elif place := ends(note):
                yield replace(note, start=place[0], end=place[1])

    for finding in findings:
        if place := ends(finding):
            notes = tuple(moved_notes(finding))
            yield replace(finding, start=place[0], end=place[1], notes=notes, fix=None)


def _range(start: Position, end: Position) -> lsp.Range:
    return lsp.Range(*(lsp.Position(point.line - 1, point.column - 1) for point in (start, end)))


def span_of(item: Diagnostic | Note) -> Span:
    return Span(item.start.offset, item.end.offset)
