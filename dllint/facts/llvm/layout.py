"""An LLVM data layout: what it states, and what is in force once the defaults are added."""

from bisect import bisect_left
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from dllint.base.arithmetic import power_of_two_above
from dllint.base.wording import clip


class Kind(StrEnum):
    """The kinds of component in a layout string, by their letters."""

    ENDIANNESS = "e"
    MANGLING = "m"
    INTEGER = "i"
    FLOAT = "f"
    VECTOR = "v"
    ELEMENT_ALIGNED = "ve"
    AGGREGATE = "a"
    POINTER = "p"
    NATIVE_WIDTHS = "n"
    NON_INTEGRAL = "ni"
    STACK = "S"
    FUNCTION_POINTER = "F"
    ALLOCA_SPACE = "A"
    PROGRAM_SPACE = "P"
    GLOBAL_SPACE = "G"


TYPE_KINDS = (Kind.INTEGER, Kind.FLOAT, Kind.VECTOR, Kind.AGGREGATE, Kind.POINTER)
SPACE_KINDS = (Kind.ALLOCA_SPACE, Kind.PROGRAM_SPACE, Kind.GLOBAL_SPACE)


class Key(NamedTuple):
    """The thing that one component of a layout string sets, such as the alignment of `i64`."""

    kind: Kind
    number: int = 0  # the width of a type, or the address space of a pointer

    @property
    def noun(self) -> str:
        """What it sets, in the words of a message."""
        match self:
            case Key(Kind.POINTER, space) if space:
                return f"layout of pointers in address space {space}"
            case Key(Kind.VECTOR, width):
                return f"alignment of {width}-bit vectors"
            case Key(Kind.INTEGER | Kind.FLOAT as kind, width):
                return f"alignment of {kind}{width}"
        return _NOUNS[self.kind]


class Alignment(NamedTuple):
    """A type's ABI alignment and preferred alignment, in bits like all the numbers of a layout."""

    abi: int
    preferred: int


class Pointer(NamedTuple):
    """The size, the alignments and the index width of the pointers into one address space."""

    size: int
    abi: int
    preferred: int
    index_width: int


class FunctionAlignment(NamedTuple):
    """The alignment of function pointers."""

    bits: int
    is_dependent: bool  # on the function's own alignment


# A letter for endianness and mangling, a set of widths or spaces, or one number.
Setting = Alignment | Pointer | FunctionAlignment | str | tuple[int, ...] | int

ENDIANNESS, POINTER, AGGREGATE = Key(Kind.ENDIANNESS), Key(Kind.POINTER), Key(Kind.AGGREGATE)
ALLOCA_SPACE, ELEMENT_ALIGNED = Key(Kind.ALLOCA_SPACE), Key(Kind.ELEMENT_ALIGNED)
# As in llvm/lib/IR/DataLayout.cpp.
DEFAULTS: dict[Key, Setting] = {
    ENDIANNESS: "e",
    POINTER: Pointer(64, 64, 64, 64),
    **{Key(Kind.INTEGER, bits): Alignment(bits, bits) for bits in (8, 16, 32)},
    Key(Kind.INTEGER, 64): Alignment(32, 64),
    **{Key(Kind.FLOAT, bits): Alignment(bits, bits) for bits in (16, 32, 64, 128)},
    **{Key(Kind.VECTOR, bits): Alignment(bits, bits) for bits in (64, 128)},
    AGGREGATE: Alignment(0, 64),
    **{Key(kind): 0 for kind in SPACE_KINDS},
}
_NOUNS = {
    Kind.ENDIANNESS: "endianness",
    Kind.MANGLING: "mangling mode",
    Kind.NATIVE_WIDTHS: "list of native integer widths",
    Kind.NON_INTEGRAL: "list of non-integral address spaces",
    Kind.STACK: "stack alignment",
    Kind.FUNCTION_POINTER: "function pointer alignment",
    Kind.ALLOCA_SPACE: "alloca address space",
    Kind.PROGRAM_SPACE: "program address space",
    Kind.GLOBAL_SPACE: "global address space",
    Kind.ELEMENT_ALIGNED: "alignment of vectors by their elements",
    Kind.AGGREGATE: "alignment of aggregates",
    Kind.POINTER: "pointer layout",
}


class LlvmLayout:
    """The settings that a layout states. Two are equal if they state the same, in one order."""

    def __init__(self, stated: Mapping[Key, Setting]) -> None:
        self.stated = stated
        self._all = {**DEFAULTS, **stated}
        self._integer_widths = sorted(key.number for key in self._all if key.kind is Kind.INTEGER)
        self._items = tuple(stated.items())
        self._hash = hash(self._items)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, LlvmLayout) and self._items == other._items

    def __str__(self) -> str:
        return "-".join(component_text(key, setting) for key, setting in self._items)

    @property
    def canonical(self) -> dict[Key, Setting]:
        """The settings in a form that is equal where `DataLayout::operator==` says so."""
        found = dict(self._all)
        found[AGGREGATE] = Alignment(*(max(bits, 8) for bits in self.alignment(AGGREGATE)))
        if isinstance(spaces := found.get(Key(Kind.NON_INTEGRAL)), tuple):
            found[Key(Kind.NON_INTEGRAL)] = tuple(sorted(set(spaces)))
            found = {Key(Kind.POINTER, space): self.pointer() for space in spaces} | found
        return found

    def deciding_key(self, key: Key) -> Key:
        """Return the key whose setting answers for `key`."""
        if key in self._all:
            return key
        if key.kind is Kind.INTEGER:
            widths = self._integer_widths
            return Key(key.kind, widths[min(bisect_left(widths, key.number), len(widths) - 1)])
        return POINTER if key.kind is Kind.POINTER else key

    def effective(self, key: Key) -> Setting | None:
        """Return a setting as stated or by default, or None if it has neither."""
        setting = self._all.get(self.deciding_key(key))
        if setting is None and key.kind in TYPE_KINDS:
            natural = 8 * power_of_two_above(-(-key.number // 8))
            return Alignment(natural, natural)
        return setting

    def alignment(self, key: Key) -> Alignment | Pointer:
        setting = self.effective(key)
        assert isinstance(setting, Alignment | Pointer)
        return setting

    def placement(self, key: Key) -> tuple[int, ...]:
        """Return the part of a type's setting that decides where it lies in a struct."""
        setting = self.alignment(key)
        return (setting.size, setting.abi) if isinstance(setting, Pointer) else (setting.abi,)

    def aligns_by_element(self, key: Key) -> bool:
        """Return whether vectors of this width take the alignment of their element."""
        return key.kind is Kind.VECTOR and ELEMENT_ALIGNED in self.stated and key not in self.stated

    def pointer(self, space: int = 0) -> Pointer:
        setting = self.effective(Key(Kind.POINTER, space))
        assert isinstance(setting, Pointer)
        return setting

    @property
    def is_big_endian(self) -> bool:
        return self._all[ENDIANNESS] == "E"


def extremes(key: Key) -> tuple[Setting, Setting]:
    """Return two settings of a type's component, so far apart that they decide no number alike."""
    if key.kind is Kind.POINTER:
        return Pointer(16, 8, 8, 16), Pointer(256, 256, 256, 256)
    # No target aligns a scalar beyond its size.
    widest = 256 if key == AGGREGATE else 8 * power_of_two_above(-(-key.number // 8))
    return Alignment(8, 8), Alignment(max(widest, 8), max(widest, 8))


def component_text(key: Key, setting: Setting) -> str:
    """Return the shortest component that states a setting."""
    head = f"{key.kind}{key.number or ''}"
    match setting:
        case Pointer(size, abi, preferred, index_width):
            shown = 4 if index_width != size else 3 if preferred != abi else 2
            return ":".join(map(str, (head, *setting[:shown])))
        case Alignment(abi, preferred):
            return f"{head}:{abi}" if preferred == abi else f"{head}:{abi}:{preferred}"
        case FunctionAlignment(bits, is_dependent):
            return f"F{'n' if is_dependent else 'i'}{bits}"
        case tuple(numbers):
            listed = ":".join(map(str, numbers))
            return f"ni:{listed}" if key.kind is Kind.NON_INTEGRAL else head + listed
        case str(letter):
            return f"m:{letter}" if key.kind is Kind.MANGLING else letter
    return f"{head}{setting}"


def setting_in_words(key: Key, layout: LlvmLayout) -> str:
    """Return the value that a layout gives a key, in the words of a message."""
    match setting := layout.effective(key):
        case None:
            return "unset"
        case Pointer(size, abi, preferred, index_width):
            details = {
                f"aligned to {abi}": abi != size,
                f"{preferred} preferred": preferred != abi,
                f"index {index_width}": index_width != size,
            }
            listed = ", ".join(detail for detail, applies in details.items() if applies)
            return f"{size} bits ({listed})" if listed else f"{size} bits"
        case Alignment(abi, preferred):
            return f"{abi} bits" if preferred == abi else f"{abi} bits ({preferred} preferred)"
        case FunctionAlignment(bits, is_dependent):
            return f"{bits} bits ({'by' if is_dependent else 'apart from'} the function's)"
        case tuple(numbers):
            return clip(":".join(map(str, numbers)))
    if key.kind is Kind.ENDIANNESS:
        return "big" if layout.is_big_endian else "little"
    return f"{setting} bits" if key.kind is Kind.STACK else str(setting)
