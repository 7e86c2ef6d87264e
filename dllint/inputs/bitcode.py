"""Prints LLVM bitcode as text, in another process, since a damaged file can crash LLVM's reader.

That process runs this file, and lasts for many inputs.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from threading import Lock

_SECONDS, _BYTES_PER_SECOND = 20, 100_000  # after which the reader is taken to hang
_printers: dict[int, subprocess.Popen[bytes]] = {}  # by process, since workers are forked
_lock = Lock()


def printed(data: bytes) -> bytes:
    """With the line numbers of llvm-dis. Raises `ValueError`."""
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


def _serve() -> None:
    from llvmlite import binding  # type: ignore[import-untyped]

    while True:
        data, text, error = pickle.load(sys.stdin.buffer), b"", ""
        faulthandler.dump_traceback_later(_SECONDS + len(data) / _BYTES_PER_SECOND, exit=True)
        try:
            with binding.parse_bitcode(data, binding.create_context()) as module:
                text = str(module).encode()
        except RuntimeError as refusal:
            error = str(refusal).strip().rpartition("\n")[2]
        faulthandler.cancel_dump_traceback_later()
        pickle.dump((text, error), sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    _serve()
