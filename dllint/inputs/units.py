"""Cuts a file into the units that are checked one by one."""

from collections.abc import Iterator
from typing import NamedTuple

from dllint.base.source import Span
from dllint.inputs.languages import Language, language_named, language_of
from dllint.scan import lit
from dllint.scan.prefilter import WordSearch


class Unit(NamedTuple):
    """A whole file, or a chunk of a lit test. The model and the rules see only its offsets."""

    words: WordSearch
    language: Language
    chunk: lit.Chunk  # its place in the file, its label, and what a lit test does with it
    file: bytes

    @property
    def start(self) -> int:
        return self.chunk.span.start

    @property
    def data(self) -> bytes:
        return self.words.data

    def to_file(self, span: Span) -> Span:
        return Span(self.start + span.start, self.start + span.end)

    def from_file(self, span: Span) -> Span:
        """It lies outside `data` if `span` lies outside the unit."""
        return Span(span.start - self.start, span.end - self.start)


def units_of(words: WordSearch, path: str) -> Iterator[Unit]:
    file = words.data
    language = language_of(path, file)
    for chunk in lit.chunks(words):
        start, end = chunk.span
        own = words if end - start == len(file) else WordSearch(file[start:end])
        if own_language := _language_of_part(chunk.label, language):
            yield Unit(own, own_language, chunk, file)


def _language_of_part(name: str, outer: Language) -> Language | None:
    """None for a part in another language, such as `main.c`."""
    has_suffix = "." in name.rpartition("/")[2]
    return language_named(name) if has_suffix else outer
