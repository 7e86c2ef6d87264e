"""A ClangIR record has no entry in its module's `cir.record_layouts`.

## What it finds
A complete, named record that the module uses, directly or through aliases, and that the table does
not list. Incomplete and nameless records and `*.base` subobjects need no entry. A module with no
table at all predates it, and is left alone.

## What MLIR does
ClangIR does not check the table. A later pass asserts on the lookup, or assumes that the record
can be passed in registers.

## Example
```mlir
!rec_Lock = !cir.struct<"Lock" {!cir.int<s, 32>}>
module attributes {cir.record_layouts = {}} {
  cir.func private @take(!rec_Lock)
}
```

## Use instead
```mlir
!rec_Lock = !cir.struct<"Lock" {!cir.int<s, 32>}>
module attributes {cir.record_layouts = {Lock = #cir.record_layout<
  arg_passing_kind = cannot_pass_in_regs, has_trivial_dtor = false, record_align = 4>}} {
  cir.func private @take(!rec_Lock)
}
```
"""

from collections.abc import Iterator

from dllint.base.wording import clip, quote
from dllint.layout.document import Document
from dllint.layout.records import TABLE_NAME, record_tables
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note


@rule("missing-record-layout", per="document", triggers=["cir.record_layouts"])
def check(document: Document) -> Iterator[Finding]:
    for table in record_tables(document):
        if not table.is_dictionary or table.breaks_off_at:
            continue
        for name, span, use in table.records:
            # One pass gives records a temporary prefix.
            is_exempt = name.endswith(".base") or name.startswith("__post_abi_")
            if name in table.by_name or is_exempt:
                continue
            notes = [Note(table.attribute.name_span, "the table is here")]
            if use != span:
                notes.append(Note(use, "the module reaches the record from here"))
            key = clip(name if name.isascii() and name.isidentifier() else quote(name))
            yield Finding(
                span,
                f"the record {clip(quote(name))} has no entry in the {TABLE_NAME} of "
                f"{table.scope.label}",
                f"add {key} = #cir.record_layout<arg_passing_kind = ..., has_trivial_dtor "
                "= ..., record_align = ...>",
                notes,
                scope=table.scope,
            )
