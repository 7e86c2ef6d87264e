"""The ops and the types of one unit of MLIR."""

from collections.abc import Iterator

from dllint.base.source import Span
from dllint.ir.listing import Listing, OpReader
from dllint.ir.locations import Locations
from dllint.ir.mlir.grammar import MlirGrammar
from dllint.ir.mlir.table import SHORT_NAME_OF
from dllint.syntax import mentions
from dllint.syntax import values as v
from dllint.syntax.reader import Reader
from dllint.syntax.word_search import WordSearch


class MlirReader(OpReader):
    """Reads the ops and the types of one unit of MLIR."""

    grammar = MlirGrammar()

    def __init__(self, words: WordSearch, reader: Reader) -> None:
        super().__init__(words.data)
        self._words, self._reader = words, reader

    def _read_locations(self) -> Locations:
        from dllint.ir.mlir.locations import MlirLocations  # Only a finding needs them.

        return MlirLocations(self)

    def parse(self, text: bytes) -> v.Value:
        return self._reader.peek(text)

    def may_have(self, name: str, ranges: list[Span]) -> bool:
        word = SHORT_NAME_OF.get(name) or name.encode()
        dialect = word.partition(b".")[0]  # most are absent, and one pass tells that for all ops
        if not self._words.has(dialect) or not self._words.has(word):
            return False
        return any(self.data.find(word, *span) >= 0 for span in ranges)

    def mentioned_types(self, listing: Listing) -> Iterator[tuple[v.Value, Span]]:
        return mentions.struct_types(self._reader, listing.ranges)
