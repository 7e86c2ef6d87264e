"""The languages that dllint reads, and which one a file is in."""

import re

_SNIFFED_BYTES = 4096


class Language:
    def __init__(
        self,
        *comments: bytes,
        comment_end: bytes = b"",
        is_source: bool = False,
        infers_layout: bool = False,
        serves_every_module: bool = False,
    ) -> None:
        self.comments = comments  # the marks that open one; dllint writes the first
        self.comment_end = comment_end
        self.is_source = is_source  # it is no IR, but may hold some
        # Whether its reader takes a missing layout from the triple, and upgrades an older one.
        self.infers_layout = infers_layout
        self.serves_every_module = serves_every_module


MLIR = Language(b"//")
LLVM_IR = Language(b";", infers_layout=True)
# A bare string in a compiler's source. Its unit is the header of LLVM IR that it will become.
LAYOUT_STRING = Language(infers_layout=True, serves_every_module=True)

CPP, GO, RUST, TABLEGEN = (Language(b"//", b"/*", is_source=True) for _ in range(4))
CMAKE, JULIA, PYTHON = (Language(b"#", is_source=True) for _ in range(3))
JSON = Language(is_source=True)
MARKDOWN = Language(b"<!--", comment_end=b" -->", is_source=True)

IR_SUFFIXES = {"mlir": MLIR, "fir": MLIR, "cir": MLIR, "ll": LLVM_IR}
SOURCE_SUFFIXES = {
    **dict.fromkeys(("c", "cc", "cpp", "cxx", "h", "hh", "hpp", "hxx", "inc", "cu", "cuh"), CPP),
    "py": PYTHON,
    "rs": RUST,
    "jl": JULIA,
    "go": GO,
    "td": TABLEGEN,
    "cmake": CMAKE,
    "json": JSON,
    "md": MARKDOWN,
}
CMAKE_LISTS = "CMakeLists.txt"
_BY_SUFFIX = IR_SUFFIXES | SOURCE_SUFFIXES


def language_named(path: str) -> Language | None:
    _, dot, suffix = path.rpartition(".")
    if path.endswith(CMAKE_LISTS):
        return CMAKE
    return _BY_SUFFIX.get(suffix.lower()) if dot else None


def is_ir(path: str) -> bool:
    language = language_named(path)
    return language is not None and not language.is_source


def is_source(path: str) -> bool:
    language = language_named(path)
    return language is not None and language.is_source


def language_of(path: str, data: bytes) -> Language:
    """By the suffix. Without a known one, as from `clang -emit-llvm -o -`, by the header."""
    if language := language_named(path):
        return language
    header = rb"(?m)^(target (datalayout|triple) =|source_filename =|; ModuleID =|define .*@)"
    return LLVM_IR if re.search(header, data[:_SNIFFED_BYTES]) else MLIR
