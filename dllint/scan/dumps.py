"""The headers of a pass dump, as `--mlir-print-ir-after-all` and `-print-after-all` write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dllint.base.source import Span, decode
from dllint.base.wording import clip
from dllint.scan import scanning
from dllint.scan.prefilter import WordSearch
from dllint.scan.run_lines import text_before

_MLIR, _MACHINE_CODE = b"// -----//", b"# ***"
_LEADERS = (_MLIR, b"// ***", b"; ***", b"***", _MACHINE_CODE)
_LONGEST_HEADER = 400
# As in mlir/lib/Pass/IRPrinting.cpp and llvm/lib/Passes/StandardInstrumentations.cpp.
_TITLE = rb"(?:\d+ )?(Before|After|At) (?:\d+-)?(.*?)(?: \('[^']*' operation| //-| \*\*\*|\Z)"
# `CSE (cse)`, since MLIR 23 `CSEPass: cse{options}`, and LLVM's `SROAPass on f`.
_FLAG = rb"(?:\w: (?=[a-z])|\w \((?=[\w.-]+\)))([\w.-]+)"
_AFTER_CLASS = rb" (?:on |Failed\b|\(\)).*|: *\Z"


class Dump(NamedTuple):
    header: Span  # within the dump, whose first line it is
    title: bytes  # such as `After CSE (cse)`
    last_pass: str | None  # its flag, else its class. None if no pass is known to have run.
    leader: bytes

    @property
    def is_mlir(self) -> bool:
        return self.leader.startswith(b"//")

    @property
    def is_machine_code(self) -> bool:
        return self.leader == _MACHINE_CODE


def dumps_in(words: WordSearch) -> Iterator[tuple[int, Dump]]:
    """Each with its start."""
    data, previous = words.data, None
    for at in words.find_in_comments(b" IR Dump "):
        leader = text_before(data, at)
        rest = data[at + len(b" IR Dump ") : at + _LONGEST_HEADER]
        if leader in _LEADERS and (title := re.match(_TITLE, rest[: scanning.line_end(rest, 0)])):
            name = None if title[1] == b"At" else _pass_name(title[2])
            start = at - len(leader)
            header = Span(0, scanning.line_end(data, at) - start)
            # What is printed before a pass is the work of the one that ran last.
            last_pass = previous if title[1] == b"Before" else name
            yield start, Dump(header, b" ".join(title.groups()), last_pass, leader)
            previous = name


def _pass_name(title: bytes) -> str:
    flag = re.search(_FLAG, title.partition(b" on ")[0])
    name = flag[1] if flag else re.sub(_AFTER_CLASS, b"", title)
    return clip(decode(name).removeprefix("(anonymous namespace)::"))
