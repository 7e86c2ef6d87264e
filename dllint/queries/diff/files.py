"""Compares two versions of a file: each scope with its counterpart, each struct with its own."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from dllint.model.document import Document
from dllint.model.scopes import Scope
from dllint.queries.diff.changes import LayoutChange
from dllint.queries.diff.scopes import StructPair, compare, lone_layout
from dllint.queries.lookup import final_state
from dllint.queries.structs import module_around_loose_structs, name_of
from dllint.syntax import values as v
from dllint.syntax.printing import show

T = TypeVar("T")
ScopePair = tuple[Scope | None, Scope | None]
_LONGEST_SHAPE = 2000  # characters


def between_files(old: list[Document], new: list[Document]) -> Iterator[LayoutChange]:
    before, after = _roots(old), _roots(new)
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


def paired_structs(old: Scope, new: Scope, in_both_files: set[str]) -> list[StructPair]:
    """By name, or by its fields if a struct has none."""
    before, after = _structs(old), _structs(new)
    keys = (lambda each: each, _shape, name_of, lambda each: _unnumbered(name_of(each)))
    partners = _partners([*before.values()], [*after.values()], keys)
    counterparts = {was: now for now, was in partners.items()}
    # A struct that only moved to another scope is not gone.
    moved = in_both_files & (before.keys() ^ after.keys())
    pairs: list[StructPair] = [
        (each, counterparts.get(each))
        for name, each in before.items()
        if each in counterparts or name not in moved
    ]
    added = (each for name, each in after.items() if each not in partners and name not in moved)
    return [*pairs, *((None, each) for each in added)]


def _shape(struct: v.StructType) -> str:
    return _unnumbered(show(struct, _LONGEST_SHAPE))


def _unnumbered(text: str) -> str:
    """Clang numbers the structs of one name, `anon.0` and so on, in the order of their use."""
    return re.sub(r"\.\d+\b", "", text)


def _structs(scope: Scope) -> dict[str, v.StructType]:
    return {name_of(each): each for each in scope.body.structs}


def _struct_names(roots: list[Scope]) -> set[str]:
    scopes = (scope for root in roots for scope in root.subtree() if scope.stands_alone)
    return {name for scope in scopes for name in _structs(scope)}


def _roots(documents: list[Document]) -> list[Scope]:
    roots = []
    for document in final_state(documents):
        outermost = document.outermost
        if not outermost or module_around_loose_structs(document):
            roots.append(document.implicit_module)
        roots += outermost
    return roots


def _paired(old: list[Scope], new: list[Scope]) -> list[ScopePair]:
    """By op and symbol, then the rest by op, each in order."""
    partners = _partners(old, new, (lambda each: each.label, lambda each: each.op.name))
    taken = set(partners.values())
    gone = [(each, None) for each in old if each not in taken]
    return [*((partners.get(each), each) for each in new), *gone]


def _partners(old: list[T], new: list[T], keys: Iterable[Callable[[T], Hashable]]) -> dict[T, T]:
    """The old counterpart of each new thing: by the first key, then the rest by the next."""
    partners: dict[T, T] = {}
    for key in keys:
        taken = set(partners.values())
        free: dict[Hashable, list[T]] = {}
        for each in reversed(old):
            if each not in taken:
                free.setdefault(key(each), []).append(each)
        for each in new:
            if each not in partners and (same := free.get(key(each))):
                partners[each] = same.pop()
    return partners
