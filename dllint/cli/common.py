"""Flags and messages that several subcommands share."""

from __future__ import annotations

import argparse
import os
import sys

from dllint.base.errors import DllintError
from dllint.base.wording import printable
from dllint.facts import releases
from dllint.inputs import files
from dllint.settings.loading import load_settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TextIO

    from dllint.settings.config import Settings

FINDINGS, FAILED = 1, 2
ERASE_LINE = "\r\x1b[K"


def new_parser(command: str, summary: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(
        prog=f"dllint {command}",
        description=summary,
        allow_abbrev=False,  # or a new flag could break a script that abbreviates an old one
        # With a fixed width, argparse need not import `shutil` to measure the terminal.
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, width=100),
    )


def parse_arguments(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Parse flags and paths in any order.

    `parse_intermixed_args` takes a name after `--` for a flag, so a NUL hides each such name from
    it.
    """
    while "--cflags" in words[: words.index("--") if "--" in words else -1]:
        at = words.index("--cflags")  # argparse would take a value such as -O2 for a flag.
        words = [*words[:at], f"--cflags={words[at + 1]}", *words[at + 2 :]]
    cut = words.index("--") if "--" in words else len(words)
    arguments = parser.parse_intermixed_args([*words[:cut], *(f"\0{w}" for w in words[cut + 1 :])])
    for name, value in vars(arguments).items():
        if isinstance(value, str):
            setattr(arguments, name, value.removeprefix("\0"))
        elif isinstance(value, list):
            setattr(arguments, name, [item.removeprefix("\0") for item in value])
    return arguments


def add_settings_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--mlir-version",
        type=int,
        choices=releases.ALL,
        metavar=f"{releases.OLDEST}..{releases.NEWEST}",
        help=f"the MLIR release to follow (default: {releases.DEFAULT})",
    )
    parser.add_argument("--config", metavar="FILE", help="read the settings from this file")


def add_target_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target",
        metavar="TRIPLE",
        help="the target of each top module or .ll file that names none",
    )
    parser.add_argument("--expect-layout", metavar="STRING", help="the layout that each must have")


def add_plugins_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--allow-plugins", action="store_true", help="run the plugins that the settings name"
    )


def add_scope_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--at",
        metavar="LINE|@symbol",
        help="the scope to ask (default: the outermost module with a layout)",
    )


def add_color_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--color",
        choices=("auto", "always", "never"),
        default="auto",
        help="auto follows $NO_COLOR, then $FORCE_COLOR, then the terminal",
    )


def wants_color(choice: str, stream: TextIO) -> bool:
    """Return whether to colour a stream, by `--color`, the environment and the terminal."""
    if choice != "auto" or os.environ.get("NO_COLOR"):
        return choice == "always"
    is_forced = os.environ.get("FORCE_COLOR", "") not in ("", "0")
    return is_forced or (stream.isatty() and os.environ.get("TERM") != "dumb")


def settings_from(arguments: argparse.Namespace) -> Settings:
    return load_settings(arguments.config, mlir_version=arguments.mlir_version)


def read_named(path: str) -> bytes:
    """Return a file's text, or raise an error that names the file."""
    try:
        data = files.read(path)
        files.refuse_empty_stream(path, data)
    except DllintError as error:
        raise DllintError(f"{path}: {error}") from None
    return data


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{printable(line)}\n" for line in lines)


def stdin_is_terminal() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()


def flush_output() -> None:
    if not sys.stdout.closed:  # the language server closes it as it stops
        sys.stdout.flush()


def complain(*lines: str, level: str = "error") -> None:
    flush_output()  # keeps the order where both streams go to one place
    sys.stderr.writelines(f"dllint: {level}: {printable(line)}\n" for line in lines)
