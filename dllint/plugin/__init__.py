"""The stable names that a project's own rules import. See docs/back-end.md."""

from dllint.lint.declaring import rule
from dllint.lint.findings import Edit, Finding, Fix, Note
from dllint.lint.type_views import Type
from dllint.lint.views import Entry, Op, Scope, Value

__all__ = ["Edit", "Entry", "Finding", "Fix", "Note", "Op", "Scope", "Type", "Value", "rule"]
