"""A call does not fit the definition that it reaches in another module.

## What it finds
A call in which the callee reads an argument, or the caller the result, from a register or a stack
slot that the other side did not set, or did not set in full. [Calls](calls.md) tells how the places
are worked out. So it finds `int` for `long`, a float for an integer, `signext` for `zeroext`, a
missing argument, another convention, and a `byval` or `sret` object of another size.

Two spellings that put a value in the same place agree, and a value that is never used may differ.
A `func.func` counts as what lowering makes of it.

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

from collections.abc import Iterable, Iterator

from dllint.base.wording import series
from dllint.lint.accesses import note
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.memory.calls.prototypes import CallValue
from dllint.memory.link.lowering import C_INTERFACE
from dllint.memory.link.pairs import Link
from dllint.memory.link.program import Program


@rule("link-signature-mismatch", per="program")
def check_program(program: Program) -> Iterator[Finding]:
    for link in program.pairs.links:
        if fault := link.comparison.fault:
            wanted = link.definition.prototypes[0].text
            yield Finding(
                link.call.site.span,
                f"this call does not fit the definition of {link.label}: {fault}",
                _help(link, wanted),
                [note(link.definition.site, f"{link.label} is defined as {wanted}")],
                path=link.call.site.path,
            )


def _help(link: Link, wanted: str) -> str:
    if kernel := link.definition.kernel:
        first = _extension_advice(link, [link.definition.prototypes[0].result], "result")
        return f"{first}in C, with {kernel.headers}, declare it so: {kernel.declaration()}"
    if kernel := link.call.kernel:
        first = _extension_advice(link, link.call.prototypes[0].arguments, "argument")
        return f"{first}in C, with {kernel.headers}, define it so: {kernel.declaration()}"
    wrapper = link.callee.functions.get(C_INTERFACE + link.call.symbol)
    if wrapper and (kernel := wrapper.kernel):
        return f"from C, call its wrapper, with {kernel.headers}: {kernel.declaration()}"
    if link.definition.lacks_c_interface:
        interface = f"{C_INTERFACE}{link.label[1:]}"
        return (
            f"from C, give {link.label} attributes {{llvm.emit_c_interface}} and call {interface}; "
            f"from IR, declare and call it as {wanted}"
        )
    return f"declare and call {link.label} as {wanted}, or change the definition"


def _extension_advice(link: Link, sent: Iterable[CallValue | None], noun: str) -> str:
    """Return the attributes that a kernel needs on the narrow integers which it hands to C.

    C counts on their being extended, and no declaration can tell it otherwise.
    """
    # Some 64-bit targets extend an `int` too, and then C's side says so.
    prototypes = *link.call.prototypes, *link.definition.prototypes
    values = (value for side in prototypes for value in (*side.arguments, side.result) if value)
    widest = max([16, *(value.scalars[0].bits for value in values if value.extension)])
    widths = {
        value.scalars[0].bits
        for value in sent
        if value and value.shape == "scalar" and not value.extension
        if value.scalars[0].kind == "integer" and value.scalars[0].bits <= widest
    }
    steps = [
        f"each i{bits} {noun} {{llvm.{'zeroext' if bits == 1 else 'signext'}}}"
        for bits in sorted(widths)
    ]
    return f"in the kernel, give {series(steps)}; then " if steps else ""
