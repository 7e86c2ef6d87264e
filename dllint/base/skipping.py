"""The account of what a run did not check, so that exit code 0 never hides it.

Code that gives up on some input declares a `SkipReason` beside itself, and records each place:

- The engine adds a `Skip` for each unit or op of a file that the rules could not use.
- Code that sees a whole program calls `program.account.skip(REASON, path, offset)`.
- A reader of `inputs/` returns a `Skip`, or a `Text` whose `skipped` is set.

The command prints the totals in one line. Nothing here changes the exit code.

Every run imports this module, so it uses plain classes, which load faster than data classes.
"""

from __future__ import annotations

from collections import Counter


class SkipReason:
    """One kind of input that dllint passes over, and the words for it.

    `name` is the stable word in JSON. `one` and `many` follow a count, as in "Skipped 2 negative
    tests". `help` tells how to get such input checked, and `flag` is the flag that checks or
    reports it, if there is one. A reason that `is_of_link` is counted in the link's own line.
    """

    def __init__(
        self, name: str, one: str, many: str, help: str, flag: str = "", *, is_of_link: bool = False
    ) -> None:
        self.name, self.one, self.many, self.help, self.flag = name, one, many, help, flag
        self.is_of_link = is_of_link

    def counted(self, number: int) -> str:
        """Return a phrase such as "2 negative tests"."""
        return f"{number} {self.one if number == 1 else self.many}"

    # Results come back from other processes as copies, so reasons are compared by name.
    def __eq__(self, other: object) -> bool:
        return isinstance(other, SkipReason) and self.name == other.name

    def __hash__(self) -> int:
        return hash(self.name)


class Skip:
    """One place that was passed over.

    `offset` is None for a whole file. `path` is None for the file that is being checked.
    """

    def __init__(
        self, reason: SkipReason, offset: int | None = None, path: str | None = None
    ) -> None:
        self.reason, self.offset, self.path = reason, offset, path


class LinkAccount:
    """What linking compared and passed over, for the line that starts with "Linked"."""

    def __init__(self) -> None:
        self.programs = self.modules = 0
        self.compared: Counter[str] = Counter()  # by a singular noun, such as "call"
        self.skips: list[Skip] = []
        self.remarks: dict[str, None] = {}  # an ordered set

    def compare(self, noun: str, number: int = 1) -> None:
        """Count calls, globals or the like that were compared. The plural adds an s to `noun`."""
        self.compared[noun] += number

    def skip(self, reason: SkipReason, path: str | None, offset: int | None = None) -> None:
        """Record one place that could not be compared."""
        self.skips.append(Skip(reason, offset, path))

    def remark(self, clause: str) -> None:
        """Add a clause in lower case, such as "assumed a 64-bit index". Repeats are dropped."""
        self.remarks[clause] = None

    def add(self, other: LinkAccount) -> None:
        """Add the account of another program to this one."""
        self.programs += other.programs
        self.modules += other.modules
        self.compared.update(other.compared)
        self.skips += other.skips
        self.remarks |= other.remarks
