"""Code actions: a finding's fix, and "ignore this rule here"."""

import re
from collections.abc import Iterator

from lsprotocol import types as lsp

from dllint.base.source import Span, decode, line_start, text_start
from dllint.check.diagnostics import Diagnostic
from dllint.inputs.units import Unit, units_of
from dllint.server.buffer import Buffer
from dllint.syntax.word_search import WordSearch

_LONGEST_INDENT = 200


def within(buffer: Buffer, selection: lsp.Range) -> Iterator[lsp.CodeAction]:
    """Yield the actions for each finding that the selection touches."""
    units: list[Unit] = []
    for diagnostic, published in zip(buffer.diagnostics, buffer.published, strict=True):
        is_apart = published.range.end < selection.start or selection.end < published.range.start
        if is_apart or diagnostic.path != buffer.path:  # its comment belongs in the other file
            continue
        if fix := diagnostic.fix:
            edits = [(Span(edit.start.offset, edit.end.offset), edit.text) for edit in fix.edits]
            title = fix.message[:1].upper() + fix.message[1:] + ("" if fix.safe else " (unsafe)")
            yield _action(buffer, title, edits, published, is_preferred=fix.safe)
        # Use the same path as the check did, so that a source file's literals are in the cache.
        units = units or [
            *units_of(WordSearch(buffer.data), buffer.settings.in_own_tree(buffer.path))
        ]
        if comment := _suppression(buffer, diagnostic, units):
            title = f"Ignore {diagnostic.rule} here"
            yield _action(buffer, title, [comment], published, is_preferred=False)


def _action(
    buffer: Buffer,
    title: str,
    edits: list[tuple[Span, str]],
    cause: lsp.Diagnostic,
    *,
    is_preferred: bool,
) -> lsp.CodeAction:
    ranges = buffer.ranges(span for span, _ in edits)
    changes = {buffer.uri: [lsp.TextEdit(ranges[span], text) for span, text in edits]}
    return lsp.CodeAction(
        title,
        lsp.CodeActionKind.QuickFix,
        [cause],
        is_preferred,
        edit=lsp.WorkspaceEdit(changes=changes),
    )


def _suppression(
    buffer: Buffer, diagnostic: Diagnostic, units: list[Unit]
) -> tuple[Span, str] | None:
    """Return the edit that adds a suppression comment, or None where no comment can stand.

    The comment goes above the finding or, in source code, above the literal that holds it.
    """
    data, offset = buffer.data, diagnostic.start.offset
    units = [unit for unit in units if unit.place.start <= offset]
    own = [unit for unit in units if not unit.embedded][-1].language
    literals = (unit.embedded.span for unit in units if unit.embedded)
    offset = next((span.start for span in literals if span.covers(offset)), offset)
    start = line_start(data, offset, text_start(data))
    if not own.comments or (own.is_source and data.endswith((b"\\\n", b"\\\r\n"), 0, start)):
        return None
    indent = re.findall(rb"[ \t]*", data[start : start + _LONGEST_INDENT])[0]
    comment = b"%s dllint: ignore[%s]" % (own.comments[0], diagnostic.rule.encode())
    line_break = b"\r\n" if b"\r\n" in data else b"\n"
    return Span(start, start), decode(indent + comment + own.comment_end + line_break)
