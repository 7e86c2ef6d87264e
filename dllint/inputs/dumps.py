"""The headers of a pass dump, as `--mlir-print-ir-after-all` and `-print-after-all` write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dllint.base.source import Span, decode
from dllint.base.wording import clip
from dllint.inputs.run_lines import text_before
from dllint.inputs.streams import prefix_pattern
from dllint.syntax import scanning
from dllint.syntax.word_search import DUMP, WordSearch

_MLIR, _MACHINE_CODE = b"// -----//", b"# ***"
_LEADERS = (_MLIR, b"// ***", b"; ***", b"***", _MACHINE_CODE)
_LONGEST_HEADER = 400
_FOLLOWING_BYTES, _FOLLOWING_LINES = 2**14, 20  # in which a prefix must come again
_UNINDENTED_IR = rb'(?m)^(?:module\b|"builtin\.module|\w+\.\w+ |define )'
_OPENS_FIRST_OP = rb'(?>(?:\s+|[#!].*)*)"?\w[\w.]*(?>[ "].*\S)(?<=\{)'
# As in mlir/lib/Pass/IRPrinting.cpp and llvm/lib/Passes/StandardInstrumentations.cpp.
_TITLE = rb"(?:\d+ )?(Before|After|At) (?:\d+-)?(.*?)(?: \('[^']*' operation| //-| \*\*\*|\Z)"
# `CSE (cse)`, since MLIR 23 `CSEPass: cse{options}`, and LLVM's `SROAPass on f`.
_FLAG = rb"(?:\w: (?=[a-z])|\w \((?=[\w.-]+\)))([\w.-]+)"
_AFTER_CLASS = rb" (?:on |Failed\b|\(\)).*|: *\Z"


class Dump(NamedTuple):
    """The header of one dump, and what it tells about the passes around it."""

    header: Span  # within the dump, whose first line it is. Empty for the tool's own output.
    title: bytes  # such as `After CSE (cse)`
    leader: bytes
    last_pass: str | None  # its flag, else its class. None if no pass is known to have run.
    next_pass: str | None = None  # if it is printed before one
    may_start_again: bool = False  # whether every pass so far runs once more from here on
    stream: bytes = b""  # the job that printed it, in a log of several

    @property
    def is_mlir(self) -> bool:
        return self.leader.startswith(b"//")

    @property
    def is_machine_code(self) -> bool:
        return self.leader == _MACHINE_CODE

    @property
    def is_after_pass(self) -> bool:
        return self.title.startswith(b"After")


def dumps_in(words: WordSearch) -> Iterator[tuple[int, Dump]]:
    """Yield the offset and the header of each dump."""
    headers = list(_headers(words))
    last_seen = {name: index for index, (_, name, _) in enumerate(headers)}
    all_recur_until = len(headers)
    for index, (start, name, dump) in enumerate(headers):
        yield start, dump._replace(may_start_again=index <= all_recur_until)
        all_recur_until = min(all_recur_until, last_seen[name])


def prefixes_of_dumps(words: WordSearch) -> tuple[set[bytes], int | None]:
    """Return what a log puts before its headers, and the offset of any that is cut into."""
    data, prefixes = words.data, set[bytes]()
    for at in words.find_all(DUMP):
        before = text_before(data, at)
        leader = max(filter(before.endswith, _LEADERS), key=len, default=b"")
        prefix = before.removesuffix(leader or before)
        if not prefix or prefix in prefixes or prefix.lstrip().startswith((b"//", b";")):
            continue
        rest, *following = data[at : at + _FOLLOWING_BYTES].splitlines()[:_FOLLOWING_LINES]
        if prefix.count(b'"') % 2 and b'"' in rest:  # in a string
            continue
        goes_on = [line for line in following if line and re.match(prefix_pattern(prefix), line)]
        if following and not goes_on:
            return set(), at
        prefixes.add(prefix)
    if any(map(bytes.isspace, prefixes)) and re.search(_UNINDENTED_IR, data):  # comments in it
        prefixes = {prefix for prefix in prefixes if not prefix.isspace()}
    return prefixes, None


def first_broken(words: WordSearch) -> int | None:
    """Return the offset of a header that does not end, or that interrupts the dump before it."""
    data, previous = words.data, None
    for at in words.find_all(DUMP):
        if (leader := text_before(data, at)) not in _LEADERS:
            continue
        if previous is not None and _is_left_open(data, previous, at):
            return at
        previous = scanning.line_end(data, at)
        if leader != _MLIR and data.find(b" ***", at, previous) < 0:
            return at
    return None


def _is_left_open(data: bytes, start: int, end: int) -> bool:
    if (last := data.rfind(b"\ndefine ", start, end)) < 0:
        first = re.compile(_OPENS_FIRST_OP).match(data, start, end)
        last = first.end() if first else -1
    return last >= 0 and data.find(b"\n}", last, end) < 0


def _headers(words: WordSearch) -> Iterator[tuple[int, str | None, Dump]]:
    """Yield the offset of each header, the pass that it names, and its record."""
    data, previous = words.data, None
    for at in words.find_all(DUMP):
        leader = text_before(data, at)
        rest = data[at + len(DUMP) : at + _LONGEST_HEADER]
        if leader in _LEADERS and (title := re.match(_TITLE, rest[: scanning.line_end(rest, 0)])):
            name = None if title[1] == b"At" else _pass_name(title[2])
            start = at - len(leader)
            header = Span(0, len(data[start : scanning.line_end(data, at)].rstrip()))
            passes = (previous, name) if title[1] == b"Before" else (name, None)
            yield start, name, Dump(header, b" ".join(title.groups()), leader, *passes)
            previous = name


def _pass_name(title: bytes) -> str:
    flag = re.search(_FLAG, title.partition(b" on ")[0])
    name = flag[1] if flag else re.sub(_AFTER_CLASS, b"", title)
    return clip(decode(name).removeprefix("(anonymous namespace)::"))
