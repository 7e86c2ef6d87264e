"""A ClangIR record layout or pointer spec is malformed.

## What it finds
In a `#cir.record_layout`, with the merged fields or the first proposal's: a missing, unknown or
mistyped field, or an alignment that is not a power of two. In a `#cir.ptr_spec`: a field that is
not a multiple of 8, a preferred alignment below the ABI one, or a key other than
`!cir.ptr<!cir.void>`. Also a `cir.record_layouts` that is not a dictionary of record layouts.

## What MLIR does
ClangIR rejects a malformed attribute. It does not check what the table holds, and asserts later
on looking a record up.

## Example
```mlir
module attributes {cir.record_layouts = {Vec3 = #cir.record_layout<
  arg_passing_kind = can_pass_in_regs, has_trivial_dtor = true, record_align = 12>}} {}
```

## Use instead
```mlir
module attributes {cir.record_layouts = {Vec3 = #cir.record_layout<
  arg_passing_kind = can_pass_in_regs, has_trivial_dtor = true, record_align = 4>}} {}
```
"""

from collections.abc import Iterator

from dllint.base.wording import clip, quote
from dllint.layout.document import Document
from dllint.layout.records import RECORD_LAYOUT, TABLE_NAME, RecordTable, record_tables
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, syntax_findings
from dllint.lint.fixes import key_replacement
from dllint.lint.models import field_findings, model_of
from dllint.schemas.entries import shape_violations
from dllint.schemas.models import PointerSpec
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry

_VOID = v.CirType("void", ())


@rule(
    "invalid-record-layout",
    per="document",
    triggers=["cir.record_layout", "cir.ptr_spec", "!cir.ptr"],
)
def check(document: Document) -> Iterator[Finding]:
    for fragment in document.fragments:
        if document.is_about_cir(fragment):
            yield from syntax_findings(fragment)
    for term, value in document.field_attributes:
        if value.name == RECORD_LAYOUT:
            yield from field_findings(term, value, model_of(value))
        elif value.name == "cir.ptr_spec":
            yield from field_findings(term, value, PointerSpec)
    for entry in document.entries:
        if isinstance(entry.key, v.CirType) and entry.key.name == "ptr" and entry.key.is_whole:
            yield from _pointer_entry(document, entry, entry.key)
    for table in record_tables(document):
        yield from _table(table)


def _pointer_entry(document: Document, entry: Entry, key: v.CirType) -> Iterator[Finding]:
    for violation in shape_violations(key, entry.value):
        message = f"{entry.label} is {show(entry.value)}, but must be {violation.wanted}"
        yield Finding(entry.value_term.span, message)
    if key.parts != (_VOID,):
        message = (
            f"{entry.label} takes no entry; only a void pointer in the default address space does"
        )
        yield Finding(
            entry.key_span,
            message,
            "write !cir.ptr<!cir.void>, which stands for all pointers",
            fix=key_replacement(document, entry, v.CirType("ptr", (_VOID,))),
        )


def _table(table: RecordTable) -> Iterator[Finding]:
    example = f"{TABLE_NAME} = {{Name = #{RECORD_LAYOUT}<...>, ...}}"
    if not table.is_dictionary:
        yield Finding(
            table.attribute.name_span, f"{TABLE_NAME} must hold a dictionary", f"write {example}"
        )
    elif (fault := table.breaks_off_at) is not None:
        message = f"expected a record's name, ',' or '}}' in {TABLE_NAME}"
        yield Finding(fault, message, "a name that is not an identifier needs quotes")
    for entry in table.entries:
        is_cut_short = entry is table.entries[-1] and table.breaks_off_at is not None
        if table.unit.head(entry) != f"#{RECORD_LAYOUT}" and not is_cut_short:
            message = f"the entry for {clip(quote(entry.name))} must be a #{RECORD_LAYOUT}"
            yield Finding(entry.span, message, f"write {example}")
