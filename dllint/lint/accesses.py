"""What the `program` rules import: the accesses of a scope, known sizes, and their wording."""

from dllint.layout.known_sizes import KnownSizes
from dllint.layout.sizes.descriptors import is_layout_map
from dllint.lint.findings import Related
from dllint.memory.accesses import Access, PlacedAccess, Site
from dllint.memory.fields import Field, FlatStruct, flatten
from dllint.memory.memory_ops import largest_memref
from dllint.memory.pointers import Memory, memories
from dllint.syntax import values as v

__all__ = [
    "Access",
    "Field",
    "FlatStruct",
    "KnownSizes",
    "Memory",
    "PlacedAccess",
    "access_notes",
    "flatten",
    "is_layout_map",
    "largest_memref",
    "memories",
    "note",
    "origin_notes",
]


def note(site: Site, message: str) -> Related:
    return Related(site.span, message, site.path)


def access_notes(placed: PlacedAccess, about_object: str) -> list[Related]:
    """On the object, and on the claim inside a callee."""
    notes = [note(placed.object.site, about_object)]
    if placed.claim_site:
        notes.append(note(placed.claim_site, f"the {placed.access.claim.noun} is here"))
    return notes


def origin_notes(sizes: KnownSizes, *types: v.Value | None) -> list[Related]:
    return [Related(*origin) for origin in dict.fromkeys(map(sizes.origin, types)) if origin]
