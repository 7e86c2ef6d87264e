"""A verifier and linter for MLIR data-layout specs. See docs/api.md."""

from dllint.base.version import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dllint.api import (
        Diagnostics,
        Report,
        Skipped,
        check_paths,
        check_text,
        convert,
        diff,
        query,
        show,
    )
    from dllint.base.errors import DllintError
    from dllint.base.source import Position
    from dllint.check.diagnostics import Diagnostic, Edit, Fix, Note
    from dllint.queries.answers import (
        Answers,
        Descriptor,
        FieldLayout,
        Origin,
        PropertyAnswer,
        Row,
        Sizes,
        StructAnswer,
        TypeAnswer,
    )
    from dllint.queries.conversion import Conversion
    from dllint.queries.diff.changes import LayoutChange, StructLayout
    from dllint.queries.overview import ScopeEntry, ScopeInfo
    from dllint.settings.config import Settings
    from dllint.settings.loading import load_settings

__all__ = [
    "Answers",
    "Conversion",
    "Descriptor",
    "Diagnostic",
    "Diagnostics",
    "DllintError",
    "Edit",
    "FieldLayout",
    "Fix",
    "LayoutChange",
    "Note",
    "Origin",
    "Position",
    "PropertyAnswer",
    "Report",
    "Row",
    "ScopeEntry",
    "ScopeInfo",
    "Settings",
    "Sizes",
    "Skipped",
    "StructAnswer",
    "StructLayout",
    "TypeAnswer",
    "__version__",
    "check_paths",
    "check_text",
    "convert",
    "diff",
    "load_settings",
    "query",
    "show",
]
_MODULES = (
    "base.errors",
    "settings.loading",
    "base.source",
    "check.diagnostics",
    "api",
    "queries.answers",
    "queries.overview",
    "queries.conversion",
    "queries.diff.changes",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports the API on first use, so that the command starts quickly."""
        from importlib import import_module

        for module in _MODULES if name in __all__ else ():
            if name in (members := vars(import_module(f"dllint.{module}"))):
                return members[name]
        raise AttributeError(f"module 'dllint' has no attribute {name!r}")
