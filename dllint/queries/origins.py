"""The lines and the entries that answers cite."""

from bisect import bisect_right
from itertools import accumulate

from dllint.base.cache import memoised
from dllint.base.source import Span
from dllint.facts.llvm.layout import Key, LlvmLayout, component_text
from dllint.layout.parsed_unit import ParsedUnit
from dllint.layout.resolver import ScopeLayout
from dllint.layout.scopes import Scope
from dllint.queries.answers import Origin
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry


def line_of(unit: ParsedUnit, span: Span) -> int:
    """Return the line on which a span starts.

    It is 0 for a triple or a string that is in no file.
    """
    return bisect_right(_line_starts(unit.source.file), unit.source.to_file(span).start)


@memoised
def _line_starts(file: bytes) -> list[int]:
    return [*accumulate(map(len, file.splitlines(keepends=True)), initial=0)][:-1]


def origin_of(unit: ParsedUnit, entry: Entry) -> Origin:
    return Origin(f"{entry.label} = {show(entry.value)}", line_of(unit, entry.span))


def origin_in_force(scope: Scope, key: v.Value) -> Origin:
    entry, owner = scope.combination.entries[key]
    return origin_of(owner.unit, entry)


def component_origins(resolved: ScopeLayout) -> dict[Key, Origin]:
    """Return where each component of the LLVM layout in force comes from."""
    unit, origins = resolved.scope.unit, {}
    if (mention := resolved.completed_by) and mention.target:
        layout = mention.target.current(unit.release).layout
        origins = _components(layout, f" of {mention.triple}", line_of(unit, mention.span))
    elif resolved.declared and resolved.in_force is resolved.declared:
        origins = _components(resolved.declared, " of the expected layout", 0)
    if string := resolved.string_in_force:
        return origins | _components(string.layout, "", line_of(unit, string.span))
    return origins | {key: origin_of(unit, entry) for key, entry in resolved.entries.items()}


def _components(layout: LlvmLayout, source: str, line: int) -> dict[Key, Origin]:
    stated = layout.stated.items()
    return {key: Origin(component_text(key, setting) + source, line) for key, setting in stated}
