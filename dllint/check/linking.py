"""Checks files against the other members of their programs."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator

from dllint.base.cache import Cache
from dllint.base.errors import DllintError, describe_bug
from dllint.base.paths import archive_of
from dllint.base.skipping import LinkAccount
from dllint.base.wording import clip
from dllint.check import registry
from dllint.check.engine import Linked, Reported
from dllint.check.members import Members
from dllint.check.results import FileResult, check_data, unread_result
from dllint.inputs.files import is_blank
from dllint.inputs.members import how_to_link, members_matching
from dllint.inputs.skip_reasons import NO_MODULE
from dllint.memory.link.program import Program
from dllint.memory.link.symbols import clashes, needed_files
from dllint.settings import rule_names
from dllint.settings.config import Settings

_MOST_CLASHES = 5


class Linker:
    """Groups the results of a run into programs, and adds what the link rules find."""

    def __init__(
        self,
        settings: Settings,
        read: Callable[[str], bytes],
        summarise: Callable[[list[str]], Iterable[FileResult]],
        explicit: Collection[str] = (),
    ) -> None:
        """`explicit` are the files that the user named, and that no folder's search found."""
        self._explicit = explicit
        self.settings, self._read, self._summarise = settings, read, summarise
        self._named: dict[str, FileResult] = {}
        self._members = Members(settings, read)
        self._found: dict[str, list[Reported]] = {}
        self._closing = unread_result(settings.origin)  # it has what belongs to no one file

    def link(self, results: Iterable[FileResult]) -> Iterator[FileResult]:
        """Yield every result, with the members of programs last, since they wait for each other.

        A member that was not named gets only the findings that it shares with one that was.
        """
        named, members = self._named, self._members.results
        for result in results:
            if self.settings.programs_of(result.path):
                named[result.path] = result
            else:
                yield result
        programs = [[*named]] if self.settings.links_all else [*self._declared_programs()]
        others = [*{path: None for paths in programs for path in paths if path not in named}]
        members |= named | dict(zip(others, self._summarise(others), strict=True))
        if self.settings.links_all:
            self._members.compile([path for path in named if path in self._explicit])
        incomplete, linked = set[str](), set[str]()
        partners: dict[str, list[str]] = {}
        account = self._closing.link = LinkAccount()
        for paths in filter(None, programs):
            in_archives = {path for path in paths if archive_of(path)}
            needed = needed_files({path: members[path].modules for path in paths}, in_archives)
            taken = [path for path in paths if path in needed or members[path].failures]
            with Cache():
                account.add(self._link_program(taken))
            linked.update(taken)
            for path in taken:
                partners[path] = [*partners[path], *taken] if path in partners else taken
            if any(members[path].failures for path in taken):
                incomplete.update(taken)
        for path, result in members.items():
            if path in linked or not archive_of(path):
                whole = self._with(self._found[path], result) if path in self._found else result
                whole.is_partial |= path in incomplete  # so that its baseline's entries stay
                whole.partners = partners.get(path, ())
                yield whole
        self._closing.skips = account.skips
        yield self._closing

    def _link_program(self, paths: list[str]) -> LinkAccount:
        """Keep the findings between some files, and return the account of what was compared."""
        members = self._members
        members.lend_layout(paths)
        modules = [module for path in paths for module in members.results[path].modules]
        program = Program(modules, self._named, members.open)
        for member in map(members.results.__getitem__, paths):
            if not (member.modules or member.failures):
                self._leave_out(member, program.account)
        repeated = clashes(program.modules)
        for symbol, first, second in repeated[:_MOST_CLASHES]:
            members.results[second.site.path or ""].failures.append(
                f"it defines {clip(f'@{symbol}')}, and so does {first.site.path}; these are two "
                "programs, so link the files of one at a time"
            )
        for reported in () if repeated else self._findings(program, members.results[paths[0]]):
            if not _files_of(reported).isdisjoint(self._named):
                finding = members.in_sources(reported.finding)
                self._found.setdefault(finding.path or "", []).append(
                    reported._replace(finding=finding)
                )
        for skip in program.account.skips:
            skip.offset = members.offset_in_source(skip.path, skip.offset)
        return program.account

    def _leave_out(self, member: FileResult, account: LinkAccount) -> None:
        """Fail a member that has no module, unless it is no IR and was only found in a folder."""
        if advice := how_to_link(member.path):
            problem = f"dllint cannot link its language; {advice}"
        elif is_blank(self._read(member.path)):
            member.failures.append("it is empty, so it cannot be linked; did its compiler fail?")
            return
        else:
            problem = (
                "it has no whole module with a function, a global or a layout; name the final "
                "MLIR or LLVM IR, and not a dump, a log or a negative test"
            )
        if self.settings.links_all and member.path in self._explicit:
            member.failures.append(f"it takes no part in the link: {problem}")
        else:
            account.skip(NO_MODULE, member.path)

    def _declared_programs(self) -> Iterator[list[str]]:
        """Yield the members of each of the settings' programs that has a named file."""
        settings, named = self.settings, dict[int, list[str]]()
        for path in self._named:
            for number in settings.programs_of(path):
                named.setdefault(number, []).append(path)
        spellings = {os.path.realpath(path): path for path in self._named}
        for number, patterns in enumerate(settings.programs):
            members = named.get(number, [])
            spell = os.path.abspath if members and os.path.isabs(members[0]) else os.path.relpath
            for pattern in (pattern for pattern in patterns if not pattern.startswith("!")):
                matching = members_matching(pattern, settings, named.get(number, ()))
                if (first := next(matching, None)) is None:
                    self._complain(f"{pattern} in programs matches no file", members)
                elif members:
                    listed = (
                        match
                        for match in (first, *matching)
                        if number in settings.programs_of(match)
                    )
                    members = members + [
                        spellings.setdefault(os.path.realpath(member), spell(member))
                        for member in listed
                    ]
            yield [*dict.fromkeys(members)]

    def _complain(self, problem: str, members: list[str]) -> None:
        """Report a problem with a program. It fails the run only if a named file went unchecked."""
        if members:
            where = f"not checked against its whole program: {self.settings.origin}"
            self._named[members[0]].failures.append(f"{where}: {problem}; build it, or mend it")
        else:
            self._closing.warnings.append(f"not checked: {problem}")

    def _findings(self, program: Program, first: FileResult) -> Iterator[Reported]:
        """Run the selected rules on a program. A rule's own failure is charged to `first`."""
        for name in sorted(self.settings.rules & rule_names.expand(["program", rule_names.LINK])):
            rule = registry.load(name)
            try:
                yield from [Reported(rule, finding) for finding in rule.check_program(program)]
            except Exception as error:  # a bug in one rule must not hide the others' findings
                first.failures.append(f"internal error in rule {name}: {describe_bug(error)}")

    def _with(self, found: list[Reported], alone: FileResult) -> FileResult:
        """Return a member's result with the program's findings added.

        The file is checked again, so that suppressions, the baseline and notes treat all findings
        alike.
        """
        try:
            texts = {path: self._read(path) for path in set().union(*map(_files_of, found))}
            linked = Linked(found, texts, alone.is_partial, self._members.borrowed.get(alone.path))
            result = check_data(texts[alone.path], alone.path, self.settings, linked)
        except DllintError as error:  # a build has removed one meanwhile
            alone.failures.append(f"cannot read a member of its program again: {error}")
            return alone
        result.failures = [*dict.fromkeys(alone.failures + result.failures)]
        result.fixes, result.skips = alone.fixes, alone.skips
        return result


def _files_of(reported: Reported) -> set[str]:
    finding = reported.finding
    return {*filter(None, [finding.path, *(note.path for note in finding.notes)])}
