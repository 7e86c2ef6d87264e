"""The fences of Markdown that are marked as MLIR or LLVM IR."""

import re
from collections.abc import Iterator
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, fence

from dllint.base.source import Span, decode, encode, text_start
from dllint.inputs import languages
from dllint.inputs.embedded import CopiedRun, Embedded, Piece
from dllint.inputs.sources.contents import Text, has_holes

_LANGUAGES = languages.IR_SUFFIXES | dict.fromkeys(("llvm", "llvmir", "llvm_ir"), languages.LLVM_IR)


def texts_in(data: bytes) -> Iterator[Text]:
    """Yield the IR in each fenced block of a Markdown file."""
    start = text_start(data)
    lines = data[start:].splitlines(keepends=True)
    starts = [*accumulate(map(len, lines), initial=start)]
    # With indented code off, the fences inside MkDocs' indented boxes are found too.
    parser = MarkdownIt().disable(["code", "inline"])
    parser.block.ruler.at(
        "fence", _fence, {"alt": ["paragraph", "reference", "blockquote", "list"]}
    )
    for token in parser.parse(decode(data[start:])):
        info = re.sub(r"^\{(?:code|code-block|sourcecode)\}", "", token.info.lower())  # of MyST
        name = re.findall(r"\w*", info.lstrip(" {."))[0]
        if token.type == "fence" and token.map and token.content.strip() and name in _LANGUAGES:
            first, end = token.map
            piece, runs = Piece(starts[first], _on_one_line), []
            for number, content in enumerate(encode(token.content).splitlines(), first + 1):
                runs.append(_less_lead(lines[number], starts[number + 1], content, piece))
            embedded = Embedded(runs, Span(starts[first], starts[end] - 1))
            yield Text(embedded, _LANGUAGES[name], is_template=has_holes(embedded.data))


def _fence(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Read a fence at any indent. A line that is indented four more is quoted, and closes none."""
    is_in_box = state.sCount[line] - state.blkIndent >= 4
    margin = state.sCount[line] if is_in_box else state.blkIndent
    vars(state)["is_code_block"] = lambda other: state.sCount[other] - margin >= 4
    try:
        return fence(state, line, end, silent)
    finally:
        del vars(state)["is_code_block"]


def _less_lead(line: bytes, end: int, content: bytes, piece: Piece) -> CopiedRun:
    """Return a line without its indent, or the `>` of a quotation."""
    length = len(content.lstrip()) + len(line) - len(line.rstrip(b"\r\n"))
    return CopiedRun(
        line[max(len(line) - length, 0) :], Span(end - min(length, len(line)), end), piece
    )


def _on_one_line(text: str) -> str | None:
    """Return text as it can be written in a fence. A new line would need the fence's indent."""
    return None if "\n" in text else text
