"""Loads a rule by its name, from its file in rules/ or from the plugins that have run."""

import re
from collections.abc import Callable, Iterable
from functools import cache, partial
from importlib import import_module
from inspect import getdoc
from typing import TYPE_CHECKING, Any, NamedTuple

from dllint.settings import rule_names
from dllint.settings.declared_rules import DECLARED_RULES, DeclaredRule, Severity

if TYPE_CHECKING:
    from dllint.layout.document import Document
    from dllint.lint.findings import Finding
    from dllint.memory.link.program import Program

_Check = Callable[[Any], Iterable["Finding"]]


def _no_findings(_: object) -> "list[Finding]":
    return []


class Rule(NamedTuple):
    """A rule that is ready to run. `lint.declaring.rule` explains the options."""

    name: str
    group: str
    severity: Severity
    page: str  # The rule's documentation, in Markdown.
    check: "Callable[[Document], Iterable[Finding]]"
    check_program: "Callable[[Program], Iterable[Finding]]" = _no_findings
    triggers: tuple[bytes, ...] = ()
    runs_last: bool = False
    checks_xfail: bool = False

    @property
    def summary(self) -> str:
        """The first line of the rule's page."""
        return self.page.partition("\n")[0]

    @property
    def example_name(self) -> str:
        """A file name whose suffix is that of the language of the page's examples."""
        return f"example.{re.findall(r'```([a-z]+)', self.page)[0]}"

    def examples(self) -> tuple[str, str]:
        """Return the page's faulty example and its corrected one."""
        bad, good = re.findall(r"(?s)```\w+\n(.*?)```", self.page)
        return bad, good


def load(name: str, own: dict[str, DeclaredRule] | None = None) -> Rule:
    """Return the rule of this name, importing its file if dllint ships it.

    `own` holds one project's plugin rules. A server needs it, as two projects may use one name.
    """
    if "/" not in name:
        return _shipped_rule(name)
    return _plugin_rule((own or {declared.name: declared for declared in DECLARED_RULES})[name])


def load_all() -> list[Rule]:
    """Return every rule that dllint ships."""
    return [load(name) for name in rule_names.groups()]


@cache
def _shipped_rule(name: str) -> Rule:
    """Import a rule's file. The file holds no other rule, so its docstring is the rule's page."""
    group = rule_names.groups()[name]
    module = import_module(f"dllint.rules.{group}.{name.replace('-', '_')}")
    parts = [declared for declared in DECLARED_RULES if declared.module == module.__name__]
    if {part.name for part in parts} != {name}:
        raise ValueError(f'{module.__file__} must declare @rule("{name}"), and no other rule')
    on_text = next((part for part in parts if part.per != "program"), None)
    on_program = next((part for part in parts if part.per == "program"), None)
    options = on_text or parts[0]
    return Rule(
        name,
        group,
        options.severity or ("error" if group == "verifier" else "warning"),
        (module.__doc__ or "").strip(),
        _check_of(on_text),
        _check_of(on_program),
        options.triggers,
        options.runs_last,
        options.checks_xfail,
    )


def _plugin_rule(declared: DeclaredRule) -> Rule:
    """Guard a plugin's function. A plugin may have many rules, so the function holds the page."""
    from dllint.settings.plugins import blaming

    def check(document: "Document") -> "list[Finding]":
        with blaming(declared.path, declared.line, f"the rule {declared.name}"):
            return list(_check_of(declared)(document))

    page = getdoc(declared.function) or declared.name
    severity = declared.severity or "warning"
    return Rule(declared.name, rule_names.PLUGIN, severity, page, check, triggers=declared.triggers)


def _check_of(declared: DeclaredRule | None) -> _Check:
    """Return the function that the engine calls with a document or a program."""
    if declared is None:
        return _no_findings
    if declared.per == "scope":
        from dllint.lint.scope_rules import run_on_scopes

        return partial(run_on_scopes, declared)
    return lambda subject: declared.function(subject) or ()
