"""The sizes and alignments that MLIR's `DataLayout` answers with under a spec."""

import math
import re
from bisect import bisect_left

from dllint.base.arithmetic import power_of_two_above
from dllint.base.cache import memoised
from dllint.facts import releases
from dllint.layout.sizes.measures import Measure, Model, deciders_of, no_layout, place, round_up
from dllint.schemas.entries import Numbers, numbers
from dllint.syntax import values as v

DEFAULT_INDEX_BITS = 64
DEFAULT_SPACE = v.string("dlti.default_memory_space")
Pairs = tuple[tuple[v.Value, v.Value], ...]


@memoised
def mlir_model(entries: Pairs, release: int) -> "MlirModel":
    return MlirModel(entries, release)


class MlirModel(Model):
    """Measures types as mlir::DataLayout does in one release."""

    def __init__(self, entries: Pairs, release: int) -> None:
        super().__init__()
        self.release = release
        self.values = dict(entries)
        self.stated = {key: found for key, value in entries if (found := numbers(key, value))}
        # Signedness is ignored, and the first entry of a width wins.
        self._integers = {
            key.width: key for key in reversed(self.stated) if isinstance(key, v.IntegerType)
        }
        self._widths = sorted(self._integers)
        self._struct_key = next((key for key in self.stated if isinstance(key, v.StructType)), None)

    def footprint(self, type_: v.Value) -> int:
        measure = self.measure(type_)
        return measure.stride if self.release in releases.PADDED_MEMBERS else measure.size

    def _measure(self, type_: v.Value) -> Measure:
        match type_:
            case v.IntegerType(width):
                return self._integer(width)
            case v.FloatType(name):
                is_wide = name == "tf32" and self.release in releases.TF32_IS_32_BITS
                bits = 32 if is_wide else releases.FLOATS[name][0]
                return self._stated(bits, type_) or _natural(bits)
            case v.ByteType(width):
                return _natural(width)
            case v.IndexType():
                return self._index()
            case v.ComplexType(element):
                return self._complex(element)
            case v.VectorType():
                return self._vector(type_)
            case v.PointerType(space):
                return self._pointer([type_, v.PointerType(space, None), v.POINTER], alignment=8)
            case v.DeclaredPointerType(name, body):
                number = re.search(r"[<,](\d+)>$", body)  # last, as in `!llvm.ptr<f32, 1>`
                bodies = (body, f"<{number[1]}>" if number else "", "")
                return self._pointer(
                    [v.DeclaredPointerType(name, body) for body in bodies], alignment=8
                )
            case v.PtrType():
                return self._pointer([type_, self._default_ptr()], alignment=1)
            case v.ArrayType(length, element):
                inner = self.measure(element)
                return Measure(
                    8 * length * inner.stride, inner.abi, inner.preferred, inner.deciders
                )
            case v.StructType():
                return self._struct(type_)
            case v.OpaqueType(name) if name.startswith("!") and not name.startswith("!llvm."):
                raise no_layout(type_, "only its own dialect knows its size")
        raise no_layout(type_, "MLIR aborts when asked for its size")

    def _stated(self, bits: int, key: v.Value) -> Measure | None:
        found = self.stated.get(key)
        return Measure(bits, *_in_bytes(found), (key,)) if found else None

    def _integer(self, width: int) -> Measure:
        if self._widths:  # any integer entry switches all the defaults off
            index = min(bisect_left(self._widths, width), len(self._widths) - 1)
            key = self._integers[self._widths[index]]
            return Measure(width, *_in_bytes(self.stated[key]), (key,))
        natural = _natural(width)
        return natural if width < 64 else natural._replace(abi=4)

    def _index(self) -> Measure:
        value = self.values.get(v.INDEX)
        stated = isinstance(value, v.IntegerAttr)
        # MLIR keeps 30 bits of an integer's width.
        bits = value.unsigned % 2**30 if isinstance(value, v.IntegerAttr) else DEFAULT_INDEX_BITS
        integer = self._integer(bits)
        deciders = deciders_of([integer], v.INDEX) if stated else integer.deciders
        return integer._replace(deciders=deciders, index_bits=bits)

    def _complex(self, element: v.Value) -> Measure:
        inner, default = self.measure(element), mlir_model((), self.release).measure(element)
        is_integer = isinstance(element, v.IntegerType)
        preferred = default.preferred if is_integer else inner.abi
        bits = round_up(inner.bits, 8 * preferred) + inner.bits
        return Measure(bits, default.abi, preferred, () if is_integer else inner.deciders)

    def _vector(self, type_: v.VectorType) -> Measure:
        if not type_.shape:
            raise no_layout(type_, "MLIR crashes on a vector of rank 0")
        inner = self.measure(type_.element)
        length = math.prod(type_.shape[:-1]) * power_of_two_above(type_.shape[-1])
        is_scalable = any(type_.scalable) and self.release in releases.SCALABLE_SIZES
        has_stated_size = not isinstance(type_.element, v.IntegerType | v.FloatType | v.ByteType)
        bits = inner.bits if self.release in releases.BIT_PACKED_VECTORS else 8 * inner.size
        return _natural(length * bits)._replace(
            is_scalable=is_scalable, deciders=inner.deciders if has_stated_size else ()
        )

    def _default_ptr(self) -> v.Value:
        return v.PtrType(self.values.get(DEFAULT_SPACE))

    def _pointer(self, keys: list[v.Value], alignment: int) -> Measure:
        for key in keys:
            if found := self.stated.get(key):
                return Measure(found.size, *_in_bytes(found), (key,), found.index_width)
        return Measure(64, alignment, alignment, (), 64)

    def _struct(self, type_: v.StructType) -> Measure:
        types = type_.members or ()
        inner = [self.measure(member) for member in types]
        fields, end, largest = place(
            (member, self.footprint(member), 1 if type_.packed else measure.abi)
            for member, measure in zip(types, inner, strict=True)
        )
        abi = preferred = max([1, *(measure.abi for measure in inner)])
        deciders = deciders_of(inner)
        if self._struct_key:  # the entry raises the alignment, but never pads the size
            least_abi, least_preferred = _in_bytes(self.stated[self._struct_key])
            abi, preferred = max(abi, least_abi), max(preferred, least_preferred)
            deciders = deciders_of(inner, self._struct_key)
        bits = 8 * round_up(end, largest)
        return Measure(bits, 1 if type_.packed else abi, preferred, deciders, fields=fields)


def _natural(bits: int) -> Measure:
    alignment = power_of_two_above(-(-bits // 8))
    return Measure(bits, alignment, alignment)


def _in_bytes(stated: Numbers) -> tuple[int, int]:
    return stated.abi % 2**64 // 8, stated.preferred % 2**64 // 8
