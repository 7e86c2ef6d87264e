"""Runs the models of models.py and turns Pydantic's errors into plain violations.

Importing `pydantic` takes longer than all the rest of a run, so the compiled schemas are stored
and later runs load only Pydantic's validation core.
"""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import pydantic_core

from dllint.stored import stored

_MODELS = os.path.join(os.path.dirname(__file__), "models.py")
MISSING, UNKNOWN = "missing", "extra_forbidden"


class Violation(NamedTuple):
    field: str
    position: int | None  # within a list
    code: str  # Pydantic's error type
    wanted: str  # the field's description, else the model's
    context: Mapping[str, Any]


class _Compiled(NamedTuple):
    schema: Any
    config: Any
    description: str
    fields: dict[str, str | None]


def violations(model: str, data: Mapping[str, object]) -> list[Violation]:
    try:
        _validator(model).validate_python(data)
    except pydantic_core.ValidationError as error:
        compiled, found = _compiled()[model], []
        for detail in error.errors():
            field, *within = detail["loc"]
            position = int(within[0]) if within else None
            wanted = compiled.fields.get(str(field)) or compiled.description
            found.append(
                Violation(str(field), position, detail["type"], wanted, detail.get("ctx", {}))
            )
        return found
    return []


def repeats(keys: Sequence[object]) -> list[tuple[int, int]]:
    """For each key that came before, its index and that of the first."""
    found = violations("Keys", {"keys": list(keys)})
    return [pair for violation in found for pair in violation.context["repeats"]]


def description(model: str) -> str:
    return _compiled()[model].description


def field_names(model: str) -> list[str]:
    return list(_compiled()[model].fields)


@cache
def _validator(model: str) -> pydantic_core.SchemaValidator:
    compiled = _compiled()[model]
    return pydantic_core.SchemaValidator(compiled.schema, compiled.config)


@cache
def _compiled() -> dict[str, _Compiled]:
    return stored(_MODELS, pydantic_core.__version__, _compile)


def _compile() -> dict[str, _Compiled]:
    from dllint.schemas import models

    compiled = {}
    for name, model in vars(models).items():
        if isinstance(model, type) and issubclass(model, models.Shape):
            schema: Any = model.__pydantic_core_schema__
            fields = {field: info.description for field, info in model.model_fields.items()}
            text = " ".join((model.__doc__ or "").split())
            # The fields' schema, not the model's, which would refer to the class.
            compiled[name] = _Compiled(_bare(schema["schema"]), schema["config"], text, fields)
    return compiled


def _bare(schema: Any) -> Any:
    """The schema less its metadata, which serves JSON schemas only and refers to `pydantic`."""
    if isinstance(schema, dict):
        return {key: _bare(part) for key, part in schema.items() if key != "metadata"}
    return schema
