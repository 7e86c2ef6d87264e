"""A key is empty, or is a type that takes no entry.

## What it finds
The key `""`, and in a spec any built-in or upstream type other than integers, floats, `index`,
`!llvm.ptr`, `!llvm.array`, `!llvm.struct<()>` and `!ptr.ptr`. In MLIR 16 and 17, also a
typed pointer to anything but `i8`. Types of other dialects are left alone.

## What MLIR does
It rejects the file: "unexpected data layout for a built-in type", or "data layout specified for
a type that does not support it".

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<complex<f64> = dense<32> : vector<2xi64>>} {}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<f64 = dense<32> : vector<2xi64>>} {}
```
"""

from collections.abc import Iterator

from dllint.facts import releases
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.lint.fixes import key_replacement
from dllint.schemas.entries import takes_entry
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry

_ANY_STRUCT = v.StructType(None, (), False)
_TAKE_ENTRIES = (
    "only integers, floats, index, !llvm.ptr, !llvm.struct<()> and !ptr.ptr take entries"
)


@rule("invalid-key", per="document", triggers=["dlti"])
def check(document: Document) -> Iterator[Finding]:
    if document.release in releases.REFUSES_EMPTY_KEYS:
        for table in document.tables:
            if not table.is_system and (entry := table.get("")):
                message = f"a key in #{table.name} is empty"
                yield Finding(entry.key_span, message, 'name it, as in "my_dialect.name"')
    for entry in document.entries:
        if not takes_entry(entry.key):
            is_struct = isinstance(entry.key, v.StructType)
            fix = key_replacement(document, entry, _ANY_STRUCT) if is_struct else None
            message = f"{entry.label} takes no layout entry"
            yield Finding(entry.key_span, message, _help(entry.key), fix=fix)
        elif isinstance(entry.key, v.PointerType) and document.release in releases.TYPED_POINTERS:
            yield from _typed_pointer(document, entry, entry.key)


def _typed_pointer(document: Document, entry: Entry, key: v.PointerType) -> Iterator[Finding]:
    if key.pointee not in (None, v.I8) and key.is_whole:
        wanted = v.PointerType(key.space, v.I8)
        yield Finding(
            entry.key_span,
            f"{entry.label} takes no layout entry: a typed pointer key must point to i8",
            f"write {show(wanted)}, whose entry applies to every pointee",
            fix=key_replacement(document, entry, wanted),
        )


def _help(key: v.Value) -> str:
    match key:
        case v.StructType():
            return "write !llvm.struct<()>, whose entry applies to every struct"
        case v.VectorType():
            return "a spec cannot describe vectors; the v components of llvm.data_layout can"
        case v.ComplexType(element):
            return f"its layout follows from that of {show(element)}"
    return _TAKE_ENTRIES
