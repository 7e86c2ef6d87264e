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

from dllint.layout.consistency import analyses
from dllint.layout.document import Document
from dllint.layout.size_gaps import size_gaps
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.translate import entry_text
from dllint.lint.advice import entry_contradictions, string_note
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.lint.fixes import entry_addition
from dllint.syntax.printing import show


@rule("spec-string-mismatch", per="document", triggers=["llvm.data_layout"])
def check(document: Document) -> Iterator[Finding]:
    for analysis in analyses(document):
        if analysis.against_string:
            yield from entry_contradictions(analysis, analysis.against_string)
    for analysis, found, missing, is_in_string in size_gaps(document):
        if is_in_string and missing and analysis.string and analysis.scope.spec:
            layout = analysis.string.layout
            key = layout.deciding_key(llvm_model(layout).key_for(found.culprit))
            yield Finding(
                analysis.scope.spec.head_span,
                f"the spec leaves out {show(found.culprit)}, so "
                + found.describe("under the spec", "under llvm.data_layout"),
                f"add {entry_text(missing, document.release)}",
                [
                    string_note(analysis.string, key),
                    Note(found.span, "the struct is used here"),
                ],
                entry_addition(analysis.scope, missing),
                analysis.scope,
                is_symptom=True,
                subject=found.culprit,
            )
