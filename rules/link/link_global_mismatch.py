"""A global's declaration does not fit its definition in another module.

## What it finds
A declared global that is larger, more aligned, or in another address space than its definition, or
that has another scalar at some offset: a pointer for an array, or an integer for a float. A smaller
one is a prefix, `[0 x T]` states no size, and an array of bytes may hold anything. `common` globals
are compared with each other too. A weak definition is left alone, since the linker may replace it.

The x86-64 ABI aligns a global array of 16 bytes or more to 16, and clang's vector code relies on
that, so a definition from another compiler must keep to it.

## What MLIR does
It verifies each file alone, and no linker compares types. The code then reads or writes whatever
follows the definition: the example returns 99 in place of 0.

## Example
```mlir
llvm.mlir.global external @table() : !llvm.array<4 x i32>
llvm.func @main() -> i32 {
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %third = llvm.getelementptr %table[2] : (!llvm.ptr) -> !llvm.ptr, i32
  %value = llvm.load %third : !llvm.ptr -> i32
  llvm.return %value : i32
}
// -----
llvm.mlir.global @table(dense<[5, 6]> : tensor<2xi32>) : !llvm.array<2 x i32>
llvm.mlir.global @after(99 : i32) : i32
```

## Use instead
```mlir
llvm.mlir.global external @table() : !llvm.array<4 x i32>
llvm.func @main() -> i32 {
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %third = llvm.getelementptr %table[2] : (!llvm.ptr) -> !llvm.ptr, i32
  %value = llvm.load %third : !llvm.ptr -> i32
  llvm.return %value : i32
}
// -----
llvm.mlir.global @table(dense<[5, 6, 0, 0]> : tensor<4xi32>) : !llvm.array<4 x i32>
llvm.mlir.global @after(99 : i32) : i32
```
"""

from collections.abc import Iterator

from dllint.base.wording import count, series
from dllint.lint.accesses import note
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.memory.link.program import Program, global_excess, global_misread
from dllint.memory.link.summary import Global
from dllint.syntax import values as v
from dllint.syntax.printing import show


@rule("link-global-mismatch", per="program")
def check_program(program: Program) -> Iterator[Finding]:
    for link in program.pairs.globals:
        declared, defined = link.declared, link.defined
        excess, offset = global_excess(link), global_misread(link)
        wanted = f"as {_type_for(declared, defined)}"
        if excess:
            here, there = _in_words(declared, excess), _in_words(defined, excess)
            problem = f"is declared with {here}, but defined with {there}"
            wanted += "" if excess == ["size"] else f" with {there}"
        elif offset is not None and declared.flat and defined.flat:
            here, there = declared.flat.at(offset), defined.flat.at(offset)
            problem = f"{here} as it is declared, but its definition {there}"
        else:
            continue
        if excess in ([], ["size"]) and program.is_in_conflict(declared.flat, defined.flat):
            continue
        yield Finding(
            declared.object.site.span,
            f"{declared.object.name} {problem}",
            f"declare it {wanted}, or change the definition",
            [note(defined.object.site, f"{defined.object.name} is defined as {defined.type}")],
            path=declared.object.site.path,
        )


def _type_for(declared: Global, defined: Global) -> str:
    """Return a definition's type as the declaration can state it, which may be as a memref."""
    fields = defined.flat.fields if defined.flat else ()
    if not declared.type.startswith("memref<") or defined.type.startswith("memref<"):
        return defined.type
    element, shape = fields[0].type if len(fields) == 1 else None, ""
    while isinstance(element, v.ArrayType):
        shape += f"{element.length}x"
        element = element.element
    is_scalar = isinstance(element, v.IntegerType | v.FloatType)
    return f"memref<{shape}{show(element)}>" if element and is_scalar else defined.type


def _in_words(side: Global, properties: list[str]) -> str:
    words = {
        "size": count(side.object.storage.size or 0, "byte"),
        "alignment": f"alignment {side.object.storage.alignment}",
        "space": f"address space {side.space}",
    }
    return series(words[name] for name in properties)
