"""A call does not fit the definition that it reaches in another module.

## What it finds
A call whose arguments or result differ from the definition's in number, size or register class,
`byval` and `sret` included. A pointer and an integer as wide agree, and so do a struct and its
members. A `func.func` counts as what lowering makes of it. Not a result that is never used, the
arguments after `...`, or a C declaration with no prototype.

## What MLIR does
It verifies each file alone, and no linker compares types. The callee then reads registers that the
caller did not set: the example passes its number in an integer register, and does not return 7.

## Example
```mlir
llvm.func @whole(i64) -> i32
llvm.func @main() -> i32 {
  %seven = llvm.mlir.constant(7 : i64) : i64
  %result = llvm.call @whole(%seven) : (i64) -> i32
  llvm.return %result : i32
}
// -----
llvm.func @whole(%n: f64) -> i32 {
  %whole = llvm.fptosi %n : f64 to i32
  llvm.return %whole : i32
}
```

## Use instead
```mlir
llvm.func @whole(f64) -> i32
llvm.func @main() -> i32 {
  %seven = llvm.mlir.constant(7.0 : f64) : f64
  %result = llvm.call @whole(%seven) : (f64) -> i32
  llvm.return %result : i32
}
// -----
llvm.func @whole(%n: f64) -> i32 {
  %whole = llvm.fptosi %n : f64 to i32
  llvm.return %whole : i32
}
```
"""

from collections.abc import Iterator

from dllint.lint.accesses import note
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.memory.link.program import Program


@rule("link-signature-mismatch", per="program")
def check_program(program: Program) -> Iterator[Finding]:
    for link in program.links:
        if link.disagreement:
            subject, called, defined = link.disagreement
            wanted = link.definition.prototypes[0].text
            yield Finding(
                link.call.site.span,
                f"{subject} of {link.label} is {called} in this call, but {defined} in its "
                "definition",
                f"declare and call {link.label} as {wanted}, or change the definition",
                [note(link.definition.site, f"{link.label} is defined as {wanted}")],
                path=link.call.site.path,
            )
