"""Compiles a C or C++ file to LLVM IR, in memory, so that it can be a member of a program."""

import glob
import os
import re
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dllint.base import limits
from dllint.base.errors import DllintError
from dllint.inputs.languages import compiled_language

# Only above -O0 does clang describe the functions that a file declares. With its passes turned off
# the code keeps the struct types, which an optimiser would turn into plain offsets.
_FLAGS = (
    *("-S", "-emit-llvm", "-g", "-gcolumn-info", "-O1", "-Xclang", "-disable-llvm-passes"),
    *("-fstandalone-debug", "-fno-discard-value-names", "-fno-lto", "-fno-crash-diagnostics"),
    *("-fno-color-diagnostics", "-w", "-o", "-"),
)
_LIST_HEADERS = "-H"
# A build's flags that would write a file, or change the paths in the debug info.
_DROPPED = re.compile(
    r"-M(M?D|P|[FJTQ].+)|-Wp,-M.*|--?save-(temps|stats).*|-ftime-trace.*|-ftest-coverage|--coverage"
    r"|-f(save-)?optimization-record.*|-f(debug|file)-(prefix-map|compilation-dir)=.*"
    r"|-fstack-usage|-fproc-stat-report.*"
)
_DROPPED_WITH_VALUE = ("-o", "-MF", "-MJ", "-MT", "-MQ", "--serialize-diagnostics")
_HEADER_LINE = re.compile(r"(?m)^(\.+) (.+)\n")
_MOST_ERROR_LINES = 20


class Compilation(NamedTuple):
    """What clang made of a source file."""

    ir: bytes
    # Each included file by its real path, with the header through which the source reaches it.
    headers: dict[str, str]


def compile_source(path: str, text: bytes, triple: str | None, flags: Sequence[str]) -> Compilation:
    """Compile a file's text, for `triple` or else for clang's own target.

    Raises `DllintError`, with the command, if there is no clang or it fails.
    """
    language = compiled_language(path) or "c"
    target = [f"--target={triple}"] if triple else []
    inputs, stdin = _inputs(path, text)
    clang = find_clang()
    command = [clang or "clang", *target, *_kept(flags, language), *_FLAGS, "-x", language, *inputs]
    shown = f"the command is: {shlex.join(command)}"
    if clang is None:
        raise DllintError(
            "there is no clang on PATH to compile it; install one, set DLLINT_CLANG, or link its "
            f"LLVM IR in its place; {shown}"
        )
    try:
        done = subprocess.run([*command, _LIST_HEADERS], input=stdin, capture_output=True)
    except OSError as error:
        raise DllintError(f"cannot run {clang}: {error.strerror}; {shown}") from None
    messages = os.fsdecode(done.stderr)
    if done.returncode or not done.stdout.startswith(b"; ModuleID"):
        lines = _HEADER_LINE.sub("", messages).partition("Multiple include guards")[0].splitlines()
        outcome = "failed" if done.returncode else "printed no LLVM IR"
        raise DllintError(
            f"clang {outcome}; give the flags that it needs with --cflags; {shown}",
            *lines[:_MOST_ERROR_LINES],
        )
    limits.require("file size", len(done.stdout))
    return Compilation(done.stdout, dict(_headers(messages)))


def _inputs(path: str, text: bytes) -> tuple[list[str], bytes]:
    """Return the arguments that name the source, and what clang is to get on standard input."""
    plain = os.path.join(os.curdir, path)  # so that it starts with neither - nor @
    # The driver hands the base name to its front end, which reads flags from a file named @FILE.
    is_on_disk = os.path.isfile(path) and Path(path).read_bytes() == text
    if not is_on_disk or os.path.basename(path).startswith("@"):
        name = "".join(f"\\{byte:03o}" for byte in os.fsencode(plain))
        marker = f'#line 1 "{name}"\n'.encode()
        return ["-iquote", os.path.dirname(plain), "-"], marker + text.removeprefix(b"\xef\xbb\xbf")

    return [plain], b""


def _kept(flags: Sequence[str], language: str) -> Iterator[str]:
    """Yield the user's flags, less those that write files and the other language's `-std`."""
    words = iter(flags)
    for flag in words:
        if flag in _DROPPED_WITH_VALUE:
            next(words, None)
        elif flag.startswith("-std="):
            if ("++" in flag) == ("++" in language):
                yield flag
        elif not _DROPPED.fullmatch(flag):
            yield flag


def _headers(messages: str) -> Iterator[tuple[str, str]]:
    """Read the list of `-H`, which has a dot before a header for each level of inclusion."""
    outermost, seen = "", set()
    for dots, header in _HEADER_LINE.findall(messages):
        outermost = header if len(dots) == 1 else outermost
        if header not in seen:
            seen.add(header)
            yield os.path.realpath(header), outermost


def find_clang() -> str | None:
    """Return `$DLLINT_CLANG`, else the newest clang on `PATH`, else None."""
    return os.environ.get("DLLINT_CLANG") or _newest_clang(os.environ.get("PATH", os.defpath))


@cache
def _newest_clang(search_path: str) -> str | None:
    found: dict[str, str] = {}
    # A relative folder on PATH would let the tree that is being checked supply the compiler.
    for folder in filter(os.path.isabs, search_path.split(os.pathsep)):
        for name in glob.glob("clang*", root_dir=folder):
            path = os.path.join(folder, name)
            is_clang = re.fullmatch(r"clang(-\d+)?(\.exe)?", name)
            if is_clang and os.path.isfile(path) and os.access(path, os.X_OK):
                found.setdefault(name, path)
    if len(found) < 2:
        return next(iter(found.values()), None)
    return max(found.values(), key=_major_version)


def _major_version(clang: str) -> int:
    """Return the number in its name. A plain `clang` is asked, and is 0 if it does not answer."""
    if number := re.search(r"clang-(\d+)", os.path.basename(clang)):
        return int(number[1])
    try:
        done = subprocess.run([clang, "-dumpversion"], capture_output=True, input=b"")
    except OSError:
        return 0
    return int(major) if (major := done.stdout.partition(b".")[0]).isdigit() else 0
