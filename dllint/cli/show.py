"""dllint show"""

import argparse
import json
import sys

from dllint import api
from dllint.base import limits
from dllint.cli import common
from dllint.output.answers import scope_lines
from dllint.output.json import VERSION, fields


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file, or - for standard input")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    common.add_settings_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    settings, data = common.settings_from(arguments), common.read_named(arguments.file)
    scopes = api.show(data, arguments.file, settings=settings)
    if arguments.format == "json":
        sys.setrecursionlimit(
            5 * limits.bound("op nesting")
        )  # `json` recurses thrice for each scope
        print(json.dumps({"version": VERSION, "scopes": scopes}, default=fields, indent=2))
    else:
        common.print_lines(scope_lines(scopes) if scopes else ["No module: MLIR's defaults apply."])
    return 0
