"""A device or a spec lacks a key that the settings require.

## What it finds
Each device that lacks a key whose `[entries.KEY]` table has `required-in = "device"`, and each
outermost spec that lacks one with `required-in = "spec"`. A nested spec inherits the key. The
example is checked with `required-in = "device"` under `[entries."npu.lanes"]`.

## What MLIR does
It requires no key. A pass that asks for this one gets no answer.

## Example
```mlir
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
  "N0" = #dlti.target_device_spec<"npu.rounding" = "zero">>} {}
```

## Use instead
```mlir
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
  "N0" = #dlti.target_device_spec<"npu.rounding" = "zero", "npu.lanes" = 16>>} {}
```
"""

from collections.abc import Iterator

from dllint.base.errors import nearest
from dllint.base.wording import clip, quote
from dllint.facts import releases
from dllint.facts.dialects import GPU_MODULE
from dllint.facts.entries import DeclaredEntry
from dllint.layout.devices import devices
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.lint.declared import known_keys, nearest_key, with_description
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.lint.fixes import key_replacement
from dllint.schemas.declared import literal, wanted
from dllint.syntax import values as v
from dllint.syntax.tables import Table


# No IR says this; every rule runs where entries are declared.
@rule("missing-key", per="document", triggers=["[entries"])
def check(document: Document) -> Iterator[Finding]:
    for declared in document.declared_entries.values():
        if declared.required_in == "device":
            for table, label in document.derived(_devices).items():
                yield from _lack(document, declared, table, label, None)
        elif declared.required_in == "spec":
            for scope in document.scopes:
                if scope.spec and _is_outermost(scope):
                    label = f"the spec of {scope.label}"
                    yield from _lack(document, declared, scope.spec, label, scope)


def _devices(document: Document) -> dict[Table, str]:
    """Return every device, with the words that name it in a message."""
    labels = {table: "this device" for table in document.tables if table.is_device}
    for system in (table for table in document.tables if table.is_system):
        for device in devices(document, system):
            if device.id:
                labels[device.table] = f"the device {clip(quote(device.name))}"
    return labels


def _is_outermost(scope: Scope) -> bool:
    """Return whether no scope around this one has a spec. A dump may leave that unknown."""
    while scope.parent:
        scope = scope.parent
        if scope.spec_attributes:
            return False
    is_apart = scope.unit.source.chunk.dump and scope.op.name == GPU_MODULE
    return not (scope.is_out_of_context or is_apart)


def _lack(
    document: Document, declared: DeclaredEntry, table: Table, label: str, scope: Scope | None
) -> Iterator[Finding]:
    """Yield a finding if a spec or a device lacks a key that the settings require."""
    if not table.has_all_keys or table.get(declared.key):
        return
    key = quote(declared.key)
    message = f"{label} lacks {clip(key)}, which the settings require"
    for entry in table.entries:
        name = entry.name
        if (
            not name
            or name in document.declared_entries
            or document.dialects.declared_property(name)
        ):
            continue
        if keys := known_keys(document, name):
            if nearest_key(name, keys) == declared.key:
                return  # `undeclared-key` reports the slip
        elif nearest(name, [declared.key], 0.85):
            note = Note(entry.key_span, f"it has {entry.label}")
            fix = key_replacement(document, entry, v.string(declared.key))
            yield Finding(table.head_span, message, f"did you mean {key}?", [note], fix, scope)
            return
    value = "..." if declared.example is None else literal(declared.example)
    is_pair = document.release in releases.PAIR_ENTRIES
    help = f"add {key} = {value}" if is_pair else f"add #dlti.dl_entry<{key}, {value}>"
    if len(declared.one_of) != 1:
        help += f", with its real value: {clip(wanted(declared))}"
    yield Finding(table.head_span, message, with_description(help, declared), scope=scope)
