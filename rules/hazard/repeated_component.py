"""A layout string sets one thing twice, differently.

## What it finds
Two components with the same head and different values, such as `e` and `E`, or two `i64`.

## What MLIR does
It accepts the string. LLVM takes the last component, while MLIR's importer takes the first.

## Example
```mlir
module attributes {llvm.data_layout = "e-i64:64-n32:64-i64:32"} {}
```

## Use instead
```mlir
module attributes {llvm.data_layout = "e-i64:64-n32:64"} {}
```
"""

from collections.abc import Iterator

from dllint.base.source import Span
from dllint.base.wording import clip
from dllint.facts.llvm.layout import Key, Kind
from dllint.facts.llvm.string import Component
from dllint.layout.document import Document
from dllint.layout.statements import LayoutString
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Fix, Note, replace


@rule("repeated-component", per="document", triggers=["data_layout", "datalayout"])
def check(document: Document) -> Iterator[Finding]:
    for string in document.strings:
        latest: dict[Key, Component] = {}
        for component in string.parsed.components:
            if component.key is None or component.key.kind is Kind.NON_INTEGRAL:
                continue
            earlier = latest.get(component.key)
            if earlier and earlier.setting != component.setting:
                first, second = clip(earlier.text), clip(component.text)
                yield Finding(
                    string.component_span(component),
                    f"the {component.key.noun} is set twice: {second} overrides {first}",
                    "keep one of the two; LLVM takes the last, and MLIR's importer the first",
                    [Note(string.component_span(earlier), f"set to {first} here")],
                    _removal(string, component),
                )
            latest[component.key] = component


def _removal(string: LayoutString, component: Component) -> Fix | None:
    """Return a fix that removes a component and its dash, or None if escapes hide its place."""
    span = string.component_span(component)
    removal = replace(Span(span.start - 1, span.end), "", f"remove {clip(component.text)}")
    return None if span == string.span else removal
