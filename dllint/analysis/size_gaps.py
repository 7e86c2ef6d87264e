"""Structs that MLIR's queries lay out unlike the LLVM module that the scope becomes."""

from typing import NamedTuple

from dllint.analysis.compare import Difference, difference, lay_out_alike, may_differ
from dllint.analysis.consistency import Audit, audits
from dllint.facts import releases
from dllint.facts.dlti import DL_SPEC
from dllint.llvm.layout import LlvmLayout
from dllint.model.document import Document
from dllint.sizes.llvm_model import llvm_model
from dllint.sizes.mlir_model import mlir_model
from dllint.sizes.translate import as_entry, export
from dllint.syntax import values as v


class Gap(NamedTuple):
    audit: Audit
    difference: Difference  # ours is MLIR's, theirs is LLVM's
    cure: v.EntryAttr | None  # the entry that the spec lacks, if one would help
    is_in_string: bool  # the string states what the spec leaves out

    @property
    def cured_in(self) -> int | None:
        """The first later release that lays the struct out as LLVM does."""
        pairs, wanted = tuple(self.audit.scope.model.values.items()), self.difference.theirs
        for release in releases.after(self.audit.release):
            later = mlir_model(pairs, release).measure(self.difference.type)
            if (later.size, later.offsets) == (wanted.size, wanted.offsets):
                return release
        return None


def size_gaps(document: Document) -> list[Gap]:
    return document.derived(_find_all)


def _find_all(document: Document) -> list[Gap]:
    return [gap for audit in audits(document) for gap in _find(audit)]


def _find(audit: Audit) -> list[Gap]:
    """One gap for each member type at fault."""
    scope, layout = audit.scope, _llvm_side(audit)
    if layout is None or not scope.spec or scope.spec.name != DL_SPEC:
        return []
    # What is left under a compiler's full spec is MLIR's own arithmetic, which no entry changes.
    if audit.is_from_compiler and lay_out_alike(audit.exported.layout, layout):
        return []
    if not audit.is_known or not may_differ(scope.body, scope.model, llvm_model(layout)):
        return []
    gaps: dict[v.Value, Gap | None] = {}
    for struct in scope.body.structs:
        found = difference(audit.struct_uses, struct, scope.model, llvm_model(layout))
        if found and found.culprit not in gaps:
            gaps[found.culprit] = _gap(audit, layout, found)
    return [gap for gap in gaps.values() if gap]


def _gap(audit: Audit, layout: LlvmLayout, found: Difference) -> Gap | None:
    scope, cure = audit.scope, _cure(audit, layout, found.culprit)
    if cure is None:
        return None if audit.is_from_compiler else Gap(audit, found, None, is_in_string=False)
    # MLIR gives nested specs no way to differ, so a string is all that can be asked for.
    if (scope.parent or audit.string) and not scope.can_take(cure.key, cure.value):
        return None
    if cure.key in scope.combination.entries:
        return None
    key = layout.deciding_key(llvm_model(layout).key_for(found.culprit))
    return Gap(audit, found, cure, is_in_string=bool(audit.string and key in layout.stated))


def _llvm_side(audit: Audit) -> LlvmLayout | None:
    if audit.has_string or audit.scope.is_exported:
        return None if audit.exported.refused and not audit.has_string else audit.layout
    combined = export(tuple(audit.scope.model.values.items()))
    return None if combined.refused or combined.is_faulty else combined.layout


def _cure(audit: Audit, layout: LlvmLayout, culprit: v.Value) -> v.EntryAttr | None:
    if not isinstance(culprit, v.IntegerType | v.FloatType | v.PointerType):
        return None
    llvm = llvm_model(layout)
    key = llvm.key_for(culprit)
    entry = as_entry(key, layout.effective(key), audit.release)
    if entry is None:
        return None
    cured = mlir_model(((entry.key, entry.value),), audit.release)
    is_alike = cured.measure(culprit).abi == llvm.measure(culprit).abi
    return entry if is_alike and cured.footprint(culprit) == llvm.footprint(culprit) else None
