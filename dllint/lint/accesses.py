"""What the `program` rules import: the accesses of a scope, known sizes, and their wording."""

from dllint.layout.known_sizes import KnownSizes
from dllint.lint.findings import Note
from dllint.memory.accesses import PlacedAccess, Site
from dllint.syntax import values as v


def note(site: Site, message: str) -> Note:
    return Note(site.span, message, site.path)


def access_notes(placed: PlacedAccess, about_object: str) -> list[Note]:
    """Return a note on the object and, if the access lies in a callee, one on the access."""
    notes = [note(placed.object.site, about_object)]
    if placed.claim_site:
        notes.append(note(placed.claim_site, f"the {placed.claim.noun} is here"))
    return notes


def origin_notes(sizes: KnownSizes, *types: v.Value | None) -> list[Note]:
    return [Note(*origin) for origin in dict.fromkeys(map(sizes.origin, types)) if origin]
