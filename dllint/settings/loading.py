"""Finds and reads the settings. Pydantic is imported only if there is a settings file."""

from __future__ import annotations

import os

from dllint.base.errors import DllintError, did_you_mean
from dllint.facts import releases
from dllint.settings import rule_names
from dllint.settings.config import Settings

TYPE_CHECKING = False  # importing `typing` would slow down runs that find no layout
if TYPE_CHECKING:
    from collections.abc import Iterable

    from dllint.settings.schema import SettingsTable, TargetTable


def load_settings(
    config: str | os.PathLike[str] | None = None,
    *,
    search_from: str | os.PathLike[str] = os.curdir,
    mlir_version: int | None = None,
    select: Iterable[str] | None = None,
    extend_select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    report_expected: bool = False,
    target: str | None = None,
    expect_layout: str | None = None,
    sources: bool = False,
    baseline: str | os.PathLike[str] | None = None,
    no_baseline: bool = False,
    allow_plugins: bool = False,
    link: bool = False,
    cflags: Iterable[str] = (),
) -> Settings:
    """Return the settings in `config`, else the nearest from `search_from` up, else the defaults.

    The other arguments act like the flags of the same names. Bad settings raise `DllintError`.
    """
    settings = Settings()
    settings.allows_plugins = allow_plugins
    if config is not None:
        _read(os.fspath(config), settings, is_required=True)
    else:
        _search(os.path.abspath(search_from), settings)
        if not settings.origin and os.path.isdir(search_from):  # a link may lead into a project
            _search(os.path.realpath(search_from), settings)
    if mlir_version is not None:
        if mlir_version not in releases.ALL:
            raise DllintError(f"dllint knows {releases.describe(releases.ALL)}, not {mlir_version}")
        settings.release = mlir_version
    added, ignored = _known([*(select or ()), *extend_select], settings), _known(ignore, settings)
    enabled = settings.rules if select is None else set()
    settings.rules = rule_names.adjust(enabled, added, ignored, settings.plugin_rules)
    settings.report_expected, settings.links_all = report_expected, link
    settings.sources |= sources
    settings.cflags = [*cflags]
    settings.files += [os.fspath(path) for path in (settings.baseline_path, baseline) if path]
    if no_baseline:
        settings.baseline_path = None
    elif baseline is not None:
        settings.baseline_path = os.path.abspath(baseline)
    settings.triple, settings.expected_layout = target, expect_layout
    if settings.targets or settings.definitions or target is not None or expect_layout is not None:
        _require_sound_targets(settings)
    return settings


def _require_sound_targets(settings: Settings) -> None:
    """Raise `DllintError` for an unknown triple or an invalid layout string.

    This runs after all else is loaded, since what makes a string valid depends on the release.
    """
    from dllint.settings.declared import require_layout, require_triple

    require_triple("--target", settings.triple, settings.definitions)
    require_layout("--expect-layout", settings.expected_layout, settings.release)
    for triple, text in [*(table[1:] for table in settings.targets), *settings.definitions]:
        require_layout(f"{settings.origin}: targets.layout", text, settings.release)
        if text is None:
            require_triple(f"{settings.origin}: targets.triple", triple, settings.definitions)


def _known(names: Iterable[str], settings: Settings, place: str = "") -> list[str]:
    """Return the names as a list, or raise `DllintError` if one is no rule and no group."""
    listed, known = list(names), rule_names.selectors(settings.plugin_rules)
    for name in listed:
        if name not in known and not ("/" in name and settings.lacks_consent):
            raise DllintError(f"{place}unknown rule or group {name!r}{did_you_mean(name, known)}")
    return listed


def _search(folder: str, settings: Settings) -> None:
    """Read the first settings file that is found in `folder` or above it."""
    while True:
        for name in ("dllint.toml", "pyproject.toml"):
            path = os.path.join(folder, name)
            if os.path.isfile(path) and _read(path, settings, is_required=False):
                return
        folder, name = os.path.split(folder)
        if not name:
            return


def _read(path: str, settings: Settings, *, is_required: bool) -> bool:
    """Read one file into `settings`. Return False for a pyproject.toml with no table for dllint."""
    prefix = ("tool", "dllint") if os.path.basename(path) == "pyproject.toml" else ()
    try:
        with open(path, "rb") as file:
            data = file.read()
        settings.files.append(path)
        if prefix and not is_required and b"tool.dllint" not in data and b"[tool]" not in data:
            return False
        import tomllib

        table = tomllib.loads(data.decode("utf-8-sig"))
    except OSError as error:
        raise DllintError(f"{path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise DllintError(f"{path}: not valid TOML: {error}") from None
    for name in prefix:
        if not isinstance(table, dict) or name not in table:
            if is_required:
                raise DllintError(f"{path}: there is no [tool.dllint] table")
            return False
        table = table[name]
    _apply(table, path, prefix, settings)
    return True


def _apply(table: object, path: str, prefix: tuple[str, ...], settings: Settings) -> None:
    """Validate the table that was read from `path`, and copy its values to `settings`."""
    from dllint.facts.dialects import Dialect
    from dllint.settings.schema import declared_entries, validate

    stored = validate(table, path, prefix)
    settings.origin, settings.root = path, os.path.dirname(os.path.abspath(path))
    settings.entries = declared_entries(stored, path, prefix)
    if stored.targets:
        _apply_targets(stored.targets, settings)
    settings.release, settings.fail_on = stored.mlir_version, stored.fail_on
    _apply_rules(stored, prefix, settings)
    settings.sources = stored.sources
    settings.programs = [
        [path[1:] if path.startswith("./") else path for path in program.paths]
        for program in stored.programs
    ]
    if stored.baseline is not None:
        settings.baseline_path = os.path.join(settings.root, stored.baseline)
    settings.exclude, settings.per_file_ignores = stored.exclude, stored.per_file_ignores
    settings.dialects = tuple(
        Dialect(
            name,
            tuple(dialect.scopes),
            tuple(dialect.specs),
            tuple(dialect.keys.items()),
            tuple(dialect.pointers),
            tuple(dialect.triple_attributes),
        )
        for name, dialect in stored.dialects.items()
    )


def _apply_rules(stored: SettingsTable, prefix: tuple[str, ...], settings: Settings) -> None:
    """Load the plugins if they are allowed, then select the rules and set their severities."""
    settings.plugins = stored.plugins
    paths = [os.path.join(settings.root, plugin) for plugin in stored.plugins]
    settings.files += paths
    if paths and settings.allows_plugins:
        from dllint.settings import plugins

        settings.plugin_rules = plugins.load(paths)
    for key, names in (
        ("select", stored.select),
        ("extend-select", stored.extend_select),
        ("ignore", stored.ignore),
        ("severity", [*stored.severity]),
        *(("per-file-ignores", ignored) for ignored in stored.per_file_ignores.values()),
    ):
        _known(names, settings, f"{settings.origin}: {'.'.join([*prefix, key])}: ")
    own, added = settings.plugin_rules, stored.select + stored.extend_select
    settings.rules = rule_names.adjust(set(), added, stored.ignore, own)
    for selector in rule_names.selectors(own):  # groups first, so that a rule's own name wins
        if selector in stored.severity:
            rules = rule_names.expand([selector], own)
            settings.severities |= dict.fromkeys(rules, stored.severity[selector])


def _apply_targets(tables: list[TargetTable], settings: Settings) -> None:
    """Copy the `[[targets]]` tables to `settings`.

    A table with a triple and a layout defines that triple everywhere. But if it has paths and the
    triple is built in, it replaces the built-in layout only in its own files.
    """
    from dllint.settings.declared import not_built_in

    local: list[tuple[str, str]] = []
    everywhere: list[tuple[str, str]] = []
    for table in tables:
        if table.paths is not None:
            settings.targets.append((table.paths, table.triple, table.layout))
        if table.triple and table.layout is not None:
            (everywhere if table.paths is None else local).append((table.triple, table.layout))
    settings.definitions = (*not_built_in(local), *everywhere)
