"""The tree of scopes in a file, with what is in force in each."""

from dataclasses import dataclass

from dllint.base.wording import series
from dllint.model.devices import devices, system_in_force
from dllint.model.document import Document
from dllint.model.scopes import Scope
from dllint.queries.answers import LONGEST_VALUE
from dllint.queries.origins import line_of
from dllint.queries.problems import own_problem
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry


@dataclass(frozen=True, slots=True)
class ScopeEntry:
    key: str
    value: str
    line: int
    inherited_from: str | None


@dataclass(frozen=True, slots=True)
class ScopeInfo:
    op: str
    symbol: str | None
    line: int
    entries: tuple[ScopeEntry, ...]  # in force; only the scope's own if they do not combine
    layout_string: str | None
    targets: tuple[str, ...]
    devices: dict[str, tuple[ScopeEntry, ...]]
    problems: tuple[str, ...]
    children: tuple["ScopeInfo", ...]


def describe(documents: list[Document]) -> list[ScopeInfo]:
    scopes = [scope for document in documents for scope in document.scopes]
    described: dict[Scope, ScopeInfo] = {}
    for scope in reversed(scopes):  # children first, so that deep nesting needs no recursion
        described[scope] = _describe(scope, described)
    return [described[scope] for scope in scopes if scope.parent is None]


def _describe(scope: Scope, described: dict[Scope, ScopeInfo]) -> ScopeInfo:
    def located(entry: Entry, owner: Scope) -> ScopeEntry:
        origin = None if owner is scope else owner.label
        key, value = show(entry.key, LONGEST_VALUE), show(entry.value, LONGEST_VALUE)
        return ScopeEntry(key, value, line_of(owner.unit, entry.span), origin)

    entries = [located(*placed) for placed in scope.combination.entries.values()]
    problem = own_problem(scope)
    if problem or scope.combination.is_broken:
        entries = [located(entry, scope) for entry in scope.spec.entries] if scope.spec else []
    listed = {}
    if found := system_in_force(scope):
        for device in devices(found[1].unit, found[0]):
            listed[device.name] = tuple(located(entry, found[1]) for entry in device.table.entries)
    string = scope.string or (scope.attached[0].string if len(scope.attached) == 1 else None)
    mentions = [*scope.mentions, *(each.mention for each in scope.attached)]
    return ScopeInfo(
        scope.op.name,
        scope.symbol,
        line_of(scope.unit, scope.span),
        tuple(entries),
        string.text if string else None,
        tuple(mention.triple for mention in mentions if mention and mention.triple),
        listed,
        tuple([problem[0]] if problem else _inherited_problems(scope)),
        tuple(described[child] for child in scope.children),
    )


def _inherited_problems(scope: Scope) -> list[str]:
    if scope.combination.is_broken or not scope.is_readable:
        return ["an enclosing spec is malformed or does not combine"]
    property_of = scope.unit.dialects.property_of
    names = {
        name: None
        for each in scope.combination.named
        if (name := property_of(each.entry.name or ""))
    }
    return [
        f"{name} is ambiguous: {series(each.entry.label for each in identifiers)} set it"
        for name in names
        if len(identifiers := scope.identifiers(name)) > 1
    ]
