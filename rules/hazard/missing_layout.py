"""A module lacks a layout on which its code depends.

## What it finds
Export reads the layout string, and MLIR's passes read only the spec, so either can be missing.

- A module with a target and no layout of its own, if that changes a struct in its body. A
  `gpu.module` inherits nothing on export.
- A module with no spec, if [a pass](passes.md) would then break its code: a byte offset into a
  struct on the stack, a length that `memset` or `memcpy` is given, or a `byval` copy. Code that
  only names fields is left alone. With no target at all, x86-64 and AArch64 are assumed.
- A big-endian target or string whose spec does not say so, if the body loads or stores.

It is silent while a stock pass is still to add the layout: under `llvm.target`, or in a
`#rocdl.target` module that has a `gpu.func`. An .ll file gets it only where its target is declared,
since LLVM takes a missing layout from a triple in the file.

## What MLIR does
It derives no layout from a triple, and no spec from a string. Export folds sizes under LLVM's
defaults, where `i64` is 4-byte aligned, so the example returns 12 in place of 16. Passes use the
same defaults: `--sroa` then sends an access to the wrong field, and `--inline` copies too few
bytes. With no endianness in the spec, `--mem2reg` takes the wrong byte of a value.

## Example
```mlir
module attributes {llvm.target_triple = "riscv64-unknown-elf"} {
  llvm.func @size() -> i64 {
    %null = llvm.mlir.zero : !llvm.ptr
    %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i64)>
    %size = llvm.ptrtoint %end : !llvm.ptr to i64
    llvm.return %size : i64
  }
}
```

## Use instead
```mlir
module attributes {
  llvm.target_triple = "riscv64-unknown-elf",
  llvm.data_layout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"} {
  llvm.func @size() -> i64 {
    %null = llvm.mlir.zero : !llvm.ptr
    %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i64)>
    %size = llvm.ptrtoint %end : !llvm.ptr to i64
    llvm.return %size : i64
  }
}
```
"""

from collections.abc import Iterator

from dllint.base.source import Span
from dllint.base.wording import clip
from dllint.facts.dialects import GPU_MODULE
from dllint.facts.dlti import DL_SPEC
from dllint.facts.llvm.layout import ENDIANNESS
from dllint.layout.consistency import Difference, ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.sizes.translate import entry_text, import_layout
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Fix, Note
from dllint.lint.fixes import spec_addition, string_addition
from dllint.lint.specs import can_take_spec, hazard_finding, layout_addition
from dllint.memory.pass_hazards import pass_hazards
from dllint.syntax import values as v

_DIALECTS = ("llvm", "memref", "vector", "affine", "ptr", "fir", "cir")
_ACCESSES = [f"{dialect}.{verb}" for dialect in _DIALECTS for verb in ("load", "store")]
_BIG = v.EntryAttr(v.string("dlti.endianness"), v.string("big"))


@rule(
    "missing-layout",
    per="document",
    triggers=[
        "triple",
        "llvm.target",
        "nvvm.target",
        "rocdl.target",
        "llvm.data_layout",
        "llvm.struct",
    ],
)
def check(document: Document) -> Iterator[Finding]:
    for finding in _findings(document):
        # Fixes are applied to each file alone, before a link has lent it a layout.
        is_borrowed = document.partners_layout and not (
            finding.scope and finding.scope.own_mentions
        )
        yield finding._replace(fix=None) if is_borrowed else finding


def _findings(document: Document) -> Iterator[Finding]:
    reported = set()
    for analysis in analyses(document):
        is_bare = not analysis.states_layout
        # LLVM's own tools fill in the layout of an .ll file, but only from a triple in the file.
        if not document.is_mlir and (analysis.scope.own_mentions or not is_bare):
            continue
        if is_bare and analysis.omitted_for_target:
            yield _no_layout(analysis, analysis.omitted_for_target)
            reported.add(analysis)
            if not document.is_mlir:  # then the string settles the byte order too
                continue
        if access := _access_in_wrong_order(analysis):
            yield (_no_endianness if document.is_mlir else _no_byte_order)(analysis, access)
            reported.add(analysis)
    for hazard in pass_hazards(document):
        scope = hazard.analysis.scope
        if hazard.analysis not in reported and not scope.spec:
            yield hazard_finding(hazard, f"{scope.label} has no spec")


def _access_in_wrong_order(analysis: ScopeAnalysis) -> Span | None:
    """Return the first access of a big-endian scope whose spec does not state the byte order."""
    if analysis.string:
        is_big = analysis.string.layout.is_big_endian and ENDIANNESS not in analysis.against_target
    else:
        is_big = bool(analysis.matches) and all(
            match.wanted.layout.is_big_endian for match in analysis.matches
        )
    if (
        not is_big
        or analysis.awaits_layout
        or analysis.scope.identifiers("endianness")
        or not analysis.spec_decides(_BIG.key)
    ):
        return None
    access = analysis.scope.body.first(*_ACCESSES)
    return access.span if access else None


def _no_layout(analysis: ScopeAnalysis, found: Difference) -> Finding:
    scope, mention = analysis.scope, analysis.targets[0][0]
    text = analysis.matches[0].wanted.text
    name = "llvm.data_layout" if analysis.document.is_mlir else "target datalayout"
    help = f'add {name} = "{text}"'
    fix = string_addition(analysis.document, scope, text)
    if analysis.document.is_mlir:
        edits = layout_addition(analysis, text, analysis.matches[0].wanted.layout)
        fix = Fix("add the target's layout", edits) if edits else None
        if any(DL_SPEC in edit.text for edit in edits):
            help += (
                ", and for MLIR's passes the spec that `dllint convert --to spec --string` "
                "makes of that string"
            )
    is_borrowed = analysis.borrowed and not scope.own_mentions
    lack = "has no layout, unlike its partners" if is_borrowed else "has a target but no layout"
    if scope.op.name == GPU_MODULE:
        help += "; a gpu.module inherits no layout on export"
    return Finding(
        mention.span,
        f"{scope.label} {lack}: {found.describe('here', f'on {clip(mention.triple)}')}",
        help,
        [Note(found.span, "the struct is used here")],
        fix,
        scope,
        is_symptom=True,
    )


def _no_byte_order(analysis: ScopeAnalysis, access: Span) -> Finding:
    mention, text = analysis.targets[0][0], analysis.matches[0].wanted.text
    return Finding(
        mention.span,
        f"{clip(mention.triple)} is big-endian, but this file has no layout, so LLVM's passes take "
        "it for little-endian",
        f'add target datalayout = "{text}"',
        [Note(access, "memory is accessed here")],
        string_addition(analysis.document, analysis.scope, text),
        analysis.scope,
        is_symptom=True,
    )


def _no_endianness(analysis: ScopeAnalysis, access: Span) -> Finding:
    span = analysis.string.span_of(ENDIANNESS) if analysis.string else analysis.targets[0][0].span
    subject = "this layout string" if analysis.string else clip(analysis.targets[0][0].triple)
    entry = entry_text(_BIG, analysis.release)
    help = (
        f"add {entry} to the spec"
        if analysis.scope.spec
        else f"add {DL_SPEC} = #{DL_SPEC}<{entry}>"
    )
    if not analysis.scope.can_take(_BIG.key, _BIG.value):
        help = f"a nested spec is little-endian; move that module out of this one, then {help}"
    return Finding(
        span,
        f"{subject} is big-endian, but no spec says so: MLIR's passes will take the first byte "
        "of 0x0A0B0C0D for 0x0D, not 0x0A",
        help,
        [Note(access, "memory is accessed here")],
        _add_endianness(analysis),
        analysis.scope,
        is_symptom=True,
        subject=ENDIANNESS,
    )


def _add_endianness(analysis: ScopeAnalysis) -> Fix | None:
    """Return a fix that adds the entry. A new spec gets the whole layout, or sizes would differ."""
    layout = analysis.string.layout if analysis.string else analysis.matches[0].wanted.layout
    whole = [] if analysis.scope.spec else import_layout(layout, analysis.release)[0]
    whole = whole if can_take_spec(analysis, whole) else []
    edits = (whole and spec_addition(analysis.scope, whole)) or spec_addition(
        analysis.scope, [_BIG]
    )
    return Fix("add the target's layout", edits) if edits else None
