"""The devices of a system, in the released spelling and in the draft."""

from typing import NamedTuple

from dllint.facts.dlti import DRAFT_DEVICE, DRAFT_SYSTEM, SYSTEM
from dllint.layout.parsed_unit import ParsedUnit
from dllint.layout.scopes import Scope
from dllint.syntax import values as v
from dllint.syntax.printing import brief
from dllint.syntax.reader import Term
from dllint.syntax.tables import Entry, Table

DRAFT_ID, DRAFT_TYPE = "dlti.device_id", "dlti.device_type"


class Device(NamedTuple):
    """One device of a system description."""

    item: Term  # as it stands in the system
    table: Table
    id_entry: Entry | None  # `"ID" = device`, or the draft's "dlti.device_id"
    is_bare: bool  # listed with no `"ID" =` before it

    @property
    def id(self) -> v.Value | None:
        if self.id_entry is None:
            return None
        return self.id_entry.value if self.is_bare else self.id_entry.key

    @property
    def name(self) -> str:
        identifier = self.id
        if isinstance(identifier, v.StringAttr):
            return identifier.text
        return brief(identifier) if identifier else "?"

    @property
    def is_draft(self) -> bool:
        """Whether it is in the draft's spelling. Without the draft's keys it only lacks its ID."""
        has_keys = any(entry.name in (DRAFT_ID, DRAFT_TYPE) for entry in self.table.entries)
        return self.is_bare and (self.table.name == DRAFT_DEVICE or has_keys)


def devices(unit: ParsedUnit, system: Table) -> list[Device]:
    """Return the devices that a system description lists."""
    entries = {entry.item: entry for entry in system.entries}
    found = []
    for item in system.items:
        entry = entries.get(item)
        table = unit.table(entry.value_term if entry else item)
        if table and table.is_device:
            found.append(Device(item, table, entry or table.get(DRAFT_ID), is_bare=not entry))
    return found


def system_in_force(scope: Scope) -> tuple[Table, Scope] | None:
    """Return the nearest system description and its scope. Nested ones are not merged."""
    unit = scope.unit
    around: Scope | None = scope
    while around:
        for attribute in around.attributes:
            is_system = unit.head(attribute) in (f"#{SYSTEM}", f"#{DRAFT_SYSTEM}")
            if is_system and (system := unit.table(unit.term(attribute))):
                return system, around
        around = around.parent
    return None
