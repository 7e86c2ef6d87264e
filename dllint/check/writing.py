"""Replaces a file's text atomically, for the same readers and writers as before."""

import errno
import os
import shutil
import tempfile
from contextlib import suppress

from dllint.base import interrupts

_ACL = "system.posix_acl_access"


@interrupts.deferred()  # or the temporary file would stay
def replace_file(path: str, old: bytes | None, new: bytes) -> None:
    """Through any symlinks. Raises `OSError`, also if the file no longer holds `old`.

    With no `old`, it makes the file.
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
            with open(target, "rb") as file:  # last, so that a save has the least time to slip in
                if file.read() != old:
                    raise OSError(errno.EBUSY, "it was saved while dllint ran")
        os.replace(temporary, target)
    except BaseException:
        os.unlink(temporary)
        raise


def _copy_permissions(source: str, copy: str) -> None:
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
