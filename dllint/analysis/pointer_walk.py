"""One pass over a body, which follows pointers from their objects to their uses.

An object is an alloca, a global, a constant `malloc` or a parameter. A pointer is followed through
constant GEPs and casts. It is dropped at anything else: a phi, a select, a load, a dynamic index.
"""

from collections.abc import Callable
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

from dllint.analysis import memory_ops
from dllint.analysis.known_sizes import KnownSizes
from dllint.analysis.memory_ops import (
    ACCESSES,
    ALLOCATORS,
    INTRINSICS,
    MEMREF_ACCESSES,
    Claim,
    Storage,
)
from dllint.ir.body import Body
from dllint.ir.mlir.table import FUNCTIONS, GLOBALS
from dllint.ir.ops import CLOSE, OPEN, Form, by_symbol

_LARGEST_OFFSET = 2**31  # past it, a narrow pointer may wrap
_CASTS = ("llvm.bitcast", "llvm.addrspacecast")
_UNKNOWN = Storage(None, None, None)


class Pointer(NamedTuple):
    storage: Storage
    offset: int
    made_at: int  # the position in the listing of the op that makes the object
    parameter: int | None = None  # which, if the object is whatever a caller passes


# A pointer, what is claimed of it, and the position of the op that claims it.
Use = tuple[Pointer, Claim, int]
# Takes an op's position, its form, and where the names of its line start.
_Step = Callable[[int, Form, int], None]


class PointerWalk:
    def __init__(self, body: Body, sizes: KnownSizes) -> None:
        self._body, self._sizes, self._op = body, sizes, body.listing.op
        self._names = body.listing.names
        self.uses: list[Use] = []
        self.arguments: list[tuple[Pointer, int, int]] = []  # with its number, and the call
        self.inspected: set[int] = set()  # the objects whose address is looked at as a number
        self._pointers: dict[bytes, Pointer] = {}
        self._constants: dict[bytes, int] = {}  # the position of each one's op
        self._outer: list[tuple[int, int]] = []  # how many of the two there were as a region opened
        self._answers: dict[object, Any] = {}  # by form, since ops repeat themselves
        self._functions = iter(body.functions)
        self._walk()

    def _walk(self) -> None:
        # Each op's step, and the operand that must be a known pointer for the op to matter.
        steps: dict[str, tuple[_Step, int | None]] = {
            OPEN: (self._open, None),
            CLOSE: (self._close, None),
            "llvm.getelementptr": (self._gep, 0),
            "llvm.ptrtoint": (self._inspect, 0),
            **dict.fromkeys(FUNCTIONS, (self._function, None)),
            **dict.fromkeys(("llvm.mlir.constant", "arith.constant"), (self._constant, None)),
            **dict.fromkeys(("llvm.alloca", "memref.alloca"), (self._alloca, None)),
            **dict.fromkeys(("llvm.mlir.addressof", "memref.get_global"), (self._address, None)),
            **dict.fromkeys(("llvm.call", "func.call"), (self._call, None)),
            **dict.fromkeys(_CASTS, (self._cast, 0)),
            **dict.fromkeys(INTRINSICS, (self._intrinsic, None)),
            **{name: (self._access, address) for name, (address, _) in ACCESSES.items()},
            **{name: (self._memref_access, address) for name, address in MEMREF_ACCESSES.items()},
        }
        listing, plans = self._body.listing, dict[Form, tuple[_Step, int | None]]()
        for form in listing.distinct_forms:
            step, operand = steps.get(form.name, (None, None))
            if step and (operand is None or operand < len(form.operands)):
                plans[form] = step, None if operand is None else form.operands[operand]
        names, pointers = self._names, self._pointers
        for at, (form, first) in enumerate(zip(listing.forms, listing.first_names, strict=True)):
            if form in plans:
                step, place = plans[form]
                if place is None or names[first + place] in pointers:
                    step(at, form, first)

    def _pointer(self, form: Form, first: int, operand: int) -> Pointer | None:
        is_there = operand < len(form.operands)
        return self._pointers.get(self._names[first + form.operands[operand]]) if is_there else None

    def _number(self, first: int, place: int) -> int | None:
        at = self._constants.get(self._names[first + place])
        if at is None:
            return None
        form = self._body.listing.forms[at]
        if form not in self._answers:
            self._answers[form] = self._op(at).integer("value")
        number: int | None = self._answers[form]
        return number

    def _define(self, form: Form, first: int, pointer: Pointer) -> None:
        if form.results:
            self._pointers[self._names[first + form.results[0]]] = pointer

    # Names go out of scope with their region.

    def _open(self, at: int, form: Form, first: int) -> None:
        self._outer.append((len(self._pointers), len(self._constants)))

    def _close(self, at: int, form: Form, first: int) -> None:
        pointers, constants = self._outer.pop() if self._outer else (0, 0)
        for _ in range(len(self._pointers) - pointers):
            self._pointers.popitem()
        for _ in range(len(self._constants) - constants):
            self._constants.popitem()

    def _function(self, at: int, form: Form, first: int) -> None:
        self._constants.clear()
        self._pointers.clear()
        function = next(self._functions)
        for number, name in enumerate(function.parameters if form.symbol in self._called else ()):
            self._pointers[name] = Pointer(_UNKNOWN, 0, at, number)

    # Objects, and pointers into them.

    def _constant(self, at: int, form: Form, first: int) -> None:
        if form.results:
            self._constants[self._names[first + form.results[0]]] = at

    def _alloca(self, at: int, form: Form, first: int) -> None:
        names, count = self._names, None
        if form.operands and names[first + form.operands[0]] in self._constants:
            count = self._number(first, form.operands[0])
        storage = self._answers.get((form, count))
        if storage is None:
            storage = self._answers[form, count] = memory_ops.slot(self._op(at), count, self._sizes)
        if form.results:
            self._pointers[names[first + form.results[0]]] = Pointer(storage, 0, at)

    def _address(self, at: int, form: Form, first: int) -> None:
        if form.symbol not in self._answers:
            self._answers[form.symbol] = self._global(form.symbol)
        if pointer := self._answers[form.symbol]:
            self._define(form, first, pointer)

    def _global(self, symbol: bytes | None) -> Pointer | None:
        at = self._globals.get(symbol)
        storage = None if at is None else memory_ops.global_storage(self._op(at), self._sizes)
        return Pointer(storage, 0, at or 0) if storage else None

    def _gep(self, at: int, form: Form, first: int) -> None:
        base, *places = form.operands
        dynamic = [self._number(first, place) for place in places]
        key = (form, *dynamic)
        if key not in self._answers:
            self._answers[key] = memory_ops.gep_offset(self._op(at), dynamic, self._sizes)
        storage, offset, made_at, parameter = self._pointers[self._names[first + base]]
        step = self._answers[key]
        if step is not None and abs(offset + step) < _LARGEST_OFFSET:
            self._define(form, first, Pointer(storage, offset + step, made_at, parameter))

    def _cast(self, at: int, form: Form, first: int) -> None:
        self._define(form, first, self._pointers[self._names[first + form.operands[0]]])

    def _inspect(self, at: int, form: Form, first: int) -> None:
        self.inspected.add(self._pointers[self._names[first + form.operands[0]]].made_at)

    # Uses.

    def _access(self, at: int, form: Form, first: int) -> None:
        known = self._answers.get(form)
        if known is None:
            place = form.operands[ACCESSES[form.name][0]]
            known = self._answers[form] = place, memory_ops.claim(self._op(at), self._sizes)
        self.uses.append((self._pointers[self._names[first + known[0]]], known[1], at))

    def _memref_access(self, at: int, form: Form, first: int) -> None:
        address = MEMREF_ACCESSES[form.name]
        pointer = self._pointer(form, first, address)
        indices = [self._number(first, place) for place in form.operands[address + 1 :]]
        if pointer and pointer.parameter is None and None not in indices:
            found = memory_ops.memref_claim(self._op(at), self._sizes)
            if found and len(found[1]) == len(indices):
                offset = sum(stride * (n or 0) for stride, n in zip(found[1], indices, strict=True))
                self.uses.append((pointer._replace(offset=offset), found[0], at))

    def _intrinsic(self, at: int, form: Form, first: int) -> None:
        length = self._number(first, form.operands[2]) if len(form.operands) > 2 else None
        for address in INTRINSICS[form.name] if length is None or length > 0 else ():
            if pointer := self._pointer(form, first, address):
                alignment = self._op(at).integer("llvm.align", address)
                claim = Claim(form.name.rpartition(".")[2], None, length, alignment)
                self.uses.append((pointer, claim, at))

    def _call(self, at: int, form: Form, first: int) -> None:
        if form.symbol is None:
            return
        for number, place in enumerate(form.operands):
            pointer = self._pointers.get(self._names[first + place])
            if pointer and pointer.parameter is None:
                self.arguments.append((pointer, number, at))
        if len(form.operands) == ALLOCATORS.get(form.symbol):
            factors = [self._number(first, place) or 0 for place in form.operands]
            if min(factors) > 0:
                self._define(form, first, Pointer(Storage(None, prod(factors), None), 0, at))

    # Symbols.

    @cached_property
    def _called(self) -> set[bytes | None]:
        return {
            form.symbol for form in self._body.listing.distinct_forms if form.name.endswith(".call")
        }

    @cached_property
    def _globals(self) -> dict[bytes | None, int]:
        listing = self._body.listing
        return by_symbol([(listing.forms[at].symbol, at) for at in listing.positions_of(GLOBALS)])
