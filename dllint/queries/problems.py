"""What keeps MLIR from answering in a scope."""

from dllint.base.errors import DllintError
from dllint.base.source import Span
from dllint.layout.scopes import Scope
from dllint.queries.origins import line_of
from dllint.schemas.entries import is_sound
from dllint.syntax.tables import repeats


def own_problem(scope: Scope) -> tuple[str, Span] | None:
    """Return what keeps MLIR from answering in this scope, leaving aside those around it."""
    if not scope.is_readable and (not scope.parent or scope.parent.is_readable):
        return "its spec is malformed", scope.name_span
    if not scope.spec:
        return None
    entries, combination = scope.spec.entries, scope.combination
    for entry in entries:
        if not is_sound(entry.key, entry.value):
            state = "elided" if entry.is_elided else "invalid"
            return f"its entry for {entry.label} is {state}", entry.span
    for index, _ in repeats([entry.key for entry in entries]):
        return f"it has {entries[index].label} twice", entries[index].span
    for clash in combination.clashes:
        around = clash.outer.scope.label
        return f"its {clash.inner.label} does not combine with enclosing {around}", clash.inner.span
    if combination.foreign not in (None, scope):
        return "its spec does not combine with the other kind around it", scope.spec.head_span
    return None


def require_answers(scope: Scope) -> None:
    """Raise an error if a fault in this scope's spec, or in one around it, leaves it no layout."""
    around: Scope | None = scope
    while around:
        if problem := own_problem(around):
            line = line_of(around.unit, problem[1])
            raise DllintError(
                f"{around.label} has no layout: {problem[0]} (line {line}); `dllint check` explains"
            )
        around = around.parent
