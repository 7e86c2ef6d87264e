"""One key appears twice in a spec, a map, a device or a table of records.

## What it finds
A repeated key, even with the same value. Types are compared by meaning, so `!llvm.ptr` and
`!llvm.ptr<0>` are one key. `--fix` removes a repeat that has the same value.

## What MLIR does
It rejects the file, and points at the start of the attribute.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<
  !llvm.ptr = dense<64> : vector<4xi64>,
  !llvm.ptr<0> = dense<32> : vector<4xi64>>} {}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<
  !llvm.ptr = dense<64> : vector<4xi64>,
  !llvm.ptr<3> = dense<32> : vector<4xi64>>} {}
```
"""

from collections.abc import Iterator

from dllint.base.wording import clip, quote
from dllint.layout.document import Document
from dllint.layout.records import record_tables
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Fix, Note
from dllint.lint.fixes import remove_entry
from dllint.syntax.printing import show
from dllint.syntax.tables import Table, repeats


@rule("duplicate-key", per="document", triggers=["dlti", "cir.record_layouts"])
def check(document: Document) -> Iterator[Finding]:
    for table in document.tables:
        if not table.is_system:
            yield from _in_table(document, table)
    for records in record_tables(document):
        entries = records.entries
        for index, first in repeats([entry.name for entry in entries]):
            yield Finding(
                entries[index].name_span,
                f"the record {clip(quote(entries[index].name))} is in cir.record_layouts twice",
                "keep one of the two entries",
                [Note(entries[first].name_span, "first listed here")],
            )


def _in_table(document: Document, table: Table) -> Iterator[Finding]:
    entries = [entry for entry in table.entries if entry.key.is_whole]
    found = repeats([entry.key for entry in entries])
    for index, first_index in found:
        entry, first = entries[index], entries[first_index]
        message, fix = f"{entry.label} is in this #{table.name} twice", None
        if entry.value is first.value and entry.value.is_whole:
            message, help = f"{message}, with the same value", "remove this entry"
            edits = remove_entry(document, table, entry)
            fix = Fix("remove the repeated entry", edits, safe=True)
        else:
            message = f"{message}: {show(entry.value, 60)} here, {show(first.value, 60)} before"
            help = "keep one of the two entries"
        note = Note(first.item.span, "first set here")
        yield Finding(entry.item.span, message, help, [note], fix)
