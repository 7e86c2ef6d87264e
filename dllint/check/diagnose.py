"""Turns findings into diagnostics, with lines, columns and printable text."""

from dllint.base.source import Position, Span, locate
from dllint.base.wording import printable
from dllint.check.diagnostics import Diagnostic, Edit, Fix, Note
from dllint.check.engine import Reported
from dllint.lint.findings import Finding
from dllint.settings.config import Settings


def to_diagnostics(
    reported: list[Reported], data: bytes, path: str, settings: Settings
) -> list[Diagnostic]:
    spans = [span for _, finding in reported for span in _spans(finding)]
    positions = locate(data, (offset for span in spans for offset in span))

    def ends(span: Span) -> tuple[Position, Position]:
        return positions[span.start], positions[span.end]

    diagnostics = []
    for rule, finding in reported:
        fix = None
        if repair := finding.repair:
            edits = tuple(Edit(*ends(change.span), change.text) for change in repair.changes)
            fix = Fix(printable(repair.message), repair.is_safe, edits)
        diagnostics.append(
            Diagnostic(
                path,
                rule.name,
                rule.group,
                settings.severities.get(rule.name, rule.severity),
                printable(finding.message),
                *ends(finding.span),
                tuple(Note(printable(note.message), *ends(note.span)) for note in finding.notes),
                finding.help and printable(finding.help),
                fix,
            )
        )
    return diagnostics


def _spans(finding: Finding) -> list[Span]:
    changes = finding.repair.changes if finding.repair else ()
    return [finding.span, *(each.span for each in finding.notes), *(each.span for each in changes)]
