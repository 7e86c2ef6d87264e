"""What the formats for CI systems share."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator

from dllint.check.diagnostics import Diagnostic
from dllint.check.results import FileResult


def relative_path(path: str) -> str:
    """With forward slashes, and from the working folder if the file is below it."""
    absolute, here = os.path.abspath(path), os.path.join(os.getcwd(), "")
    return absolute.removeprefix(here).replace(os.sep, "/")


def with_fingerprints(results: Iterable[FileResult]) -> Iterator[tuple[Diagnostic, str]]:
    """No line number goes into one, so it survives edits elsewhere in the file."""
    for result in results:
        occurrences: Counter[tuple[str, str]] = Counter()
        for diagnostic in result.diagnostics:
            key = diagnostic.rule, diagnostic.message
            occurrences[key] += 1
            identity = "\0".join([relative_path(result.path), *key, str(occurrences[key])])
            yield diagnostic, hashlib.sha256(os.fsencode(identity)).hexdigest()[:32]
