"""Runs the comparison that the sides of `dllint diff` ask for: two files, two scopes or a dump."""

from collections.abc import Iterator
from dataclasses import replace

from dllint.base.errors import DllintError
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.queries.diff.changes import LayoutChange
from dllint.queries.diff.files import between_files, own_structs, paired_structs
from dllint.queries.diff.scopes import compare, compare_contents, lone_layout, under_both
from dllint.queries.diff.structs import StructPair
from dllint.queries.lookup import select_scope
from dllint.queries.structs import structs_of

# A file's documents, or the empty module of a triple or a string.
Side = list[Document] | Scope


def changes_between(old: Side, new: Side | None, at: list[int | str]) -> list[LayoutChange]:
    """Return what differs between two sides, or within one side if there is no other."""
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
    """Compare two scopes of one file, or the passes of a dump."""
    if isinstance(side, list) and len(at) == 2:
        was, now = (select_scope(side, place) for place in at)
        return compare(was, now, under_both(was, now), f"{was.label} -> {now.label}")
    if isinstance(side, list) and not at and any(document.source.chunk.dump for document in side):
        return list(across_passes(side))
    raise DllintError(
        "give a second side: a file, triple:T or string:S. "
        "One side alone must be a pass dump, or a file with --at twice"
    )


def across_passes(dumps: list[Document]) -> Iterator[LayoutChange]:
    """Yield what each pass of a dump changed."""
    for dump in dumps:
        changed: set[Scope | None] = set()
        for scope in dump.printed_scopes:
            before = dump.previous.get(scope)
            if before and (before.statements != scope.statements or scope.parent in changed):
                changed.add(scope)
            try:
                if before and scope in changed and (before.stands_alone or scope.stands_alone):
                    changes = _layout_changes(before, scope)
                elif before:
                    changes = compare_contents(before, scope, _edited(before, scope), scope.label)
                elif scope.parent in dump.previous:
                    changes = [lone_layout(None, scope, scope.label)] * any(scope.statements)
                    changes += compare_contents(None, scope, (), scope.label)
                else:
                    continue
            except DllintError as error:  # a failed pass is dumped too
                changes = [replace(lone_layout(before, scope, scope.label), remark=str(error))]
            yield from (replace(change, pass_=scope.last_pass) for change in changes)


def _edited(old: Scope, new: Scope) -> list[StructPair]:
    """Return the structs that a pass changed.

    Those that come or go are left out, as lowering does that.
    """
    pairs = paired_structs(own_structs(old), own_structs(new), set())
    return [(was, now) for was, now in pairs if was and now and was is not now]


def _layout_changes(old: Scope, new: Scope) -> list[LayoutChange]:
    """Return what a pass changed in a scope's target and layout, and so in its structs."""
    edited = _edited(old, new)
    versions = {version for pair in edited for version in pair}
    structs = [*edited, *(pair for pair in under_both(old, new) if pair[0] not in versions)]
    changes = compare(old, new, structs, new.label, inherited=False)
    was, now = (
        ", ".join(mention.triple for mention in scope.mentions) or None for scope in (old, new)
    )
    target = LayoutChange(kind="setting", scope=new.label, name="target", old=was, new=now)
    if was != now:
        return [target, *changes]
    if not changes and any(old.statements[:2]) and not any(new.statements[:2]) and now:
        return [replace(lone_layout(old, new, new.label), remark="only the target is left")]
    return changes
