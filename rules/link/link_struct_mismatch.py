"""Two modules lay out one struct differently.

## What it finds
A struct that passes between modules which define it differently, as after a stale header, another
`-D`, `-fshort-enums` or `-fpack-struct`. It also finds a struct that stands for a memref's
descriptor and differs from it. Each struct is one finding, which names the odd file out.

Debug info is the best evidence, at any level of optimisation. Without it, unoptimised code still
shows its struct types. [Linking](linking.md#how-structs-are-compared) has the details. Two private
structs that share a name are no finding, and neither is an opaque block that is large enough.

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

import re
from collections.abc import Iterator

from dllint.base.wording import clip, count, series
from dllint.lint.accesses import note
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.memory.link.conflicts import Conflict, ConflictSide, source_name
from dllint.memory.link.descriptors import DescriptorFault
from dllint.memory.link.program import PassedMismatch, Program
from dllint.memory.link.summary import Struct

_MOST_FILES = 3
_CPP_SUFFIXES = (".cc", ".cpp", ".cxx", ".c++", ".C")


@rule("link-struct-mismatch", per="program")
def check_program(program: Program) -> Iterator[Finding]:
    yield from map(_of_definitions, program.conflicts)
    descriptors = {
        (fault.given, fault.words): fault for fault in reversed(program.descriptor_faults)
    }
    yield from map(_of_descriptor, descriptors.values())
    passed = {
        (mismatch.seen, mismatch.offset): mismatch
        for mismatch in reversed(program.passed_mismatches)
    }
    yield from map(_of_object, passed.values())


def _of_definitions(conflict: Conflict) -> Finding:
    odd, usual = conflict.odd, conflict.usual
    notes = [note(usual.site, f"this is the other definition{_declared(usual)}")]
    site, passing = odd.site, ""
    if conflict.crossing:
        site, passing = (
            conflict.crossing[0],
            f"; it passes through {clip(f'@{conflict.crossing[1]}')}",
        )
        notes.insert(0, note(odd.site, f"this is the odd definition{_declared(odd)}"))
    drawn = odd.flat._replace(owner=odd.paths[0]), usual.flat._replace(owner=usual.paths[0])
    other = "it" if odd.flat.name == usual.flat.name else usual.flat.label
    return Finding(
        site.span,
        f"{clip(conflict.name, 120)}{_declared(odd)} {odd.words} in {_files(odd)}, but in "
        f"{_files(usual)} {other} {usual.words}{passing}",
        f"build {_files(odd)} with the same definition, headers and flags as {usual.paths[0]}",
        notes,
        path=site.path,
        structs=drawn if all(side.fields for side in drawn) else None,
    )


def _declared(side: ConflictSide) -> str:
    is_elsewhere = side.declared_at.rpartition(":")[0] not in ("", side.site.path)
    return f" (from {side.declared_at})" if is_elsewhere else ""


def _files(side: ConflictSide) -> str:
    if len(side.paths) <= _MOST_FILES:
        return series(side.paths)
    return f"{side.paths[0]} and {count(len(side.paths) - 1, 'other file')}"


def _of_descriptor(fault: DescriptorFault) -> Finding:
    wanted, given, link = fault.kernel.pointees[fault.number], fault.given, fault.link
    verb, what = ("is given", "parameter") if fault.is_callback else ("takes", "argument")
    # With the user's own name for the struct, the declaration replaces theirs and nothing else.
    tag = source_name(given.name or "")
    tags = {wanted.in_c: tag} if re.fullmatch(r"\w+", tag) and len(given.fields) > 1 else {}
    is_cpp = (fault.site.path or "").endswith(_CPP_SUFFIXES)
    # The table pairs fields by their names, and the user's may be others than MLIR's.
    names = {(field.type, field.offset): field.name for field in wanted.flat.fields}
    fields = (
        field._replace(name=names.get((field.type, field.offset), field.name))
        for field in given.fields
    )
    drawn = given._replace(fields=tuple(fields))
    sides = (wanted.flat, drawn) if fault.is_callback else (drawn, wanted.flat)
    return Finding(
        fault.site.span,
        f"{link.label} {verb} {wanted.flat.label} ({count(wanted.flat.size, 'byte')}), which "
        f"{fault.words[0]}, but {what} {fault.number} is {given.label} "
        f"({count(given.size, 'byte')}), which {fault.words[1]}",
        f"with {fault.kernel.headers}, declare it so: "
        f"{fault.kernel.declaration(tags, is_cpp=is_cpp)}",
        [
            *[note(fault.given_site, f"this is {given.label}")] * (fault.given_site != fault.site),
            note(fault.kernel_site, f"the kernel has {wanted.flat}"),
        ],
        path=fault.site.path,
        structs=sides,
    )


def _of_object(mismatch: PassedMismatch) -> Finding:
    link, argument, given, seen, offset, expected = mismatch
    path, span = argument.site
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
    return Finding(
        span,
        f"{link.label} takes {wanted.label} ({count(wanted.size, 'byte')}), which "
        f"{wanted.at(offset)}, but {passed}, which {seen.at(offset)}",
        f"give the object the callee's fields, or {link.label} the caller's",
        [*notes, note(expected.site, f"the callee has {wanted}")],
        path=path,
        structs=(seen, wanted),
    )
