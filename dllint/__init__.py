"""A verifier and linter for MLIR data-layout specs. See docs/api.md."""

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dllint.api import Report, check_paths, check_text, query, show
    from dllint.config import Settings, load_settings
    from dllint.diagnostics import Diagnostic, Edit, Fix, Note
    from dllint.errors import DllintError
    from dllint.questions.answers import (
        Answers,
        FieldLayout,
        Origin,
        PropertyAnswer,
        Sizes,
        TypeAnswer,
    )
    from dllint.questions.conversion import Conversion, convert
    from dllint.questions.overview import ScopeEntry, ScopeInfo
    from dllint.source import Position

__all__ = [
    "Answers",
    "Conversion",
    "Diagnostic",
    "DllintError",
    "Edit",
    "FieldLayout",
    "Fix",
    "Note",
    "Origin",
    "Position",
    "PropertyAnswer",
    "Report",
    "ScopeEntry",
    "ScopeInfo",
    "Settings",
    "Sizes",
    "TypeAnswer",
    "__version__",
    "check_paths",
    "check_text",
    "convert",
    "load_settings",
    "query",
    "show",
]
_MODULES = (
    "errors",
    "config",
    "source",
    "diagnostics",
    "api",
    "questions.answers",
    "questions.overview",
    "questions.conversion",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Imports the API on first use, so that the command starts quickly."""
        from importlib import import_module

        for module in _MODULES if name in __all__ else ():
            if name in (members := vars(import_module(f"dllint.{module}"))):
                return members[name]
        raise AttributeError(f"module 'dllint' has no attribute {name!r}")
