"""dllint rule"""

import argparse

from dllint.base.errors import DllintError, did_you_mean
from dllint.check import registry
from dllint.cli.common import add_plugins_flag, print_lines
from dllint.settings import rule_names
from dllint.settings.config import Settings
from dllint.settings.loading import load_settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="the rule to explain")
    parser.add_argument("--config", metavar="FILE", help="read the plugins' names from this file")
    add_plugins_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    settings = Settings()
    if arguments.allow_plugins or "/" in (arguments.name or ""):
        settings = load_settings(arguments.config, allow_plugins=arguments.allow_plugins)
        settings.require_consent()
    names = [*rule_names.groups(), *settings.plugin_rules]
    if arguments.name is None:
        width = max(map(len, names))
        print_lines(
            f"{rule.name:<{width}}  {rule.group:<8}  {rule.severity:<7}  {rule.summary}"
            for rule in (registry.load(name, settings.plugin_rules) for name in names)
        )
    elif arguments.name in names:
        rule = registry.load(arguments.name, settings.plugin_rules)
        print(f"# {rule.name} ({rule.group}, {rule.severity})\n\n{rule.page}")
    else:
        raise DllintError(f"unknown rule {arguments.name!r}{did_you_mean(arguments.name, names)}")
    return 0
