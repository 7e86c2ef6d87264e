"""What a `func.func` becomes in LLVM. As in mlir/lib/Conversion/FuncToLLVM/FuncToLLVM.cpp."""

from dllint.ir.ops import Op
from dllint.layout.known_sizes import KnownSizes
from dllint.layout.scopes import Scope
from dllint.layout.sizes.descriptors import descriptor, descriptor_in_c
from dllint.layout.sizes.measures import NoLayout
from dllint.memory.fields import FlatStruct, flatten
from dllint.memory.prototypes import Prototype, prototype
from dllint.syntax import values as v
from dllint.syntax.printing import show

C_INTERFACE = "_mlir_ciface_"
_POINTER = v.PointerType(0, None)


def has_c_interface(function: Op) -> bool:
    return function.name == "func.func" and function.has_attribute("llvm.emit_c_interface")


class Lowering:
    def __init__(self, function: Op, scope: Scope, sizes: KnownSizes) -> None:
        self._sizes, self._index_bits = sizes, _index_bits(scope)
        self._arguments, self._results = function.operand_types, function.result_types
        results = tuple(map(self._type, self._results))
        self._result = (v.StructType(None, results, False),) if len(results) > 1 else results
        self._returns_struct = bool(results) and isinstance(self._result[0], v.StructType)
        self.has_memrefs = any(isinstance(each, v.ShapedType) for each in self._arguments)

    def prototypes(self) -> list[Prototype | None]:
        """With each memref spread over arguments, and as `use-bare-ptr-memref-call-conv` has it."""
        spread = [self._spread(each) for each in self._arguments]
        found = [prototype(spread, self._result, self._sizes)]
        memrefs = [each for each in (*self._arguments, *self._results) if self._descriptor(each)]
        if memrefs and all(map(_is_static, memrefs)):
            arguments, results = (
                map(self._pointer, self._arguments),
                map(self._pointer, self._results),
            )
            found.append(prototype([*arguments], [*results], self._sizes))
        return found

    def c_prototype(self) -> Prototype | None:
        arguments = [*[_POINTER] * self._returns_struct, *map(self._pointer, self._arguments)]
        return prototype(arguments, () if self._returns_struct else self._result, self._sizes)

    def c_structs(self) -> dict[int, tuple[FlatStruct, str]]:
        """What each pointer of the C interface points to. Descriptors also as C has them."""
        result = self._results[0] if len(self._results) == 1 else next(iter(self._result), _POINTER)
        found = {}
        for number, type_ in enumerate([*[result] * self._returns_struct, *self._arguments]):
            if isinstance(type_, v.ShapedType):
                if flat := flatten(self._descriptor(type_), self._sizes):
                    flat = flat._replace(label=f"the descriptor of {show(type_, 60)}")
                    found[number] = flat, descriptor_in_c(type_, self._index_bits)
            elif number < self._returns_struct and (flat := flatten(self._result[0], self._sizes)):
                found[number] = flat, ""
        return found

    def _descriptor(self, type_: v.Value) -> v.StructType | None:
        return descriptor(type_, self._index_bits) if self._index_bits else None

    def _type(self, type_: v.Value) -> v.Value:
        """One that it cannot lower stays, and gives no prototype."""
        match type_:
            case v.IndexType() if self._index_bits:
                return v.signless(self._index_bits)
            case v.IntegerType(width, _):
                return v.signless(width)
            case v.ComplexType(element):
                return v.StructType(None, (element, element), False)
        return self._descriptor(type_) or type_

    def _pointer(self, type_: v.Value) -> v.Value:
        return _POINTER if self._descriptor(type_) else self._type(type_)

    def _spread(self, type_: v.Value) -> v.Value | tuple[v.Value, ...]:
        if (struct := self._descriptor(type_)) is None:
            return self._type(type_)
        return tuple(
            scalar
            for each in struct.members or ()
            for scalar in (
                [each.element] * each.length if isinstance(each, v.ArrayType) else [each]
            )
        )


def _index_bits(scope: Scope) -> int:
    """Return the width of `index` in bits, or 0 if the spec is invalid."""
    try:
        return (scope.model.measure(v.INDEX).index_bits or 0) if scope.is_readable else 0
    except NoLayout:
        return 0


def _is_static(memref: v.Value) -> bool:
    return isinstance(memref, v.ShapedType) and not (memref.shape is None or None in memref.shape)
