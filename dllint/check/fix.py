"""Applies the repairs of findings to a file."""

import copy
import difflib
import os
import re
import shutil
import tempfile
from bisect import bisect_left, insort
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from dllint.base.source import Span, decode, encode, locate
from dllint.base.wording import clip, printable
from dllint.check.results import FileResult, FixReport, check_data
from dllint.inputs import files
from dllint.lint.findings import Change, Repair
from dllint.scan.prefilter import WordSearch
from dllint.settings.config import Settings

_MOST_ROUNDS = 20
_CHECK_LINE = rb"(?://|;)[ \t]*(?!RUN\b)[A-Z][\w-]*:([^\r\n]*)"


class FixMode(NamedTuple):
    unsafe: bool
    diff_only: bool


def fix_file(
    found: FileResult, data: bytes, path: str, settings: Settings, mode: FixMode
) -> FileResult:
    """The result for the file as it stands afterwards."""
    fixed, applied, old_texts = data, 0, set[bytes]()
    if not found.failures and any(diagnostic.fix for diagnostic in found.diagnostics):
        fixed, applied, old_texts = _settle(data, found.path, settings, mode.unsafe)
    notices = list(_stale_checks(fixed, old_texts))
    if mode.diff_only:
        found.fixes = FixReport(applied, _diff(data, fixed, found.path), notices)
        return found
    if fixed != data and path != files.STDIN:
        try:
            _write(path, fixed)
        except OSError as error:
            found.failures.append(f"not fixed, and left as it was: {error.strerror}")
            return found
    result = found if fixed == data else check_data(fixed, found.path, settings)
    result.fixes = FixReport(applied, fixed if path == files.STDIN else b"", notices)
    return result


def _settle(
    data: bytes, path: str, settings: Settings, unsafe: bool
) -> tuple[bytes, int, set[bytes]]:
    """Repairs that overlap wait for the next round, which finds them afresh."""
    from dllint.check.engine import run_rules

    settings = copy.copy(settings)
    settings.report_expected = False  # negative tests are wrong on purpose
    applied, old_texts = 0, set()
    for _ in range(_MOST_ROUNDS):
        found = (
            each.finding.repair for each in run_rules(WordSearch(data), path, settings).reported
        )
        repairs = _disjoint([each for each in found if each and (each.is_safe or unsafe)])
        if not repairs:
            break
        for repair in repairs:
            spans = repair.rewritten or [change.span for change in repair.changes]
            old_texts |= {data[start:end] for start, end in spans}
        data = apply(data, [change for repair in repairs for change in repair.changes])
        applied += len(repairs)
    return data, applied, old_texts


def _disjoint(repairs: list[Repair]) -> list[Repair]:
    chosen: list[Repair] = []
    taken: list[Span] = []
    for repair in repairs:
        if not any(_collides(change.span, taken) for change in repair.changes):
            chosen.append(repair)
            for change in repair.changes:
                insort(taken, change.span)
    return chosen


def _collides(span: Span, taken: list[Span]) -> bool:
    index = bisect_left(taken, span)
    for other in taken[max(index - 1, 0) : index + 1]:
        shared = min(span.end, other.end) - max(span.start, other.start)
        is_insertion = span.start == span.end or other.start == other.end
        if shared > 0 or (shared == 0 and is_insertion):
            return True
    return False


def apply(data: bytes, changes: Sequence[Change]) -> bytes:
    pieces, position = [], 0
    for span, text in sorted(changes, key=lambda change: change.span):
        pieces += [data[position : span.start], encode(text)]
        position = span.end
    return b"".join([*pieces, data[position:]])


def _stale_checks(data: bytes, old_texts: set[bytes]) -> Iterator[str]:
    """FileCheck lines are comments, which no fix touches."""
    squeezed = {b"".join(text.split()): text for text in sorted(old_texts) if len(text) > 3}
    stale = {}
    for line in re.finditer(_CHECK_LINE, data) if squeezed else ():
        pattern = b"".join(line[1].split())
        if old := next((text for key, text in squeezed.items() if key in pattern), None):
            stale[line.start()] = clip(" ".join(decode(old).split()), 60)
    for offset, position in locate(data, stale).items():
        message = f"this CHECK line quotes `{stale[offset]}`, which a fix changed"
        yield f"{position.line}:{position.column}: note: {printable(message)}"


def _diff(before: bytes, after: bytes, path: str) -> bytes:
    name = encode(printable(path))
    old, new = (re.findall(rb"[^\n]*\n|[^\n]+", text) for text in (before, after))
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, name, name)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )


def _write(path: str, data: bytes) -> None:
    """Atomically, through any symlinks, keeping the mode and the owner."""
    target = os.path.realpath(path)
    if not os.access(target, os.W_OK) or not os.path.isfile(target):
        raise PermissionError(None, "it is not a writable file")
    descriptor, draft = tempfile.mkstemp(prefix=".dllint-", dir=os.path.dirname(target))
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        # Only root may give files away, and Windows has no owners.
        with suppress(OSError, AttributeError):
            os.chown(draft, os.stat(target).st_uid, os.stat(target).st_gid)
        shutil.copymode(target, draft)
        os.replace(draft, target)
    except BaseException:
        os.unlink(draft)
        raise
