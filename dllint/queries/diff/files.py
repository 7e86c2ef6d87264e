"""Compares two versions of a file: each scope with its counterpart, each struct with its own."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from dllint.layout.document import Document
from dllint.layout.records import records_in
from dllint.layout.scopes import Scope
from dllint.memory.fields import unnumbered
from dllint.queries.diff.changes import LayoutChange
from dllint.queries.diff.properties import has_loose_tables
from dllint.queries.diff.scopes import compare, compare_contents, lone_layout
from dllint.queries.diff.structs import StructPair, shape
from dllint.queries.lookup import final_state
from dllint.queries.structs import module_around_loose_structs, name_of, structs_of
from dllint.syntax import values as v

T = TypeVar("T")
ScopePair = tuple[Scope | None, Scope | None]


def between_files(old: list[Document], new: list[Document]) -> Iterator[LayoutChange]:
    """Yield the changes between two files, pairing each scope with its counterpart."""
    before, after = _roots(old), _roots(new)
    in_both = _struct_names(before) & _struct_names(after)
    pending = _paired(before, after)[::-1]
    while pending:
        was, now = pending.pop()
        if was and now and (was.stands_alone or now.stands_alone):
            structs = paired_structs(structs_of(was), structs_of(now), in_both)
            yield from compare(was, now, structs, now.label, inherited=False)
        elif scope := now or was:
            is_stated = any(scope.statements)  # then its structs go with its layout
            if is_stated:
                yield lone_layout(was, now, scope.label)
            own = (
                own_structs(version) if version and not is_stated else [] for version in (was, now)
            )
            structs = paired_structs(next(own), next(own), in_both)
            yield from compare_contents(was, now, structs, scope.label)
        pending += _paired(was.children if was else [], now.children if now else [])[::-1]


def own_structs(scope: Scope) -> list[v.Value]:
    """Return the structs to compare in a scope.

    One with no layout keeps only its ClangIR records.
    """
    if scope.stands_alone:
        return structs_of(scope)
    return [record.read_type(scope.unit) for record in records_in(scope)]


def paired_structs(
    old: list[v.Value], new: list[v.Value], in_both_files: set[str]
) -> list[StructPair]:
    """Pair each old struct with its new version: by name or, if it has none, by its fields."""
    before, after = ({name_of(struct): struct for struct in side} for side in (old, new))
    keys = (lambda struct: struct, shape, name_of, lambda struct: unnumbered(name_of(struct)))
    partners = _partners([*before.values()], [*after.values()], keys)
    counterparts = {was: now for now, was in partners.items()}
    # A struct that only moved to another scope is not gone.
    moved = in_both_files & (before.keys() ^ after.keys())
    pairs: list[StructPair] = [
        (struct, counterparts.get(struct))
        for name, struct in before.items()
        if struct in counterparts or name not in moved
    ]
    added = (
        struct for name, struct in after.items() if struct not in partners and name not in moved
    )
    return [*pairs, *((None, struct) for struct in added)]


def _struct_names(roots: list[Scope]) -> set[str]:
    scopes = (scope for root in roots for scope in root.subtree())
    return {name_of(struct) for scope in scopes for struct in own_structs(scope)}


def _roots(documents: list[Document]) -> list[Scope]:
    """Return a file's outermost scopes, and the implicit module if that holds anything."""
    roots = []
    for document in final_state(documents):
        outermost = document.outermost
        if not outermost or module_around_loose_structs(document) or has_loose_tables(document):
            roots.append(document.implicit_module)
        roots += outermost
    return roots


def _paired(old: list[Scope], new: list[Scope]) -> list[ScopePair]:
    """Pair old scopes with new ones: first by op and symbol, and the rest by op, in order."""
    partners = _partners(old, new, (lambda scope: scope.label, lambda scope: scope.op.name))
    taken = set(partners.values())
    gone = [(scope, None) for scope in old if scope not in taken]
    return [*((partners.get(scope), scope) for scope in new), *gone]


def _partners(old: list[T], new: list[T], keys: Iterable[Callable[[T], Hashable]]) -> dict[T, T]:
    """Return the old counterpart of each new thing, matched by each of the keys in turn."""
    partners: dict[T, T] = {}
    for key in keys:
        taken = set(partners.values())
        free: dict[Hashable, list[T]] = {}
        for thing in reversed(old):
            if thing not in taken:
                free.setdefault(key(thing), []).append(thing)
        for thing in new:
            if thing not in partners and (same := free.get(key(thing))):
                partners[thing] = same.pop()
    return partners
