"""The settings of a run, and what they say of each file."""

from __future__ import annotations

import os
from functools import cached_property

from dllint.base.errors import DllintError
from dllint.base.paths import archive_of, path_in_repository, path_within
from dllint.facts import releases
from dllint.settings import rule_names
from dllint.settings.patterns import PatternLists

TYPE_CHECKING = False  # importing `typing` would slow down runs that find no layout
if TYPE_CHECKING:
    from typing import Literal

    from dllint.facts.dialects import Dialect
    from dllint.facts.entries import DeclaredEntry
    from dllint.facts.llvm.targets import Definitions
    from dllint.settings.baseline import Baseline
    from dllint.settings.declared_rules import DeclaredRule


class Settings:
    """The settings of a run, as `load_settings` makes them. The attributes are not public API."""

    def __init__(self) -> None:
        self.origin = ""  # the file that they were read from
        self.files: list[str] = []  # the settings files, plugins and baselines of this run
        self.root = os.curdir  # path patterns are relative to it
        self.release = releases.DEFAULT
        self.rules = rule_names.expand([*rule_names.DEFAULT_GROUPS])
        self.severities: dict[str, Literal["error", "warning"]] = {}
        self.fail_on = "warning"
        self.report_expected = False
        self.sources = False  # whether a folder's source files are checked too
        self.dialects: tuple[Dialect, ...] = ()
        self.entries: dict[str, DeclaredEntry] = {}
        self.exclude: list[str] = []
        self.per_file_ignores: dict[str, list[str]] = {}
        self.targets: list[tuple[list[str], str | None, str | None]] = []  # paths, triple, layout
        self.definitions: Definitions = ()  # the triples' layouts that hold for every file
        self.programs: list[list[str]] = []  # the path patterns of each program's members
        self._programs_of: dict[str, list[int]] = {}
        self.links_all = False  # --link: all files are one program, whatever `programs` says
        self.cflags: list[str] = []  # for the C and C++ files of a link; never from a file
        self.triple: str | None = None  # from the flags, which outrank `targets`
        self.expected_layout: str | None = None
        self.baseline_path: str | None = None
        self.allows_plugins = False  # set only by a flag or an argument, never by a file
        self.plugins: list[str] = []
        self.plugin_rules: dict[str, DeclaredRule] = {}
        # The last answer of `_within`, since each file is asked about several times in a row.
        self._last_within: tuple[str, str | None] = "", None

    @cached_property
    def baseline(self) -> Baseline | None:
        """The baseline, read on first use since only a check needs it. May raise `DllintError`."""
        if self.baseline_path is None:
            return None
        from dllint.settings.baseline import Baseline

        return Baseline.read(self.baseline_path)

    @cached_property
    def own_triggers(self) -> list[bytes]:
        """The words that the project's own dialects and entries bring.

        No rule's triggers can foresee them, so every rule runs on a file that holds one.
        """
        names = [
            name
            for dialect in self.dialects
            for name in (*dialect.spec_words, *dialect.triple_attributes)
        ]
        return [name.encode() for name in (*names, *(["dlti"] if self.entries else []))]

    @property
    def lacks_consent(self) -> bool:
        """Whether the settings name plugins that the user has not allowed to run."""
        return bool(self.plugins) and not self.allows_plugins

    def require_consent(self, how: str = "give --allow-plugins") -> None:
        """Raise `DllintError` if plugins are named but not allowed. `how` says how to allow them.

        A check that quietly left the plugins out would pass what it did not check.
        """
        if self.lacks_consent:
            raise DllintError(
                f"{self.origin}: plugins: loading {', '.join(self.plugins)} would run the "
                f"project's own code; if you trust it, {how}"
            )

    def is_excluded(self, path: str) -> bool:
        """Return whether the `exclude` setting matches a file."""
        return bool(self.exclude and self._exclude_patterns.matching(self.relative(path)))

    def declared_for(self, path: str) -> tuple[str | None, str | None]:
        """Return the triple and the layout string that the flags or settings declare for a file."""
        triple, layout = self._target_table(path)
        return self.triple or triple, self.expected_layout or layout

    def definitions_for(self, path: str) -> Definitions:
        """Return the project's own pairs of a triple and its layout that hold for a file."""
        triple, layout = self._target_table(path)
        return (*self.definitions, (triple, layout)) if triple and layout else self.definitions

    def _target_table(self, path: str) -> tuple[str | None, str | None]:
        """Return the triple and the layout of the last `[[targets]]` table that matches a file."""
        if self.targets and (matching := self._target_patterns.matching(self.relative(path))):
            return self.targets[matching[-1]][1:]
        return None, None

    def programs_of(self, path: str) -> list[int]:
        """Return the numbers of the programs that a file is a member of."""
        if self.links_all or not self.programs:
            return [0] * self.links_all
        if path not in self._programs_of:
            file = archive_of(path) or path
            spellings = map(self.relative, (os.path.realpath(file), file))
            found = {
                number for name in spellings for number in self._program_patterns.matching(name)
            }
            self._programs_of[path] = sorted(found)
        return self._programs_of[path]

    def rules_for(self, path: str) -> set[str]:
        """Return the names of the rules to run on a file. Outside a program, no link rule runs."""
        rules = self.rules if self.programs_of(path) else self.rules - rule_names.linking()
        if not self.per_file_ignores:
            return rules
        ignores = [*self.per_file_ignores.values()]
        matching = self._ignore_patterns.matching(self.relative(path))
        ignored = [name for at in matching for name in ignores[at]]
        return rules - rule_names.expand(ignored, self.plugin_rules)

    @cached_property
    def _program_patterns(self) -> PatternLists:
        return PatternLists(self.programs)

    @cached_property
    def _exclude_patterns(self) -> PatternLists:
        return PatternLists([self.exclude])

    @cached_property
    def _target_patterns(self) -> PatternLists:
        return PatternLists([paths for paths, _, _ in self.targets])

    @cached_property
    def _ignore_patterns(self) -> PatternLists:
        return PatternLists([[pattern] for pattern in self.per_file_ignores])

    def relative(self, path: str) -> str:
        """Return the path that patterns are matched against.

        It leaves out the folders above the project. Otherwise `exclude = ["build"]` would skip the
        whole of a checkout that lies under build/.
        """
        return self._within(path) or os.path.basename(os.path.abspath(path))

    def in_own_tree(self, path: str) -> str:
        """Return a file's path from the project or, outside it, from the file's own repository.

        Unlike `relative`, this keeps the folders of an outside file, which tell whether it is a
        test.
        """
        return self._within(path) or path_in_repository(path) or os.path.basename(path)

    def _within(self, path: str) -> str | None:
        """Return the path from the project or the working folder, or None if it is in neither."""
        path = os.path.abspath(path)
        last, within = self._last_within
        if path != last:
            within = path_within(path, self.root) or path_within(path, os.curdir)
            self._last_within = path, within
        return within
