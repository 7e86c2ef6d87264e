"""The Pydantic model of dllint.toml, from which docs/dllint.schema.json is generated."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field, ValidationError, model_validator

from dllint.base.errors import DllintError, did_you_mean
from dllint.base.wording import clip, quote
from dllint.facts import releases
from dllint.facts.dlti import PROPERTIES
from dllint.facts.entries import DeclaredEntry
from dllint.settings import rule_names
from dllint.settings.entry_table import EntryTable
from dllint.settings.table import StrictTable


def _one_of(noun: str, choices: list[str]) -> Any:
    """Return a string type that takes only these choices, and suggests the nearest on a mistake."""

    def check(word: str) -> str:
        if word not in choices:
            raise ValueError(f"unknown {noun} {clip(word)!r}{did_you_mean(word, choices)}")
        return word

    return Annotated[str, AfterValidator(check), Field(json_schema_extra={"enum": [*choices]})]


def _selector(word: str) -> str:
    """Check the name of a rule or group. A plugin's has a slash, and is checked after loading."""
    if "/" not in word and word not in (known := rule_names.selectors()):
        raise ValueError(f"unknown rule or group {clip(word)!r}{did_you_mean(word, known)}")
    return word


def _dotted(name: str) -> str:
    prefix, _, rest = name.partition(".")
    if not (prefix.isidentifier() and rest):
        raise ValueError(f'expected a name like "my_dialect.name", found {clip(name)!r}')
    return name


def _pattern(text: str) -> str:
    from pathspec import GitIgnoreSpec

    try:
        GitIgnoreSpec.from_lines([text])
    except (ValueError, re.error):
        raise ValueError(
            f"not a valid pattern in the syntax of .gitignore: {clip(text)!r}"
        ) from None
    return text


def _triple(text: str) -> str:
    from dllint.facts.llvm.triples import names_a_target

    if not names_a_target(text):
        raise ValueError(f"expected a triple that names an architecture, found {clip(text)!r}")
    return text


Pattern = Annotated[str, AfterValidator(_pattern)]
_SELECTORS: Any = {"anyOf": [{"enum": rule_names.selectors()}, {"pattern": "/"}]}
Selector = Annotated[str, AfterValidator(_selector), Field(json_schema_extra=_SELECTORS)]
Property = _one_of("DLTI property", list(PROPERTIES))
DottedName = Annotated[str, AfterValidator(_dotted)]
# An op's own attributes have no prefix.
AttributeName = Annotated[
    str, AfterValidator(lambda name: name if name.isidentifier() else _dotted(name))
]


class DialectTable(StrictTable):
    """An out-of-tree dialect."""

    scopes: list[DottedName] = Field([], description="Ops that open a layout scope.")
    specs: list[DottedName] = Field(
        [], description="Attributes with the entry syntax of #dlti.dl_spec."
    )
    keys: dict[Property, DottedName] = Field(  # type: ignore[valid-type]
        {}, description="The dialect's identifier for each DLTI property."
    )
    pointers: list[DottedName] = Field(
        [], description="Types with the entries and sizes of !llvm.ptr."
    )
    triple_attributes: list[AttributeName] = Field(
        [], description="Attributes in which a scope names its target triple."
    )


class TargetTable(StrictTable):
    """The target of the files that name none. With both keys, it defines the triple's layout."""

    paths: list[Pattern] | None = Field(
        None, description="The files, as .gitignore patterns. Without them, the table only defines."
    )
    triple: Annotated[str, AfterValidator(_triple)] | None = Field(
        None, description="The target of each top module or .ll file that names none."
    )
    layout: str | None = Field(None, description="The layout string that each must have exactly.")

    @model_validator(mode="after")
    def _declares_something(self) -> "TargetTable":
        if self.triple is None and self.layout is None:
            raise ValueError("expected a triple, a layout or both")
        if self.paths is None and None in (self.triple, self.layout):
            raise ValueError("expected paths, or else both a triple and a layout")
        return self


class ProgramTable(StrictTable):
    """Modules that are linked together. Checking one of them reads the others."""

    paths: list[Pattern] = Field(description="Its files, as .gitignore patterns.")


class SettingsTable(StrictTable):
    """Settings for dllint: dllint.toml, or [tool.dllint] in pyproject.toml."""

    model_config = ConfigDict(title="dllint")

    mlir_version: int = Field(
        releases.DEFAULT,
        ge=releases.OLDEST,
        le=releases.NEWEST,
        description="The MLIR release whose verdicts to give.",
    )
    select: list[Selector] = Field(
        list(rule_names.DEFAULT_GROUPS), description="The rules and groups to run."
    )
    extend_select: list[Selector] = Field([], description="Rules and groups to run besides.")
    ignore: list[Selector] = Field([], description="Rules and groups not to run.")
    exclude: list[Pattern] = Field([], description="Paths to skip, as .gitignore patterns.")
    sources: bool = Field(False, description="Whether folder searches take in source files too.")
    baseline: str | None = Field(
        None, description="A file of known findings to hide, relative to the settings."
    )
    per_file_ignores: dict[Pattern, list[Selector]] = Field(
        {}, description="Rules and groups not to run on the paths that match each pattern."
    )
    severity: dict[Selector, Literal["warning", "error"]] = Field(
        {}, description="The severity of a rule or group."
    )
    fail_on: Literal["warning", "error"] = Field(
        "warning", description="The least severity that makes the exit code 1."
    )
    dialects: dict[str, DialectTable] = Field({}, description="Out-of-tree dialects, by name.")
    targets: list[TargetTable] = Field([], description="Declared targets. The last match wins.")
    programs: list[ProgramTable] = Field([], description="Sets of files to check together.")
    entries: dict[str, EntryTable] = Field({}, description="What each string key may hold.")
    plugins: list[str] = Field(
        [],
        description="Python files of rules, relative to the settings. "
        "They load only under --allow-plugins.",
    )


_WANTED = {
    "bool_type": "true or false",
    "int_type": "an integer",
    "string_type": "a string",
    "list_type": "a list",
    "dict_type": "a table",
    "model_type": "a table",
    "greater_than_equal": f"a release from {releases.OLDEST} to {releases.NEWEST}",
    "less_than_equal": f"a release from {releases.OLDEST} to {releases.NEWEST}",
}


def validate(table: object, origin: str, prefix: tuple[str, ...]) -> SettingsTable:
    """Return the table as a model, or raise `DllintError` with a line for each fault."""
    try:
        return SettingsTable.model_validate(table)
    except ValidationError as error:
        lines = (
            f"{origin}: {'.'.join([*prefix, *_names(detail['loc'])])}: {_explain(detail)}"
            for detail in error.errors()
        )
        raise DllintError(*dict.fromkeys(lines)) from None


def declared_entries(
    stored: SettingsTable, origin: str, prefix: tuple[str, ...]
) -> dict[str, DeclaredEntry]:
    """Return what the `[entries]` tables declare, by key.

    Raise `DllintError` for a table that contradicts the DLTI property of its key.
    """
    properties = {known.key: known for known in PROPERTIES.values()}
    for dialect in stored.dialects.values():
        properties |= {key: PROPERTIES[name] for name, key in dialect.keys.items()}
    entries = {}
    for key, table in stored.entries.items():
        try:
            if not key:
                raise ValueError("a key cannot be empty")
            if key.startswith("dlti.") and key not in properties and table.required_in == "spec":
                raise ValueError(f"no spec may have this key{did_you_mean(key, [*properties])}")
            entries[key] = table.declaration(key, properties.get(key))
        except ValueError as error:
            place = ".".join([*prefix, *_names(("entries", key))])
            raise DllintError(f"{origin}: {place}: {error}") from None
    return entries


def _names(location: tuple[int | str, ...]) -> list[str]:
    """Return the parts of the dotted TOML key at which Pydantic found a fault."""
    names = [part for part in location if isinstance(part, str) and part != "[key]"]
    if names[:1] == ["entries"] and names[1:]:  # the rest are members of a union, not keys
        return ["entries", clip(quote(names[1])), *names[2:3]]
    return names


def _explain(detail: Any) -> str:
    """Return one of Pydantic's errors in the words of the settings' documentation."""
    if detail["type"] == "value_error":
        return str(detail["ctx"]["error"])
    if detail["type"] == "missing":
        return "this setting is required"
    if detail["type"] == "extra_forbidden":
        tables: dict[str, type[StrictTable]] = {
            "dialects": DialectTable,
            "targets": TargetTable,
            "programs": ProgramTable,
            "entries": EntryTable,
        }
        model = tables[detail["loc"][0]] if len(detail["loc"]) > 1 else SettingsTable
        if model is EntryTable and isinstance(detail["input"], dict):
            key = quote(".".join(detail["loc"][1:]))
            return f"unknown setting; a key with a dot needs quotes, as in [entries.{clip(key)}]"
        known = [field.alias or name for name, field in model.model_fields.items()]
        return f"unknown setting{did_you_mean(detail['loc'][-1], known)}"
    wanted = _WANTED.get(detail["type"]) or detail.get("ctx", {}).get("expected", "another value")
    if detail["loc"][:1] == ("entries",) and len(detail["loc"]) > 3:
        wanted = "a number, a string, true or false" if "one-of" in detail["loc"] else "a number"
    return f"expected {wanted}, found {clip(repr(detail['input']))}"
