"""Runs a Pydantic model, and turns its errors into plain violations."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pydantic import BaseModel

MISSING, UNKNOWN, BELOW_ABI = "missing", "extra_forbidden", "below_abi"


class Violation(NamedTuple):
    """One way in which a value breaks its schema."""

    field: str  # empty if a validator of the whole model failed
    position: int | None  # within a list
    code: str  # Pydantic's error type
    wanted: str  # the field's description, else the model's
    context: Mapping[str, Any]


def violations(model: "type[BaseModel]", data: Mapping[str, object]) -> list[Violation]:
    """Validate some data, and return each of Pydantic's errors as a `Violation`."""
    from pydantic import ValidationError

    try:
        model.model_validate(data)
    except ValidationError as error:
        return [_violation(model, detail) for detail in error.errors()]
    return []


def _violation(model: "type[BaseModel]", detail: Mapping[str, Any]) -> Violation:
    name, *within = detail["loc"] or ("",)
    field = model.model_fields.get(name)
    wanted = (field and field.description) or description(model)
    position = int(within[0]) if within else None
    return Violation(name, position, detail["type"], wanted, detail.get("ctx", {}))


def description(model: "type[BaseModel]") -> str:
    return " ".join((model.__doc__ or "").split())
