"""Finds the code that MLIR's own passes would break, since they size its types unlike LLVM.

Passes read only the spec, and export reads the string. docs/passes.md lists every pass that asks.
"""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import NamedTuple

from dllint.base.wording import clip, count
from dllint.facts.dlti import DL_SPEC
from dllint.facts.llvm.layout import LlvmLayout
from dllint.ir.body import with_parts
from dllint.ir.functions import Function
from dllint.ir.names import CALLS, FUNCTIONS
from dllint.ir.ops import Op
from dllint.layout.compare import may_differ
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.resolver import usual_host_layout
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.measures import Model, NoLayout
from dllint.memory.folding import folded
from dllint.memory.slot_splitting import (
    Breakage,
    broken_whole,
    data_size,
    first_breakage,
    is_miscopied,
    with_partners_split,
)
from dllint.memory.slot_uses import BYTE, SlotUse, SlotUses, inlined_callee
from dllint.syntax import values as v
from dllint.syntax.printing import show

_MAP = "omp.map.info"


class PassHazard(NamedTuple):
    """The first op of a scope that a pass would break."""

    analysis: ScopeAnalysis
    breakage: Breakage
    layout: LlvmLayout  # the one that LLVM lays the code out under
    source: str  # the words for that layout, such as "under llvm.data_layout"

    @property
    def is_target_unknown(self) -> bool:
        """Whether nothing tells the layout, so that a 64-bit host's was assumed."""
        return self.layout == usual_host_layout() and not self.analysis.states_layout

    def describe(self) -> str:
        """Return the two sizes or offsets, the op that depends on them, and the pass."""
        op, type_, flag, field = self.breakage
        ours, theirs = self.analysis.scope.model, llvm_model(self.layout)
        here, there = ours.measure(type_), theirs.measure(type_)
        name = show(type_, 70).removeprefix("!llvm.")
        moved = (
            at
            for at, pair in enumerate(zip(here.offsets, there.offsets, strict=True))
            if len({*pair}) > 1
        )
        field = next(moved, None) if field is None or not here.fields else field
        offsets = (here.offsets[field], there.offsets[field]) if field is not None else (0, 0)
        contrasts = []
        if here.size != there.stride or offsets[0] == offsets[1]:
            size = count(here.size, "byte")
            contrasts.append(f"{name} is {size} to MLIR's passes but {there.stride} {self.source}")
            if offsets[0] != offsets[1]:
                contrasts.append(f"with field {field} at offset {offsets[0]} and not {offsets[1]}")
        else:
            contrasts.append(
                f"field {field} of {name} is at offset {offsets[0]} to MLIR's passes but at "
                f"{offsets[1]} {self.source}"
            )
        return f"{', '.join(contrasts)}, so {flag} would break {_noun(op)}"


def _noun(op: Op) -> str:
    if op.name in CALLS:
        return f"the byval argument of a call to {op.label}"
    return "an offset into it" if op.name == "llvm.getelementptr" else f"an {op.name} of it"


def pass_hazards(document: Document) -> list[PassHazard]:
    """Return the first hazard of each scope that has one."""
    return document.derived(_find_all)


def would_break(hazard: PassHazard, model: Model) -> bool:
    """Return whether a pass would still break the scope if MLIR's sizes were those of a model."""
    body, layout = hazard.analysis.scope.body, hazard.layout
    return any(_breakages(SlotUses(body, model, llvm_model(layout), layout.is_big_endian)))


def _find_all(document: Document) -> list[PassHazard]:
    found = []
    for analysis in analyses(document) if document.is_mlir else ():
        if not (reference := _llvm_layout(analysis)):
            continue
        body, ours, theirs = analysis.scope.body, analysis.scope.model, llvm_model(reference[0])
        pointers_differ = any(
            ours.measure(v.PointerType(space, None)).bits != reference[0].pointer(space).size
            for space in range(8)
        )
        if pointers_differ or ours.footprint(BYTE) > 1 or may_differ(body, ours, theirs):
            sizes = SlotUses(body, ours, theirs, reference[0].is_big_endian)
            if breakage := next(_breakages(sizes), None):
                found.append(PassHazard(analysis, breakage, *reference))
    return found


def _llvm_layout(analysis: ScopeAnalysis) -> tuple[LlvmLayout, str] | None:
    """Return the layout that LLVM will use, with the words for it, unless that is in doubt."""
    scope, faults, unit = analysis.scope, analysis.spec_faults, analysis.document.source
    is_faulty = analysis.against_target or analysis.unknown_keys or faults.keys
    if is_faulty or not faults.is_legible or analysis.awaits_layout or analysis.layout is None:
        return None
    if (
        scope.combination.foreign
        or scope.is_out_of_context
        or not scope.body.may_have("llvm.alloca", _MAP, *CALLS)
    ):
        return None
    if analysis.string and analysis.string.text:
        return analysis.string.layout, "under llvm.data_layout"
    if analysis.matches:
        return analysis.matches[0].wanted.layout, f"on {clip(analysis.targets[0][0].triple)}"
    if outside := analysis.borrowed or analysis.declared:
        return outside, "in the program" if analysis.borrowed else "under the expected layout"
    if analysis.states_layout:
        return analysis.layout, f"once the {DL_SPEC} is exported"
    # Tests of passes, quotations and dumps of single functions leave the layout out on purpose.
    is_excerpt = (
        unit.chunk.is_never_run or unit.embedded or (unit.chunk.dump and not scope.op.blocks)
    )
    if is_excerpt or analysis.mentions or not scope.is_host:
        return None
    return usual_host_layout(), "on x86-64 and AArch64"


def _breakages(sizes: SlotUses) -> Iterator[Breakage]:
    """Yield the first use that a pass would break, for each slot, map and `byval` argument."""
    body, answers = sizes.body, dict[Hashable, bool]()

    def differs(op: Op) -> bool:
        if op.form not in answers:
            answers[op.form] = _is_sized_differently(op.attribute("elem_type"), sizes)
        return answers[op.form]

    # A GEP may view a slot as another type, as it does for a union of C.
    has_views = sizes.mlir.footprint(BYTE) > 1 or any(map(differs, body.ops("llvm.getelementptr")))
    for op in body.ops("llvm.alloca", _MAP):
        if not (differs(op) or has_views) or not (type_ := op.attribute("elem_type")):
            continue
        with suppress(NoLayout):
            if op.name == _MAP:
                if differs(op) and _is_miscopied(type_, sizes):
                    yield Breakage(op, type_, "--mlir-to-llvmir")
            elif breakage := _slot_breakage(op, type_, sizes):
                yield _with_culprit(breakage, sizes)
    yield from _inlined_copies(sizes)


def _slot_breakage(alloca: Op, type_: v.Value, sizes: SlotUses) -> Breakage | None:
    """Return the first use of an alloca that a pass would break. Raises `NoLayout`."""
    function = sizes.body.function_of(alloca)
    if not (function and alloca.result and (uses := sizes.of(alloca.result, function))):
        return None
    if folded(alloca, 0, function, {}) != 1:  # `--sroa` splits only a single element.
        return next(broken_whole(type_, uses, sizes), None)
    found = first_breakage(type_, uses, sizes)
    if not found and (later := with_partners_split(type_, uses, sizes)) != uses:
        return first_breakage(type_, later, sizes)
    return found


def _with_culprit(breakage: Breakage, sizes: SlotUses) -> Breakage:
    """Return a breakage with a type that MLIR and LLVM measure differently, for its message.

    That is the slot's own type, or else the one that a GEP views it as, or else the byte.
    """
    op = breakage.op
    viewed = op.attribute("elem_type") if op.name == "llvm.getelementptr" else None
    for type_ in filter(None, (breakage.type, viewed, BYTE)):
        here, there = sizes.mlir.measure(type_), sizes.llvm.measure(type_)
        if (here.size, here.offsets) != (there.stride, there.offsets):
            return breakage if type_ is breakage.type else breakage._replace(type=type_, field=None)
    return breakage


def _inlined_copies(sizes: SlotUses) -> Iterator[Breakage]:
    """Yield the calls whose `byval` argument would be copied wrongly, or then split wrongly."""
    body, seen = sizes.body, set[tuple[Function, int]]()
    takers = {op.symbol or "" for op in body.ops(*FUNCTIONS) if op.arguments_with("llvm.byval")}
    for call in body.walk(CALLS, {}, symbols=takers) if takers else ():
        if call.symbol not in takers or not (callee := inlined_callee(call, body)):
            continue
        for number in callee.op.arguments_with("llvm.byval"):
            with suppress(NoLayout):
                if (callee, number) not in seen and sizes.is_copied(call, number, callee):
                    seen.add((callee, number))
                    yield from filter(None, [_copy_breakage(call, number, callee, sizes)])


def _copy_breakage(call: Op, number: int, callee: Function, sizes: SlotUses) -> Breakage | None:
    """Return what goes wrong with the copy of one `byval` argument. Raises `NoLayout`."""
    type_ = callee.op.attribute("llvm.byval", number)
    if not type_ or not type_.is_whole:
        return None
    if _is_sized_differently(type_, sizes) and _is_miscopied(type_, sizes):
        return Breakage(call, type_, "--inline")
    if not callee.parameters[number:] or not (uses := sizes.of(callee.parameters[number], callee)):
        return None
    copy = {SlotUse((), sizes.size_of(type_), "memcpy"): call}
    breakage = first_breakage(type_, uses | copy, sizes)
    return breakage and _with_culprit(breakage, sizes)


def _is_miscopied(type_: v.Value, sizes: SlotUses) -> bool:
    """Return whether a copy of as many bytes as MLIR gives a type is no copy of it in LLVM."""
    llvm = sizes.llvm
    return is_miscopied(sizes.size_of(type_), data_size(type_, llvm), llvm.footprint(type_))


def _is_sized_differently(type_: v.Value | None, sizes: SlotUses) -> bool:
    """Return whether the two models could disagree on a slot of this type, or on a pointer."""
    if type_ is None or not type_.is_whole:
        return False
    try:
        return any(
            (sizes.mlir.footprint(part), sizes.mlir.measure(part).offsets)
            != (sizes.llvm.footprint(part), sizes.llvm.measure(part).offsets)
            for part in with_parts([(type_, None), (v.POINTER, None)])
        )
    except NoLayout:
        return False
