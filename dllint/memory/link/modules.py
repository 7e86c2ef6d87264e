"""Reduces each module of a document to its summary."""

from collections.abc import Hashable, Iterator

from dllint.base.errors import DllintError
from dllint.ir.functions import Function
from dllint.ir.names import GLOBALS
from dllint.ir.ops import Op, ValueName
from dllint.layout.document import Document
from dllint.memory import memory_ops
from dllint.memory.accesses import Access, Address, Argument, Object
from dllint.memory.fields import flatten, flatten_any
from dllint.memory.link.code import ModuleCode, modules_in
from dllint.memory.link.fingerprints import fingerprints
from dllint.memory.link.kernels import Kernel, before_lowering, kernel
from dllint.memory.link.lowering import C_INTERFACE, has_c_interface, index_bits
from dllint.memory.link.summary import (
    Call,
    Definition,
    Global,
    HandedOn,
    Module,
    Parameter,
    Passed,
    Struct,
    Symbols,
    Use,
)
from dllint.memory.memory_ops import Storage
from dllint.memory.parameters import ParameterViews, struct_behind
from dllint.memory.pointers import object_at
from dllint.syntax import values as v
from dllint.syntax.printing import show

# Each module that uses such a definition has a copy of its own.
_COPIED = ("linkonce", "linkonce_odr", "available_externally")


def summarise(document: Document, path: str) -> Iterator[Module]:
    """Yield the summary of each module in a unit. Raises `DllintError` if that is cut short."""
    if document.is_cut_short:
        raise DllintError(
            "it is cut short, so it cannot be linked; write it again with its compiler"
        )
    return (_Summariser(code).module() for code in modules_in(document, path))


class _Summariser:
    """Builds the summary of one module."""

    def __init__(self, code: ModuleCode) -> None:
        self.code, self.body, self.memory = code, code.body, code.memory
        self.sizes = self.memory.sizes
        self._objects: dict[Op, tuple[Object, Struct | None]] = {}
        self._call_numbers = {
            op.form: number for number, (_, _, ops) in enumerate(code.external_calls) for op in ops
        }

    def module(self) -> Module:
        code, analysis, scope = self.code, self.code.analysis, self.code.analysis.scope
        mention, target = analysis.targets[0] if len(analysis.targets) == 1 else (None, None)
        sets_index = v.INDEX in scope.combination.entries and self.body.has("func.func")
        ops = [*(function.op for function in code.functions), *self.body.globals()]
        external = [op for op in ops if not op.is_local]
        shared = (op.symbol or "" for op in external if op.linkage not in _COPIED)
        return Module(
            code.site,
            analysis.when_linked,
            not (analysis.states_layout or analysis.awaits_layout or analysis.declared),
            analysis.states_layout and not analysis.has_string,
            target.current(analysis.release).layout if target else None,
            mention.triple if mention else "",
            mention.abi if mention else "",
            target.architecture if target else None,
            bool(analysis.targets) and not analysis.against_target,
            index_bits(scope) if sets_index else None,
            self._symbols([*external, *self.body.ops("llvm.mlir.alias")]),
            self._functions(),
            self._calls(),
            [code.at(span).span.start for span in self.body.indirect_calls()],
            *self._globals(),
            fingerprints(code, shared),
        )

    def _symbols(self, ops: list[Op]) -> Symbols:
        strong, weak, needed = set[str](), set[str](), set[str]()
        for op in ops:
            name, is_alias = self.code.linked_name(op.symbol), op.name == "llvm.mlir.alias"
            names = [name, *[C_INTERFACE + name] * has_c_interface(op)]
            if not (op.has_body or is_alias) or op.linkage == "available_externally":
                needed.update(names[-1:] if op.linkage != "extern_weak" else ())
            elif op.linkage == "external" and not (op.is_private or op.has_attribute("comdat")):
                # An alias follows its aliasee, which may well lie in a comdat.
                (weak if is_alias else strong).update(names)
            elif not op.is_local:
                weak.update(names)
        return Symbols(frozenset(strong), frozenset(weak), frozenset(needed))

    # Functions.

    def _functions(self) -> dict[str, Definition]:
        functions: dict[str, Definition] = {}
        for function in self.code.functions:
            op = function.op
            if op.has_body and not op.is_local and op.linkage not in _COPIED:
                functions.update(self._definitions(function))
        for alias in self.body.ops("llvm.mlir.alias"):  # as C++ defines its constructors
            aliasee = next(iter(alias.operands), None)
            name = self.code.linked_name(aliasee.symbol) if isinstance(aliasee, Op) else ""
            if name in functions and not alias.is_local:
                functions[self.code.linked_name(alias.symbol)] = functions[name]
        return functions

    def _definitions(self, function: Function) -> Iterator[tuple[str, Definition]]:
        code, op = self.code, function.op
        site, name, lowering = code.at(op), code.linked_name(op.symbol), code.lowering(op)
        parameters = {} if lowering and lowering.has_memrefs else self._parameters(function)
        interface = None if lowering else self._lowered_kernel(op, function.parameters, function)
        is_foreign = bool(lowering and (lowering.has_memrefs or len(op.result_types) > 1))
        own = Definition(op.symbol or "", site, code.prototypes(op), parameters, interface)
        yield name, own._replace(lacks_c_interface=is_foreign and not has_c_interface(op))
        if has_c_interface(op):
            wrapper = Definition("", site, code.c_prototypes(op), {}, self._kernel(op))
            yield C_INTERFACE + name, wrapper

    def _kernel(self, function: Op) -> Kernel | None:
        """Return the C interface that lowering will give a function."""
        lowering = self.code.lowering(function)
        if not (lowering and has_c_interface(function)):
            return None
        symbol = C_INTERFACE + (function.symbol or "")
        return kernel(symbol, *lowering.c_interface(), lowering.index_bits, self.sizes)

    def _lowered_kernel(
        self,
        op: Op,
        values: "list[ValueName] | list[ValueName | Op | None]",
        holder: Function | None,
    ) -> Kernel | None:
        """Return the C interface that a function defines or a call uses, if MLIR wrote the code.

        That code loads and stores each descriptor as one struct without a name, unlike C's.
        """
        if not (holder and (op.symbol or "").startswith(C_INTERFACE)):
            return None
        pointees, widths = {}, [0]
        for number, value in enumerate(values):
            struct = struct_behind(value, holder, self.body) if isinstance(value, bytes) else None
            type_, bits = before_lowering(struct or v.UNREADABLE)
            if bits or (number == 0 and isinstance(type_, v.TupleType)):
                pointees[number] = type_
                widths.append(bits)
        types = op.operand_types, op.result_types
        return (
            kernel(op.symbol or "", *types, pointees, max(widths), self.sizes) if pointees else None
        )

    def _parameters(self, function: Function) -> dict[int, Parameter]:
        """Return what a function does with each pointer that it takes."""
        has_pointers = any(isinstance(type_, v.PointerType) for type_ in function.op.operand_types)
        if not has_pointers or function.op.is_replaceable:
            return {}
        demands = self.memory.callees.demands_of(function)
        walk = ParameterViews(self.memory.sized, function)
        return {
            number: Parameter(
                tuple(
                    Struct(view.struct, self.code.at(view.op), view.used)
                    for view in walk.views(number)
                ),
                tuple(map(self._use, demand.accesses)),
                tuple(map(self._use, walk.field_loads(number))),
                tuple(
                    HandedOn(self._call_numbers[call.form], at, address.offset)
                    for address, at, call in demand.handed_on
                    if call.form in self._call_numbers
                ),
            )
            for number, demand in demands.items()
        }

    def _use(self, access: Access) -> Use:
        site = self.code.at(access.in_callee or access.op)
        return Use(access.offset, access.claim._replace(type=None), site)

    # Calls.

    def _calls(self) -> list[Call]:
        """Return the calls of declared functions, with one record for those that pass the same."""
        calls = [
            Call(
                symbol, self.code.at(ops[0]), prototypes, [], len(ops), self._called_kernel(ops[0])
            )
            for symbol, prototypes, ops in self.code.external_calls
        ]
        seen: set[Hashable] = set()
        for first in self.memory.arguments if calls else ():
            for last in () if _is_text(first.address) else self.memory.callees.leaving(first):
                number, address = self._call_numbers.get(last.call.form), last.address
                key = number, last.number, address.storage, address.offset
                if number is None or key in seen:
                    continue
                passed = self._passed(first, last)
                if (*key, passed.is_guarded) not in seen:
                    calls[number].arguments.append(passed)
                seen.add((*key, True) if passed.is_guarded else key)
        return calls

    def _called_kernel(self, call: Op) -> Kernel | None:
        callee = self.body.function(call.symbol or "")
        if callee and callee.op.name == "func.func":
            return self._kernel(callee.op)
        return self._lowered_kernel(call, call.operands, self.body.function_of(call))

    def _passed(self, first: Argument, last: Argument) -> Passed:
        """Return the record of an address that one call passes, and that `last` hands out."""
        storage, offset, maker, _ = last.address
        if maker not in self._objects:
            site, is_global = self.code.at(maker), maker.name in GLOBALS
            flat = flatten(storage.type, self.sizes, is_global=is_global) if storage.size else None
            self._objects[maker] = object_at(last.address, site), flat and Struct(flat, site)
        whole, struct = self._objects[maker]
        struct = struct if 0 <= offset < (storage.size or 0) else None
        is_guarded = not self.memory.is_unguarded(first.call)
        through = "" if last is first else first.call.label
        return Passed(
            last.number, self.code.at(first.call), whole, offset, struct, is_guarded, through
        )

    # Globals.

    def _globals(self) -> tuple[dict[str, Global | None], dict[str, tuple[Global, list[Use]]]]:
        """Return the globals that the module defines, and those that it declares."""
        defined: dict[str, Global | None] = {}
        declared: dict[str, tuple[Global, list[Use]]] = {}
        accesses = self.memory.declared_accesses()
        for op in self.body.globals():
            if op.is_local:
                continue
            name, is_common = self.code.linked_name(op.symbol), op.linkage == "common"
            storage = memory_ops.global_storage(op, self.sizes)
            if not op.has_body:
                declared[name] = self._global(op, None), [*map(self._use, accesses.get(op, ()))]
            else:
                defined[name] = self._global(op, storage) if storage or is_common else None
        return defined, declared

    def _global(self, op: Op, storage: Storage | None) -> Global:
        type_ = op.attribute("global_type" if op.name == "llvm.mlir.global" else "type")
        text = show(type_ or v.UNREADABLE, 200)  # It is whole, since the help is to be copied.
        type_ = memory_ops.as_array(type_) or type_
        size = storage.size if storage else self.sizes.of(type_).stride
        whole = Object(op.label, self.code.at(op), Storage(None, size, op.integer("alignment")))
        if isinstance(type_, v.ArrayType) and not type_.length:  # It has at least one element.
            type_ = v.ArrayType(1, type_.element)
        flat = flatten_any(type_, self.sizes, is_global=True) if type_ else None
        return Global(whole, op.integer("addr_space") or 0, text, flat, op.linkage == "common")


def _is_text(address: Address) -> bool:
    """Return whether an object is a string literal, as most of those that real code passes are."""
    type_, maker = address.storage.element, address.maker
    is_bytes = isinstance(type_, v.ArrayType) and type_.element is v.I8
    return is_bytes and maker.name in GLOBALS and maker.has_attribute("constant")
