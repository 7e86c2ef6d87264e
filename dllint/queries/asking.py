"""Answers the questions of `dllint query`. Those about types go on to types.py."""

from collections.abc import Iterable

from dllint.base.errors import DllintError, did_you_mean, nearest
from dllint.base.wording import clip, series
from dllint.facts.dlti import PROPERTIES, ValueKind, property_with_key
from dllint.layout.combine import Placed
from dllint.layout.devices import devices, system_in_force
from dllint.layout.parsed_unit import ParsedUnit
from dllint.layout.scopes import Scope
from dllint.queries.answers import LONGEST_VALUE, Answers, PropertyAnswer
from dllint.queries.origins import line_of, origin_of
from dllint.queries.type_names import names_a_type
from dllint.queries.types import TypeOracle
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry, Table


def answer(scope: Scope, questions: Iterable[str]) -> Answers:
    """Answer each question, which names a type or a property."""
    oracle = TypeOracle(scope)
    types, properties = [], []
    for question in questions:
        if names_a_type(scope, question.strip()):
            types.append(oracle.about_type(question))
        else:
            properties.append(about_property(oracle, question))
    layout = None if oracle.llvm_layout is None else str(oracle.llvm_layout)
    line = line_of(scope.unit, scope.span)
    return Answers(scope.label, line, layout, tuple(types), tuple(properties), scope.last_pass)


def about_property(oracle: TypeOracle, question: str) -> PropertyAnswer:
    """Return the value of a key of the spec, or of one such as `CPU/L1_size` in a device."""
    scope, name = oracle.scope, question.strip().strip('"')
    try:
        placed = _device_entry(scope, name) if "/" in name else _spec_entry(scope, name)
    except DllintError as error:
        return PropertyAnswer(name=question, error=str(error))
    if placed:
        origins = (origin_of(placed.scope.unit, placed.entry),)
        return PropertyAnswer(name=question, value=_plain(placed.entry.value), decided_by=origins)
    key = v.string(f"dlti.{name.removeprefix('dlti.')}")
    if imported := oracle.stock.values.get(key):  # from the string of an .ll file
        return PropertyAnswer(
            name=question, value=_plain(imported), decided_by=oracle.spec_origins([key])
        )
    known = property_with_key(key.text)
    return PropertyAnswer(
        name=question, value=0 if known and known.kind is ValueKind.ALIGNMENT else None
    )


def _spec_entry(scope: Scope, name: str) -> Placed[Scope] | None:
    """Return the entry in force for a key, or None for a known property that is not set."""
    known = name if name in PROPERTIES else scope.unit.dialects.property_of(name)
    identifiers = scope.identifiers(known) if known else []
    if len(identifiers) > 1:
        origins = [origin_of(placed.scope.unit, placed.entry) for placed in identifiers]
        listing = series(f"{origin.entry} (line {origin.line})" for origin in origins)
        raise DllintError(f"{known} is ambiguous in {scope.label}: there are {listing}")
    placed = scope.combination.entries.get(v.string(name)) or (known and scope.setting(known))
    if not placed and not known:
        keys = [placed.entry.name or "" for placed in scope.combination.named]
        advice = "ask for a type, a DLTI property or DEVICE/KEY"
        if match := nearest(name, [*PROPERTIES, *keys]):
            advice = f"did you mean {match}?"
        raise DllintError(f"{clip(name)} is no type, and no key in {scope.label}; {advice}")
    return placed or None


def _device_entry(scope: Scope, path: str) -> Placed[Scope]:
    """Return the entry that `DEVICE/KEY` names, or raise an error with the nearest name."""
    found = system_in_force(scope)
    listed = devices(found[1].unit, found[0]) if found else []
    if not found or not listed:
        raise DllintError(f"{scope.label} describes no devices")
    matching = [device for device in listed if path.startswith(f"{device.name}/")]
    if not matching:
        name = path.partition("/")[0]
        advice = did_you_mean(name, [device.name for device in listed])
        raise DllintError(f"there is no device {clip(name)}{clip(advice, 200)}")
    name = matching[0].name
    if len(matching) > 1:
        raise DllintError(f"there is more than one device {clip(name)}")
    owner = found[1]
    return Placed(_nested_entry(owner.unit, matching[0].table, name, path[len(name) + 1 :]), owner)


def _nested_entry(unit: ParsedUnit, table: Table, owner: str, path: str) -> Entry:
    """Return the entry at a path of keys, where each but the last holds a map."""
    if entry := table.get(path) or table.get(f"dlti.{path}"):
        return entry
    first, _, rest = path.partition("/")
    outer = table.get(first)
    if outer and (inner := unit.table(outer.value_term)):
        return _nested_entry(unit, inner, f"{owner}/{first}", rest)
    advice = did_you_mean(path, [entry.name or entry.label for entry in table.entries])
    raise DllintError(f"{clip(owner)} has no key {clip(path)}{clip(advice, 200)}")


def _plain(value: v.Value) -> int | str:
    if isinstance(value, v.IntegerAttr):
        return value.number
    return value.text if isinstance(value, v.StringAttr) else show(value, LONGEST_VALUE)
