"""Paths and fingerprints, as the formats for CI systems need them."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator

from dllint.base.paths import path_within
from dllint.check.diagnostics import Diagnostic
from dllint.check.results import FileResult


def relative_path(path: str) -> str:
    """Return the path with forward slashes, and from the working folder if it is below that."""
    return path_within(path, os.curdir) or os.path.abspath(path).replace(os.sep, "/")


def with_fingerprints(results: Iterable[FileResult]) -> Iterator[tuple[Diagnostic, str]]:
    """Yield each diagnostic with a hash by which a CI system knows it from one run to the next.

    The hash covers what identifies a finding in a baseline, so it survives edits to other lines.
    Identical findings are told apart by their order in the file.
    """
    for result in results:
        occurrences = Counter(result.hidden)
        for diagnostic, identity in zip(result.diagnostics, result.identities(), strict=True):
            occurrences[identity] += 1
            parts = "\0".join([relative_path(result.path), *identity, str(occurrences[identity])])
            yield diagnostic, hashlib.sha256(os.fsencode(parts)).hexdigest()[:32]
