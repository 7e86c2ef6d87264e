"""The layout strings that clang and LLVM give each target, and those that a project defines."""

import os
import re
from functools import cache
from typing import NamedTuple

from dllint.base.cache import memoised
from dllint.base.errors import DllintError
from dllint.base.wording import clip, quote
from dllint.facts import releases
from dllint.facts.llvm.layout import LlvmLayout
from dllint.facts.llvm.string import parse_dxc_string, parse_string
from dllint.facts.llvm.triples import Triple, corrected, is_slip_for, normalise, significant_fields

TABLE = os.path.join(os.path.dirname(__file__), "targets.tsv")
DXC = "dxil-ms-dx"
_ORDINARY_ABI = r"(ilp32|lp64)[fds]?"  # of RISC-V and LoongArch, which name it in every module
Definitions = tuple[tuple[str, str], ...]  # (triple, layout string); the last of a triple wins


class Variant(NamedTuple):
    """A row of the table: one string of one triple, and the LLVM releases that give it."""

    triple: str
    abi: str  # the name that selects it, as in `-mabi`; empty for the default
    releases: tuple[int, ...]
    text: str

    @property
    def layout(self) -> LlvmLayout:
        if self.triple == DXC:
            return parse_dxc_string(self.text).layout
        return parse_string(self.text, releases.NEWEST).layout


class Target(NamedTuple):
    """A triple, with every layout string that is right for it."""

    triple: str  # as written
    architecture: str
    variants: tuple[Variant, ...]  # the best guess first
    is_exact: bool  # false for an unknown system, where these are all the architecture's
    is_defined: bool = False  # by the project, and not by the table

    def current(self, release: int, like: Variant | None = None) -> Variant:
        """Return the string of a release, or the nearest, for the triple and ABI of `like`."""
        like = like or self.variants[0]
        family = [row for row in self.variants if (row.triple, row.abi) == (like.triple, like.abi)]
        return min(family, key=lambda row: min(abs(known - release) for known in row.releases))

    def with_abi(self, name: str) -> "Target":
        """Return the target with only the variants of a `target-abi`, if that name is known."""
        rows = tuple(row for row in self.variants if row.abi and name.startswith(row.abi))
        if not rows and re.fullmatch(_ORDINARY_ABI, name):
            rows = tuple(row for row in self.variants if not row.abi)
        return self._replace(variants=rows) if rows else self


@cache
def table() -> dict[str, list[Variant]]:
    """Return the rows of targets.tsv, by their architecture."""
    rows: dict[str, list[Variant]] = {}
    with open(TABLE, encoding="utf-8") as lines:
        for line in lines:
            if not line.startswith("#"):
                architecture, triple, abi, numbers, text = line.rstrip("\n").split("\t")
                row = Variant(triple, abi, tuple(map(int, numbers.split(","))), text)
                rows.setdefault(architecture, []).append(row)
    return rows


def find_target(triple: str, defined: Definitions = ()) -> Target | None:
    """Return the target of a triple.

    It is None for an architecture that the table lacks, and for a near miss of a triple that the
    project defines.
    """
    return _find_target(triple, defined)


@memoised
def _find_target(triple: str, defined: Definitions) -> Target | None:
    wanted = normalise(triple)
    if text := _defined_layout(triple, defined):
        row = Variant(triple, "", tuple(releases.ALL), text)
        return Target(triple, wanted.architecture, (row,), is_exact=True, is_defined=True)
    if _intended_definition(triple, defined):
        return None
    known = [(row, normalise(row.triple)) for row in table().get(wanted.architecture, ())]
    family = [(row, parts) for row, parts in known if parts.flavour == wanted.flavour]
    alike = [(row, parts) for row, parts in family if parts.conventions == wanted.conventions]
    is_exact = bool(alike) and wanted.has_known_system

    def distance(candidate: tuple[Variant, Triple]) -> tuple[bool, ...]:
        row, parts = candidate
        return bool(row.abi), parts.conventions != wanted.conventions

    variants = tuple(row for row, _ in sorted(alike if is_exact else family, key=distance))
    return Target(triple, wanted.architecture, variants, is_exact) if variants else None


def _defined_layout(triple: str, defined: Definitions) -> str | None:
    fields = significant_fields(triple)
    return next((text for own, text in defined[::-1] if significant_fields(own) == fields), None)


def _intended_definition(triple: str, defined: Definitions) -> str | None:
    return next((own for own, _ in defined if is_slip_for(triple, own, table())), None)


@memoised
def owners_of(layout: LlvmLayout) -> list[str]:
    """Return the architectures that have a string which states just this layout."""
    return [
        name
        for name, rows in table().items()
        if any(
            row.layout.stated == layout.stated
            for row in rows
            if row.text.count("-") == len(layout.stated) - 1  # spares parsing most rows
        )
    ]


def is_dxc_string(text: str) -> bool:
    return any(row.text == text for row in table()["dxil"] if row.triple == DXC)


@memoised
def intended_triple(triple: str, defined: Definitions) -> str | None:
    """Return the known triple that this one is a near miss of."""
    if _defined_layout(triple, defined):
        return None
    return _intended_definition(triple, defined) or corrected(triple, table())


def unknown_target(triple: str, defined: Definitions) -> str:
    """Return the message for a triple whose architecture is unknown, with any near miss."""
    match = intended_triple(triple, defined)
    message = f"dllint knows no layout for {clip(quote(triple))}"
    advice = f"did you mean {clip(match)}?" if match else "give it one under [[targets]]"
    return f"{message}; {advice}"


def require_target(triple: str, defined: Definitions) -> Target:
    """Return the target of a triple, or raise `DllintError`."""
    target = find_target(triple, defined)
    if target is None:
        raise DllintError(unknown_target(triple, defined))
    return target
