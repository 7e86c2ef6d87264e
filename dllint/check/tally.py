"""Adds up what a run passed over, and puts the totals into words."""

from __future__ import annotations

from collections import Counter

from dllint.base.skipping import LinkAccount, SkipReason
from dllint.base.wording import count, series

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dllint.check.results import FileResult


class Tally:
    """The skips and the links of all the results of one run."""

    def __init__(self) -> None:
        self._counts: Counter[SkipReason] = Counter()
        self.link = LinkAccount()

    def add(self, result: FileResult) -> None:
        """Count the skips of one result, and its link if it has one."""
        for skip in result.skips:
            self._counts[skip.reason] += 1
        if result.link:
            self.link.add(result.link)

    @property
    def skipped(self) -> list[tuple[SkipReason, int]]:
        """Each reason with its count, the most frequent first."""
        return sorted(self._counts.items(), key=lambda item: (-item[1], item[0].name))

    def skipped_line(self, *, mentions_list: bool = True) -> str | None:
        """Return the sentence about skips outside the link, or None if there were none."""
        if not (phrases := self._phrases(of_link=False)):
            return None
        return f"Skipped {series(phrases)}{'; --show-skipped lists them' * mentions_list}."

    def link_line(self) -> str | None:
        """Return the sentence about the link, or None if the run linked nothing."""
        link = self.link
        if not link.programs:
            return None
        compared = [count(number, noun) for noun, number in sorted(link.compared.items()) if number]
        clauses = [f"compared {series(compared or ['0 calls', '0 globals'])}"]
        if phrases := self._phrases(of_link=True):
            clauses.append(f"skipped {series(phrases)}")
        programs = f" in {link.programs} programs" if link.programs > 1 else ""
        what = "; ".join([*clauses, *link.remarks])
        return f"Linked {count(link.modules, 'module')}{programs}: {what}."

    def _phrases(self, *, of_link: bool) -> list[str]:
        return [
            reason.counted(number) + (f" ({reason.flag})" if reason.flag else "")
            for reason, number in self.skipped
            if reason.is_of_link == of_link
        ]
