"""The `dllint` command. Only the module of the chosen subcommand is imported."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress

from dllint.base import interrupts
from dllint.base.errors import DllintError, describe_bug, did_you_mean, nearest
from dllint.base.version import __version__
from dllint.cli.common import (
    ERASE_LINE,
    FAILED,
    complain,
    flush_output,
    new_parser,
    parse_arguments,
    stdin_is_terminal,
)
from dllint.cli.postponing import postpone_unused_imports

COMMANDS = {
    "check": "check files and folders (the default: `dllint PATH...` does the same)",
    "query": "give the size and alignment of types, and the entry that decided them",
    "show": "print the tree of scopes, with what is in force in each, and their structs",
    "diff": "show the settings and structs that differ between two layouts, or after each pass",
    "convert": "convert between a layout string, a spec and a triple",
    "rule": "list the rules, or explain one",
    "server": "run the language server on standard input and output",
}
_OTHER_TOOLS_WORDS = {
    "lint": "check",
    "fix": "check --fix",
    "explain": "rule",
    "version": "--version",
}
_INTERRUPTED, _PIPE_CLOSED = 130, 141
_BEFORE_EXIT: list[Callable[[], None]] = []
_STREAM_ERRORS = OSError, ValueError, RuntimeError  # broken, closed, or interrupted in a write


def main(arguments: list[str]) -> int:
    """Run the command that the arguments name, and return its exit code."""
    first = arguments[0] if arguments else ""
    if first == "--version":
        print(f"dllint {__version__}")
        return 0
    if first == "help":
        return _help(arguments[1:])
    if first in ("", "-h", "--help"):
        print(_usage(), file=sys.stdout if first else sys.stderr)
        return 0 if first else FAILED
    is_command = first in COMMANDS
    if not is_command and (meant := _command_meant(first)):
        complain(f"{first} is no command and no path; did you mean `dllint {meant}`?")
        return FAILED
    return _run_command(first, arguments[1:]) if is_command else _run_command("check", arguments)


def _run_command(name: str, words: list[str]) -> int:
    command = __import__(f"dllint.cli.{name}", fromlist=["run"])
    parser = new_parser(name, COMMANDS[name])
    command.configure(parser)
    try:
        status: int = command.run(parse_arguments(parser, words))
    except SystemExit as exit_request:  # from argparse
        if exit_request.code and "--pass-through" in words and not stdin_is_terminal():
            from dllint.cli.pass_through import copy_input

            copy_input()
        return int(exit_request.code or 0)
    except DllintError as error:
        complain(*error.args)
        return FAILED
    return status


def _help(words: list[str]) -> int:
    if not words or words[0] in ("help", "-h", "--help"):
        return main(["--help"])
    if words[0] not in COMMANDS:
        complain(f"unknown command {words[0]!r}{did_you_mean(words[0], [*COMMANDS])}")
        return FAILED
    return _run_command(words[0], ["--help"])


def _command_meant(word: str) -> str | None:
    if not word.isalpha() or os.path.lexists(word):
        return None
    return _OTHER_TOOLS_WORDS.get(word) or nearest(word, [*COMMANDS, "help"], likeness=0.7)


def _usage() -> str:
    commands = "\n".join(f"  {name:<9}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: dllint [--version] COMMAND ...\n\n"
        f"A verifier and linter for MLIR data-layout specs.\n\n{commands}\n\n"
        "`dllint help COMMAND` lists a command's flags."
    )


def run() -> None:
    """Run the command as a process of its own. No traceback gets past this."""
    gc.set_threshold(200_000, 20, 20)  # frequent collection only slows the imports down
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it searches every package for one
    _prepare_streams()
    if "--allow-plugins" in sys.argv:
        from dllint.cli import isolation

        _BEFORE_EXIT.append(isolation.supervise())
        isolation.reserve_streams()
    elif "server" not in sys.argv:  # The server and plugins may use those modules in earnest.
        postpone_unused_imports()
    interrupts.handle_with(_exit_interrupted)
    try:
        status = main(sys.argv[1:])
        flush_output()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flushes again
        status = _PIPE_CLOSED if isinstance(error, BrokenPipeError) else FAILED
        if status == FAILED:
            complain(f"{error.filename or 'cannot write the output'}: {error.strerror}")
    except Exception as error:
        complain(f"internal error: {describe_bug(error)}")
        status = FAILED
    _exit(status)


def _prepare_streams() -> None:
    """Make the standard streams blocking and UTF-8, whatever the parent process left them as."""
    if sys.stdout is None:  # There is nowhere to report to.
        sys.exit(FAILED)
    if sys.stderr is None:  # The exit code still tells, and --pass-through must still copy.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        sys.stderr = open(2, "w")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    for descriptor in (0, 1, 2):
        with suppress(OSError, AttributeError):  # It is closed, or this is Windows.
            os.set_blocking(descriptor, True)


def _exit_interrupted() -> None:
    with suppress(*_STREAM_ERRORS):
        if sys.stderr.isatty():
            sys.stderr.write(ERASE_LINE)  # the progress line
    _exit(_INTERRUPTED)


def _exit(status: int) -> None:
    for stream in (sys.stdout, sys.stderr):
        with suppress(*_STREAM_ERRORS):
            stream.flush()
    for function in _BEFORE_EXIT:
        function()
    os._exit(status)  # spares the run the tearing down of every module
