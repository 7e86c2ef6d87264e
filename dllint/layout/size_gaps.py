"""Finds the structs that MLIR's queries lay out unlike the LLVM module that a scope becomes."""

from typing import NamedTuple

from dllint.facts import releases
from dllint.facts.dlti import DL_SPEC
from dllint.facts.llvm.layout import LlvmLayout
from dllint.layout.compare import Difference, difference, lay_out_alike, may_differ
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.faults import is_decided_by
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.mlir_model import mlir_model
from dllint.layout.sizes.translate import as_entry
from dllint.syntax import values as v


class Gap(NamedTuple):
    """A struct on which MLIR and LLVM disagree, and the entry that would make them agree."""

    analysis: ScopeAnalysis
    difference: Difference  # Its `ours` is MLIR's measure, and its `theirs` is LLVM's.
    missing: v.EntryAttr | None  # This is None if no entry would help.
    is_in_string: bool  # Whether the string states what the spec leaves out.

    @property
    def agrees_in(self) -> int | None:
        """Return the first later release that lays the struct out as LLVM does."""
        pairs, wanted = tuple(self.analysis.scope.model.values.items()), self.difference.theirs
        for release in releases.after(self.analysis.release):
            later = mlir_model(pairs, release).measure(self.difference.type)
            if (later.size, later.offsets) == (wanted.size, wanted.offsets):
                return release
        return None


def size_gaps(document: Document) -> list[Gap]:
    """Return the gaps in all the scopes of a document."""
    return document.derived(_find_all)


def _find_all(document: Document) -> list[Gap]:
    return [gap for analysis in analyses(document) for gap in _find(analysis)]


def _find(analysis: ScopeAnalysis) -> list[Gap]:
    """Return one gap for each member type that is to blame, however many structs hold it."""
    scope, layout = analysis.scope, analysis.layout
    if layout is None or not scope.spec or scope.spec.name != DL_SPEC:
        return []
    # What is left under a compiler's full spec is MLIR's own arithmetic, which no entry changes.
    if analysis.is_from_compiler and lay_out_alike(analysis.exported.layout, layout):
        return []
    faults = analysis.spec_faults
    if not faults.is_legible or not may_differ(scope.body, scope.model, llvm_model(layout)):
        return []
    gaps: dict[v.Value, Gap | None] = {}
    for struct in scope.body.structs:
        found = difference(analysis.struct_uses, struct, scope.model, llvm_model(layout))
        if not found or found.culprit in gaps or faults.affect(found.culprit):
            continue
        if not is_decided_by(found.culprit, layout, analysis.unknown_keys):
            gaps[found.culprit] = _gap(analysis, layout, found)
    return [gap for gap in gaps.values() if gap]


def _gap(analysis: ScopeAnalysis, layout: LlvmLayout, found: Difference) -> Gap | None:
    """Return the gap for a struct that differs, or None if the spec cannot close it."""
    scope, missing = analysis.scope, _missing_entry(analysis, layout, found.culprit)
    if missing is None:
        return None if analysis.is_from_compiler else Gap(analysis, found, None, is_in_string=False)
    # MLIR gives nested specs no way to differ, so a string is all that can be asked for.
    if (scope.parent or analysis.string) and not scope.can_take(missing.key, missing.value):
        return None
    if missing.key in scope.combination.entries:
        return None
    key = layout.deciding_key(llvm_model(layout).key_for(found.culprit))
    return Gap(
        analysis, found, missing, is_in_string=bool(analysis.string and key in layout.stated)
    )


def _missing_entry(
    analysis: ScopeAnalysis, layout: LlvmLayout, culprit: v.Value
) -> v.EntryAttr | None:
    """Return the entry that would make MLIR place a type as LLVM does, if there is one."""
    if not isinstance(culprit, v.IntegerType | v.FloatType | v.PointerType):
        return None
    llvm = llvm_model(layout)
    key = llvm.key_for(culprit)
    entry = as_entry(key, layout.effective(key), analysis.release)
    if entry is None:
        return None
    completed = mlir_model(((entry.key, entry.value),), analysis.release)
    is_alike = completed.measure(culprit).abi == llvm.measure(culprit).abi
    return entry if is_alike and completed.footprint(culprit) == llvm.footprint(culprit) else None
