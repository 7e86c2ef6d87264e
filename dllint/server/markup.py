"""Text for hovers and completions, as Markdown or as plain text, whichever the client takes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lsprotocol import types as lsp

from dllint.base.wording import printable


class Code(NamedTuple):
    """Users' text goes only in here, so that none of it is taken for Markdown."""

    lines: Sequence[str]


Paragraph = Code | str


def render(
    paragraphs: Iterable[Paragraph], formats: Sequence[lsp.MarkupKind] | None
) -> lsp.MarkupContent:
    """`formats` are the client's, the preferred one first."""
    kind = formats[0] if formats else lsp.MarkupKind.PlainText
    is_markdown = kind == lsp.MarkupKind.Markdown
    texts = []
    for paragraph in paragraphs:
        if isinstance(paragraph, Code):
            indent = "    " if is_markdown else ""
            texts.append("\n".join(indent + printable(line) for line in paragraph.lines))
        else:
            texts.append(paragraph if is_markdown else paragraph.replace("`", ""))
    return lsp.MarkupContent(kind, "\n\n".join(texts))
