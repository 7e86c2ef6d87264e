"""The host and the device lay out a kernel's argument differently.

## What it finds
A `gpu.launch_func` whose kernel takes a struct, an array or a plain pointer with another size, or
other offsets, under the `gpu.module`'s layout than under the host's. The struct may be passed as a
value, `byval` or by pointer. Each layout may well be right for its own target. Also an argument of
another width or class than the kernel's parameter, compared as the `link` rules do.

## What MLIR does
It verifies and lowers the file. The host packs the argument one way and the kernel reads it the
other: in the example the second field is written at offset 16, and read at 8.

## Example
```mlir
!job = !llvm.struct<(i64, i128)>
module attributes {gpu.container_module, llvm.data_layout = "e-i64:64-i128:128"} {
  gpu.module @device attributes {llvm.data_layout = "e-i64:64"} {
    llvm.func @run(%job: !job) attributes {gpu.kernel} {
      llvm.return
    }
  }
  llvm.func @launch(%job: !job, %n: i64) {
    gpu.launch_func @device::@run blocks in (%n, %n, %n) threads in (%n, %n, %n) : i64
      args(%job : !job)
    llvm.return
  }
}
```

## Use instead
```mlir
!job = !llvm.struct<(i64, array<8 x i8>, i128)>
module attributes {gpu.container_module, llvm.data_layout = "e-i64:64-i128:128"} {
  gpu.module @device attributes {llvm.data_layout = "e-i64:64"} {
    llvm.func @run(%job: !job) attributes {gpu.kernel} {
      llvm.return
    }
  }
  llvm.func @launch(%job: !job, %n: i64) {
    gpu.launch_func @device::@run blocks in (%n, %n, %n) threads in (%n, %n, %n) : i64
      args(%job : !job)
    llvm.return
  }
}
```
"""

from collections.abc import Iterator
from typing import NamedTuple

from dllint.base.source import Span
from dllint.base.wording import count
from dllint.ir.body import parts_of
from dllint.ir.names import FUNCTIONS
from dllint.ir.ops import Op
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.known_sizes import KnownSizes
from dllint.layout.scopes import Scope
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.memory.fields import FlatStruct, flatten
from dllint.memory.parameters import ParameterViews, struct_behind
from dllint.memory.pointer_walk import SizedBody
from dllint.syntax import values as v
from dllint.syntax.printing import label, show

_MOST_FIELDS = 12


class _Side(NamedTuple):
    noun: str
    scope: Scope
    sizes: KnownSizes
    span: Span  # of what gives it its layout


@rule("launch-layout-mismatch", per="document", triggers=["gpu.launch_func"])
def check(document: Document) -> Iterator[Finding]:
    if not any(analysis.scope.body.may_have("gpu.launch_func") for analysis in analyses(document)):
        return
    sides = {analysis.scope: _side(analysis) for analysis in analyses(document)}
    kernels = {
        (scope.parent, f"{scope.name}::{function.symbol}"): (scope, function)
        for scope in sides
        if scope.symbol
        for function in scope.body.ops(*FUNCTIONS)
    }
    for scope, host in sides.items():
        for launch in scope.body.ops("gpu.launch_func"):
            container = document.scope_at(launch.span.start)
            if found := kernels.get((container, launch.symbol or "")):
                device = sides[found[0]]._replace(noun="device")
                yield from _arguments(launch, found[1], host, device)


def _side(analysis: ScopeAnalysis) -> _Side:
    scope = analysis.scope
    span = scope.mentions[0].span if scope.mentions else scope.name_span
    if scope.string or scope.spec:
        span = scope.string.span if scope.string else scope.spec_attributes[0].name_span
    return _Side("host", scope, KnownSizes(analysis), span)


def _arguments(launch: Op, kernel: Op, host: _Side, device: _Side) -> Iterator[Finding]:
    """Yield a finding for each argument that the host and the device lay out differently."""
    passed, taken = launch.operand_types, kernel.operand_types
    for position, type_ in enumerate(taken):
        type_ = kernel.attribute("llvm.byval", position) or type_
        given = passed[position] if len(passed) == len(taken) else type_
        what = f"argument {position} of {launch.label}"
        note = Note(kernel.span, f"the kernel takes {show(type_, 60)}")
        problem = _by_value(what, given, type_, host, device)
        if not problem and len(passed) == len(taken) and isinstance(given, v.PointerType):
            problem = _by_pointer(what, launch, kernel, position, host, device)
        if problem:
            yield problem._replace(
                location=launch.span,
                notes=[*problem.notes, note],
                subject=(launch.symbol, position),
            )


def _by_value(
    what: str, given: v.Value, taken: v.Value, host: _Side, device: _Side
) -> Finding | None:
    """Compare an argument that is copied to the device."""
    if isinstance(given, v.PointerType) and isinstance(taken, v.PointerType):
        # A runtime copies just the kernel's bytes of a pointer into the device's own memory.
        return None if taken.space else _one_type(what, taken, host, device)
    if parts_of(taken):
        is_other = bool(parts_of(given)) and given is not taken
        return (
            _two_structs(what, given, taken, host, device)
            if is_other
            else _one_type(what, taken, host, device)
        )
    (our_class, our_size), (their_class, their_size) = _scalar(given, host), _scalar(taken, device)
    is_resized = our_size and their_size and our_size != their_size
    if our_class and their_class and (our_class != their_class or is_resized):
        ours, theirs = _with_size(given, our_size), _with_size(taken, their_size)
        message = f"{what} is {ours} on the host, but {theirs} on the device"
        return Finding(host.span, message, f"pass it as {show(taken, 60)}, or change the kernel")
    return _one_type(what, taken, host, device)


def _scalar(type_: v.Value, side: _Side) -> tuple[str, int | None]:
    """Return a scalar's class and size. The class is empty for any other type."""
    size = side.sizes.of(type_).size
    if isinstance(type_, v.IntegerType | v.PointerType):
        return "integer", size
    return "float" if size and isinstance(type_, v.FloatType | v.VectorType) else "", size


def _with_size(type_: v.Value, size: int | None) -> str:
    return f"{label(type_)} ({count(size, 'byte')})" if size else label(type_)


def _by_pointer(
    what: str, launch: Op, kernel: Op, position: int, host: _Side, device: _Side
) -> Finding | None:
    """Compare the struct that the host keeps behind a pointer with the one that the kernel uses."""
    caller, callee = (
        side.scope.body.function_of(op) for side, op in ((host, launch), (device, kernel))
    )
    pointer, what = launch.operands[position], f"the struct behind {what}"
    if not (caller and callee and isinstance(pointer, bytes) and callee.parameters[position:]):
        return None
    if (given := struct_behind(pointer, caller, host.scope.body)) is None:
        return None
    if given is struct_behind(callee.parameters[position], callee, device.scope.body):
        return _one_type(what, given, host, device)
    walk = ParameterViews(SizedBody(device.scope.body, device.sizes), callee)
    ours = flatten(given, host.sizes)
    found = (
        ours and _apart(what, ours, view.struct, view.used, host, device)
        for view in walk.views(position)
    )
    return next(filter(None, found), None)


def _two_structs(
    what: str, given: v.Value, taken: v.Value, host: _Side, device: _Side
) -> Finding | None:
    ours, theirs = flatten(given, host.sizes), flatten(taken, device.sizes)
    return _apart(what, ours, theirs, theirs.size, host, device) if ours and theirs else None


def _apart(
    what: str, ours: FlatStruct, theirs: FlatStruct, used: int, host: _Side, device: _Side
) -> Finding | None:
    """Return a finding if the host's struct lacks a field in the `used` bytes of the device's."""
    if (offset := ours.first_missing(theirs, used, used)) is None:
        return None
    return Finding(
        host.span,
        f"{what} ({count(ours.size, 'byte')}) {ours.at(offset)} on the host, but on the device "
        f"({count(theirs.size, 'byte')}) it {theirs.at(offset)}",
        "give the struct the same fields at the same offsets on both sides",
        [
            Note(host.span, f"the host has {ours}"),
            Note(device.span, f"the device has {theirs}"),
        ],
        structs=(ours, theirs),
    )


def _one_type(what: str, type_: v.Value, host: _Side, device: _Side) -> Finding | None:
    """Return a finding if the two layouts give one type another size or other offsets."""
    if (culprit := _first_difference(type_, host, device)) is None:
        return None
    here, there = (_in_words(culprit, side) for side in (host, device))
    what = what if culprit is type_ else f"{show(culprit, 60)}, in {what},"
    padded = _padded(type_, host, device)
    help = "use members that have one size on both sides"
    if _first_difference(padded, host, device) is None:
        help = f"pad it so that they agree: {show(padded, 400)}"
    notes = [Note(side.span, _fields(culprit, side)) for side in (host, device)]
    return Finding(
        host.span, f"{what} is {here} on the host, but {there} on the device", help, notes
    )


def _first_difference(type_: v.Value, host: _Side, device: _Side) -> v.Value | None:
    """Return the outermost type whose size or offsets certainly differ."""
    pending, seen = [type_], {type_}
    for current in pending:  # grows
        here, there = host.sizes.of(current), device.sizes.of(current)
        numbers = [(here.stride, there.stride), *zip(here.offsets, there.offsets, strict=False)]
        if any(None not in pair and pair[0] != pair[1] for pair in numbers):
            return current
        parts = [part for part in dict.fromkeys(parts_of(current)) if part not in seen]
        seen.update(parts)
        pending += parts
    return None


def _in_words(type_: v.Value, side: _Side) -> str:
    """Return a type's size and offsets on one side, for a message."""
    certain = side.sizes.of(type_)
    size = "of uncertain size" if certain.stride is None else count(certain.stride, "byte")
    offsets = ", ".join(
        "?" if offset is None else str(offset) for offset in certain.offsets[:_MOST_FIELDS]
    )
    return f"{size} (offsets {offsets})" if offsets else size


def _fields(type_: v.Value, side: _Side) -> str:
    """Return the note that lists a type's fields on one side."""
    offsets = side.sizes.of(type_).offsets[:_MOST_FIELDS]
    placed = zip(parts_of(type_), offsets, strict=False)
    listed = ", ".join(
        f"{show(member, 30)} at {'?' if at is None else at}" for member, at in placed
    )
    return f"the {side.noun} has {listed or f'{show(type_, 60)} in {_in_words(type_, side)}'}"


def _padded(type_: v.Value, host: _Side, device: _Side) -> v.Value:
    """Return the type with bytes added wherever only one side would pad."""
    if isinstance(type_, v.ArrayType):
        return v.ArrayType(type_.length, _padded(type_.element, host, device))
    if not isinstance(type_, v.StructType) or _first_difference(type_, host, device) is None:
        return type_
    parts = {part: _padded(part, host, device) for part in dict.fromkeys(parts_of(type_))}
    members: list[v.Value] = []
    end = 0

    def align_for(aligned: v.Value) -> int:
        alignments = [
            1 if type_.packed else side.sizes.of(aligned).abi or 1 for side in (host, device)
        ]
        gaps = {-end % alignment for alignment in alignments}
        if len(gaps) > 1:
            members.append(v.ArrayType(max(gaps), v.I8))
        return end + max(gaps)

    for member in map(parts.__getitem__, parts_of(type_)):
        end = align_for(member) + (host.sizes.of(member).stride or 0)
        members.append(member)
    align_for(v.StructType(None, tuple(members), type_.packed))
    return v.StructType(type_.name, tuple(members), type_.packed)
