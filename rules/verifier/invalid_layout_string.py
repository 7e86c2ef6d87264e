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

from dllint.base.source import Span
from dllint.facts import releases
from dllint.facts.llvm.string import parse_string
from dllint.layout.document import Document
from dllint.layout.parsed_unit import LAYOUT_STRING
from dllint.lint.declaring import rule
from dllint.lint.findings import Edit, Finding, Fix


@rule("invalid-layout-string", per="document", triggers=["data_layout", "datalayout"])
def check(document: Document) -> Iterator[Finding]:
    for string in document.strings:
        is_plain = document.text(string.span) == string.text.encode(errors="replace")  # no escapes
        for index, component in enumerate(string.parsed.components):
            if component.fault and not component.newer:  # else it is a version-mismatch
                span, wanted = string.component_span(component), component.strict_spelling
                help, fix = _advice(component.text, wanted), None
                if help and is_plain and wanted is not None:
                    earlier = [
                        component.text
                        for component in string.parsed.components[:index]
                        if component.key
                    ]
                    fix = _fix(component.text, wanted, span, string.span, earlier)
                yield Finding(span, component.refusal, help, fix=fix)
    for attribute in document.attributes:
        head = document.head(attribute) if attribute.name == LAYOUT_STRING else '"'
        is_undefined_alias = head.startswith("#") and "." not in head
        if head != '"' and not is_undefined_alias:
            found = document.value_excerpt(attribute)
            help = 'write it like "e-m:e-i64:64"; a spec goes in dlti.dl_spec'
            yield Finding(
                attribute.span, f"{LAYOUT_STRING} must hold a string, but has {found}", help
            )


def _advice(text: str, wanted: str | None) -> str | None:
    taking = [other for other in releases.ALL if text and parse_string(text, other).is_valid]
    if not taking:
        return None
    step = f"write {wanted}" if wanted else "remove it"
    if wanted == "":
        step += ", since it sets nothing"
    return f"{step}; only {releases.describe(taking)} can read it (see the mlir-version setting)"


def _fix(text: str, wanted: str, span: Span, string: Span, earlier: list[str]) -> Fix:
    if wanted:
        return Fix(f"write {wanted}", [Edit(span, wanted)], safe=True)
    start, end = span
    with_dash = (
        Span(start - 1, end) if start > string.start else Span(start, min(end + 1, string.end))
    )
    safe = not any(other[0] == text[0] for other in earlier)  # an S0 undoes an earlier S128
    return Fix(f"remove {text}", [Edit(with_dash, "")], safe)
