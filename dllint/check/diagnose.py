"""Turns findings into diagnostics, with lines, columns and printable text."""

from dllint.base.source import Position, Span, locate
from dllint.base.wording import printable
from dllint.check.diagnostics import Diagnostic, Edit, Fix, Note
from dllint.check.engine import Reported
from dllint.lint import findings
from dllint.settings.config import Settings


def to_diagnostics(
    reported: list[Reported], texts: dict[str, bytes], path: str, settings: Settings
) -> list[Diagnostic]:
    """Return a file's findings as diagnostics. `texts` has every file that they point into."""
    offsets: dict[str, list[int]] = {}
    for _, finding in reported:
        for span, other in _spans(finding):
            offsets.setdefault(other or path, []).extend(span)
    positions = {name: locate(texts[name], found) for name, found in offsets.items()}

    def ends(span: Span, name: str = path) -> tuple[Position, Position]:
        return positions[name][span.start], positions[name][span.end]

    def note(related: findings.Note) -> Note:
        other = None if related.path == path else related.path
        return Note(printable(related.message), *ends(related.location, other or path), other)

    diagnostics = []
    for rule, finding in reported:
        fix = None
        if finding.fix:
            edits = tuple(Edit(*ends(edit.location), edit.text) for edit in finding.fix.edits)
            fix = Fix(printable(finding.fix.message), finding.fix.safe, edits)
        diagnostics.append(
            Diagnostic(
                path,
                rule.name,
                rule.group,
                settings.severities.get(rule.name, rule.severity),
                printable(finding.message),
                *ends(finding.location),
                tuple(map(note, finding.notes)),
                finding.help and printable(finding.help),
                fix,
                finding.structs,
            )
        )
    return diagnostics


def _spans(finding: findings.Finding) -> list[tuple[Span, str | None]]:
    edits = finding.fix.edits if finding.fix else ()
    notes = [(note.location, note.path) for note in finding.notes]
    return [(finding.location, None), *notes, *((edit.location, None) for edit in edits)]
