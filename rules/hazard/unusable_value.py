"""A DLTI property has a value of the wrong kind or range.

## What it finds
| Key | Value |
|---|---|
| `dlti.*_memory_space` | an integer from 0 to 16777215 |
| `dlti.stack_alignment` | 0, or a power of two from 8 to 32768, in bits |
| `dlti.mangling_mode` | one of `"e"`, `"l"`, `"m"`, `"o"`, `"w"`, `"x"`, `"a"` |
| `dlti.legal_int_widths` | a non-empty `array<i32: ...>` of positive widths |
| `dlti.function_pointer_alignment` | the attribute of that name, with a valid alignment |

A dialect's attribute is a fine memory space until the spec is exported, and is reported only
where that would happen. A key that the settings declare for a property is held to the same values,
but may always hold a dialect's attribute.

## What MLIR does
It verifies the file, since it checks no property's value but the endianness. Export then aborts,
segfaults, or writes another layout than was meant.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.stack_alignment" = 96>} {}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.stack_alignment" = 128>} {}
```
"""

import re
from collections.abc import Iterator

from dllint.facts.dialects import UPSTREAM
from dllint.layout.consistency import ScopeAnalysis, analyses
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, replace
from dllint.schemas.entries import property_model, stock_key, value_violations
from dllint.schemas.models import Endianness, MemorySpace, StackAlignment
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry


@rule("unusable-value", per="document", triggers=["dl_spec"], severity="error")
def check(document: Document) -> Iterator[Finding]:
    for _, entry in document.named_entries:
        stock, value = stock_key(entry.key, document.dialects), entry.value
        model, is_declared = property_model(stock), stock is not entry.key
        is_verified = model is Endianness and not is_declared
        found = value_violations(model, value) if model and not is_verified else ()
        if not found or (is_declared and _is_dialects_own(value)):
            continue
        if model is MemorySpace and _is_fine_unexported(document, stock, entry):
            continue
        span, help, fix = entry.value_term.span, None, None
        if (
            model is StackAlignment
            and isinstance(value, v.IntegerAttr)
            and value.number in (1, 2, 4)
        ):
            help = f"it is in bits, not bytes: write {8 * value.number}"
            fix = replace(span, str(8 * value.number), "convert bytes to bits")
        elif isinstance(value, v.StringAttr) and re.fullmatch("[0-9]{1,8}", value.text):
            assert model
            if not value_violations(model, v.IntegerAttr(int(value.text), v.I64)):
                help, fix = (
                    "write the number without quotes",
                    replace(entry.value_span, value.text),
                )
        yield Finding(
            span,
            f"{entry.label} is {show(value)}, but must be {found[0].wanted}",
            help,
            fix=fix,
        )


def _is_dialects_own(value: v.Value) -> bool:
    return isinstance(value, v.OpaqueAttr) and value.name.startswith("#")


def _is_fine_unexported(document: Document, key: v.Value, entry: Entry) -> bool:
    """Return whether a value is right until export, as an attribute is for a memory space."""
    value = entry.value
    is_default = key is v.string("dlti.default_memory_space")  # never exported
    if not isinstance(value, v.OpaqueAttr) or not value.name.startswith("#"):
        return is_default and isinstance(value, v.StringAttr | v.DictionaryAttr)
    is_upstream = value.name[1:].partition(".")[0] in UPSTREAM
    exporters = document.derived(_exporters).get(entry, [])
    return is_default or not any(
        is_upstream or analysis.is_bound_for_llvm for analysis in exporters
    )


def _exporters(document: Document) -> dict[Entry, list[ScopeAnalysis]]:
    """Return the scopes that would export each entry."""
    found: dict[Entry, list[ScopeAnalysis]] = {}
    for analysis in analyses(document):
        if analysis.scope.is_exported and analysis.scope.spec and not analysis.has_string:
            for entry in analysis.scope.spec.entries:
                found.setdefault(entry, []).append(analysis)
    return found
