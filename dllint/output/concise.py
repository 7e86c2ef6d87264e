"""One line for each finding and each note, for problem matchers."""

from __future__ import annotations

from dllint.base.wording import printable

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
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if color else text


def place(path: str, item: Diagnostic | Note) -> str:
    shown = printable(path)
    if shown.lstrip().startswith("::"):  # a CI runner would obey such a line
        shown = f"./{shown}"
    return f"{shown}:{item.start.line}:{item.start.column}:"


def headline(diagnostic: Diagnostic, color: bool) -> str:
    """The location stays free of colour codes, which would confuse matchers."""
    severity = paint(f"{diagnostic.severity}:", diagnostic.severity, color)
    return (
        f"{place(diagnostic.path, diagnostic)} {severity} {diagnostic.message} "
        f"[{diagnostic.rule}]\n"
    )


def note_line(path: str, note: Note, color: bool) -> str:
    return f"{place(path, note)} {paint('note:', 'note', color)} {note.message}\n"


def render(results: Iterable[FileResult], color: bool) -> Iterator[str]:
    for result in results:
        for diagnostic in result.diagnostics:
            notes = (note_line(diagnostic.path, note, color) for note in diagnostic.notes)
            yield headline(diagnostic, color) + "".join(notes)
