"""Two devices of one system have the same ID.

## What it finds
A repeated `"ID" =` in a `#dlti.target_system_spec`, or a repeated `"dlti.device_id"` in the draft
spelling.

## What MLIR does
It rejects the file: "repeated device ID".

## Example
```mlir
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
  "GPU" = #dlti.target_device_spec<"warp_size" = 32>,
  "GPU" = #dlti.target_device_spec<"warp_size" = 64>>} {}
```

## Use instead
```mlir
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
  "GPU0" = #dlti.target_device_spec<"warp_size" = 32>,
  "GPU1" = #dlti.target_device_spec<"warp_size" = 64>>} {}
```
"""

from collections.abc import Iterator

from dllint.base.source import Span
from dllint.layout.devices import Device, devices
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.syntax.printing import brief
from dllint.syntax.tables import repeats


@rule("duplicate-device-id", per="document", triggers=["target_system"])
def check(document: Document) -> Iterator[Finding]:
    for system in document.tables:
        if not system.is_system:
            continue
        named = [
            (device.id, device)
            for device in devices(document, system)
            if device.id and device.id.is_whole
        ]
        for index, first in repeats([identifier for identifier, _ in named]):
            identifier, device = named[index]
            yield Finding(
                _id_span(device),
                f"the device ID {brief(identifier)} is used twice in this system",
                "give each device an ID of its own, or merge the two",
                [Note(_id_span(named[first][1]), "first used here")],
            )


def _id_span(device: Device) -> Span:
    assert device.id_entry
    if device.item.node.kind == "alias":
        return device.item.span
    return device.id_entry.span if device.is_bare else device.id_entry.key_span
