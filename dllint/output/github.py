"""The `github` format: workflow commands, which GitHub Actions shows as annotations."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from dllint.base.wording import place, printable
from dllint.check.diagnostics import Diagnostic
from dllint.check.results import FileResult
from dllint.output.ci import relative_path
from dllint.output.concise import note_line


def render(results: Iterable[FileResult], color: bool) -> Iterator[str]:
    diagnostics = [diagnostic for result in results for diagnostic in result.diagnostics]
    # GitHub drops annotations past a small limit, so errors go first.
    for diagnostic in sorted(diagnostics, key=lambda diagnostic: diagnostic.severity != "error"):
        yield _command(diagnostic)


def _command(diagnostic: Diagnostic) -> str:
    """Return the `::error` or `::warning` command for one finding."""
    path, start, end = relative_path(diagnostic.path), diagnostic.start, diagnostic.end
    properties = {"file": printable(path), "line": start.line, "endLine": end.line}
    if start.line == end.line:  # GitHub takes columns only for a span within one line
        properties |= {"col": start.column, "endColumn": end.column}
    properties["title"] = diagnostic.rule
    listed = ",".join(
        f"{name}={_escape(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    # The log hides the properties, so the message repeats the location.
    lines = [f"{place(path, start.line, start.column)} {diagnostic.message} [{diagnostic.rule}]"]
    notes = (
        replace(note, path=note.path and relative_path(note.path)) for note in diagnostic.notes
    )
    lines += [note_line(path, note, color=False).rstrip("\n") for note in notes]
    lines += [f"help: {diagnostic.help}"] if diagnostic.help else []
    message = _escape("\n".join(lines))
    return f"::{diagnostic.severity} {listed}::{message}\n"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
