"""A `dlti.*` key does not exist.

## What it finds
A key in a spec that has DLTI's prefix but is none of its properties, in any release. The help
names the nearest one. Keys in maps and devices are free, and are not checked.

## What MLIR does
It rejects the file: "unknown data layout entry name".

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.alloca_address_space" = 5 : ui64>} {}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.alloca_memory_space" = 5 : ui64>} {}
```
"""

from collections.abc import Iterator

from dllint.base.errors import nearest
from dllint.facts.dlti import PROPERTIES
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.lint.fixes import key_replacement
from dllint.syntax import values as v


@rule("unknown-key", per="document", triggers=["dl_spec"])
def check(document: Document) -> Iterator[Finding]:
    for name, entry in document.named_entries:
        prefix, _, tail = name.partition(".")
        if prefix != "dlti" or not tail or tail in PROPERTIES:
            continue
        message = f"{entry.label} is not a DLTI key"
        if match := nearest(tail, list(PROPERTIES)):
            key = f'"dlti.{match}"'
            yield Finding(
                entry.key_span,
                message,
                f"did you mean {key}?",
                fix=key_replacement(document, entry, v.string(f"dlti.{match}")),
            )
        else:
            known = [
                property_.name
                for property_ in PROPERTIES.values()
                if document.release in property_.releases
            ]
            help = f"DLTI's keys are {', '.join(known)}; give your own keys your dialect's prefix"
            yield Finding(entry.key_span, message, help)
