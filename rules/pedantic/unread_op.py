"""An op that the `program` rules would have used could not be read.

## What it finds
A memory op, a call, a function or a global in a syntax that no release from 16 to 24 has, or with
a type that cannot be parsed. dllint never guesses at such an op, so nothing about it is checked.
Select this rule to prove that a compiler's output was read in full.

## What MLIR does
If the op is malformed, it rejects the file. Otherwise the syntax is from a fork or a later release.

## Example
```mlir
llvm.func @get(%p: !llvm.ptr) -> i32 {
  %value = llvm.load %p unaligned : !llvm.ptr -> i32
  llvm.return %value : i32
}
```

## Use instead
```mlir
llvm.func @get(%p: !llvm.ptr) -> i32 {
  %value = llvm.load %p {alignment = 1} : !llvm.ptr -> i32
  llvm.return %value : i32
}
```
"""

from collections.abc import Iterator

from dllint.ir.ops import Op
from dllint.ir.readers import READ_IN_FULL
from dllint.layout.consistency import analyses
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding


@rule("unread-op", per="document")
def check(document: Document) -> Iterator[Finding]:
    help = "check its syntax; from another MLIR, print it with --mlir-print-op-generic"
    for analysis in analyses(document):
        for op in analysis.scope.body.all_ops(*READ_IN_FULL):
            if problem := _problem(op):
                yield Finding(
                    op.span,
                    f"this {op.name} is not checked, since {problem}",
                    help if document.is_mlir else "check its syntax with llvm-as",
                    subject=op.name,
                )


def _problem(op: Op) -> str | None:
    if not op.is_read:
        return "its syntax is none that dllint knows"
    text = op.unparsed_type()
    return text and f"the type {text} cannot be read"
