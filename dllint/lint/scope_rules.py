"""Runs the rules that take a stable `Scope`, and checks what they yield.

Such a rule may be anybody's code, so a wrong result becomes an error that names the rule's line.
"""

from collections.abc import Generator, Iterator
from itertools import pairwise
from types import UnionType

from dllint.base.source import Span
from dllint.layout.document import Document
from dllint.lint.findings import Edit, Finding, Fix, Note
from dllint.lint.fixes import remove_entry
from dllint.lint.views import Location, is_idle, scopes_of
from dllint.settings.declared_rules import DeclaredRule


def run_on_scopes(declared: DeclaredRule, document: Document) -> Iterator[Finding]:
    """Call a rule's function for each scope, and yield its findings with plain spans."""
    for scope in document.derived(scopes_of):
        # Telling whether it is idle takes a pass over the text, which no shipped rule needs.
        if not declared.is_shipped and is_idle(scope, document):
            continue
        results = declared.function(scope) or ()
        for result in results:
            try:
                finding = _checked_finding(result, document)
            except (TypeError, ValueError) as error:
                if isinstance(results, Generator):
                    results.throw(error)  # The traceback then has the line of the `yield`.
                raise
            yield finding


def _checked_finding(finding: object, document: Document) -> Finding:
    """Return a rule's finding with plain spans, or raise an error that says what is wrong."""
    if not isinstance(finding, Finding):
        raise TypeError(f"a rule must yield dllint.plugin.Finding, not {type(finding).__name__}")
    location = _checked_location("Finding", finding.location, document)
    _require("Finding.message", finding.message, str)
    _require("Finding.help", finding.help, str | None)
    _require("Finding.fix", finding.fix, Fix | None)
    return Finding(
        Span(*location),
        finding.message,
        finding.help,
        [_checked_note(note, document) for note in finding.notes],
        finding.fix and _checked_fix(finding.fix, document),
        location._scope if location._entry else None,  # An entry may lie in a shared alias.
        subject=finding.subject,
    )


def _checked_note(note: Note, document: Document) -> Note:
    _require("Finding.notes", note, Note)
    _require("Note.message", note.message, str)
    return Note(Span(*_checked_location("Note", note.location, document)), note.message)


def _checked_fix(fix: Fix, document: Document) -> Fix | None:
    """Return the fix with its edits in order, or None if it has no edits."""
    _require("Fix.message", fix.message, str)
    _require("Fix.safe", fix.safe, bool)
    edits = sorted({part for edit in fix.edits for part in _checked_edit(edit, document)})
    if any(first.location.end > second.location.start for first, second in pairwise(edits)):
        raise ValueError("the edits of one Fix overlap")
    return Fix(fix.message, edits, fix.safe) if edits else None


def _checked_edit(edit: Edit, document: Document) -> list[Edit]:
    """Return the edits that carry one out. An entry that is removed takes its comma with it."""
    _require("Fix.edits", edit, Edit)
    _require("Edit.text", edit.text, str)
    location = _checked_location("Edit", edit.location, document)
    if location._entry and not edit.text:
        return remove_entry(document, *location._entry)
    return [Edit(Span(*location), edit.text)]


def _checked_location(owner: str, location: Span, document: Document) -> Location:
    _require(f"{owner}.location", location, Location)
    assert isinstance(location, Location)
    if location._scope.unit is not document:
        raise ValueError("a location was kept from another file, chunk or dump")
    return location


def _require(field: str, given: object, wanted: type | UnionType) -> None:
    """Raise a `TypeError` that names the field if its value is not of the wanted type."""
    if not isinstance(given, wanted):
        name = getattr(wanted, "__name__", wanted)
        raise TypeError(f"{field} takes {name}, not {type(given).__name__}")
