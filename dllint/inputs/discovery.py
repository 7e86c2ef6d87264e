"""Finds the files to check."""

from __future__ import annotations

import os
import re
from itertools import filterfalse

from dllint.base.errors import DllintError
from dllint.base.paths import ARCHIVE_SUFFIXES
from dllint.base.skipping import Skip
from dllint.inputs import skip_reasons
from dllint.inputs.files import BITCODE, STDIN, require_text
from dllint.inputs.languages import is_ir, language_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    from pathspec import GitIgnoreSpec

    from dllint.settings.config import Settings

    _Ignores = list[tuple[str, GitIgnoreSpec]]

_BINARY_SUFFIXES = (".bc", ".mlirbc")


def discover(
    paths: Iterable[str], settings: Settings, *, force_exclude: bool
) -> tuple[list[str], list[Skip]]:
    """Return the files to check, each once, and the binary files that were passed over.

    A named file is taken as it is, and a named folder is searched.
    """
    found: dict[str, str] = {}
    binaries: dict[str, Skip] = {}
    is_text = language_named if settings.sources else is_ir
    is_linking = bool(settings.links_all or settings.programs)

    def is_wanted(path: str) -> object:
        is_known = is_text(path) or path.lower().endswith(_BINARY_SUFFIXES)
        return is_known or (is_linking and not language_named(path))

    def add_built(path: str, *, is_named: bool) -> None:
        from dllint.inputs.members import built_modules

        taken, native = built_modules(path, is_named=is_named)
        found.update({os.path.abspath(module): module for module in taken})
        binaries.update({name: Skip(skip_reasons.NATIVE_OBJECT, path=name) for name in native})

    for path in paths:
        if path != STDIN and os.path.isdir(path):
            # All start with the folder's path, so that only it need be made absolute.
            lead = 0 if path == os.curdir else len(os.path.join(path, ""))
            folder = os.path.join(os.path.abspath(path), "")
            listed = dict.fromkeys(_files_under(path, is_wanted))
            if settings.links_all:  # Most projects have git ignore what they build.
                listed |= dict.fromkeys(_walk(path, _is_built, takes_ignored_files=True))
            for file in filterfalse(settings.is_excluded, listed):
                is_bitcode = file.lower().endswith(".bc")
                if file.lower().endswith(_BINARY_SUFFIXES):
                    if is_bitcode and settings.programs_of(file) and _is_binary(file):
                        found.setdefault(folder + file[lead:], file)
                    elif _is_binary(file):
                        reason = skip_reasons.BITCODE if is_bitcode else skip_reasons.BYTECODE
                        binaries[folder + file[lead:]] = Skip(reason, path=file)
                elif not is_linking or is_text(file) or os.path.isdir(file):
                    found.setdefault(folder + file[lead:], file)
                elif settings.programs_of(file):
                    add_built(file, is_named=False)
        elif force_exclude and path != STDIN and settings.is_excluded(path):
            continue
        elif path.endswith(ARCHIVE_SUFFIXES):
            add_built(path, is_named=True)
        else:
            found.setdefault(os.path.abspath(path), path)
    return [*found.values()], [skip for name, skip in binaries.items() if name not in found]


def names_a_file(text: str) -> bool:
    """Return whether what was given as a file's text is a path.

    No line of IR is only such characters.
    """
    if not re.fullmatch(r'[^\n\r{}<>"=;%]{1,4096}', text) or text.lstrip().startswith("//"):
        return False
    return bool(language_named(text) or re.fullmatch(r"\S*[/\\]\S*", text) or os.path.exists(text))


def _is_built(path: str) -> bool:
    return path.endswith((".o", ".obj", ".bc", *ARCHIVE_SUFFIXES))


def _is_binary(path: str) -> bool:
    """Return whether a file is no text.

    A script for the calculator bc has the suffix of bitcode.
    """
    try:
        with open(path, "rb") as file:
            require_text(head := file.read(64))
    except (OSError, DllintError):
        return True
    return head.startswith(BITCODE)


def _files_under(folder: str, is_wanted: Callable[[str], object]) -> Iterator[str]:
    """Yield the wanted files of a folder that git does not ignore."""
    listed = _listed_by_git(folder)
    if listed is None:
        return _walk(folder, is_wanted)
    wanted = sorted(filter(is_wanted, listed), key=lambda name: _walk_order(name.split("/")))
    paths = (os.path.normpath(name) for name in wanted)
    joined = (path if folder == os.curdir else os.path.join(folder, path) for path in paths)
    return filter(os.path.isfile, joined)  # git lists deleted files and broken links too


def _walk_order(parts: list[str]) -> tuple[list[str], str]:
    return parts[:-1], parts[-1]


def _listed_by_git(folder: str) -> list[str] | None:
    """Return a folder's files as git lists them, or None outside a work tree.

    It is None in an ignored folder too, since naming build/ asks for what is in it.
    """
    import subprocess

    def git(*arguments: str) -> subprocess.CompletedProcess[bytes]:
        # A repository's own settings can name a program to run as its file monitor.
        command = ["git", "-c", "core.fsmonitor=false", *arguments]
        return subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)

    try:
        listing = git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        if listing.returncode:
            return None
        names = os.fsdecode(listing.stdout).split("\0")[:-1]
        is_top = os.path.exists(os.path.join(folder, ".git"))
        is_ignored = not names and not is_top and git("check-ignore", "-q", ".").returncode == 0
    except OSError:  # no git, or a folder that cannot be entered
        return None
    return None if is_ignored else names


def _walk(
    top: str, is_wanted: Callable[[str], object], *, takes_ignored_files: bool = False
) -> Iterator[str]:
    """Yield the wanted files of a folder without git's help, obeying each .gitignore.

    With `takes_ignored_files`, those are obeyed only for folders.
    """
    pending: list[tuple[str, _Ignores]] = [(top, [])]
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
            if entry.is_dir(follow_symlinks=False):
                if entry.name != ".git" and not _is_ignored(path, ignores, is_folder=True):
                    folders.append((path, ignores))
            elif is_wanted(path) and _is_file(entry):
                is_left_out = not takes_ignored_files and _is_ignored(path, ignores)
                if not is_left_out:
                    yield path
        pending += reversed(folders)


def _is_file(entry: os.DirEntry[str]) -> bool:
    """Return whether an entry is a file or leads to one. Only a link costs a call to the system."""
    return os.path.isfile(entry) if entry.is_symlink() else entry.is_file()


def _ignores_in(folder: str) -> _Ignores:
    """Return the patterns of a folder's own .gitignore."""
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


def _is_ignored(path: str, ignores: _Ignores, *, is_folder: bool = False) -> bool:
    for folder, spec in reversed(ignores):
        relative = os.path.relpath(path, folder).replace(os.sep, "/")
        if is_folder:  # pathspec ranks `*` above a later `!*/`, and git takes the last match
            matching = (
                pattern for pattern in reversed(spec.patterns) if pattern.match_file(f"{relative}/")
            )
            verdict = next((pattern.include for pattern in matching), None)
        else:
            verdict = spec.check_file(relative).include
        if verdict is not None:
            return verdict
    return False
