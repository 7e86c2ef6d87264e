"""Checks files one after another, or in several processes where that is quicker."""

from __future__ import annotations

import os
import sys
import time
from functools import partial

from dllint.base import limits
from dllint.base.cache import Cache
from dllint.base.errors import DllintError, describe_bug
from dllint.base.skipping import Skip
from dllint.check.results import FileResult, FixReport, check_data, unread_result
from dllint.inputs import files, skip_reasons

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from dllint.check.engine import Linked
    from dllint.check.fix import FixMode
    from dllint.settings.config import Settings

UNNAMED_STDIN = "<stdin>"
# Starting processes costs about a sixth of this.
_SECONDS_WORTH_SHARING = 0.2
_FILES_PER_SAMPLE = 20
_MOST_PROCESSES = 8


class Job:
    """What a run does with each file: check it, and perhaps fix it."""

    def __init__(
        self, settings: Settings, fix_mode: FixMode | None = None, stdin_name: str = UNNAMED_STDIN
    ) -> None:
        self.settings, self.fix_mode, self.stdin_name = settings, fix_mode, stdin_name
        self.cache = Cache(most_bytes=64 * 2**20)
        self.explicit: set[str] = set()  # the paths that the user gave
        self.skips_stdin = False  # it is still read, and passed on by a fix
        self.passed_through: bytes | None = None  # standard input, if it has been read already
        self._piped: dict[str, bytes] = {}  # the texts that cannot be read a second time

    def run(self, path: str) -> FileResult:
        """Check one file. This never raises, since one bad file must not stop the others."""
        with self.cache:
            return self._run(path)

    def summarise(self, path: str) -> FileResult:
        """Read a member of a program for another's sake, and report none of its findings."""
        from dllint.check.engine import Linked

        with self.cache:
            return self._run(path, Linked(is_partial=True))

    def read_again(self, name: str) -> bytes:
        """Return the text that a result's offsets refer to, even if it came from a pipe."""
        return self._piped[name] if name in self._piped else files.read(name)

    def _read(self, path: str) -> bytes:
        if self.passed_through is None or path != files.STDIN:
            return files.read(path)
        limits.require("file size", len(self.passed_through))
        return files.as_text(self.passed_through)

    def _run(self, path: str, linked: Linked | None = None) -> FileResult:
        name = self.stdin_name if path == files.STDIN else path
        data = b""
        try:
            data = self._read(path)
            return self._check(data, path, name, linked)
        except files.Refused as refusal:
            if self.passed_through is not None and not (linked or refusal.is_ir):
                # A test may well print an object file, and that must not fail it.
                return unread_result(name, Skip(skip_reasons.NOT_TEXT))
            failure, data = str(refusal), refusal.data
        except DllintError as error:
            failure = str(error)
        except MemoryError:
            failure = "over the limit of the memory available"
        except Exception as error:
            failure = f"internal error: {describe_bug(error)}"
        result = unread_result(name)
        result.failures = [failure]
        if self._is_filter(path):
            result.fixes = FixReport(0, data, [])  # an editor replaces its buffer with the output
            result.has_unread_input = True
        return result

    def _check(self, data: bytes, path: str, name: str, linked: Linked | None) -> FileResult:
        if not (path == files.STDIN and self._allows_empty_stdin):
            files.refuse_empty_stream(path, data)
        if path == files.STDIN and self.skips_stdin:
            result = unread_result(name)
        else:
            result = check_data(data, name, self.settings, linked)
        if self.fix_mode and not linked:
            from dllint.check.fix import fix_file

            result = fix_file(result, data, path, self.settings, self.fix_mode)
        if path == files.STDIN and files.is_blank(data):
            result.is_empty_input, result.skips = True, [Skip(skip_reasons.EMPTY_INPUT)]
        if files.is_stream(path):
            fixes = result.fixes if self._is_filter(path) else None
            self._piped[name] = fixes.output if fixes and fixes.fixed else data
        return result

    def _is_filter(self, path: str) -> bool:
        """Return whether the fixed text of this input goes to standard output."""
        return bool(path == files.STDIN and self.fix_mode and not self.fix_mode.diff_only)

    @property
    def _allows_empty_stdin(self) -> bool:
        """Whether input may be empty, as an editor's buffer or a test's output may be."""
        return self.stdin_name != UNNAMED_STDIN or self.passed_through is not None


def run_all(job: Job, paths: list[str], *, may_share: bool = True) -> Iterator[FileResult]:
    """Yield the results in the order of `paths`, but those of programs' members last."""
    # Fixes stay in one process, since two names can lead to one file.
    may_share &= sys.platform == "linux" and not job.fix_mode and files.STDIN not in paths
    processes = min(len(os.sched_getaffinity(0)), _MOST_PROCESSES) if may_share else 1
    if not (job.settings.links_all or job.settings.programs):
        return _map(job.run, processes, paths)
    from dllint.check.linking import Linker

    summarise = partial(_map, job.summarise, processes)
    linker = Linker(job.settings, job.read_again, summarise, job.explicit)
    return linker.link(_map(job.run, processes, paths))


def _map(
    run: Callable[[str], FileResult], processes: int, paths: list[str]
) -> Iterator[FileResult]:
    """Start in this process, and hand the rest to several once they look slow enough to pay."""
    durations = []
    for done, path in enumerate(paths, 1):
        started = time.perf_counter()
        result = run(path)
        durations.append(time.perf_counter() - started)
        yield result
        if processes > 1 and done % _FILES_PER_SAMPLE == 0:
            # The slowest file is left out, as it may have paid for the imports.
            typical = (sum(durations) - max(durations)) / len(durations)
            durations.clear()
            if typical * (len(paths) - done) > _SECONDS_WORTH_SHARING:
                from dllint.check.pool import map_in_processes

                yield from map_in_processes(run, paths[done:], processes)
                return
