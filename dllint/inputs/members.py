"""Finds the files of a program in the settings."""

import os
import re
from collections.abc import Iterable, Iterator

from dllint.inputs.languages import is_ir
from dllint.settings.config import Settings
from dllint.settings.patterns import PatternLists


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
