"""Turns findings into diagnostics, with lines, columns and printable text."""

from dllint.base.source import Position, Span, locate
from dllint.base.wording import printable
from dllint.check.diagnostics import Diagnostic, Edit, Fix, Note
from dllint.check.engine import Reported
from dllint.lint.findings import Finding, Related
from dllint.settings.config import Settings


def to_diagnostics(
    reported: list[Reported], texts: dict[str, bytes], path: str, settings: Settings
) -> list[Diagnostic]:
    """`texts` has the file, and any other that a note lies in."""
    offsets: dict[str, list[int]] = {}
    for _, finding in reported:
        for span, other in _spans(finding):
            offsets.setdefault(other or path, []).extend(span)
    positions = {name: locate(texts[name], found) for name, found in offsets.items()}

    def ends(span: Span, name: str = path) -> tuple[Position, Position]:
        return positions[name][span.start], positions[name][span.end]

    def note(related: Related) -> Note:
        other = None if related.path == path else related.path
        return Note(printable(related.message), *ends(related.span, other or path), other)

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
                tuple(map(note, finding.notes)),
                finding.help and printable(finding.help),
                fix,
                finding.structs,
            )
        )
    return diagnostics


def _spans(finding: Finding) -> list[tuple[Span, str | None]]:
    changes = finding.repair.changes if finding.repair else ()
    notes = [(each.span, each.path) for each in finding.notes]
    return [(finding.span, None), *notes, *((each.span, None) for each in changes)]
