"""Where MLIR's statements start, and what each is. That is all that unknown ops need.

A statement is an op up to its first region, the brace that closes a region with what follows it,
a block's label, or an alias's definition.
"""

import re
from collections.abc import Iterator

from dllint.ir.mlir.parsers import CustomParser, GenericParser
from dllint.ir.mlir.table import FORMATS
from dllint.ir.names import FUNCTIONS, GLOBALS
from dllint.ir.templates import (
    CLOSE,
    LABEL,
    OPENERS,
    SLOT,
    Grammar,
    Signature,
    Template,
    UnreadableOp,
    group_pattern,
)
from dllint.syntax import scanning
from dllint.syntax.op_starts import DOTTED_NAME, QUOTED_NAME, SHORT_NAMES
from dllint.syntax.scanning import STRING, TRIVIA

_PARTS = {
    b"trivia": TRIVIA,
    b"string": STRING,
    b"name": rb"[\w$.#\x01-]",
    b"dotted": DOTTED_NAME,
    b"quoted": QUOTED_NAME,
    b"short": b"|".join(SHORT_NAMES),
    b"inside": group_pattern(b"/", 5),
}
# A dotted word is an attribute's name before `=`, and a file's in a pretty location.
_OP_NAME = (
    rb'(?:"%(quoted)s"(?=%(trivia)s\(%(trivia)s[%%)])'
    rb"|(?>%(dotted)s|(?:%(short)s)\b)(?!%(trivia)s=|\x01|[\w/.-]*:\d+:\d))" % _PARTS
)
_IS_OP_NAME = re.compile(_OP_NAME)
_DICTIONARY = re.compile(
    rb"\{%(trivia)s(?:\}|(?:[A-Za-z_][\w$.]*|%(string)s)%(trivia)s[=,}])" % _PARTS
)
_REGIONS = re.compile(rb"\(%s\{" % TRIVIA)
_LABEL_END = re.compile(rb"%s:" % TRIVIA)
_ALIAS_END = re.compile(rb"%s=" % TRIVIA)
# No statement ends with one of these.
_GOES_ON = (b"=", b",", b":", b"->", b"unwind", b"attributes", b"llvm.call_intrinsic")
_HAS_REGIONS = (*FUNCTIONS, *GLOBALS)


class MlirGrammar(Grammar):
    """The patterns that split MLIR into statements and tokens."""

    slots = re.compile(
        rb'(%%"?|@"?|\^|"(?:[\w$.]+"(?=%(trivia)s[(=]))?|\#loc(?=\d)'
        rb"|\((?<=constant\()(?=-?\d)|=(?<=value =) (?=-?\d))"
        rb'((?<=")(?<![\w$.]")[^"\\\n\r]*(?:\\.[^"\\\n\r]*)*(?=")|(?<!")[\w$.#-]*|)'
        rb'("(?::\d+:\d+)?|)' % _PARTS
    )
    lines = re.compile(
        rb'(?s:.).*(?:\n(?![ \t]*(?:%%[\w$.:%%, -]+= ["a-z]|\}|\^[\w$.-]+[:(]'
        rb"|[#!][\w$.-]+ =|%s)).*)*" % _OP_NAME
    )
    token = re.compile(
        rb"%(trivia)s([%%@^]%(string)s|[%%@^]%(name)s+|%(string)s"
        rb"|->|::|-?[\w$.\x01]+(?:[+-]\d+)?"
        rb"|(?:[#!][\w$.\x01-]+<|[<\[]|\((?!\s*\{)|\{(?=\s*[\w$.]+ ?[=,}]))(?:%(inside)s[>)\]}])?"
        rb"|[#!][\w$.\x01-]+|\S)" % _PARTS
    )
    comment_mark, successor = b"//", rb"\^"
    brackets_end = staticmethod(scanning.brackets_end)

    def starts(self, data: bytes, start: int, end: int) -> Iterator[int]:
        return (at for at, _, begins in self._scan(data, start, end) if begins)

    def own_length(self, name: str, tokens: list[bytes]) -> int:
        marks = [token[:1] for token in tokens]
        if marks[0] == b'"' and name in _HAS_REGIONS:  # to its properties
            return 2 + (marks[2:3] == [b"<"])
        if name in FUNCTIONS and b"(" in marks:  # to its parameters
            return marks.index(b"(") + 1
        if name == "gpu.launch_func" and b"blocks" in tokens:  # to its kernel
            return tokens.index(b"clusters" if b"clusters" in tokens else b"blocks")
        length = tokens.index(b"loc") if b"loc" in tokens else len(tokens)
        is_last_dropped = marks[length - 1] == b"{" and name != "memref.global"
        return length - (is_last_dropped and (b":" in tokens or tokens[length - 1] == b"{"))

    def _scan(self, data: bytes, position: int, end: int) -> Iterator[tuple[int, bytes, bool]]:
        """Yield each token with its offset, and whether a statement starts there.

        A region's brace is a token of its own.
        """
        pending: list[tuple[int, bytes]] = []  # they may be the results of the next op
        previous, in_label = b"{", False
        while match := self.token.match(data, position, end):
            token, at, position = match[1], match.start(1), match.end()
            mark = token[:1]
            if token[-1] in b"(<[{" and not _opens_region(data, at, previous):
                position = self.token_end(data, match, end)
                token = data[at:position]
            if _may_be_result(token, previous, pending):
                if mark == b"%" and previous != b",":
                    yield from ((*held, False) for held in pending)
                    pending = []
                pending.append((at, token))
                previous = token
                continue
            if pending and previous == b"=":
                has_results = mark == b'"' or mark.isalpha()
                yield from ((*held, has_results and held is pending[0]) for held in pending)
                begins = False
            else:
                yield from ((*held, False) for held in pending)
                begins = previous == b"{" or token == b"}"
                if mark == b"^":
                    in_label = previous not in _GOES_ON and self._is_label(data, position, end)
                    begins = in_label
                elif mark in b"!#":
                    begins |= previous not in _GOES_ON and bool(_ALIAS_END.match(data, position))
                elif previous not in _GOES_ON and _IS_OP_NAME.match(data, at, end):
                    begins = True
            yield at, token, begins
            previous, pending = token, []
            if in_label and token == b":":  # a block starts as a region does
                previous, in_label = b"{", False
        yield from ((*held, False) for held in pending)

    def _is_label(self, data: bytes, position: int, end: int) -> bool:
        opening = scanning.skip_trivia(data, position)
        if data.startswith(b"(", opening):
            position = self.group_end(data, opening, end)
        return bool(_LABEL_END.match(data, position, end))

    def classify(self, template: Template) -> None:
        scanned = list(self._scan(template.text, 0, len(template.text)))
        template.tokens = tokens = [token for _, token, _ in scanned]
        if not tokens:
            return
        template.opens, template.closes = tokens[-1] == b"{", tokens[0] == b"}"
        if tokens[0][:1] == b"%" and b"=" in tokens[:-1]:
            template.first = tokens.index(b"=") + 1
        word = tokens[template.first]
        if template.closes or word[:1] == b"^":
            template.name = CLOSE if template.closes else LABEL
        elif word[:1] == b'"' or word[:1].isalpha() or word[:1] == b"_":
            template.name = SHORT_NAMES.get(word) or word.strip(b'"').decode("latin-1")
        is_plain_function = template.name in _HAS_REGIONS and word[:1] != b'"'
        template.goes_on = template.opens and not (template.closes or is_plain_function)
        # A last brace may start a dictionary, whose entries are on the lines that follow.
        before_brace = tokens[-2] if template.opens and len(tokens) > 1 else None
        has_no_region = word[:1] == b'"' or (
            template.name in FORMATS and template.name not in _HAS_REGIONS
        )
        closed = tokens[: len(tokens) - template.opens - (before_brace == b"(")]
        template.is_whole = not (
            any(begins for _, _, begins in scanned[1:])
            or any(token.endswith(OPENERS) for token in closed)
            or (tokens[-1] in _GOES_ON and template.name != LABEL)
            or before_brace in (b"attributes", b")")
            or (has_no_region and before_brace not in (None, b"("))
        )

    def read(self, template: Template) -> Signature:
        signature, tokens, first = Signature(template.name), template.tokens, template.first
        if template.name == LABEL:
            CustomParser(self, tokens[1:], signature).follow("{ $parameters } :")
            return signature
        if template.goes_on or template.closes or not template.name:
            raise UnreadableOp
        signature.results = [int(slot) for slot in SLOT.findall(b"".join(tokens[:first]))]
        rest = tokens[first + 1 :]
        if template.opens:
            rest[-1] = b"{}"
        elif b"(" in rest:  # the generic form's regions
            rest = self.tokens_of(b" ".join(rest))
        parser: CustomParser | GenericParser
        if tokens[first][:1] == b'"':
            (parser := GenericParser(self, rest, signature)).read()
        elif template.name in FORMATS:
            (parser := CustomParser(self, rest, signature)).follow(FORMATS[template.name])
        else:
            (parser := CustomParser(self, rest, signature)).unknown()
        parser.follow("{ loc $group }")
        if parser.is_at_undotted_op(template.text) and not _is_place(parser):
            signature.own_tokens = 1 + parser.at
        elif not parser.location() or parser.peek():
            raise UnreadableOp
        parser.finish()
        return signature


def _is_place(parser: CustomParser | GenericParser) -> bool:
    """Return whether a pretty location such as `model:3:7` comes next."""
    return parser.tokens[parser.at + 1] == b":"


def _opens_region(data: bytes, at: int, previous: bytes) -> bool:
    if data.startswith(b"{", at):
        return previous != b"attributes" and not _DICTIONARY.match(data, at)
    return bool(_REGIONS.match(data, at))


def _may_be_result(token: bytes, previous: bytes, pending: list[tuple[int, bytes]]) -> bool:
    """Return whether it goes on with a list such as `%a, %b:2 =`."""
    if not pending or previous == b"=":
        return token[:1] == b"%" and previous != b"="
    if previous == b":":
        return token.isdigit()
    return token[:1] == b"%" or (previous != b"," and token in (b",", b":", b"="))
