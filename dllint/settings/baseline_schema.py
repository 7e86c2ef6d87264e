"""The Pydantic model of a baseline file."""

import json
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError, model_validator

from dllint.base.errors import DllintError
from dllint.base.wording import clip


class StoredEntry(BaseModel):
    model_config = ConfigDict(strict=True)

    path: str
    rule: str  # any, since a rule may come from a later release
    text: str
    count: int = Field(ge=1)
    runs: list[NonNegativeInt] | None = None  # places in the baseline's own list


class StoredRun(BaseModel):
    model_config = ConfigDict(strict=True)
    flags: str
    linked: list[str]


class StoredBaseline(BaseModel):
    model_config = ConfigDict(strict=True)

    version: int
    entries: list[StoredEntry]
    runs: list[StoredRun] = []

    @model_validator(mode="after")
    def _has_every_run(self) -> "StoredBaseline":
        if any(number >= len(self.runs) for entry in self.entries for number in entry.runs or ()):
            raise ValueError
        return self


_WANTED = {
    "version": "a number",
    **dict.fromkeys(("entries", "runs", "linked"), "a list"),
    "flags": "a string",
    "count": "a whole number from 1 up",
    **dict.fromkeys(("path", "rule", "text"), "a string"),
}


def read_stored(data: bytes, origin: str, version: int) -> StoredBaseline:
    """Return the contents of a baseline's text, or raise `DllintError`."""
    try:
        stored = json.loads(data)
        if isinstance(stored, dict) and stored.get("version", version) != version:
            raise DllintError(
                f"{origin}: this baseline has version {clip(json.dumps(stored['version']))}, but "
                f"this dllint reads version {version}; upgrade dllint"
            )
        return StoredBaseline.model_validate(stored)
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
    if detail["type"] == "value_error":
        return "an entry names a run that the list of runs lacks"
    if detail["type"] == "missing":
        return f"{place[1:]} is missing"
    wanted = _WANTED.get(place.rpartition(".")[2], "an object")
    return (
        f"{place[1:] or 'the whole'} must be {wanted}, not {clip(json.dumps(detail['input']), 40)}"
    )
