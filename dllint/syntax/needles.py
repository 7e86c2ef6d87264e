"""Finds the few places in a file that can concern a layout, by plain search.

This is all that runs on a file without layouts, so it imports nothing.
"""

# Parts of the names that matter and of their likely misspellings.
LAYOUT = (
    b"dlti",
    b"l_spec",
    b"ata_lay",
    b"atalay",
    b"ataLay",
    b"llvm.data",
    b"ripl",
    b"record_layout",
    b"ptr.spec",
    b"ptr_spec",
)
# These make a file worth reading, but need no stop while skimming it.
_ALSO_RELEVANT = (b"m.target", b"rocdl.target", b"dllint:")
_BLOB_BYTES = 4096


class Haystack:
    """A file's text less its hex constants, which can be nearly all of it."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._stretches: list[tuple[int, int]] = []
        start = position = 0
        while (opening := data.find(b'"0x', position)) >= 0:
            position = data.find(b'"', opening + 1)
            if position < 0:
                break
            if position - opening > _BLOB_BYTES and self._is_one_line(opening, position):
                self._stretches.append((start, opening))
                start = position
        self._stretches.append((start, len(data)))

    def _is_one_line(self, start: int, end: int) -> bool:
        return self.data.find(b"\n", start, end) < 0 and self.data.find(b"\r", start, end) < 0

    def has(self, needle: bytes) -> bool:
        return any(self.data.find(needle, start, end) >= 0 for start, end in self._stretches)

    def find_all(self, needle: bytes) -> list[int]:
        offsets = []
        for start, end in self._stretches:
            offset = self.data.find(needle, start, end)
            while offset >= 0:
                offsets.append(offset)
                offset = self.data.find(needle, offset + len(needle), end)
        return offsets

    def may_hold_layout(self, declared_specs: list[str]) -> bool:
        needles = (*LAYOUT, *_ALSO_RELEVANT, *(name.encode() for name in declared_specs))
        return any(self.has(needle) for needle in needles)
