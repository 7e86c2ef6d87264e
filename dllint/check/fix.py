"""Applies the repairs of findings to a file."""

from collections.abc import Iterator
from typing import NamedTuple

from dllint.base.errors import DllintError
from dllint.base.source import decode, locate
from dllint.base.wording import clip, printable, series
from dllint.check.draft import Draft, disjoint
from dllint.check.results import FileResult, FixReport, check_data
from dllint.check.writing import replace_file
from dllint.inputs import files
from dllint.settings.config import Settings
from dllint.syntax.comments import check_lines
from dllint.syntax.word_search import WordSearch

_MOST_ROUNDS = 100
_SHORTEST_QUOTE = 4


class FixMode(NamedTuple):
    """Which fixes to apply, and whether to print them in place of writing them."""

    unsafe: bool
    diff_only: bool


def fix_file(
    found: FileResult, data: bytes, path: str, settings: Settings, mode: FixMode
) -> FileResult:
    """Apply a file's fixes, and return the result for the file as it then stands.

    With `mode.diff_only` nothing is written, and the result is `found` with the diff added.
    """
    draft = Draft(data)
    applied, old_texts = 0, set[bytes]()
    if not found.failures and any(diagnostic.fix for diagnostic in found.diagnostics):
        try:
            applied, old_texts = settle(draft, found.path, settings, mode.unsafe)
        except DllintError as error:
            found.failures.append(f"not fixed, and left as it was: {error}")
            draft = Draft(data)
    notices = list(_stale_checks(draft.data, old_texts))
    if mode.diff_only:
        found.fixes = FixReport(applied, draft.diff(found.path), notices)
        return found
    if draft.data != data and path != files.STDIN:
        try:
            replace_file(path, data, draft.data)
        except OSError as error:
            found.failures.append(f"not fixed, and left as it was: {error.strerror}")
            return found
    result = found if draft.data == data else check_data(draft.data, found.path, settings)
    output = data.original if isinstance(data, files.PrintedBitcode) else draft.data
    result.fixes = FixReport(applied, output if path == files.STDIN else b"", notices)
    return result


def settle(draft: Draft, path: str, settings: Settings, unsafe: bool) -> tuple[int, set[bytes]]:
    """Apply fixes until none is left, and return their number and the texts that they replaced.

    Fixes that overlap wait for the next round, which finds them afresh. Raises `DllintError` if a
    rule fails on the fixed text, or if the fixes go on for ever.
    """
    from dllint.check.baseline import without_known
    from dllint.check.engine import run_rules

    applied, old_texts, seen = 0, set[bytes](), set[int]()
    while True:
        seen.add(hash(before := draft.data))
        outcome = run_rules(WordSearch(draft.data), path, settings)
        if outcome.failures:
            raise DllintError(*outcome.failures)
        reported, _ = without_known(outcome.reported, draft.data, path, settings)
        fixable = [
            (rule.name, finding.fix)
            for rule, finding in reported
            if finding.fix and (finding.fix.safe or unsafe)
        ]
        fixes = disjoint([fix for _, fix in fixable])
        for fix in fixes:
            spans = fix.rewritten or [edit.location for edit in fix.edits]
            old_texts |= {draft.data[start:end] for start, end in spans}
        draft.apply([edit for fix in fixes for edit in fix.edits])
        if draft.data == before:
            return applied, old_texts
        applied += len(fixes)
        if hash(draft.data) in seen or len(seen) == _MOST_ROUNDS:
            names = series(dict.fromkeys(name for name, _ in fixable))
            raise DllintError(f"the fixes of {names} never end their findings")


def _stale_checks(data: bytes, old_texts: set[bytes]) -> Iterator[str]:
    """Yield a note for each FileCheck line that quotes replaced text. No fix edits those."""
    squeezed = {b"".join(text.split()): text for text in sorted(old_texts)}
    lengths: dict[bytes, set[int]] = {}  # by how a text starts, so that no line meets every text
    for key in squeezed:
        if len(key) >= _SHORTEST_QUOTE:
            lengths.setdefault(key[:_SHORTEST_QUOTE], set()).add(len(key))
    stale = {}
    for start, line in check_lines(data) if lengths else ():
        pattern = b"".join(line.split())
        quotes = (
            pattern[at : at + length]
            for at in range(len(pattern))
            for length in lengths.get(pattern[at : at + _SHORTEST_QUOTE], ())
        )
        if old := next((squeezed[quote] for quote in quotes if quote in squeezed), None):
            stale[start] = clip(" ".join(decode(old).split()), 60)
    for offset, position in locate(data, stale).items():
        message = f"this CHECK line quotes `{stale[offset]}`, which a fix changed"
        yield f"{position.line}:{position.column}: note: {printable(message)}"
