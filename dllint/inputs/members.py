"""Finds the files of a program in the settings."""

import os
import re
from collections.abc import Iterable, Iterator

from dllint.inputs.languages import is_ir, is_source
from dllint.settings.config import Settings
from dllint.settings.patterns import PatternLists

_WAYS_TO_IR = {
    "rs": "compile it with rustc --emit=llvm-ir, and name the .ll file",
    "py": "print the module that it builds to a .mlir or .ll file, and name that",
    **dict.fromkeys(
        ("f", "for", "f77", "f90", "f95", "f03", "f08"),
        "compile it with flang -S -emit-llvm, and name the .ll file",
    ),
}


def how_to_link(path: str) -> str | None:
    """Return how to get IR from a file of source code, or None for any other file."""
    advice = _WAYS_TO_IR.get(path.rpartition(".")[2].lower())
    return advice or ("name the MLIR or LLVM IR that is made from it" if is_source(path) else None)


def members_matching(pattern: str, settings: Settings, named: Iterable[str]) -> Iterator[str]:
    """Yield the files that a pattern of a program matches.

    Ignored and excluded files count too, since most are build products. A named one need not exist.
    """
    patterns = PatternLists([[pattern]])
    for paths in (named, _files_for(pattern, settings.root)):
        yield from (path for path in paths if patterns.matching(settings.relative(path)))


def _files_for(pattern: str, root: str) -> Iterator[str]:
    """Yield the files of IR below the folders with which a pattern starts."""
    is_anchored = "/" in pattern.rstrip("/")
    start = re.split(r"[*?\[\\]", pattern)[0].rpartition("/")[0] if is_anchored else ""
    for folder, folders, names in os.walk(os.path.join(root, start.lstrip("/"))):
        folders[:] = sorted({*folders} - {".git"})
        wanted = (name for name in sorted(names) if is_ir(name) or name.lower().endswith(".bc"))
        yield from (os.path.join(folder, name) for name in wanted)
