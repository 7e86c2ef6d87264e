"""dllint query"""

import argparse
import json

from dllint import api
from dllint.base.errors import DllintError
from dllint.cli import common
from dllint.output.answers import answer_lines
from dllint.output.json import VERSION, fields


def configure(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s (FILE | --triple T | --string S) TYPE... [options]"
    parser.add_argument(
        "words",
        nargs="+",
        metavar="FILE TYPE",
        help="a file or -, then types, @globals, properties such as endianness, or DEVICE/KEY",
    )
    parser.add_argument("--triple", metavar="T", help="ask about this target, with no file")
    parser.add_argument("--string", metavar="S", help="ask about this layout string, with no file")
    common.add_scope_flag(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")
    common.add_settings_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    has_file = arguments.triple is None and arguments.string is None
    path, *questions = arguments.words if has_file else ["", *arguments.words]
    if not questions:
        raise DllintError("give a file and a type, or a type with --triple or --string")
    answers = api.query(
        common.read_named(path) if has_file else None,
        questions,
        path,
        at=arguments.at,
        triple=arguments.triple,
        string=arguments.string,
        settings=common.settings_from(arguments),
    )
    errors = [type_.error for type_ in answers.types if type_.error]
    errors += [property_.error for property_ in answers.properties if property_.error]
    if arguments.format == "json":
        print(json.dumps({"version": VERSION, **fields(answers)}, default=fields, indent=2))
    elif len(errors) < len(questions):
        common.print_lines(answer_lines(answers))
    common.complain(*errors)
    return common.FAILED if errors else 0
