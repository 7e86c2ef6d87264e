"""Plain search for words, which tells the rules that can fire and where the skimmer must stop.

This is all that runs on a file that triggers no rule, so it imports next to nothing.
"""

import re
from functools import cached_property

# Parts of the layout attributes' names and of their likely misspellings. Each costs a pass over
# the file, so names share one where they can, and what stands before it tells them from others.
_LAYOUT: dict[bytes, tuple[bytes, ...]] = {
    b"dlti": (b"",),
    b"spec": (b"l_", b"ptr.", b"ptr_"),
    b"ayout": (b"ata_l", b"atal", b"ataL", b"ata_L", b"record_l", b"llvm.l"),
    b"llvm.data": (b"",),
    b"ripl": (b"",),
}
_BLOB_BYTES = 4096
RUN_OPTION = b"data-layout="
DUMP = b" IR Dump "
UNREAD = b"<unread>"  # the text of a unit that stands for what dllint could not read
# Each costs a pass over the file. One that starts with a plain word is quickest to rule out.
_HINTS = (
    # A dash before a component, or at the end of a piece of a string. Not that of `ESP32-S3`.
    rb"""-(?:m:[a-z]|[pifvna]\d*:\d|S\d(?:\d|(?<=["'`][eE]-S.))"""
    rb"""|["'`](?:(?<=:\d-.)|(?<=:\d\d-.)|(?<=["'`][eE]-.)))""",
    rb"dlti\.",
    rb"llvm\.target_triple",
    rb"""ayout\w{0,6}\\?"?\s{0,9}[(=:]\s{0,99}\\?["'](?:[eE]-|[a-z]\d*:\d)""",
)


def may_hold_layout(source: bytes) -> bool:
    """Return whether source code has anything shaped like a layout."""
    return any(re.search(hint, source) for hint in _HINTS)


def layout_hints(source: bytes) -> list[int]:
    return sorted(match.start() for hint in _HINTS for match in re.finditer(hint, source))


def may_hold_wide_layout(source: bytes) -> bool:
    """Return whether source code in UTF-16 or UTF-32 has anything shaped like a layout."""
    is_wide = b"\0" in source[:_BLOB_BYTES] and not may_hold_layout(source)
    return is_wide and may_hold_layout(source.replace(b"\0", b""))


class WordSearch:
    """A text less its hex constants, which can be nearly all of it."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._has: dict[bytes, bool] = {}

    @cached_property
    def _stretches(self) -> list[tuple[int, int]]:
        """The ranges of the text between its long hex constants."""
        data, stretches = self.data, []
        start = position = 0
        while (opening := data.find(b'"0x', position)) >= 0:
            position = data.find(b'"', opening + 1)
            if position < 0:
                break
            if position - opening > _BLOB_BYTES and self._is_one_line(opening, position):
                stretches.append((start, opening))
                start = position
        return [*stretches, (start, len(data))]

    def _is_one_line(self, start: int, end: int) -> bool:
        return self.data.find(b"\n", start, end) < 0 and self.data.find(b"\r", start, end) < 0

    def has(self, word: bytes) -> bool:
        """Return whether the text has a word anywhere."""
        if word not in self._has:
            self._has[word] = False
            for start, end in self._stretches:
                self._has[word] = self._has[word] or self.data.find(word, start, end) >= 0
        return self._has[word]

    def find_in_comments(self, word: bytes) -> list[int]:
        """Return the offsets of a word that matters only in a comment.

        Compiler output has no comments, and a search for one byte shows that far sooner.
        """
        return self.find_all(word) if self.has(b"/") or self.has(b";") else []

    def find_all(self, word: bytes) -> list[int]:
        """Return each offset at which a word stands."""
        offsets: list[int] = []
        for start, end in self._stretches if self._has.get(word, True) else ():
            offset = self.data.find(word, start, end)
            while offset >= 0:
                offsets.append(offset)
                offset = self.data.find(word, offset + len(word), end)
        self._has[word] = bool(offsets)
        return offsets

    def layout_mentions(self) -> list[int]:
        """Return the offsets of the words that may be part of a layout attribute's name."""
        return [
            offset
            for word, leads in _LAYOUT.items()
            for offset in self.find_all(word)
            if self.data.endswith(leads, 0, offset)
        ]
