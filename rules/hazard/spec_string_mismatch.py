"""An op's own spec and its own `llvm.data_layout` disagree.

## What it finds
An entry that contradicts the string, defaults included, in a way that can change the code. What the
spec leaves out counts only if it changes a struct in the op's body, and MLIR would take the entry.

## What MLIR does
It never compares the two. Its passes follow the spec and export follows the string, so offsets
computed on one side are wrong on the other.

## Example
```mlir
module attributes {
  llvm.data_layout = "e-i64:64",
  dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {}
```

## Use instead
```mlir
module attributes {
  llvm.data_layout = "e-i64:64",
  dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "little">} {}
```
"""

from collections.abc import Iterator

from dllint.analysis.consistency import audits
from dllint.analysis.size_gaps import size_gaps
from dllint.lint import Document, Finding, Related, show
from dllint.lint.advice import entry_contradictions, string_note
from dllint.lint.layouts import entry_text, llvm_model
from dllint.lint.repairs import entry_addition

TRIGGERS = ("llvm.data_layout",)


def check(document: Document) -> Iterator[Finding]:
    for audit in audits(document):
        if audit.against_string:
            yield from entry_contradictions(audit, audit.against_string)
    for audit, found, cure, is_in_string in size_gaps(document):
        if is_in_string and not audit.against_string and cure and audit.string and audit.scope.spec:
            layout = audit.string.layout
            key = layout.deciding_key(llvm_model(layout).key_for(found.culprit))
            yield Finding(
                audit.scope.spec.head_span,
                f"the spec leaves out {show(found.culprit)}, so "
                + found.describe("under the spec", "under llvm.data_layout"),
                f"add {entry_text(cure, document.release)}",
                [
                    string_note(audit.string, key),
                    Related(found.span, "the struct is used here"),
                ],
                entry_addition(audit.scope, cure),
                audit.scope,
                is_symptom=True,
            )
