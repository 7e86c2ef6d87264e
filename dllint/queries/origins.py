"""The lines and the entries that answers cite."""

from bisect import bisect_right
from itertools import accumulate

from dllint.base.cache import memoised
from dllint.base.source import Span
from dllint.layout.parsed_unit import ParsedUnit
from dllint.layout.scopes import Scope
from dllint.queries.answers import Origin
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry


def line_of(unit: ParsedUnit, span: Span) -> int:
    """0 for a triple or a string, which is in no file."""
    return bisect_right(_line_starts(unit.source.file), unit.source.to_file(span).start)


@memoised
def _line_starts(file: bytes) -> list[int]:
    return [*accumulate(map(len, file.splitlines(keepends=True)), initial=0)][:-1]


def origin_of(unit: ParsedUnit, entry: Entry) -> Origin:
    return Origin(f"{entry.label} = {show(entry.value)}", line_of(unit, entry.span))


def origin_in_force(scope: Scope, key: v.Value) -> Origin:
    entry, owner = scope.combination.entries[key]
    return origin_of(owner.unit, entry)
