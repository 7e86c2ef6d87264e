"""Findings as users get them, in every output format and from the Python API."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from dllint.base.source import Position
from dllint.base.wording import place

if TYPE_CHECKING:
    from dllint.memory.fields import FlatStruct


@dataclass(frozen=True, slots=True)
class Note:
    """Another place that matters to a diagnostic."""

    message: str
    start: Position
    end: Position
    path: str | None = field(default=None, metadata={"optional": True})  # if another file's


@dataclass(frozen=True, slots=True)
class Edit:
    """Replaces the bytes from `start.offset` to `end.offset`."""

    start: Position
    end: Position
    text: str


@dataclass(frozen=True, slots=True)
class Fix:
    """Edits that end a finding. `--fix` applies them only if they are `safe`."""

    message: str
    safe: bool
    edits: tuple[Edit, ...]


@dataclass(frozen=True, slots=True, repr=False)
class Diagnostic:
    """One finding, with its place, its advice and any fix."""

    path: str
    rule: str
    group: str
    severity: Literal["error", "warning"]
    message: str
    start: Position
    end: Position
    notes: tuple[Note, ...]
    help: str | None
    fix: Fix | None
    structs: "tuple[FlatStruct, FlatStruct] | None" = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        """Return its line in the concise format."""
        where = place(self.path, self.start.line, self.start.column)
        return f"{where} {self.severity}: {self.message} [{self.rule}]"

    def __repr__(self) -> str:
        """Return the same line, since pytest shows this when a list of them is not empty."""
        return f"<{self}>"
