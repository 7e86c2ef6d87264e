"""The names of the rules, from their file names. Importing them is left to registry.py."""

import os
from functools import cache

import dllint.rules

GROUPS = ("verifier", "hazard", "pedantic")
DEFAULT_GROUPS = ("verifier", "hazard")
ALL = "all"


@cache
def groups() -> dict[str, str]:
    """Each rule's group."""
    return {
        file.removesuffix(".py").replace("_", "-"): group
        for group in GROUPS
        for file in sorted(os.listdir(os.path.join(dllint.rules.__path__[0], group)))
        if file.endswith(".py") and not file.startswith(("_", "."))
    }


def selectors() -> list[str]:
    return [ALL, *GROUPS, *groups()]


def expand(names: list[str]) -> set[str]:
    """The rules that some rule and group names stand for."""
    wanted = set(GROUPS if ALL in names else names)
    return {rule for rule, group in groups().items() if rule in wanted or group in wanted}


def adjust(enabled: set[str], added: list[str], ignored: list[str]) -> set[str]:
    """A rule's own name outranks its group's; at equal rank, ignoring wins."""
    for rank in ((ALL,), GROUPS, groups()):
        enabled = enabled | expand([name for name in added if name in rank])
        enabled = enabled - expand([name for name in ignored if name in rank])
    return enabled
