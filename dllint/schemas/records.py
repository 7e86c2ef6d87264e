"""Pydantic models of ClangIR's record layouts."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from dllint.base.arithmetic import is_power_of_two
from dllint.schemas.models import Fields


def _power_of_two(number: int) -> int:
    if not is_power_of_two(number) or number >= 2**64:
        raise ValueError
    return number


Bytes = Annotated[int, AfterValidator(_power_of_two), Field(description="a power of two, in bytes")]
Flag = Annotated[Literal["true", "false"], Field(description="true or false")]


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
