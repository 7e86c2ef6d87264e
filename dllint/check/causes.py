"""Which finding explains which, so that one fault gives one finding.

A rule marks a finding `is_symptom` if another fault in its scope's layout could bring it about. The
rules for those faults then run, selected or not, and their repairs are tried on a copy of the text.
The symptom is dropped only if it is gone from that copy.
"""

from collections.abc import Hashable, Iterator

from dllint.base.source import Span
from dllint.check import registry
from dllint.check.draft import changed, disjoint
from dllint.check.registry import Rule
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.lint.findings import Finding

# Faults that leave a scope without some of the layout that it was meant to have.
_LOST_SETTINGS = ("misspelled-name", "invalid-attribute", "repeated-component", "unexpected-layout")
_WRONG_LAYOUT = (*_LOST_SETTINGS, "triple-mismatch", "missing-layout", "spec-string-mismatch")
# The symptoms of any other rule are explained by `_WRONG_LAYOUT`.
_EXPLAINED_BY = {
    "missing-layout": _LOST_SETTINGS,
    "triple-mismatch": _LOST_SETTINGS,
    "spec-string-mismatch": (*_LOST_SETTINGS, "triple-mismatch", "spec-string-mismatch"),
}
# Its repair lies in a compiler's pass, and gives back the very layout that a symptom lacks.
_DROPPED = "layout-dropped"


class Causes:
    """Tells which findings of one document are only symptoms of others."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._surviving: dict[str, set[Hashable] | None] = {}
        self._dropped: set[Scope | None] | None = None

    def explain(self, rule: Rule, finding: Finding) -> bool:
        """Return whether mending other findings would end this one."""
        if not finding.is_symptom:
            return False
        document = self.document
        if self._dropped is None:
            dropped = registry.load(_DROPPED).check(document) if document.previous else ()
            self._dropped = {loss.scope for loss in dropped}
        if finding.scope in self._dropped:
            return True
        if rule.name not in self._surviving:
            self._surviving[rule.name] = self._once_mended(rule)
        surviving = self._surviving[rule.name]
        return surviving is not None and _identity(finding, document) not in surviving

    def _once_mended(self, rule: Rule) -> set[Hashable] | None:
        """Return the rule's symptoms that remain once their possible causes are fixed.

        It is None if there is no cause to fix.
        """
        fixes = disjoint([cause.fix for cause in self._causes_of(rule) if cause.fix])
        if not fixes:
            return None
        data = self.document.data
        edits = sorted({edit for fix in fixes for edit in fix.edits})
        mended = self.document.with_text(changed(data, Span(0, len(data)), edits))
        return {_identity(symptom, mended) for symptom in rule.check(mended) if symptom.is_symptom}

    def _causes_of(self, rule: Rule) -> Iterator[Finding]:
        for other in map(registry.load, _EXPLAINED_BY.get(rule.name, _WRONG_LAYOUT)):
            for finding in other.check(self.document):
                if not (finding.is_symptom and (other is rule or self.explain(other, finding))):
                    yield finding


def _identity(finding: Finding, document: Document) -> Hashable:
    """Return what tells a symptom apart, before and after a fix. No fix renumbers the scopes."""
    return document.derived(_scope_numbers).get(finding.scope), finding.subject


def _scope_numbers(document: Document) -> dict[Scope | None, int]:
    return {scope: number for number, scope in enumerate(document.scopes)}
