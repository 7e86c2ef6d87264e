"""Pydantic models of systems and devices."""

from typing import Literal

from pydantic import Field

from dllint.schemas.models import Schema


class DeviceKeys(Schema):
    """The kind of each key."""

    keys: list[Literal["string"]] = Field(min_length=1)


class System(Schema):
    """The kind of each ID and of each value."""

    ids: list[Literal["string"]] = Field(min_length=1)
    devices: list[Literal["dlti.target_device_spec", "dlti.target_device_desc_spec"]]


class DraftDevice(Schema):
    """The type of each value that the draft requires."""

    device_id: Literal["ui32"] = Field(description="a ui32, as in 0 : ui32")
    device_type: Literal["string"] = Field(description='a string, as in "CPU"')


class DeviceQuantity(Schema):
    """a positive integer"""

    kind: Literal["integer"]
    number: int = Field(gt=0)
