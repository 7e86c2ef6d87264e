"""The notes that lead from a finding on an op back to the user's source."""

from dllint.base.wording import clip
from dllint.ir.locations import Locations, Origin
from dllint.ir.mlir.locations import MlirLocations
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
    locations = document.derived(_locations)
    if not locations.may_exist:
        return None
    scope = document.scope_at(offset)
    if scope and not scope.body_holds(offset):
        return locations.after(scope.span.end) if isinstance(locations, MlirLocations) else None
    return locations.of_op(document.body_at(offset).listing, offset)


def _locations(document: Document) -> Locations:
    if document.is_mlir:
        return MlirLocations(document.op_reader)
    from dllint.ir.llvm.locations import LlvmLocations

    return LlvmLocations(document.op_reader)
