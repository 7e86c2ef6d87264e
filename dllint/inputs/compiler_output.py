"""Finds the IR in a file that is no source code: all of it, or what a log holds."""

from typing import TYPE_CHECKING, NamedTuple

from dllint.inputs import dumps
from dllint.inputs.languages import (
    LLVM_IR,
    MLIR,
    UNKNOWN,
    Language,
    language_shown,
    starts_like_mlir,
)
from dllint.inputs.logs import without_diagnostics
from dllint.inputs.run_lines import RunLines
from dllint.inputs.streams import Stream, prefixes_of_modules, streams
from dllint.syntax.word_search import DUMP, WordSearch, may_hold_layout

if TYPE_CHECKING:
    from dllint.inputs.sources.contents import Text


class Part(NamedTuple):
    """The file, or the lines that one job has in it."""

    words: WordSearch
    language: Language
    start: int = 0
    stream: bytes = b""


def parts_of(words: WordSearch, named: Language | None) -> "tuple[list[Part], list[Text]]":
    """Return the parts of a file that hold IR, and the layouts that could not be read.

    `named` is the language of the file's suffix.
    """
    if RunLines(words).commands:  # whatever looks like a log in a test was pasted into it
        return [Part(words, named or language_shown(words.data))], []
    prefixes, broken = dumps.prefixes_of_dumps(words)
    if not prefixes and named is not LLVM_IR and not starts_like_mlir(words.data):
        prefixes = set(prefixes_of_modules(words.data))
    parts, missed = [], []
    for stream in streams(words.data, prefixes) if broken is None else ():
        own = WordSearch(stream.data) if prefixes else words
        if (at := dumps.first_broken(own)) is not None:
            broken = stream.start + at
        elif own.has(DUMP) and next(dumps.dumps_in(own), None):
            parts.append(Part(own, named or MLIR, stream.start, stream.name))
        else:
            code = without_diagnostics(own)
            language = (None if prefixes else named) or language_shown(code.data)
            parts.append(Part(code, language, stream.start, stream.name))
            missed += _missed(stream, code.data, language, is_named=bool(named and not prefixes))
    if broken is not None:
        from dllint.inputs import unread

        parts.insert(0, Part(words, UNKNOWN))
        missed += unread.in_interleaved_dumps(broken)
    return parts, missed


def _missed(stream: Stream, code: bytes, language: Language, *, is_named: bool) -> "list[Text]":
    """Return the layouts in a stream that lie outside its IR, and so go unread."""
    is_all_ir = language_shown(code) in (language, UNKNOWN) if is_named else starts_like_mlir(code)
    if (is_all_ir and code is stream.data) or not may_hold_layout(stream.data):
        return []
    from dllint.inputs import unread

    before = b"\n".rjust(stream.start)[: stream.start]
    if not may_hold_layout(code):
        return unread.in_diagnostics(before + stream.data)
    if language is UNKNOWN:
        return unread.in_unknown_language(before + code)
    return [] if is_all_ir else unread.beside_ir(before + code, language)
