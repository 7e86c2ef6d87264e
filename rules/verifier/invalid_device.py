"""A system or a device is malformed.

## What it finds
An empty system or device, a device with no ID, an ID or a property's key that is not a string, and
a value in a system that is not a device. In the draft spelling: a `"dlti.device_id"` that is
missing or not `ui32`, and a `"dlti.device_type"` that is missing or not a string.

## What MLIR does
It rejects the file while parsing it.

## Example
```mlir
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
  "CPU" = #dlti.map<"threads" = 16>>} {}
```

## Use instead
```mlir
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
  "CPU" = #dlti.target_device_spec<"threads" = 16>>} {}
```
"""

from collections.abc import Iterator

from dllint.facts.dlti import DEVICE, DRAFT_DEVICE
from dllint.layout.devices import DRAFT_ID, DRAFT_TYPE, devices
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.schemas.devices import DeviceKeys, DraftDevice, System
from dllint.schemas.entries import kind
from dllint.schemas.validation import violations
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Table


@rule("invalid-device", per="document", triggers=["target_system", "target_device"])
def check(document: Document) -> Iterator[Finding]:
    drafts = {table for table in document.tables if table.name == DRAFT_DEVICE}
    for system in document.tables:
        if system.is_system:
            yield from _system(system)
            for device in devices(document, system):
                if device.is_draft:
                    drafts.add(device.table)
                elif device.is_bare:
                    span = (
                        device.item.span
                        if device.item.node.kind == "alias"
                        else device.table.head_span
                    )
                    yield Finding(span, "this device has no ID", f'write "ID" = #{DEVICE}<...>')
    for table in document.tables:
        if table in drafts:
            yield from _draft_device(table)
        if table.is_device and (table.items or table not in drafts):
            yield from _device(table)


def _system(system: Table) -> Iterator[Finding]:
    if not system.items:
        yield Finding(
            system.span, "this system has no devices", "list a device, or remove the attribute"
        )
    entries = [
        entry for entry in system.entries if entry.key.is_whole and entry.value is not v.UNREADABLE
    ]
    data = {
        "ids": [kind(entry.key) for entry in entries],
        "devices": [kind(entry.value) for entry in entries],
    }
    for violation in violations(System, data):
        if violation.position is None:
            continue
        entry = entries[violation.position]
        if violation.field == "ids":
            message = f"the device ID {entry.label} is a type, but must be a string"
            yield Finding(entry.key_span, message, 'write it in quotes, as in "CPU"')
        else:
            message = f"{entry.label} is {show(entry.value, 60)}, but must be a #{DEVICE}"
            yield Finding(
                entry.value_term.span, message, f'write {entry.label} = #{DEVICE}<"key" = value>'
            )


def _device(device: Table) -> Iterator[Finding]:
    entries = [entry for entry in device.entries if entry.key.is_whole]
    for violation in violations(DeviceKeys, {"keys": [kind(entry.key) for entry in entries]}):
        if violation.position is not None:
            entry = entries[violation.position]
            message = f"the key {entry.label} is a type, but a device's keys must be strings"
            yield Finding(
                entry.key_span, message, "entries for types go in a #dlti.dl_spec or a #dlti.map"
            )
        elif not device.items:
            yield Finding(device.span, "this device has no properties", "give it one, or remove it")


def _draft_device(device: Table) -> Iterator[Finding]:
    if not device.term.value.is_whole:
        return
    stated = {name: entry for name in (DRAFT_ID, DRAFT_TYPE) if (entry := device.get(name))}
    data = {
        name.removeprefix("dlti."): show(value.type)
        if isinstance(value := entry.value, v.IntegerAttr)
        else kind(value)
        for name, entry in stated.items()
    }
    for violation in violations(DraftDevice, data):
        name = f"dlti.{violation.field}"
        if entry := stated.get(name):
            yield Finding(
                entry.span, f'"{name}" is {show(entry.value)}, but must be {violation.wanted}'
            )
        else:
            yield Finding(
                device.head_span, f'this device has no "{name}"', f"add one: {violation.wanted}"
            )
