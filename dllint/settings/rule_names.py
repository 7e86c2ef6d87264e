"""The names and triggers of the rules, read from their files without importing them."""

import os
import re
from functools import cache

import dllint.rules

GROUPS = ("verifier", "hazard", "program", "pedantic")
DEFAULT_GROUPS = ("verifier", "hazard", "program")
ALL = "all"


@cache
def _sources() -> dict[str, tuple[str, bytes]]:
    """Each rule's group and text. A file with no `check` function is a helper."""
    found = {}
    for group in GROUPS:
        folder = os.path.join(dllint.rules.__path__[0], group)
        for name in sorted(os.listdir(folder)):
            if name.endswith(".py") and not name.startswith(("_", ".")):
                with open(os.path.join(folder, name), "rb", buffering=0) as file:
                    text = file.read()
                if b"\ndef check(" in text:
                    found[name.removesuffix(".py").replace("_", "-")] = group, text
    return found


@cache
def groups() -> dict[str, str]:
    """Each rule's group."""
    return {rule: group for rule, (group, _) in _sources().items()}


@cache
def triggers(rule: str) -> tuple[bytes, ...]:
    """The words of the rule's `TRIGGERS`. None, unless that is a tuple of plain strings."""
    _, _, rest = _sources()[rule][1].partition(b"\nTRIGGERS = (")
    listed = re.match(rb'(?:\s*"[^"\\]+",?)+\s*\)\s', rest)
    return tuple(listed[0].split(b'"')[1::2]) if listed else ()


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
