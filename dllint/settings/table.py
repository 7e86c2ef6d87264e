"""The base class of the Pydantic models of the settings' tables."""

from pydantic import BaseModel, ConfigDict


class StrictTable(BaseModel):
    """A table of dllint.toml. Its keys have hyphens, and an unknown key is an error."""

    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        defer_build=True,
        alias_generator=lambda name: name.replace("_", "-"),
    )
