"""The layout strings that clang gives each target, from targets.tsv."""

import os
from functools import cache
from typing import NamedTuple

from dllint.base.cache import memoised
from dllint.facts import releases
from dllint.llvm.layout import LlvmLayout
from dllint.llvm.string import parse_string
from dllint.llvm.triples import BARE, Triple, normalise

TABLE = os.path.join(os.path.dirname(__file__), "targets.tsv")


class Variant(NamedTuple):
    """A row of the table: one string of one triple, and the LLVM releases that give it."""

    triple: str
    abi: str  # the compiler flags that select it; empty for the default
    releases: tuple[int, ...]
    text: str

    @property
    def layout(self) -> LlvmLayout:
        return parse_string(self.text, releases.NEWEST).layout


class Target(NamedTuple):
    triple: str  # as written
    architecture: str
    variants: tuple[Variant, ...]  # the best guess first
    is_exact: bool  # false for an unknown system, where these are all the architecture's

    def current(self, release: int, like: Variant | None = None) -> Variant:
        """The string of a release, or of the nearest one, for the triple and ABI of `like`."""
        like = like or self.variants[0]
        family = [row for row in self.variants if (row.triple, row.abi) == (like.triple, like.abi)]
        return min(family, key=lambda row: min(abs(known - release) for known in row.releases))


@cache
def table() -> dict[str, list[Variant]]:
    """The rows of each architecture."""
    rows: dict[str, list[Variant]] = {}
    with open(TABLE, encoding="utf-8") as lines:
        for line in lines:
            if not line.startswith("#"):
                architecture, triple, abi, numbers, text = line.rstrip("\n").split("\t")
                row = Variant(triple, abi, tuple(map(int, numbers.split(","))), text)
                rows.setdefault(architecture, []).append(row)
    return rows


@memoised
def find_target(triple: str) -> Target | None:
    """None for an architecture that the table lacks."""
    wanted = normalise(triple)
    known = [(row, normalise(row.triple)) for row in table().get(wanted.architecture, ())]
    family = [(row, parts) for row, parts in known if parts.flavour == wanted.flavour]
    exact = [(row, parts) for row, parts in family if wanted.system and parts == wanted]

    def distance(candidate: tuple[Variant, Triple]) -> tuple[bool, ...]:
        row, parts = candidate
        is_same_core = row.triple.partition("-")[0] == triple.partition("-")[0]
        return bool(row.abi), row.triple != triple, parts.system != BARE, not is_same_core

    variants = tuple(row for row, _ in sorted(exact or family, key=distance))
    return Target(triple, wanted.architecture, variants, bool(exact)) if variants else None


def owner_of(text: str) -> str | None:
    """The architecture whose string this is, if there is just one."""
    owners = [name for name, rows in table().items() if any(row.text == text for row in rows)]
    return owners[0] if len(owners) == 1 else None
