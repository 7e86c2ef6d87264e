"""The Pydantic model of a baseline file."""

import json
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from dllint.base.errors import DllintError
from dllint.base.wording import clip


class StoredEntry(BaseModel):
    model_config = ConfigDict(strict=True)

    path: str
    rule: str  # any, since a rule may come from a later release
    text: str
    count: int = Field(ge=1)


class StoredBaseline(BaseModel):
    model_config = ConfigDict(strict=True)

    version: int
    entries: list[StoredEntry]


_WANTED = {
    "version": "a number",
    "entries": "a list",
    "count": "a whole number from 1 up",
    **dict.fromkeys(("path", "rule", "text"), "a string"),
}


def read_entries(data: bytes, origin: str, version: int) -> list[StoredEntry]:
    """Return the entries of a baseline's text, or raise `DllintError`."""
    try:
        stored = json.loads(data)
        if isinstance(stored, dict) and stored.get("version", version) != version:
            raise DllintError(
                f"{origin}: this baseline has version {clip(json.dumps(stored['version']))}, but "
                f"this dllint reads version {version}; upgrade dllint"
            )
        return StoredBaseline.model_validate(stored).entries
    except ValidationError as error:
        fault = _explain(error.errors()[0])
    except (ValueError, RecursionError) as error:
        fault = f"not valid JSON: {error}"
    raise DllintError(
        f"{origin}: not a baseline, or a damaged one ({fault}); "
        "restore it, or delete it and run --write-baseline"
    )


def _explain(detail: Any) -> str:
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in detail["loc"])
    if detail["type"] == "missing":
        return f"{place[1:]} is missing"
    wanted = _WANTED.get(place.rpartition(".")[2], "an object")
    return (
        f"{place[1:] or 'the whole'} must be {wanted}, not {clip(json.dumps(detail['input']), 40)}"
    )
