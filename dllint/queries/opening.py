"""Opens what a question is about."""

from dllint.base.errors import DllintError
from dllint.base.source import encode
from dllint.base.wording import clip, quote
from dllint.facts.llvm.string import parse_string
from dllint.facts.llvm.targets import require_target
from dllint.inputs.units import units_of
from dllint.layout.document import Document
from dllint.layout.history import History
from dllint.layout.llvm_ir import LlvmIrDocument
from dllint.layout.reading import read_document
from dllint.layout.scopes import Scope
from dllint.settings.config import Settings
from dllint.syntax.word_search import WordSearch


def open_documents(data: bytes, path: str, settings: Settings) -> list[Document]:
    """Return the documents of a file, with each scope of a dump in its place."""
    units = [unit for unit in units_of(WordSearch(data), path) if not unit.language.is_source]
    # The options in a test's RUN lines are no part of its IR.
    units = [unit for unit in units if not unit.embedded] or units
    history = History()
    documents = [read_document(unit, path, settings, history) for unit in units]
    if not documents:
        raise DllintError("no part of this file is MLIR, LLVM IR or a layout string")
    for document in documents:
        for scope, before in document.previous.items():
            if scope.is_out_of_context:
                scope.place_inside(before.parent)
    return documents


def open_triple(triple: str, settings: Settings) -> Scope:
    """Return an empty module that has a target's own layout."""
    target = require_target(triple, settings.definitions)
    row = target.current(settings.release)
    label = triple if target.is_exact else f"{row.triple}, the nearest known to {triple}"
    return _empty_module(clip(label), row.text, settings)


def open_string(text: str, settings: Settings) -> Scope:
    if faults := parse_string(text, settings.release).refusals:
        raise DllintError(*faults)
    return _empty_module(clip(quote(text)), text, settings)


def _empty_module(label: str, layout: str, settings: Settings) -> Scope:
    header = encode(f"target datalayout = {quote(layout)}")
    (unit,) = units_of(WordSearch(header), "header.ll")
    scope = LlvmIrDocument(unit._replace(file=b""), settings, None, None).implicit_module
    scope.label = label
    return scope
