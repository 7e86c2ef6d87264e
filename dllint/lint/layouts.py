"""LLVM's layouts and targets, the sizes of types, and the entries that state them."""

from dllint.facts.llvm.layout import (
    ALLOCA_SPACE,
    ENDIANNESS,
    POINTER,
    Alignment,
    Key,
    Kind,
    LlvmLayout,
    component_text,
    setting_in_words,
)
from dllint.facts.llvm.string import Component, parse_string
from dllint.facts.llvm.triples import normalise
from dllint.layout.records import (
    RECORD_LAYOUT,
    TABLE_NAME,
    RecordTable,
    record_tables,
    stated_alignment,
)
from dllint.layout.sizes.cir_model import CirModel
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.measures import NoLayout
from dllint.layout.sizes.mlir_model import DEFAULT_INDEX_BITS, mlir_model
from dllint.layout.sizes.translate import (
    as_entry,
    entry_text,
    export,
    import_layout,
    llvm_key,
    spec_text,
)

__all__ = [
    "ALLOCA_SPACE",
    "DEFAULT_INDEX_BITS",
    "ENDIANNESS",
    "POINTER",
    "RECORD_LAYOUT",
    "TABLE_NAME",
    "Alignment",
    "CirModel",
    "Component",
    "Key",
    "Kind",
    "LlvmLayout",
    "NoLayout",
    "RecordTable",
    "as_entry",
    "component_text",
    "entry_text",
    "export",
    "import_layout",
    "llvm_key",
    "llvm_model",
    "mlir_model",
    "normalise",
    "parse_string",
    "record_tables",
    "setting_in_words",
    "spec_text",
    "stated_alignment",
]
