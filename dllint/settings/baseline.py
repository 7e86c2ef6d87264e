"""The baseline: the findings that a project has accepted for now, and the file that holds them."""

import hashlib
import json
import os
from collections import Counter
from typing import NamedTuple

from dllint.base.errors import DllintError
from dllint.base.source import decode
from dllint.base.wording import printable

VERSION = 1
_LONGEST_TEXT = 400


class Identity(NamedTuple):
    """What stays of a finding when lines move and messages are reworded."""

    rule: str
    text: str

    @staticmethod
    def of(rule: str, flagged: bytes) -> "Identity":
        squeezed = b"".join(flagged.split())
        text = printable(decode(squeezed))
        if len(text) > _LONGEST_TEXT:
            text = f"{text[:_LONGEST_TEXT]}...{hashlib.sha256(squeezed).hexdigest()[:16]}"
        return Identity(rule, text)


class Baseline:
    def __init__(self, path: str) -> None:
        self.path = path
        self.folder = os.path.realpath(os.path.dirname(path))
        self.counts: dict[str, Counter[Identity]] = {}  # by the name of each file
        self.data: bytes | None = None  # as it was read; None if there is no file yet

    @staticmethod
    def read(path: str, *, may_be_new: bool = False) -> "Baseline":
        """Raises `DllintError`."""
        from dllint.settings.baseline_schema import read_entries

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
        for entry in read_entries(baseline.data, path, VERSION):
            counts = baseline.counts.setdefault(entry.path, Counter())
            counts[Identity(entry.rule, entry.text)] += entry.count
        return baseline

    def name_of(self, path: str) -> str:
        """The same from any working folder, and on any system."""
        folder, name = os.path.split(path)
        relative = os.path.relpath(os.path.join(os.path.realpath(folder), name), self.folder)
        return printable(relative.replace(os.sep, "/"))

    def counts_for(self, path: str) -> Counter[Identity]:
        return self.counts.get(self.name_of(path), Counter())

    def is_gone(self, name: str) -> bool:
        return not os.path.exists(os.path.join(self.folder, name))

    def text(self) -> str:
        """Sorted, and with an entry on each line, so that its diffs are short."""
        entries = (
            json.dumps({"path": name, **identity._asdict(), "count": count}, ensure_ascii=False)
            for name, counts in sorted(self.counts.items())
            for identity, count in sorted(counts.items())
        )
        listed = ",".join(f"\n  {entry}" for entry in entries)
        return f'{{"version": {VERSION}, "entries": [{listed}\n]}}\n'
