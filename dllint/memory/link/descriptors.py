"""Compares the descriptors of a kernel with what the code on the other side takes them for."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from dllint.base.cache import memoised
from dllint.base.wording import count
from dllint.ir.body import parts_of
from dllint.ir.debug_types import DebugType
from dllint.ir.names import CALLS, GLOBALS
from dllint.ir.ops import Op
from dllint.layout.sizes.measures import Field
from dllint.memory.accesses import Site
from dllint.memory.fields import FlatStruct, flatten_any
from dllint.memory.link.code import ModuleCode
from dllint.memory.link.described import scalars_of
from dllint.memory.link.fingerprints import pointed_numbers
from dllint.memory.link.flows import Pointer, PointerFlows
from dllint.memory.link.kernels import Kernel, Pointee
from dllint.memory.link.pairs import Link, Pairs
from dllint.syntax import values as v

_MAKERS = ("llvm.alloca", *GLOBALS, *CALLS)  # the ops whose type is that of a whole object


class DescriptorFault(NamedTuple):
    """A struct that stands for a descriptor, and is none."""

    link: Link
    kernel: Kernel
    kernel_site: Site
    number: int  # of the kernel's parameter
    site: Site  # of the call, or of the function that the kernel calls
    given: FlatStruct
    given_site: Site
    words: tuple[str, str]  # what the descriptor and the struct have where they part
    is_callback: bool


def descriptor_faults(pairs: Pairs) -> Iterator[DescriptorFault]:
    """Yield the faults on the far side of each C interface, whichever side calls."""
    for link in pairs.links:
        if kernel := link.definition.kernel:
            code = pairs.open(link.caller)
            yield from _numbers_for_descriptors(link, kernel, code)
            yield from _in_caller(link, kernel, code)
        elif kernel := link.call.kernel:
            yield from _in_callback(link, kernel, pairs.open(link.callee))


def _in_caller(link: Link, kernel: Kernel, code: ModuleCode) -> Iterator[DescriptorFault]:
    """Yield the faults in the structs that some code passes to a kernel."""
    for own, number in link.comparison.pointers.items():
        if not (wanted := kernel.pointees.get(number)):
            continue
        theirs = link.call.kernel.pointees.get(own) if link.call.kernel else None
        for op in code.external_calls[link.number][2]:
            place = code.at(op)
            views = [(theirs.flat, place)] if theirs else _passed(code, op, own, wanted)
            misfit = _misfit(views, wanted, is_read=False) or _misdeclared(code, op, own, wanted)
            if misfit:
                yield DescriptorFault(
                    link, kernel, link.definition.site, number, place, *misfit, False
                )


def _in_callback(link: Link, kernel: Kernel, code: ModuleCode) -> Iterator[DescriptorFault]:
    """Yield the faults in the structs as which a function reads what a kernel passes to it."""
    function = code.body.function(link.definition.name)
    for number, own in link.comparison.pointers.items():
        wanted = kernel.pointees.get(number)
        if not (function and wanted and function.parameters[own:]):
            continue
        op, pointer = function.op, _flows(code).value(function.parameters[own], function)
        misfit = _misfit(_views(code, pointer, op, own), wanted, is_read=True)
        if misfit := misfit or _misdeclared(code, op, own, wanted):
            yield DescriptorFault(
                link, kernel, link.call.site, number, link.definition.site, *misfit, True
            )


def _numbers_for_descriptors(
    link: Link, kernel: Kernel, code: ModuleCode
) -> Iterator[DescriptorFault]:
    """Yield a fault if a call has a number where a descriptor belongs, and an address elsewhere.

    A number alone may well hold an address.
    """
    op = code.external_calls[link.number][2][0]
    types = op.operand_types
    if link.comparison.fault or len(types) != len(kernel.parameters) or op.name == "func.call":
        return
    is_swapped = any(
        isinstance(type_, v.PointerType) and isinstance(wanted, str) and wanted.startswith("int")
        for type_, wanted in zip(types, kernel.parameters, strict=True)
    )
    for number in kernel.pointees if is_swapped else ():
        given = flatten_any(types[number], code.sizes)
        if given and isinstance(types[number], v.IntegerType):
            words, place = ("is passed by its address", "is a number"), code.at(op)
            yield DescriptorFault(
                link, kernel, link.definition.site, number, place, given, place, words, False
            )


@memoised
def _flows(code: ModuleCode) -> PointerFlows:
    return PointerFlows(code)


def _views(
    code: ModuleCode, pointer: Pointer, op: Op, number: int
) -> list[tuple[FlatStruct, Site]]:
    """Return what the code takes a pointer for, or else what its declaration says."""
    flows, declared = _flows(code), _declared(code, op, number)
    views, blocks, unions = [], [], []
    for type_, user in flows.types(pointer):
        if not (flat := flatten_any(type_, code.sizes)):
            continue
        if not all(field.is_raw for field in flat.fields):
            is_declared = declared and _outline(declared) == _outline(flat)
            views.append((declared if declared and is_declared else flat, code.at(user)))
            views += [(inner, code.at(user)) for inner in _leading(type_, code)]
        else:
            blocks.append((_as_filled(flat, flows.stores(pointer)), code.at(user)))
            if isinstance(type_, v.StructType) and (type_.name or "").startswith("union."):
                unions.append((flat, code.at(user)))
    # Of a union, the code may name only the members that other calls get.
    if unions and all(block.size >= (declared or block).size for block, _ in unions):
        return [(declared, code.at(op))] if declared else views + unions
    if declared and not views and all(block.size == declared.size for block, _ in blocks):
        return [(declared, code.at(op))]
    # A struct is of no use in a block that is too small for it.
    room = max((block.size for block, _ in blocks), default=None)
    return [view for view in views if room is None or view[0].size <= room] or blocks


def _passed(
    code: ModuleCode, call: Op, number: int, wanted: Pointee
) -> list[tuple[FlatStruct, Site]]:
    """Return the structs as which a caller uses the pointer that it passes for a descriptor.

    There are none if it uses a header that serves every rank, in an object that may be long enough.
    """
    flows = _flows(code)
    pointer = flows.value(call.operand(number), code.body.function_of(call))
    views = _views(code, pointer, call, number)
    objects = (use.type for use in flows.types(pointer) if use.op.name in _MAKERS)
    has_room = all((code.sizes.of(type_).stride or 0) >= wanted.flat.size for type_ in objects)
    return [] if has_room and any(_is_header(flat, wanted) for flat, _ in views) else views


def _is_header(given: FlatStruct, wanted: Pointee) -> bool:
    """Return whether a struct is a descriptor's first three fields, perhaps with an open array."""
    return (
        bool(wanted.rank)
        and given.size < wanted.flat.size
        and len(given.scalars) >= 3
        and not _twin_arrays(given)
        and _difference(given, wanted._replace(rank=None), is_read=True) is None
        and (len(given.scalars) == 3 or isinstance(given.scalars[-1].type, v.ArrayType))
    )


def _declared(code: ModuleCode, op: Op, number: int) -> FlatStruct | None:
    """Return the type that debug info gives a parameter's pointee, unless it could be anything."""
    debug, pointee = code.body.debug_types, _declared_pointee(code, op, number)
    if not (pointee and pointee.bits):
        return None
    if pointee.kind == "struct":
        members = debug.struct(pointee.struct or 0).members
        is_open = not members or members[-1].type.length == 0
        return None if is_open else scalars_of(pointee, debug)
    return scalars_of(pointee, debug) if pointee.kind == "float" else None


def _declared_pointee(code: ModuleCode, op: Op, number: int) -> DebugType | None:
    types = code.body.debug_types.types_of(op.symbol or "")[1:]
    type_ = types[number] if len(types) == len(op.operand_types) else None
    return type_ and type_.pointee


def _misdeclared(
    code: ModuleCode, op: Op, number: int, wanted: Pointee
) -> tuple[FlatStruct, Site, tuple[str, str]] | None:
    """Return a fault that only debug info shows: strides before sizes, or other elements."""
    given, pointee = _declared(code, op, number), _declared_pointee(code, op, number)
    if not (given and pointee and pointee.kind == "struct" and wanted.rank is not None):
        return None
    for sizes in wanted.flat.fields[3:4]:
        for field in given.overlapping(sizes.offset, sizes.end):
            name = (field.name or "").lower()
            if "stride" in name and field.end <= sizes.end:  # One array may hold both.
                return given, code.at(op), (wanted.flat.at(sizes.offset), given.at(field.offset))
    members = code.body.debug_types.struct(pointee.struct or 0).members
    element = pointed_numbers(members[1].type) if members[1:] else None
    if element and wanted.element_bits not in (0, element.bits):
        ours, theirs = count(wanted.element_bits // 8, "byte"), count(element.bits // 8, "byte")
        return (
            given,
            code.at(op),
            (f"has elements of {ours}", f"points to {element.name} ({theirs})"),
        )
    return None


def _outline(flat: FlatStruct) -> list[tuple[int, int]]:
    return [(field.offset, field.size) for field in flat.scalars]


def _leading(type_: v.Value, code: ModuleCode) -> Iterator[FlatStruct]:
    """Yield the structs that a type starts with, since a pointer to it leads to those too."""
    while (parts := parts_of(type_)) and parts_of(type_ := parts[0]):
        if isinstance(type_, v.StructType) and (flat := flatten_any(type_, code.sizes)):
            yield flat


def _as_filled(block: FlatStruct, stores: list[Field]) -> FlatStruct:
    """Return a block of bytes with the scalars that are stored in it, and raw bytes between."""
    fields, end = list[Field](), 0
    for store in sorted(stores, key=lambda field: field.offset):
        if end <= store.offset and store.end <= block.size:
            fields += _raw(end, store.offset)
            fields.append(store)
            end = store.end
    label = block.label if block.name else "a block"
    return block._replace(label=label, fields=(*fields, *_raw(end, block.size)))


def _raw(start: int, end: int) -> list[Field]:
    return (
        [Field(v.ArrayType(end - start, v.I8), start, end - start, is_raw=True)]
        if start < end
        else []
    )


def _misfit(
    views: list[tuple[FlatStruct, Site]], wanted: Pointee, *, is_read: bool
) -> tuple[FlatStruct, Site, tuple[str, str]] | None:
    """Return the first of a pointer's structs and how it differs from the descriptor wanted.

    It is None if any of them fits, since one pointer may serve two kernels.
    """
    words = [_difference(flat, wanted, is_read) for flat, _ in views]
    return (*views[0], words[0]) if words and words[0] and all(words) else None


def _difference(given: FlatStruct, wanted: Pointee, is_read: bool) -> tuple[str, str] | None:
    """Return what the two have where they first part. A struct that is only read may end early."""
    flat = wanted.flat
    offset = given.first_missing(flat, 0 if is_read else flat.size, flat.size)
    offset = given.first_pointer_for_number(flat) if offset is None else offset
    dimensions = _twin_arrays(given)
    if offset is None and wanted.rank and dimensions and dimensions.offset != flat.fields[3].offset:
        return flat.at(flat.fields[3].offset), given.at(dimensions.offset)
    rank = _rank(given, wanted)
    if rank is not None and rank != wanted.rank and not (is_read and rank == 0):
        return f"has rank {wanted.rank}", f"is one of rank {rank}"
    if offset is not None:
        return flat.at(offset), given.at(offset)
    return (
        None
        if is_read or given.size >= flat.size
        else (f"is {count(flat.size, 'byte')}", f"is {given.size}")
    )


def _twin_arrays(given: FlatStruct) -> Field | None:
    """Return the first of two like arrays that follow each other, as sizes and strides do."""
    twins = (first for first, second in pairwise(given.scalars) if first.type is second.type)
    return next((field for field in twins if isinstance(field.type, v.ArrayType)), None)


def _rank(given: FlatStruct, wanted: Pointee) -> int | None:
    """Return the rank of a struct that is a descriptor with the right width of `index`."""
    if wanted.rank is None:
        return None
    offset = wanted.flat.fields[2]
    header = wanted.flat._replace(fields=wanted.flat.fields[:3], size=offset.end)
    rest = [field for field in given.fields if field.end > offset.end]
    if given.first_missing(header, offset.end, offset.end) is not None or not given.scalars:
        return None
    index, words = offset.type, (rest[-1].end - offset.end) // offset.size if rest else 0
    if (sizes := _twin_arrays(given)) and isinstance(sizes.type, v.ArrayType):
        return sizes.type.length if sizes.type.element is index else None
    # An optimiser stores several of them at once, and a block is filled only in part.
    is_indices = all(field.type is index or field.is_raw for field in rest)
    is_filled = not rest or not isinstance(rest[-1].type, v.ArrayType)
    return words // 2 if is_indices and is_filled and not words % 2 else None
