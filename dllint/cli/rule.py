"""dllint rule"""

import argparse

from dllint.base.errors import DllintError, did_you_mean
from dllint.check import registry
from dllint.settings import rule_names


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the rule to explain")


def run(arguments: argparse.Namespace) -> int:
    names = list(rule_names.groups())
    if arguments.name is None:
        width = max(map(len, names))
        for rule in registry.load_all():
            print(f"{rule.name:<{width}}  {rule.group:<8}  {rule.severity:<7}  {rule.summary}")
    elif arguments.name in names:
        rule = registry.load(arguments.name)
        print(f"# {rule.name} ({rule.group}, {rule.severity})\n\n{rule.page}")
    else:
        raise DllintError(f"unknown rule {arguments.name!r}{did_you_mean(arguments.name, names)}")
    return 0
