"""What a run does with a baseline: reports on it, prunes it, or writes it anew.

An entry goes only if its finding was looked for and not found. That takes a run like the one that
made the finding, with the same flags and the same partners, unless the flagged text itself is gone.
"""

import argparse
import os
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache

from dllint.base.errors import DllintError
from dllint.base.wording import count, printable
from dllint.check.results import FileResult
from dllint.check.runner import Job
from dllint.check.writing import locked, replace_file
from dllint.ir.names import FUNCTIONS, GLOBALS
from dllint.settings import rule_names
from dllint.settings.baseline import Baseline, Identity, Run

# The flags that change what a rule finds in a file, by their names in argparse.
_CONDITIONS = ("target", "expect_layout", "mlir_version", "report_expected", "config", "cflags")


class BaselineMatcher:
    """Counts the findings that the baseline hid, and its stale entries."""

    def __init__(self, baseline: Baseline, job: Job, arguments: argparse.Namespace) -> None:
        self.baseline, self.settings = baseline, job.settings
        self.hidden = 0
        self.found: dict[str, Counter[Identity]] = {}  # by the name of each file
        self._flags = _flags_of(arguments, baseline)
        self._paths: dict[str, str] = {}  # of the files that were checked in full
        self._partners: dict[str, frozenset[str]] = {}
        self._programs: dict[tuple[str, ...], frozenset[str]] = {}
        self._read = lru_cache(maxsize=1)(job.read_again)
        self._is_gone = cache(baseline.is_gone)

    def watch(self, results: Iterable[FileResult]) -> Iterator[FileResult]:
        """Pass each result on, and note which of the baseline's entries it still has."""
        for result in results:
            self.hidden += sum(result.hidden.values())
            name = self.baseline.name_of(result.path)
            is_checked = result.was_read and not result.failures and not result.is_empty_input
            if is_checked and not result.is_partial:
                self._paths[name] = result.path
            if is_checked or result.is_partial:  # Two paths may lead to one file.
                self.found[name] = self.found.get(name, Counter()) | self._take(result)
                if self.found[name] or name in self.baseline.counts:
                    self._partners[name] = self._names_of(tuple(result.partners))
            yield result

    def finish(self) -> str:
        """Return the line for the summary, which is empty if there is nothing to say."""
        stale = len(self._drop_stale(self.baseline))
        hid = f"The baseline hid {count(self.hidden, 'finding')}"
        if not stale:
            return f"{hid}." if self.hidden else ""
        entries = "entry no longer matches" if stale == 1 else "entries no longer match"
        return f"{hid}; {stale} {entries}{self._handle_stale()}."

    def _take(self, result: FileResult) -> Counter[Identity]:
        return Counter(result.hidden)

    def _handle_stale(self) -> str:
        return ", so run with --prune-baseline"

    def _names_of(self, paths: tuple[str, ...]) -> frozenset[str]:
        if paths not in self._programs:
            self._programs[paths] = frozenset(map(self.baseline.name_of, paths))
        return self._programs[paths]

    def _drop_stale(self, baseline: Baseline) -> list[Identity]:
        """Take from a baseline, in memory, what this run shows to be gone, and return that."""
        stale: list[Identity] = []
        for name, known in baseline.counts.items():
            if name not in self._paths:
                missed = known if self._is_gone(name) else Counter()
            else:
                rules, missed = self.settings.rules_for(self._paths[name]), known - self.found[name]
                for identity in [*missed]:
                    runs = baseline.runs[name, identity]
                    if identity.rule not in rules or not self._was_looked_for(name, identity, runs):
                        del missed[identity]
            stale += missed
            baseline.counts[name] = known - missed
        return stale

    def _was_looked_for(self, name: str, identity: Identity, runs: set[Run]) -> bool:
        """Return whether this run would have made a finding that these runs once made."""
        if runs and all(self._repeats(run, name) for run in runs):
            return True
        with suppress(DllintError):  # The file has gone meanwhile.
            data = self._read(self._paths[name])
            return not identity.is_in(data) or not (runs or self._may_have_partners(name, data))
        return False

    def _repeats(self, run: Run, name: str) -> bool:
        missing = run.linked - self._partners.get(name, frozenset())
        return run.flags == self._flags and all(map(self._is_gone, missing))

    def _may_have_partners(self, name: str, data: bytes) -> bool:
        """Return whether a file declares a symbol that a module outside this run could define."""
        from dllint.queries.opening import open_documents

        path = self._paths[name]
        if self.settings.programs_of(path) and not self.settings.links_all:
            return False  # The settings name all of its partners, and they were read.
        bodies = [
            scope.body
            for document in open_documents(data, path, self.settings)
            for scope in (*document.scopes, document.implicit_module)
        ]
        ops = (op for body in bodies for op in body.ops(*FUNCTIONS, *GLOBALS))
        return not all(op.has_body for op in ops)

    def _record_run(self, baseline: Baseline, name: str, identity: Identity) -> None:
        """Note that this run made a finding, in place of any earlier run that it repeats."""
        group = rule_names.groups().get(identity.rule)
        uses_partners = group in ("program", rule_names.LINK) or identity.rule == "missing-layout"
        runs = baseline.runs.get((name, identity), set())
        own = Run(self._flags, self._partners[name] if uses_partners else frozenset())
        baseline.runs[name, identity] = {
            own,
            *(run for run in runs if not self._repeats(run, name)),
        }

    def _save(self, *, adds: bool) -> Baseline:
        """Write the baseline. It is read again under a lock, as another run may have changed it."""
        path = self.baseline.path
        try:
            os.makedirs(self.baseline.folder, exist_ok=True)
            with locked(path):
                baseline = Baseline.read(path, may_be_new=self.baseline.data is None)
                self._drop_stale(baseline)
                for name, found in self.found.items() if adds else ():
                    baseline.counts[name] = baseline.counts.get(name, Counter()) | found
                    for identity, number in found.items():
                        if number == baseline.counts[name][identity]:  # It found every copy.
                            self._record_run(baseline, name, identity)
                if (data := baseline.text().encode()) != baseline.data:
                    replace_file(path, baseline.data, data)
        except OSError as error:
            raise DllintError(f"{path}: cannot write the baseline: {error.strerror}") from None
        return baseline


class BaselinePruner(BaselineMatcher):
    """Drops the stale entries, and adds none."""

    def _handle_stale(self) -> str:
        return f", so it was pruned to {_contents(self._save(adds=False))}"


class BaselineWriter(BaselineMatcher):
    """Takes every finding in, so that none is left to report."""

    def finish(self) -> str:
        baseline = self._save(adds=True)
        return f"The baseline {printable(baseline.path)} now holds {_contents(baseline)}."

    def _take(self, result: FileResult) -> Counter[Identity]:
        found, result.diagnostics = Counter(result.identities()), []
        return found


def _flags_of(arguments: argparse.Namespace, baseline: Baseline) -> str:
    """Return those of a run's flags that change what is found, spelled the same from any folder."""
    words = []
    for name in _CONDITIONS:
        if value := getattr(arguments, name):
            value = shlex.join(value) if isinstance(value, list) else value
            text = baseline.name_of(value) if name == "config" else printable(str(value))
            words += [f"--{name.replace('_', '-')}", *[text] * (value is not True)]
    return shlex.join(words)


def _contents(baseline: Baseline) -> str:
    totals = [counts.total() for counts in baseline.counts.values() if counts]
    return f"{count(sum(totals), 'finding')} in {count(len(totals), 'file')}"
