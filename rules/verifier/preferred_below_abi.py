"""A preferred alignment is below the ABI alignment.

## What it finds
An entry or a `#ptr.spec` whose preferred alignment is the smaller of the two. The ABI alignment
comes first, so most often the two are swapped.

## What MLIR does
It rejects the file, without naming the entry.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<f64 = dense<[64, 32]> : vector<2xi64>>} {}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<f64 = dense<[32, 64]> : vector<2xi64>>} {}
```
"""

from collections.abc import Iterator

from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.schemas.entries import field_violations, numbers, shape_violations
from dllint.schemas.validation import BELOW_ABI
from dllint.syntax import values as v
from dllint.syntax.tables import field_span


@rule("preferred-below-abi", per="document", triggers=["dl_spec", "ptr.spec"])
def check(document: Document) -> Iterator[Finding]:
    for entry in document.entries:
        found = shape_violations(entry.key, entry.value)
        if found and (stated := numbers(entry.key, entry.value)):
            message, help = _words(entry.label, stated.abi, stated.preferred)
            # Stored baselines know a built-in type's finding by the text of its value alone.
            is_declared = isinstance(entry.key, v.DeclaredPointerType)
            yield Finding(entry.span if is_declared else entry.value_term.span, message, help)
    for term, value in document.field_attributes:
        if value.name == "ptr.spec" and any(
            violation.code == BELOW_ABI for violation in field_violations(value)
        ):
            fields = dict(value.fields)
            message, help = _words("this #ptr.spec", int(fields["abi"]), int(fields["preferred"]))
            yield Finding(field_span(term, "preferred"), message, help)


def _words(subject: str, abi: int, preferred: int) -> tuple[str, str]:
    message = f"{subject} has preferred alignment {preferred}, below its ABI alignment {abi}"
    if abi < 0:
        return message, "MLIR reads a negative alignment as a huge one; make it positive"
    return (
        message,
        f"raise the preferred alignment to {abi}, or swap the two: the ABI one comes first",
    )
