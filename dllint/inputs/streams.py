"""Takes the line prefixes off a log, and parts the jobs whose lines it mixes."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dllint.base.source import text_start

_MOST_PREFIXES = 50
# The number of a test in CTest, of a project in MSBuild, or of a step in BuildKit.
_JOB = rb"(?<![\d:.])\d+[:>]\s*\Z|\A#\d+ "
# With no dump header to learn it from: times and numbers, or lit's mark, before a module.
_BEFORE_MODULE = (
    rb"(?m)^((?:[\[#]?\d[\d:.TZ+-]*[\]>]? ){1,4}|# \| )"
    rb'(?:module\b|"builtin\.module"|; ModuleID|target datalayout)'
)


class Stream(NamedTuple):
    """One job's lines at their offsets in the log.

    What stood between two of them is spaces at the end of the first, so each starts its line.
    """

    data: bytes
    start: int = 0
    name: bytes = b""


def prefix_pattern(prefix: bytes) -> bytes:
    """Return a pattern for a log's prefix.

    Its numbers change, and an empty line may lose a space.
    """
    mark = prefix.rstrip()
    numbered = rb" *\d+".join(map(re.escape, re.split(rb" *\d+", mark)))
    return rb"%s(?:%s|[ \t]*(?![^\r\n]))" % (numbered, re.escape(prefix[len(mark) :]))


def prefixes_of_modules(data: bytes) -> list[bytes]:
    return re.findall(_BEFORE_MODULE, data[text_start(data) :])


def streams(data: bytes, prefixes: Iterable[bytes]) -> list[Stream]:
    """Return the lines of each job of a log, without their prefixes.

    Those with none are one job.
    """
    longest_first = sorted(set(prefixes), key=lambda prefix: (-len(prefix), prefix))
    patterns = [*dict.fromkeys(map(prefix_pattern, longest_first))][:_MOST_PREFIXES]
    if not patterns:
        return [Stream(data)]
    lines = list(_lines(data, patterns))
    jobs = [job for _, job, _, _ in lines if job]
    are_line_numbers = len(set(jobs)) == len(jobs)
    texts: dict[bytes, tuple[int, bytearray]] = {}
    for pattern, job, first, end in lines:
        name = b"%d %s" % (pattern, b"" if are_line_numbers else job)
        start, text = texts.setdefault(name, (first, bytearray()))
        if gap := first - start - len(text):
            text += b"\n".rjust(gap)
        text += data[first:end]
    return [Stream(bytes(text), start, name) for name, (start, text) in texts.items()]


def _lines(data: bytes, patterns: list[bytes]) -> Iterator[tuple[int, bytes, int, int]]:
    """Yield each line's pattern of prefix, its job, and where the rest of it starts and ends."""
    prefix = re.compile(b"|".join(b"(%s)" % pattern for pattern in [*patterns, b""]))
    for line in re.compile(rb"([^\r\n]*)(?:\r*\n|\r|(?<=.)\Z)").finditer(data, text_start(data)):
        if found := prefix.match(data, *line.span(1)):
            job = re.search(_JOB, found[0])
            yield found.lastindex or 0, job[0].strip() if job else b"", found.end(), line.end(1)
