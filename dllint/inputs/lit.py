"""Cuts a lit test as its own tools do, and tells which chunks are meant to fail."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from dllint.base.source import Span, decode, text_start
from dllint.inputs.dumps import Dump, dumps_in
from dllint.inputs.logs import Log
from dllint.inputs.run_lines import DEFAULT_MARKER, RunLines, text_before
from dllint.syntax import scanning
from dllint.syntax.word_search import WordSearch

_CHECKED_ERROR = re.compile(rb"(?://|;|#)\s*[A-Z][\w-]*(?<!-NOT):")


class Chunk(NamedTuple):
    """A stretch of a file that its tool reads on its own, and what a test does with it."""

    span: Span
    part: str = ""  # its file's name under `split-file`
    is_negative: bool = False  # expected to fail
    dump: Dump | None = None  # if it is what a compiler printed around one pass
    is_xfail: bool = False  # in a test that is known to be broken
    is_never_run: bool = False  # in a test that only transforms its code


def chunks(words: WordSearch) -> Iterator[Chunk]:
    """Yield the chunks of a file, which is one chunk if nothing cuts it."""
    data, run = words.data, RunLines(words)
    headers = dict(dumps_in(words))
    log = Log(data, {} if run.commands else headers)  # a test's headers were pasted with its cases
    cuts = sorted({*_markers(words, run), *headers, *log.messages, *log.outputs})
    errors = [at for at in words.find_in_comments(b"expected-error") if _is_directive(data, at)]
    if run.checks_errors:
        checked = words.find_all(b"error:")
        errors = sorted(
            errors + [at for at in checked if _CHECKED_ERROR.search(text_before(data, at))]
        )
    is_never_run = bool(run.commands) and not run.runs_code
    parts = _parts(words) if run.uses_split_file else []
    failing = _failing_parts(run, [name for name, _ in parts])
    for name, (first, last) in parts or [("", Span(text_start(data), len(data)))]:
        inside = cuts[bisect_left(cuts, first + 1) : bisect_left(cuts, last)]
        for start, end in pairwise([first, *inside, last]):
            if start in log.messages:
                continue
            has_error = bisect_left(errors, start) < bisect_left(errors, end)
            is_negative, dump = name in failing or has_error, log.dumps.get(start)
            yield Chunk(Span(start, end), name, is_negative, dump, run.is_xfail, is_never_run)


def _markers(words: WordSearch, run: RunLines) -> Iterator[int]:
    """Yield where `--split-input-file` would cut, as in mlir/lib/Support/ToolUtilities.cpp.

    With no RUN line only a bare marker counts, since a heading like `// ----- Device -----` must
    not cut.
    """
    data = words.data
    if not run.commands:
        for at in words.find_in_comments(DEFAULT_MARKER):
            rest = data[at + len(DEFAULT_MARKER) : at + 200]
            if not (text_before(data, at) + rest[: scanning.line_end(rest, 0)]).strip():
                yield at
    elif marker := run.split_marker:
        for at in words.find_all(marker):
            if b"split" not in text_before(data, at):  # not in the flag itself
                yield at


def _parts(words: WordSearch) -> list[tuple[str, Span]]:
    """Return the name and the text of each part, which `split-file` starts at `--- NAME`."""
    data, headers = words.data, []
    for at in words.find_all(b"--- "):
        leader = text_before(data, at)
        if leader == b"//" or len(leader) == 1:
            end = scanning.line_end(data, at)
            headers.append((at - len(leader), end, decode(data[at + len(b"--- ") : end].strip())))
    ends = [start for start, _, _ in headers[1:]] + [len(data)]
    return [(name, Span(start, end)) for (_, start, name), end in zip(headers, ends, strict=False)]


def _failing_parts(run: RunLines, names: list[str]) -> set[str]:
    """Return the parts that a command fails on. One that names no part may be about any."""
    stems: dict[str, list[str]] = {}
    for name in names:
        stems.setdefault(name.rpartition("/")[2].partition(".")[0], []).append(name)
    everything, failing = {"", *names}, set()
    for command in map(decode, run.failing_commands):
        paths = re.findall(r"[\w+-][\w.+-]*", re.sub(r"%\w+|\s-[\w=,-]+", " ", command))
        files = [path for path in paths if "." in path or f"/{path}" in command]
        named = [name for path in files for name in stems.get(path.partition(".")[0], ())]
        if not named:
            return everything
        failing.update([name for name in named if name.rpartition("/")[2] in files] or named)
    return failing


def _is_directive(data: bytes, offset: int) -> bool:
    """Return whether an `expected-error` is a directive, and no mention in a string or in prose."""
    before = text_before(data, offset)
    has_arguments = re.compile(rb"expected-error(-re)?\s*[@{]").match(data, offset)
    return before.rstrip().endswith(b"//") or (b"//" in before and bool(has_arguments))
