"""Finds the `data-layout=` options in the RUN lines of a lit test."""

import re
from collections.abc import Iterator

from dllint.base.source import Span
from dllint.inputs import languages
from dllint.inputs.embedded import CopiedRun, Piece
from dllint.inputs.run_lines import RunLines
from dllint.inputs.sources.contents import Text, as_header
from dllint.syntax.word_search import WordSearch

# A value with a substitution or a variable in it does not match.
_OPTION = re.compile(rb"""(?<!\w)data-layout=(?:\\?["'])?([\w:-]+)(?=\\?["']|[\s},]|\Z)""")


def texts_in(words: WordSearch) -> Iterator[Text]:
    """Yield each option's value, as a layout string to check."""
    run = RunLines(words)
    checks_errors = run.checks_errors and words.has(b"error")
    may_fail = run.is_xfail or checks_errors or words.has(b"expected-error")
    failing = b"\n".join(run.failing_commands)
    for line in run.lines:
        for option in _OPTION.finditer(words.data, *line):
            span = Span(*option.span(1))
            header = as_header([CopiedRun(option[1], span, Piece(span.start, str))], None, span)
            yield Text(header, languages.LLVM_IR, is_negative=may_fail or option[0] in failing)
