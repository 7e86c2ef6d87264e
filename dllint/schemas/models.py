"""Pydantic models of the entries of a spec.

Messages are built from a model's docstring and a field's description, which say what is wanted.
"""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo
from pydantic_core import PydanticCustomError

from dllint.base.arithmetic import is_alignment
from dllint.facts.dlti import ValueKind
from dllint.schemas.validation import BELOW_ABI


class Schema(BaseModel):
    # Deferred, so that a run builds only the validators that its files need.
    model_config = ConfigDict(strict=True, defer_build=True)


class Fields(Schema):
    model_config = ConfigDict(extra="forbid")


def _at_least_abi(preferred: int, info: ValidationInfo) -> int:
    # MLIR compares them unsigned (DataLayoutInterfaces.cpp).
    if preferred % 2**64 < info.data.get("abi", 0) % 2**64:
        raise PydanticCustomError(BELOW_ABI, "below the ABI alignment")
    return preferred


def _alignment_or_zero(bits: int) -> int:
    if bits and not is_alignment(bits):
        raise ValueError
    return bits


Preferred = Annotated[int, AfterValidator(_at_least_abi)]
Bits = Annotated[int, Field(ge=0, multiple_of=8, description="a multiple of 8, in bits")]
AnySign = Annotated[str, Field(pattern="^[su]?i(32|64)$")]


# Values of type keys. Which of i32 and i64 a release wants is a matter of spelling.


class ScalarAlignment(Schema):
    """[abi] or [abi, preferred]"""

    kind: Literal["dense"]
    element: Literal["i32", "i64"]
    count: int = Field(ge=1, le=2, description="1 or 2")
    abi: int = 0
    preferred: Preferred = 0


class StructAlignment(Schema):
    """[abi] or [abi, preferred]"""

    kind: Literal["dense"]
    element: AnySign
    count: int = Field(ge=1, le=2, description="1 or 2")
    abi: int = 0
    preferred: Preferred = 0


class PointerLayout(Schema):
    """[size, abi, preferred] or [size, abi, preferred, index]"""

    kind: Literal["dense"]
    element: AnySign
    count: int = Field(ge=3, le=4, description="3 or 4")
    abi: int = 0
    preferred: Preferred = 0


class IndexWidth(Schema):
    """a width in bits, as in index = 64"""

    kind: Literal["integer"]


class PtrValue(Schema):
    """a #ptr.spec<size = 64, abi = 64, preferred = 64>"""

    kind: Literal["ptr.spec"]


class CirPointerValue(Schema):
    """a #cir.ptr_spec<size = 64, abi = 64, preferred = 64>"""

    kind: Literal["cir.ptr_spec"]


class PointerSpec(Fields):
    """size, abi, preferred and, optionally, index"""

    size: Bits
    abi: Bits
    preferred: Annotated[Bits, AfterValidator(_at_least_abi)]
    index: Bits = 0


# Values of DLTI's identifiers.


class Endianness(Schema):
    '''"big" or "little"'''

    kind: Literal["string"]
    text: Literal["big", "little"]


class MemorySpace(Schema):
    """an integer from 0 to 16777215, as in 5 : ui64"""

    kind: Literal["integer"]
    number: int = Field(ge=0, lt=2**24)


class StackAlignment(Schema):
    """0, or a power of two from 8 to 32768, in bits"""

    kind: Literal["integer"]
    number: Annotated[int, AfterValidator(_alignment_or_zero)]


class ManglingMode(Schema):
    """one of "e" (ELF), "o" (Mach-O), "w", "x" (Windows), "m" (MIPS), "a" (XCOFF), "l" (GOFF)"""

    kind: Literal["string"]
    text: Literal["e", "l", "m", "o", "w", "x", "a"]


class LegalIntWidths(Schema):
    """positive widths in an i32 array, as in array<i32: 32, 64>"""

    kind: Literal["array"]
    element: Annotated[str, Field(pattern="^[su]?i32$")]
    elements: list[Annotated[int, Field(gt=0, lt=2**24)]] = Field(min_length=1)


class FunctionPointerAlignment(Schema):
    """a #dlti.function_pointer_alignment<N, function_dependent = ...> with N 0 or a power of two
    from 8 to 32768"""

    kind: Literal["dlti.function_pointer_alignment"]
    alignment: Annotated[int, AfterValidator(_alignment_or_zero)]


PROPERTY_MODELS: dict[ValueKind, type[Schema]] = {
    ValueKind.ENDIANNESS: Endianness,
    ValueKind.MEMORY_SPACE: MemorySpace,
    ValueKind.ALIGNMENT: StackAlignment,
    ValueKind.MANGLING: ManglingMode,
    ValueKind.WIDTHS: LegalIntWidths,
    ValueKind.FUNCTION_ALIGNMENT: FunctionPointerAlignment,
}
