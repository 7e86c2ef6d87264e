"""What a `func.func` becomes in LLVM. As in mlir/lib/Conversion/FuncToLLVM/FuncToLLVM.cpp."""

from dllint.ir.ops import Op
from dllint.layout.known_sizes import KnownSizes
from dllint.layout.scopes import Scope
from dllint.layout.sizes.descriptors import descriptor
from dllint.layout.sizes.measures import NoLayout
from dllint.memory.calls.prototypes import Prototype, prototype_of
from dllint.syntax import values as v

C_INTERFACE = "_mlir_ciface_"


def has_c_interface(function: Op) -> bool:
    """Return whether lowering will add a function that C can call, or that C is to define."""
    return function.name == "func.func" and function.has_attribute("llvm.emit_c_interface")


def index_bits(scope: Scope) -> int:
    """Return the width of `index` in bits, or 0 if the spec is invalid."""
    try:
        return (scope.model.measure(v.INDEX).index_bits or 0) if scope.is_readable else 0
    except NoLayout:
        return 0


def lowered(type_: v.Value, bits: int) -> v.Value:
    """Return a type as LLVM has it, given the width of `index`. One that has no such form stays."""
    match type_:
        case v.IndexType() if bits:
            return v.signless(bits)
        case v.IntegerType(width, _):
            return v.signless(width)
        case v.ComplexType(element):
            return v.StructType(None, (element, element), False)
        case v.TupleType(members):
            return v.StructType(None, tuple(lowered(member, bits) for member in members), False)
    return (bits and descriptor(type_, bits)) or type_


class Lowering:
    """The signatures that one `func.func` has after lowering."""

    def __init__(self, function: Op, scope: Scope, sizes: KnownSizes) -> None:
        self._op, self._sizes, self.index_bits = function, sizes, index_bits(scope)
        self._arguments, results = function.operand_types, function.result_types
        self._results = [v.TupleType(tuple(results))] if len(results) > 1 else results
        self.has_memrefs = any(map(self._is_memref, self._arguments))

    def prototypes(self) -> list[Prototype | None]:
        """Return it with each memref spread over arguments and, if possible, as bare pointers."""
        spread = [*map(self._spread, self._arguments)]
        found = [prototype_of([self._op], self._sizes, spread, [*map(self._type, self._results)])]
        memrefs = [*filter(self._is_memref, (*self._arguments, *self._results))]
        if memrefs and all(map(_is_static, memrefs)):  # for `use-bare-ptr-memref-call-conv`
            arguments, results = (
                map(self._pointer, self._arguments),
                map(self._pointer, self._results),
            )
            found.append(prototype_of([self._op], self._sizes, [*arguments], [*results]))
        return found

    def c_interface(self) -> tuple[list[v.Value], list[v.Value], dict[int, v.Value]]:
        """Return the parameters and results of the C interface, and what its pointers point to."""
        in_memory = [
            type_ for type_ in self._results if isinstance(self._type(type_), v.StructType)
        ]
        pointees = dict(enumerate(in_memory)) | {
            number: type_
            for number, type_ in enumerate(self._arguments, len(in_memory))
            if self._is_memref(type_)
        }
        parameters = [v.POINTER] * len(in_memory) + [*map(self._pointer, self._arguments)]
        return parameters, [] if in_memory else [*map(self._type, self._results)], pointees

    def c_prototype(self) -> Prototype | None:
        """Return the prototype of the C interface, which has the function's own attributes."""
        parameters, results, _ = self.c_interface()
        is_shifted = len(parameters) > len(self._arguments)
        if not is_shifted:
            return prototype_of([self._op], self._sizes, parameters, results)
        first = prototype_of([], self._sizes, parameters[:1], [])
        rest = prototype_of([self._op], self._sizes, parameters[1:], [])
        if not (first and rest):
            return None
        moved = (value._replace(number=value.number + 1) for value in rest.arguments)
        return rest._replace(arguments=(*first.arguments, *moved))

    def _is_memref(self, type_: v.Value) -> bool:
        return isinstance(type_, v.ShapedType) and self._type(type_) is not type_

    def _type(self, type_: v.Value) -> v.Value:
        return lowered(type_, self.index_bits)

    def _pointer(self, type_: v.Value) -> v.Value:
        return v.POINTER if self._is_memref(type_) else self._type(type_)

    def _spread(self, type_: v.Value) -> v.Value | tuple[v.Value, ...]:
        struct = self._type(type_)
        if not (self._is_memref(type_) and isinstance(struct, v.StructType)):
            return struct
        return tuple(
            scalar
            for member in struct.members or ()
            for scalar in (
                [member.element] * member.length if isinstance(member, v.ArrayType) else [member]
            )
        )


def _is_static(memref: v.Value) -> bool:
    return isinstance(memref, v.ShapedType) and not (memref.shape is None or None in memref.shape)
