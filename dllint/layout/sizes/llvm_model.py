"""The sizes and alignments that LLVM gives the same types under a layout string."""

from dllint.base.cache import memoised
from dllint.facts import releases
from dllint.facts.llvm.layout import (
    AGGREGATE,
    ELEMENT_ALIGNED,
    Key,
    Kind,
    LlvmLayout,
)
from dllint.layout.sizes.measures import Measure, Model, deciders_of, no_layout, place, round_up
from dllint.syntax import values as v

_LLVM_FLOATS = {"f16", "bf16", "f32", "f64", "f80", "f128", "!llvm.ppc_fp128"}


@memoised
def llvm_model(layout: LlvmLayout) -> "LlvmModel":
    return LlvmModel(layout)


class LlvmModel(Model):
    """Measures types as llvm::DataLayout does."""

    def __init__(self, layout: LlvmLayout) -> None:
        super().__init__()
        self.layout = layout

    def footprint(self, type_: v.Value) -> int:
        """Return the bytes that a member takes up.

        Unlike MLIR, LLVM pads it to its own alignment.
        """
        return self.measure(type_).stride

    def key_for(self, type_: v.Value) -> Key:
        """Return the component that would state this type's alignment."""
        match type_:
            case v.IntegerType(width, "i") if width:
                return Key(Kind.INTEGER, width)
            case v.FloatType(name) if name in _LLVM_FLOATS:
                return Key(Kind.FLOAT, releases.FLOATS[name][0])
            case v.PointerType(space):
                return Key(Kind.POINTER, space)
            case v.VectorType((length,), _, element):
                return Key(Kind.VECTOR, length * self.measure(element).bits)
            case v.StructType():
                return AGGREGATE
        raise no_layout(type_, "it is not an LLVM type")

    def _measure(self, type_: v.Value) -> Measure:
        if isinstance(type_, v.ArrayType):
            inner = self.measure(type_.element)
            bits = 8 * type_.length * inner.stride
            return Measure(bits, inner.abi, inner.preferred, inner.deciders)
        if isinstance(type_, v.StructType):
            return self._struct(type_)
        key = self.key_for(type_)
        deciders = self._deciders(key)
        if isinstance(type_, v.PointerType):
            size, abi, preferred, index = self.layout.pointer(type_.space)
            return Measure(size, abi // 8, preferred // 8, deciders, index)
        stated = self.layout.alignment(key)
        is_scalable = isinstance(type_, v.VectorType) and type_.scalable[0]
        if isinstance(type_, v.VectorType) and self.layout.aligns_by_element(key):
            inner = self.measure(type_.element)
            both = deciders_of([inner], ELEMENT_ALIGNED)
            return Measure(key.number, inner.abi, inner.preferred, both, None, is_scalable)
        return Measure(
            key.number, stated.abi // 8, stated.preferred // 8, deciders, None, is_scalable
        )

    def _deciders(self, key: Key) -> tuple[Key, ...]:
        decider = self.layout.deciding_key(key)
        return (decider,) if decider in self.layout.stated else ()

    def _struct(self, type_: v.StructType) -> Measure:
        if type_.members is None:
            raise no_layout(type_, "it is opaque")
        inner = [self.measure(member) for member in type_.members]
        fields, end, largest = place(
            (member, measure.stride, 1 if type_.packed else measure.abi)
            for member, measure in zip(type_.members, inner, strict=True)
        )
        least = self.layout.alignment(AGGREGATE)
        return Measure(
            8 * round_up(end, largest),
            1 if type_.packed else max(largest, least.abi // 8),
            max(largest, least.preferred // 8),
            deciders_of(inner, *self._deciders(AGGREGATE)),
            is_scalable=any(measure.is_scalable for measure in inner),
            fields=fields,
        )
