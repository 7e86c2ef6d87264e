"""Reads the members of a static library, in the formats of GNU, BSD and COFF, and thin ones.

A member is named as linkers name it: `libcore.a(parser.c.o)`.
"""

import os
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import BinaryIO, NamedTuple

from dllint.base import limits
from dllint.base.errors import DllintError

_REGULAR, _THIN = b"!<arch>\n", b"!<thin>\n"
_HEADER_SIZE = 60
_LONG_NAMES = b"//"
_INDEXES = (b"/", b"/SYM64/", b"/<ECSYMBOLS>/", b"/<XFGHASHMAP>/")
_BSD_INDEX, _BSD_LONG_NAME = b"__.SYMDEF", b"#1/"


class _MemberBytes(NamedTuple):
    """Where a member's bytes lie: in the archive, or in a file of their own if it is thin."""

    path: str
    start: int
    size: int


def member_names(archive: str) -> list[str]:
    """Return the full name of each member, in order. Raises `DllintError` and `OSError`."""
    return [f"{archive}({name})" for name in _directory(archive)]


def read_member(archive: str, name: str, most: int | None = None) -> bytes:
    """Return a member's bytes, or only the first `most`. Raises `DllintError` and `OSError`."""
    extent = _directory(archive).get(name[len(archive) + 1 : -1])
    if extent is None:
        raise DllintError("the archive has no such member")
    if not os.path.isfile(extent.path):
        raise DllintError(f"the archive is thin, and its member {extent.path} is missing")
    # A thin archive's record of a size is stale once the file is built again.
    size = extent.size if extent.start else os.path.getsize(extent.path)
    limits.require("file size", size)
    with open(extent.path, "rb") as file:
        file.seek(extent.start)
        return file.read(min(size, most or size))


def _directory(archive: str) -> dict[str, _MemberBytes]:
    status = os.stat(archive)
    return _read_directory(archive, status.st_ino, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=16)
def _read_directory(archive: str, *_version: int) -> dict[str, _MemberBytes]:
    """Return the members by their base names. A name that comes again gets `#2`, and so on."""
    directory, seen = {}, Counter[str]()
    with open(archive, "rb") as file:
        for name, extent in _members(file, archive):
            base = os.path.basename(name)
            seen[base] += 1
            directory[base if seen[base] == 1 else f"{base}#{seen[base]}"] = extent
    return directory


def _members(file: BinaryIO, archive: str) -> Iterator[tuple[str, _MemberBytes]]:
    magic, long_names, end = file.read(len(_THIN)), b"", os.fstat(file.fileno()).st_size
    if magic not in (_REGULAR, _THIN):
        raise DllintError("this is no archive")
    while header := file.read(_HEADER_SIZE):
        name, digits, start = header[:16].rstrip(b" "), header[48:58].strip(), file.tell()
        is_whole = header[58:] == b"`\n" and digits.isdigit()
        size, is_table = int(digits) if is_whole else 0, name in (_LONG_NAMES, *_INDEXES)
        stored = size if magic == _REGULAR or is_table else 0
        if not is_whole or start + stored > end:
            raise DllintError("this archive is damaged or cut short; build it again")
        skipped = 0
        if name == _LONG_NAMES:
            long_names = file.read(size).replace(b"\0", b"\n")
        elif name.startswith(_BSD_LONG_NAME) and name[3:].isdigit():  # it precedes the data
            skipped = min(int(name[3:]), size)
            name = file.read(skipped).rstrip(b"\0")
        elif name.startswith(b"/") and name[1:].isdigit():
            offset = int(name[1:])
            name = long_names[offset : long_names.find(b"\n", offset)]
        if not (is_table or name.startswith(_BSD_INDEX)):
            text = os.fsdecode(name.removesuffix(b"/"))
            if magic == _THIN:
                folder = os.path.dirname(os.path.realpath(archive))
                yield text, _MemberBytes(os.path.join(folder, text), 0, size)
            else:
                yield text, _MemberBytes(archive, start + skipped, size - skipped)
        file.seek(start + stored + stored % 2)
