"""Follows pointers from their objects to the accesses that use them.

An object is an alloca, a global or a constant `malloc`. A pointer is followed through constant
GEPs and casts, and one level into a function that the file defines. It is dropped at anything
else: a phi, a select, a load, a dynamic index. So every offset here is certain.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

from dllint.analysis import memory_ops
from dllint.analysis.certain_sizes import CertainSizes
from dllint.analysis.consistency import Audit, audits
from dllint.analysis.memory_ops import (
    ACCESSES,
    ALLOCATORS,
    INTRINSICS,
    MEMREF_ACCESSES,
    Claim,
    Storage,
)
from dllint.base.source import decode
from dllint.base.wording import clip
from dllint.model.document import Document
from dllint.model.functions import Function, is_replaceable
from dllint.model.op_table import FUNCTIONS, GLOBALS
from dllint.model.ops import CLOSE, OPEN, Statement

_LARGEST_OFFSET = 2**31  # past it, a narrow pointer may wrap
_CASTS = ("llvm.bitcast", "llvm.addrspacecast")
_UNKNOWN = Storage(None, None, None)


class Object(NamedTuple):
    storage: Storage
    made_at: int  # the index of its op in the body's listing
    parameter: int | None = None  # which, if it is whatever a caller passes


class Access(NamedTuple):
    object: Object
    offset: int
    claim: Claim
    at: int  # the index of the access, or of the call that leads to it
    claimed_at: int | None = None  # in the function that is called

    @property
    def is_out_of_bounds(self) -> bool:
        size, length = self.object.storage.size, self.claim.size
        if size is None or not length:
            return False
        return self.offset < 0 or self.offset + length > size

    @property
    def alignment(self) -> int | None:
        """What the object has at this offset."""
        alignment = self.object.storage.alignment
        return (
            min(alignment, self.offset & -self.offset) if alignment and self.offset else alignment
        )


def memories(document: Document) -> list["Memory"]:
    return document.derived(_follow_all)


def _follow_all(document: Document) -> list["Memory"]:
    uses = (*ACCESSES, *MEMREF_ACCESSES, *INTRINSICS, "llvm.call")
    objects = (
        "llvm.alloca",
        "llvm.mlir.addressof",
        "memref.alloca",
        "memref.get_global",
        "llvm.call",
    )
    return [
        Memory(audit)
        for audit in audits(document)
        if audit.scope.body.may_have(*objects) and audit.scope.body.may_have(*uses)
    ]


class Memory:
    """The accesses of one scope whose object and offset are known."""

    def __init__(self, audit: Audit) -> None:
        self.body, self.sizes = audit.scope.body, CertainSizes(audit)
        self.op = self.body.listing.op
        self.accesses: list[Access] = []
        self.inspected: set[Object] = set()  # whose address the code looks at as a number
        self._by_parameter: dict[Object, list[Access]] = {}
        self._calls: list[tuple[int, int, Object, int]] = []  # call, argument, object, offset
        self._pointers: dict[bytes, tuple[Object, int]] = {}
        self._constants: dict[bytes, int] = {}  # the index of each one's op
        self._outer: list[tuple[int, int]] = []  # how many of the two there were as a region opened
        self._answers: dict[tuple[object, ...], Any] = {}
        self._walk()
        for call in self._calls:
            self.accesses += self._through_call(*call)

    def name_of(self, object_: Object) -> str:
        op = self.op(object_.made_at)
        return op.label if op.name in GLOBALS else clip(decode(op.results[0]))

    def is_unguarded(self, index: int) -> bool:
        """Whether no branch can skip a statement. False outside the functions dllint knows."""
        position = bisect_right(self.body.functions, index, key=lambda each: each.start)
        return position > 0 and self.body.functions[position - 1].always_reaches(index)

    def _walk(self) -> None:
        steps: dict[str, Callable[[int, Statement], None]] = {
            OPEN: self._open,
            CLOSE: self._close,
            "llvm.mlir.constant": self._constant,
            "arith.constant": self._constant,
            "llvm.alloca": self._alloca,
            "memref.alloca": self._alloca,
            "llvm.mlir.addressof": self._address,
            "memref.get_global": self._address,
            "llvm.getelementptr": self._gep,
            "llvm.ptrtoint": self._inspect,
            "llvm.call": self._call,
            "func.call": self._call,
            **dict.fromkeys(FUNCTIONS, self._function),
            **dict.fromkeys(_CASTS, self._cast),
            **dict.fromkeys(ACCESSES, self._access),
            **dict.fromkeys(MEMREF_ACCESSES, self._memref_access),
            **dict.fromkeys(INTRINSICS, self._intrinsic),
        }
        self._upcoming = iter(self.body.functions)
        for index, statement in enumerate(self.body.listing.statements):
            if step := steps.get(statement.name):
                step(index, statement)

    # Names go out of scope with their region.

    def _open(self, index: int, statement: Statement) -> None:
        self._outer.append((len(self._pointers), len(self._constants)))

    def _close(self, index: int, statement: Statement) -> None:
        pointers, constants = self._outer.pop() if self._outer else (0, 0)
        while len(self._pointers) > pointers:
            self._pointers.popitem()
        while len(self._constants) > constants:
            self._constants.popitem()

    def _function(self, index: int, statement: Statement) -> None:
        function = next(self._upcoming)
        self._constants.clear()
        self._pointers.clear()
        for position, name in enumerate(function.parameters):
            self._pointers[name] = Object(_UNKNOWN, index, position), 0

    # Objects, and pointers into them.

    def _constant(self, index: int, statement: Statement) -> None:
        if statement.results:
            self._constants[statement.results[0]] = index

    def _number(self, name: bytes) -> int | None:
        index = self._constants.get(name)
        if index is None:
            return None
        key = (self.body.listing.statements[index].signature,)
        if key not in self._answers:
            self._answers[key] = self.op(index).integer("value")
        number: int | None = self._answers[key]
        return number

    def _alloca(self, index: int, statement: Statement) -> None:
        count = self._number(statement.operands[0]) if statement.operands else None
        key = (statement.signature, count)
        if key not in self._answers:
            op = self.op(index)
            is_memref = statement.name == "memref.alloca"
            self._answers[key] = (
                memory_ops.memref_slot(op, self.sizes)
                if is_memref
                else memory_ops.slot(op, count, self.sizes)
            )
        if statement.results:
            self._pointers[statement.results[0]] = Object(self._answers[key], index), 0

    def _address(self, index: int, statement: Statement) -> None:
        key = ("global", statement.symbol)
        if key not in self._answers:
            defined_at = self._globals.get(statement.symbol)
            storage = defined_at is not None and memory_ops.global_storage(
                self.op(defined_at), self.sizes
            )
            self._answers[key] = (Object(storage, defined_at or 0), 0) if storage else None
        if statement.results and self._answers[key]:
            self._pointers[statement.results[0]] = self._answers[key]

    def _gep(self, index: int, statement: Statement) -> None:
        operands = statement.operands
        if not (operands and operands[0] in self._pointers and statement.results):
            return
        dynamic = [self._number(name) for name in operands[1:]]
        if None in dynamic:
            return
        key = (statement.signature, *dynamic)
        if key not in self._answers:
            numbers = iter(dynamic)
            indices = [
                next(numbers, None) if each is None else each
                for each in statement.signature.indices
            ]
            known = [each for each in indices if each is not None]
            is_whole = bool(known) and len(known) == len(indices)
            self._answers[key] = (
                memory_ops.gep_offset(self.op(index), known, self.sizes) if is_whole else None
            )
        object_, offset = self._pointers[operands[0]]
        step = self._answers[key]
        if step is not None and abs(offset + step) < _LARGEST_OFFSET:
            self._pointers[statement.results[0]] = object_, offset + step

    def _cast(self, index: int, statement: Statement) -> None:
        if statement.results and statement.operands and statement.operands[0] in self._pointers:
            self._pointers[statement.results[0]] = self._pointers[statement.operands[0]]

    def _inspect(self, index: int, statement: Statement) -> None:
        if pointer := self._pointer(statement.operands, 0):
            self.inspected.add(pointer[0])

    def _pointer(self, operands: Sequence[bytes], position: int) -> tuple[Object, int] | None:
        return self._pointers.get(operands[position]) if position < len(operands) else None

    # Accesses.

    def _record(self, access: Access) -> None:
        if access.object.parameter is None:
            self.accesses.append(access)
        else:
            self._by_parameter.setdefault(access.object, []).append(access)

    def _access(self, index: int, statement: Statement) -> None:
        if pointer := self._pointer(statement.operands, ACCESSES[statement.name][0]):
            claim = self._answers.get(key := (statement.signature,))
            if claim is None:
                claim = self._answers[key] = memory_ops.claim(self.op(index), self.sizes)
            self._record(Access(*pointer, claim, index))

    def _memref_access(self, index: int, statement: Statement) -> None:
        position = MEMREF_ACCESSES[statement.name]
        pointer = self._pointer(statement.operands, position)
        indices = [self._number(name) for name in statement.operands[position + 1 :]]
        if pointer and pointer[0].parameter is None and None not in indices:
            found = memory_ops.memref_claim(self.op(index), self.sizes)
            if found and len(found[1]) == len(indices):
                offset = sum(stride * (n or 0) for stride, n in zip(found[1], indices, strict=True))
                self._record(Access(pointer[0], offset, found[0], index))

    def _intrinsic(self, index: int, statement: Statement) -> None:
        length = self._number(statement.operands[2]) if len(statement.operands) > 2 else None
        for position in INTRINSICS[statement.name] if length is None or length > 0 else ():
            if pointer := self._pointer(statement.operands, position):
                alignment = self.op(index).integer("llvm.align", position)
                claim = Claim(statement.name.rpartition(".")[2], None, length, alignment)
                self._record(Access(*pointer, claim, index))

    def _call(self, index: int, statement: Statement) -> None:
        if statement.symbol is None:
            return
        for position, name in enumerate(statement.operands):
            pointer = self._pointers.get(name)
            if pointer and pointer[0].parameter is None:
                self._calls.append((index, position, *pointer))
        if statement.results and len(statement.operands) == ALLOCATORS.get(statement.symbol):
            factors = [self._number(name) or 0 for name in statement.operands]
            if min(factors) > 0:
                storage = Storage(None, prod(factors), None)
                self._pointers[statement.results[0]] = Object(storage, index), 0

    # One level into a function.

    def _through_call(
        self, at: int, position: int, object_: Object, offset: int
    ) -> Iterator[Access]:
        call = self.op(at)
        callee = self._functions.get(call.symbol)
        if alignment := call.integer("llvm.align", position):
            yield Access(object_, offset, Claim("argument", None, None, alignment), at)
        if callee is None:
            return
        if alignment := callee.op.integer("llvm.align", position):
            yield Access(
                object_, offset, Claim("parameter", None, None, alignment), at, callee.start
            )
        for inner in self._demands(callee, position):
            yield Access(object_, offset + inner.offset, inner.claim, at, inner.at)

    def _demands(self, callee: Function, position: int) -> list[Access]:
        """The callee's unguarded accesses to a parameter, less those that others imply."""
        parameter = Object(_UNKNOWN, callee.start, position)
        if ("demands", parameter) not in self._answers:
            is_copy = callee.op.attribute("llvm.byval", position) is not None
            found = (
                []
                if is_copy or is_replaceable(callee.op)
                else self._by_parameter.get(parameter, [])
            )
            certain = [each for each in found if callee.always_reaches(each.at)]
            by_alignment = {
                (each.claim.alignment, each.offset % (each.claim.alignment or 1)): each
                for each in reversed(certain)
            }
            sized = sorted(
                (each for each in certain if each.claim.size),
                key=lambda each: each.offset + (each.claim.size or 0),
            )
            self._answers["demands", parameter] = [*by_alignment.values(), *sized[:1], *sized[-1:]]
        demands: list[Access] = self._answers["demands", parameter]
        return demands

    # Symbols. One that nested modules define twice could be either, so it is left alone.

    @cached_property
    def _globals(self) -> dict[bytes | None, int]:
        statements = self.body.listing.statements
        defined = [
            (each.symbol, index) for index, each in enumerate(statements) if each.name in GLOBALS
        ]
        counts = Counter(symbol for symbol, _ in defined)
        return {symbol: index for symbol, index in defined if symbol and counts[symbol] == 1}

    @cached_property
    def _functions(self) -> dict[bytes | None, Function]:
        counts = Counter(each.op.symbol for each in self.body.functions)
        return {each.op.symbol: each for each in self.body.functions if counts[each.op.symbol] == 1}
