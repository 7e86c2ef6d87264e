"""Compares layouts, and the structs that they lay out.

A contradiction counts if it can change the code. An omission counts if the code depends on it.
"""

from collections.abc import Iterable
from typing import NamedTuple

from dllint.base.cache import memoised
from dllint.base.source import Span
from dllint.base.wording import count
from dllint.facts.llvm.layout import (
    AGGREGATE,
    DEFAULTS,
    ELEMENT_ALIGNED,
    ENDIANNESS,
    POINTER,
    TYPE_KINDS,
    Alignment,
    Key,
    Kind,
    LlvmLayout,
    Pointer,
    Setting,
)
from dllint.facts.llvm.targets import Target, Variant, owners_of
from dllint.ir.body import Body, parts_of
from dllint.layout.register_only import StructUses
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.measures import Measure, Model, NoLayout, place, round_up
from dllint.syntax import values as v
from dllint.syntax.printing import show

# What only guides the optimiser.
_HINTS = (Kind.NATIVE_WIDTHS, Kind.NON_INTEGRAL, Kind.FUNCTION_POINTER)
_MOST_SUSPECTS = 16
# Shows whether two models align structs as such differently.
_ANY_STRUCT = v.StructType(None, (v.I8,), False)


class Difference(NamedTuple):
    """A struct that two models lay out differently."""

    type: v.StructType
    span: Span  # where the body uses it
    ours: Measure
    theirs: Measure
    culprit: v.Value  # the member type that is to blame

    def describe(self, ours: str, theirs: str) -> str:
        """Return the difference in words.

        `ours` and `theirs` name the two sides, as "here" does.
        """
        name = show(self.type, 70).removeprefix("!llvm.")
        if self.ours.size != self.theirs.size:
            return (
                f"{name} is {count(self.ours.size, 'byte')} {ours} and {self.theirs.size} {theirs}"
            )
        pairs = enumerate(zip(self.ours.offsets, self.theirs.offsets, strict=True))
        index, (here, there) = next(pair for pair in pairs if pair[1][0] != pair[1][1])
        return f"field {index} of {name} is at offset {here} {ours} and {there} {theirs}"


class Match(NamedTuple):
    """How a layout stands to a target."""

    contradicted: tuple[Key, ...]
    nearest: Variant  # the target's string that the layout is most like
    wanted: Variant  # the string to suggest
    references: tuple[LlvmLayout, ...]  # a struct is right if any of these lays it out alike
    owners: tuple[str, ...] = ()  # the other architectures whose string this is


def _differs(key: Key, setting: Setting, other: LlvmLayout) -> bool:
    """Return whether another layout has another setting. An open stack alignment fits any."""
    theirs = other.effective(key)
    if theirs is None or (key.kind is Kind.STACK and 0 in (setting, theirs)):
        return False
    if key.kind in (Kind.NATIVE_WIDTHS, Kind.NON_INTEGRAL):
        assert isinstance(setting, tuple)
        assert isinstance(theirs, tuple)
        return set(setting) != set(theirs)
    return setting != theirs


def _changes_code(key: Key, setting: Setting, other: LlvmLayout) -> bool:
    """Return whether another layout differs from a setting in a way that can change the code."""
    theirs = other.effective(key)
    if other.aligns_by_element(key):  # then the width alone decides nothing
        return False
    if isinstance(setting, Alignment | Pointer) and isinstance(theirs, Alignment | Pointer):
        if key == AGGREGATE:  # 0 and 8 both leave a struct to its members
            return max(setting.abi, 8) != max(theirs.abi, 8)
        return setting._replace(preferred=0) != theirs._replace(preferred=0)
    return key.kind not in _HINTS and _differs(key, setting, other)


def _claims(layout: LlvmLayout, is_string: bool) -> dict[Key, Setting]:
    """Return the settings that a layout commits to.

    A string that is not empty implies an endianness and a pointer size.
    """
    implied = (ENDIANNESS, POINTER) if is_string and layout.stated else ()
    return {**{key: DEFAULTS[key] for key in implied}, **layout.stated}


@memoised
def contradictions(layout: LlvmLayout, is_string: bool, other: LlvmLayout) -> tuple[Key, ...]:
    stated = _claims(layout, is_string)
    return tuple(key for key, setting in stated.items() if _changes_code(key, setting, other))


def _against_row(layout: LlvmLayout, is_string: bool, row: Variant) -> list[Key]:
    """Return the keys in which a layout contradicts one of a target's strings.

    An address space or a float width that the target does not define is the compiler's own affair.
    """
    return [
        key
        for key in contradictions(layout, is_string, row.layout)
        if key.kind not in (Kind.POINTER, Kind.FLOAT) or key in DEFAULTS or key in row.layout.stated
    ]


@memoised
def match_target(layout: LlvmLayout, is_string: bool, target: Target, release: int) -> Match:
    """Compare a layout with a target. A value is right if any of its ABIs or releases has it."""
    conflicts = {row: _against_row(layout, is_string, row) for row in target.variants}
    nearest = min(conflicts, key=lambda row: (len(conflicts[row]), _difference_count(layout, row)))
    keys = [
        key for key in conflicts[nearest] if all(key in conflict for conflict in conflicts.values())
    ]
    rows = [nearest]
    if not target.is_exact:
        rows = [target.current(release, row) for row in target.variants if not row.abi]
        fixed = (key for key in keys if len({row.layout.effective(key) for row in rows}) == 1)
        keys = [key for key in fixed if key.kind not in (Kind.MANGLING, Kind.STACK)]
    owners = _other_owners(layout, target, nearest) if is_string else ()
    wanted = target.current(release, None if keys or owners or conflicts[nearest] else nearest)
    if owners and not keys:
        stated = layout.stated.items()
        keys = [key for key, setting in stated if _differs(key, setting, wanted.layout)]
    # A newer release's string is as good as the chosen release's.
    newer = range(release, max(nearest.releases[-1], release) + 1)
    references = {
        target.current(later, row).layout: None for row in (*rows, nearest) for later in newer
    }
    return Match(tuple(keys), nearest, wanted, tuple(references), owners)


def _difference_count(layout: LlvmLayout, row: Variant) -> int:
    """Count the settings that differ in any way, or that the row does not have."""
    return sum(
        _differs(key, setting, row.layout) or row.layout.effective(key) is None
        for key, setting in layout.stated.items()
    )


def _other_owners(layout: LlvmLayout, target: Target, nearest: Variant) -> tuple[str, ...]:
    if not any(_differs(key, setting, nearest.layout) for key, setting in layout.stated.items()):
        return ()
    owners = owners_of(layout)
    return () if target.architecture in owners else tuple(owners)


@memoised
def lay_out_alike(first: LlvmLayout, second: LlvmLayout) -> bool:
    """Return whether no struct can tell two layouts apart, so that no body need be read."""
    if (ELEMENT_ALIGNED in first.stated) != (ELEMENT_ALIGNED in second.stated):
        return False
    return all(
        first.placement(key) == second.placement(key)
        for key in {*first.stated, *second.stated}
        if key.kind in TYPE_KINDS
    )


def first_omission(
    uses: StructUses, layout: LlvmLayout, references: Iterable[LlvmLayout]
) -> Difference | None:
    """Return the first struct that `layout` lays out unlike every one of the references."""
    ours, theirs = llvm_model(layout), [llvm_model(reference) for reference in references]
    body = uses.body
    for struct in body.structs if all(may_differ(body, ours, model) for model in theirs) else ():
        found = [difference(uses, struct, ours, model) for model in theirs]
        if all(found):
            return found[0]
    return None


def may_differ(body: Body, ours: Model, theirs: Model) -> bool:
    """Return False if no struct of the body can differ between two models.

    Structs differ only if their parts do, and a body has far fewer of those.
    """
    try:
        return any(
            _is_placed_differently(leaf, ours, theirs) for leaf in (*body.leaves, _ANY_STRUCT)
        )
    except NoLayout:
        return True


def _is_placed_differently(type_: v.Value, ours: Model, theirs: Model) -> bool:
    here = ours.measure(type_).abi, ours.footprint(type_)
    return here != (theirs.measure(type_).abi, theirs.footprint(type_))


def difference(
    uses: StructUses, struct: v.StructType, ours: Model, theirs: Model
) -> Difference | None:
    """Return how two models lay out a struct differently, if they do and the code depends on it."""
    try:
        here, there = ours.measure(struct), theirs.measure(struct)
    except NoLayout:
        return None
    if (here.size, here.offsets) == (there.size, there.offsets):
        return None
    span = uses.laid_out_at(struct)
    return span and Difference(struct, span, here, there, _culprit(struct, ours, theirs))


def _culprit(type_: v.Value, ours: Model, theirs: Model) -> v.Value:
    """Return the innermost member that, laid out their way, moves a field or the end."""
    parts = parts_of(type_)
    suspects = [part for part in dict.fromkeys(parts) if _is_placed_differently(part, ours, theirs)]
    if isinstance(type_, v.StructType) and len(suspects) > 1:

        def placement(swapped: v.Value | None) -> tuple[list[int], int]:
            models = ((part, theirs if part is swapped else ours) for part in parts)
            members, end, largest = place(
                (member, model.footprint(member), 1 if type_.packed else model.measure(member).abi)
                for member, model in models
            )
            return [member.offset for member in members], round_up(end, largest)

        unchanged = placement(None)
        moving = (
            suspect for suspect in suspects[:_MOST_SUSPECTS] if placement(suspect) != unchanged
        )
        suspects = [next(moving, suspects[0])]
    return _culprit(suspects[0], ours, theirs) if suspects else type_
