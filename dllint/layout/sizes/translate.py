"""Between a spec's entries and an LLVM layout, as MLIR's export and import do it."""

from collections.abc import Iterable
from typing import NamedTuple

from dllint.base.cache import memoised
from dllint.facts import releases
from dllint.facts.dialects import Dialects
from dllint.facts.dlti import FUNCTION_POINTER, PROPERTIES, ValueKind, property_with_key
from dllint.facts.llvm.layout import (
    DEFAULTS,
    ENDIANNESS,
    POINTER,
    Alignment,
    FunctionAlignment,
    Key,
    Kind,
    LlvmLayout,
    Pointer,
    Setting,
)
from dllint.layout.sizes.entry_limits import is_usable
from dllint.layout.sizes.mlir_model import Pairs
from dllint.schemas.entries import numbers, stock_key
from dllint.syntax import values as v
from dllint.syntax.printing import show

_PROPERTIES = {
    Key(Kind(property_.component)): property_
    for property_ in PROPERTIES.values()
    if property_.component
}
_FLOATS = ("f16", "f32", "f64", "f80", "f128")
# Import writes these even where the string leaves them out, since MLIR's defaults differ.
# LLVM has no default of its own for i1, which import makes a byte.
ALWAYS_IMPORTED = (
    POINTER,
    *(Key(Kind.INTEGER, bits) for bits in (1, 8, 16, 32, 64)),
    *(Key(Kind.FLOAT, bits) for bits in (16, 64, 128)),
    ENDIANNESS,
)


class Exported(NamedTuple):
    """What export makes of a spec."""

    layout: LlvmLayout
    sources: dict[Key, v.Value]  # the spec's key for each key of the layout
    refused: tuple[v.Value, ...]  # keys on which export stops with an error
    is_faulty: bool  # some entry is left out for a fault of its own


def llvm_key(key: v.Value) -> Key | None:
    """Return the component that an entry exports as, following ModuleTranslation.cpp."""
    match key:
        case v.StringAttr(text) if (known := property_with_key(text)) and known.component:
            return Key(Kind(known.component))
        case v.IntegerType(width, "i"):
            return Key(Kind.INTEGER, width)
        case v.FloatType(name) if name in _FLOATS:
            return Key(Kind.FLOAT, int(name[1:]))
        case v.PointerType(space):
            return Key(Kind.POINTER, space)
    return None


@memoised
def export(entries: Pairs, dialects: Dialects) -> Exported:
    """Return the layout that export makes of a spec. A dialect's declared key counts as DLTI's."""
    stated, sources, refused, is_faulty = {}, {}, [], False
    for key, value in sorted(entries, key=lambda entry: isinstance(entry[0], v.Type)):
        stock = stock_key(key, dialects)
        target = llvm_key(stock)
        if stock is not key and isinstance(value, v.OpaqueAttr):  # only its dialect can read it
            refused.append(key)
        elif not is_usable(stock, value):
            is_faulty = True
        elif target is None:
            if key is not v.INDEX:
                refused.append(key)
        elif (setting := _setting(target, key, value)) is not None and target not in stated:
            stated[target], sources[target] = setting, key
    return Exported(LlvmLayout(stated), sources, tuple(refused), is_faulty)


def _setting(target: Key, key: v.Value, value: v.Value) -> Setting | None:
    """Return an entry's value as LLVM's setting, or None if export leaves it out."""
    match value:
        case v.StringAttr(text):
            return {"big": "E", "little": "e"}.get(text, text)
        case v.IntegerAttr(number):
            return None if target.kind is Kind.STACK and not number else number
        case v.DenseArrayAttr(_, elements):
            return tuple(map(int, elements))
        case v.FieldsAttr(_, ((_, bits), (_, dependent))):
            return FunctionAlignment(int(bits), dependent == "true") if bits else None
    stated = numbers(key, value)
    assert stated
    if isinstance(key, v.PointerType):
        return Pointer(stated.size, stated.abi, stated.preferred, stated.index_width)
    return Alignment(stated.abi, stated.preferred)


def as_entry(key: Key, setting: Setting | None, release: int) -> v.EntryAttr | None:
    """Return the entry that states a setting, if the release has one."""
    if (known := _PROPERTIES.get(key)) and setting is not None and release in known.releases:
        return v.EntryAttr(v.string(known.key), property_value(known.kind, setting))
    types = {
        Kind.FLOAT: v.FloatType(f"f{key.number}"),
        Kind.INTEGER: v.signless(key.number),
        Kind.POINTER: v.PointerType(key.number, None),
    }
    type_ = types.get(key.kind)
    if type_ is None or llvm_key(type_) is None or not isinstance(setting, Alignment | Pointer):
        return None
    element = v.signless(releases.element_bits(release))
    return v.EntryAttr(type_, v.dense_vector(tuple(setting), element))


def property_value(kind: ValueKind, setting: Setting) -> v.Value:
    """Return the attribute by which a DLTI property states one of LLVM's settings."""
    match setting:
        case str(letter) if kind is ValueKind.ENDIANNESS:
            return v.string("big" if letter == "E" else "little")
        case str(letter):
            return v.string(letter)
        case FunctionAlignment(bits, is_dependent):
            fields = (("alignment", bits), ("function_dependent", str(is_dependent).lower()))
            return v.FieldsAttr(FUNCTION_POINTER, fields)
        case tuple(widths):
            return v.DenseArrayAttr(v.I32, widths)
    return v.IntegerAttr(setting, v.I64 if kind is ValueKind.ALIGNMENT else v.IntegerType(64, "ui"))


def import_layout(layout: LlvmLayout, release: int) -> tuple[list[v.EntryAttr], list[Key]]:
    """Return the entries for a layout, types first, and the keys that no entry can hold.

    This follows DataLayoutImporter.cpp.
    """
    implied = {
        key: DEFAULTS.get(key, Alignment(8, 8))
        for key in ALWAYS_IMPORTED
        if key not in layout.stated
    }
    entries, lost = [], []
    for key, setting in {**layout.stated, **implied}.items():
        if setting == 0:  # a default space, or an open stack alignment
            continue
        if entry := as_entry(key, setting, release):
            entries.append(entry)
        else:
            lost.append(key)
    return sorted(entries, key=lambda entry: not isinstance(entry.key, v.Type)), lost


def entry_text(entry: v.EntryAttr, release: int) -> str:
    """Return an entry in the spelling of a release."""
    key, value = show(entry.key, 1000), show(entry.value, 1000)
    if release in releases.PAIR_ENTRIES:
        return f"{key} = {value}"
    return f"#dlti.dl_entry<{key}, {value}>"


def spec_text(entries: Iterable[v.EntryAttr], release: int) -> str:
    return f"#dlti.dl_spec<{', '.join(entry_text(entry, release) for entry in entries)}>"
