"""Watches the results go by: counts them, and prints all that is not the report."""

from __future__ import annotations

import os
import sys
from collections import Counter
from contextlib import suppress

from dllint.base.errors import DllintError
from dllint.base.wording import count, place, printable
from dllint.check.tally import Tally
from dllint.cli.common import complain, flush_output
from dllint.cli.progress import Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import BinaryIO

    from dllint.base.skipping import Skip
    from dllint.check.results import FileResult


class RunSummary:
    """Counts a run's results, and prints what goes to standard error."""

    def __init__(self, total: int, fixes_to: BinaryIO, *, shows_progress: bool) -> None:
        self.total, self._fixes_to = total, fixes_to
        self.has_failures = False
        self.severities: set[str] = set()
        self._findings: Counter[tuple[str, str]] = Counter()
        self._fixed = self._fixed_files = 0
        self._tally = Tally()
        self.lists_skips_from: Callable[[str], bytes] | None = None  # reads a file again
        self._progress = Progress(total, is_wanted=shows_progress)

    def watch(self, results: Iterable[FileResult]) -> Iterator[FileResult]:
        """Pass each result on, once its failures and its fixed text are printed."""
        with self._progress.ticking():
            for result in results:
                self._tally.add(result)
                if result.skips and self.lists_skips_from:
                    self._progress.pause()
                    _list_skips(result, self.lists_skips_from)
                if result.diagnostics or result.failures or result.fixes or result.warnings:
                    self._progress.pause()
                    self._record(result)
                yield result
                self._progress.advance()

    def _record(self, result: FileResult) -> None:
        for failure in result.failures:
            complain(f"{result.path}: {failure}")
        for warning in result.warnings:
            complain(f"{result.path}: {warning}", level="warning")
        self.has_failures |= bool(result.failures)
        self.severities |= {diagnostic.severity for diagnostic in result.diagnostics}
        self._findings.update(
            (diagnostic.rule, diagnostic.severity) for diagnostic in result.diagnostics
        )
        if result.fixes:
            self._fixed += result.fixes.fixed
            self._fixed_files += bool(result.fixes.fixed)
            sys.stdout.flush()
            self._fixes_to.write(result.fixes.output)
            while result.has_unread_input and (rest := os.read(sys.stdin.fileno(), 2**20)):
                self._fixes_to.write(rest)
            for notice in result.fixes.notices:
                print(f"{printable(result.path)}:{notice}", file=sys.stderr)

    def summarise(self, *, statistics: bool, is_diff: bool, with_sources: bool) -> None:
        """Print the closing lines about links, skips and fixes."""
        sys.stdout.flush()
        if not self.total:
            kinds = ".mlir, .fir, .cir" + (", .ll or source" if with_sources else " or .ll")
            complain(f"found no {kinds} file to check", level="warning")
        skipped = self._tally.skipped_line(mentions_list=not self.lists_skips_from)
        lines = [printable(line) for line in (self._tally.link_line(), skipped) if line]
        if self._fixed:
            what = f"{count(self._fixed, 'finding')} in {count(self._fixed_files, 'file')}"
            lines.append(f"{'Would fix' if is_diff else 'Fixed'} {what}.")
        if is_diff and (left := self._findings.total() - self._fixed) > 0:
            lines.append(f"{count(left, 'other finding')}; run without --diff to see them.")
        if statistics:
            ranked = sorted(self._findings.items(), key=lambda item: (-item[1], item[0]))
            lines += [f"{number:>6}  {severity:<7}  {rule}" for (rule, severity), number in ranked]
        sys.stderr.writelines(f"{line}\n" for line in lines)


def _list_skips(result: FileResult, read: Callable[[str], bytes]) -> None:
    """Print a line for each place that was passed over, for `--show-skipped`."""
    from dllint.base.source import locate

    by_path: dict[str, list[Skip]] = {}
    for skip in result.skips:
        by_path.setdefault(skip.path or result.path, []).append(skip)
    flush_output()
    for path, skips in by_path.items():
        offsets = [skip.offset for skip in skips if skip.offset is not None]
        positions = {}
        with suppress(DllintError):  # the file has gone meanwhile, so its name must do
            positions = locate(read(path), offsets) if offsets else {}
        for skip in skips:
            position = None if skip.offset is None else positions.get(skip.offset)
            where = place(path, position.line, position.column) if position else place(path, 1, 1)
            reason = skip.reason
            print(f"{where} skipped: {reason.one}: {reason.help} [{reason.name}]", file=sys.stderr)
