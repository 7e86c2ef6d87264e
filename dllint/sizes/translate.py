"""Between a spec's entries and an LLVM layout, as MLIR's export and import do it."""

from collections.abc import Iterable
from typing import NamedTuple

from dllint.base.cache import memoised
from dllint.facts import releases
from dllint.facts.dlti import PROPERTIES
from dllint.llvm.layout import DEFAULTS, LlvmLayout, Setting
from dllint.schemas.entries import numbers
from dllint.sizes.entry_limits import is_usable
from dllint.sizes.mlir_model import Pairs
from dllint.syntax import values as v
from dllint.syntax.printing import show

_PROPERTY_KEYS = {each.key: each.component for each in PROPERTIES.values() if each.component}
_PROPERTY_NAMES = {key: name for name, key in _PROPERTY_KEYS.items()}
_FLOATS = ("f16", "f32", "f64", "f80", "f128")
# Import writes these even where the string leaves them out, since MLIR's defaults differ.
# LLVM has no default of its own for i1, which import makes a byte.
ALWAYS_IMPORTED = ("p0", "i1", "i8", "i16", "i32", "i64", "f16", "f64", "f128", "e")


class Exported(NamedTuple):
    layout: LlvmLayout
    sources: dict[str, v.Value]  # the spec's key for each key of the layout
    refused: tuple[v.Value, ...]  # keys on which export stops with an error
    is_faulty: bool  # some entry is left out for a fault of its own


def llvm_key(key: v.Value) -> str | None:
    """The component that an entry exports as."""
    match key:
        case v.StringAttr(text):
            return _PROPERTY_KEYS.get(text)
        case v.IntegerType(width, "i"):
            return f"i{width}"
        case v.FloatType(name) if name in _FLOATS:
            return name
        case v.PointerType(space):
            return f"p{space}"
    return None


@memoised
def export(entries: Pairs) -> Exported:
    stated, sources, refused, is_faulty = {}, {}, [], False
    for key, value in sorted(entries, key=lambda entry: isinstance(entry[0], v.Type)):
        target = llvm_key(key)
        if not is_usable(key, value):
            is_faulty = True
        elif target is None:
            if key is not v.INDEX:
                refused.append(key)
        elif (setting := _setting(target, key, value)) and target not in stated:
            stated[target], sources[target] = setting, key
    return Exported(LlvmLayout.of(stated), sources, tuple(refused), is_faulty)


def _setting(target: str, key: v.Value, value: v.Value) -> Setting | None:
    match value:
        case v.StringAttr(text):
            return ({"big": "E", "little": "e"}.get(text, text),)
        case v.IntegerAttr(number):
            return None if target == "S" and not number else (number,)
        case v.DenseArrayAttr(_, elements):
            return elements
        case v.FieldsAttr(_, ((_, bits), (_, dependent))):
            return ("n" if dependent == "true" else "i", bits) if bits else None
    stated = numbers(key, value)
    assert stated
    if isinstance(key, v.PointerType):
        return stated.size, stated.abi, stated.preferred, stated.index_width
    return stated.abi, stated.preferred


def as_entry(key: str, setting: Setting, release: int) -> v.EntryAttr | None:
    """The entry that states a setting, if the release has one."""
    if key in _PROPERTY_NAMES:
        name = _PROPERTY_NAMES[key]
        is_known = release in PROPERTIES[name.removeprefix("dlti.")].releases
        return v.EntryAttr(v.string(name), _property_value(key, setting)) if is_known else None
    type_: v.Value
    if key in _FLOATS:
        type_ = v.FloatType(key)
    elif key[0] == "i":
        type_ = v.signless(int(key[1:]))
    elif key[0] == "p":
        type_ = v.PointerType(int(key[1:]), None)
    else:
        return None
    element = v.signless(releases.element_bits(release))
    return v.EntryAttr(type_, v.dense_vector(tuple(map(int, setting)), element))


def _property_value(key: str, setting: Setting) -> v.Value:
    if key in ("e", "m"):
        text = str(setting[0])
        return v.string({"e": "little", "E": "big"}[text] if key == "e" else text)
    if key == "n":
        return v.DenseArrayAttr(v.I32, setting)
    if key == "F":
        dependent = "true" if setting[0] == "n" else "false"
        fields = (("alignment", setting[1]), ("function_dependent", dependent))
        return v.FieldsAttr("dlti.function_pointer_alignment", fields)
    return v.IntegerAttr(int(setting[0]), v.I64 if key == "S" else v.IntegerType(64, "ui"))


def import_layout(layout: LlvmLayout, release: int) -> tuple[list[v.EntryAttr], list[str]]:
    """The entries for a layout, types first, and the keys that no entry can hold."""
    implied = {
        key: DEFAULTS.get(key, (8, 8)) for key in ALWAYS_IMPORTED if key not in layout.stated
    }
    entries, lost = [], []
    for key, setting in {**layout.stated, **implied}.items():
        if key in ("A", "P", "G", "S") and setting == (0,):
            continue
        if entry := as_entry(key, setting, release):
            entries.append(entry)
        else:
            lost.append(key)
    return sorted(entries, key=lambda entry: not isinstance(entry.key, v.Type)), lost


def entry_text(entry: v.EntryAttr, release: int) -> str:
    key, value = show(entry.key, 1000), show(entry.value, 1000)
    if release in releases.PAIR_ENTRIES:
        return f"{key} = {value}"
    return f"#dlti.dl_entry<{key}, {value}>"


def spec_text(entries: Iterable[v.EntryAttr], release: int) -> str:
    return f"#dlti.dl_spec<{', '.join(entry_text(entry, release) for entry in entries)}>"


def setting_text(key: str, setting: Setting | None, release: int) -> str | None:
    """The entry to write for a setting."""
    entry = as_entry(key, setting, release) if setting else None
    return entry_text(entry, release) if entry else None
