"""A ClangIR record's `record_align` is below the alignment of its members.

## What it finds
A record that is not `packed`, whose entry gives a smaller alignment than its members need. Clang
itself writes this for a packed attribute that moved no member, so the rule is off by default.

## What MLIR does
ClangIR accepts it. The type's alignment then differs from the one that the ABI lowering uses.

## Example
```mlir
module attributes {cir.record_layouts = {Sample = #cir.record_layout<
  arg_passing_kind = can_pass_in_regs, has_trivial_dtor = true, record_align = 4>}} {
  cir.func private @f(!cir.struct<"Sample" {!cir.double}>)
}
```

## Use instead
```mlir
module attributes {cir.record_layouts = {Sample = #cir.record_layout<
  arg_passing_kind = can_pass_in_regs, has_trivial_dtor = true, record_align = 8>}} {
  cir.func private @f(!cir.struct<"Sample" {!cir.double}>)
}
```
"""

from collections.abc import Iterator

from dllint.base.arithmetic import is_power_of_two
from dllint.base.wording import clip, quote
from dllint.layout.document import Document
from dllint.layout.records import record_tables, stated_alignment
from dllint.layout.sizes.cir_model import CirModel
from dllint.layout.sizes.measures import NoLayout
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Fix, Note, replace
from dllint.syntax.dictionaries import Attribute
from dllint.syntax.tables import field_span


@rule("record-underaligned", per="document", triggers=["cir.record_layouts"])
def check(document: Document) -> Iterator[Finding]:
    for table in record_tables(document):
        model = CirModel(table.scope.model)
        for record in table.records:
            layout = table.layout(record.name)
            stated = layout and stated_alignment(layout)
            if not stated or not is_power_of_two(stated):
                continue
            try:
                needed = model.measure(record.read_type(table.unit)).abi
            except NoLayout:
                continue
            if stated < needed:
                yield Finding(
                    table.by_name[record.name].span,
                    f"the record {clip(quote(record.name))} has alignment {stated}, but "
                    f"its members need {needed}",
                    f"write {needed}, or mark the type packed",
                    [Note(record.span, "the record is defined here")],
                    _fix(document, table.by_name[record.name], needed),
                    table.scope,
                )


def _fix(document: Document, entry: Attribute, alignment: int) -> Fix | None:
    """Return a fix for the alignment, or None if other records may share it through an alias."""
    term = document.term(entry)
    span = field_span(term, "record_align")
    if span == term.span or not entry.span.covers(span.start):
        return None
    return replace(span, f"record_align = {alignment}")
