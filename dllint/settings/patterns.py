"""Matches a path against many lists of patterns, each with the syntax of .gitignore."""

from __future__ import annotations

import re
from collections import Counter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class PatternLists:
    """Lists of patterns, of which there may be thousands.

    To keep matching cheap, a list is compiled and tried only for a path that holds a literal part
    of one of its patterns.
    """

    def __init__(self, lists: list[list[str]]) -> None:
        self._lists = lists
        self._matchers: dict[int, Callable[[str], bool]] = {}
        literals = [
            (index, _literals(pattern))
            for index, patterns in enumerate(lists)
            for pattern in patterns
            if not pattern.startswith("!")  # a negation only takes a match back
        ]
        uses = Counter(literal for _, found in literals for literal in found)
        self._lists_with: dict[str, list[int]] = {}  # by the rarest literal of each pattern
        for index, found in literals:
            rarest = min(found, key=uses.__getitem__, default="")
            self._lists_with.setdefault(rarest, []).append(index)

    def matching(self, path: str) -> list[int]:
        """Return the indices of the lists that match a path, in order."""
        held = [literal for literal in self._lists_with if literal in path]
        candidates = {index for literal in held for index in self._lists_with[literal]}
        return [index for index in sorted(candidates) if self._matcher(index)(path)]

    def _matcher(self, index: int) -> Callable[[str], bool]:
        if index not in self._matchers:
            from pathspec import GitIgnoreSpec

            self._matchers[index] = GitIgnoreSpec.from_lines(self._lists[index]).match_file
        return self._matchers[index]


def _literals(pattern: str) -> list[str]:
    """Return a pattern's fixed parts before any `[` or escape: "src/k?/*.ll" has src, k and .ll."""
    return re.findall(r"[^*?/\s]+", re.split(r"[\[\\]", pattern)[0])
