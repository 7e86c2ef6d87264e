"""The baseline: the findings that a project has accepted for now, and the file that holds them."""

import glob
import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from dllint.base.errors import DllintError
from dllint.base.paths import archive_of
from dllint.base.source import decode
from dllint.base.wording import printable

VERSION = 1
_LONGEST_TEXT = 400
# The first baselines did not record what a finding of these rules was linked with.
_MAY_CROSS_MODULES = ("link-", "out-of-bounds-access", "misaligned-access")


class Identity(NamedTuple):
    """What stays of a finding when lines move and messages are reworded."""

    rule: str
    text: str

    @staticmethod
    def of(rule: str, flagged: bytes) -> "Identity":
        """Return the identity of a rule's finding on some text."""
        squeezed = b"".join(flagged.split())
        text = printable(decode(squeezed))
        if len(text) > _LONGEST_TEXT:
            text = f"{text[:_LONGEST_TEXT]}...{hashlib.sha256(squeezed).hexdigest()[:16]}"
        return Identity(rule, text)

    def is_in(self, data: bytes) -> bool:
        """Return whether a file still has the flagged text, without which no run could find it."""
        return self.text[:_LONGEST_TEXT] in _squeezed(data)


@lru_cache(maxsize=1)  # One file's entries are asked about in a row.
def _squeezed(data: bytes) -> str:
    return printable(decode(b"".join(data.split())))


class Run(NamedTuple):
    """The conditions of a run that made a finding. Only a like run can tell that it is gone."""

    flags: str = ""  # those that change what is found, such as "--target riscv32"
    linked: frozenset[str] = frozenset()  # the names of the program's members


class Baseline:
    """The findings that a project has accepted, counted by file and identity."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.folder = os.path.realpath(os.path.dirname(path))
        self.counts: dict[str, Counter[Identity]] = {}  # by the name of each file
        # The runs that made each entry's finding. There are none if that was not recorded.
        self.runs: dict[tuple[str, Identity], set[Run]] = {}
        self.data: bytes | None = None  # as it was read; None if there is no file yet

    @staticmethod
    def read(path: str, *, may_be_new: bool = False) -> "Baseline":
        """Read a baseline's file, or raise `DllintError`."""
        from dllint.settings.baseline_schema import read_stored

        baseline = Baseline(path)
        try:
            with open(path, "rb") as file:
                baseline.data = file.read()
        except FileNotFoundError:
            if may_be_new:
                return baseline
            raise DllintError(
                f"{path}: there is no such baseline; make it with --write-baseline"
            ) from None
        except OSError as error:
            raise DllintError(f"{path}: cannot read the baseline: {error.strerror}") from None
        stored = read_stored(baseline.data, path, VERSION)
        runs = [Run(run.flags, frozenset(run.linked)) for run in stored.runs]
        for entry in stored.entries:
            identity = Identity(entry.rule, entry.text)
            baseline.counts.setdefault(entry.path, Counter())[identity] += entry.count
            own = (
                _implied_runs(identity) if entry.runs is None else map(runs.__getitem__, entry.runs)
            )
            baseline.runs.setdefault((entry.path, identity), set()).update(own)
        return baseline

    def name_of(self, path: str) -> str:
        """Return a file's name in the baseline, which is the same from any folder and system."""
        folder, name = os.path.split(path)
        path = os.path.join(os.path.realpath(folder), name)
        with suppress(ValueError):  # no relative path leads to another drive of Windows
            path = os.path.relpath(path, self.folder)
        return printable(path.replace(os.sep, "/"))

    def counts_for(self, path: str) -> Counter[Identity]:
        return self.counts.get(self.name_of(path), Counter())

    def is_gone(self, name: str) -> bool:
        """Return whether a stored file was deleted, and is not only hidden from this user."""
        try:
            os.stat(os.path.join(self.folder, archive_of(name) or name))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            # A name holds a tab as `\09`, which may as well be those three characters.
            pattern = re.sub(r"(\\[0-9A-F]{2})+", "*", glob.escape(printable(name)))
            alike = glob.glob(pattern, root_dir=self.folder, include_hidden=True)
            return all(self.name_of(os.path.join(self.folder, match)) != name for match in alike)
        except OSError:
            pass
        return False

    def text(self) -> str:
        """Return the file's text.

        It is sorted, with an entry on each line, so that diffs are short.
        """
        entries, numbers = [], dict[Run, int]()
        for name, counts in sorted(self.counts.items()):
            for identity, count in sorted(counts.items()):
                entry: dict[str, object] = {"path": name, **identity._asdict(), "count": count}
                if (runs := self.runs[name, identity]) != _implied_runs(identity):
                    ordered = sorted(runs, key=lambda run: (run.flags, sorted(run.linked)))
                    entry["runs"] = [numbers.setdefault(run, len(numbers)) for run in ordered]
                entries.append(entry)
        listed = [{"flags": run.flags, "linked": sorted(run.linked)} for run in numbers]
        ending = f', "runs": {_one_to_a_line(listed)}' if listed else ""
        return f'{{"version": {VERSION}, "entries": {_one_to_a_line(entries)}{ending}}}\n'


def _implied_runs(identity: Identity) -> set[Run]:
    """Return the runs that an entry stands for if it lists none."""
    return set() if identity.rule.startswith(_MAY_CROSS_MODULES) else {Run()}


def _one_to_a_line(items: Sequence[object]) -> str:
    return "[" + ",".join(f"\n  {json.dumps(item, ensure_ascii=False)}" for item in items) + "\n]"
