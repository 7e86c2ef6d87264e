"""What an entry's value means, and what is wrong with it."""

from dllint.base.arithmetic import (
    LARGEST_ALIGNMENT,
    is_alignment,
    is_power_of_two,
    power_of_two_above,
)
from dllint.facts.entries import DeclaredEntry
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
from dllint.sizes.entry_limits import alignment_problem, is_usable, unread_entries, width_problem

__all__ = [
    "BELOW_ABI",
    "LARGEST_ALIGNMENT",
    "DeclaredEntry",
    "DenseKey",
    "PointerKey",
    "Violation",
    "alignment_problem",
    "declared_violations",
    "description",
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
