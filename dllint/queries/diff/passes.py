"""What each pass of a dump changed."""

from collections.abc import Iterator
from dataclasses import replace

from dllint.base.errors import DllintError
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.queries.diff.changes import LayoutChange
from dllint.queries.diff.files import own_structs, paired_structs
from dllint.queries.diff.scopes import compare, compare_contents, lone_layout, under_both
from dllint.queries.diff.structs import StructPair


def across_passes(dumps: list[Document]) -> Iterator[LayoutChange]:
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
    """Not those that come or go, as they do whenever a pass lowers or removes code."""
    pairs = paired_structs(own_structs(old), own_structs(new), set())
    return [(was, now) for was, now in pairs if was and now and was is not now]


def _layout_changes(old: Scope, new: Scope) -> list[LayoutChange]:
    edited = _edited(old, new)
    versions = {each for pair in edited for each in pair}
    structs = [*edited, *(pair for pair in under_both(old, new) if pair[0] not in versions)]
    changes = compare(old, new, structs, new.label, inherited=False)
    was, now = (", ".join(each.triple for each in scope.mentions) or None for scope in (old, new))
    target = LayoutChange(kind="setting", scope=new.label, name="target", old=was, new=now)
    if was != now:
        return [target, *changes]
    if not changes and any(old.statements[:2]) and not any(new.statements[:2]) and now:
        return [replace(lone_layout(old, new, new.label), remark="only the target is left")]
    return changes
