"""One module with its code, as linking reads it: first for its summary, and again for details."""

from collections.abc import Hashable, Iterator
from functools import cached_property

from dllint.base.source import Span
from dllint.facts.llvm.layout import Key, Kind
from dllint.ir.functions import Function
from dllint.ir.names import CALLS, GLOBALS
from dllint.ir.ops import Op
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.known_sizes import KnownSizes
from dllint.memory.accesses import Site
from dllint.memory.calls.prototypes import Prototype, prototype_of
from dllint.memory.link.lowering import C_INTERFACE, Lowering, has_c_interface
from dllint.memory.pointers import Memory, memories

HOST_FUNCTIONS = ("llvm.func", "func.func")
_UNDERSCORED = ("o", "x")  # the mangling modes of Mach-O and of Windows on i686


def modules_in(document: Document, path: str) -> Iterator["ModuleCode"]:
    """Yield the modules of a unit. One that is nested with a layout of its own is for a device."""
    for analysis in analyses(document):
        scope = analysis.scope
        if scope.is_host and (
            analysis.states_layout or scope.body.first(*HOST_FUNCTIONS, *GLOBALS)
        ):
            yield ModuleCode(analysis, path)


class ModuleCode:
    """The code of one module of a program."""

    def __init__(self, analysis: ScopeAnalysis, path: str) -> None:
        self.analysis, self.path, self.body = analysis, path, analysis.scope.body
        self.sizes = KnownSizes(analysis)

    @cached_property
    def memory(self) -> Memory:
        """Its accesses, which the rules may have followed already."""
        own = (memory for memory in memories(self.analysis.document) if memory.body is self.body)
        return next(own, None) or Memory(self.analysis, self.sizes)

    @cached_property
    def site(self) -> Site:
        """The place of its layout, else of its name or first op. It identifies the module."""
        scope = self.analysis.scope
        if scope.string or scope.spec_attributes:
            return self.at(
                scope.string.span if scope.string else scope.spec_attributes[0].name_span
            )
        first = None if scope.name_span.end else self.body.first(*HOST_FUNCTIONS, *GLOBALS)
        return self.at(first.span if first else scope.name_span)

    def at(self, place: Op | Span) -> Site:
        """Return an op's place, or a span of the unit, as a place in the file."""
        span = place.head if isinstance(place, Op) else place
        return Site(self.path, self.analysis.document.source.to_file(span))

    def linked_name(self, symbol: str | None) -> str:
        r"""Return a symbol as C would name it.

        A name that starts with `\01` goes to the linker as it is, without the target's prefix. So
        on Apple's targets `\01_g` is `g`. See llvm/lib/IR/Mangler.cpp.
        """
        if not (symbol and symbol.startswith("\1")):
            return symbol or ""
        layout = self.analysis.in_force
        if layout and layout.effective(Key(Kind.MANGLING)) in _UNDERSCORED:
            return symbol[2:] if symbol.startswith("\1_") else symbol
        return symbol[1:]

    @cached_property
    def functions(self) -> list[Function]:
        """Its functions for the host, declarations included."""
        return [
            function for function in self.body.functions() if function.op.name in HOST_FUNCTIONS
        ]

    def lowering(self, function: Op) -> Lowering | None:
        """Return what lowering will make of a function, or None if it is lowered already."""
        is_lowered = function.name != "func.func"
        return None if is_lowered else Lowering(function, self.analysis.scope, self.sizes)

    def prototypes(self, *ops: Op) -> tuple[Prototype, ...]:
        """Return each way in which a function, or a call followed by its callee, may be lowered.

        There is none at all if one is unknown, since that may be the one that fits.
        """
        lowering = self.lowering(ops[-1])
        found = lowering.prototypes() if lowering else [prototype_of(ops, self.sizes)]
        return tuple(filter(None, found)) if all(found) else ()

    def c_prototypes(self, function: Op) -> tuple[Prototype, ...]:
        """Return the prototype of the C interface that lowering will give a function."""
        lowering = self.lowering(function)
        prototype = lowering.c_prototype() if lowering else None
        return (prototype,) if prototype else ()

    @cached_property
    def external_calls(self) -> list[tuple[str, tuple[Prototype, ...], list[Op]]]:
        """The calls of declared functions, grouped by their symbols and their prototypes."""
        declared = {
            function.op.symbol or "": function.op
            for function in self.functions
            if not function.op.has_body and not (function.op.symbol or "").startswith("llvm.")
        }
        groups: dict[tuple[str, tuple[Prototype, ...]], list[Op]] = {}
        by_form: dict[Hashable, list[Op]] = {}
        for op in self.body.walk(CALLS, {}, symbols=declared) if declared else ():
            if op.name not in CALLS or (callee := declared.get(op.symbol or "")) is None:
                continue
            if op.form not in by_form:
                name = self.linked_name(op.symbol)
                if has_c_interface(callee):
                    key = C_INTERFACE + name, self.c_prototypes(callee)
                else:
                    key = name, self.prototypes(op, callee)
                by_form[op.form] = groups.setdefault(key, [])
            by_form[op.form].append(op)
        return [(*key, ops) for key, ops in groups.items()]
