"""Reduces each module of a document to its summary."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from dllint.base.source import Span
from dllint.ir.functions import Function, is_local, is_replaceable
from dllint.ir.mlir.table import CALLS, GLOBALS
from dllint.ir.ops import Op
from dllint.ir.templates import filled
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.known_sizes import KnownSizes
from dllint.memory import memory_ops
from dllint.memory.accesses import Access, Address, Object, Site
from dllint.memory.fields import flatten
from dllint.memory.link.lowering import C_INTERFACE, Lowering, has_c_interface
from dllint.memory.link.summary import (
    Argument,
    Call,
    Definition,
    Module,
    Parameter,
    Struct,
    Use,
)
from dllint.memory.memory_ops import Claim, Storage
from dllint.memory.parameters import ParameterWalk
from dllint.memory.pointers import Memory, demands_of, memories
from dllint.memory.prototypes import Prototype, prototype
from dllint.syntax import values as v
from dllint.syntax.printing import show

_FUNCTIONS = ("llvm.func", "func.func")
_UNKNOWN = Storage()
# Each module that uses such a definition has a copy of its own.
_COPIED = (b"linkonce", b"available_externally")


def summarise(document: Document, path: str) -> Iterator[Module]:
    """A nested module with a layout of its own is compiled apart, for a device."""
    for analysis in analyses(document):
        scope = analysis.scope
        if scope.is_host and (analysis.states_layout or scope.body.first(*_FUNCTIONS, *GLOBALS)):
            yield _Summariser(analysis, path).module()


class _Summariser:
    def __init__(self, analysis: ScopeAnalysis, path: str) -> None:
        self.analysis, self.path, self.body = analysis, path, analysis.scope.body
        found = (each for each in memories(analysis.document) if each.body is self.body)
        self.memory: Memory | None = next(found, None)
        self.sizes = self.memory.sizes if self.memory else KnownSizes(analysis)
        self._mentions: dict[Function, Counter[bytes]] = {}
        self._objects: dict[int, tuple[Object, Struct | None]] = {}

    def module(self) -> Module:
        analysis, functions, declared = self.analysis, dict[str, Definition](), dict[bytes, Op]()
        listing = self.body.listing
        for position in listing.positions_of(_FUNCTIONS):
            if any(word in listing.outlines[position].text for word in _COPIED):
                continue
            op = Op(listing, position)
            if op.is_read and not op.has_body:
                declared[filled(op.signature.symbol or b"", op.names)] = op
            elif op.is_read and not is_local(op) and "llvm.linkage" not in op.signature.attributes:
                functions.update(self._definitions(op))
        for alias in self.body.ops("llvm.mlir.alias"):  # as C++ defines its constructors
            aliasee = next(iter(alias.operands), None)
            if isinstance(aliasee, Op) and aliasee.symbol in functions and not is_local(alias):
                functions[alias.symbol or ""] = functions[aliasee.symbol or ""]._replace(
                    is_weak=is_replaceable(alias)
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

    def _at(self, position: int) -> Site:
        return self._site(self.body.listing.head(position))

    def _layout_span(self) -> Span:
        scope = self.analysis.scope
        if scope.string or scope.spec_attributes:
            return scope.string.span if scope.string else scope.spec_attributes[0].name_span
        first = None if scope.name_span.end else self.body.first(*_FUNCTIONS, *GLOBALS)
        return first.span if first else scope.name_span

    # Functions.

    def _definitions(self, op: Op) -> Iterator[tuple[str, Definition]]:
        site, symbol = self._at(op.position), op.symbol or ""
        lowering = self._lowering(op)
        if lowering is None:
            prototypes = _known(prototype(op.operand_types, op.result_types, self.sizes, [op]))
        else:
            prototypes = _known(*lowering.prototypes())
        parameters = {} if lowering and lowering.has_memrefs else self._parameters(op)
        yield symbol, Definition(site, prototypes, parameters, is_replaceable(op))
        if lowering and has_c_interface(op):
            parameters = {
                number: Parameter((Struct(flat, site, flat.fields[-1].end, in_c),))
                for number, (flat, in_c) in lowering.c_structs().items()
            }
            yield C_INTERFACE + symbol, Definition(site, _known(lowering.c_prototype()), parameters)

    def _lowering(self, op: Op) -> Lowering | None:
        return Lowering(op, self.analysis.scope, self.sizes) if op.name == "func.func" else None

    @cached_property
    def _walk(self) -> ParameterWalk:
        return ParameterWalk(self.body, self.sizes)

    def _parameters(self, op: Op) -> dict[int, Parameter]:
        function, walk = self.body.function_at(op.position), self._walk
        has_pointers = any(isinstance(each, v.PointerType) for each in op.operand_types)
        if not (function and has_pointers) or is_replaceable(op):
            return {}
        demands = demands_of(function, walk)
        return {
            number: Parameter(
                tuple(
                    Struct(each.struct, self._at(each.at), each.used, "", each.is_read)
                    for each in walk.views(number)
                ),
                tuple(self._use(each) for each in demands if each.address.parameter == number),
                tuple(map(self._use, walk.field_loads(number))),
            )
            for number in {each.address.parameter for each in (*demands, *walk.accesses)}
            if number is not None
        }

    def _use(self, access: Access) -> Use:
        address, (noun, _, *numbers) = Address(_UNKNOWN, access.address.offset, 0), access.claim
        return Use(Access(address, Claim._make([noun, None, *numbers]), 0), self._at(access.at))

    # Calls.

    def _calls(self, declared: dict[bytes, Op]) -> list[Call]:
        listing, calls, by_position = self.body.listing, dict[object, Call](), dict[int, object]()
        for position, _, names in listing.outlined(listing.positions_of(CALLS) if declared else ()):
            signature = None if declared.keys().isdisjoint(names) else listing.signature(position)
            symbol = filled(signature.symbol or b"", names) if signature else b""
            if not signature or symbol not in declared:
                continue
            key = by_position[position] = symbol, *signature.operand_types, *signature.result_types
            if key not in calls:
                calls[key] = self._call(Op(listing, position), declared[symbol])
            elif signature.results and not calls[key].uses_result and self._is_used(position):
                calls[key] = calls[key]._replace(site=self._at(position), uses_result=True)
        seen = set()
        for address, number, at in self.memory.arguments if self.memory else ():
            passed = by_position.get(at), number, address.storage, address.offset
            if at in by_position and passed not in seen and not self._is_text(address):
                argument = self._argument(address, number, at)
                if not argument.is_guarded or (*passed, "guarded") not in seen:
                    calls[by_position[at]].arguments.append(argument)
                seen.add((*passed, "guarded") if argument.is_guarded else passed)
        return list(calls.values())

    def _call(self, op: Op, callee: Op) -> Call:
        site, symbol = self._at(op.position), callee.symbol or ""
        uses_result, lowering = self._is_used(op.position), self._lowering(callee)
        if lowering and has_c_interface(callee):  # its wrapper puts each descriptor in an alloca
            arguments = [
                Argument(number, site, Object("it", site), 0, Struct(flat, site, 0, in_c), False)
                for number, (flat, in_c) in lowering.c_structs().items()
            ]
            prototypes = _known(lowering.c_prototype())
            return Call(C_INTERFACE + symbol, site, prototypes, uses_result, arguments)
        if lowering:
            return Call(symbol, site, _known(*lowering.prototypes()), uses_result, [])
        types = op.operand_types
        if "variadic" in callee.signature.attributes:  # as C's `int f();` is too
            types = types[: len(callee.operand_types)]
        found = prototype(types, op.result_types, self.sizes, [op, callee])
        is_open = found and found.is_variadic and not types
        return Call(symbol, site, () if is_open else _known(found), uses_result, [])

    def _is_used(self, position: int) -> bool:
        """The result of a call."""
        function = self.body.function_at(position)
        results = Op(self.body.listing, position).results
        if not results or not function:
            return False
        following = self.body.listing.outlined(range(position + 1, function.statements.stop)[:2])
        if any(results[0] in outline.values(names) for _, outline, names in following):
            return True
        if function not in self._mentions:
            self._mentions = {function: function.mentions()}
        return self._mentions[function][results[0]] > 1

    def _is_text(self, address: Address) -> bool:
        """Most of the objects that real code passes are string literals."""
        type_, template = address.storage.element, self.body.listing.outlines[address.made_at]
        is_bytes = isinstance(type_, v.ArrayType) and type_.element is v.I8
        return is_bytes and template.name in GLOBALS and b"constant" in template.tokens

    def _argument(self, address: Address, number: int, at: int) -> Argument:
        assert self.memory
        storage, offset, made_at, _ = address
        if made_at not in self._objects:
            site, is_global = (
                self._at(made_at),
                self.body.listing.outlines[made_at].name in GLOBALS,
            )
            flat = flatten(storage.type, self.sizes, is_global=is_global) if storage.size else None
            self._objects[made_at] = (
                self.memory.object_at(address, site),
                flat and Struct(flat, site),
            )
        whole, struct = self._objects[made_at]
        struct = struct if 0 <= offset < (storage.size or 0) else None
        return Argument(
            number, self._at(at), whole, offset, struct, not self.memory.is_unguarded(at)
        )

    # Globals.

    def _globals(self) -> tuple[dict[str, Object | None], dict[str, tuple[Object, list[Use]]]]:
        listing, defined = self.body.listing, dict[str, Object | None]()
        declared: dict[int, tuple[str, Object, list[Use]]] = {}
        for position in listing.positions_of(GLOBALS):
            if b"private" in listing.outlines[position].text:  # most are strings
                continue
            op = Op(listing, position)
            if not op.is_read or is_local(op):
                continue
            type_ = op.attribute("global_type" if op.name == "llvm.mlir.global" else "type")
            storage = memory_ops.global_storage(op, self.sizes)
            size = storage.size if storage and op.has_body else self.sizes.of(type_).stride
            numbers = size, op.integer("alignment"), op.integer("addr_space") or 0
            text = show(type_ or v.UNREADABLE, 200)  # whole, since the help has it to be copied
            found = Object(op.label, self._at(position), *numbers, text)
            if op.has_body:
                defined[op.symbol or ""] = found if storage else None
            else:
                declared[position] = op.symbol or "", found, []
        for access in self.memory.declared_accesses() if self.memory else ():
            if access.address.made_at in declared:
                declared[access.address.made_at][2].append(self._use(access))
        return defined, {symbol: (found, uses) for symbol, found, uses in declared.values()}


def _known(*prototypes: Prototype | None) -> tuple[Prototype, ...]:
    """None at all if one is unknown, since that may be the one that fits."""
    return tuple(filter(None, prototypes)) if all(prototypes) else ()
