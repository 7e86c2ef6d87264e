"""A well-known device property is not a positive integer.

## What it finds
A cache size (`L1_cache_size_in_bytes` and its like) or a vector width (`max_vector_op_width`,
`max_vector_width`) in a device, with or without the `dlti.` prefix, that is of another kind or is
not positive.

## What MLIR does
It checks nothing in a device. A pass that asks for the number gets none, or a useless one.

## Example
```mlir
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
  "CPU" = #dlti.target_device_spec<"L2_cache_size_in_bytes" = "1M">>} {}
```

## Use instead
```mlir
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
  "CPU" = #dlti.target_device_spec<"L2_cache_size_in_bytes" = 1048576 : ui32>>} {}
```
"""

import re
from collections.abc import Iterator

from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, replace
from dllint.schemas.devices import DeviceQuantity
from dllint.schemas.entries import value_violations
from dllint.syntax import values as v
from dllint.syntax.printing import show

_WELL_KNOWN = r"(dlti\.)?(L\d_cache_size_in_bytes|max_vector(_op)?_width)"
_UNITS = {"": 1, "K": 2**10, "M": 2**20, "G": 2**30}


@rule("device-property", per="document", triggers=["target_device"])
def check(document: Document) -> Iterator[Finding]:
    for device in (table for table in document.tables if table.is_device):
        for entry in device.entries:
            if entry.name and re.fullmatch(_WELL_KNOWN, entry.name):
                for violation in value_violations(DeviceQuantity, entry.value):
                    message = (
                        f"{entry.label} is {show(entry.value)}, but must be {violation.wanted}"
                    )
                    number = _meant(entry.value)
                    help = "give the number, or leave the property out if it is unknown"
                    fix = replace(entry.value_span, str(number)) if number else None
                    yield Finding(
                        entry.span, message, f"write {number}" if number else help, fix=fix
                    )


def _meant(value: v.Value) -> int | None:
    text = value.text if isinstance(value, v.StringAttr | v.FloatAttr) else ""
    amount = re.fullmatch(r"([1-9][0-9]{0,8})(?:\.0)? ?([KMG]?)(?:I?B)?", text.upper())
    return int(amount[1]) * _UNITS[amount[2]] if amount else None
