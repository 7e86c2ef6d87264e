"""`--pass-through`: the copy is made before anything can go wrong with the check."""

import os
import sys
from io import BytesIO

from dllint.base import limits


def copy_input() -> bytes:
    """Copy standard input to standard output, and return it, cut short past the size limit."""
    kept, has_reader = BytesIO(), True
    while piece := os.read(sys.stdin.fileno() if sys.stdin else 0, 2**20):
        if kept.tell() <= limits.bound("file size"):
            kept.write(piece)
        elif not has_reader:
            break
        try:
            while piece and has_reader:
                piece = piece[os.write(sys.stdout.fileno(), piece) :]
        except BrokenPipeError:  # the next command has seen enough, but the check has not
            has_reader = False
    return kept.getvalue()
