"""The functions of the Python API."""

import os
import re
from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace

from dllint.base.cache import Cache
from dllint.base.errors import DllintError
from dllint.base.source import decode, encode
from dllint.base.wording import clip
from dllint.check import runner
from dllint.check.diagnostics import Diagnostic
from dllint.check.results import check_data, unread_result
from dllint.check.tally import Tally
from dllint.check.texts import check_member
from dllint.inputs import files
from dllint.inputs.discovery import discover, names_a_file
from dllint.queries import answers, asking, conversion, overview
from dllint.queries.diff.changes import LayoutChange
from dllint.queries.diff.sides import Side, changes_between
from dllint.queries.lookup import select_scope
from dllint.queries.opening import open_documents, open_string, open_triple
from dllint.settings.config import Settings

Text = object  # a str, bytes, or a module or a type of MLIR, xDSL or llvmlite
_UNNAMED = "<text>"
_CONSENT = "pass allow_plugins=True to load_settings"
TARGET_PREFIXES = ("triple:", "string:")


@dataclass(frozen=True, slots=True)
class Skipped:
    """How often one kind of input was passed over."""

    reason: str  # a stable name, such as "negative-test"
    count: int
    message: str  # such as "2 negative tests"
    help: str


class Diagnostics(list[Diagnostic]):
    """The list that `check_text` returns. `skipped` tells what the check passed over."""

    skipped: tuple[Skipped, ...] = ()


@dataclass(frozen=True, slots=True)
class Report:
    """What `check_paths` found."""

    files: int
    diagnostics: tuple[Diagnostic, ...]
    failures: tuple[str, ...]  # a line for each file that could not be checked in full
    passed_over: int = field(default=0, repr=False)  # files of bytecode or bitcode in folders
    skipped: tuple[Skipped, ...] = ()
    linked: str | None = None  # the line that says what linking compared, if the run linked


def check_text(
    text: Text, path: str = _UNNAMED, *, settings: Settings | None = None
) -> Diagnostics:
    """Return the findings in some text. The suffix of `path` gives its language.

    Raises `DllintError` if it cannot be checked in full.
    """
    settings = settings or Settings()
    settings.require_consent(_CONSENT)
    with Cache():
        results = check_member(_as_bytes(text), path, settings)
    if failures := [failure for result in results for failure in result.named_failures(path)]:
        raise DllintError(*failures)
    diagnostics, tally = Diagnostics(), Tally()
    for result in results:
        diagnostics += result.diagnostics
        tally.add(result)
    diagnostics.skipped = _skipped(tally)
    return diagnostics


def check_paths(
    paths: Iterable[str | os.PathLike[str]], *, settings: Settings | None = None, link: bool = False
) -> Report:
    """Return the findings in some files and folders. An unreadable file is listed, not raised.

    With `link`, they are the modules of one program.
    """
    settings = copy(settings) or Settings()
    settings.links_all |= link
    settings.require_consent(_CONSENT)
    _ = settings.baseline  # a damaged one is raised, and not listed for each file
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    named, job = [os.fspath(path) for path in listed], runner.Job(settings)
    found, passed_over = discover(named, settings, force_exclude=False)
    job.explicit = set(named)
    checked, diagnostics, failures = 0, [], []
    tally = Tally()
    tally.add(unread_result("", *passed_over))
    for result in runner.run_all(job, found, may_share=False):
        checked += result.was_read
        diagnostics += result.diagnostics
        failures += result.named_failures()
        tally.add(result)
    skipped, linked = _skipped(tally), tally.link_line()
    return Report(checked, tuple(diagnostics), tuple(failures), len(passed_over), skipped, linked)


def _skipped(tally: Tally) -> tuple[Skipped, ...]:
    return tuple(
        Skipped(reason.name, number, reason.counted(number), reason.help)
        for reason, number in tally.skipped
    )


def query(
    text: Text | None = None,
    questions: Iterable[Text] | Text = (),
    path: str = _UNNAMED,
    *,
    at: int | str | None = None,
    triple: str | None = None,
    string: str | None = None,
    settings: Settings | None = None,
) -> answers.Answers:
    """Return the layouts of types and the values of properties in one scope.

    `at` is a line or an `@symbol`. With no text, the answers are those of a `triple` or of a layout
    `string`. Raises `DllintError` if the scope is not found, is ambiguous or does not combine.
    """
    settings = settings or Settings()
    if not _is_one_given(text, triple, string) or (text is None and at is not None):
        raise DllintError("ask one of a triple, a string and a file; only a file has scopes")
    with Cache():
        if triple is not None:
            scope = open_triple(triple, settings)
        elif string is not None:
            scope = open_string(string, settings)
        else:
            scope = select_scope(open_documents(_as_bytes(text), path, settings), at)
        return asking.answer(scope, _as_questions(questions))


def show(
    text: Text,
    path: str = _UNNAMED,
    *,
    structs: bool = False,
    settings: Settings | None = None,
) -> list[overview.ScopeInfo]:
    """Return the outermost scopes of some text, each with its children and any `structs`."""
    with Cache():
        documents = open_documents(_as_bytes(text), path, settings or Settings())
        return overview.describe(documents, with_structs=structs)


def diff(
    old: Text,
    new: Text | None = None,
    *,
    at: Iterable[int | str] = (),
    old_path: str = _UNNAMED,
    new_path: str = _UNNAMED,
    settings: Settings | None = None,
) -> list[LayoutChange]:
    """Return the settings and the structs that differ. A side is a text, `triple:T` or `string:S`.

    One text alone is a pass dump or, with two places in `at`, has two scopes. Raises `DllintError`.
    """
    settings = settings or Settings()
    with Cache():
        before = _open_side(old, old_path, settings)
        after = None if new is None else _open_side(new, new_path, settings)
        return changes_between(before, after, [at] if isinstance(at, int | str) else list(at))


def _open_side(side: Text, path: str, settings: Settings) -> Side:
    if isinstance(side, str) and side.startswith(TARGET_PREFIXES):
        kind, _, text = side.partition(":")
        return (open_triple if kind == "triple" else open_string)(text, settings)
    # Each would be read as an empty module.
    if isinstance(side, str) and (re.fullmatch(r"[\w./\\:~-]+", side) or names_a_file(side)):
        raise DllintError(f"{clip(side)} is no IR; give a file's text, triple:T or string:S")
    return open_documents(_as_bytes(side), path, settings)


def convert(
    to: conversion.Notation,
    *,
    string: str | None = None,
    triple: str | None = None,
    text: Text | None = None,
    path: str = _UNNAMED,
    at: int | str | None = None,
    settings: Settings | None = None,
) -> conversion.Conversion:
    """Convert a layout `string`, the layout of a `triple`, or that of a module in `text`.

    Raises `DllintError`.
    """
    settings = settings or Settings()
    if not _is_one_given(text, triple, string) or to not in ("spec", "string"):
        raise DllintError('convert one of a string, a triple and a file, to "spec" or "string"')
    with Cache():
        if string is not None:
            converted = conversion.from_string(string, to, settings.release)
        elif triple is not None:
            converted = conversion.from_triple(triple, settings.definitions, to, settings.release)
        else:
            scope = select_scope(open_documents(_as_bytes(text), path, settings), at)
            converted = conversion.from_scope(scope, to, settings.release)
        return replace(converted, text=_accepted(converted.text, to, settings))


def _accepted(layout: str, notation: conversion.Notation, settings: Settings) -> str:
    """Return a layout as the chosen release spells it, or raise the errors that it would give."""
    from dllint.check.draft import Draft
    from dllint.check.fix import settle

    own = Settings()
    own.release, own.dialects = settings.release, settings.dialects
    before = "module attributes {" + (
        "dlti.dl_spec = " if notation == "spec" else 'llvm.data_layout = "'
    )
    after = ("" if notation == "spec" else '"') + "} {}"
    draft = Draft(encode(before + layout + after))
    settle(draft, "layout.mlir", own, unsafe=False)
    found = check_data(draft.data, "layout.mlir", own).diagnostics
    if errors := [diagnostic.message for diagnostic in found if diagnostic.severity == "error"]:
        raise DllintError(
            *(f"MLIR {own.release} would not take the result: {error}" for error in errors)
        )
    return decode(draft.data).removeprefix(before).removesuffix(after)


def _is_one_given(*sources: object) -> bool:
    return sum(source is not None for source in sources) == 1  # MLIR's modules refuse `== None`


def _as_bytes(text: Text) -> bytes:
    """Return the IR that a caller passed, as text in bytes."""
    if isinstance(text, str) and names_a_file(text):
        raise TypeError(f"expected text, but got the path {clip(text)!r}; give the file's text")
    text = bytes(text) if isinstance(text, bytearray) else text
    try:
        data = text if isinstance(text, bytes) else encode(_printed(text))
    except UnicodeEncodeError as error:
        raise DllintError(f"character {error.start + 1} is a lone surrogate") from None
    return files.as_text(data)


def _as_questions(questions: Iterable[Text] | Text) -> list[str]:
    if isinstance(questions, Iterable) and not _prints_itself(questions):
        return [*map(_printed, questions)]
    return [_printed(questions)]


def _printed(text: Text) -> str:
    """Return what `str()` prints for IR.

    A path or an open file is refused, lest it pass in silence.
    """
    if isinstance(text, os.PathLike) or not _prints_itself(text):
        raise TypeError(f"expected text, or IR that str() prints, but got a {type(text).__name__}")
    return str(text)


def _prints_itself(thing: object) -> bool:
    """Return whether `str()` gives a thing's IR. llvmlite's module has only a `__repr__`."""
    names = (f"{base.__module__}.{base.__name__}" for base in type(thing).__mro__)
    return type(thing).__str__ is not object.__str__ or "llvmlite.ir.module.Module" in names
