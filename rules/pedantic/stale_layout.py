"""A layout string is the one that an older LLVM release gave the target.

## What it finds
A string that was right for its target before the chosen release, and has since changed.
`triple-mismatch` reports it by default, once what it lacks changes a struct.

## What MLIR does
It accepts and exports the string as it is.

## Example
```mlir
module attributes {
  llvm.target_triple = "wasm64-unknown-unknown",
  llvm.data_layout = "e-m:e-p:64:64-p10:8:8-p20:8:8-i64:64-n32:64-S128-ni:1:10:20"} {}
```

## Use instead
```mlir
module attributes {
  llvm.target_triple = "wasm64-unknown-unknown",
  llvm.data_layout = "e-m:e-p:64:64-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"} {}
```
"""

from collections.abc import Iterator

from dllint.base.wording import clip
from dllint.layout.consistency import analyses, loose_pairs
from dllint.layout.document import Document
from dllint.lint.advice import target_note
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.lint.fixes import string_replacement


@rule(
    "stale-layout",
    per="document",
    triggers=["triple", "llvm.target", "nvvm.target", "rocdl.target"],
)
def check(document: Document) -> Iterator[Finding]:
    pairs = [
        (analysis.string, *analysis.targets[0])
        for analysis in analyses(document)
        if analysis.string and len(analysis.targets) == 1 and not analysis.omitted_for_target
    ]
    for string, mention, target in [*pairs, *loose_pairs(document)]:
        rows = [row for row in target.variants if row.layout.stated == string.layout.stated]
        if rows and all(row.releases[-1] < document.release for row in rows):
            current = target.current(document.release, rows[0])
            if current.text != rows[0].text:
                yield Finding(
                    string.span,
                    f"this was the layout of {clip(mention.triple)} up to LLVM "
                    f"{rows[0].releases[-1]}",
                    f'in LLVM {document.release} it is "{current.text}"',
                    [target_note(mention)],
                    string_replacement(document, string, current),
                )
