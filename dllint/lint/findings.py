"""What a rule yields. The engine adds the rule's name, lines, columns and enclosing ops."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from dllint.base.source import Span
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.syntax.reader import Fragment

if TYPE_CHECKING:
    from dllint.memory.fields import FlatStruct


class Related(NamedTuple):
    span: Span
    message: str
    path: str | None = None  # as for a finding


class Change(NamedTuple):
    span: Span
    text: str

    @staticmethod
    def insert(offset: int, text: str) -> "Change":
        return Change(Span(offset, offset), text)


class Repair(NamedTuple):
    message: str
    changes: Sequence[Change]
    is_safe: bool = False  # safe: the file means what it meant, or what it plainly set out to
    rewritten: Sequence[Span] = ()  # what a CHECK line might quote, if not the changes' spans


class Finding(NamedTuple):
    span: Span
    message: str
    help: str | None = None
    notes: Sequence[Related] = ()
    repair: Repair | None = None
    scope: Scope | None = None  # needed only where the span may lie in a shared alias
    is_symptom: bool = False  # another fault of the scope's layout may explain it; see causes.py
    # What tells it from its rule's other findings in a scope or a function, however they are
    # spelled. Needed by symptoms, and by findings on ops, which a pass may rename and lower.
    subject: Hashable = None
    path: str | None = None  # of a finding between modules, whose span is then in that file
    structs: "tuple[FlatStruct, FlatStruct] | None" = None  # a caller's and a callee's, to draw

    def scope_in(self, document: Document) -> Scope | None:
        return self.scope or document.scope_using(self.span.start)


def replace(span: Span, text: str, message: str | None = None) -> Repair:
    """An unsafe repair with one change."""
    return Repair(message or f"replace with {text}", [Change(span, text)])


def syntax_findings(fragment: Fragment) -> Iterator[Finding]:
    for span, fault in fragment.located_faults():
        repair = replace(span, fault.correction) if fault.correction else None
        yield Finding(span, fault.message, fault.help, repair=repair)
