"""Replaces a file's text atomically, for the same readers and writers as before."""

import errno
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from dllint.base import interrupts

_ACL = "system.posix_acl_access"


@contextmanager
def locked(path: str) -> Iterator[None]:
    """Make other runs wait, by a lock on the file's folder, since the file itself gets replaced.

    Where there is no such lock, `replace_file` still refuses a file that has changed.
    """
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # as on some network drives
                folder = os.open(os.path.dirname(os.path.realpath(path)), os.O_RDONLY)
                stack.callback(os.close, folder)
                fcntl.flock(folder, fcntl.LOCK_EX)
        yield


@interrupts.deferred()  # or the temporary file would stay
def replace_file(path: str, old: bytes | None, new: bytes) -> None:
    """Replace a file's text atomically, through any symlinks. With no `old` text, make the file.

    Raise `OSError` if that fails, or if the file no longer holds `old`.
    """
    target = os.path.realpath(path)
    if old is not None and not (os.access(target, os.W_OK) and os.path.isfile(target)):
        raise PermissionError(errno.EACCES, "it is not a writable file")
    descriptor, temporary = tempfile.mkstemp(prefix=".dllint-", dir=os.path.dirname(target))
    try:
        with open(descriptor, "wb") as file:
            file.write(new)
            file.flush()
            os.fsync(descriptor)
        if old is None:
            os.umask(mask := os.umask(0))  # the only way to read it
            os.chmod(temporary, 0o666 & ~mask)
        else:
            _copy_permissions(target, temporary)
        if _contents(target) != old:  # last, so that a save has the least time to slip in
            raise OSError(errno.EBUSY, "it was saved while dllint ran")
        os.replace(temporary, target)
    except BaseException:
        os.unlink(temporary)
        raise


def _contents(path: str) -> bytes | None:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        return file.read()
    return None


def _copy_permissions(source: str, copy: str) -> None:
    """Give a new file the owner, the mode and the ACL of the one that it replaces."""
    status = os.stat(source)
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # only root may give files away
            os.chown(copy, status.st_uid, -1)
        if os.stat(copy).st_gid != status.st_gid:
            os.chown(copy, -1, status.st_gid)  # or another group would get this one's rights
    if hasattr(os, "listxattr"):
        with suppress(OSError):  # the folder's default ACL, if it has one
            os.removexattr(copy, _ACL)
    shutil.copystat(source, copy)  # the mode, and on Linux the ACL
    os.utime(copy)
