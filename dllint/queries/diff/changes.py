"""The results of `dllint diff`."""

from dataclasses import dataclass, field
from typing import Literal

from dllint.queries.answers import Row


@dataclass(frozen=True, slots=True)
class StructLayout:
    """The size and the offsets that LLVM gives a struct, in bytes."""

    size: int
    offsets: tuple[int, ...]
    padding: int = field(default=0, repr=False, compare=False)  # in nested structs too
    rows: tuple[Row, ...] = field(default=(), repr=False, compare=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class LayoutChange:
    """A setting or a struct that differs between the two sides."""

    kind: Literal["setting", "struct"]
    scope: str = ""
    pass_: str | None = None
    name: str
    old: str | StructLayout | None  # None where one side lacks the thing
    new: str | StructLayout | None
    remark: str | None = field(default=None, metadata={"optional": True})
    meaning: str = field(default="", repr=False, compare=False)  # of a name such as `i64`
