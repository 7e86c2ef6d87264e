"""Cuts a file into the units that are checked one by one."""

from collections.abc import Iterator
from typing import NamedTuple

from dllint.base.source import Span
from dllint.inputs.languages import Language, language_of
from dllint.scan import lit
from dllint.scan.prefilter import WordSearch


class Unit(NamedTuple):
    """A whole file, or a chunk of a lit test. The model and the rules see only its offsets."""

    words: WordSearch
    language: Language
    label: str  # the name of a part of a split file
    file: bytes
    start: int  # in the file
    is_negative: bool  # a test that is meant to fail

    @property
    def data(self) -> bytes:
        return self.words.data

    @property
    def span_in_file(self) -> Span:
        return self.to_file(Span(0, len(self.data)))

    def to_file(self, span: Span) -> Span:
        return Span(self.start + span.start, self.start + span.end)

    def from_file(self, span: Span) -> Span:
        """It lies outside `data` if `span` lies outside the unit."""
        return Span(span.start - self.start, span.end - self.start)


def units_of(words: WordSearch, path: str) -> Iterator[Unit]:
    file = words.data
    language = language_of(path, file)
    for (start, end), is_negative in lit.chunks(words):
        own = words if end - start == len(file) else WordSearch(file[start:end])
        yield Unit(own, language, "", file, start, is_negative)
