"""A layout, or the lack of one, is not the one that was declared.

## What it finds
With `--expect-layout`, or a `layout` under `[[targets]]`: a top module or an .ll file whose string,
or else whose spec, differs from that string in any component. Order and spelling do not count.
The example is checked with `--expect-layout E-i64:64-v128:64`.

## What MLIR does
It exports the layout as it is. A JIT then refuses the module, and `llvm-link` warns of it.

## Example
```mlir
module attributes {llvm.data_layout = "E-i64:64"} {}
```

## Use instead
```mlir
module attributes {llvm.data_layout = "E-i64:64-v128:64"} {}
```
"""

from collections.abc import Iterator

from dllint.base.wording import clip, count
from dllint.facts.llvm.layout import Key, LlvmLayout, component_text
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.layout.statements import LayoutString
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, replace
from dllint.lint.fixes import string_addition

_MOST_NAMED = 6


# No file says this; every rule runs where a layout is declared.
@rule("unexpected-layout", per="document", triggers=["expect-layout"])
def check(document: Document) -> Iterator[Finding]:
    if expected := document.expected_layout:
        for analysis in analyses(document):
            is_settled = analysis.states_layout or not analysis.awaits_layout
            if analysis.scope.is_top_module and is_settled and analysis.layout:
                yield from _compare(analysis, analysis.layout, expected)


def _compare(analysis: ScopeAnalysis, own: LlvmLayout, expected: LayoutString) -> Iterator[Finding]:
    scope, wanted = analysis.scope, expected.layout
    keys = [
        key
        for key in {**wanted.stated, **own.stated}
        if own.effective(key) != wanted.effective(key) and key not in analysis.unknown_keys
    ]
    if not keys:
        return
    listed = "; ".join(_contrast(key, own, wanted) for key in keys[:_MOST_NAMED])
    if len(keys) > _MOST_NAMED:
        listed += f" (and {count(len(keys) - _MOST_NAMED, 'more difference')})"
    message = f"this layout is not the expected one: {listed}"
    help = f'give the module the layout string "{expected.text}"'
    if analysis.string:
        span, fix = (
            analysis.string.span,
            replace(analysis.string.span, expected.text, "use that layout"),
        )
        yield Finding(span, message, help, fix=fix, scope=scope)
        return
    if not analysis.states_layout:
        message = f'{scope.label} has no layout, but "{clip(expected.text)}" is expected'
    span = scope.spec.head_span if scope.spec else scope.name_span
    yield Finding(
        span, message, help, [], string_addition(analysis.document, scope, expected.text), scope
    )


def _contrast(key: Key, own: LlvmLayout, wanted: LlvmLayout) -> str:
    if key not in own.stated:
        return f"it lacks {component_text(key, wanted.stated[key])}"
    found = component_text(key, own.stated[key])
    if key not in wanted.stated:
        return f"it has {found} too"
    return f"it has {found} for {component_text(key, wanted.stated[key])}"
