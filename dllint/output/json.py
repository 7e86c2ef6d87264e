"""The whole run as one JSON object."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from dllint.check.results import FileResult

VERSION = 1


def fields(record: object) -> dict[str, object]:
    """Lets `json` write the API's data classes, whose fields are the format.

    One that is no part of the `repr` is left out, and so is an `optional` one that is None.
    """
    from dataclasses import fields

    values = ((each, getattr(record, each.name)) for each in fields(record))  # type: ignore[arg-type]
    return {
        field.name.removesuffix("_"): value
        for field, value in values
        if field.repr and not (value is None and field.metadata.get("optional"))
    }


def render(results: Iterable[FileResult], color: bool) -> Iterator[str]:
    files, diagnostics = 0, []
    for result in results:
        files += result.was_read
        diagnostics += result.diagnostics
    yield f'{{"version": {VERSION}, "files": {files}, "diagnostics": ['
    for index, diagnostic in enumerate(diagnostics):
        yield f"{',' if index else ''}\n  {json.dumps(diagnostic, default=fields)}"
    yield "\n]}\n" if diagnostics else "]}\n"
