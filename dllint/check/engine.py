"""Runs the selected rules on each unit of a file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from dllint.base.errors import DllintError, describe_bug
from dllint.base.skipping import Skip
from dllint.base.source import Span
from dllint.check import registry
from dllint.check.causes import Causes
from dllint.check.registry import Rule
from dllint.check.repeats import Repeats, pass_notes
from dllint.check.suppression import Suppressions
from dllint.check.triggers import triggered
from dllint.facts.llvm.layout import LlvmLayout
from dllint.inputs import skip_reasons
from dllint.inputs.files import PrintedBitcode
from dllint.inputs.units import Unit, units_of
from dllint.layout.document import Document
from dllint.layout.history import History
from dllint.layout.reading import declared_for, read_document
from dllint.lint.findings import Edit, Finding
from dllint.settings.config import Settings
from dllint.syntax.word_search import WordSearch

if TYPE_CHECKING:
    from dllint.memory.link.summary import Module


class Reported(NamedTuple):
    """A finding, with the rule that made it."""

    rule: Rule
    finding: Finding  # with the file's offsets


class Borrowed(NamedTuple):
    """The layout and the target that some modules of a file take from their partners."""

    layout: LlvmLayout
    triple: str | None
    offsets: Sequence[int]  # one in each of those modules

    def is_for(self, unit: Unit) -> bool:
        """Return whether a unit holds one of those modules."""
        return any(unit.from_file(offset) is not None for offset in self.offsets)


class Linked(NamedTuple):
    """What the rest of its program adds to the check of a file."""

    reported: Sequence[Reported] = ()
    texts: Mapping[str, bytes] = {}  # of the files that those lie in or have notes in
    is_partial: bool = False  # the file was not named, so its own findings are not wanted
    borrowed: Borrowed | None = None


class Outcome(NamedTuple):
    """All that the rules made of one file."""

    reported: list[Reported]
    failures: list[str]  # what kept part of the file from being checked
    modules: "list[Module]"  # of a member of a program
    skips: list[Skip]


def run_rules(
    words: WordSearch, path: str, settings: Settings, linked: Linked | None = None
) -> Outcome:
    return _FileRun(words, path, settings, linked or Linked()).run()


class _FileRun:
    """One pass of the rules over all the units of a file."""

    def __init__(self, words: WordSearch, path: str, settings: Settings, linked: Linked) -> None:
        self.path, self.settings, self.linked = path, settings, linked
        self.modules: list[Module] = []
        self.selected = settings.rules_for(path)
        self.skips: list[Skip] = []
        self.units = list(units_of(words, settings.in_own_tree(path), self.skips))
        self.suppressions = Suppressions(words, self.units, settings)
        self.history, self.repeats = History(), Repeats()
        self.first_dump = next((unit for unit in self.units if unit.chunk.dump), None)
        self.reported: dict[tuple[Span, str, str], Reported] = {}
        self.failures: dict[str, None] = {}

    def run(self) -> Outcome:
        waiting, is_member = [], bool(self.settings.programs_of(self.path))
        for unit in self.units:
            rules = [] if self.linked.is_partial else self._rules_for(unit)
            is_module = is_member and is_whole_module(unit)
            is_compiled = unit.language.is_source and bool(self.linked.reported)
            if rules or is_module or is_compiled:
                document = read_document(unit, self.path, self.settings, self.history)
                if borrowed := self._borrowed_by(unit):
                    document = document.linked_with(borrowed.layout, borrowed.triple)
                self._run_on(document, [rule for rule in rules if not rule.runs_last])
                if any(rule.group == "program" for rule in rules) or is_module:
                    self._count_unread(document)
                if is_module or is_compiled:
                    self._link(document)
                if last_rules := [rule for rule in rules if rule.runs_last]:
                    waiting.append((document, last_rules))
        for document, rules in waiting if not self.failures else ():
            document.unused_suppressions = self.suppressions.unused(document.source, self.selected)
            self._run_on(document, rules)
        in_order = sorted(self.reported.values(), key=lambda report: report.finding.location.start)
        distinct = {(skip.offset or 0, skip.reason.name): skip for skip in self.skips}
        skips = [] if self.linked.is_partial else [distinct[key] for key in sorted(distinct)]
        return Outcome(in_order, [*self.failures], self.modules, skips)

    def _borrowed_by(self, unit: Unit) -> Borrowed | None:
        borrowed = self.linked.borrowed
        return borrowed if borrowed and is_whole_module(unit) and borrowed.is_for(unit) else None

    def _count_unread(self, document: Document) -> None:
        """Count the unread ops, and a unit that is cut short or a function without its module."""
        unit = document.source
        if not unit.embedded and document.has_unclosed_region:  # A quotation may well be a part.
            self.skips.append(Skip(skip_reasons.CUT_SHORT, unit.place.start))
        if unit.chunk.dump and not document.printed_scopes:
            self.skips.append(Skip(skip_reasons.LONE_FUNCTION, unit.place.start))
        if "unread-op" not in self.selected:  # which reports each of them
            with self._guarded("the count of unread ops"):
                starts = (unit.to_file(op.head).start for op in document.unread_ops())
                self.skips += [Skip(skip_reasons.UNREAD_OP, start) for start in starts]

    def _link(self, document: Document) -> None:
        """Summarise a module for linking or, once it has been linked, report what that found."""
        from dllint.memory.link.modules import summarise

        if not self.linked.reported:
            with self._guarded("the summary of a module"):
                self.modules += summarise(document, self.path)
        for rule, finding in self.linked.reported:
            start = document.source.from_file(finding.location.start)
            if start is not None and rule.name in self.selected:
                end = start + finding.location.end - finding.location.start
                self._report(rule, finding._replace(location=Span(start, end)), document)

    @contextmanager
    def _guarded(self, what: str) -> Iterator[None]:
        """Record whatever the block raises as a failure of this file, and go on."""
        try:
            yield
        except DllintError as error:
            self.failures[str(error)] = None
        except MemoryError:
            raise
        except Exception as error:  # a bug in one rule must not hide the others' findings
            self.failures[f"internal error in {what}: {describe_bug(error)}"] = None

    def _rules_for(self, unit: Unit) -> list[Rule]:
        """Return the selected rules that can fire on a unit."""
        chunk = unit.chunk
        is_declared = any((*declared_for(unit, self.path, self.settings), self._borrowed_by(unit)))
        ends_dump = bool(chunk.dump and not chunk.dump.title)  # it has no header to trigger a rule
        names = triggered(self.path, unit.words, self.settings, is_declared or ends_dump)
        rules = [registry.load(name, self.settings.plugin_rules) for name in names]
        if unit.language.is_source:  # its literals are units of their own
            rules = [rule for rule in rules if rule.runs_last]
        return rules if self.settings.report_expected else self._exempt(unit, rules)

    def _exempt(self, unit: Unit, rules: list[Rule]) -> list[Rule]:
        """Leave out the rules that a test breaks on purpose, and count the test if any are."""
        chunk = unit.chunk
        place = unit.place.start if unit.embedded else None  # None counts a lit test only once
        if chunk.is_negative:
            reason, kept, place = skip_reasons.NEGATIVE_TEST, [], unit.place.start
        elif chunk.is_xfail:
            reason, kept = skip_reasons.XFAIL_TEST, [rule for rule in rules if rule.checks_xfail]
        elif chunk.is_never_run:
            reason = skip_reasons.NEVER_RUN
            kept = [rule for rule in rules if rule.group != "program"]
        else:
            return rules
        if len(kept) < len(rules):
            self.skips.append(Skip(reason, place))
        return kept

    def _run_on(self, document: Document, rules: Iterable[Rule]) -> None:
        """Run rules, and report each finding that is neither a repeat nor another's symptom."""
        causes = Causes(document)
        for rule in rules:
            with self._guarded(f"rule {rule.name}"):
                _ = document.previous  # tells each scope of a dump which pass changed it
                for finding in rule.check(document):
                    is_repeat = self.repeats.is_repeat(rule, finding, document)
                    if not is_repeat and not causes.explain(rule, finding):
                        self._report(rule, finding, document)

    def _report(self, rule: Rule, finding: Finding, document: Document) -> None:
        """Record a finding with its notes, unless it is suppressed or recorded already."""
        from dllint.check.context import with_context  # a clean file need not load it

        span = document.source.to_file(finding.location)
        key = (span, rule.name, finding.message)
        unit = document.source
        # No comment can stand inside a literal, so one on the literal covers all of it.
        places = [*span, *(unit.embedded.anchors if unit.embedded else ())]
        if key not in self.reported and not self.suppressions.silences(rule.name, places):
            notes = [*finding.notes, *pass_notes(finding, document, unit is self.first_dump)]
            located = _in_file(with_context(finding._replace(notes=notes), document), unit)
            self.reported[key] = Reported(rule, located)


def is_whole_module(unit: Unit) -> bool:
    """Return whether a unit is IR that a build could link, unlike a quotation or a dump."""
    return not (
        unit.embedded or unit.language.is_source or unit.chunk.dump or unit.chunk.is_negative
    )


def _in_file(finding: Finding, unit: Unit) -> Finding:
    """Return a finding with the file's offsets, and without a fix that cannot be applied."""
    is_wrong_on_purpose = unit.chunk.is_negative or unit.chunk.is_xfail
    is_printed = unit.chunk.dump or isinstance(unit.file, PrintedBitcode)
    fix = None if is_wrong_on_purpose or is_printed else finding.fix
    if fix:
        edits = [Edit(*edit) for edit in unit.edits_in_file([*fix.edits]) or ()]
        rewritten = [unit.to_file(span) for span in fix.rewritten]
        fix = fix._replace(edits=edits, rewritten=rewritten) if edits else None
    notes = [
        note if note.path else note._replace(location=unit.to_file(note.location))
        for note in finding.notes
    ]
    return finding._replace(
        location=unit.to_file(finding.location), notes=notes, fix=fix, scope=None
    )
