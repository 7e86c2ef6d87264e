"""A width, a pointer size or an address space is out of range.

## What it finds
An entry for `i0`; an `index` or a pointer whose width is zero, negative or above 16777215; a
pointer whose index is wider than itself; and an address space above 16777215.

## What MLIR does
It verifies the file. Export aborts on the pointer and `i0` entries, and lowering turns `index`
into types such as `i0` or `i1073741823`.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<
  !llvm.ptr = dense<[32, 32, 32, 64]> : vector<4xi64>>} {}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<
  !llvm.ptr = dense<[32, 32, 32, 32]> : vector<4xi64>>} {}
```
"""

from collections.abc import Iterator

from dllint.layout.document import Document
from dllint.layout.sizes.entry_limits import width_problem
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.syntax import values as v
from dllint.syntax.printing import brief

_POINTER_HELP = "the value is [size, abi, preferred, index], in bits"
_HELP = {
    v.IntegerType: "remove the entry",
    v.IndexType: "give the width in bits, as in index = 64",
    v.PointerType: _POINTER_HELP,
    v.DeclaredPointerType: _POINTER_HELP,
}


@rule("invalid-width", per="document", triggers=["dl_spec"], severity="error")
def check(document: Document) -> Iterator[Finding]:
    for entry in document.entries:
        if problem := width_problem(entry.key, entry.value):
            which, number, wanted = problem
            found = brief(entry.value) if entry.key is v.INDEX else number
            message = f"{entry.label} has {which} {found}, but it must be {wanted}"
            yield Finding(
                entry.span,
                message,
                None if which == "address space" else _HELP.get(type(entry.key)),
            )
