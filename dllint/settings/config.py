"""The settings of a run, and what they say of each file."""

from __future__ import annotations

import os
from functools import cached_property

from dllint.base.errors import DllintError
from dllint.base.paths import path_in_repository, path_within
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
    from dllint.settings.plugins import DeclaredRule


class Settings:
    """Made by `load_settings`. Its attributes are not part of the public API."""

    def __init__(self) -> None:
        self.origin = ""  # the file that they were read from
        self.files: list[str] = []  # each that was read for them, and each baseline that is named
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
        self.programs: list[list[str]] = []  # the patterns of each one's members
        self._programs_of: dict[str, list[int]] = {}
        self.links_all = False  # the files of a run are one program, in place of those
        self.triple: str | None = None  # from the flags, which outrank `targets`
        self.expected_layout: str | None = None
        self.baseline_path: str | None = None
        self.allows_plugins = False  # only a flag or an argument can say so, never a file
        self.plugins: list[str] = []
        self.plugin_rules: dict[str, DeclaredRule] = {}
        # Each file is asked about several times in a row.
        self._last_within: tuple[str, str | None] = "", None

    @cached_property
    def baseline(self) -> Baseline | None:
        """Read on first use, since only a check needs it. Raises `DllintError`."""
        if self.baseline_path is None:
            return None
        from dllint.settings.baseline import Baseline

        return Baseline.read(self.baseline_path)

    @cached_property
    def own_triggers(self) -> list[bytes]:
        """Words that the rules' own triggers cannot foresee. Every rule runs where one occurs."""
        names = [
            name for each in self.dialects for name in (*each.spec_words, *each.triple_attributes)
        ]
        return [name.encode() for name in (*names, *(["dlti"] if self.entries else []))]

    @property
    def lacks_consent(self) -> bool:
        return bool(self.plugins) and not self.allows_plugins

    def require_consent(self, how: str = "give --allow-plugins") -> None:
        """A check that left the plugins out would pass what it did not check."""
        if self.lacks_consent:
            raise DllintError(
                f"{self.origin}: plugins: loading {', '.join(self.plugins)} would run the "
                f"project's own code; if you trust it, {how}"
            )

    def is_excluded(self, path: str) -> bool:
        return bool(self.exclude and self._exclude_patterns.matching(self.relative(path)))

    def declared_for(self, path: str) -> tuple[str | None, str | None]:
        """The triple and the layout string that are declared for a file."""
        triple, layout = self._target_table(path)
        return self.triple or triple, self.expected_layout or layout

    def definitions_for(self, path: str) -> Definitions:
        triple, layout = self._target_table(path)
        return (*self.definitions, (triple, layout)) if triple and layout else self.definitions

    def _target_table(self, path: str) -> tuple[str | None, str | None]:
        if self.targets and (matching := self._target_patterns.matching(self.relative(path))):
            return self.targets[matching[-1]][1:]
        return None, None

    def programs_of(self, path: str) -> list[int]:
        """The numbers of those that a file is a member of."""
        if self.links_all or not self.programs:
            return [0] * self.links_all
        if path not in self._programs_of:
            spellings = map(self.relative, (os.path.realpath(path), path))
            found = {each for name in spellings for each in self._program_patterns.matching(name)}
            self._programs_of[path] = sorted(found)
        return self._programs_of[path]

    def rules_for(self, path: str) -> set[str]:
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
        """Folders above the project must not match, or a checkout under build/ is all skipped."""
        return self._within(path) or os.path.basename(os.path.abspath(path))

    def in_own_tree(self, path: str) -> str:
        """As `relative`, but a file of another repository keeps its folders: some hold tests."""
        return self._within(path) or path_in_repository(path) or os.path.basename(path)

    def _within(self, path: str) -> str | None:
        """The path from the project or the working folder."""
        path = os.path.abspath(path)
        last, within = self._last_within
        if path != last:
            within = path_within(path, self.root) or path_within(path, os.curdir)
            self._last_within = path, within
        return within
