"""MLIR and LLVM lay out a struct differently under the same spec.

## What it finds
A struct in the module whose size or offsets differ between MLIR's queries and the exported module.
The usual cause is a short list of integer entries: in MLIR any one of them switches all integer
defaults off, and in LLVM it does not. The others are that MLIR does not pad members such as `f80`
before 24, and gives each `i1` of a vector a byte before 23. No entry changes those, so under the
full spec that a compiler writes they are reported only where [a pass](passes.md) would break the
code. `dllint query` always shows them.

## What MLIR does
It reports nothing. Passes that compute offsets, such as `--sroa`, disagree with the generated code:
in the example MLIR puts the second field at offset 8, and LLVM at 1.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>>} {
  llvm.mlir.global external @flags() : !llvm.struct<(i8, i8)>
}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<
  i8 = dense<8> : vector<2xi64>, i64 = dense<64> : vector<2xi64>>} {
  llvm.mlir.global external @flags() : !llvm.struct<(i8, i8)>
}
```
"""

from collections.abc import Iterator

from dllint.base.wording import count
from dllint.layout.document import Document
from dllint.layout.size_gaps import Gap, size_gaps
from dllint.layout.sizes.translate import entry_text
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.lint.fixes import entry_addition
from dllint.lint.specs import hazard_finding
from dllint.memory.pass_hazards import pass_hazards
from dllint.syntax import values as v
from dllint.syntax.printing import show


@rule("size-mismatch", per="document", triggers=["dl_spec"])
def check(document: Document) -> Iterator[Finding]:
    for gap in size_gaps(document):
        if not gap.is_in_string:
            yield _finding(gap, document.release)
    explained = {gap.analysis for gap in size_gaps(document)}
    for hazard in pass_hazards(document):
        analysis = hazard.analysis
        is_explained = (
            analysis in explained or analysis.against_string or analysis.omitted_for_target
        )
        if analysis.scope.spec and not is_explained:
            yield hazard_finding(hazard, "this spec does not give MLIR the sizes of LLVM")


def _finding(gap: Gap, release: int) -> Finding:
    scope, found = gap.analysis.scope, gap.difference
    assert scope.spec
    culprit, measure = show(found.culprit), scope.model.measure(found.culprit)
    entries = scope.combination.entries
    decider = next((entries[key].entry for key in entries if key in measure.deciders), None)
    if gap.missing and decider:
        cause = (
            f"in MLIR the {decider.label} entry also aligns {culprit}, to "
            f"{count(measure.abi, 'byte')}"
        )
    elif gap.missing:
        cause = f"MLIR's default aligns {culprit} to {count(measure.abi, 'byte')}, unlike LLVM's"
    elif isinstance(found.culprit, v.VectorType | v.StructType):
        cause = f"the two size and align {culprit} by different rules"
    else:
        cause = f"LLVM pads {culprit} to its alignment and MLIR does not"
    help = f"no entry changes this; use a member type other than {culprit}, or an array of i8"
    fix = None
    if gap.missing:
        entry = entry_text(gap.missing, release)
        help, fix = f"add {entry}", entry_addition(scope, gap.missing)
        if not scope.can_take(gap.missing.key, gap.missing.value):
            help = f"move a nested spec's entries for such types up to this one, then {help}"
    if later := gap.agrees_in:
        help += f"; MLIR {later} lays it out as LLVM does"
    return Finding(
        decider.span if decider and gap.missing else scope.spec.head_span,
        f"{found.describe('in MLIR', 'in LLVM')}: {cause}",
        help,
        [Note(found.span, "the struct is used here")],
        fix,
        scope,
        is_symptom=True,
        subject=found.culprit,
    )
