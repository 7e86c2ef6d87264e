"""The names and triggers of the rules, known without importing them."""

import os
from collections.abc import Collection
from functools import cache

import dllint.rules

LINK = "link"
GROUPS = ("verifier", "hazard", "program", LINK, "pedantic")
PLUGIN = "plugin"  # the group of a project's own rules, whose names the functions take as `own`
DEFAULT_GROUPS = ("verifier", "hazard", "program", LINK, PLUGIN)
ALL = "all"
# Each rule's triggers, as `python -m tests.tools.update_tables` writes them.
TRIGGER_TABLE = os.path.join(os.path.dirname(__file__), "triggers.tsv")


@cache
def groups() -> dict[str, str]:
    """Return each rule's group. A file whose name starts with `_` is a helper, and no rule."""
    return {
        name.removesuffix(".py").replace("_", "-"): group
        for group in GROUPS
        for name in sorted(os.listdir(os.path.join(dllint.rules.__path__[0], group)))
        if name.endswith(".py") and not name.startswith(("_", "."))
    }


@cache
def linking() -> set[str]:
    """Return the rules that see only whole programs."""
    return expand([LINK])


@cache
def triggers() -> dict[str, list[bytes]]:
    """Return each rule's trigger words. A rule that the table lacks runs on every file."""
    with open(TRIGGER_TABLE, "rb") as file:
        rows = [line.split(b"\t") for line in file.read().splitlines()]
    return {name.decode(): words for name, *words in rows}


def selectors(own: Collection[str] = ()) -> list[str]:
    return [ALL, *GROUPS, PLUGIN, *groups(), *own]


def expand(names: list[str], own: Collection[str] = ()) -> set[str]:
    """Return the rules that some rule and group names stand for."""
    wanted = {*GROUPS, PLUGIN} if ALL in names else set(names)
    every = groups() | dict.fromkeys(own, PLUGIN)
    return {rule for rule, group in every.items() if rule in wanted or group in wanted}


def adjust(
    enabled: set[str], added: list[str], ignored: list[str], own: Collection[str] = ()
) -> set[str]:
    """Return the rules that are on once some are added and some ignored.

    A rule's own name outranks its group's. At equal rank, ignoring wins.
    """
    for rank in ((ALL,), (*GROUPS, PLUGIN), (*groups(), *own)):
        enabled = enabled | expand([name for name in added if name in rank], own)
        enabled = enabled - expand([name for name in ignored if name in rank], own)
    return enabled
