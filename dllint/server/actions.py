"""Code actions: a finding's fix, and "ignore this rule here"."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from dllint.base.source import Span, decode, line_start, text_start
from dllint.check.diagnostics import Diagnostic
from dllint.inputs.languages import language_of
from dllint.server.buffer import Buffer


def within(buffer: Buffer, selection: lsp.Range) -> Iterator[lsp.CodeAction]:
    for diagnostic, published in zip(buffer.diagnostics, buffer.published, strict=True):
        if published.range.end < selection.start or selection.end < published.range.start:
            continue
        if fix := diagnostic.fix:
            edits = [(Span(edit.start.offset, edit.end.offset), edit.text) for edit in fix.edits]
            title = fix.message[:1].upper() + fix.message[1:] + ("" if fix.safe else " (unsafe)")
            yield _action(buffer, title, edits, published, is_preferred=fix.safe)
        edits = [_suppression(buffer, diagnostic)]
        yield _action(
            buffer, f"Ignore {diagnostic.rule} here", edits, published, is_preferred=False
        )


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


def _suppression(buffer: Buffer, diagnostic: Diagnostic) -> tuple[Span, str]:
    data = buffer.data
    start = line_start(data, diagnostic.start.offset, text_start(data))
    lead = data[start : diagnostic.start.offset]
    indent = decode(lead[: len(lead) - len(lead.lstrip())])
    comment = language_of(buffer.path, data).comment.decode()
    line_break = "\r\n" if b"\r\n" in data else "\n"
    return Span(start, start), f"{indent}{comment} dllint: ignore[{diagnostic.rule}]{line_break}"
