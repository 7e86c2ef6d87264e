"""The baseline: the findings that a project has accepted for now, and the file that holds them."""

import glob
import hashlib
import json
import os
import re
from collections import Counter
from contextlib import suppress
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
        """Return the identity of a rule's finding on some text."""
        squeezed = b"".join(flagged.split())
        text = printable(decode(squeezed))
        if len(text) > _LONGEST_TEXT:
            text = f"{text[:_LONGEST_TEXT]}...{hashlib.sha256(squeezed).hexdigest()[:16]}"
        return Identity(rule, text)


class Baseline:
    """The findings that a project has accepted, counted by file and identity."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.folder = os.path.realpath(os.path.dirname(path))
        self.counts: dict[str, Counter[Identity]] = {}  # by the name of each file
        self.data: bytes | None = None  # as it was read; None if there is no file yet

    @staticmethod
    def read(path: str, *, may_be_new: bool = False) -> "Baseline":
        """Read a baseline's file, or raise `DllintError`."""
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
            os.stat(os.path.join(self.folder, name))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            # A name holds a tab as `\09`, which may as well be those three characters.
            pattern = re.sub(r"(\\[0-9A-F]{2})+", "*", glob.escape(printable(name)))
            alike = glob.glob(pattern, root_dir=self.folder, include_hidden=True)
            return all(
                self.name_of(os.path.join(self.folder, identity)) != name for identity in alike
            )
        except OSError:
            pass
        return False

    def text(self) -> str:
        """Return the file's text.

        It is sorted, with an entry on each line, so that diffs are short.
        """
        entries = (
            json.dumps({"path": name, **identity._asdict(), "count": count}, ensure_ascii=False)
            for name, counts in sorted(self.counts.items())
            for identity, count in sorted(counts.items())
        )
        listed = ",".join(f"\n  {entry}" for entry in entries)
        return f'{{"version": {VERSION}, "entries": [{listed}\n]}}\n'
