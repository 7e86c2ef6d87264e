"""Pydantic models of every entry shape, and of specs, devices and record layouts.

A field's description says what is wanted; messages are built from it. Models stay flat, and
their validators live in checks.py, so that validation.py can store them compiled.
"""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from dllint.schemas import checks


class Shape(BaseModel):
    model_config = ConfigDict(strict=True)


class Fields(Shape):
    model_config = ConfigDict(extra="forbid")


Preferred = Annotated[int, AfterValidator(checks.at_least_abi)]
Bits = Annotated[int, Field(ge=0, multiple_of=8, description="a multiple of 8, in bits")]
Bytes = Annotated[
    int, AfterValidator(checks.power_of_two), Field(description="a power of two, in bytes")
]
Flag = Annotated[Literal["true", "false"], Field(description="true or false")]
Unique = Annotated[list[object], AfterValidator(checks.unique)]
AnySign = Annotated[str, Field(pattern="^[su]?i(32|64)$")]


# Values of type keys. Which of i32 and i64 a release wants is a matter of spelling.


class ScalarAlignment(Shape):
    """[abi] or [abi, preferred]"""

    kind: Literal["dense"]
    element: Literal["i32", "i64"]
    count: int = Field(ge=1, le=2, description="1 or 2")
    abi: int = 0
    preferred: Preferred = 0


class StructAlignment(Shape):
    """[abi] or [abi, preferred]"""

    kind: Literal["dense"]
    element: AnySign
    count: int = Field(ge=1, le=2, description="1 or 2")
    abi: int = 0
    preferred: Preferred = 0


class PointerLayout(Shape):
    """[size, abi, preferred] or [size, abi, preferred, index]"""

    kind: Literal["dense"]
    element: AnySign
    count: int = Field(ge=3, le=4, description="3 or 4")
    abi: int = 0
    preferred: Preferred = 0


class IndexWidth(Shape):
    """a width in bits, as in index = 64"""

    kind: Literal["integer"]


class PtrValue(Shape):
    """a #ptr.spec<size = 64, abi = 64, preferred = 64>"""

    kind: Literal["ptr.spec"]


class CirPointerValue(Shape):
    """a #cir.ptr_spec<size = 64, abi = 64, preferred = 64>"""

    kind: Literal["cir.ptr_spec"]


class PointerSpec(Fields):
    """size, abi, preferred and, optionally, index"""

    size: Bits
    abi: Bits
    preferred: Annotated[Bits, AfterValidator(checks.at_least_abi)]
    index: Bits = 0


# Values of DLTI's identifiers.


class Endianness(Shape):
    '''"big" or "little"'''

    kind: Literal["string"]
    text: Literal["big", "little"]


class MemorySpace(Shape):
    """an integer from 0 to 16777215, as in 5 : ui64"""

    kind: Literal["integer"]
    number: int = Field(ge=0, lt=2**24)


class StackAlignment(Shape):
    """0, or a power of two from 8 to 32768, in bits"""

    kind: Literal["integer"]
    number: Annotated[int, AfterValidator(checks.alignment_or_zero)]


class ManglingMode(Shape):
    """one of "e" (ELF), "o" (Mach-O), "w", "x" (Windows), "m" (MIPS), "a" (XCOFF), "l" (GOFF)"""

    kind: Literal["string"]
    text: Literal["e", "l", "m", "o", "w", "x", "a"]


class LegalIntWidths(Shape):
    """positive widths in an i32 array, as in array<i32: 32, 64>"""

    kind: Literal["array"]
    element: Annotated[str, Field(pattern="^[su]?i32$")]
    elements: list[Annotated[int, Field(gt=0, lt=2**24)]] = Field(min_length=1)


class FunctionPointerAlignment(Shape):
    """a #dlti.function_pointer_alignment<N, function_dependent = ...> with N 0 or a power of two
    from 8 to 32768"""

    kind: Literal["dlti.function_pointer_alignment"]
    alignment: Annotated[int, AfterValidator(checks.alignment_or_zero)]


class DeviceQuantity(Shape):
    """a positive integer"""

    kind: Literal["integer"]
    number: int = Field(gt=0)


# Tables.


class Keys(Shape):
    """The keys of a spec, a map or a device, or the IDs of a system."""

    keys: Unique


class Device(Shape):
    """The kind of each key."""

    keys: list[Literal["string"]] = Field(min_length=1)


class System(Shape):
    """The kind of each ID and of each value."""

    ids: list[Literal["string"]] = Field(min_length=1)
    devices: list[Literal["dlti.target_device_spec", "dlti.target_device_desc_spec"]]


class DraftDevice(Shape):
    """The type of each value that the draft requires."""

    device_id: Literal["ui32"] = Field(description="a ui32, as in 0 : ui32")
    device_type: Literal["string"] = Field(description='a string, as in "CPU"')


# ClangIR.


class RecordLayout(Fields):
    """arg_passing_kind, has_trivial_dtor and record_align"""

    arg_passing_kind: Literal[
        "can_pass_in_regs", "cannot_pass_in_regs", "can_never_pass_in_regs"
    ] = Field(description="can_pass_in_regs, cannot_pass_in_regs or can_never_pass_in_regs")
    has_trivial_dtor: Flag
    record_align: Bytes
    unadjusted_align: Bytes = 1
    transparent_union: Flag = "false"
    flexible_array_member: Flag = "false"


class ProposedRecordLayout(Fields):
    """can_pass_in_registers, has_trivial_destructor and align_in_bytes"""

    can_pass_in_registers: Flag
    has_trivial_destructor: Flag
    align_in_bytes: Bytes
