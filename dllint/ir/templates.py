"""Statements with their names taken out. Real code has few distinct ones, so each is read once.

A template is the text of a statement in which each name, string and constant's literal is a
numbered slot. A statement is then a template and the texts for its slots.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count
from operator import methodcaller

from dllint.base.limits import LimitError
from dllint.base.literals import string_text
from dllint.base.source import Span, encode

SLOT_MARK = b"\x01"
SLOT = re.compile(rb"\x01(\d+)")
_PARENTHESIS = re.compile(rb'"(?:[^"\\\n]|\\.)*"|\bloc\(|[()]')
_BARE_NAME = re.compile(rb"[\w$.-]+")
# Statements that are no ops.
LABEL, CLOSE, OTHER = "label", "}", ""
RESULT = "result"
Names = tuple[bytes, ...]  # the text of each of a statement's slots
OPENERS = (b"(", b"<", b"[", b"{")
_IS_OPEN = methodcaller("endswith", OPENERS)


class UnreadableOp(Exception):
    """An op does not follow its grammar."""


class Signature:
    """What a template says of its op. Types and attributes are texts, which may have slots."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.results: list[int] = []  # slots
        self.operands: list[Operand] = []  # a function's are its parameters
        self.symbol: bytes | None = None  # what it defines, calls or takes the address of
        self.attributes: dict[str, bytes] = {}  # by their names in the generic form
        self.arguments: list[dict[str, bytes]] = []  # each argument's attributes
        self.returned: dict[str, bytes] = {}  # the attributes of its first result
        self.named_count: int | None = None  # the arguments before `...`, if it is variadic
        self.own_tokens: int | None = None  # set if an op with no dot in its name follows it
        self.operand_types: list[bytes] = []  # empty, or missing, where the form leaves one out
        self.result_types: list[bytes] = []
        self.indices: list[int | None] = []  # of a GEP; None takes the next operand
        self.has_body = False  # or a value, in the statement itself
        self.is_inline = False  # for a constant that LLVM IR writes in place of an operand

    @cached_property
    def form_slots(self) -> list[int]:
        """The slots that say more than a value's name, such as a symbol or the name of a struct."""
        stated = (self.attributes, self.returned, *self.arguments)
        texts = [text for named in stated for text in (*map(encode, named), *named.values())]
        texts += [self.symbol or b"", *self.operand_types, *self.result_types]
        inline = (operand for operand in self.operands if isinstance(operand, Signature))
        own = [*map(int, SLOT.findall(b" ".join(texts)))]
        return own + [slot for constant in inline for slot in constant.form_slots]


# A slot, a constant that LLVM IR writes in place, or None for any other value.
Operand = int | Signature | None


class Template:
    """A statement's text with a numbered slot for each name, and what that text tells."""

    def __init__(self, text: bytes, grammar: "Grammar") -> None:
        self.text, self.grammar = text, grammar
        self.name = OTHER  # the op's, as MLIR has it
        self.opens = self.closes = False  # a region
        self.goes_on = False  # after its regions, which `Listing.whole` then leaves out
        self.is_terminator = False  # known only for LLVM IR
        self.is_whole = True  # false if it is cut short, or holds a second statement
        self.tokens: list[bytes] = []  # a bracketed group is one
        self.first = 0  # the token that names the op

    @cached_property
    def signature(self) -> Signature | None:
        """What the template says of its op, or None if that cannot be read to its end."""
        try:
            return self.grammar.read(self)
        except (UnreadableOp, LimitError):
            return None

    @cached_property
    def successors(self) -> list[int]:
        """The slots of the blocks that it may go to."""
        return self.slots_after(self.grammar.successor)

    @cached_property
    def first_slot(self) -> int | None:
        """The slot that holds the label's name or the op's first result."""
        match = SLOT.search(self.tokens[0])
        return int(match[1]) if match else None

    @cached_property
    def result_slots(self) -> list[int]:
        """The slots of the values that its op defines."""
        results = self.tokens[: self.first]
        return [int(slot) for token in results for slot in SLOT.findall(token)]

    @cached_property
    def use_slots(self) -> list[int]:
        """The slots of the values that it uses. A label only defines values."""
        slots = [] if self.name == LABEL else self.slots_after(b"%")
        return slots[len(self.result_slots) :]

    @cached_property
    def symbol_slots(self) -> list[int]:
        """The slots of the symbols that it mentions."""
        return self.slots_after(b"@")

    @property
    def is_op(self) -> bool:
        """Whether an op starts in it, and not a label, a closing brace or a definition."""
        return "." in self.name

    def slots_after(self, mark: bytes) -> list[int]:
        """Return the slots that follow a match of the pattern `mark`, outside comments."""
        code = re.sub(self.grammar.comment_mark + rb"[^\n\r]*", b"", b"\n".join(self.tokens))
        return [*map(int, re.findall(mark + SLOT.pattern, code))]


Statement = tuple[Template, Names]


class Grammar(ABC):
    """The patterns that split MLIR or LLVM IR into statements."""

    # Group 1 stays in a template, group 2 becomes a slot, and group 3 is dropped.
    # `re` skips ahead quickly only if each alternative starts with one plain character.
    slots: re.Pattern[bytes]
    # A line with those that continue it. Printers put one statement there, but others need not.
    lines: re.Pattern[bytes]
    # A token after any comments, as group 1. An opening bracket stands for its whole group.
    token: re.Pattern[bytes]
    comment_mark: bytes
    successor: bytes  # the pattern before the name of a block that a terminator may go to
    brackets_end: Callable[[bytes, int, int], tuple[int, bool]]

    @abstractmethod
    def starts(self, data: bytes, start: int, end: int) -> Iterator[int]:
        """Yield the offset at which each statement starts, going by tokens and not by lines."""

    @abstractmethod
    def own_length(self, name: str, tokens: list[bytes]) -> int:
        """Return how many of an op's tokens a finding marks.

        Baselines store the marked text, so the answer must not change.
        """

    @abstractmethod
    def classify(self, template: Template) -> None:
        """Fill in a template's tokens, its name and whether it opens or closes a region."""

    @abstractmethod
    def read(self, template: Template) -> Signature:
        """Parse a template's op, or raise `UnreadableOp`."""

    def template(self, text: bytes) -> Template:
        """Return the template of a statement's text."""
        numbers = count()

        def numbered(match: re.Match[bytes]) -> bytes:
            kept, number = match[1], next(numbers)
            closing = b'"' * (match.end() > match.end(2))
            if not match[2]:
                return kept + closing
            if len(kept) > 1 and kept.endswith(b'"'):  # quotes around a name change nothing
                is_touched = _BARE_NAME.match(match.string, match.end())
                kept, closing = kept[:-1], b" " if is_touched else b""
            return b"%s%s%d%s" % (kept, SLOT_MARK, number, closing)

        template = Template(self.slots.sub(numbered, text.replace(SLOT_MARK, b"\x02")), self)
        self.classify(template)
        return template

    def group_end(self, data: bytes, opening: int, end: int) -> int:
        """Return the end of a bracket's group. One that never closes hides nothing after it."""
        try:
            position, is_closed = self.brackets_end(data, opening, end)
        except LimitError:
            position, is_closed = _location_end(data, opening, end)
        return position if is_closed else opening + 1

    def token_spans(self, data: bytes, position: int, end: int) -> list[Span]:
        """Return the span of each token, where a bracketed group is one."""
        spans = []
        while match := self.token.match(data, position, end):
            position = self.token_end(data, match, end)
            spans.append(Span(match.start(1), position))
        return spans

    def tokens_of(self, text: bytes) -> list[bytes]:
        """Return the tokens of a text, in which each bracketed group is one."""
        if self.comment_mark not in text:
            # `findall` would search any white space at the end again from each of its bytes.
            tokens: list[bytes] = self.token.findall(text.rstrip())
            if not any(map(_IS_OPEN, tokens)):
                return tokens
        return [text[start:end] for start, end in self.token_spans(text, 0, len(text))]

    def token_end(self, data: bytes, match: re.Match[bytes], end: int) -> int:
        """Return where a token ends.

        One with an opening bracket takes that bracket's whole group.
        """
        position = match.end()
        return (
            self.group_end(data, position - 1, end) if data[position - 1] in b"(<[{" else position
        )


def _location_end(data: bytes, opening: int, end: int) -> tuple[int, bool]:
    """Return where a `loc(...)` closes, and whether it does. Inlining nests these without limit."""
    depth = 0
    is_location = data[max(opening - 20, 0) : opening].rstrip().endswith(b"loc")
    for mark in _PARENTHESIS.finditer(data, opening, end) if is_location else ():
        depth += (mark[0] == b"(") - (mark[0] == b")")
        if not depth:
            return mark.end(), True
        if mark[0] == b"loc(":  # No location holds another, so this one never closes.
            break
    return end, False


def group_pattern(comment_start: bytes, depth: int) -> bytes:
    """Return a pattern for the inside of a group that has no comment and is not too deep."""
    flat = rb'[^<>()\[\]{}"%s]+|"[^"\\]*"|(?<=-)>' % comment_start
    inside = rb"(?>(?:%s)*)" % flat
    for _ in range(depth - 1):
        inside = rb"(?>(?:%s|[<(\[{]%s[>)\]}])*)" % (flat, inside)
    return inside


def symbol_text(name: bytes) -> str:
    """Return the symbol that a slot holds, with the escapes of a quoted one resolved."""
    return string_text(b'"%s"' % name)


def filled(text: bytes, names: Sequence[bytes]) -> bytes:
    """Return a template's text with each slot's own text put back."""
    if SLOT_MARK not in text:
        return text
    parts = SLOT.split(text)
    for at in range(1, len(parts), 2):
        own = names[int(parts[at])]
        is_name = parts[at - 1].endswith((b"%", b"@"))
        parts[at] = b'"%s"' % own if is_name and not _BARE_NAME.fullmatch(own) else own
    return b"".join(parts)
