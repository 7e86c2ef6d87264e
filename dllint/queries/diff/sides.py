"""Tells from its sides which comparison `dllint diff` is asked for."""

from dllint.base.errors import DllintError
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.queries.diff.changes import LayoutChange
from dllint.queries.diff.files import between_files, paired_structs
from dllint.queries.diff.passes import across_passes
from dllint.queries.diff.scopes import compare, under_both
from dllint.queries.lookup import select_scope
from dllint.queries.structs import structs_of

# A file's documents, or the empty module of a triple or a string.
Side = list[Document] | Scope


def changes_between(old: Side, new: Side | None, at: list[int | str]) -> list[LayoutChange]:
    files = [side for side in (old, new) if isinstance(side, list)]
    if new is None:
        return _within(old, at)
    if len(at) > len(files):
        raise DllintError("give --at no more often than there are files")
    if isinstance(old, list) and isinstance(new, list):
        if not at:
            return list(between_files(old, new))
        was, now = select_scope(old, at[0]), select_scope(new, at[-1])
        structs = paired_structs(structs_of(was), structs_of(now), set())
        return compare(was, now, structs, now.label)
    was, now = (
        select_scope(side, at[0] if at else None) if isinstance(side, list) else side
        for side in (old, new)
    )
    label = was.label if isinstance(old, list) else now.label if files else "module"
    return compare(was, now, under_both(was, now), label)


def _within(side: Side, at: list[int | str]) -> list[LayoutChange]:
    if isinstance(side, list) and len(at) == 2:
        was, now = (select_scope(side, each) for each in at)
        return compare(was, now, under_both(was, now), f"{was.label} -> {now.label}")
    if isinstance(side, list) and not at and any(each.source.chunk.dump for each in side):
        return list(across_passes(side))
    raise DllintError(
        "give a second side: a file, triple:T or string:S. "
        "One side alone must be a pass dump, or a file with --at twice"
    )
