"""Opens a unit with the reader for its language."""

from dllint.inputs.languages import MLIR
from dllint.inputs.units import Unit
from dllint.layout.document import Document
from dllint.layout.history import History
from dllint.layout.llvm_ir import LlvmIrDocument
from dllint.settings.config import Settings
from dllint.syntax.word_search import WordSearch


def read_document(unit: Unit, path: str, settings: Settings, history: History) -> Document:
    """Return the document of a unit, under the settings that apply to its path."""
    if unit.language.is_source:  # none of its own text is IR
        return Document(unit._replace(words=WordSearch(b"")), settings, None, None)
    reader = Document if unit.language is MLIR else LlvmIrDocument
    document = reader(unit, settings, *declared_for(unit, path, settings))
    document.definitions = settings.definitions_for(path)
    if not unit.embedded:  # the dumps that a document quotes are cut short
        document.history = history
    return document


def declared_for(unit: Unit, path: str, settings: Settings) -> tuple[str | None, str | None]:
    """Return the triple and the layout that the settings declare for a unit.

    A source file has the strings of many targets, so its literals get neither.
    """
    return (None, None) if unit.embedded or unit.language.is_source else settings.declared_for(path)
