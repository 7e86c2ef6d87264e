"""Text that is shaped like a layout, in a file that dllint could not read."""

import re
from collections.abc import Iterator

from dllint.base.source import Span, decode
from dllint.base.wording import clip
from dllint.inputs import languages
from dllint.inputs.embedded import CopiedRun, Embedded, Unread
from dllint.inputs.run_lines import text_before
from dllint.inputs.sources.contents import Text, is_layout_string
from dllint.syntax.llvm_scanning import TRIVIA
from dllint.syntax.word_search import UNREAD, layout_hints

_LONGEST = 200
_NAME = re.compile(rb"[\w:-]*")
_ATTRIBUTE = re.compile(rb"#dlti\.(?:dl_spec|map|target_system_spec)(?=<)")
_COMMENT = re.compile(rb"(?:\A|\s)(?://|/\*|#\s|--\s)|\A\s*[;*]")
_STATES_LAYOUT = re.compile(rb'data_layout"?\s*=\s*"\Z')
_STATES_LLVM_LAYOUT = re.compile(TRIVIA.join([b"target", b"datalayout", b"=", rb'"\Z']))


def _text(span: Span, unread: Unread) -> Text:
    return Text(Embedded([CopiedRun(UNREAD, span)], span), languages.UNKNOWN, unread=unread)


def _shapes(data: bytes) -> Iterator[Span]:
    """Yield the layout strings and DLTI attributes on lines that are no comments."""
    read_to = 0
    for hint in layout_hints(data):
        if hint < read_to:
            continue
        if attribute := _ATTRIBUTE.match(data, max(hint - 1, 0)):
            start, read_to = attribute.span()
        else:
            start = hint - len(_NAME.findall(text_before(data, hint)[::-1])[0])
            read_to = hint + len(_NAME.findall(data[hint : hint + _LONGEST])[0])
            text = data[start:read_to].strip(b"-:")
            is_rest = text.count(b":") > 2 and is_layout_string(b"e-" + text)  # of a concatenation
            if not (is_layout_string(text) or is_rest):
                continue
        if not _COMMENT.search(text_before(data, start)):
            yield Span(start, read_to)


def _first(data: bytes, shapes: Iterator[Span], why: str, help: str) -> list[Text]:
    """Return the first of some layouts as unread text, since one cause gives one finding."""
    if not (span := next(shapes, None)):
        return []
    return [_text(span, Unread(clip(decode(data[span.start : span.end]), 60), why, help))]


def in_unknown_language(data: bytes) -> list[Text]:
    """Return the first layout of a file whose language dllint does not read."""
    return _first(
        data,
        _shapes(data),
        "this is neither MLIR, LLVM IR nor a language that dllint reads",
        "give the file its language's suffix, or check the IR that this code writes",
    )


def beside_ir(data: bytes, language: languages.Language) -> list[Text]:
    """Return the first layout outside the IR, in a file that mixes IR with other lines."""

    def is_read(span: Span) -> bool:
        before = text_before(data, span.start)
        if language is languages.LLVM_IR:
            is_stated = _STATES_LLVM_LAYOUT.search(data, max(span.start - 2**10, 0), span.start)
            return bool(is_stated) or before.lstrip().startswith((b"@", b"!", b"target"))
        is_attribute = data.startswith(b"#", span.start)
        return before.count(b'"') % 2 == 0 if is_attribute else bool(_STATES_LAYOUT.search(before))

    name = "LLVM IR" if language is languages.LLVM_IR else "MLIR"
    return _first(
        data,
        (span for span in _shapes(data) if not is_read(span)),
        f"the file is read as {name}, and this is no part of it",
        "put the text of each language in a file of its own, with that language's suffix",
    )


def after_lexer_error(data: bytes, offset: int) -> list[Text]:
    """Return the first layout of source code whose strings could not be told from its code."""
    line = data.count(b"\n", 0, offset) + 1
    return _first(
        data,
        _shapes(data),
        f"dllint cannot tell code from strings at line {line}",
        f"close the string at or above line {line}, or move the layout to another file",
    )


def in_wide_characters(data: bytes) -> list[Text]:
    """Return the first layout of a file in UTF-16 or UTF-32."""
    narrow = data.replace(b"\0", b"").lstrip(b"\xfe\xff")
    why = "the file is UTF-16 or UTF-32"
    found = _first(narrow, _shapes(narrow), why, "save it as UTF-8")
    return [_text(Span(0, 2), text.unread) for text in found if text.unread]


def in_diagnostics(data: bytes) -> list[Text]:
    """Return the first layout of a log that only a diagnostic quotes."""
    return _first(
        data,
        _shapes(data),
        "this log has only diagnostics, which quote pieces of IR",
        "check the file that they name, or a dump from --mlir-print-ir-after-all",
    )


def in_interleaved_dumps(offset: int) -> list[Text]:
    """Return the place where the dumps of several threads run into each other."""
    unread = Unread(
        "this pass dump",
        "other text cuts into it, as when several threads or programs print at once",
        "print from one thread, into a file of its own; for rustc, pass -C codegen-units=1",
    )
    return [_text(Span(offset + 1, offset + len(b" IR Dump")), unread)]
