"""dllint show"""

import argparse
import json
import sys

from dllint import api
from dllint.base import limits
from dllint.cli import common
from dllint.output.json import VERSION, fields
from dllint.output.scopes import scope_lines


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file, or - for standard input")
    parser.add_argument(
        "--structs", action="store_true", help="list each scope's structs, with their padding"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    common.add_settings_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    settings, data = common.settings_from(arguments), common.read_named(arguments.file)
    scopes = api.show(data, arguments.file, structs=arguments.structs, settings=settings)
    if arguments.format == "json":
        # `json` recurses thrice for each scope.
        sys.setrecursionlimit(5 * limits.bound("op nesting"))
        print(json.dumps({"version": VERSION, "scopes": scopes}, default=fields, indent=2))
    else:
        common.print_lines(scope_lines(scopes) if scopes else ["No module: MLIR's defaults apply."])
    return 0
