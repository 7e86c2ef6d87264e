"""The names and the values that completion offers, as the chosen release spells them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dllint.base.arithmetic import power_of_two_above
from dllint.facts.dialects import with_declared
from dllint.facts.dlti import ATTRIBUTES, MANGLING_MODES, PROPERTIES, ValueKind
from dllint.llvm.layout import POINTER, Alignment, FunctionAlignment, Key, Kind, Pointer, Setting
from dllint.llvm.targets import Definitions, table
from dllint.model.statements import TargetMention
from dllint.settings.config import Settings
from dllint.sizes.translate import as_entry, property_value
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
    text: str
    meaning: str = ""  # Markdown
    is_name: bool = False  # or else a value


def attribute_names(release: int) -> Iterator[Candidate]:
    for each in ATTRIBUTES.values():
        if each.stands_on_ops and release in each.releases:
            yield Candidate(each.name, is_name=True)
    yield Candidate("llvm.data_layout", "The layout string that LLVM gets.", is_name=True)
    yield Candidate("llvm.target_triple", "The target that LLVM compiles for.", is_name=True)


def attributes(settings: Settings) -> list[Candidate]:
    names = [each.name for each in ATTRIBUTES.values() if settings.release in each.releases]
    names += [name for dialect in settings.dialects for name in dialect.specs]
    return [Candidate(f"#{name}") for name in names]


def keys(release: int) -> list[Candidate]:
    known = (each for each in PROPERTIES.values() if release in each.releases)
    return [Candidate(f'"{each.key}"', each.meaning, is_name=True) for each in known]


def values(key: str, settings: Settings) -> Iterator[Candidate]:
    if name := with_declared(settings.dialects).property_of(key.strip('"')):
        kind = PROPERTIES[name].kind
        for setting in _USUAL[kind]:
            mode = MANGLING_MODES[str(setting)] if kind is ValueKind.MANGLING else ""
            yield Candidate(show(property_value(kind, setting)), mode)
    elif key == "index":
        yield from (Candidate(f"{bits} : i32") for bits in (32, 64))
    else:
        entries = (as_entry(*each, settings.release) for each in _usual_for_type(key))
        yield from (Candidate(show(entry.value)) for entry in entries if entry)


def _usual_for_type(type_: str) -> list[tuple[Key, Setting]]:
    if type_.startswith("!llvm.ptr"):
        return [(POINTER, Pointer(bits, bits, bits, bits)) for bits in (64, 32)]
    if scalar := re.fullmatch(r"(?:i|b?f)(\d{1,4})", type_):
        natural = max(power_of_two_above(int(scalar[1])), 8)
        return [(Key(Kind.INTEGER, natural), Alignment(natural, natural))]
    return []


def triples(defined: Definitions) -> list[Candidate]:
    known = sorted({row.triple for rows in table().values() for row in rows})
    return [Candidate(f'"{triple}"') for triple in dict.fromkeys([*dict(defined), *known])]


def layout_strings(named: list[TargetMention], release: int) -> Iterator[Candidate]:
    """Those of some targets."""
    for target in dict.fromkeys(each.target for each in named if each.target):
        row = target.current(release)
        yield Candidate(f'"{row.text}"', f"The layout of `{row.triple}`.")
