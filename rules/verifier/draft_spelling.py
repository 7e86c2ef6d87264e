"""An attribute has the spelling of a draft that no release reads.

## What it finds
The draft device description, a plain list of devices that each hold a `"dlti.device_id"`, and
`#cir.record_layout` with the fields of its first proposal. Their contents are checked all the
same, so a project on such a branch ignores this one rule.

## What MLIR does
Every release rejects the file while parsing it.

## Example
```mlir
module attributes {dlti.target_system_desc_spec = #dlti.target_system_desc_spec<
  #dlti.target_device_desc_spec<"dlti.device_id" = 0 : ui32, "dlti.device_type" = "CPU">>} {}
```

## Use instead
```mlir
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
  "CPU" = #dlti.target_device_spec<"dlti.device_id" = 0 : ui32, "dlti.device_type" = "CPU">>} {}
```
"""

from collections import Counter
from collections.abc import Iterator

from dllint.base.wording import count, quote
from dllint.facts import releases
from dllint.facts.dlti import DEVICE, DRAFT_DEVICE, DRAFT_SYSTEM, SYSTEM
from dllint.layout.devices import DRAFT_TYPE, Device, devices
from dllint.layout.document import Document
from dllint.layout.records import RECORD_LAYOUT
from dllint.lint.declaring import rule
from dllint.lint.findings import Edit, Finding, Fix
from dllint.lint.models import model_of
from dllint.schemas.records import RecordLayout
from dllint.syntax import values as v
from dllint.syntax.tables import Table, field_span

_ON_A_BRANCH = "on a branch that reads the draft, ignore this rule"
_PASSING_KINDS = {"true": "can_pass_in_regs", "false": "cannot_pass_in_regs"}


@rule(
    "draft-spelling",
    per="document",
    triggers=["target_system", "target_device", "cir.record_layout"],
)
def check(document: Document) -> Iterator[Finding]:
    yield from _devices(document)
    yield from _records(document)


def _devices(document: Document) -> Iterator[Finding]:
    separator = " : " if document.release in releases.DEVICE_AFTER_COLON else " = "
    help = f'write {SYSTEM} = #{SYSTEM}<"CPU"{separator}#{DEVICE}<...>, ...>; {_ON_A_BRANCH}'
    message = "no MLIR release reads this draft spelling of a device description"
    names = {
        document.term(attribute)
        if document.head(attribute).startswith("#dlti.")
        else None: attribute
        for attribute in document.attributes
        if attribute.name == DRAFT_SYSTEM
    }
    listed = set()
    for system in (table for table in document.tables if table.is_system):
        found = devices(document, system)
        listed |= {device.table for device in found}
        if system.name == DRAFT_SYSTEM or any(
            device.is_draft or device.table.name == DRAFT_DEVICE for device in found
        ):
            edits = _released_system(system, found, separator)
            if name := names.pop(system.term, None):
                edits.append(Edit(name.name_span, SYSTEM))
            yield Finding(
                system.head_span, message, help, fix=Fix("use the released spelling", edits)
            )
    for name in names.values():
        yield Finding(
            name.name_span,
            message,
            help,
            fix=Fix(f"rename to {SYSTEM}", [Edit(name.name_span, SYSTEM)]),
        )
    for table in document.tables:
        if table.name == DRAFT_DEVICE and table not in listed:
            yield Finding(table.head_span, message, help)


def _released_system(system: Table, found: list[Device], separator: str) -> list[Edit]:
    """Return the edits that respell a draft's system. Each device's type becomes its ID."""
    edits = [Edit(system.head_span, f"#{SYSTEM}")] if system.name != SYSTEM else []
    types = [_type_name(device) for device in found]
    counts = Counter(types)
    for device, name in zip(found, types, strict=True):
        if device.is_bare:
            identifier = name if counts[name] == 1 else name + device.name
            edits.append(Edit.insert(device.item.span.start, quote(identifier) + separator))
    tables = {device.table: None for device in found if device.table.name != DEVICE}
    return edits + [Edit(table.head_span, f"#{DEVICE}") for table in tables]


def _type_name(device: Device) -> str:
    entry = device.table.get(DRAFT_TYPE)
    return entry.value.text if entry and isinstance(entry.value, v.StringAttr) else "device"


def _records(document: Document) -> Iterator[Finding]:
    drafts = [
        (term, dict(value.fields))
        for term, value in document.field_attributes
        if value.name == RECORD_LAYOUT and model_of(value) is not RecordLayout
    ]
    edits = []
    for term, fields in drafts:
        passing = _PASSING_KINDS.get(str(fields.get("can_pass_in_registers")))
        released = {
            "can_pass_in_registers": passing and f"arg_passing_kind = {passing}",
            "has_trivial_destructor": f"has_trivial_dtor = {fields.get('has_trivial_destructor')}",
            "align_in_bytes": f"record_align = {fields.get('align_in_bytes')}",
        }
        # The merged parser wants the fields in this order.
        if passing and fields.keys() == released.keys():
            slots = sorted(field_span(term, name) for name in released)
            edits += [
                Edit(slot, str(text)) for slot, text in zip(slots, released.values(), strict=True)
            ]
    if drafts:
        others = f" (and {count(len(drafts) - 1, 'other')})" if len(drafts) > 1 else ""
        yield Finding(
            drafts[0][0].span,
            f"this #{RECORD_LAYOUT}{others} has the first proposal's fields, which no "
            "release reads",
            "write arg_passing_kind = can_pass_in_regs, has_trivial_dtor = true, "
            f"record_align = N; {_ON_A_BRANCH}",
            fix=Fix("use the merged fields", edits) if edits else None,
        )
