"""What the `program` rules import: the accesses of a scope, known sizes, and their wording."""

from dllint.analysis.accesses import Access
from dllint.analysis.known_sizes import KnownSizes
from dllint.analysis.memory_ops import is_layout_map
from dllint.analysis.pointers import Memory, memories
from dllint.lint.findings import Related
from dllint.syntax import values as v

__all__ = [
    "Access",
    "KnownSizes",
    "Memory",
    "access_notes",
    "access_subject",
    "is_layout_map",
    "memories",
    "origin_notes",
]


def access_notes(memory: Memory, access: Access, about_object: str) -> list[Related]:
    """On the object, and on the claim inside a callee."""
    notes = [Related(memory.op(access.address.made_at).span, about_object)]
    if access.claimed_at is not None:
        notes.append(Related(memory.op(access.claimed_at).span, f"the {access.claim.noun} is here"))
    return notes


def access_subject(memory: Memory, access: Access) -> str:
    noun = access.claim.noun
    if access.claimed_at is None:
        return "this call's argument" if noun == "argument" else f"this {noun}"
    return f"the called {memory.op(access.at).label}'s {noun}"


def origin_notes(sizes: KnownSizes, *types: v.Value | None) -> list[Related]:
    return [Related(*origin) for origin in dict.fromkeys(map(sizes.origin, types)) if origin]
