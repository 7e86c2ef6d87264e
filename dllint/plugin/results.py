"""What a plugin's rule yields, and its translation to what a built-in rule does."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import get_args, get_origin

from dllint import lint
from dllint.lint.repairs import remove_entry
from dllint.queries.origins import line_of


@dataclass(frozen=True, slots=True, repr=False)
class Location:
    """A stretch of the file. A rule gets one from a scope, an entry or an op, and passes it on."""

    _scope: lint.Scope
    _span: lint.Span
    _entry: tuple[lint.Table, lint.Entry] | None = None  # it may lie in an alias, outside the scope

    def __repr__(self) -> str:
        return f"line {line_of(self._scope.unit, self._span)}"


class _Checked:
    """A wrong argument fails at once, so that the error has the line of the call."""

    __slots__ = ()

    def __post_init__(self) -> None:
        for field in fields(self):  # type: ignore[arg-type]
            wanted, given = field.type, getattr(self, field.name)
            items = [given]
            if get_origin(wanted) is Sequence:
                (wanted,), items = get_args(wanted), [*given]
                object.__setattr__(self, field.name, tuple(items))
            for item in items:
                if not isinstance(item, wanted):  # type: ignore[arg-type]
                    raise TypeError(
                        f"{type(self).__name__}.{field.name} takes "
                        f"{getattr(wanted, '__name__', wanted)}, not {type(item).__name__}"
                    )


@dataclass(frozen=True, slots=True)
class Note(_Checked):
    location: Location
    message: str


@dataclass(frozen=True, slots=True)
class Edit(_Checked):
    """Replaces the text at a location. An entry that is replaced with nothing loses its comma."""

    location: Location
    text: str


@dataclass(frozen=True, slots=True)
class Fix(_Checked):
    """`--fix` applies a safe one, and `--unsafe-fixes` any."""

    message: str
    edits: Sequence[Edit]
    safe: bool = False


@dataclass(frozen=True, slots=True)
class Finding(_Checked):
    location: Location
    message: str
    help: str | None = None
    notes: Sequence[Note] = ()
    fix: Fix | None = None


def translated(finding: object, document: lint.Document) -> lint.Finding:
    if not isinstance(finding, Finding):
        raise TypeError(f"a rule must yield dllint.plugin.Finding, not {type(finding).__name__}")
    at, fix, repair = finding.location, finding.fix, None
    notes = [lint.Related(_span(each.location, document), each.message) for each in finding.notes]
    if fix and fix.edits:
        changes = sorted({change for each in fix.edits for change in _changes(each, document)})
        if any(first.span.end > second.span.start for first, second in pairwise(changes)):
            raise ValueError("the edits of one Fix overlap")
        repair = lint.Repair(fix.message, changes, fix.safe)
    scope = at._scope if at._entry else None
    return lint.Finding(_span(at, document), finding.message, finding.help, notes, repair, scope)


def _span(location: Location, document: lint.Document) -> lint.Span:
    if location._scope.unit is not document:
        raise ValueError("a location was kept from another file, chunk or dump")
    return location._span


def _changes(edit: Edit, document: lint.Document) -> list[lint.Change]:
    span = _span(edit.location, document)
    if edit.location._entry and not edit.text:
        return remove_entry(document, *edit.location._entry)
    return [lint.Change(span, edit.text)]
