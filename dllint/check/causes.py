"""Which finding explains which, so that one fault gives one finding.

A rule marks a finding `is_symptom` if another fault in its scope's layout could bring it about.
The rules for those faults then run, selected or not: ignoring a cause must not reveal its symptoms.
"""

from dllint.check import registry
from dllint.check.registry import Rule
from dllint.lint.findings import Finding
from dllint.model.document import Document
from dllint.model.scopes import Scope

# Faults that leave a scope without some of the layout that it was meant to have.
_LOST_SETTINGS = (
    "misspelled-name",
    "invalid-attribute",
    "repeated-component",
    "unexpected-layout",
    "layout-dropped",
)
_WRONG_LAYOUT = (*_LOST_SETTINGS, "triple-mismatch", "missing-layout", "spec-string-mismatch")
# The symptoms of any other rule are explained by `_WRONG_LAYOUT`.
EXPLAINED_BY = {
    "missing-layout": _LOST_SETTINGS,
    "triple-mismatch": _LOST_SETTINGS,
    "spec-string-mismatch": (*_LOST_SETTINGS, "triple-mismatch"),
}


class Causes:
    def __init__(self, document: Document) -> None:
        self.document = document
        self._faulty_scopes: dict[str, set[Scope | None]] = {}

    def explain(self, rule: Rule, finding: Finding) -> bool:
        """Whether another rule's finding explains this one."""
        causes = EXPLAINED_BY.get(rule.name, _WRONG_LAYOUT) if finding.is_symptom else ()
        return any(finding.scope_in(self.document) in self._scopes_with(cause) for cause in causes)

    def _scopes_with(self, cause: str) -> set[Scope | None]:
        if cause not in self._faulty_scopes:
            rule = registry.load(cause)
            found = (each for each in rule.check(self.document) if not self.explain(rule, each))
            self._faulty_scopes[cause] = {each.scope_in(self.document) for each in found}
        return self._faulty_scopes[cause]
