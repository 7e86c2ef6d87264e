"""Runs the selected rules on each chunk of a file, and turns findings into diagnostics."""

from collections.abc import Iterator
from typing import NamedTuple

from dllint.base.errors import DllintError, describe_bug
from dllint.base.source import Position, Span, locate
from dllint.base.wording import clip, printable
from dllint.check import registry
from dllint.check.diagnostics import Diagnostic, Edit, Fix, Note
from dllint.check.registry import Rule
from dllint.check.suppression import Suppressions
from dllint.inputs.files import is_llvm_ir
from dllint.lint.findings import Finding, Related
from dllint.model.document import Document, read_documents
from dllint.model.scopes import Scope
from dllint.scan.prefilter import WordSearch
from dllint.settings import rule_names
from dllint.settings.config import Settings

_LONGEST_ALIAS_TRAIL = 5


class Reported(NamedTuple):
    rule: Rule
    finding: Finding


class Outcome(NamedTuple):
    reported: list[Reported]
    failures: list[str]  # what kept part of the file from being checked


def run_rules(words: WordSearch, path: str, settings: Settings) -> Outcome:
    names = settings.rules_for(path)
    rules = [registry.load(name) for name in rule_names.groups() if name in names]
    suppressions = Suppressions(words, b";" if is_llvm_ir(path, words.data) else b"//")
    reported: dict[tuple[Span, str, str], Reported] = {}
    failures: dict[str, None] = {}

    def run(rule: Rule, document: Document) -> None:
        try:
            for finding in rule.check(document):
                key = (finding.span, rule.name, finding.message)
                if key not in reported and not suppressions.silences(rule.name, finding.span):
                    reported[key] = Reported(rule, _with_context(finding, document))
        except DllintError as error:
            failures[str(error)] = None
        except MemoryError:
            raise
        except Exception as error:  # a bug in one rule must not hide the others' findings
            failures[f"internal error in rule {rule.name}: {describe_bug(error)}"] = None

    last_round = []
    for document in read_documents(words, path, settings):
        for rule in rules:
            if not rule.runs_last:
                run(rule, document)
        if suppressions.all:
            last_round.append(document)
    for document in last_round if not failures else ():
        document.note_unused(suppressions.all, names)
        for rule in rules:
            if rule.runs_last:
                run(rule, document)
    in_order = sorted(reported.values(), key=lambda each: each.finding.span.start)
    return Outcome(in_order, list(failures))


def _with_context(finding: Finding, document: Document) -> Finding:
    uses = list(_alias_uses(finding, document))
    offset = (uses[-1].span if uses else finding.span).start
    scope = finding.scope or document.scope_at(offset)
    if scope and (finding.scope or not scope.body_holds(offset)):
        scope = scope.parent
    repair = finding.repair
    if repair:  # an alias that is used twice must still be changed once
        repair = repair._replace(
            changes=sorted(dict.fromkeys(repair.changes), key=lambda each: each.span)
        )
    return finding._replace(notes=[*finding.notes, *uses, *_enclosing(scope)], repair=repair)


def _alias_uses(finding: Finding, document: Document) -> Iterator[Related]:
    """The trail from an alias's definition to the op that uses it."""
    offset = finding.span.start
    for _ in range(_LONGEST_ALIAS_TRAIL):
        name, uses = document.alias_uses_around(offset)
        if not uses:
            return
        use = finding.scope.first_within(uses) if finding.scope else uses[0]
        yield Related(use, f"{clip(name)} is used here")
        offset = use.start


def _enclosing(scope: Scope | None) -> Iterator[Related]:
    while scope:
        if scope.spec or scope.string:
            yield Related(scope.name_span, f"enclosing op with data layout: {scope.label}")
        scope = scope.parent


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
