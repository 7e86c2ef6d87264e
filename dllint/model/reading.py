"""Opens a unit with the reader for its language."""

from dllint.inputs.languages import LLVM_IR, MLIR
from dllint.inputs.units import Unit
from dllint.model.document import Document
from dllint.model.llvm_ir import LlvmIrDocument
from dllint.settings.config import Settings

_DOCUMENTS = {MLIR: Document, LLVM_IR: LlvmIrDocument}


def read_document(unit: Unit, path: str, settings: Settings) -> Document:
    return _DOCUMENTS[unit.language](unit, settings, *settings.declared_for(path))
