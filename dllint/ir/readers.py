"""Opens the text of a unit, so that `Body` can read its ops, and says which ops it reads.

Each language's reader is imported only when it is needed, as its patterns take a while to compile.
"""

from dllint.base.source import encode
from dllint.ir.listing import OpReader
from dllint.ir.mlir.table import FORMATS, SHORT_NAME_OF
from dllint.syntax.reader import Reader
from dllint.syntax.word_search import WordSearch

__all__ = ["READ_IN_FULL", "OpReader", "open_llvm_ir", "open_mlir", "word_of"]

# The ops whose operands and types dllint reads in their custom form too.
READ_IN_FULL = tuple(FORMATS)


def word_of(name: str) -> bytes:
    """Return a word that every spelling of an op has. It is empty if there is no such word."""
    if name.startswith("llvm."):  # LLVM IR has words of its own for these.
        return b""
    return SHORT_NAME_OF.get(name, encode(name.removesuffix("*")))


def open_mlir(words: WordSearch, attributes: Reader) -> OpReader:
    """Return a reader of MLIR's ops, which asks `attributes` for types and aliases."""
    from dllint.ir.mlir.reader import MlirReader

    return MlirReader(words, attributes)


def open_llvm_ir(data: bytes) -> OpReader:
    """Return a reader of LLVM IR, whose block comments must have been blanked out."""
    from dllint.ir.llvm.reader import LlvmReader

    return LlvmReader(data)
