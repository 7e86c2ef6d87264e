"""Keeps tables that are slow to build beside the bytecode of the file that defines them.

Whoever can write there can already replace the code, so unpickling from it adds no risk.
"""

import os
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

T = TypeVar("T")


def stored(definition: str, library_version: str, build: Callable[[], T]) -> T:
    """The result of `build`, which depends only on the file `definition` and on one library."""
    with open(definition, "rb") as file:
        stamp = (zlib.crc32(file.read()), library_version)
    folder, name = os.path.split(definition)
    path = os.path.join(folder, "__pycache__", f"{name}.pickle")
    # A damaged pickle can raise nearly anything, and rebuilding cures all of it.
    with suppress(Exception), open(path, "rb") as file:
        if pickle.load(file) == stamp:
            return cast(T, pickle.load(file))
    tables = build()
    with suppress(OSError):  # a read-only install builds them on every run
        os.makedirs(os.path.dirname(path), exist_ok=True)
        draft = f"{path}.{os.getpid()}"
        with open(draft, "wb") as output:
            output.write(pickle.dumps(stamp) + pickle.dumps(tables))
        os.replace(draft, path)
    return tables
