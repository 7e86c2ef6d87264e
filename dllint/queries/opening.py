"""Opens what a question is about."""

from dllint.base.errors import DllintError
from dllint.inputs.units import units_of
from dllint.model.attached_targets import attach_targets
from dllint.model.document import Document
from dllint.model.history import History
from dllint.model.reading import read_document
from dllint.scan.prefilter import WordSearch
from dllint.settings.config import Settings


def open_documents(data: bytes, path: str, settings: Settings) -> list[Document]:
    units = [each for each in units_of(WordSearch(data), path) if not each.language.is_source]
    # The options in a test's RUN lines are no part of its IR.
    units = [each for each in units if not each.embedded] or units
    history = History()
    documents = [read_document(unit, path, settings, history) for unit in units]
    if not documents:
        raise DllintError("no part of this file is MLIR, LLVM IR or a layout string")
    for document in documents:
        attach_targets(document)
    return documents
