"""Where the statements of LLVM IR start, and what each is.

A statement is an instruction, a label, a function's header, the brace that ends its body, or
anything else at the top level.
"""

import re
from collections.abc import Iterator

from dllint.ir.llvm.parser import LlvmParser
from dllint.ir.llvm.table import FLAGS, FORMATS, INTRINSICS, OPCODES, TERMINATORS
from dllint.ir.templates import (
    CLOSE,
    LABEL,
    OPENERS,
    OTHER,
    SLOT,
    Grammar,
    Signature,
    Template,
    UnreadableOp,
    group_pattern,
)
from dllint.syntax import llvm_scanning
from dllint.syntax.llvm_scanning import COMMENT, NAME, STRING, TRIVIA

TYPE_DEFINITION = "type"
_PARTS = {
    b"trivia": TRIVIA,
    b"string": STRING,
    b"name": NAME,
    b"inside": group_pattern(b";", 3),
}
_TAILS = (b"tail", b"musttail", b"notail")
_TOP_LEVEL = (b"define", b"declare", b"attributes", b"source_filename", b"module", b"uselistorder")
_KEYWORDS = {*OPCODES, *_TAILS, *_TOP_LEVEL, b"target", b"uselistorder_bb"}
_GOES_ON = {b"=", b",", b"atomicrmw", b"volatile", b"elementwise", *_TAILS}
_SUSPECTS = {*_KEYWORDS, *OPENERS, b"}", b"=", b":"}  # they may start a second statement
_DEFINES = re.compile(rb"%s[=:]" % TRIVIA)
# What tells a constant expression, or the type `target(...)`, from an instruction.
_EXPRESSION = re.compile(
    rb"%s(?:(?:inbounds|nusw|nuw|nsw|exact|inrange|[su]?[lg][te]|eq|ne)\b%s)*\(" % (TRIVIA, TRIVIA)
)
_INTRINSIC = re.compile(rb"@(%s)(?:\.p\d.*)?" % b"|".join(map(re.escape, INTRINSICS)))


class LlvmGrammar(Grammar):
    """The patterns that split LLVM IR into statements and tokens."""

    slots = re.compile(
        rb'(%"?|\$"?|@"?(?:llvm\.[\w.]*)?|"|!(?=\d)|\#(?=\d)|\n(?=[\w$.-]+:))'
        rb'((?<=")[^"\n\r]*(?=")|(?<!")[\w$.-]*|)("?)'
    )
    lines = re.compile(
        rb"(?s:.).*(?:\n(?![ \t]*(?:[%%@$!]%(name)s =|%(name)s:|\}|#dbg_"
        rb"|(?:store|br|call|ret|tail|invoke|switch|unreachable|resume|fence|musttail|notail"
        rb"|define|declare|attributes|source_filename|target)\s)).*)*" % _PARTS
    )
    token = re.compile(
        rb"%(trivia)s([%%@$!#]?(?:[\w$.\x01-]+(?:(?<=\de)\+\d+)?|%(string)s)"
        rb"|[(<\[]%(inside)s[)>\]]|\S)" % _PARTS
    )
    comment_mark, successor = b";", rb"\blabel\s+%"
    brackets_end = staticmethod(llvm_scanning.brackets_end)

    def starts(self, data: bytes, start: int, end: int) -> Iterator[int]:
        return (at for at, _, begins in self._scan(data, start, end) if begins)

    def _scan(self, data: bytes, position: int, end: int) -> Iterator[tuple[int, bytes, bool]]:
        """Yield each token with its offset, and whether a statement starts there.

        The brace of a function's body is a token of its own.
        """
        previous, begins = b"", True
        groups_to_body = None  # in a function's header
        while match := self.token.match(data, position, end):
            token, at, position = match[1], match.start(1), match.end()
            is_body = token == b"{" and groups_to_body == 0
            if token in OPENERS and not is_body:
                position = self.group_end(data, at, end)
                token = data[at:position]
            mark = token[:1]
            if begins or token == b"}" or token.startswith(b"#dbg_"):
                begins = True
            elif token in _KEYWORDS:
                begins = previous not in _GOES_ON and not _EXPRESSION.match(data, position, end)
            if following := not begins and previous != b"," and _DEFINES.match(data, position, end):
                begins = following[0].endswith(b":") or mark in b"%@$!"
            yield at, token, begins
            if begins:
                groups_to_body = -1 if token == b"define" else None
            elif groups_to_body is not None:
                groups_to_body = _groups_to_body(groups_to_body, previous, token)
            previous, begins = token, is_body or token in (b"}", b":")

    def own_length(self, name: str, tokens: list[bytes]) -> int:
        symbols = (at for at, token in enumerate(tokens[:-1]) if token[:1] == b"@")
        return next(symbols, -1) + 2 if tokens[0] == b"define" else len(tokens)

    def classify(self, template: Template) -> None:
        if b";" in template.text:  # no string is left to hold one
            template.text = re.sub(COMMENT, b"", template.text)
        template.text = template.text.rstrip()  # or `findall` searches each blank line's tail again
        template.tokens = tokens = self.token.findall(template.text)
        is_plain = _SUSPECTS.isdisjoint(tokens[3 if tokens[1:2] == [b"="] else 1 :])
        if not is_plain or b"#dbg_" in template.text or b"}" in tokens[:1] or b"define" in tokens:
            scanned = list(self._scan(template.text, 0, len(template.text)))
            template.tokens = tokens = [token for _, token, _ in scanned]
            is_plain = not any(begins for _, _, begins in scanned[1:])
        if not tokens:
            return
        template.opens, template.closes = tokens[-1] == b"{", tokens[0] == b"}"
        template.is_whole = is_plain and not (
            any(map(tokens[: len(tokens) - template.opens].__contains__, OPENERS))
            or tokens[-1] in _GOES_ON
            or template.opens != (tokens[0] == b"define")
        )
        if template.closes or tokens[1:2] == [b":"]:
            template.name = CLOSE if template.closes else LABEL
            return
        if tokens[0][:1] == b"@":
            is_global = b"global" in tokens or b"constant" in tokens
            template.name = "llvm.mlir.global" if is_global else "llvm.mlir.alias"
            return
        at = 2 * (tokens[1:2] == [b"="] and len(tokens) > 2)
        template.first = at = at + (tokens[at] in _TAILS and len(tokens) > at + 1)
        opcode = tokens[at]
        template.is_terminator = opcode in TERMINATORS
        if opcode in FORMATS:
            template.name = FORMATS[opcode][0]
        elif opcode in OPCODES or opcode == b"type":
            template.name = TYPE_DEFINITION if opcode == b"type" else f"llvm.{opcode.decode()}"
        elif opcode.startswith(b"#dbg_"):  # a debug record, which stands for the intrinsic
            template.name = INTRINSICS.get(b"llvm.dbg." + opcode[5:], (OTHER,))[0]
        if opcode == b"call" and b"@llvm." in template.text.replace(b'@"', b"@"):
            called = filter(
                None, (_INTRINSIC.fullmatch(token.replace(b'"', b"")) for token in tokens)
            )
            template.name = next((INTRINSICS[match[1]][0] for match in called), template.name)

    def read(self, template: Template) -> Signature:
        signature, tokens, first = Signature(template.name), template.tokens, template.first
        opcode, rest = tokens[first], tokens[first + 1 :]
        if template.name in ("llvm.mlir.global", "llvm.mlir.alias"):
            opcode = template.name.removeprefix("llvm.mlir.").encode()
            rest, signature.symbol = tokens[2:], tokens[0][1:]
        elif first > 1 and (result := SLOT.fullmatch(tokens[0], 1)):
            signature.results = [int(result[1])]
        parser = LlvmParser(self, [*rest[:-1], b"{}"] if template.opens else rest, signature)
        if template.name == TYPE_DEFINITION:
            signature.result_types = [b" ".join(rest)]
        elif opcode in FORMATS:
            parser.follow(f"{FLAGS} {FORMATS[opcode][1]} $attachments $end")
        if template.name.startswith("llvm.intr."):
            _move_immediates(signature)
        return signature


def _groups_to_body(left: int, previous: bytes, token: bytes) -> int:
    """Return how many more tokens of a function's header must pass before its body can start.

    It is -1 before the parameters. A `prefix` or a `prologue` is followed by a type and a constant,
    either of which may have braces.
    """
    if left < 0:
        return 0 if previous[:1] == b"@" else left
    if token in (b"prefix", b"prologue") or (token[:1] == b"!" and len(token) == 1):
        return 1 if token == b"!" else 2
    return max(left - 1, 0)


def _move_immediates(signature: Signature) -> None:
    """Turn an intrinsic's last arguments into the attributes that they are in MLIR."""
    names = next(names for name, names in INTRINSICS.values() if name == signature.name)
    signature.symbol = None
    for name in reversed(names):
        value = signature.operands.pop() if signature.operands else None
        if not isinstance(value, Signature) or "value" not in value.attributes:
            raise UnreadableOp
        signature.attributes[name] = value.attributes["value"]
        del signature.operand_types[-1], signature.arguments[-1]
