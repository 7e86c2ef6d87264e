"""What the `program` rules import: the accesses of a scope, certain sizes, and their wording."""

from dllint.analysis.known_sizes import KnownSizes
from dllint.analysis.pointers import Access, Memory, Reach, memories
from dllint.lint.findings import Related
from dllint.syntax import values as v

__all__ = [
    "Access",
    "KnownSizes",
    "Memory",
    "Reach",
    "access_notes",
    "access_subject",
    "memories",
    "origin_notes",
]


def access_notes(memory: Memory, access: Access, about_object: str) -> list[Related]:
    """On the object, and on the claim inside a callee."""
    notes = [Related(memory.op(access.made_at).span, about_object)]
    if access.claimed_at is not None:
        notes.append(
            Related(memory.op(access.claimed_at).span, f"the {access.reach.claim.noun} is here")
        )
    return notes


def access_subject(memory: Memory, access: Access) -> str:
    if access.claimed_at is None:
        return (
            "this call's argument"
            if access.reach.claim.noun == "argument"
            else f"this {access.reach.claim.noun}"
        )
    return f"the called {memory.op(access.at).label}'s {access.reach.claim.noun}"


def origin_notes(sizes: KnownSizes, *types: v.Value | None) -> list[Related]:
    return [Related(*origin) for origin in dict.fromkeys(map(sizes.origin, types)) if origin]
