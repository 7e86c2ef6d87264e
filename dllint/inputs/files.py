"""Reads a file, or standard input, as text. Bitcode is printed, and other binaries are refused."""

import os
import re
import stat
import sys

from dllint.base import limits
from dllint.base.errors import DllintError
from dllint.base.paths import archive_of
from dllint.inputs.languages import is_source

STDIN = "-"
_SNIFFED_BYTES = 4096
BITCODE = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
BYTECODE = b"ML\xefR"
# ELF, Mach-O, WebAssembly, and COFF for x86-64, AArch64 and i686.
NATIVE_OBJECT = (
    *(b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\0asm"),
    *(b"\x64\x86", b"\x64\xaa", b"\x4c\x01"),
)
_BINARY_FORMATS = {
    (BYTECODE,): "MLIR bytecode, which dllint cannot read; print it as text with mlir-opt",
    NATIVE_OBJECT: "a native object, a binary with no IR; compile it with clang -flto for bitcode",
    (
        b"!<arch>\n",
        b"!<thin>\n",
    ): "an archive; `dllint check` reads one that is whole, not empty, and named *.a",
    (b"\xff\xfe\0\0", b"\0\0\xfe\xff"): "UTF-32 text, which MLIR cannot read; save it as UTF-8",
    (b"\xff\xfe", b"\xfe\xff"): "UTF-16 text, which MLIR cannot read; save it as UTF-8",
}


class Refused(DllintError):
    """Raised for input that dllint does not check. `data` is what it had read by then."""

    def __init__(self, reason: str, data: bytes) -> None:
        super().__init__(reason)
        self.data = data

    @property
    def is_ir(self) -> bool:
        """Whether the input is bytecode or bitcode, and so has a layout that went unchecked."""
        return self.data.startswith((BYTECODE, *BITCODE))


class PrintedBitcode(bytes):
    """The text of bitcode. No file holds it, so no fix can be written to it."""

    original: bytes


def read(path: str) -> bytes:
    """Return the text of a file or of standard input, or raise `DllintError`."""
    try:
        if path == STDIN:
            data = _read_stream(sys.stdin.fileno())
        elif archive := archive_of(path):
            from dllint.inputs.archives import read_member

            data = read_member(archive, path)
        else:
            with open(path, "rb", buffering=0) as file:
                size = os.fstat(file.fileno()).st_size
                limits.require("file size", size)
                data = file.read() if size else _read_stream(file.fileno())
    except OSError as error:
        raise DllintError(error.strerror or "cannot be read") from None
    return data if is_source(path) else as_text(data)  # a compiler may take another encoding


def is_stream(path: str) -> bool:
    """Return whether a path is standard input or a pipe, which can be read only once."""
    try:
        return path == STDIN or stat.S_ISFIFO(os.stat(path).st_mode)
    except OSError:
        return False


def is_blank(data: bytes) -> bool:
    """Return whether a text is empty or only white space."""
    return not data or data.isspace()


def refuse_empty_stream(path: str, data: bytes) -> None:
    """Raise `DllintError` for an empty pipe, since a compiler that crashes prints nothing."""
    if is_blank(data) and is_stream(path):
        what = "standard input" if path == STDIN else "the pipe"
        raise DllintError(
            f"{what} is empty, so there is nothing to check; did the command that feeds it fail?"
        )


def as_text(data: bytes) -> bytes:
    """Return some bytes as text. Bitcode is printed, and any other binary is refused."""
    if not data.startswith(BITCODE):
        require_text(data)
        return data
    from dllint.inputs import bitcode

    try:
        text = PrintedBitcode(bitcode.printed(data))
    except ValueError as error:
        raise Refused(f"this is LLVM bitcode; {error}", data) from None
    limits.require("file size", len(text))
    text.original = data
    return text


def _read_stream(descriptor: int) -> bytes:
    from io import BytesIO

    buffer = BytesIO()
    try:
        while piece := os.read(descriptor, 2**20):
            buffer.write(piece)
            limits.require("file size", buffer.tell())
    except limits.LimitError as error:
        raise Refused(str(error), buffer.getvalue()) from None
    return buffer.getvalue()


def require_text(data: bytes) -> None:
    """Refuse a binary file. No trigger would match in it, so it would pass in silence."""
    for magic, explanation in _BINARY_FORMATS.items():
        if data.startswith(magic):
            raise Refused(f"this is {explanation}", data)
    head = data[:_SNIFFED_BYTES]
    if b"\0" in head and b"\0" in re.sub(rb'//.*|;.*|"(?:[^"\\\n]|\\.)*"?', b"", head):
        raise Refused("this is a binary file, or UTF-16 text; dllint reads UTF-8", data)
