"""Specs, maps, devices and systems as lists of located entries."""

from collections.abc import Hashable, Iterable

from dllint.base.source import Span, encode
from dllint.facts.dlti import DEVICE, DRAFT_DEVICE, DRAFT_SYSTEM, SYSTEM
from dllint.syntax import values as v
from dllint.syntax.evaluate import table_items
from dllint.syntax.printing import show
from dllint.syntax.reader import Term


class Entry:
    """One `key = value` of a table, in any spelling."""

    __slots__ = ("item", "key", "name", "term", "value")

    def __init__(self, item: Term, pair: v.EntryAttr) -> None:
        self.item = item  # as it stands in its table, perhaps an alias
        self.term = item.resolved()
        self.key, self.value = pair.key, pair.value
        self.name = pair.key.text if isinstance(pair.key, v.StringAttr) else None

    @property
    def span(self) -> Span:
        return self.term.span

    @property
    def label(self) -> str:
        """The key, for messages."""
        return show(self.key)

    @property
    def is_elided(self) -> bool:
        """Whether the printer left the value out, as too long."""
        return show(self.value).startswith("dense_resource<__elided__>")

    @property
    def key_span(self) -> Span:
        if self.term.node.kind == "colon_pair":
            return Span(self.span.start, self.span.start + len(encode(self.term.node.text)))
        return self.term.parts[0].span

    @property
    def _value_part(self) -> Term:
        return self.term.parts[0 if self.term.node.kind == "colon_pair" else 1]

    @property
    def value_span(self) -> Span:
        """The place where the entry has its value, or the alias for that."""
        return self._value_part.span

    @property
    def value_term(self) -> Term:
        """The term that spells the value out, past any aliases."""
        return self._value_part.resolved()


class Table:
    """A list of entries at its place in the file: a spec, a map, a device or a system."""

    def __init__(self, term: Term) -> None:
        self.term = term
        self.name = term.node.text[1:]
        self.items = [Term(node, term.fragment) for node in table_items(term.node)]
        self.entries = [
            Entry(item, pair) for item in self.items if isinstance(pair := item.value, v.EntryAttr)
        ]

    @property
    def span(self) -> Span:
        return self.term.span

    @property
    def head_span(self) -> Span:
        return Span(self.span.start, min(self.span.start + len(self.name) + 1, self.span.end))

    @property
    def is_device(self) -> bool:
        return self.name in (DEVICE, DRAFT_DEVICE)

    @property
    def is_system(self) -> bool:
        return self.name in (SYSTEM, DRAFT_SYSTEM)

    @property
    def has_all_keys(self) -> bool:
        """Whether every key could be read. If not, no key can be said to be missing."""
        return len(self.items) == sum(entry.key.is_whole for entry in self.entries)

    def get(self, name: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.name == name), None)


def repeats(keys: Iterable[Hashable]) -> list[tuple[int, int]]:
    """Yield the index of each key that came before, with the index of its first appearance."""
    firsts: dict[Hashable, int] = {}
    pairs = ((index, firsts.setdefault(key, index)) for index, key in enumerate(keys))
    return [(index, first) for index, first in pairs if index != first]


def field_span(term: Term, name: str) -> Span:
    return next((part.span for part in term.parts if part.node.text == name), term.span)
