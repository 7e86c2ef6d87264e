"""A layout is not that of its target.

## What it finds
A string or spec that contradicts the target named by `llvm.target_triple`, `cir.triple`,
`target triple`, `#llvm.target`, `#nvvm.target` or `#rocdl.target`, or by a `target_triple` beside
a `data_layout` in any dictionary. What a layout leaves out counts only if it changes a struct in
the body. The target's ABI variants and older strings are its own. For an unknown system only what
the architecture fixes is compared, and for an unknown architecture nothing.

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

from collections.abc import Iterator

from dllint.analysis.consistency import Audit, Difference, Match, audits, loose_pairs, match_target
from dllint.lint import Document, Finding, LayoutString, Related, TargetMention, clip, count, show
from dllint.lint.advice import entry_contradictions, target_note
from dllint.lint.layouts import llvm_model, normalise, owner_of, setting_in_words, setting_text
from dllint.lint.repairs import entry_addition, string_replacement

TRIGGERS = ("triple", "llvm.target", "nvvm.target", "rocdl.target")


def check(document: Document) -> Iterator[Finding]:
    for audit in audits(document):
        if not audit.matches or not audit.states_layout:
            continue
        mention, match = audit.targets[0][0], audit.matches[0]
        if audit.against_target and audit.string:
            match = match._replace(contradicted=audit.against_target)
            yield _wrong_string(document, audit.string, mention, match)._replace(scope=audit.scope)
        elif audit.against_target:
            yield from entry_contradictions(audit, audit.against_target)
        elif audit.omitted_for_target:
            yield _omission(audit, audit.omitted_for_target, mention, match)
    for string, mention, target in loose_pairs(document):
        match = match_target(string.layout, True, target, document.release)
        if match.contradicted:
            yield _wrong_string(document, string, mention, match)


def _wrong_string(
    document: Document, string: LayoutString, mention: TargetMention, match: Match
) -> Finding:
    key, *others = match.contradicted
    message = (
        f"the {key.noun} is {setting_in_words(key, string.layout)} in this string, "
        f"but {setting_in_words(key, match.wanted.layout)} on {clip(mention.triple)}"
    )
    if others:
        message += f" (and {count(len(others), 'more difference')})"
    owner, architecture = owner_of(string.text), normalise(mention.triple).architecture
    if owner and owner != architecture:
        message = f"this is the layout of {owner}, not of {architecture}: {message}"
    return Finding(
        string.span if others else string.span_of(key),
        message,
        _string_help(mention, match),
        [target_note(mention)],
        string_replacement(document, string, match.wanted),
    )


def _string_help(mention: TargetMention, match: Match) -> str:
    source = "this target" if mention.target and mention.target.is_exact else match.wanted.triple
    return f'the layout of {source} is "{match.wanted.text}"'


def _omission(audit: Audit, found: Difference, mention: TargetMention, match: Match) -> Finding:
    scope, triple, layout = audit.scope, clip(mention.triple), match.wanted.layout
    message = (
        f"this {'string' if audit.string else 'spec'} leaves out the target's layout of "
        f"{show(found.culprit)}: {found.describe('here', f'on {triple}')}"
    )
    notes = [target_note(mention), Related(found.span, "the struct is used here")]
    if audit.string:
        repair = string_replacement(scope.unit, audit.string, match.wanted)
        return Finding(
            audit.string.span,
            message,
            _string_help(mention, match),
            notes,
            repair,
            scope,
            is_symptom=True,
        )
    assert scope.spec
    key = llvm_model(layout).key_for(found.culprit)
    help, repair = f'a spec cannot state it; add llvm.data_layout = "{match.wanted.text}"', None
    if entry := setting_text(key, layout.effective(key), audit.release):
        help = f"add {entry}, or the whole spec from `dllint convert --triple {triple} --to spec`"
        repair = None if key in audit.entries else entry_addition(scope, entry)
    return Finding(scope.spec.head_span, message, help, notes, repair, scope, is_symptom=True)
