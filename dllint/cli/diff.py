"""dllint diff"""

import argparse
import json
import os
import sys

from dllint import api
from dllint.base.errors import DllintError
from dllint.cli import common
from dllint.facts.llvm.targets import Definitions, find_target
from dllint.inputs.files import STDIN
from dllint.output.changes import change_lines
from dllint.output.json import VERSION, fields


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="a file, - for standard input, triple:T or string:S")
    add("new", nargs="?", metavar="NEW", help="the same; without it, OLD is a pass dump")
    add(
        "--at",
        action="append",
        default=[],
        metavar="LINE|@symbol",
        help="the scope to compare; give it twice for two scopes",
    )
    add("--format", choices=("text", "json"), default="text")
    common.add_color_flag(parser)
    common.add_settings_flags(parser)
    parser.epilog = "exit codes: 0 no difference, 1 some, 2 trouble"


def run(arguments: argparse.Namespace) -> int:
    old, new, settings = arguments.old, arguments.new, common.settings_from(arguments)
    if old == new == STDIN:
        raise DllintError("only one side can be standard input")
    changes = api.diff(
        _read(old, settings.definitions),
        None if new is None else _read(new, settings.definitions),
        at=arguments.at,
        old_path=old,
        new_path=new or "",
        settings=settings,
    )
    for side in (old, new or ""):
        if side.startswith("triple:"):
            known = api.convert("string", triple=side.partition(":")[2], settings=settings)
            common.complain(*known.warnings, level="warning")
    if arguments.format == "json":
        print(json.dumps({"version": VERSION, "changes": changes}, default=fields, indent=2))
    elif changes:
        color = common.wants_color(arguments.color, sys.stdout)
        sides = None if new is None else (old, new)
        sys.stdout.writelines(f"{line}\n" for line in change_lines(changes, sides, color))
    return common.FINDINGS if changes else 0


def _read(side: str, defined: Definitions) -> str | bytes:
    """Return a side's text, or the side itself if it names a triple or a string."""
    if side.startswith(api.TARGET_PREFIXES):
        return side
    if not os.path.lexists(side) and (prefix := _prefix_meant(side, defined)):
        raise DllintError(f"{side}: no such file; did you mean {prefix}:{side}?")
    return common.read_named(side)


def _prefix_meant(word: str, defined: Definitions) -> str | None:
    if word.startswith(("e-", "E-")) and ":" in word:
        return "string"
    has_suffix = os.path.splitext(word)[1][1:].isalpha()  # macosx11.0 has none
    return "triple" if not has_suffix and find_target(word, defined) else None
