"""What a rule yields. The engine adds the rule's name, lines, columns and enclosing ops."""

from collections.abc import Hashable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from dllint.base.source import Span
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.syntax.reader import Fragment

if TYPE_CHECKING:
    from dllint.memory.fields import FlatStruct


class Note(NamedTuple):
    """Another place that matters to a finding, with a message that says why."""

    location: Span
    message: str
    path: str | None = None  # Set only if the note lies in another module of a linked program.


class Edit(NamedTuple):
    """The replacement of the text at a location with new text."""

    location: Span
    text: str

    @staticmethod
    def insert(offset: int, text: str) -> "Edit":
        """Return an edit that adds text at a byte offset and removes nothing."""
        return Edit(Span(offset, offset), text)


class Fix(NamedTuple):
    """Edits that together end a finding. `--fix` applies a safe fix, and `--unsafe-fixes` any.

    A fix is safe if the file still means what it meant, or what it plainly set out to mean.
    """

    message: str
    edits: Sequence[Edit]
    safe: bool = False
    # The text that a CHECK line might quote, where that is more than the edits replace.
    rewritten: Sequence[Span] = ()


class Finding(NamedTuple):
    """One fault, with the advice that ends it. The fields after `fix` are for shipped rules."""

    location: Span
    message: str
    help: str | None = None
    notes: Sequence[Note] = ()
    fix: Fix | None = None
    # The scope at fault. Give it if the location may lie in an alias that several scopes use.
    scope: Scope | None = None
    # Whether another fault in the scope's layout may explain this one. See check/causes.py.
    is_symptom: bool = False
    # What tells this finding from its rule's others in a scope or function, however the IR spells
    # them. Symptoms need it, and so do findings on ops, which a pass may rename and lower.
    subject: Hashable = None
    # For a finding between modules, the file that the location lies in.
    path: str | None = None
    # The caller's struct and the callee's, which the full output draws side by side.
    structs: "tuple[FlatStruct, FlatStruct] | None" = None

    def scope_in(self, document: Document) -> Scope | None:
        """Return the scope that the finding names, or else one that uses the text at fault."""
        return self.scope or document.scope_using(self.location.start)


def replace(span: Span, text: str, message: str | None = None) -> Fix:
    """Return an unsafe fix that replaces one span with text."""
    return Fix(message or f"replace with {text}", [Edit(span, text)])


def syntax_findings(fragment: Fragment) -> Iterator[Finding]:
    """Yield a finding for each fault that the parser met in a fragment."""
    for span, fault in fragment.located_faults():
        fix = replace(span, fault.correction) if fault.correction else None
        yield Finding(span, fault.message, fault.help, fix=fix)
