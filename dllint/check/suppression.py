"""`// dllint: ignore[rule, ...]` and `// dllint: ignore-file[rule, ...]`."""

import re
from bisect import bisect_left, bisect_right

from dllint.base.errors import nearest
from dllint.base.source import Span, decode, line_start, text_start
from dllint.inputs.units import Unit
from dllint.layout.document import UnusedSuppression
from dllint.settings import rule_names
from dllint.settings.config import Settings
from dllint.syntax import scanning
from dllint.syntax.word_search import WordSearch

_DIRECTIVE = rb"dllint:[ \t]*ignore(-file)?\[([^\]\r\n]*)\]"
_LOOKBACK = 200


class Suppression:
    """One name in one comment."""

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
    def __init__(self, words: WordSearch, units: list[Unit], settings: Settings) -> None:
        # A split file can have several languages, and source code has those of its literals too.
        comments = {comment for unit in units for comment in unit.language.comments}
        is_source = any(unit.language.is_source for unit in units)
        offsets = words.find_all(b"dllint:") if is_source else words.find_in_comments(b"dllint:")
        self.all = [
            Suppression(*parts, settings)
            for offset in offsets
            for comment in comments
            for parts in _read(words.data, offset, comment, is_source)
        ]
        self._whole_file = [each for each in self.all if each.covered is None]
        self._by_line: dict[Span, list[Suppression]] = {}
        for each in self.all:
            if each.covered:
                self._by_line.setdefault(each.covered, []).append(each)
        self._lines = sorted(self._by_line)

    def unused(self, unit: Unit, rules_run: set[str]) -> list[UnusedSuppression]:
        """Those in a unit that silenced nothing, although all their rules ran."""
        if unit.embedded:  # the unit around it answers for its lines
            return []
        first, last = (
            bisect_left(self.all, end, key=lambda each: each.span.start) for end in unit.place
        )
        return [
            each.as_unused(unit)
            for each in self.all[first:last]
            if not each.is_used and each.rules <= rules_run
        ]

    def silences(self, rule: str, offsets: list[int]) -> bool:
        """Whether a suppression covers the line of any of the offsets. Marks what it uses."""
        candidates = list(self._whole_file)
        for offset in offsets:
            index = bisect_right(self._lines, offset, key=lambda line: line.start)
            if index and offset <= self._lines[index - 1].end:
                candidates += self._by_line[self._lines[index - 1]]
        matching = [each for each in candidates if rule in each.rules]
        for each in matching:
            each.is_used = True
        return bool(matching)


def _read(
    data: bytes, offset: int, comment: bytes, is_source: bool
) -> list[tuple[str, Span, Span | None]]:
    directive = re.compile(_DIRECTIVE).match(data, offset)
    lead = data[max(offset - _LOOKBACK, 0) : offset].rstrip(b" \t")
    if not directive or not lead.endswith(comment):
        return []
    line = Span(line_start(data, offset, text_start(data)), scanning.line_end(data, offset))
    code = re.sub(scanning.STRING, b"s", data[line.start : offset]).partition(comment)[0]
    if b'"' in code and not is_source:  # inside a string. In source, the quote may close one.
        return []
    covered = line if code.strip() else _next_code_line(data, line.end, comment)
    return [
        (decode(name[0]), Span(*name.span()), None if directive[1] else covered)
        for name in re.compile(rb"[^,\s]+").finditer(data, *directive.span(2))
    ]


def _next_code_line(data: bytes, position: int, comment: bytes) -> Span:
    """Other comments may stand between a suppression and its line."""
    comments = re.compile(rb"(?:\s*%s[^\r\n]*){0,100}\s*" % re.escape(comment))
    start = scanning.match_end(comments, data, position, len(data))
    return Span(line_start(data, start, position), scanning.line_end(data, start))
