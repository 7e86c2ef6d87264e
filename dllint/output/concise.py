"""The `concise` format: one line for each finding and each note, for problem matchers."""

from __future__ import annotations

from dllint.base.wording import place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from dllint.check.diagnostics import Diagnostic, Note
    from dllint.check.results import FileResult

_CODES = {
    "error": "1;31",
    "warning": "1;33",
    "note": "1;36",
    "help": "1;32",
    "gutter": "34",
    "old": "31",
    "new": "32",
    "heading": "1",
}


def paint(text: str, style: str, color: bool) -> str:
    """Return the text in the terminal colour of this style, or unchanged if `color` is off."""
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if color else text


def headline(diagnostic: Diagnostic, color: bool) -> str:
    """Return a finding's first line. Its location is never coloured, as that confuses matchers."""
    where = place(diagnostic.path, diagnostic.start.line, diagnostic.start.column)
    severity = f"{diagnostic.severity}:"
    rest = str(diagnostic).removeprefix(f"{where} {severity}")
    return f"{where} {paint(severity, diagnostic.severity, color)}{rest}\n"


def note_line(path: str, note: Note, color: bool) -> str:
    """Return a note's line. `path` is its finding's file, for a note that names no other."""
    where = place(note.path or path, note.start.line, note.start.column)
    return f"{where} {paint('note:', 'note', color)} {note.message}\n"


def render(results: Iterable[FileResult], color: bool) -> Iterator[str]:
    for result in results:
        for diagnostic in result.diagnostics:
            notes = (note_line(diagnostic.path, note, color) for note in diagnostic.notes)
            yield headline(diagnostic, color) + "".join(notes)
