"""Finds the files of a program: those that the settings name, and the bitcode that a build left."""

import os
import re
from collections.abc import Iterable, Iterator

from dllint.base.errors import DllintError
from dllint.base.paths import ARCHIVE_SUFFIXES, archive_of
from dllint.inputs import archives
from dllint.inputs.files import BITCODE, NATIVE_OBJECT
from dllint.inputs.languages import compiled_language, is_ir, is_source, language_named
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


def is_compiled(path: str) -> bool:
    """Return whether `--link` compiles a file with clang."""
    return compiled_language(path) is not None


def how_to_link(path: str) -> str | None:
    """Return how to get IR from a file of source code, or None for any other file."""
    advice = _WAYS_TO_IR.get(path.rpartition(".")[2].lower())
    return advice or ("name the MLIR or LLVM IR that is made from it" if is_source(path) else None)


def built_modules(path: str, *, is_named: bool) -> tuple[list[str], list[str]]:
    """Return the bitcode in a file or an archive, whatever its suffix, and the native objects.

    A named file that holds no bitcode is returned too, so that reading it tells the user why.
    """
    try:
        if path.endswith(ARCHIVE_SUFFIXES):
            names = archives.member_names(path)
            heads = {name: archives.read_member(path, name, most=8) for name in names}
        else:
            with open(path, "rb") as file:
                heads = {path: file.read(8)}
    except (OSError, DllintError):
        return [path] * is_named, []
    bitcode = [name for name, head in heads.items() if head.startswith(BITCODE)]
    objects = (name for name in heads if name.removesuffix(")").endswith((".o", ".obj")))
    native = [name for name in objects if heads[name].startswith(NATIVE_OBJECT)]
    return ([*heads][:1] or [path], []) if is_named and not bitcode else (bitcode, native)


def members_matching(pattern: str, settings: Settings, named: Iterable[str]) -> Iterator[str]:
    """Yield the files that a pattern of a program matches.

    Ignored and excluded files count too, since most are build products. A named one need not exist.
    """
    patterns = PatternLists([[pattern]])
    for path in named:
        if patterns.matching(settings.relative(archive_of(path) or path)):
            yield path
    for path in _files_for(pattern, settings.root):
        if not patterns.matching(settings.relative(path)):
            continue
        if is_ir(path) or path.lower().endswith(".bc"):
            yield path
        elif not language_named(path) and os.path.isfile(path):
            # A pattern that asks for objects by their suffix must not pass over native ones.
            is_named = pattern.endswith((".o", ".obj", *ARCHIVE_SUFFIXES))
            yield from built_modules(path, is_named=is_named)[0]


def _files_for(pattern: str, root: str) -> Iterator[str]:
    """Yield the files below the folders with which a pattern starts."""
    is_anchored = "/" in pattern.rstrip("/")
    start = re.split(r"[*?\[\\]", pattern)[0].rpartition("/")[0] if is_anchored else ""
    for folder, folders, names in os.walk(os.path.join(root, start.lstrip("/"))):
        folders[:] = sorted({*folders} - {".git"})
        yield from (os.path.join(folder, name) for name in sorted(names))
