"""What the RUN lines of a lit test do with its text."""

import re

from dllint.base.source import Span, line_start, text_start
from dllint.syntax import scanning
from dllint.syntax.word_search import WordSearch

DEFAULT_MARKER = b"// -----"
_SPLITS = rb"""split[-_]input[-_]file(?:=(?:"([^"]+)"|'([^']+)'|([^\s"']+)))?"""
# `not` before a tool that only inspects output says nothing of the input.
_INSPECTS = rb"(?:\S*/|%)?(?:[ef]?grep|file[Cc]heck|FileCheck|test|ls|diff|cmp|cat|\[)(?!\S)"
_FAILS = (
    rb"(?:^|[\s|&;({\"'`])(?:(?:\S*/|%%)?not\s|![\s(]|%%expect_crash\s)"  # lit's, and a shell's
    rb"(?![\s(]*%s)"
    rb"|\|\|[\s({]*(?:(?:\S*/)?true|:|echo|exit 0)(?![^\s;|&)}>\"'`])|\$\?"
    rb"|;\s*(?:true|:|exit 0)[\s;]*[)}\"']"  # the last command gives a subshell its status
    # xDSL prints the error, and leaves it to a CHECK line.
    rb"|xdsl[-_]opt\b[^|]*-(?:verify|parsing)[-_]diagnostics" % _INSPECTS
)
_TIDIES = rb"(?:rm|mkdir|rmdir|touch|cd|chmod|ln|cp|mv|which)\s"
# Such a command that may fail, on its own or in parentheses. It excuses no other on its line.
_EXCUSED_TIDYING = rb"(^|[;(])\s*(?:not\s+%s[^|&;()]*|%s[^|&;()]*\|\|\s*(?:true|:))" % (
    _TIDIES,
    _TIDIES,
)
# A command that cannot refuse the test's IR: it inspects text, tidies files, or was built from it.
_BYSTANDER = (
    rb"[\s(]*(?:(?:not|!|env|--crash|\w+=\S*)\s+)*"
    rb"(?:%s|%s|%%t\b)" % (_INSPECTS.replace(b"|cat", b""), _TIDIES)
)
# A path beside the test. Any other substitution may stand for the test or for a file made from it.
_OTHER_FILES = rb"%/?[Sp]\b|%not\b|%expect_crash\b"
_RUNS_CODE = (
    rb"(?<![\w.-])lli(?![\w])|(?:mlir|cpu|cuda|rocm|vulkan)[-_]runner|%mcr_\w+|iree-(?:run|check)-"
    rb"|(?<![\w./=-])(?:qemu-[\w-]+|wasmtime|valgrind|wine|mpirun|mpiexec)\s"
    # What the test built is itself a command, perhaps with a time limit or some variables.
    rb"|(?:^|[|;(]|&&)\s*(?:(?:not|env|timeout|time|nice|stdbuf|[-\d]\S*|\w+=\S*|%\{?emu\S*)\s+)*"
    rb"(?:%/?[tT]\b|\./)|%\{?run\b"
)
_LONGEST_INDENT = 200
_LONGEST_COMMAND = 2**16


class RunLines:
    """The commands of a lit test. A file that is no test has none."""

    def __init__(self, words: WordSearch) -> None:
        self._words = words
        self.lines: list[Span] = []  # the text after each RUN, DEFINE and XFAIL
        self.commands = self._directives(b"RUN:")
        self.is_xfail = False
        if self.commands:
            # A test that fails only on some systems passes on others, so its IR must be right.
            conditions = b",".join(self._directives(b"XFAIL:")).split(b",")
            self.is_xfail = b"*" in map(bytes.strip, conditions)
            self._substitute(self._directives(b"DEFINE:"))

    def _directives(self, keyword: bytes) -> list[bytes]:
        """Return the text of each directive. One that ends in a backslash goes on in the next."""
        data, found, is_continued = self._words.data, list[list[bytes]](), False
        starts = self._words.find_in_comments(keyword)
        for offset in starts or self._after_hashes(keyword):
            before = text_before(data, offset).removesuffix(b"RE")
            is_echo = data.startswith(b"RUN: at line ", offset)  # in lit's own log
            if before.strip() and not before.strip(b" \t/;#*") and not is_echo:
                self.lines.append(Span(offset + len(keyword), scanning.line_end(data, offset)))
                text = data[slice(*self.lines[-1])].strip()
                if not is_continued:
                    found.append([])
                found[-1].append(text.removesuffix(b"\\"))
                is_continued = text.endswith(b"\\")
        return [b" ".join(pieces) for pieces in found]

    def _after_hashes(self, keyword: bytes) -> list[int]:
        return self._words.find_all(keyword) if self._words.data.startswith(b"#") else []

    def _substitute(self, definitions: list[bytes]) -> None:
        """Expand the `DEFINE` names in the commands.

        A redefined name stands for all of its values.
        """
        values: dict[bytes, bytes] = {}
        for definition in definitions:
            name, _, value = (part.strip() for part in definition.partition(b"="))
            values[name] = (values.get(name, b"") + b" " + value)[:_LONGEST_COMMAND]

        def expand(command: bytes) -> bytes:
            pending, pieces, seen = re.split(rb"(%\{[\w:-]+\})", command)[::-1], [], set()
            while pending:
                piece = pending.pop()
                if piece in values and piece not in seen:
                    seen.add(piece)
                    pending += re.split(rb"(%\{[\w:-]+\})", values[piece])[::-1]
                else:
                    pieces.append(piece)
            return b"".join(pieces)

        self.commands = list(map(expand, self.commands)) if values else self.commands

    def _matching(self, pattern: bytes) -> list[bytes]:
        return [command for command in self.commands if re.search(pattern, command)]

    @property
    def split_marker(self) -> bytes | None:
        """The text at which `--split-input-file` cuts, if a command has that flag."""
        flag = re.search(_SPLITS, b"\n".join(self.commands))
        return flag and (flag[1] or flag[2] or flag[3] or DEFAULT_MARKER)

    @property
    def uses_split_file(self) -> bool:
        return bool(self._matching(rb"split[-_]file\b"))

    @property
    def failing_commands(self) -> list[bytes]:
        """The commands that read the test, or a part of it, and are expected to fail."""
        rest = (re.sub(_EXCUSED_TIDYING, rb"\1", command) for command in self._matching(_FAILS))
        return [
            command for command in rest if re.search(_FAILS, command) and self._reads_test(command)
        ]

    def _reads_test(self, command: bytes) -> bool:
        """Return whether a tool in some pipeline may be given the test's own text."""
        stages = re.split(rb"\|+|&&|;", command)
        tools = b" ".join(stage for stage in stages if not re.match(_BYSTANDER, stage))
        if re.fullmatch(rb"(?:[\s(){}:]|true|exit 0|echo[^`%]*)*", tools):
            # That is the status of the line before, unless this one runs what the test built.
            return b"$?" in command and not re.search(_RUNS_CODE, command)
        return self.uses_split_file or b"%" in re.sub(_OTHER_FILES, b"", tools)

    @property
    def checks_errors(self) -> bool:
        """Whether a CHECK line may be about what the tool complains of."""
        return bool(self._matching(rb"2>&1|\|&"))

    @property
    def runs_code(self) -> bool:
        return bool(self._matching(_RUNS_CODE))


def text_before(data: bytes, offset: int) -> bytes:
    """Return the text before an offset on the same line."""
    floor = max(offset - _LONGEST_INDENT, text_start(data))
    return data[line_start(data, offset, floor) : offset]
