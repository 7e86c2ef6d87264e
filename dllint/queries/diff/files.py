"""Compares two versions of a file: each scope with its counterpart, each struct with its own."""

from collections.abc import Iterator

from dllint.model.document import Document
from dllint.model.scopes import Scope
from dllint.queries.diff.changes import LayoutChange
from dllint.queries.diff.scopes import StructPair, compare, lone_layout
from dllint.queries.lookup import final_state
from dllint.queries.structs import module_around_loose_structs, name_of
from dllint.syntax import values as v

ScopePair = tuple[Scope | None, Scope | None]


def between_files(old: list[Document], new: list[Document]) -> Iterator[LayoutChange]:
    before, after = _roots(old), _roots(new)
    # A struct that only moved to another scope is not gone.
    in_both = _struct_names(before) & _struct_names(after)
    pending = _paired(before, after)[::-1]
    while pending:
        was, now = pending.pop()
        if was and now:
            if was.stands_alone or now.stands_alone:
                yield from compare(was, now, paired_structs(was, now, in_both), now.label)
        elif (lone := was or now) and any(lone.statements):
            yield lone_layout(was, now, lone.label)
        pending += _paired(was.children if was else [], now.children if now else [])[::-1]


def paired_structs(old: Scope, new: Scope, moved: set[str]) -> list[StructPair]:
    """By name, or by its fields if a struct has none. One that `moved` needs both sides."""
    before, after = _structs(old), _structs(new)
    return [
        (before.get(name), after.get(name))
        for name in before | after
        if (name in before and name in after) or name not in moved
    ]


def _structs(scope: Scope) -> dict[str, v.StructType]:
    return {name_of(each): each for each in scope.body.structs}


def _struct_names(roots: list[Scope]) -> set[str]:
    scopes = (scope for root in roots for scope in root.subtree() if scope.stands_alone)
    return {name for scope in scopes for name in _structs(scope)}


def _roots(documents: list[Document]) -> list[Scope]:
    roots = []
    for document in final_state(documents):
        outermost = [scope for scope in document.scopes if scope.parent is None]
        if not outermost or module_around_loose_structs(document):
            roots.append(document.implicit_module)
        roots += outermost
    return roots


def _paired(old: list[Scope], new: list[Scope]) -> list[ScopePair]:
    """By op and symbol, then the rest by op, each in order."""
    unpaired: dict[str, list[Scope]] = {}
    for scope in reversed(old):
        unpaired.setdefault(scope.label, []).append(scope)
    partners = {each: same.pop() for each in new if (same := unpaired.get(each.label))}
    taken = set(partners.values())
    gone = []
    for name in dict.fromkeys(scope.op.name for scope in old):
        were = [each for each in old if each.op.name == name and each not in taken]
        are = [each for each in new if each.op.name == name and each not in partners]
        partners |= zip(are, were, strict=False)
        gone += were[len(are) :]
    return [*((partners.get(each), each) for each in new), *((each, None) for each in gone)]
