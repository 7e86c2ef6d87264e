"""The records that `@rule` makes. They live here because the settings hold a project's own."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

Severity = Literal["error", "warning"]
Per = Literal["scope", "document", "program"]


class DeclaredRule(NamedTuple):
    """A function with the arguments of its `@rule`, and the place where that stands."""

    name: str
    function: Callable[[Any], Iterable[Any] | None]
    per: Per
    triggers: tuple[bytes, ...]  # The rule runs on a text that has any of these, or on all if none.
    severity: Severity | None
    runs_last: bool
    checks_xfail: bool
    module: str
    path: str
    line: int

    @property
    def is_shipped(self) -> bool:
        """Whether the rule is one of dllint's own, and no plugin's."""
        return self.module.startswith("dllint.rules.")


# Every declaration that this process has run: dllint's own, and those of any project's plugins.
DECLARED_RULES: list[DeclaredRule] = []
