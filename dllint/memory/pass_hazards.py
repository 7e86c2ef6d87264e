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
from dllint.ir.names import CALLS, FUNCTIONS
from dllint.ir.ops import Op
from dllint.layout.compare import may_differ
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.resolver import usual_host_layout
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.measures import Model, NoLayout
from dllint.memory.slot_splitting import Breakage, data_size, first_breakage, is_miscopied
from dllint.memory.slot_uses import SlotUse, SlotUses, inlined_callee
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
        if pointers_differ or may_differ(body, ours, theirs):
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
    body, differs = sizes.body, dict[Hashable, bool]()
    for op in body.ops("llvm.alloca", _MAP):
        if op.form not in differs:
            differs[op.form] = _is_sized_differently(op.attribute("elem_type"), sizes)
        type_, function = differs[op.form] and op.attribute("elem_type"), body.function_of(op)
        if not type_:
            continue
        if op.name == _MAP:
            if _is_miscopied(type_, sizes):
                yield Breakage(op, type_, "--mlir-to-llvmir")
        elif function and op.result and (uses := sizes.of(op.result, function)):
            with suppress(NoLayout):
                yield from filter(None, [first_breakage(type_, uses, sizes)])
    yield from _inlined_copies(sizes)


def _inlined_copies(sizes: SlotUses) -> Iterator[Breakage]:
    """Yield the calls whose `byval` argument `--inline` would copy wrongly, or then split wrongly.

    This follows `handleByValArgument` in LLVMIR/Transforms/InlinerInterfaceImpl.cpp.
    """
    body = sizes.body
    takers = {op.symbol or "" for op in body.ops(*FUNCTIONS) if op.arguments_with("llvm.byval")}
    for call in body.walk(CALLS, {}, symbols=takers) if takers else ():
        if call.symbol not in takers or not (callee := inlined_callee(call, body)):
            continue
        takers.discard(call.symbol)
        for number in callee.op.arguments_with("llvm.byval"):
            type_ = callee.op.attribute("llvm.byval", number)
            if not type_ or not _is_sized_differently(type_, sizes):
                continue
            if _is_miscopied(type_, sizes):
                yield Breakage(call, type_, "--inline")
            elif callee.parameters[number:] and (
                uses := sizes.of(callee.parameters[number], callee)
            ):
                copy = {SlotUse((), sizes.size_of(type_), "memcpy"): call}
                with suppress(NoLayout):
                    yield from filter(None, [first_breakage(type_, uses | copy, sizes)])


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
