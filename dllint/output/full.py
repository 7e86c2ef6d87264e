"""The `full` format: findings with their source lines, help and fixes, for people to read."""

from __future__ import annotations

from dllint.base.wording import count, series
from dllint.output.concise import headline, note_line, paint

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from dllint.check.diagnostics import Diagnostic, Note
    from dllint.check.results import FileResult


def render(results: Iterable[FileResult], color: bool) -> Iterator[str]:
    counts = {"error": 0, "warning": 0}
    fixable = {"--fix": 0, "--unsafe-fixes": 0}
    for result in results:
        for diagnostic in result.diagnostics:
            counts[diagnostic.severity] += 1
            if diagnostic.fix:
                fixable["--fix" if diagnostic.fix.safe else "--unsafe-fixes"] += 1
            yield "".join(_lines(diagnostic, result, color)) + "\n"
    if found := [count(number, severity) for severity, number in counts.items() if number]:
        fixes = [f"{number} with {flag}" for flag, number in fixable.items() if number]
        yield f"Found {series(found)}." + (f" Fixable: {', '.join(fixes)}." if fixes else "") + "\n"


def _lines(diagnostic: Diagnostic, result: FileResult, color: bool) -> Iterator[str]:
    """Yield one finding: its headline and source line, then its notes, help and fix."""
    from dllint.output.excerpts import excerpt, preview

    last_line = max([diagnostic.start.line, *(note.start.line for note in diagnostic.notes)])

    def gutter(label: object = "", bar: str = "|") -> str:
        return paint(f"{label:>{len(str(last_line)) + 2}} {bar}", "gutter", color)

    def quoted(item: Diagnostic | Note, mark: str, style: str) -> str:
        data = result.linked_texts.get(item.path or "", result.data)
        text, indent, length = excerpt(data, item.start.offset, item.end.offset)
        marks = " " * indent + paint(mark * length, style, color)
        return f"{gutter(item.start.line)} {text}\n{gutter()} {marks}\n"

    yield headline(diagnostic, color) + quoted(diagnostic, "^", diagnostic.severity)
    for note in diagnostic.notes:
        yield note_line(diagnostic.path, note, color) + quoted(note, "-", "note")
    if diagnostic.structs:
        from dllint.output.changes import caller_and_callee

        yield from (f"{line}\n" for line in caller_and_callee(*diagnostic.structs, color))
    if diagnostic.help:
        yield f"{paint('help:', 'help', color)} {diagnostic.help}\n"
    if fix := diagnostic.fix:
        yield f"{paint('fix:' if fix.safe else 'unsafe fix:', 'help', color)} {fix.message}\n"
        if text := preview(result.data, fix):
            yield f"{gutter(bar='+')} {text}\n"
