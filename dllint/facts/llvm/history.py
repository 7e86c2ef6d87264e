"""Recognises the strings of older LLVM releases that align one of C's types differently."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dllint.facts import releases
from dllint.facts.llvm.layout import DEFAULTS, POINTER, Key, Kind, LlvmLayout, Setting
from dllint.facts.llvm.targets import DXC, Target, Variant, table

I128, F80 = Key(Kind.INTEGER, 128), Key(Kind.FLOAT, 80)
_C_TYPES = (
    POINTER,
    *(Key(Kind.INTEGER, bits) for bits in (8, 16, 32, 64, 128)),
    *(Key(Kind.FLOAT, bits) for bits in (16, 32, 64, 80, 128)),
)
# From before the table, as clang 5 and clang 10 print them. Older x86 and WebAssembly strings need
# no row, since they lack only address spaces.
_EARLIER = (
    Variant("nvptx-nvidia-cuda", "", (5,), "e-p:32:32-i64:64-v16:16-v32:32-n16:32:64"),
    Variant("nvptx64-nvidia-cuda", "", (5,), "e-i64:64-v16:16-v32:32-n16:32:64"),
    Variant("bpfel", "", (10,), "e-m:e-p:64:64-i64:64-n32:64-S128"),
    Variant("bpfeb", "", (10,), "E-m:e-p:64:64-i64:64-n32:64-S128"),
)
# Solana's SBF, a fork of BPF, has kept that string. It is wasm64's too, less its address spaces.
_STILL_IN_USE = _EARLIER[2]
# What has come and gone without moving a field, or what a front end adds for itself.
_INCIDENTAL = (Kind.NON_INTEGRAL, Kind.FUNCTION_POINTER)
_ADDED_LATER = (I128, Key(Kind.INTEGER, 256))


class Outdated(NamedTuple):
    """A change that LLVM made to a target's layout, and that some string lacks."""

    key: Key
    since: int  # the release that changed it
    rows: tuple[
        Variant, ...
    ]  # today's string of each target that it may be for, the likeliest first


def misplaced_c_type(layout: LlvmLayout, references: Iterable[LlvmLayout]) -> Key | None:
    """Return a type of C that the layout places unlike the first reference, if none agrees."""
    keys = [next(_unlike(layout, reference), None) for reference in references]
    return keys[0] if all(keys) else None


def _unlike(layout: LlvmLayout, reference: LlvmLayout) -> Iterator[Key]:
    for key in _C_TYPES:
        is_defined = key != F80 or key in reference.stated
        if is_defined and layout.placement(key) != reference.placement(key):
            yield key


def outdated(layout: LlvmLayout, release: int, target: Target | None) -> Outdated | None:
    """Return the later change to its target's layout that a string lacks, if any.

    Without a target, that is recognised from the string. If it could be right for any, the answer
    is None.
    """
    rows = [*(row for rows in table().values() for row in rows), *_EARLIER]
    if target:
        own = {row.triple for row in target.variants}
        matching = [row for row in rows if row.triple in own and row.triple != DXC]
    elif _resembles(layout, _STILL_IN_USE.layout):
        return None
    else:
        matching = [
            row for row in rows if "nacl" not in row.triple and _resembles(layout, row.layout)
        ]
    matching = [row for row in matching if not any(_unlike(layout, row.layout))]
    matching.sort(key=lambda row: _distance(layout, row))
    changes = [change for row in matching if (change := _change(layout, row, release))]
    if not changes or len(changes) < len(matching):
        return None
    least = _distance(layout, matching[0])
    nearest = (
        candidate
        for candidate, row in zip(changes, matching, strict=True)
        if _distance(layout, row) == least
    )
    return changes[0]._replace(rows=tuple({change.rows[0]: None for change in nearest}))


def _distance(layout: LlvmLayout, row: Variant) -> int:
    return len(layout.stated.items() ^ row.layout.stated.items())


def _change(layout: LlvmLayout, old: Variant, release: int) -> Outdated | None:
    rows = (row for rows in table().values() for row in rows)
    family = tuple(row for row in rows if (row.triple, row.abi) == (old.triple, old.abi))
    target = Target(old.triple, "", family, is_exact=True)
    current = [target.current(later) for later in releases.since(release)]
    key = misplaced_c_type(layout, (row.layout for row in current))
    if key is None or old.releases[-1] >= release:
        return None
    alike = (row for row in (old, *family) if row.layout.placement(key) == layout.placement(key))
    return Outdated(key, max(row.releases[-1] for row in alike) + 1, (current[0],))


def is_update_of(old: LlvmLayout, new: LlvmLayout) -> bool:
    """Return whether `new` is `old` with the alignment of i128 added."""
    is_within = old.stated.items() <= new.stated.items()
    return is_within and I128 in new.stated.keys() - old.stated.keys() and _resembles(old, new)


def _resembles(layout: LlvmLayout, other: LlvmLayout) -> bool:
    """Return whether two layouts agree in all that tells targets apart.

    `layout` may lack address spaces, but may add none.
    """
    for key in {*layout.stated, *other.stated}:
        is_space = key.kind is Kind.POINTER and key != POINTER
        # Only x86 has an f80, and its oldest strings have no mangling and no stack alignment.
        is_optional = is_space or (key.kind in (Kind.MANGLING, Kind.STACK) and F80 in layout.stated)
        if (
            key.kind in _INCIDENTAL
            or key in _ADDED_LATER
            or (is_optional and key not in layout.stated)
        ):
            continue
        if (is_space and key not in other.stated) or _trait(key, layout) != _trait(key, other):
            return False
    return True


def _trait(key: Key, layout: LlvmLayout) -> Setting | None:
    """Return the part of a setting that tells targets apart.

    LLVM 3 spelled the defaults out, but only a target that has a type states its alignment.
    """
    is_own = key.kind in (Kind.FLOAT, Kind.VECTOR) and key not in DEFAULTS
    return layout.stated.get(key) if is_own else layout.effective(key)
