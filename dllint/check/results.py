"""Checks the bytes of one file."""

from __future__ import annotations

from dllint.check.triggers import may_have_findings
from dllint.syntax.word_search import WordSearch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from dllint.base.skipping import LinkAccount, Skip
    from dllint.check.diagnostics import Diagnostic
    from dllint.check.engine import Linked
    from dllint.memory.link.summary import Module
    from dllint.settings.baseline import Identity
    from dllint.settings.config import Settings


class FixReport:
    """What fixing did to one file."""

    def __init__(self, fixed: int, output: bytes, notices: list[str]) -> None:
        self.fixed, self.notices = fixed, notices
        self.output = output  # the diff, or the fixed text of standard input


class FileResult:
    """All that a run learnt about one file."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.was_read = True
        self.is_empty_input = self.has_unread_input = False  # of standard input
        self.diagnostics: list[Diagnostic] = []
        self.failures: list[str] = []  # each makes the exit code 2
        self.warnings: list[str] = []  # these fail nothing
        self.skips: list[Skip] = []  # what was passed over
        self.link: LinkAccount | None = None  # only in the result that ends a linked run
        self.data = b""  # kept only if there are diagnostics, to quote from
        self.fixes: FixReport | None = None
        self.hidden: Mapping[Identity, int] = {}  # by the baseline
        self.modules: list[Module] = []  # of a member of a program
        self.partners: Sequence[str] = ()  # the members of its programs, itself included
        self.is_partial = False  # some of its findings were not looked for
        self.linked_texts: Mapping[str, bytes] = {}  # of the files that notes lie in

    def named_failures(self, own_path: str | None = None) -> list[str]:
        """Return the failures, each led by the file's path unless that is `own_path`."""
        lead = "" if self.path == own_path else f"{self.path}: "
        return [lead + failure for failure in self.failures]

    def identities(self) -> list[Identity]:
        """Return what a baseline would store for each diagnostic."""
        from dllint.settings.baseline import Identity

        return [
            Identity.of(diagnostic.rule, self.data[diagnostic.start.offset : diagnostic.end.offset])
            for diagnostic in self.diagnostics
        ]


def unread_result(path: str, *skips: Skip) -> FileResult:
    """Return a result that does not count as a checked file."""
    result = FileResult(path)
    result.was_read, result.skips = False, [*skips]
    return result


def check_data(
    data: bytes, path: str, settings: Settings, linked: Linked | None = None
) -> FileResult:
    """Check the text of one file, and hide what the baseline holds."""
    result, words = FileResult(path), WordSearch(data)
    if linked:
        result.was_read, result.is_partial = not linked.is_partial, linked.is_partial
        result.linked_texts = linked.texts
    if not (linked and linked.reported) and not may_have_findings(path, words, settings):
        return result
    from dllint.check import engine

    outcome = engine.run_rules(words, path, settings, linked)
    reported, result.failures, result.modules, result.skips = outcome
    if reported:
        from dllint.check import baseline, diagnose

        reported, result.hidden = baseline.without_known(reported, data, path, settings)
        result.diagnostics = diagnose.to_diagnostics(
            reported, {**result.linked_texts, path: data}, path, settings
        )
        result.data = data if reported else b""
    return result
