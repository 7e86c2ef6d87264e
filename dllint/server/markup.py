"""Formats hovers and completions as Markdown or as plain text, whichever the client takes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lsprotocol import types as lsp

from dllint.base.wording import printable


class CodeBlock(NamedTuple):
    """A block of lines that are shown verbatim. Users' text goes here, so it is never Markdown."""

    lines: Sequence[str]


Paragraph = CodeBlock | str


def render(
    paragraphs: Iterable[Paragraph], formats: Sequence[lsp.MarkupKind] | None
) -> lsp.MarkupContent:
    """Join paragraphs in the first of `formats`, which the client lists in order of preference."""
    kind = formats[0] if formats else lsp.MarkupKind.PlainText
    is_markdown = kind == lsp.MarkupKind.Markdown
    texts = []
    for paragraph in paragraphs:
        if isinstance(paragraph, CodeBlock):
            indent = "    " if is_markdown else ""
            texts.append("\n".join(indent + printable(line) for line in paragraph.lines))
        else:
            texts.append(paragraph if is_markdown else paragraph.replace("`", ""))
    return lsp.MarkupContent(kind, "\n\n".join(texts))
