"""The `gitlab` format: GitLab's code quality report."""

import json
from collections.abc import Iterable, Iterator

from dllint.base.wording import printable
from dllint.check.diagnostics import Diagnostic
from dllint.check.results import FileResult
from dllint.output.ci import relative_path, with_fingerprints

_SEVERITIES = {"error": "major", "warning": "minor"}


def render(results: Iterable[FileResult], color: bool) -> Iterator[str]:
    issues = [
        {
            "description": diagnostic.message + _other_files(diagnostic),
            "check_name": diagnostic.rule,
            "fingerprint": fingerprint,
            "severity": _SEVERITIES[diagnostic.severity],
            "location": {
                "path": relative_path(diagnostic.path),
                "lines": {"begin": diagnostic.start.line, "end": diagnostic.end.line},
            },
        }
        for diagnostic, fingerprint in with_fingerprints(results)
    ]
    yield json.dumps(issues, indent=2) + "\n"


def _other_files(diagnostic: Diagnostic) -> str:
    """Return the notes that lie in other files, as text to append to the message.

    The format has no notes, and a finding between two modules needs both places.
    """
    return "".join(
        f"; {printable(relative_path(note.path))}:{note.start.line}: {note.message}"
        for note in diagnostic.notes
        if note.path
    )
