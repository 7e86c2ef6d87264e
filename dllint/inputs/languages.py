"""The languages that dllint reads, and which one a file is in."""

import re

_SNIFFED_BYTES = 4096


class Language:
    def __init__(self, comment: bytes, *, infers_layout: bool) -> None:
        self.comment = comment
        # Whether its reader takes a missing layout from the triple, and upgrades an older one.
        self.infers_layout = infers_layout


MLIR = Language(b"//", infers_layout=False)
LLVM_IR = Language(b";", infers_layout=True)
BY_SUFFIX = {".mlir": MLIR, ".fir": MLIR, ".cir": MLIR, ".ll": LLVM_IR}


def language_named(path: str) -> Language | None:
    _, dot, suffix = path.lower().rpartition(".")
    return BY_SUFFIX.get(dot + suffix)


def language_of(path: str, data: bytes) -> Language:
    """By the suffix. Without a known one, as from `clang -emit-llvm -o -`, by the header."""
    if language := language_named(path):
        return language
    header = rb"(?m)^(target (datalayout|triple) =|source_filename =|; ModuleID =|define .*@)"
    return LLVM_IR if re.search(header, data[:_SNIFFED_BYTES]) else MLIR
