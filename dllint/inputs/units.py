"""Cuts a file into the units that are checked one by one."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from dllint.base.source import Span
from dllint.inputs.embedded import Embedded
from dllint.inputs.languages import (
    LLVM_IR,
    MARKDOWN,
    MLIR,
    Language,
    is_ir,
    language_named,
    language_of,
)
from dllint.scan import lit
from dllint.scan.prefilter import RUN_OPTION, WordSearch, may_hold_layout

if TYPE_CHECKING:
    from dllint.inputs.sources.contents import Text


class Unit(NamedTuple):
    """A file, a chunk of a lit test, a dump or a literal. The rules see only its offsets."""

    words: WordSearch
    language: Language
    chunk: lit.Chunk  # its place in the file or the literal, and what a test does with it
    file: bytes
    embedded: Embedded | None = None

    @property
    def data(self) -> bytes:
        return self.words.data

    @property
    def place(self) -> Span:
        """In the file."""
        return self.to_file(Span(0, len(self.data))) if self.embedded else self.chunk.span

    def to_file(self, span: Span) -> Span:
        shifted = Span(self.chunk.span.start + span.start, self.chunk.span.start + span.end)
        return self.embedded.to_file(shifted) if self.embedded else shifted

    def from_file(self, offset: int) -> int | None:
        """None for an offset that lies outside the unit."""
        inner = self.embedded.from_file(offset) if self.embedded else offset
        is_inside = inner is not None and self.chunk.span.covers(inner)
        return inner - self.chunk.span.start if inner is not None and is_inside else None

    def edits_in_file(self, edits: list[tuple[Span, str]]) -> list[tuple[Span, str]] | None:
        """None unless they change one literal and nothing else, and can be written in it."""
        if self.embedded is None:
            return [(self.to_file(span), text) for span, text in edits]
        start = self.chunk.span.start
        spans = [Span(start + span.start, start + span.end) for span, _ in edits]
        piece, *others = set(map(self.embedded.piece_holding, spans))
        if piece is None or others:
            return None
        spelled = [(self.to_file(span), piece.spell(text)) for span, text in edits]
        written = [(span, text) for span, text in spelled if text is not None]
        return written if len(written) == len(edits) else None


def units_of(words: WordSearch, path: str) -> Iterator[Unit]:
    """Source code is a unit too, for the sake of its comments; its literals follow it."""
    file = words.data
    language = language_of(path, file)
    if language.is_source:
        yield Unit(words, language, lit.Chunk(Span(0, len(file))), file)
    else:
        yield from _chunks(words, language, file, None)
    for text in _embedded_texts(words, language, path):
        for unit in _chunks(WordSearch(text.embedded.data), text.language, file, text.embedded):
            chunk = unit.chunk._replace(
                is_negative=unit.chunk.is_negative or text.is_negative,
                is_never_run=unit.chunk.is_never_run or text.is_never_run,
            )
            yield unit._replace(chunk=chunk)


def _chunks(
    words: WordSearch, language: Language, file: bytes, embedded: Embedded | None
) -> Iterator[Unit]:
    for chunk in lit.chunks(words):
        start, end = chunk.span
        own = words if end - start == len(words.data) else WordSearch(words.data[start:end])
        if own_language := _language_of_chunk(chunk, language):
            yield Unit(own, own_language, chunk, file, embedded)


def _language_of_chunk(chunk: lit.Chunk, outer: Language) -> Language | None:
    """None for one in another language, such as a part `main.c` or a dump of machine code."""
    if chunk.dump:
        return None if chunk.dump.is_machine_code else MLIR if chunk.dump.is_mlir else LLVM_IR
    if "." not in chunk.part.rpartition("/")[2]:
        return outer
    return language_named(chunk.part) if is_ir(chunk.part) else None


def _embedded_texts(words: WordSearch, language: Language, path: str) -> "Iterator[Text]":
    """Each reader is imported only once a plain search has found something for it."""
    if language is MARKDOWN and may_hold_layout(words.data):
        from dllint.inputs.sources import markdown

        yield from markdown.texts_in(words.data)
    elif language.is_source and may_hold_layout(words.data):
        from dllint.inputs.sources import strings

        yield from strings.texts_in(words.data, language, path)
    if language is not MARKDOWN and words.find_in_comments(RUN_OPTION):
        from dllint.inputs.sources import options

        yield from options.texts_in(words)
