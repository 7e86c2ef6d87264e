"""LLVM refuses a layout string.

## What it finds
Each faulty component of an `llvm.data_layout`, or of a `target datalayout` in an .ll file. `--fix`
respells those that MLIR 19 took: it removes `S0`, and surplus fields.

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
from dllint.lint import LAYOUT_STRING, Change, Document, Finding, Repair, Span
from dllint.lint.layouts import parse_string
from dllint.model.statements import LayoutString

TRIGGERS = ("data_layout", "datalayout")


def check(document: Document) -> Iterator[Finding]:
    for string in document.strings:
        for index, component in enumerate(string.parsed.components):
            if component.fault and not component.newer:  # else it is a version-mismatch
                span = string.component_span(component)
                help, repair = _advice(document, string, index)
                yield Finding(span, component.refusal, help, repair=repair)
    for attribute in document.attributes:
        head = document.head(attribute) if attribute.name == LAYOUT_STRING else '"'
        is_undefined_alias = head.startswith("#") and "." not in head
        if head != '"' and not is_undefined_alias:
            found = document.value_excerpt(attribute)
            help = 'write it like "e-m:e-i64:64"; a spec goes in dlti.dl_spec'
            yield Finding(
                attribute.span, f"{LAYOUT_STRING} must hold a string, but has {found}", help
            )


def _advice(
    document: Document, string: LayoutString, index: int
) -> tuple[str | None, Repair | None]:
    component = string.parsed.components[index]
    text, wanted = component.text, component.strict_spelling
    taking = [each for each in releases.ALL if text and parse_string(text, each).is_valid]
    if not taking:
        return None, None
    step = f"write {wanted}" if wanted else "remove it"
    if wanted == "":
        step += ", since it sets nothing"
    help = f"{step}; only {releases.describe(taking)} can read it (see the mlir-version setting)"
    if wanted is None or document.text(string.span) != string.text.encode(errors="replace"):
        return help, None
    start, end = string.component_span(component)
    if wanted:
        return help, Repair(f"write {wanted}", [Change(Span(start, end), wanted)], is_safe=True)
    # With its dash. After an S128, an S0 does set something.
    span = Span(start - 1, end) if index else Span(start, min(end + 1, string.span.end))
    is_safe = not any(each.key and each.text[0] == text[0] for each in string.parsed.components)
    return help, Repair(f"remove {text}", [Change(span, "")], is_safe)
