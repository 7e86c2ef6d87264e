"""The tree of scopes in a file, with what is in force in each."""

from dataclasses import dataclass, field, replace

from dllint.base.wording import series
from dllint.facts.dlti import SYSTEM
from dllint.layout.devices import devices, system_in_force
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.queries.answers import LONGEST_VALUE, StructAnswer
from dllint.queries.origins import line_of
from dllint.queries.problems import own_problem
from dllint.queries.structs import list_structs, module_around_loose_structs, structs_of
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry


@dataclass(frozen=True, slots=True)
class ScopeEntry:
    """An entry in force in a scope, and where it comes from."""

    key: str
    value: str
    line: int
    inherited_from: str | None


@dataclass(frozen=True, slots=True)
class ScopeInfo:
    """One scope as `dllint show` prints it."""

    op: str
    symbol: str | None
    line: int
    entries: tuple[ScopeEntry, ...]  # in force; only the scope's own if they do not combine
    layout_string: str | None
    targets: tuple[str, ...]
    devices: dict[str, tuple[ScopeEntry, ...]]
    problems: tuple[str, ...]
    children: tuple["ScopeInfo", ...]
    pass_: str | None = None  # after which it was dumped
    repeats: int = 0  # the later dumps that print it unchanged
    structs: tuple[StructAnswer, ...] | None = field(default=None, metadata={"optional": True})
    is_mlir: bool = field(default=True, repr=False)


def describe(documents: list[Document], *, with_structs: bool) -> list[ScopeInfo]:
    """Return the outermost scopes of a file, each with those inside it."""
    roots = []
    for root, repeats in _distinct_roots(documents, with_structs).items():
        described: dict[Scope, ScopeInfo] = {}
        for scope in reversed(root.subtree()):  # children first, so that nothing recurses
            described[scope] = _describe(scope, described, with_structs)
        roots.append(replace(described[root], repeats=repeats))
    return roots


def _distinct_roots(documents: list[Document], with_structs: bool) -> dict[Scope, int]:
    """Return the outermost scopes, each with the number of later dumps that print it unchanged."""
    repeats: dict[Scope, int] = {}
    shown_as: dict[Scope, Scope] = {}
    for document in documents:
        if with_structs and (loose := module_around_loose_structs(document)):
            repeats[loose] = 0
        for root in document.printed_scopes:
            if root.parent and not root.is_out_of_context:
                continue
            scopes, before = root.subtree(), document.previous.get(root)
            if before and not any(_is_news(scope, document, with_structs) for scope in scopes):
                repeats[shown_as[before]] += not root.is_out_of_context
                shown_as |= dict.fromkeys(scopes, shown_as[before])
            else:
                repeats[root] = 0
                shown_as |= dict.fromkeys(scopes, root)
    return repeats


def _is_news(scope: Scope, document: Document, with_structs: bool) -> bool:
    """Return whether a dump shows anything of a scope that the one before it did not."""
    before = document.previous.get(scope)
    if before is None:
        return any(scope.statements)
    has_new_structs = with_structs and not {*structs_of(scope)} <= {*structs_of(before)}
    return _summary(scope) != _summary(before) or has_new_structs


def _summary(scope: Scope) -> object:
    system = scope.attribute(SYSTEM)
    return scope.statements, system and scope.unit.term(system).value


def _describe(scope: Scope, described: dict[Scope, ScopeInfo], with_structs: bool) -> ScopeInfo:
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
    string = scope.string or (scope.own_attached.string if scope.own_attached else None)
    mentions = [*scope.mentions, *(target.mention for target in scope.attached)]
    is_listed = scope.stands_alone or scope.is_out_of_context  # else its parent lists its structs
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
        pass_=scope.last_pass,
        is_mlir=scope.unit.is_mlir,
        structs=(list_structs(scope) if is_listed else ()) if with_structs else None,
    )


def _inherited_problems(scope: Scope) -> list[str]:
    """Return what makes a scope's answers doubtful, though its own spec is sound."""
    if scope.combination.is_broken or not scope.is_readable:
        return ["an enclosing spec is malformed or does not combine"]
    property_of = scope.unit.dialects.property_of
    names = {
        name: None
        for placed in scope.combination.named
        if (name := property_of(placed.entry.name or ""))
    }
    return [
        f"{name} is ambiguous: {series(placed.entry.label for placed in identifiers)} set it"
        for name in names
        if len(identifiers := scope.identifiers(name)) > 1
    ]
