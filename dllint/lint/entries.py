"""What an entry's value means, what is wrong with it, and how it combines."""

from dllint.base.arithmetic import (
    LARGEST_ALIGNMENT,
    is_alignment,
    is_power_of_two,
    power_of_two_above,
)
from dllint.facts.entries import DeclaredEntry
from dllint.layout.combine import CRASHES, Cause, Clash, Placed, combine
from dllint.layout.devices import DRAFT_ID, DRAFT_TYPE, Device, devices
from dllint.layout.sizes.entry_limits import (
    alignment_problem,
    is_usable,
    unread_entries,
    width_problem,
)
from dllint.lint.declared import keyed_entries, known_keys, nearest_key, with_description
from dllint.schemas.declared import declared_violations, literal, plain, wanted
from dllint.schemas.entries import (
    DenseKey,
    PointerKey,
    field_violations,
    is_sound,
    kind,
    model_for,
    numbers,
    property_model,
    shape_violations,
    stock_key,
    takes_entry,
    value_violations,
)
from dllint.schemas.validation import BELOW_ABI, Violation, description, violations

__all__ = [
    "BELOW_ABI",
    "CRASHES",
    "DRAFT_ID",
    "DRAFT_TYPE",
    "LARGEST_ALIGNMENT",
    "Cause",
    "Clash",
    "DeclaredEntry",
    "DenseKey",
    "Device",
    "Placed",
    "PointerKey",
    "Violation",
    "alignment_problem",
    "combine",
    "declared_violations",
    "description",
    "devices",
    "field_violations",
    "is_alignment",
    "is_power_of_two",
    "is_sound",
    "is_usable",
    "keyed_entries",
    "kind",
    "known_keys",
    "literal",
    "model_for",
    "nearest_key",
    "numbers",
    "plain",
    "power_of_two_above",
    "property_model",
    "shape_violations",
    "stock_key",
    "takes_entry",
    "unread_entries",
    "value_violations",
    "violations",
    "wanted",
    "width_problem",
    "with_description",
]
