"""Reduces each module of a document to its summary."""

from collections.abc import Hashable, Iterator

from dllint.base.errors import DllintError
from dllint.base.source import Span
from dllint.ir.functions import Function
from dllint.ir.names import CALLS, GLOBALS
from dllint.ir.ops import Op
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.known_sizes import KnownSizes
from dllint.memory import memory_ops
from dllint.memory.accesses import Access, Address, Argument, Object, Site
from dllint.memory.fields import flatten
from dllint.memory.link.lowering import C_INTERFACE, Lowering, has_c_interface
from dllint.memory.link.summary import (
    Call,
    Definition,
    Global,
    Module,
    Parameter,
    Passed,
    Struct,
    Use,
)
from dllint.memory.memory_ops import UNKNOWN, Storage
from dllint.memory.parameters import ParameterViews
from dllint.memory.pointers import Memory, memories, object_at
from dllint.memory.prototypes import Prototype, prototype
from dllint.syntax import values as v
from dllint.syntax.printing import show

_FUNCTIONS = ("llvm.func", "func.func")
# Each module that uses such a definition has a copy of its own.
_COPIED = ("linkonce", "linkonce_odr", "available_externally")


def summarise(document: Document, path: str) -> Iterator[Module]:
    """A nested module with a layout of its own is compiled apart, for a device."""
    if document.is_cut_short:
        raise DllintError(
            "it is cut short, so it cannot be linked; write it again with its compiler"
        )
    for analysis in analyses(document):
        scope = analysis.scope
        if scope.is_host and (analysis.states_layout or scope.body.first(*_FUNCTIONS, *GLOBALS)):
            yield _Summariser(analysis, path).module()


class _Summariser:
    def __init__(self, analysis: ScopeAnalysis, path: str) -> None:
        self.analysis, self.path, self.body = analysis, path, analysis.scope.body
        found = (each for each in memories(analysis.document) if each.body is self.body)
        self.memory = next(found, None) or Memory(analysis, KnownSizes(analysis))
        self.sizes = self.memory.sizes
        self._objects: dict[Op, tuple[Object, Struct | None]] = {}

    def module(self) -> Module:
        analysis, functions, declared = self.analysis, dict[str, Definition](), dict[str, Op]()
        for function in self.body.functions():
            op = function.op
            if op.name not in _FUNCTIONS or op.linkage in _COPIED:
                continue
            if not op.has_body:
                declared[op.symbol or ""] = op
            elif not op.is_local:
                functions.update(self._definitions(function))
        for alias in self.body.ops("llvm.mlir.alias"):  # as C++ defines its constructors
            aliasee = next(iter(alias.operands), None)
            if isinstance(aliasee, Op) and aliasee.symbol in functions and not alias.is_local:
                functions[alias.symbol or ""] = functions[aliasee.symbol or ""]._replace(
                    is_weak=alias.is_replaceable
                )
        mention, target = analysis.targets[0] if len(analysis.targets) == 1 else (None, None)
        return Module(
            self._site(self._layout_span()),
            analysis.when_linked,
            analysis.states_layout and not analysis.has_string,
            mention.triple if mention else "",
            target.architecture if target else None,
            bool(analysis.targets) and not analysis.against_target,
            functions,
            self._calls(declared),
            *self._globals(),
        )

    def _site(self, span: Span) -> Site:
        return Site(self.path, self.analysis.document.source.to_file(span))

    def _at(self, op: Op) -> Site:
        return self._site(op.head)

    def _layout_span(self) -> Span:
        scope = self.analysis.scope
        if scope.string or scope.spec_attributes:
            return scope.string.span if scope.string else scope.spec_attributes[0].name_span
        first = None if scope.name_span.end else self.body.first(*_FUNCTIONS, *GLOBALS)
        return first.span if first else scope.name_span

    # Functions.

    def _definitions(self, function: Function) -> Iterator[tuple[str, Definition]]:
        op = function.op
        site, symbol = self._at(op), op.symbol or ""
        lowering = self._lowering(op)
        if lowering is None:
            prototypes = _known(prototype(op.operand_types, op.result_types, self.sizes, [op]))
        else:
            prototypes = _known(*lowering.prototypes())
        parameters = {} if lowering and lowering.has_memrefs else self._parameters(function)
        yield symbol, Definition(site, prototypes, parameters, op.is_replaceable)
        if lowering and has_c_interface(op):
            parameters = {
                number: Parameter((Struct(flat, site, flat.fields[-1].end, in_c),))
                for number, (flat, in_c) in lowering.c_structs().items()
            }
            yield C_INTERFACE + symbol, Definition(site, _known(lowering.c_prototype()), parameters)

    def _lowering(self, op: Op) -> Lowering | None:
        return Lowering(op, self.analysis.scope, self.sizes) if op.name == "func.func" else None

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
                    Struct(view.struct, self._at(view.op), view.used, "", view.is_read)
                    for view in walk.views(number)
                ),
                tuple(map(self._use, demands.get(number, ()))),
                tuple(map(self._use, walk.field_loads(number))),
            )
            for number in {*demands, *walk.by_parameter}
            if number is not None
        }

    def _use(self, access: Access) -> Use:
        return Use(access.address.offset, access.claim._replace(type=None), self._at(access.op))

    # Calls.

    def _calls(self, declared: dict[str, Op]) -> list[Call]:
        """Return the calls of declared functions, with one record for those that pass the same."""
        calls: dict[Hashable, Call] = {}
        key_of_form: dict[Hashable, Hashable] = {}
        for op in self.body.walk(CALLS, {}, symbols=declared) if declared else ():
            if op.name not in CALLS or op.symbol not in declared:
                continue
            if op.form not in key_of_form:
                call = self._call(op, declared[op.symbol])
                key_of_form[op.form] = call.symbol, call.prototypes
                calls.setdefault(key_of_form[op.form], call)
            key = key_of_form[op.form]
            if op.result and not calls[key].uses_result and self._is_used(op):
                calls[key] = calls[key]._replace(site=self._at(op), uses_result=True)
        seen = set()
        for argument in self.memory.arguments:
            address, number, op = argument
            passed = key_of_form.get(op.form), number, address.storage, address.offset
            if passed[0] and passed not in seen and not _is_text(address):
                found = self._passed(argument)
                if not found.is_guarded or (*passed, "guarded") not in seen:
                    calls[passed[0]].arguments.append(found)
                seen.add((*passed, "guarded") if found.is_guarded else passed)
        return list(calls.values())

    def _call(self, op: Op, callee: Op) -> Call:
        site, symbol = self._at(op), callee.symbol or ""
        uses_result, lowering = self._is_used(op), self._lowering(callee)
        if lowering and has_c_interface(callee):  # Its wrapper puts each descriptor in an alloca.
            arguments = [
                Passed(
                    number, site, Object("it", site, UNKNOWN), 0, Struct(flat, site, 0, in_c), False
                )
                for number, (flat, in_c) in lowering.c_structs().items()
            ]
            prototypes = _known(lowering.c_prototype())
            return Call(C_INTERFACE + symbol, site, prototypes, uses_result, arguments)
        if lowering:
            return Call(symbol, site, _known(*lowering.prototypes()), uses_result, [])
        types = op.operand_types
        if callee.named_count is not None:  # as C's `int f();` is too
            types = types[: len(callee.operand_types)]
        found = prototype(types, op.result_types, self.sizes, [op, callee])
        is_open = found and found.is_variadic and not types
        return Call(symbol, site, () if is_open else _known(found), uses_result, [])

    def _is_used(self, call: Op) -> bool:
        """Return whether any op uses the result of a call."""
        function = self.body.function_of(call)
        return bool(function and call.result and any(function.users(call.result, call)))

    def _passed(self, argument: Argument) -> Passed:
        address, number, call = argument
        storage, offset, maker, _ = address
        if maker not in self._objects:
            site, is_global = self._at(maker), maker.name in GLOBALS
            flat = flatten(storage.type, self.sizes, is_global=is_global) if storage.size else None
            self._objects[maker] = object_at(address, site), flat and Struct(flat, site)
        whole, struct = self._objects[maker]
        struct = struct if 0 <= offset < (storage.size or 0) else None
        is_guarded = not self.memory.is_unguarded(call)
        return Passed(number, self._at(call), whole, offset, struct, is_guarded)

    # Globals.

    def _globals(self) -> tuple[dict[str, Global | None], dict[str, tuple[Global, list[Use]]]]:
        """Return the globals that the module defines, and those that it declares."""
        defined: dict[str, Global | None] = {}
        declared: dict[str, tuple[Global, list[Use]]] = {}
        accesses = self.memory.declared_accesses()
        for op in self.body.globals():
            if op.is_local:
                continue
            type_ = op.attribute("global_type" if op.name == "llvm.mlir.global" else "type")
            storage = memory_ops.global_storage(op, self.sizes)
            size = storage.size if storage and op.has_body else self.sizes.of(type_).stride
            whole = Object(op.label, self._at(op), Storage(None, size, op.integer("alignment")))
            text = show(type_ or v.UNREADABLE, 200)  # It is whole, since the help is to be copied.
            found = Global(whole, op.integer("addr_space") or 0, text)
            if op.has_body:
                defined[op.symbol or ""] = found if storage else None
            else:
                declared[op.symbol or ""] = found, [*map(self._use, accesses.get(op, ()))]
        return defined, declared


def _is_text(address: Address) -> bool:
    """Return whether an object is a string literal, as most of those that real code passes are."""
    type_, maker = address.storage.element, address.maker
    is_bytes = isinstance(type_, v.ArrayType) and type_.element is v.I8
    return is_bytes and maker.name in GLOBALS and maker.has_attribute("constant")


def _known(*prototypes: Prototype | None) -> tuple[Prototype, ...]:
    """None at all if one is unknown, since that may be the one that fits."""
    return tuple(filter(None, prototypes)) if all(prototypes) else ()
