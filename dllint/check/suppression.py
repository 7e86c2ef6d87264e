"""`// dllint: ignore[rule, ...]` and `// dllint: ignore-file[rule, ...]`."""

from bisect import bisect_left, bisect_right

from dllint.base.errors import nearest
from dllint.base.source import Span
from dllint.inputs.units import Unit
from dllint.layout.document import UnusedSuppression
from dllint.settings import rule_names
from dllint.settings.config import Settings
from dllint.syntax.comments import ignored_names
from dllint.syntax.word_search import WordSearch


class Suppression:
    """One name in one suppression comment, and whether it has silenced anything."""

    def __init__(self, name: str, span: Span, covered: Span | None, settings: Settings) -> None:
        self.name, self.span = name, span
        self.covered = covered  # None for the whole file
        # Where the plugins did not load, a name with a slash may well be that of a rule.
        self._own = [name] if settings.lacks_consent and "/" in name else [*settings.plugin_rules]
        self.rules = rule_names.expand([name], self._own)
        self.is_used = False

    def as_unused(self, unit: Unit) -> UnusedSuppression:
        meant = self.name if self.rules else nearest(self.name, rule_names.selectors(self._own))
        span = Span(*(offset - unit.place.start for offset in self.span))
        return UnusedSuppression(self.name, span, meant, not self.covered)


class Suppressions:
    """The suppression comments of one file."""

    def __init__(self, words: WordSearch, units: list[Unit], settings: Settings) -> None:
        # A split file can have several languages, and source code has those of its literals too.
        comments = {comment for unit in units for comment in unit.language.comments}
        is_source = any(unit.language.is_source for unit in units)
        offsets = words.find_all(b"dllint:") if is_source else words.find_in_comments(b"dllint:")
        self.all = [
            Suppression(*parts, settings)
            for offset in offsets
            for comment in comments
            for parts in ignored_names(words.data, offset, comment, is_source)
        ]
        self._whole_file = [suppression for suppression in self.all if suppression.covered is None]
        self._by_line: dict[Span, list[Suppression]] = {}
        for suppression in self.all:
            if suppression.covered:
                self._by_line.setdefault(suppression.covered, []).append(suppression)
        self._lines = sorted(self._by_line)

    def unused(self, unit: Unit, rules_run: set[str]) -> list[UnusedSuppression]:
        """Return the suppressions of a unit that silenced nothing, although all their rules ran."""
        if unit.embedded:  # the unit around it answers for its lines
            return []
        first, last = (
            bisect_left(self.all, end, key=lambda other: other.span.start) for end in unit.place
        )
        return [
            suppression.as_unused(unit)
            for suppression in self.all[first:last]
            if not suppression.is_used and suppression.rules <= rules_run
        ]

    def silences(self, rule: str, offsets: list[int]) -> bool:
        """Return whether a suppression covers the line of any of the offsets.

        Marks what it uses.
        """
        candidates = list(self._whole_file)
        for offset in offsets:
            index = bisect_right(self._lines, offset, key=lambda line: line.start)
            if index and offset <= self._lines[index - 1].end:
                candidates += self._by_line[self._lines[index - 1]]
        matching = [candidate for candidate in candidates if rule in candidate.rules]
        for suppression in matching:
            suppression.is_used = True
        return bool(matching)
