"""Prints LLVM bitcode as text, in another process, since a damaged file can crash LLVM's reader.

That process runs this file, and lasts for many inputs.
"""

import atexit
import faulthandler
import os
import pickle
import struct
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from threading import Lock

_SECONDS, _BYTES_PER_SECOND = 20, 100_000  # after which the reader is taken to hang
# From llvm/include/llvm/Bitcode/LLVMBitCodes.h.
_MAGIC, _WRAPPER_MAGIC = b"BC\xc0\xde", b"\xde\xc0\x17\x0b"
_MODULE_BLOCK, _IDENTIFICATION_BLOCK, _STRING_TABLE_BLOCK = 8, 13, 23
_printers: dict[int, subprocess.Popen[bytes]] = {}  # by process, since workers are forked
_lock = Lock()


def printed(data: bytes) -> bytes:
    """Return bitcode as text, with the line numbers of llvm-dis. Raises `ValueError`."""
    if not find_spec("llvmlite"):
        raise ValueError("to read it, install dllint[bitcode], or print it as text with llvm-dis")
    with _lock:
        if os.getpid() not in _printers:
            command, pipe = [sys.executable, "-P", __file__], subprocess.PIPE
            _printers[os.getpid()] = subprocess.Popen(
                command, -1, None, pipe, pipe, subprocess.DEVNULL
            )
        printer = _printers[os.getpid()]
        assert printer.stdin
        assert printer.stdout
        try:
            pickle.dump(data, printer.stdin)
            printer.stdin.flush()
            text, error = pickle.load(printer.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            text, error = b"", "LLVM's reader crashed"
        if error:
            _stop()
            raise ValueError(f"it is damaged, or too new for llvmlite: {error}")
    return b"; printed from bitcode\n%s" % text


@atexit.register
def _stop() -> None:
    if printer := _printers.pop(os.getpid(), None):
        with suppress(OSError), printer:
            printer.kill()


def _modules(data: bytes) -> list[bytes]:
    """Return each module of a file as bitcode of its own, since llvmlite reads only one at a time.

    `-fsplit-lto-unit` writes two, which share the string table that follows them.
    """
    stream = data
    if data.startswith(_WRAPPER_MAGIC) and len(data) >= 16:  # as Apple's targets have it
        start, size = struct.unpack_from("<II", data, 8)
        stream = data[start : start + size]
    modules, waiting, identification, position = [], list[bytes](), b"", len(_MAGIC)
    while position + 8 <= len(stream):
        # A block at the top level starts with a word that has its kind, and one with its length.
        header, words = struct.unpack_from("<II", stream, position)
        kind, block = header >> 2 & 0xFF, stream[position : position + 8 + 4 * words]
        position += len(block)
        if kind == _IDENTIFICATION_BLOCK:
            identification = block
        elif kind == _MODULE_BLOCK:
            waiting.append(_MAGIC + identification + block)
        elif kind == _STRING_TABLE_BLOCK:
            modules += [module + block for module in waiting]
            waiting = []
    return modules if len(modules) > 1 and not waiting else [data]


def _serve() -> None:
    """Answer each request on standard input with the text of its bitcode, or with an error."""
    from llvmlite import binding  # type: ignore[import-untyped]

    while True:
        data, text, error = pickle.load(sys.stdin.buffer), b"", ""
        faulthandler.dump_traceback_later(_SECONDS + len(data) / _BYTES_PER_SECOND, exit=True)
        try:
            context, (first, *others) = binding.create_context(), _modules(data)
            with binding.parse_bitcode(first, context) as module:
                for other in others:  # they are parts of one translation unit
                    module.link_in(binding.parse_bitcode(other, context))
                text = str(module).encode()
        except RuntimeError as refusal:
            error = str(refusal).strip().rpartition("\n")[2]
        faulthandler.cancel_dump_traceback_later()
        pickle.dump((text, error), sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    _serve()
