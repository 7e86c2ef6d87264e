"""Reports a fault once in a pass dump, however many dumps print it."""

from dllint.base.source import Span
from dllint.check.registry import Rule
from dllint.layout.document import Document
from dllint.lint.findings import Finding, Note


class Repeats:
    """Remembers the findings of a file's earlier dumps."""

    def __init__(self) -> None:
        self._first_seen: dict[object, Span] = {}  # the place of the dump

    def is_repeat(self, rule: Rule, finding: Finding, document: Document) -> bool:
        """Return whether an earlier dump has had the same fault."""
        chunk = document.source.chunk
        if not chunk.dump or document.source.embedded:
            return False
        identity = rule.name, _identity(finding, document)
        return self._first_seen.setdefault(identity, chunk.span) != chunk.span


def _identity(finding: Finding, document: Document) -> object:
    """Return what tells a finding apart, though passes rename values and lower ops."""
    if finding.subject is not None and not finding.is_symptom:
        function = document.function_at(finding.location.start)
        return function and function.op.symbol, finding.subject
    return b"".join(document.text(finding.location).split()), finding.is_symptom or finding.message


def pass_notes(finding: Finding, document: Document, is_first: bool) -> list[Note]:
    """Return the note on a dump's header that says after which pass a finding first appears."""
    chunk = document.source.chunk
    if not chunk.dump or document.source.embedded:
        return []
    scope = finding.scope_in(document)
    name, header = scope.last_pass if scope else chunk.dump.last_pass, chunk.dump.header
    if is_first:
        return [Note(header, "already in the first dump" + (f", after {name}" if name else ""))]
    return [Note(header, "first appears " + (f"after the pass {name}" if name else "here"))]
