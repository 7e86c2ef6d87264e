"""Cuts a file into the units that are checked one by one."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from dllint.base.cache import charge, memoised
from dllint.base.skipping import Skip
from dllint.base.source import Span
from dllint.inputs import lit, skip_reasons
from dllint.inputs.compiler_output import Part, parts_of
from dllint.inputs.embedded import Embedded, Unread
from dllint.inputs.languages import LLVM_IR, MARKDOWN, MLIR, Language, is_ir, language_named
from dllint.syntax.word_search import RUN_OPTION, WordSearch, may_hold_layout, may_hold_wide_layout

if TYPE_CHECKING:
    from dllint.inputs.sources.contents import Text


class Unit(NamedTuple):
    """A file, a chunk of a lit test, a dump or a literal. The rules see only its offsets."""

    words: WordSearch
    language: Language
    chunk: lit.Chunk  # its place in the file or the literal, and what a test does with it
    file: bytes
    embedded: Embedded | None = None
    unread: Unread | None = None  # if it only stands for text that could not be read

    @property
    def data(self) -> bytes:
        return self.words.data

    @property
    def place(self) -> Span:
        """The span of the file that the unit takes up."""
        return self.to_file(Span(0, len(self.data))) if self.embedded else self.chunk.span

    def to_file(self, span: Span) -> Span:
        shifted = Span(self.chunk.span.start + span.start, self.chunk.span.start + span.end)
        return self.embedded.to_file(shifted) if self.embedded else shifted

    def from_file(self, offset: int) -> int | None:
        """Return the unit's offset for one in the file, or None if that lies outside it."""
        inner = self.embedded.from_file(offset) if self.embedded else offset
        is_inside = inner is not None and self.chunk.span.covers(inner)
        return inner - self.chunk.span.start if inner is not None and is_inside else None

    def edits_in_file(self, edits: list[tuple[Span, str]]) -> list[tuple[Span, str]] | None:
        """Return edits with the file's offsets, or None unless one literal can take them all."""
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


def units_of(words: WordSearch, path: str, skips: list[Skip] | None = None) -> Iterator[Unit]:
    """Yield the units of a file, and add the parts that cannot be checked to `skips`.

    Source code is a unit too, for the sake of its comments, and its literals follow it.
    """
    skips = [] if skips is None else skips
    file, language = words.data, language_named(path)
    if language and language.is_source:
        parts, texts = [Part(words, language)], _literals(_Source(file, language, path))
    else:
        parts, texts = parts_of(words, language)
    if language is not MARKDOWN and words.find_in_comments(RUN_OPTION):
        from dllint.inputs.sources import options

        texts = [*texts, *options.texts_in(words)]
    units = [unit for part in parts for unit in _units_in(part, file, skips)]
    for text in texts:
        if text.is_template:
            skips.append(Skip(skip_reasons.TEMPLATE, text.embedded.span.start))
            continue
        part = Part(WordSearch(text.embedded.data), text.language)
        for unit in _units_in(part, file, skips, text.embedded):
            chunk = unit.chunk._replace(
                is_negative=unit.chunk.is_negative or text.is_negative,
                is_never_run=unit.chunk.is_never_run or text.is_never_run,
            )
            units.append(unit._replace(chunk=chunk, unread=text.unread))
    # What is unread comes first, or its suppression would be taken for an unused one.
    return iter(sorted(units, key=lambda unit: not unit.unread))


def _units_in(
    part: Part, file: bytes, skips: list[Skip], embedded: Embedded | None = None
) -> Iterator[Unit]:
    words, outer, offset, stream = part
    for chunk in [lit.Chunk(Span(0, len(words.data)))] if outer.is_source else lit.chunks(words):
        start, end = chunk.span
        own = words if end - start == len(words.data) else WordSearch(words.data[start:end])
        if language := _language_of_chunk(chunk, outer):
            span, dump = Span(offset + start, offset + end), chunk.dump
            placed = chunk._replace(span=span, dump=dump and dump._replace(stream=stream))
            yield Unit(own, language, placed, file, embedded)
        else:
            reason = skip_reasons.MACHINE_CODE if chunk.dump else skip_reasons.FOREIGN_PART
            skips.append(Skip(reason, embedded.span.start if embedded else offset + start))


def _language_of_chunk(chunk: lit.Chunk, outer: Language) -> Language | None:
    """Return a chunk's language, or None for one such as `main.c` or machine code."""
    if chunk.dump:
        return None if chunk.dump.is_machine_code else MLIR if chunk.dump.is_mlir else LLVM_IR
    if "." not in chunk.part.rpartition("/")[2]:
        return outer
    return language_named(chunk.part) if is_ir(chunk.part) else None


class _Source(NamedTuple):
    data: bytes
    language: Language
    path: str


def _literals(source: _Source) -> "list[Text]":
    """Return the IR in source code. Its reader is imported only once a plain search finds some."""
    if may_hold_layout(source.data):
        return _lexed(source)
    if may_hold_wide_layout(source.data):
        from dllint.inputs import unread

        return unread.in_wide_characters(source.data)
    return []


@memoised
def _lexed(source: _Source) -> "list[Text]":
    """Return the IR in source code. It is cached, since the server asks again for each hover."""
    if source.language is MARKDOWN:
        from dllint.inputs.sources import markdown

        texts = list(markdown.texts_in(source.data))
    else:
        from dllint.inputs import unread
        from dllint.inputs.sources import strings, tokens

        try:
            texts = list(strings.texts_in(*source))
        except tokens.Lost as lost:
            texts = unread.after_lexer_error(source.data, lost.offset)
    charge(len(source.data) // 256 + sum(len(text.embedded.data) for text in texts) // 16)
    return texts
