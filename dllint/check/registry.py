"""Loads a rule from its file: the docstring is its page, and `check` finds the faults."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from dllint.settings import plugins, rule_names

if TYPE_CHECKING:
    from dllint.layout.document import Document
    from dllint.lint.findings import Finding
    from dllint.memory.link.program import Program


def _no_findings(_: object) -> "list[Finding]":
    return []


class Rule(NamedTuple):
    name: str
    group: str
    severity: Literal["error", "warning"]
    page: str  # Markdown
    check: "Callable[[Document], Iterable[Finding]]"
    runs_last: bool  # it sees which suppressions the other rules used
    checks_xfail: bool  # what it finds is never why a test is marked XFAIL
    check_program: "Callable[[Program], Iterable[Finding]]" = _no_findings

    @property
    def summary(self) -> str:
        return self.page.partition("\n")[0]

    @property
    def example_name(self) -> str:
        """That of a file in the examples' language."""
        return f"example.{re.findall(r'```([a-z]+)', self.page)[0]}"

    def examples(self) -> tuple[str, str]:
        """The bad example and the corrected one."""
        bad, good = re.findall(r"(?s)```\w+\n(.*?)```", self.page)
        return bad, good


def load(name: str, own: dict[str, plugins.DeclaredRule] | None = None) -> Rule:
    """`own` tells one project's rule from another's of the same name, as a server must."""
    if "/" not in name:
        return _built_in(name)
    rule = (own or {each.name: each for each in plugins.declared})[name]

    def check(document: "Document") -> "list[Finding]":
        with plugins.blaming(rule.path, rule.line, f"the rule {name}"):
            return list(rule.check(document))

    return Rule(name, rule_names.PLUGIN, "warning", rule.page or name, check, False, False)


@cache
def _built_in(name: str) -> Rule:
    group = rule_names.groups()[name]
    module = import_module(f"dllint.rules.{group}.{name.replace('-', '_')}")
    severity: Any = getattr(module, "SEVERITY", "error" if group == "verifier" else "warning")
    page = (module.__doc__ or "").strip()
    last, xfail = (getattr(module, flag, False) for flag in ("RUNS_LAST", "CHECKS_XFAIL"))
    check = _no_findings if group == rule_names.LINK else module.check
    check_program = getattr(module, "check_program", _no_findings)
    return Rule(name, group, severity, page, check, last, xfail, check_program)


def load_all() -> list[Rule]:
    return [load(name) for name in rule_names.groups()]
