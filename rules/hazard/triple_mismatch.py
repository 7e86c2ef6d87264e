"""A layout is not that of its target.

## What it finds
A string or spec that contradicts the target named by `llvm.target_triple`, `cir.triple`,
`target triple`, `#llvm.target`, `#nvvm.target` or `#rocdl.target`, or by a `target_triple` beside
a `data_layout` in any dictionary. Only what can change the code counts: endianness, a size, an ABI
alignment, the stack alignment, mangling, or the alloca, program or global space. So does a string
that is another architecture's. Native widths, preferred alignments, and address spaces and float
widths that the target does not define never count. What a layout leaves out counts only if it
changes a struct in the body or, for a string in source code, one of C's types.

The target's ABI variants, and its strings in other releases, are its own. For an unknown system
only what the architecture fixes is compared, and for an unknown architecture nothing.

In rustc's targets, `target-pointer-width` and `target-endian` must agree with the string too.

## What MLIR does
It never compares them. Export folds sizes and offsets under the layout given, and the back end
then uses the target's, so the code is wrong.

## Example
```mlir
module attributes {llvm.target_triple = "riscv64-unknown-elf", llvm.data_layout = "e-p:32:32"} {
  llvm.func @size() -> i64 {
    %null = llvm.mlir.zero : !llvm.ptr
    %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(ptr, ptr)>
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
    %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(ptr, ptr)>
    %size = llvm.ptrtoint %end : !llvm.ptr to i64
    llvm.return %size : i64
  }
}
```
"""

import re
from collections.abc import Iterator
from itertools import chain

from dllint.base.source import Span
from dllint.base.wording import clip, count, series
from dllint.facts.dialects import GPU_MODULE
from dllint.facts.llvm.layout import setting_in_words
from dllint.facts.llvm.targets import table
from dllint.facts.llvm.triples import normalise
from dllint.layout.consistency import (
    Difference,
    Match,
    ScopeAnalysis,
    analyses,
    loose_pairs,
    match_target,
)
from dllint.layout.document import Document
from dllint.layout.sizes.llvm_model import llvm_model
from dllint.layout.sizes.translate import as_entry, entry_text
from dllint.layout.statements import LayoutString, TargetMention
from dllint.lint.advice import entry_contradictions, target_note
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.lint.fixes import (
    entry_addition,
    string_addition,
    string_replacement,
    value_replacement,
)
from dllint.schemas.entries import numbers
from dllint.syntax import values as v
from dllint.syntax.printing import show

_CIR_POINTER = v.CirType("ptr", (v.CirType("void", ()),))


@rule(
    "triple-mismatch",
    per="document",
    triggers=["triple", "llvm.target", "nvvm.target", "rocdl.target", "; target-"],
)
def check(document: Document) -> Iterator[Finding]:
    for analysis in analyses(document):
        if not analysis.matches:
            continue
        mention, match = analysis.targets[0][0], analysis.matches[0]
        yield from _cir_pointer(analysis, mention, match)
        if analysis.against_target and analysis.string:
            match = match._replace(contradicted=analysis.against_target)
            yield _wrong_string(document, analysis.string, mention, match)._replace(
                scope=analysis.scope
            )
        elif analysis.against_target:
            yield from entry_contradictions(analysis, analysis.against_target)
        if analysis.states_layout and analysis.omitted_for_target:
            yield _omission(analysis, analysis.omitted_for_target, mention, match)
        elif analysis.string and analysis.omitted_c_type and not analysis.outdated:
            match = match._replace(contradicted=(analysis.omitted_c_type,))
            yield _wrong_string(document, analysis.string, mention, match)
    for string, mention, target in loose_pairs(document):
        match = match_target(string.layout, True, target, document.release)
        if match.contradicted:
            yield _wrong_string(document, string, mention, match)
    if (embedded := document.source.embedded) and embedded.claims:
        for analysis in analyses(document):
            yield from _rustc_keys(document, analysis, embedded.claims)


def _rustc_keys(
    document: Document, analysis: ScopeAnalysis, claims: dict[str, Span]
) -> Iterator[Finding]:
    """Check a rustc target's other keys against its string, as `Target::parse_data_layout` does."""
    if not (string := analysis.string):
        return
    refused = [component.text for component in string.parsed.components if component.fault]
    layouts = [string.layout]
    if analysis.against_target:  # to mend the string may be enough
        layouts.append(analysis.matches[0].wanted.layout)
    for key, span in claims.items():
        stated = document.text(span).decode()
        if key == "target-endian":
            noun, wanted = (
                "endianness",
                ["big" if layout.is_big_endian else "little" for layout in layouts],
            )
        elif any(re.match(r"p0*(?!\d)", component) for component in refused):
            continue
        else:
            noun, wanted = "pointer size", [str(layout.pointer().size) for layout in layouts]
        if stated not in wanted:
            yield Finding(
                span,
                f"{key} is {clip(stated)}, but the {noun} is {wanted[0]} in data-layout",
                f"rustc refuses this target; set {key} to {wanted[-1]}",
                [Note(string.span, "the layout is here")],
            )


def _wrong_string(
    document: Document, string: LayoutString, mention: TargetMention, match: Match
) -> Finding:
    """Return the finding for a string that contradicts its target."""
    key, *others = match.contradicted
    message = (
        f"the {key.noun} is {setting_in_words(key, string.layout)} in this string, "
        f"but {setting_in_words(key, match.wanted.layout)} on {mention.label}"
    )
    if others:
        message += f" (and {count(len(others), 'more difference')})"
    if match.owners:
        owners, architecture = (
            series(match.owners[:3], "or"),
            normalise(mention.triple).architecture,
        )
        message = f"this is the layout of {owners}, not of {architecture}: {message}"
    return Finding(
        string.span if others or match.owners else string.span_of(key),
        message,
        _string_help(mention, match) + _other_way(string, mention),
        [target_note(mention)],
        string_replacement(document, string, match.wanted),
    )


def _string_help(mention: TargetMention, match: Match) -> str:
    source = "this target" if mention.target and mention.target.is_exact else match.wanted.triple
    return f'the layout of {source} is "{match.wanted.text}"'


def _other_way(string: LayoutString, mention: TargetMention) -> str:
    """Return the help for a string that is right, if it is exactly another triple's or ABI's."""
    own = mention._replace(abi="").target
    rows = (*(own.variants if own and mention.abi else ()), *chain(*table().values()))
    row = next((row for row in rows if row.layout.stated == string.layout.stated), None)
    if row is None:
        return ""
    if own and mention.abi and row in own.variants:
        change = f"set target-abi to {row.abi}" if row.abi else "remove the target-abi flag"
    else:
        change = f"change the triple to {row.triple}"
    return f"; if the string is the right one, {change}"


def _omission(
    analysis: ScopeAnalysis, found: Difference, mention: TargetMention, match: Match
) -> Finding:
    """Return the finding for a layout that leaves out a setting on which a struct depends."""
    scope, triple, layout = analysis.scope, clip(mention.triple), match.wanted.layout
    message = (
        f"this {'string' if analysis.string else 'spec'} leaves out the target's layout of "
        f"{show(found.culprit)}: {found.describe('here', f'on {triple}')}"
    )
    notes = [target_note(mention), Note(found.span, "the struct is used here")]
    if analysis.string:
        span, help = analysis.string.span, _string_help(mention, match)
        fix = string_replacement(scope.unit, analysis.string, match.wanted)
        return Finding(span, message, help, notes, fix, scope, is_symptom=True)
    assert scope.spec
    key = llvm_model(layout).key_for(found.culprit)
    entry = as_entry(key, layout.effective(key), analysis.release)
    help = f'add llvm.data_layout = "{match.wanted.text}"'
    fix = string_addition(analysis.document, scope, match.wanted.text)
    if scope.op.name == GPU_MODULE:
        help += "; a gpu.module inherits no layout on export"
    elif entry is None or key in analysis.entries:
        help = f"a spec cannot state it; {help}"
    elif not scope.can_take(entry.key, entry.value):
        help += "; an entry would not combine with a nested or enclosing spec"
    else:
        help, fix = f"add {entry_text(entry, analysis.release)}", entry_addition(scope, entry)
    return Finding(scope.spec.head_span, message, help, notes, fix, scope, is_symptom=True)


def _cir_pointer(
    analysis: ScopeAnalysis, mention: TargetMention, match: Match
) -> Iterator[Finding]:
    """Check the entry by which ClangIR sizes its pointers, which export never sees."""
    allowed = {
        row.layout.pointer()[:2] for _, target in analysis.targets for row in target.variants
    }
    for entry in analysis.scope.spec.entries if analysis.scope.spec else ():
        stated = numbers(entry.key, entry.value) if entry.key is _CIR_POINTER else None
        if stated and (stated.size, stated.abi) not in allowed:
            size, abi, preferred, index_width = match.wanted.layout.pointer()
            text = (
                f"#cir.ptr_spec<size = {size}, abi = {abi}, preferred = {preferred}, "
                f"index = {index_width}>"
            )
            is_alone = analysis.scope.can_take(entry.key, entry.value)
            yield Finding(
                entry.span,
                f"{entry.label} has size {stated.size} and ABI alignment {stated.abi} here, but "
                f"pointers have {size} and {abi} on {clip(mention.triple)}",
                f"write {text}"
                if is_alone
                else f"write {text} here and in the specs nested with it",
                [target_note(mention)],
                value_replacement(analysis.scope.unit, entry, text) if is_alone else None,
                analysis.scope,
            )
