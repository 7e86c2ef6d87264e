"""What each pass of a dump changed."""

from collections.abc import Iterator
from dataclasses import replace

from dllint.base.errors import DllintError
from dllint.model.document import Document
from dllint.model.scopes import Scope
from dllint.queries.diff.changes import LayoutChange
from dllint.queries.diff.scopes import compare, lone_layout, under_both


def across_passes(dumps: list[Document]) -> Iterator[LayoutChange]:
    """Structs are read only where a layout changed, so a long dump stays quick."""
    for dump in dumps:
        changed: set[Scope | None] = set()
        for scope in dump.printed_scopes:
            before = dump.previous.get(scope)
            changes: list[LayoutChange] = []
            if before and (before.statements != scope.statements or scope.parent in changed):
                changed.add(scope)
                if before.stands_alone or scope.stands_alone:
                    changes = _changes(before, scope)
            elif not before and scope.parent in dump.previous and any(scope.statements):
                changes = [lone_layout(None, scope, scope.label)]
            yield from (replace(change, pass_=scope.last_pass) for change in changes)


def _changes(old: Scope, new: Scope) -> list[LayoutChange]:
    try:
        changes = compare(old, new, under_both(old, new), new.label)
    except DllintError as error:  # a failed pass is dumped too
        return [replace(lone_layout(old, new, new.label), remark=str(error))]
    was, now = (", ".join(each.triple for each in scope.mentions) or None for scope in (old, new))
    target = LayoutChange(kind="setting", scope=new.label, name="target", old=was, new=now)
    if was != now:
        return [target, *changes]
    if not changes and any(old.statements[:2]) and not any(new.statements[:2]) and now:
        return [replace(lone_layout(old, new, new.label), remark="only the target is left")]
    return changes
