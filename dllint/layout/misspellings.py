"""Near misses of DLTI's keys and of the attribute names that carry a layout."""

from collections.abc import Collection

from dllint.base.cache import memoised
from dllint.base.errors import nearest
from dllint.facts.dialects import UPSTREAM, Dialects
from dllint.facts.dlti import OP_ATTRIBUTES, PROPERTIES

_NAMES = (
    *OP_ATTRIBUTES,
    "llvm.data_layout",
    "llvm.target_triple",
    "cir.record_layouts",
    "cir.triple",
)
_SHORTENED = {
    "llvm.triple": "llvm.target_triple",
    "triple": "llvm.target_triple",
    "llvm.layout": "llvm.data_layout",
    "llvm.target_datalayout": "llvm.data_layout",
    "llvm.target_data_layout": "llvm.data_layout",
    "cir.target_triple": "cir.triple",
}
# Cheap to test, and true of every slip worth a closer look.
_HINTS = ("spec", "map", "lay", "data", "trip", "targ", "record")
_ALIKE = 0.88


def _is_slip_for(prefix: str, dialect: str) -> bool:
    """Return whether a prefix is a dialect's name with one slip of a letter. `my_dlti` is not."""
    prefix = prefix.lower()
    if prefix == dialect or dialect == "cir":  # one letter from `fir`
        return prefix == dialect
    is_no_longer = len(prefix) <= len(dialect) or set(prefix) <= set(dialect)
    return is_no_longer and prefix not in UPSTREAM and bool(nearest(prefix, [dialect], 0.75))


def _intended(text: str, names: Collection[str]) -> str | None:
    """Return the one of `names` that a text most likely misspells, if any."""
    if text in names:
        return None
    prefix, dot, tail = text.partition(".")
    for name in names:
        dialect, _, wanted = name.partition(".")
        if not dot:  # no prefix, or one joined with something else
            rest = text[len(dialect) + 1 :] if text.lower().startswith(dialect) else text
            if _is_alike(rest, wanted):
                return name
        elif _is_alike(tail, wanted) and _is_slip_for(prefix, dialect):
            return name
    return None


def _is_alike(text: str, wanted: str) -> bool:
    if abs(len(text) - len(wanted)) > 2 or len(set(text.lower()) ^ set(wanted)) > 2:
        return False
    return sorted(text) == sorted(wanted) or bool(nearest(text, [wanted], _ALIKE))


def intended_key(key: str, dialects: Dialects) -> str | None:
    """Return the DLTI key that a key misspells. Those under `dlti.` are left to the verifier."""
    if key.startswith("dlti.") or dialects.declared_property(key):
        return None
    return None if key.partition(".")[0] in dialects.names else _intended_key(key)


@memoised
def _intended_key(key: str) -> str | None:
    return _intended(key, [property_.key for property_ in PROPERTIES.values()])


def intended_attribute(name: str, siblings: Collection[str]) -> str | None:
    """Return the attribute that a name was meant to be, unless the op has that one too."""
    intended = _intended_attribute(name)
    return None if intended in siblings else intended


@memoised
def _intended_attribute(name: str) -> str | None:
    if not any(hint in name.lower() for hint in _HINTS) or name == "map":
        return None
    return _SHORTENED.get(name) or _intended(name, _NAMES)
