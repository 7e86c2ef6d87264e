"""dllint query"""

import argparse
import json

from dllint import api
from dllint.cli import common
from dllint.output.answers import answer_lines
from dllint.output.json import VERSION, fields


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a file, or - for standard input")
    parser.add_argument(
        "questions",
        nargs="+",
        metavar="TYPE",
        help="a type, a property such as alloca_memory_space, or DEVICE/KEY",
    )
    common.add_scope_flag(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text")
    common.add_settings_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    settings, data = common.settings_from(arguments), common.read_named(arguments.file)
    answers = api.query(
        data, arguments.questions, arguments.file, at=arguments.at, settings=settings
    )
    errors = [each.error for each in answers.types if each.error]
    errors += [each.error for each in answers.properties if each.error]
    if arguments.format == "json":
        print(json.dumps({"version": VERSION, **fields(answers)}, default=fields, indent=2))
    elif len(errors) < len(arguments.questions):
        common.print_lines(answer_lines(answers))
    common.complain(*errors)
    return common.FAILED if errors else 0
