"""LLVM refuses a layout string.

## What it finds
Each faulty component of an `llvm.data_layout`, or of a `target datalayout` in an .ll file.

## What MLIR does
It rejects the file with LLVM's message for the first fault, which does not name the component.

## Example
```mlir
module attributes {llvm.data_layout = "e-p:32:4-i64:64"} {}
```

## Use instead
```mlir
module attributes {llvm.data_layout = "e-p:32:32-i64:64"} {}
```
"""

from collections.abc import Iterator

from dllint.facts import releases
from dllint.lint import LAYOUT_STRING, Document, Finding
from dllint.lint.layouts import parse_string

TRIGGERS = ("data_layout", "datalayout")


def check(document: Document) -> Iterator[Finding]:
    for string in document.strings:
        for component in string.parsed.components:
            if component.fault and not component.newer:  # else it is a version-mismatch
                yield Finding(
                    string.component_span(component),
                    component.refusal,
                    _other_releases(component.text),
                )
    for attribute in document.attributes:
        head = document.head(attribute) if attribute.name == LAYOUT_STRING else '"'
        is_undefined_alias = head.startswith("#") and "." not in head
        if head != '"' and not is_undefined_alias:
            found = document.value_excerpt(attribute)
            help = 'write it like "e-m:e-i64:64"; a spec goes in dlti.dl_spec'
            yield Finding(
                attribute.span, f"{LAYOUT_STRING} must hold a string, but has {found}", help
            )


def _other_releases(component: str) -> str | None:
    taking = [each for each in releases.ALL if component and parse_string(component, each).is_valid]
    return (
        f"only {releases.describe(taking)} can read it; see the mlir-version setting"
        if taking
        else None
    )
