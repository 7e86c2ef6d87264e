"""The `sarif` format: SARIF 2.1.0, for code scanning."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from dllint.base.version import __version__
from dllint.check import registry
from dllint.check.diagnostics import Diagnostic, Edit, Fix, Note
from dllint.check.results import FileResult
from dllint.output.ci import relative_path, with_fingerprints

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
Json = dict[str, object]


def render(results: Iterable[FileResult], color: bool) -> Iterator[str]:
    failures: list[Json] = []

    def noting_failures() -> Iterator[FileResult]:
        for result in results:
            failures.extend(
                {"level": "error", "message": _message(f"{relative_path(result.path)}: {failure}")}
                for failure in result.failures
            )
            yield result

    found = list(with_fingerprints(noting_failures()))
    rules = sorted({diagnostic.rule for diagnostic, _ in found})
    run = {
        "tool": {
            "driver": {"name": "dllint", "version": __version__, "rules": [*map(_rule, rules)]}
        },
        "invocations": [
            {"executionSuccessful": not failures, "toolExecutionNotifications": failures}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(diagnostic, rules.index(diagnostic.rule), fingerprint)
            for diagnostic, fingerprint in found
        ],
    }
    yield json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(name: str) -> Json:
    rule = registry.load(name)
    return {
        "id": name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": rule.page, "markdown": rule.page},
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": [rule.group]},
    }


def _result(diagnostic: Diagnostic, rule_index: int, fingerprint: str) -> Json:
    artifact = _artifact(diagnostic.path)

    def location(item: Diagnostic | Note) -> Json:
        file = _artifact(item.path) if item.path else artifact
        return {"physicalLocation": {"artifactLocation": file, "region": _region(item)}}

    help = f"\nhelp: {diagnostic.help}" if diagnostic.help else ""
    result: Json = {
        "ruleId": diagnostic.rule,
        "ruleIndex": rule_index,
        "level": diagnostic.severity,
        "message": _message(diagnostic.message + help),
        "locations": [location(diagnostic)],
        "relatedLocations": [
            {"id": number, "message": _message(note.message), **location(note)}
            for number, note in enumerate(diagnostic.notes, 1)
        ],
        "partialFingerprints": {"dllint/v1": fingerprint},
    }
    return result | ({"fixes": [_fix(diagnostic.fix, artifact)]} if diagnostic.fix else {})


def _fix(fix: Fix, artifact: Json) -> Json:
    replacements = [
        {"deletedRegion": _region(edit), "insertedContent": {"text": edit.text}}
        for edit in fix.edits
    ]
    return {
        "description": _message(fix.message),
        "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
        "properties": {"safe": fix.safe},
    }


def _message(text: str) -> Json:
    """Return a SARIF message. Unescaped, `[text](target)` is a link and `{0}` a placeholder."""
    return {"text": text.replace("](", "\\](").replace("{", "{{").replace("}", "}}")}


def _artifact(path: str) -> Json:
    relative = relative_path(path)
    return {
        "uri": Path(relative).as_uri() if os.path.isabs(relative) else quote(os.fsencode(relative))
    }


def _region(item: Diagnostic | Note | Edit) -> Json:
    return {
        "startLine": item.start.line,
        "startColumn": item.start.column,
        "endLine": item.end.line,
        "endColumn": item.end.column,
    }
