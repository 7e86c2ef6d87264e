"""Checks the targets and layouts that the flags and the settings declare."""

from collections.abc import Iterable

from dllint.base.errors import DllintError
from dllint.base.wording import clip, quote
from dllint.facts.llvm.string import parse_string
from dllint.facts.llvm.targets import Definitions, find_target, unknown_target


def require_triple(origin: str, triple: str | None, defined: Definitions) -> None:
    """Raise `DllintError` if the triple is unknown. `origin` says where it was declared."""
    if triple is not None and not find_target(triple, defined):
        raise DllintError(f"{origin}: {unknown_target(triple, defined)}")


def require_layout(origin: str, text: str | None, release: int) -> None:
    """Raise `DllintError` if this release's LLVM refuses the layout string, or if it is empty."""
    if text == "":
        raise DllintError(f"{origin}: the layout string is empty")
    if text and (faults := parse_string(text, release).refusals):
        raise DllintError(f"{origin}: in {clip(quote(text), 40)}, {faults[0]}")


def not_built_in(definitions: Iterable[tuple[str, str]]) -> Definitions:
    """Return those pairs of a triple and a layout whose triple dllint does not know already."""
    return tuple(pair for pair in dict.fromkeys(definitions) if not find_target(pair[0]))
