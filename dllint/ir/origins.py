"""Where in the user's source an op came from. The files that are named are never opened."""

import re
from typing import NamedTuple

from dllint.base.source import Span


class Place(NamedTuple):
    """A line and a column in one of the user's source files."""

    file: str
    line: int
    column: int  # 0 if it is not known


def source_path(folder: str, name: str) -> str:
    """Return the path of a `DIFile`, whose name is relative to its folder unless it is absolute."""
    if folder in ("", ".") or re.match(r"[/\\<]|[A-Za-z]:[/\\]", name):
        return name
    separator = "\\" if "\\" in folder else "/"
    return folder.removesuffix(separator) + separator + name.removeprefix("./")


class Origin(NamedTuple):
    """An op's source location. It has several places if the op was inlined or fused."""

    span: Span  # the `loc(...)` or the `!dbg`
    places: list[Place]  # the innermost first; of a long chain, the first few and the last
