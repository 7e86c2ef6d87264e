"""The fences of Markdown that are marked as MLIR or LLVM IR."""

import re
from collections.abc import Iterator
from itertools import accumulate

from markdown_it import MarkdownIt

from dllint.base.source import Span, decode, encode, text_start
from dllint.inputs import languages
from dllint.inputs.embedded import Embedded, Piece, Run
from dllint.inputs.sources.contents import Text, has_holes

_LANGUAGES = languages.IR_SUFFIXES | dict.fromkeys(("llvm", "llvmir", "llvm_ir"), languages.LLVM_IR)


def texts_in(data: bytes) -> Iterator[Text]:
    """Yield the IR in each fenced block of a Markdown file."""
    start = text_start(data)
    lines = data[start:].splitlines(keepends=True)
    starts = [*accumulate(map(len, lines), initial=start)]
    # With indented code off, the fences inside MkDocs' indented boxes are found too.
    for token in MarkdownIt().disable(["code", "inline"]).parse(decode(data[start:])):
        info = re.sub(r"^\{(?:code|code-block|sourcecode)\}", "", token.info.lower())  # of MyST
        name = re.findall(r"\w*", info.lstrip(" {."))[0]
        if token.type == "fence" and token.map and token.content.strip() and name in _LANGUAGES:
            first, end = token.map
            piece, runs = Piece(starts[first], _on_one_line), []
            for number, content in enumerate(encode(token.content).splitlines(), first + 1):
                runs.append(_less_lead(lines[number], starts[number + 1], content, piece))
            embedded = Embedded(runs, Span(starts[first], starts[end] - 1))
            if not has_holes(embedded.data):
                yield Text(embedded, _LANGUAGES[name])


def _less_lead(line: bytes, end: int, content: bytes, piece: Piece) -> Run:
    """Return a line without its indent, or the `>` of a quotation."""
    length = len(content.lstrip()) + len(line) - len(line.rstrip(b"\r\n"))
    return Run(line[max(len(line) - length, 0) :], Span(end - min(length, len(line)), end), piece)


def _on_one_line(text: str) -> str | None:
    """Return text as it can be written in a fence. A new line would need the fence's indent."""
    return None if "\n" in text else text
