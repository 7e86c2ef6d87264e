"""What a project's settings say of a string key."""

from typing import NamedTuple

Plain = bool | int | float | str
KINDS: dict[type, str] = {bool: "boolean", int: "integer", float: "float", str: "string"}


class DeclaredEntry(NamedTuple):
    """What a table of `[entries]` in the settings says about one key."""

    key: str
    kinds: tuple[str, ...]  # empty if any attribute will do
    minimum: float | None
    maximum: float | None
    multiple_of: float | None
    one_of: tuple[tuple[str, Plain], ...]  # each with its kind, since 1 == 1.0 == True in Python
    example: Plain | None  # a value that it allows; None if those are no plain values
    required_in: str | None
    description: str
