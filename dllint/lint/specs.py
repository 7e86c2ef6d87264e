"""Fixes that give a scope the spec which makes MLIR's passes agree with LLVM."""

from dllint.facts.dlti import DL_SPEC
from dllint.facts.llvm.layout import LlvmLayout
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.layout.sizes.mlir_model import mlir_model
from dllint.layout.sizes.translate import entry_text, import_layout, spec_text
from dllint.lint.findings import Edit, Finding, Fix, Note
from dllint.lint.fixes import add_attributes, spec_addition
from dllint.memory.pass_hazards import PassHazard, pass_hazards, would_break
from dllint.syntax import values as v


def lacking_entries(scope: Scope, layout: LlvmLayout) -> list[v.EntryAttr]:
    """Return the entries that MLIR's importer would write for a layout, less those in force."""
    entries = import_layout(layout, scope.unit.release)[0]
    return [entry for entry in entries if entry.key not in scope.combination.entries]


def can_take_spec(analysis: ScopeAnalysis, entries: list[v.EntryAttr]) -> bool:
    """Return whether the entries combine with the specs around and inside, even after other fixes.

    MLIR crashes on two nested specs with integer entries, so only the outer scope may get one.
    """
    scope, outer = analysis.scope, analysis.scope.parent
    needing = analysis.document.derived(_scopes_in_need)
    while outer and outer not in needing:
        outer = outer.parent
    return not outer and all(scope.can_take(entry.key, entry.value) for entry in entries)


def _scopes_in_need(document: Document) -> set[Scope]:
    """Return the scopes to which some fix may add a whole spec."""
    needing = {hazard.analysis.scope for hazard in pass_hazards(document)}
    for analysis in analyses(document):
        is_big = analysis.in_force and analysis.in_force.is_big_endian
        if not analysis.scope.spec and (is_big or analysis.omitted_for_target):
            needing.add(analysis.scope)
    return needing


def layout_addition(analysis: ScopeAnalysis, text: str, layout: LlvmLayout) -> list[Edit]:
    """Return the edits that add a layout string and, if MLIR would take it, the matching spec."""
    scope, string = analysis.scope, f'llvm.data_layout = "{text}"'
    entries = lacking_entries(scope, layout)
    if not entries or not can_take_spec(analysis, entries):
        return add_attributes(scope, [string])
    if scope.spec_attributes:
        return add_attributes(scope, [string]) + spec_addition(scope, entries)
    return add_attributes(scope, [string, f"{DL_SPEC} = {spec_text(entries, analysis.release)}"])


def hazard_finding(hazard: PassHazard, lead: str) -> Finding:
    """Return the finding for code that a pass would break. `lead` says what the scope lacks."""
    analysis, op = hazard.analysis, hazard.breakage.op
    scope, (help, fix) = analysis.scope, _remedy(hazard)
    if analysis.string or analysis.mentions:
        place = analysis.string.span if analysis.string else analysis.mentions[0].span
    else:
        place = scope.name_span if scope.name_span.end else op.span
    return Finding(
        scope.spec.head_span if scope.spec else place,
        f"{lead}: {hazard.describe()}",
        help,
        [Note(op.span, f"{hazard.breakage.flag} would break this")],
        fix,
        scope,
        is_symptom=True,
        subject="pass",
    )


def _remedy(hazard: PassHazard) -> tuple[str, Fix | None]:
    """Return the help, and the fix if one is possible."""
    analysis, flag = hazard.analysis, hazard.breakage.flag
    scope, release = analysis.scope, analysis.release
    if hazard.is_target_unknown:
        return (
            f"give the module its target's spec, from `dllint convert --triple TRIPLE --to spec`, "
            f"as its {DL_SPEC}; or name the target with --target, and add --unsafe-fixes"
        ), None
    entries = lacking_entries(scope, hazard.layout)
    pairs = (*scope.model.values.items(), *((entry.key, entry.value) for entry in entries))
    instead = "leave that to LLVM's own passes, which follow the string"
    avoid = f"or do not run {flag} on it, and {instead}" if "llvmir" not in flag else ""
    is_cured = bool(entries) and not would_break(hazard, mlir_model(pairs, release))
    if not is_cured and scope.parent and not scope.spec:  # An entry from outside may be at fault.
        entries = import_layout(hazard.layout, release)[0]
        alone = mlir_model(tuple((entry.key, entry.value) for entry in entries), release)
        is_cured = not would_break(hazard, alone)
    if not is_cured:
        padded = "no entry changes this, so pad the struct with arrays of i8 and make it packed"
        return ", ".join(filter(None, [padded, avoid])), None
    listed = ", ".join(entry_text(entry, release) for entry in entries)
    help = f"add {listed}" if scope.spec else f"add {DL_SPEC} = {spec_text(entries, release)}"
    if not can_take_spec(analysis, entries):
        apart = (
            f"MLIR cannot nest the spec that this needs with another, so move {scope.label} into "
            f"a module or a file with no spec around or inside it, and there {help}"
        )
        return "; ".join(filter(None, [apart, avoid])), None
    edits = spec_addition(scope, entries)
    return help, Fix("add the entries of the layout", edits) if edits else None
