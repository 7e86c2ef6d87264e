"""What a run does with a baseline: counts what it hides, or writes it anew."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator

from dllint.base.errors import DllintError
from dllint.base.wording import count, printable
from dllint.check.results import FileResult
from dllint.check.writing import replace_file
from dllint.settings.baseline import Baseline, Identity
from dllint.settings.config import Settings


class BaselineTally:
    def __init__(self, baseline: Baseline, settings: Settings) -> None:
        self.baseline, self.settings = baseline, settings
        self.hidden = self.unmatched = 0
        self.checked: set[str] = set()

    def watch(self, results: Iterable[FileResult]) -> Iterator[FileResult]:
        for result in results:
            self.hidden += sum(result.hidden.values())
            name = self.baseline.name_of(result.path)
            if not result.failures and name not in self.checked:
                self.checked.add(name)
                self._record(name, result)
            yield result

    def finish(self) -> str:
        """The line for the summary, if there is anything to say."""
        unmatched = self.unmatched + sum(len(self.baseline.counts[name]) for name in self._gone())
        hid = f"The baseline hid {count(self.hidden, 'finding')}"
        if not unmatched:
            return f"{hid}." if self.hidden else ""
        entries = "entry no longer matches" if unmatched == 1 else "entries no longer match"
        return f"{hid}; {unmatched} {entries}, so run --write-baseline again."

    def _record(self, name: str, result: FileResult) -> None:
        looked_for = self._looked_for(name, result.path).items()
        self.unmatched += sum(result.hidden.get(each, 0) < number for each, number in looked_for)

    def _looked_for(self, name: str, path: str) -> Counter[Identity]:
        """A file's entries, less those of rules that did not run on it."""
        known = self.baseline.counts.get(name, Counter())
        rules = self.settings.rules_for(path) if known else set()
        return Counter({each: number for each, number in known.items() if each.rule in rules})

    def _gone(self) -> list[str]:
        return [*filter(self.baseline.is_gone, self.baseline.counts.keys() - self.checked)]


class BaselineWriter(BaselineTally):
    """Takes every finding in, so that none is left to report."""

    def finish(self) -> str:
        baseline = self.baseline
        for name in self._gone():
            del baseline.counts[name]
        data = baseline.text().encode()
        try:
            if data != baseline.data:
                os.makedirs(baseline.folder, exist_ok=True)
                replace_file(baseline.path, baseline.data, data)
        except OSError as error:
            message = f"{baseline.path}: cannot write the baseline: {error.strerror}"
            raise DllintError(message) from None
        totals = [counts.total() for counts in baseline.counts.values() if counts]
        holds = f"{count(sum(totals), 'finding')} in {count(len(totals), 'file')}"
        return f"The baseline {printable(baseline.path)} now holds {holds}."

    def _record(self, name: str, result: FileResult) -> None:
        kept = self.baseline.counts.get(name, Counter()) - self._looked_for(name, result.path)
        self.baseline.counts[name] = kept + Counter(result.identities())
        result.diagnostics = []
