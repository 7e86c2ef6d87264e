"""The notes that lead from a finding on an op back to the user's source."""

from dllint.base.wording import clip
from dllint.ir.origins import Origin
from dllint.layout.document import Document
from dllint.lint.findings import Note

_MOST_PLACES = 16
_LONGEST_PATH = 400


def origin_notes(document: Document, offset: int) -> list[Note]:
    origin = _origin_at(document, offset)
    if origin is None:
        return []
    places = origin.places
    if len(places) > _MOST_PLACES:  # the outermost is the likeliest to be the user's own
        places = [*places[: _MOST_PLACES - 1], places[-1]]
    return [
        Note(origin.span, f"from {clip(file, _LONGEST_PATH)}:{line}{f':{column}' * bool(column)}")
        for file, line, column in places
    ]


def _origin_at(document: Document, offset: int) -> Origin | None:
    scope, body = document.scope_at(offset), document.body_at(offset)
    if scope and not scope.body_holds(offset):
        return body.origin_after(scope.span.end)
    return body.origin_at(offset)
