"""Checks a text that no file holds, as the API and the server have them."""

import os

from dllint.base.cache import memoised
from dllint.check.results import FileResult, check_data
from dllint.check.runner import Job
from dllint.inputs import files
from dllint.settings.config import Settings


def check_member(data: bytes, path: str, settings: Settings) -> list[FileResult]:
    """Return a text's result, and then those of the other files of its programs."""
    result = check_data(data, path, settings)
    if not settings.programs_of(path):
        return [result]
    from dllint.check.linking import Linker

    def read(name: str) -> bytes:
        return data if name == path else files.read(name)

    def summarise(others: list[str]) -> list[FileResult]:
        return [_summary(name, settings) for name in others]

    return list(Linker(settings, read, summarise).link([result]))


def _summary(path: str, settings: Settings) -> FileResult:
    """Return a file's summary.

    It is kept between keystrokes, until the file or its settings change.
    """
    status = os.stat(path) if os.path.exists(path) else None
    declared = (
        settings.release,
        settings.declared_for(path),
        settings.definitions,
        settings.dialects,
    )
    kept = _kept(path, status and (status.st_mtime_ns, status.st_size), declared)
    kept[:] = kept or [Job(settings).summarise(path)]
    return kept[0]


@memoised
def _kept(*_: object) -> list[FileResult]:
    return []
