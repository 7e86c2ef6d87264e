"""One side uses MLIR's C interface of a function, and the other side has none by that name.

## What it finds
A call that no module defines, where another module has the same function under a name that will not
meet it. Either only one side has `_mlir_ciface_` before the name, or C++ has mangled it.

## What MLIR does
It writes `_mlir_ciface_f` only for a function with `llvm.emit_c_interface`. Otherwise the linker
fails with an undefined symbol, or a JIT does so once the program runs, and neither says why.

## Example
```mlir
llvm.func @_mlir_ciface_length(!llvm.ptr) -> i64
llvm.func @run(%descriptor: !llvm.ptr) -> i64 {
  %length = llvm.call @_mlir_ciface_length(%descriptor) : (!llvm.ptr) -> i64
  llvm.return %length : i64
}
// -----
func.func @length(%all: memref<?xf32>) -> index {
  %first = arith.constant 0 : index
  %length = memref.dim %all, %first : memref<?xf32>
  return %length : index
}
```

## Use instead
```mlir
llvm.func @_mlir_ciface_length(!llvm.ptr) -> i64
llvm.func @run(%descriptor: !llvm.ptr) -> i64 {
  %length = llvm.call @_mlir_ciface_length(%descriptor) : (!llvm.ptr) -> i64
  llvm.return %length : i64
}
// -----
func.func @length(%all: memref<?xf32>) -> index attributes {llvm.emit_c_interface} {
  %first = arith.constant 0 : index
  %length = memref.dim %all, %first : memref<?xf32>
  return %length : index
}
```
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dllint.base.wording import clip
from dllint.lint.accesses import note
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.memory.link.lowering import C_INTERFACE
from dllint.memory.link.program import Program
from dllint.memory.link.summary import Call, Definition


class _Name(NamedTuple):
    """A symbol, taken apart."""

    function: str
    is_interface: bool
    is_mangled: bool


@rule("missing-c-interface", per="program")
def check_program(program: Program) -> Iterator[Finding]:
    defined: dict[str, list[tuple[_Name, str, Definition]]] = {}
    for module in program.modules:
        for symbol, definition in module.functions.items():
            name = _taken_apart(symbol)
            defined.setdefault(name.function, []).append((name, symbol, definition))
    for module in program.modules:
        for call in {call.symbol: call for call in reversed(module.calls)}.values():
            wanted = _taken_apart(call.symbol)
            near = [
                other
                for other in defined.get(wanted.function, ())
                if wanted.is_interface or other[0].is_interface
            ]
            if near and call.symbol not in program.pairs.definers:
                yield _finding(call, wanted, *max(near, key=lambda other: other[0].is_interface))


def _taken_apart(symbol: str) -> _Name:
    """Read a C interface's symbol as C has it, and as Itanium's and Microsoft's C++ mangle it."""
    if itanium := re.match(rf"_Z(\d{{1,5}})(?={C_INTERFACE})", symbol):
        return _Name(symbol[itanium.end() :][len(C_INTERFACE) : int(itanium[1])], True, True)
    if microsoft := re.match(rf"\?{C_INTERFACE}(\w+)@@", symbol):
        return _Name(microsoft[1], True, True)
    return _Name(symbol.removeprefix(C_INTERFACE), symbol.startswith(C_INTERFACE), False)


def _finding(call: Call, wanted: _Name, had: _Name, symbol: str, definition: Definition) -> Finding:
    function, interface = clip(f"@{wanted.function}"), clip(C_INTERFACE + wanted.function)
    steps = []
    if wanted.is_interface != had.is_interface:
        if call.kernel:
            steps.append(f"name the definition {interface}, as in {call.kernel.declaration()}")
        else:
            which = "definition" if wanted.is_interface else "declaration"
            steps.append(f"add attributes {{llvm.emit_c_interface}} to the {which} of {function}")
    if wanted.is_mangled or had.is_mangled:
        steps.append(f'declare {interface} extern "C"')
    cause = ", a name that C++ has mangled" if wanted.is_mangled else ""
    return Finding(
        call.site.span,
        f"no module defines {clip(f'@{call.symbol}')}{cause}, but one defines {clip(f'@{symbol}')}",
        ", and ".join(steps),
        [note(definition.site, f"{clip(f'@{symbol}')} is defined here")],
        path=call.site.path,
    )
