"""The `json` format: the whole run as one object."""

from __future__ import annotations

import json

from dllint.check.tally import Tally

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from dllint.check.results import FileResult

VERSION = 1


def fields(record: object) -> dict[str, object]:
    """Return a data class of the API as a dictionary, for the `default` of `json.dumps`.

    The classes' fields are the JSON format. A field declared with `repr=False` is left out, and so
    is one that is marked `optional` and is None.
    """
    from dataclasses import fields

    values = ((field, getattr(record, field.name)) for field in fields(record))  # type: ignore[arg-type]
    return {
        field.name.removesuffix("_"): value
        for field, value in values
        if field.repr and not (value is None and field.metadata.get("optional"))
    }


def render(results: Iterable[FileResult], color: bool) -> Iterator[str]:
    files, diagnostics = 0, []
    tally = Tally()
    for result in results:
        files += result.was_read
        diagnostics += result.diagnostics
        tally.add(result)
    yield f'{{"version": {VERSION}, "files": {files}, "diagnostics": ['
    for index, diagnostic in enumerate(diagnostics):
        yield f"{',' if index else ''}\n  {json.dumps(diagnostic, default=fields)}"
    skipped = [{"reason": reason.name, "count": number} for reason, number in tally.skipped]
    yield "\n" * bool(diagnostics) + f'], "skipped": {json.dumps(skipped)}}}\n'
