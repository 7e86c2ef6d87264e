"""What the formats for CI systems share."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator

from dllint.base.paths import path_within
from dllint.check.diagnostics import Diagnostic
from dllint.check.results import FileResult


def relative_path(path: str) -> str:
    """With forward slashes, and from the working folder if the file is below it."""
    return path_within(path, os.curdir) or os.path.abspath(path).replace(os.sep, "/")


def with_fingerprints(results: Iterable[FileResult]) -> Iterator[tuple[Diagnostic, str]]:
    """By the baseline's identity, and a count of repeats."""
    for result in results:
        occurrences = Counter(result.hidden)
        for diagnostic, identity in zip(result.diagnostics, result.identities(), strict=True):
            occurrences[identity] += 1
            parts = "\0".join([relative_path(result.path), *identity, str(occurrences[identity])])
            yield diagnostic, hashlib.sha256(os.fsencode(parts)).hexdigest()[:32]
