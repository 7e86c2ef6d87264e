"""The names and the values that completion offers, as the chosen release spells them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dllint.base.arithmetic import power_of_two_above
from dllint.base.wording import quote
from dllint.facts.dialects import with_declared
from dllint.facts.dlti import ATTRIBUTES, MANGLING_MODES, PROPERTIES, ValueKind
from dllint.facts.llvm.layout import (
    POINTER,
    Alignment,
    FunctionAlignment,
    Key,
    Kind,
    Pointer,
    Setting,
)
from dllint.facts.llvm.targets import Definitions, table
from dllint.layout.sizes.translate import as_entry, property_value
from dllint.layout.statements import TargetMention
from dllint.schemas.declared import declared_violations, literal, wanted
from dllint.server.markup import CodeBlock, Paragraph
from dllint.settings.config import Settings
from dllint.syntax.printing import show

_USUAL: dict[ValueKind, tuple[Setting, ...]] = {
    ValueKind.ENDIANNESS: ("e", "E"),
    ValueKind.MEMORY_SPACE: (0, 1, 3, 5),
    ValueKind.ALIGNMENT: (128, 64, 32),
    ValueKind.MANGLING: (*MANGLING_MODES,),
    ValueKind.WIDTHS: ((8, 16, 32, 64), (32, 64), (32,)),
    ValueKind.FUNCTION_ALIGNMENT: (FunctionAlignment(32, True), FunctionAlignment(8, False)),
}


class Candidate(NamedTuple):
    """A text that completion offers, and the explanation that is shown beside it."""

    text: str
    meaning: Paragraph = ""
    is_name: bool = False  # or else a value


def attribute_names(settings: Settings) -> Iterator[Candidate]:
    """Yield the names that may hold a layout or a target in an op's dictionary."""
    for attribute in ATTRIBUTES.values():
        if attribute.stands_on_ops and settings.release in attribute.releases:
            yield Candidate(attribute.name, is_name=True)
    yield Candidate("llvm.data_layout", "The layout string that LLVM gets.", is_name=True)
    yield Candidate("llvm.target_triple", "The target that LLVM compiles for.", is_name=True)
    for name in (name for dialect in settings.dialects for name in dialect.triple_attributes):
        yield Candidate(name, "The target triple.", is_name=True)


def attributes(settings: Settings) -> list[Candidate]:
    """Return the DLTI attributes, such as `#dlti.dl_spec`, and the specs of declared dialects."""
    names = [
        attribute.name
        for attribute in ATTRIBUTES.values()
        if settings.release in attribute.releases
    ]
    names += [name for dialect in settings.dialects for name in dialect.specs]
    return [Candidate(f"#{name}") for name in names]


def keys(settings: Settings, *, in_spec: bool) -> list[Candidate]:
    """Return the string keys of a spec. For a device or a map, return only the declared keys."""
    meanings: dict[str, Paragraph] = {}
    if in_spec:
        known = (
            known_property
            for known_property in PROPERTIES.values()
            if settings.release in known_property.releases
        )
        meanings = {known_property.key: known_property.meaning for known_property in known}
        for dialect in settings.dialects:
            meanings |= {key: PROPERTIES[name].meaning for name, key in dialect.keys}
    for key, declared in settings.entries.items():
        if not (in_spec and key.startswith("dlti.")) or key in meanings:
            lines = declared.description.splitlines()
            meanings[key] = CodeBlock(lines) if lines else meanings.get(key, "")
    return [Candidate(quote(key), meaning, is_name=True) for key, meaning in meanings.items()]


def values(key: str, settings: Settings) -> Iterator[Candidate]:
    """Yield the usual values for a key, or those that the settings allow for it."""
    declared = settings.entries.get(key.strip('"'))
    if declared and declared.one_of:
        yield from (Candidate(literal(choice)) for _, choice in declared.one_of)
    elif name := with_declared(settings.dialects).property_of(key.strip('"')):
        kind = PROPERTIES[name].kind
        for setting in _USUAL[kind]:
            mode = MANGLING_MODES[str(setting)] if kind is ValueKind.MANGLING else ""
            value = property_value(kind, setting)
            if not declared or not declared_violations(declared, value):
                yield Candidate(show(value), mode)
    elif declared and declared.kinds == ("boolean",):
        yield from map(Candidate, ("true", "false"))
    elif declared:
        if declared.kinds and isinstance(declared.example, int | float):
            yield Candidate(literal(declared.example), f"It must be {wanted(declared)}.")
    elif key == "index":
        yield from (Candidate(f"{bits} : i32") for bits in (32, 64))
    else:
        own = with_declared(settings.dialects).parsed_names
        usual = _usual_for_type("!llvm.ptr" if key.partition("<")[0] in own else key)
        entries = (as_entry(llvm_key, setting, settings.release) for llvm_key, setting in usual)
        yield from (Candidate(show(entry.value)) for entry in entries if entry)


def _usual_for_type(type_: str) -> list[tuple[Key, Setting]]:
    if type_.startswith("!llvm.ptr"):
        return [(POINTER, Pointer(bits, bits, bits, bits)) for bits in (64, 32)]
    if scalar := re.fullmatch(r"(?:i|b?f)(\d{1,4})", type_):
        natural = max(power_of_two_above(int(scalar[1])), 8)
        return [(Key(Kind.INTEGER, natural), Alignment(natural, natural))]
    return []


def triples(defined: Definitions) -> list[Candidate]:
    """Return the triples that the settings define, then all those that dllint knows."""
    known = sorted({row.triple for rows in table().values() for row in rows})
    return [Candidate(f'"{triple}"') for triple in dict.fromkeys([*dict(defined), *known])]


def layout_strings(named: list[TargetMention], release: int) -> Iterator[Candidate]:
    """Yield the layout string of each of the named targets."""
    for target in dict.fromkeys(mention.target for mention in named if mention.target):
        row = target.current(release)
        yield Candidate(f'"{row.text}"', f"The layout of `{row.triple}`.")
