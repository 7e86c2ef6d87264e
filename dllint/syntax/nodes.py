"""What the parser gives: nodes, or a fault."""

from collections.abc import Iterator

from dllint.base.source import Span


class Node:
    """A rule of the grammar (lower case) or a token (upper case). Punctuation is left out."""

    __slots__ = ("end", "kind", "parts", "start", "text")

    def __init__(
        self, kind: str, start: int, end: int, text: str, parts: tuple["Node", ...]
    ) -> None:
        self.kind, self.start, self.end, self.text, self.parts = kind, start, end, text, parts

    def find(self, kind: str) -> "Node | None":
        return next((part for part in self.parts if part.kind == kind), None)

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it, in source order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.parts)


class SyntaxFault(Exception):
    """Offsets are relative to the parsed text."""

    def __init__(
        self, span: Span, message: str, help: str | None = None, correction: str | None = None
    ) -> None:
        self.span, self.message, self.help = span, message, help
        self.correction = correction  # the text that the help wants in place of the span
