"""An LLVM data layout: what it states, and what is in force once the defaults are added."""

from bisect import bisect_left
from collections.abc import Mapping

from dllint.base.arithmetic import power_of_two_above
from dllint.base.cache import memoised

# Keys are the heads of the string's components ("i64", "p0", "S"); numbers are in bits.
#   i f v a: (abi, preferred)     p: (size, abi, preferred, index)     F: (kind, alignment)
Setting = tuple[int | str, ...]

DEFAULTS: dict[str, Setting] = {
    "e": ("e",),
    "p0": (64, 64, 64, 64),
    "i8": (8, 8),
    "i16": (16, 16),
    "i32": (32, 32),
    "i64": (32, 64),
    "f16": (16, 16),
    "f32": (32, 32),
    "f64": (64, 64),
    "f128": (128, 128),
    "v64": (64, 64),
    "v128": (128, 128),
    "a": (0, 64),
    "A": (0,),
    "P": (0,),
    "G": (0,),
}
_NOUNS = {
    "e": "endianness",
    "m": "mangling mode",
    "n": "list of native integer widths",
    "ni": "list of non-integral address spaces",
    "S": "stack alignment",
    "F": "function pointer alignment",
    "A": "alloca address space",
    "P": "program address space",
    "G": "global address space",
    "a": "alignment of aggregates",
    "p0": "pointer layout",
}


class LlvmLayout:
    """Equal layouts from `of` are mostly one object, which makes them cheap cache keys."""

    def __init__(self, stated: Mapping[str, Setting]) -> None:
        self.stated = stated
        self._all = {**DEFAULTS, **stated}
        self._integer_widths = sorted(int(key[1:]) for key in self._all if key[0] == "i")

    @staticmethod
    def of(stated: Mapping[str, Setting]) -> "LlvmLayout":
        return _layout(tuple(stated.items()))

    def __str__(self) -> str:
        return "-".join(component_text(key, setting) for key, setting in self.stated.items())

    def deciding_key(self, key: str) -> str:
        """The key whose setting answers for `key`."""
        if key in self._all:
            return key
        if key[0] == "i":
            index = bisect_left(self._integer_widths, int(key[1:]))
            return f"i{self._integer_widths[min(index, len(self._integer_widths) - 1)]}"
        return "p0" if key[0] == "p" else key

    def effective(self, key: str) -> Setting | None:
        """None for a property that has no default, such as the mangling mode."""
        setting = self._all.get(self.deciding_key(key))
        if setting is None and key[0] in "fv":
            natural = 8 * power_of_two_above(-(-int(key[1:]) // 8))
            return natural, natural
        return setting

    def numbers(self, key: str) -> list[int]:
        return [int(number) for number in self.effective(key) or ()]

    @property
    def is_big_endian(self) -> bool:
        return self._all["e"] == ("E",)


@memoised
def _layout(stated: tuple[tuple[str, Setting], ...]) -> LlvmLayout:
    return LlvmLayout(dict(stated))


def component_text(key: str, setting: Setting) -> str:
    """The shortest component that states a setting."""
    fields = list(setting)
    if key[0] == "p" and fields[3] == fields[0]:
        fields.pop()
    if key[0] in "ifvap" and len(fields) < 4 and fields[-1] == fields[-2]:
        fields.pop()
    if key in ("e", "n", "S", "F", "A", "P", "G"):
        return key.replace("e", "") + (":" if key == "n" else "").join(map(str, fields))
    return ":".join(map(str, ["p" if key == "p0" else key, *fields]))


def noun(key: str) -> str:
    if key in _NOUNS:
        return _NOUNS[key]
    if key[0] == "p":
        return f"layout of pointers in address space {key[1:]}"
    return f"alignment of {key[1:]}-bit vectors" if key[0] == "v" else f"alignment of {key}"
