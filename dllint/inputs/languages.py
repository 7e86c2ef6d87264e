"""The languages that dllint reads, and which one a file is in."""

import re
from codecs import BOM_UTF8

_HEADING = rb"(?:\xef\xbb\xbf)?(?>(?:\s+|//[^\r\n]*)*)"
_MLIR_LINE = (
    rb'(?:builtin\.)?module\s*(?:[{@]|attributes\b)|"\w+\.[\w.]+"\s*\(|\w+\.[\w.]+(?: \w+)* [@{%]'
    rb"|[#!][A-Za-z_][\w$.-]*\s*[=<]|%[\w$.-]+(?::\d+)?\s*[=,](?! type )|\{-#"
)
_IN_MLIR = rb'(?m)^(?:[ \t]*(?:%s)|[^\n"]*(?:= #dlti\.|llvm\.data_layout = "))' % _MLIR_LINE
_LLVM_LINE = (
    rb"[\r\n][ \t]*(?:target[ \t]+(?:datalayout|triple)[ \t]*=|source_filename =|; ModuleID ="
    rb"|(?:define|declare) [^\n@]*@|@[\w.$]+ = (?:\w+ )*(?:global|constant) )"
)


class Language:
    """What dllint needs to know of a file's language."""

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
UNKNOWN = Language(b"//", b"/*", b"#", b";", b"--", is_source=True)

IR_SUFFIXES = {"mlir": MLIR, "fir": MLIR, "cir": MLIR, "ll": LLVM_IR}
SOURCE_SUFFIXES = {
    **dict.fromkeys(("c", "cc", "cpp", "cxx", "h", "hh", "hpp", "hxx", "inc", "cu", "cuh"), CPP),
    **dict.fromkeys(
        ("hip", "m", "mm", "cl", "metal", "cppm", "ixx", "inl", "ipp", "tpp", "def"), CPP
    ),
    **dict.fromkeys(("py", "pyi", "pyx", "bzl"), PYTHON),
    "rs": RUST,
    "jl": JULIA,
    "go": GO,
    "td": TABLEGEN,
    "cmake": CMAKE,
    "json": JSON,
    **dict.fromkeys(("md", "markdown", "mdx"), MARKDOWN),
}
CMAKE_LISTS = "CMakeLists.txt"
TEMPLATE_SUFFIXES = ("in", "j2", "jinja", "tmpl")  # after that of a source
_BY_SUFFIX = IR_SUFFIXES | SOURCE_SUFFIXES


def language_named(path: str) -> Language | None:
    """Return the language that a file's name stands for, if any."""
    stem, dot, suffix = path.rpartition(".")
    if suffix in TEMPLATE_SUFFIXES:
        language = language_named(stem)
        return language if language and language.is_source else None
    if path.endswith(CMAKE_LISTS):
        return CMAKE
    return _BY_SUFFIX.get(suffix.lower()) if dot else None


def compiled_language(path: str) -> str | None:
    """Return clang's name for the language of a C or C++ file that is no header, or else None."""
    suffix = path.rpartition(".")[2]
    return "c" if suffix == "c" else "c++" if suffix in ("cc", "cpp", "cxx") else None


def is_ir(path: str) -> bool:
    language = language_named(path)
    return language is not None and not language.is_source


def is_source(path: str) -> bool:
    language = language_named(path)
    return language is not None and language.is_source


def language_shown(data: bytes) -> Language:
    """Return the language that a text looks like, for one with no known suffix."""
    if starts_like_mlir(data):
        return MLIR
    if re.search(_LLVM_LINE, b"\n" + data.removeprefix(BOM_UTF8)):
        return LLVM_IR
    return MLIR if re.search(_IN_MLIR, data) else UNKNOWN


def starts_like_mlir(data: bytes) -> bool:
    return bool(re.match(rb"%s(?:%s|\Z)" % (_HEADING, _MLIR_LINE), data))
