"""Makes paths relative to a folder, even where one of the two is spelled through a symlink."""

import os


def path_within(path: str, folder: str) -> str | None:
    """Return the path from `folder` with forward slashes, or None if it is not below `folder`.

    A shell's $PWD keeps the links that `os.getcwd` resolves, so either argument may be spelled with
    them. Links below the folder stay, since patterns and repositories know them by their own names.
    """
    path, start = os.path.abspath(path), os.path.join(os.path.abspath(folder), "")
    if not path.startswith(start):
        start = os.path.join(os.path.realpath(folder), "")
        parts = path.split(os.sep)
        heads = (os.sep.join(parts[:end]) + os.sep for end in range(1, len(parts)))
        for head in filter(os.path.isdir, heads):
            if (real := os.path.join(os.path.realpath(head), "")).startswith(start):
                path = real + path.removeprefix(head)
                break
        else:
            return None
    return path.removeprefix(start).replace(os.sep, "/")


def path_in_repository(path: str) -> str | None:
    """Return the path from the root of the enclosing Git repository, or None outside one."""
    folder = os.path.abspath(path)
    while folder != (folder := os.path.dirname(folder)):
        if os.path.exists(os.path.join(folder, ".git")):
            return path_within(path, folder)
    return None


ARCHIVE_SUFFIXES = (".a", ".lib", ".rlib")


def archive_of(path: str) -> str | None:
    """Return the archive in a member's name, such as `libcore.a(parser.c.o)`, or else None."""
    if path.endswith(")"):
        for suffix in ARCHIVE_SUFFIXES:
            stem, found, _ = path.rpartition(f"{suffix}(")
            if found:
                return stem + suffix
    return None
