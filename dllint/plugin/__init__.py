"""All that a project's own rules import. See docs/back-end.md."""

from dllint.plugin.declaring import rule
from dllint.plugin.results import Edit, Finding, Fix, Note
from dllint.plugin.views import Entry, Op, Scope

__all__ = ["Edit", "Entry", "Finding", "Fix", "Note", "Op", "Scope", "rule"]
