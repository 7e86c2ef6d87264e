"""What a run does with a baseline: reports on it, prunes it, or writes it anew."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator

from dllint.base.errors import DllintError
from dllint.base.wording import count, printable
from dllint.check.results import FileResult
from dllint.check.writing import locked, replace_file
from dllint.settings.baseline import Baseline, Identity
from dllint.settings.config import Settings

_Entries = dict[str, Counter[Identity]]  # by the name of each file


class BaselineMatcher:
    """Counts the findings that the baseline hid, and its stale entries."""

    def __init__(self, baseline: Baseline, settings: Settings) -> None:
        self.baseline, self.settings = baseline, settings
        self.hidden = 0
        self.found: _Entries = {}
        self._paths: dict[str, str] = {}  # of the files that were checked in full

    def watch(self, results: Iterable[FileResult]) -> Iterator[FileResult]:
        """Pass each result on, and note which of the baseline's entries it still has."""
        for result in results:
            self.hidden += sum(result.hidden.values())
            name = self.baseline.name_of(result.path)
            is_checked = result.was_read and not result.failures and not result.is_empty_input
            if is_checked and not result.is_partial:  # two paths may lead to one file
                self._paths[name] = result.path
            if is_checked or result.is_partial:
                self.found[name] = self.found.get(name, Counter()) | self._take(result)
            yield result

    def finish(self) -> str:
        """Return the line for the summary, which is empty if there is nothing to say."""
        stale = sum(map(len, self._stale(self.baseline).values()))
        hid = f"The baseline hid {count(self.hidden, 'finding')}"
        if not stale:
            return f"{hid}." if self.hidden else ""
        entries = "entry no longer matches" if stale == 1 else "entries no longer match"
        return f"{hid}; {stale} {entries}{self._handle_stale()}."

    def _take(self, result: FileResult) -> Counter[Identity]:
        return Counter(result.hidden)

    def _handle_stale(self) -> str:
        return ", so run with --prune-baseline"

    def _stale(self, baseline: Baseline) -> _Entries:
        """Return the entries that were looked for in vain, and those of files that are gone."""
        stale = {}
        for name, known in baseline.counts.items():
            if name in self._paths:
                rules = self.settings.rules_for(self._paths[name])
                missed = (known - self.found[name]).items()
                stale[name] = Counter(
                    {identity: n for identity, n in missed if identity.rule in rules}
                )
            elif baseline.is_gone(name):
                stale[name] = known
        return stale

    def _save(self, accepted: _Entries) -> Baseline:
        """Write the baseline. It is read again under a lock, as another run may have changed it."""
        path = self.baseline.path
        try:
            os.makedirs(self.baseline.folder, exist_ok=True)
            with locked(path):
                baseline = Baseline.read(path, may_be_new=self.baseline.data is None)
                for name, stale in self._stale(baseline).items():
                    baseline.counts[name] = baseline.counts[name] - stale
                for name, found in accepted.items():
                    baseline.counts[name] = baseline.counts.get(name, Counter()) | found
                if (data := baseline.text().encode()) != baseline.data:
                    replace_file(path, baseline.data, data)
        except OSError as error:
            raise DllintError(f"{path}: cannot write the baseline: {error.strerror}") from None
        return baseline


class BaselinePruner(BaselineMatcher):
    """Drops the stale entries, and adds none."""

    def _handle_stale(self) -> str:
        return f", so it was pruned to {_contents(self._save({}))}"


class BaselineWriter(BaselineMatcher):
    """Takes every finding in, so that none is left to report."""

    def finish(self) -> str:
        baseline = self._save(self.found)
        return f"The baseline {printable(baseline.path)} now holds {_contents(baseline)}."

    def _take(self, result: FileResult) -> Counter[Identity]:
        found, result.diagnostics = Counter(result.identities()), []
        return found


def _contents(baseline: Baseline) -> str:
    totals = [counts.total() for counts in baseline.counts.values() if counts]
    return f"{count(sum(totals), 'finding')} in {count(len(totals), 'file')}"
