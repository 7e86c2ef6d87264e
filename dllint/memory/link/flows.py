"""Finds the types as which a module uses each pointer, whatever branches stand between.

Within a function, the values that hold one pointer form a class: copies, casts, phis and all that
passes through one variable. Calls and returns join classes in one direction only, so that a helper
such as a wrapper of `malloc` does not mix up the types of its callers.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from math import prod
from typing import NamedTuple

from dllint.base.graphs import reachable
from dllint.facts.allocators import allocator_named
from dllint.ir.body import with_parts
from dllint.ir.functions import Function
from dllint.ir.names import CALLS
from dllint.ir.ops import Op, ValueName
from dllint.layout.sizes.measures import Field
from dllint.memory.link.code import ModuleCode
from dllint.memory.memory_ops import ACCESSES, accessed_type, constant_indices, gep_offset
from dllint.syntax import values as v

Pointer = Hashable  # a function with the name of a value, or the symbol of a global
_COPIES = (
    *("llvm.bitcast", "llvm.addrspacecast", "llvm.phi", "llvm.select", "llvm.freeze"),
    "llvm.intr.threadlocal.address",
)
_RETURNS = ("llvm.ret", "llvm.return")
_READ = ("llvm.alloca", "llvm.mlir.addressof", "llvm.getelementptr", "llvm.intr.memcpy")
_MOST_CLASSES = 200  # that one question visits, so that long chains of calls stay linear
_RETURNED = b"(returned)"


class TypedUse(NamedTuple):
    """An op that makes an object of a type, or that uses a pointer as one to that type."""

    type: v.Value
    op: Op


class PointerFlows:
    """The classes of the pointers in one module, with their types and their calls."""

    def __init__(self, code: ModuleCode) -> None:
        self._code, self._sizes = code, code.sizes
        self._parents: dict[Pointer, Pointer] = {}
        self._typed: list[tuple[Pointer, TypedUse]] = []
        self._stored: list[tuple[Pointer, Field]] = []
        self._held: list[Pointer] = []  # the addresses at which pointers are loaded or stored
        self._fields: list[tuple[v.StructType, Pointer]] = []
        self._passes: list[tuple[Pointer, Pointer]] = []
        self._returns: list[tuple[Pointer, Pointer]] = []
        self._copies: list[tuple[Pointer, Pointer, int | None]] = []
        self._offsets: dict[Pointer, tuple[Pointer, int]] = {}
        for op in code.body.globals():
            if type_ := op.attribute("global_type"):
                self._typed.append((op.symbol, TypedUse(type_, op)))
        for function in code.functions:
            for op in function.ops(*_READ, *_COPIES, *_RETURNS, *CALLS, "llvm.load", "llvm.store"):
                self._read(op, function)
        self._index()

    # The questions.

    def value(self, operand: ValueName | Op | None, function: Function | None) -> Pointer:
        """Return the pointer that an operand holds, or None for a constant that is no address."""
        if isinstance(operand, bytes):
            return function, operand
        if operand and operand.name == "llvm.getelementptr":  # LLVM IR writes it in place.
            return None if any(constant_indices(operand)) else self.value(operand.operand(0), None)
        return operand.symbol if operand else None

    def returned(self, function: Function) -> Pointer:
        """Return the pointer that a function returns."""
        return function, _RETURNED

    def types(self, pointer: Pointer) -> list[TypedUse]:
        """Return the types of a pointer where it comes from, and in the helpers that it goes to."""
        return [use for root in self._related(pointer) for use in self._types.get(root, ())]

    def stores(self, pointer: Pointer) -> list[Field]:
        """Return the scalars that are stored at constant offsets from a pointer."""
        return [field for root in self._related(pointer) for field in self._stores.get(root, ())]

    def struct_names(self, pointers: Iterable[Pointer]) -> set[str]:
        """Return the structs that some pointers lead to, directly or as pointers to pointers."""
        roots = reachable(
            (root for pointer in pointers for root in self._related(pointer)),
            lambda root: (
                relative
                for held in self._contents.get(root, ())
                for relative in self._related(held)
            ),
            _MOST_CLASSES * 4,
        )
        types = (_element(use.type) for root in roots for use in self._types.get(root, ()))
        return {type_.name for type_ in types if isinstance(type_, v.StructType) and type_.name}

    def held_by(self, name: str) -> set[str]:
        """Return the structs that one holds, by value or through the pointers in its fields."""
        if name not in self._holds:
            struct, fields = self._structs.get(name), self._fields_of.get(name, ())
            parts = with_parts([(struct, None)]) if struct else {}
            nested = {part.name for part in parts if isinstance(part, v.StructType) and part.name}
            self._holds[name] = nested | self.struct_names(dict.fromkeys(fields))
        return self._holds[name]

    def _related(self, pointer: Pointer) -> list[Pointer]:
        """Return the classes that hold the same pointer for certain, on some path."""
        if pointer is None:
            return []
        root = self._root(pointer)
        if root not in self._relatives:
            # Having entered a callee through its result, the search must not leave for other calls.
            found = reachable([root], lambda node: self._callers.get(node, ()), _MOST_CLASSES)
            found += reachable([root], lambda node: self._receivers.get(node, ()), _MOST_CLASSES)
            found = reachable(found, lambda node: self._makers.get(node, ()), _MOST_CLASSES)
            found = reachable(found, lambda node: self._helpers.get(node, ()), _MOST_CLASSES)
            self._relatives[root] = found
        return self._relatives[root]

    # Reading the ops.

    def _read(self, op: Op, function: Function) -> None:
        """Record what one op says about its pointers."""
        name, result = op.name, (function, op.result)
        if name in ("llvm.load", "llvm.store"):
            self._access(op, function)
        elif name == "llvm.getelementptr":
            self._gep(op, function)
        elif name in CALLS:
            self._call(op, function)
        elif name == "llvm.alloca":
            if (type_ := op.attribute("elem_type")) and (
                not op.operand_count or op.constant(0) == 1
            ):
                self._typed.append((result, TypedUse(type_, op)))
        elif name == "llvm.mlir.addressof":
            self._join(result, op.symbol)
        elif name == "llvm.intr.memcpy":
            target, source = (self.value(op.operand(at), function) for at in (0, 1))
            self._copies.append((target, source, length := op.constant(2)))
            base, offset = self._offsets.get(target, (target, 0))
            self._stored += (
                [(base, Field(v.UNREADABLE, offset, length, is_raw=True))] if length else []
            )
        else:
            target = self.returned(function) if name in _RETURNS else result
            for value in op.mentioned_values:
                maker = function.definition(value)
                # A phi also names blocks, and a select its condition.
                if (maker and "cmp" not in maker.name) or value in function.parameters:
                    self._join(target, (function, value))

    def _access(self, op: Op, function: Function) -> None:
        address, type_ = self.value(op.operand(ACCESSES[op.name]), function), accessed_type(op)
        if isinstance(type_, v.PointerType) and address is not None:
            moved = op.result if op.name == "llvm.load" else op.operand(0)
            slot = self._root(address) if self._is_global(address) else address
            self._join((slot, "*"), self.value(moved, function))
            self._held.append(slot)
        if isinstance(type_, v.StructType):
            self._typed.append((address, TypedUse(type_, op)))
        elif op.name == "llvm.store" and (size := self._sizes.of(type_).size):
            base, offset = self._offsets.get(address, (address, 0))
            is_raw = isinstance(type_, v.VectorType | v.ArrayType)
            self._stored.append((base, Field(type_, offset, size, is_raw=is_raw)))

    def _is_global(self, pointer: Pointer) -> bool:
        return isinstance(self._root(pointer), str)

    def _gep(self, op: Op, function: Function) -> None:
        """Record the struct that a GEP names for its base, and the member that it leads to."""
        base, result = self.value(op.operand(0), function), (function, op.result)
        source = type_ = op.attribute("elem_type")
        if source is v.I8:
            if (offset := gep_offset(op, self._sizes)) == 0:
                self._join(result, base)
            elif offset is not None:
                start, before = self._offsets.get(base, (base, 0))
                self._offsets[result] = start, before + offset
            return
        if source and isinstance(_element(source), v.StructType):
            self._typed.append((base, TypedUse(_element(source), op)))
        owner = None
        for index in constant_indices(op)[1:]:
            if isinstance(type_, v.StructType) and index is not None and type_.members:
                owner, type_ = type_, (type_.members[index:] or [None])[0]
            else:
                type_ = type_.element if isinstance(type_, v.ArrayType) else None
        if owner is None:  # It only steps through an array.
            self._join(result, base)
        elif type_ is not None:
            self._fields.append((owner, result))
            self._typed.append((result, TypedUse(type_, op)))

    def _call(self, op: Op, function: Function) -> None:
        symbol, result = op.symbol or "", (function, op.result)
        if (callee := self._code.body.function(symbol)) and callee.op.has_body:
            for operand, name in zip(op.operands, callee.parameters, strict=False):
                if (argument := self.value(operand, function)) is not None:
                    self._passes.append((argument, (callee, name)))
            if op.result:
                self._returns.append((self.returned(callee), result))
        elif (allocator := allocator_named(symbol)) and allocator.arity == op.operand_count:
            size = prod(op.constant(number) or 0 for number in allocator.factors)
            if size > 0:
                self._typed.append((result, TypedUse(v.ArrayType(size, v.I8), op)))

    # The classes.

    def _root(self, pointer: Pointer) -> Pointer:
        parents = self._parents
        while pointer in parents:
            parent = parents[pointer]
            parents[pointer] = parents.get(parent, parent)  # This halves the path.
            pointer = parent
        return pointer

    def _join(self, first: Pointer, second: Pointer) -> None:
        if first is not None and second is not None:
            first, second = self._root(first), self._root(second)
            if isinstance(first, str):  # A global stays the root of its class.
                first, second = second, first
            if first != second:
                self._parents[first] = second

    def _index(self) -> None:
        """Sort all that was read by class, now that the classes are complete."""
        root = self._root
        self._types: dict[Pointer, list[TypedUse]] = {}
        for key, use in {
            (root(pointer), use.type): use for pointer, use in self._typed[::-1]
        }.items():
            self._types.setdefault(key[0], []).append(use)
        for target, source, length in self._copies:  # A whole struct is assigned.
            copied = self._types.get(root(source), ()) if target is not None else ()
            for use in [use for use in copied if self._sizes.of(use.type).stride == length]:
                uses = self._types.setdefault(root(target), [])
                uses += [use] * all(known.type is not use.type for known in uses)
        self._stores: dict[Pointer, list[Field]] = defaultdict(list)
        for pointer, field in self._stored:
            self._stores[root(pointer)].append(field)
        self._contents = _grouped((root(slot), root((slot, "*"))) for slot in self._held)
        self._helpers = _grouped((root(source), root(target)) for source, target in self._passes)
        self._callers = _grouped((root(target), root(source)) for source, target in self._passes)
        self._receivers = _grouped((root(source), root(target)) for source, target in self._returns)
        self._makers = _grouped((root(target), root(source)) for source, target in self._returns)
        self._fields_of = _grouped((owner.name, root(field)) for owner, field in self._fields)
        self._structs = {struct.name: struct for struct in self._code.body.structs}
        self._relatives: dict[Pointer, list[Pointer]] = {}
        self._holds: dict[str, set[str]] = {}


def _grouped(pairs: Iterator[tuple[Pointer, Pointer]]) -> dict[Pointer, list[Pointer]]:
    found: dict[Pointer, list[Pointer]] = {}
    for key, value in dict.fromkeys(pairs):
        found.setdefault(key, []).append(value)
    return found


def _element(type_: v.Value) -> v.Value:
    while isinstance(type_, v.ArrayType):
        type_ = type_.element
    return type_
