"""Adds the notes that every finding gets.

They show the uses of the alias that it lies in, its place in the user's source, and the ops around.
"""

from collections.abc import Iterator
from itertools import islice

from dllint.base.wording import clip
from dllint.inputs.files import PrintedBitcode
from dllint.ir.origins import Origin
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.lint.findings import Edit, Finding, Note
from dllint.syntax.editing import comments_in

_LONGEST_ALIAS_TRAIL = 5
_MOST_ENCLOSING = 8  # the nearest


def with_context(finding: Finding, document: Document) -> Finding:
    """Return the finding with its notes added, and with its fix keeping any comments."""
    uses = list(_alias_uses(finding, document))
    offset = (uses[-1].location if uses else finding.location).start
    scope = finding.scope or document.scope_at(offset)
    if scope and (finding.scope or not scope.body_holds(offset)):
        scope = scope.parent
    elif scope and scope.string and scope.string.span.start <= offset <= scope.string.span.end:
        scope = scope.parent  # in LLVM IR, whose header is no part of its body
    fix = finding.fix
    if fix:  # an alias that is used twice must still be changed once
        edits = sorted(dict.fromkeys(fix.edits), key=lambda change: change.location)
        fix = fix._replace(edits=[_keeping_comments(edit, document) for edit in edits])
    enclosing = islice(_enclosing(scope), _MOST_ENCLOSING)
    places = *_symbol_notes(document, offset), *origin_notes(document, offset)
    notes = [*finding.notes, *uses, *places, *enclosing]
    return finding._replace(notes=notes, fix=fix)


def _symbol_notes(document: Document, offset: int) -> list[Note]:
    """Name the function of a finding in bitcode, which has no lines of its own to go by."""
    if not isinstance(document.source.file, PrintedBitcode):
        return []
    function = document.function_at(offset)
    return [Note(function.op.span, f"in {function.op.label}")] if function else []


def _keeping_comments(edit: Edit, document: Document) -> Edit:
    """Return the edit with the comments of the text that it replaces added to its own."""
    kept = "".join(f" {comment}" for comment in comments_in(document.text(edit.location)))
    return edit._replace(text=edit.text + kept)


def _alias_uses(finding: Finding, document: Document) -> Iterator[Note]:
    """Yield a note for each step from an alias's definition to the op that uses it."""
    offset = finding.location.start
    for _ in range(_LONGEST_ALIAS_TRAIL):
        name, uses = document.alias_uses_around(offset)
        if not uses:
            return
        use = finding.scope.first_within(uses) if finding.scope else uses[0]
        yield Note(use, f"{clip(name)} is used here")
        offset = use.start


def _enclosing(scope: Scope | None) -> Iterator[Note]:
    while scope:
        if scope.spec or scope.string:
            yield Note(scope.name_span, f"enclosing op with data layout: {scope.label}")
        scope = scope.parent


_LONGEST_PATH = 400


def origin_notes(document: Document, offset: int) -> list[Note]:
    """Return the notes that lead from an op back to the user's source."""
    origin = _origin_at(document, offset)
    if origin is None:
        return []
    return [
        Note(origin.span, f"from {clip(file, _LONGEST_PATH)}:{line}{f':{column}' * bool(column)}")
        for file, line, column in origin.places
    ]


def _origin_at(document: Document, offset: int) -> Origin | None:
    scope, body = document.scope_at(offset), document.body_at(offset)
    if scope and not scope.body_holds(offset):
        return body.origin_after(scope.span.end)
    return body.origin_at(offset)
