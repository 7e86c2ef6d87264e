"""The devices, maps and ClangIR record layouts that differ between two scopes."""

from collections import defaultdict
from collections.abc import Iterator

from dllint.base.cache import memoised
from dllint.base.errors import DllintError
from dllint.facts.dlti import DEVICE, DRAFT_DEVICE, DRAFT_SYSTEM, MAP, SYSTEM
from dllint.layout.devices import DRAFT_ID
from dllint.layout.document import Document
from dllint.layout.records import TABLE_NAME, RecordTable
from dllint.layout.scopes import Scope
from dllint.queries.diff.changes import LayoutChange
from dllint.queries.origins import line_of
from dllint.syntax import symbols
from dllint.syntax import values as v
from dllint.syntax.dictionaries import Attribute
from dllint.syntax.printing import brief, show

_SYSTEMS = (f"#{SYSTEM}", f"#{DRAFT_SYSTEM}")
_TABLES = (*_SYSTEMS, f"#{MAP}", f"#{DEVICE}", f"#{DRAFT_DEVICE}")
_DEEPEST_NAME = 2  # as in CPU/L1_size. Aliases can multiply the entries at each level.
_Properties = dict[str, v.Value]


def changed_properties(
    old: Scope | None, new: Scope | None, *, inherited: bool = False
) -> list[LayoutChange]:
    """Return the changes to devices, maps and record layouts. A malformed one is an error.

    With `inherited`, those of the enclosing scopes count too.
    """
    if not all(scope.unit.is_mlir for scope in (old, new) if scope):
        return []
    before, after = (_properties(scope, inherited) if scope else {} for scope in (old, new))
    pairs = ((name, before.get(name), after.get(name)) for name in before | after)
    return [
        LayoutChange(kind="setting", name=name, old=value_text(was), new=value_text(now))
        for name, was, now in pairs
        if (was and canonical(was)) != (now and canonical(now))
    ]


def has_loose_tables(document: Document) -> bool:
    """Return whether ops that stand in no module have maps or devices."""
    return document.is_mlir and document.implicit_module in document.derived(_find_tables)


def value_text(value: v.Value | None) -> str | None:
    if isinstance(value, v.StringAttr):
        return value.text
    return brief(value) if value else None


@memoised
def canonical(value: v.Value) -> v.Value:
    """Return a value without what no look-up sees: an integer's type, and the order of entries."""
    if isinstance(value, v.IntegerAttr):
        return v.IntegerAttr(value.number, v.I64)
    if isinstance(value, v.EntryAttr):
        return v.EntryAttr(value.key, canonical(value.value))
    if isinstance(value, v.TableAttr):
        return v.TableAttr(value.name, tuple(sorted(map(canonical, value.items), key=show)))
    return value


def _properties(scope: Scope, inherited: bool) -> _Properties:
    """Return the value of each property of a scope, by a name such as `CPU/L1_size`."""
    found: _Properties = {}
    for name, value in _stated(scope, inherited):
        while name in found:  # on a second op that has the same name
            name += "'"
        found[name] = value
    return found


def _stated(scope: Scope, inherited: bool) -> Iterator[tuple[str, v.Value]]:
    """Yield the name and the value of each property, as often as it is stated."""
    for owner, attribute in _tables(scope).get(scope, ()):
        yield from _flattened(scope, attribute, owner)
    seen = {own.name for owner, own in _tables(scope).get(scope, ()) if not owner}
    outer = scope
    while inherited and outer.parent:  # the nearest attribute of each name
        outer = outer.parent
        for owner, attribute in _tables(outer).get(outer, ()):
            if not owner and attribute.name not in seen:
                seen.add(attribute.name)
                yield from _flattened(outer, attribute, "")
    if listed := scope.attribute(TABLE_NAME):
        table = RecordTable(scope, listed)
        if not table.is_dictionary or table.breaks_off_at:
            raise _malformed(scope, listed)
        for name, entry in table.by_name.items():
            if not (layout := table.layout(name)) or not layout.is_whole:
                raise _malformed(scope, entry)
            yield from ((f"{name}/{key}", v.string(str(fact))) for key, fact in layout.fields)


def _flattened(scope: Scope, attribute: Attribute, owner: str) -> Iterator[tuple[str, v.Value]]:
    """Yield the name and the value of each entry in a map, a device or a system."""
    value = scope.unit.term(attribute).value
    if not value.is_whole:
        raise _malformed(scope, attribute)
    if isinstance(value, v.TableAttr):
        # A device's property has the name that `query` takes.
        is_system = scope.unit.head(attribute) in _SYSTEMS
        yield from _entries(value, owner + ("" if is_system else f"{attribute.name}/"), 1)


def _entries(table: v.TableAttr, prefix: str, depth: int) -> Iterator[tuple[str, v.Value]]:
    for item in table.items:
        key, value = (item.key, item.value) if isinstance(item, v.EntryAttr) else (_id(item), item)
        name = f"{prefix}{value_text(key)}"
        if isinstance(value, v.TableAttr) and value.items and depth < _DEEPEST_NAME:
            yield from _entries(value, f"{name}/", depth + 1)
        else:
            yield name, value


def _id(device: v.Value) -> v.Value:
    """Return the ID that a device holds in the draft's spelling."""
    items = device.items if isinstance(device, v.TableAttr) else ()
    entries = {item.key: item.value for item in items if isinstance(item, v.EntryAttr)}
    return entries.get(v.string(DRAFT_ID), v.string("?"))


def _tables(scope: Scope) -> dict[Scope, list[tuple[str, Attribute]]]:
    assert isinstance(scope.unit, Document)
    return scope.unit.derived(_find_tables)


def _find_tables(document: Document) -> dict[Scope, list[tuple[str, Attribute]]]:
    """Return the maps and systems in each scope, each with its op's name if that is another."""
    found = defaultdict(list)
    listed = [attribute for block in document.dictionaries.values() for attribute in block]
    for attribute in (*listed, *document.header_properties):
        if document.head(attribute) in _TABLES:
            scope = document.scope_at(attribute.span.start) or document.implicit_module
            is_own = not scope.body_holds(attribute.span.start)
            found[scope].append(("" if is_own else f"{_op_name(document, attribute)}/", attribute))
    return found


def _op_name(document: Document, attribute: Attribute) -> str:
    """Return a name for an attribute's op. Its symbol is best, as that outlasts lowering."""
    if not (op := attribute.block.owner):
        return "?"
    header = op.span._replace(end=attribute.block.end)
    name = symbols.first_name(document.data, header)
    return symbols.reference(name) if name else op.name


def _malformed(scope: Scope, attribute: Attribute) -> DllintError:
    line = line_of(scope.unit, attribute.span)
    return DllintError(f"{attribute.name} (line {line}) is malformed; `dllint check` explains")
