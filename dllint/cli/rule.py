"""dllint rule"""

import argparse

from dllint import catalogue, registry
from dllint.errors import DllintError, did_you_mean


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the rule to explain")


def run(arguments: argparse.Namespace) -> int:
    names = list(catalogue.groups())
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
