"""Finds the files to check, and reads them."""

from __future__ import annotations

import os
import re
import sys

from dllint.base import limits
from dllint.base.errors import DllintError
from dllint.inputs.languages import BY_SUFFIX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    from pathspec import GitIgnoreSpec

    from dllint.settings.config import Settings

    _Ignores = list[tuple[str, GitIgnoreSpec]]

STDIN = "-"
SUFFIXES = tuple(BY_SUFFIX)
_SNIFFED_BYTES = 4096
_BINARY_FORMATS = {
    (b"ML\xefR",): "MLIR bytecode, which dllint cannot read; print it as text with mlir-opt",
    (b"BC\xc0\xde", b"\xde\xc0\x17\x0b"): "LLVM bitcode; print it as text with llvm-dis",
    (b"\xff\xfe\0\0", b"\0\0\xfe\xff"): "UTF-32 text, which MLIR cannot read; save it as UTF-8",
    (b"\xff\xfe", b"\xfe\xff"): "UTF-16 text, which MLIR cannot read; save it as UTF-8",
}


def discover(paths: Iterable[str], settings: Settings, *, force_exclude: bool) -> list[str]:
    """Named files as they are, and the layout files under named folders, each once."""
    found: dict[str, str] = {}
    for path in paths:
        is_folder = path != STDIN and os.path.isdir(path)
        if force_exclude and settings.is_excluded(path, is_folder=is_folder):
            continue
        for file in _walk(path, settings) if is_folder else [path]:
            found.setdefault(os.path.abspath(file), file)
    return list(found.values())


def _walk(top: str, settings: Settings) -> Iterator[str]:
    pending = [(top, _ignores_above(os.path.abspath(top)))]
    while pending:
        folder, ignores = pending.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            yield folder  # reading it will say why
            continue
        ignores = [*ignores, *_ignores_in(os.path.abspath(folder))]
        folders = []
        for entry in entries:
            path = entry.name if folder == os.curdir else entry.path
            is_folder = entry.is_dir(follow_symlinks=False) and entry.name != ".git"
            is_wanted = is_folder or (entry.name.lower().endswith(SUFFIXES) and entry.is_file())
            if not is_wanted or _is_ignored(path, is_folder, ignores):
                continue
            if settings.is_excluded(path, is_folder=is_folder):
                continue
            if is_folder:
                folders.append((path, ignores))
            else:
                yield path
        pending += reversed(folders)


def _ignores_above(top: str) -> _Ignores:
    """The .gitignore files from the repository's root down to the parent of `top`."""
    ignores: _Ignores = []
    folder = top
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return []
        ignores[:0] = _ignores_in(folder)
    # Naming an ignored folder, such as build/, asks for what is in it.
    return [] if _is_ignored(top, True, ignores) else ignores


def _ignores_in(folder: str) -> _Ignores:
    path = os.path.join(folder, ".gitignore")
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return []
    from contextlib import suppress

    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    with open(path, encoding="utf-8-sig", errors="surrogateescape") as lines:
        for line in lines:
            with suppress(ValueError, re.error):  # git skips a malformed pattern too
                patterns += GitIgnoreSpec.from_lines([line.rstrip("\n")]).patterns
    return [(folder, GitIgnoreSpec(patterns))]


def _is_ignored(path: str, is_folder: bool, ignores: _Ignores) -> bool:
    for folder, spec in reversed(ignores):
        verdict = spec.check_file(os.path.relpath(path, folder) + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False


def read(path: str) -> bytes:
    """Raises `DllintError` for a file that cannot be read as text."""
    try:
        if path == STDIN:
            data = _read_stream(sys.stdin.fileno())
        else:
            with open(path, "rb", buffering=0) as file:
                size = os.fstat(file.fileno()).st_size
                limits.require("file size", size)
                data = file.read() if size else _read_stream(file.fileno())
    except OSError as error:
        raise DllintError(error.strerror or "cannot be read") from None
    require_text(data)
    return data


def _read_stream(descriptor: int) -> bytes:
    from io import BytesIO

    buffer = BytesIO()
    while piece := os.read(descriptor, 2**20):
        buffer.write(piece)
        limits.require("file size", buffer.tell())
    return buffer.getvalue()


def require_text(data: bytes) -> None:
    """No trigger matches in a binary file, which would otherwise pass in silence."""
    for magic, explanation in _BINARY_FORMATS.items():
        if data.startswith(magic):
            raise DllintError(f"this is {explanation}")
    head = data[:_SNIFFED_BYTES]
    if b"\0" in head and b"\0" in re.sub(rb'//.*|;.*|"(?:[^"\\\n]|\\.)*"?', b"", head):
        raise DllintError("this is a binary file, or UTF-16 text; dllint reads UTF-8")
