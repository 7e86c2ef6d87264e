"""A caller and a callee in another module lay out an object differently.

## What it finds
A pointer to an alloca or a global of a struct type, passed to a function that reads or writes other
scalar fields there. A memref's descriptor is such a struct. Nesting does not count, and a prefix of
the object, a union or a byte array fits. Nor does an access count that a branch may guard. Where
the callee's types are optimised away, only an access past the end, or a load wholly in padding, is
found.

## What MLIR does
It verifies each file alone, and a pointer has no type to compare. The callee then reads one field
for another: the example returns 7 in place of 5.

## Example
```mlir
!job = !llvm.struct<"job", (i16, i16, i32)>
llvm.func @count(!llvm.ptr) -> i32
llvm.func @main() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %value = llvm.mlir.constant([1 : i16, 5 : i16, 7 : i32]) : !job
  %job = llvm.alloca %one x !job : (i32) -> !llvm.ptr
  llvm.store %value, %job : !job, !llvm.ptr
  %count = llvm.call @count(%job) : (!llvm.ptr) -> i32
  llvm.return %count : i32
}
// -----
!job = !llvm.struct<"job", (i32, i32)>
llvm.func @count(%job: !llvm.ptr) -> i32 {
  %field = llvm.getelementptr %job[0, 1] : (!llvm.ptr) -> !llvm.ptr, !job
  %count = llvm.load %field : !llvm.ptr -> i32
  llvm.return %count : i32
}
```

## Use instead
```mlir
!job = !llvm.struct<"job", (i32, i32, i32)>
llvm.func @count(!llvm.ptr) -> i32
llvm.func @main() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %value = llvm.mlir.constant([1 : i32, 5 : i32, 7 : i32]) : !job
  %job = llvm.alloca %one x !job : (i32) -> !llvm.ptr
  llvm.store %value, %job : !job, !llvm.ptr
  %count = llvm.call @count(%job) : (!llvm.ptr) -> i32
  llvm.return %count : i32
}
// -----
!job = !llvm.struct<"job", (i32, i32, i32)>
llvm.func @count(%job: !llvm.ptr) -> i32 {
  %field = llvm.getelementptr %job[0, 1] : (!llvm.ptr) -> !llvm.ptr, !job
  %count = llvm.load %field : !llvm.ptr -> i32
  llvm.return %count : i32
}
```
"""

from collections.abc import Iterator

from dllint.base.wording import count
from dllint.lint.accesses import note
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.memory.link.program import Link, Program, StructMismatch
from dllint.memory.link.summary import Passed, Struct


@rule("link-struct-mismatch", per="program")
def check_program(program: Program) -> Iterator[Finding]:
    reported = set()
    for link in program.links:
        for argument, _, mismatch in link.arguments:
            key = link.call.site, argument.number, mismatch and mismatch.seen
            if mismatch and key not in reported:
                reported.add(key)
                yield _finding(link, argument, mismatch)


def _finding(link: Link, argument: Passed, mismatch: StructMismatch) -> Finding:
    (given, seen, offset, expected), (path, span) = mismatch, argument.site
    passed = f"argument {argument.number} is {seen.label} ({count(seen.size, 'byte')})"
    notes = [note(given.site, f"the caller has {seen}")]
    if not isinstance(expected, Struct):
        claim = expected.claim
        touched = f"{count(claim.size or 0, 'byte')} at offset {offset}"
        where = "in its padding" if offset + (claim.size or 0) <= seen.size else "past its end"
        return Finding(
            span,
            f"{link.label}'s {claim.noun} of {touched} lies {where}: {passed}",
            f"give the object the struct type that {link.label} was compiled with",
            [*notes, note(expected.site, f"the {claim.noun} is here")],
            path=path,
        )
    wanted = expected.flat
    help = f"give the object the callee's fields, or {link.label} the caller's"
    if in_c := expected.in_c or given.in_c:
        help = f"in C, the descriptor is {in_c}"
    return Finding(
        span,
        f"{link.label} takes {wanted.label} ({count(wanted.size, 'byte')}), which "
        f"{wanted.at(offset)}, but {passed}, which {seen.at(offset)}",
        help,
        [*notes, note(expected.site, f"the callee has {wanted}")],
        path=path,
        structs=(seen, wanted),
    )
