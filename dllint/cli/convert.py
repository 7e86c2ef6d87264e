"""dllint convert"""

import argparse

from dllint.api import convert
from dllint.base.errors import DllintError
from dllint.cli import common


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="convert the layout of this file")
    parser.add_argument("--string", metavar="S", help="convert this layout string")
    parser.add_argument("--triple", metavar="T", help="convert the layout of this target")
    parser.add_argument("--to", choices=("spec", "string"), required=True)
    common.add_scope_flag(parser)
    common.add_settings_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if [arguments.file, arguments.string, arguments.triple].count(None) != 2:
        raise DllintError("give one of FILE, --string and --triple")
    conversion = convert(
        arguments.to,
        string=arguments.string,
        triple=arguments.triple,
        text=None if arguments.file is None else common.read_named(arguments.file),
        path=arguments.file or "",
        at=arguments.at,
        settings=common.settings_from(arguments),
    )
    common.complain(*conversion.warnings, level="warning")
    common.print_lines([conversion.text])
    return 0
