"""Reads an LLVM data layout string, and finds every component that LLVM would refuse.

The original is `DataLayout::parseLayoutString` in llvm/lib/IR/DataLayout.cpp.
"""

import re
from typing import NamedTuple

from dllint.base.arithmetic import LARGEST_ALIGNMENT, is_power_of_two
from dllint.base.cache import memoised
from dllint.base.literals import integer
from dllint.base.source import Span
from dllint.base.wording import clip, quote
from dllint.facts import releases
from dllint.facts.dlti import MANGLING_MODES
from dllint.facts.llvm.layout import (
    AGGREGATE,
    ELEMENT_ALIGNED,
    ENDIANNESS,
    Alignment,
    FunctionAlignment,
    Key,
    Kind,
    LlvmLayout,
    Pointer,
    Setting,
    component_text,
)

_LARGEST_NUMBER = 2**24 - 1
_LAX_LARGEST_ALIGNMENT = 262144
_FIELDS_READ = {"i": 2, "f": 2, "v": 2, "a": 2, "p": 4}
_POINTER_HEAD = r"p([uezo]*)(\d*)(?:\((.*)\))?"


class Component(NamedTuple):
    """One part of a layout string, between two dashes."""

    text: str
    span: Span  # in characters, within the string
    key: Key | None  # None if it sets nothing
    setting: Setting
    fault: str | None
    newer: range | None = None  # the releases that take it, if it is refused as their syntax

    @property
    def strict_spelling(self) -> str | None:
        """The spelling that every release takes, for a component that only lax ones do.

        It is empty if the component sets nothing.
        """
        lax = _parse(self.text, _ComponentReader(releases.STRICT_STRINGS.start - 1))
        if not self.text or not lax.is_valid or not (key := lax.components[0].key):
            return None
        setting = lax.components[0].setting
        if isinstance(setting, Alignment) and not setting.preferred:  # read as one byte
            setting = Alignment(setting.abi, 8)
        bits = setting.bits if isinstance(setting, FunctionAlignment) else setting
        if key.kind in (Kind.STACK, Kind.FUNCTION_POINTER) and not bits:
            return ""
        text = component_text(key, setting)
        return text if parse_string(text, releases.NEWEST).is_valid else None

    @property
    def refusal(self) -> str:
        return f"LLVM refuses the component {clip(quote(self.text))}: {self.fault}"


class ParsedString(NamedTuple):
    """A layout string cut into its components, with the layout that they give."""

    components: tuple[Component, ...]
    layout: LlvmLayout

    @property
    def is_valid(self) -> bool:
        return not any(component.fault for component in self.components)

    @property
    def refusals(self) -> list[str]:
        return [component.refusal for component in self.components if component.fault]

    @property
    def repeated_keys(self) -> set[Key]:
        """The keys that the string sets twice, to different values."""
        stated = self.layout.stated
        return {
            key
            for _, _, key, setting, *_ in self.components
            if key and key.kind is not Kind.NON_INTEGRAL and setting != stated[key]
        }


class _BadComponent(Exception):
    def __init__(self, reason: str, newer: range | None = None) -> None:
        super().__init__(reason)
        self.newer = newer


@memoised
def parse_string(text: str, release: int) -> ParsedString:
    return _parse(text, _ComponentReader(release))


@memoised
def parse_dxc_string(text: str) -> ParsedString:
    """Parse a string as DXC does, which is a fork of LLVM 3.7.

    It is as lax as any release, and lets i8 have any alignment.
    """
    return _parse(text, _ComponentReader(releases.OLDEST, allows_wide_i8=True))


def _parse(text: str, reader: "_ComponentReader") -> ParsedString:
    components, start = [], 0
    for part in text.split("-") if text else ():
        span = Span(start, start + len(part))
        start = span.end + 1
        try:
            components.append(Component(part, span, *reader.read(part), None))
        except _BadComponent as refusal:
            components.append(Component(part, span, None, (), str(refusal), refusal.newer))
    stated: dict[Key, Setting] = {}
    for _, _, key, setting, *_ in components:
        if key and key.kind is Kind.NON_INTEGRAL:  # the one component that adds up
            earlier = stated.get(key, ())
            assert isinstance(earlier, tuple)
            assert isinstance(setting, tuple)
            stated[key] = (*earlier, *setting)
        elif key:
            stated[key] = setting
    return ParsedString(tuple(components), LlvmLayout(stated))


class _ComponentReader:
    def __init__(self, release: int, *, allows_wide_i8: bool = False) -> None:
        self.release, self.allows_wide_i8 = release, allows_wide_i8
        self.space_names: set[str] = set()
        self.is_strict = release in releases.STRICT_STRINGS

    def read(self, text: str) -> tuple[Key | None, Setting]:
        head, *fields = text.split(":")
        letter, rest = head[:1], head[1:]
        if not text:
            raise _BadComponent("it is empty; remove the extra '-'")
        # Old releases stop reading after the fields that they want.
        is_end_read = letter == "n" or len(fields) <= _FIELDS_READ.get(letter, 0) + 1
        if not self.is_strict and text.endswith(":") and is_end_read:
            raise _BadComponent("it ends in ':'")
        if letter == "s":  # obsolete, and skipped by LLVM
            return None, ()
        if text == "ve":
            self._require(releases.STRING_ELEMENT_ALIGNMENT)
            return ELEMENT_ALIGNED, ()
        if head == "ni":
            return Key(Kind.NON_INTEGRAL), self._non_integral(fields)
        if letter == "n":
            return Key(Kind.NATIVE_WIDTHS), tuple(
                self._width(field, any_size=True) for field in (rest, *fields)
            )
        if letter == "p":
            return self._pointer(head, fields)
        if letter and letter in "ifva":
            return self._scalar(letter, rest, fields)
        if letter == "m":
            if rest or len(fields) != 1 or fields[0] not in MANGLING_MODES:
                raise _BadComponent(
                    f"the mangling mode is m: and one of {', '.join(MANGLING_MODES)}"
                )
            return Key(Kind.MANGLING), fields[0]
        if not letter or letter not in "eESFPAG":
            raise _BadComponent(
                "no component starts like that; there are e E m p i f v a n ni S F P A G"
            )
        if self.is_strict and (fields or (letter in "eE" and rest)):
            raise _BadComponent(f"nothing may follow {letter if letter in 'eE' else clip(head)}")
        return self._single(letter, rest)

    def _require(self, known: range) -> None:
        if self.release not in known:
            raise _BadComponent(f"it is for {releases.describe(known)}", known)

    def _single(self, letter: str, rest: str) -> tuple[Key, Setting]:
        if letter in "eE":
            return ENDIANNESS, letter
        if letter in "PAG":
            return Key(Kind(letter)), self._space(rest)
        if letter == "S":
            bits = self._alignment(rest, "stack alignment", zero=not self.is_strict, lax=True)
            return Key(Kind.STACK), bits
        if rest[:1] not in ("i", "n"):
            raise _BadComponent("function pointer alignment is Fi or Fn, then the alignment")
        bits = self._alignment(rest[1:], "alignment", zero=not self.is_strict, lax=True)
        return Key(Kind.FUNCTION_POINTER), FunctionAlignment(bits, is_dependent=rest[0] == "n")

    def _non_integral(self, fields: list[str]) -> Setting:
        spaces = tuple(
            self._space(field) if self.is_strict else self._number(field, "address space")
            for field in fields
        )
        if not spaces or 0 in spaces:
            raise _BadComponent("ni lists address spaces other than 0, as in ni:1:2")
        return spaces

    def _scalar(self, letter: str, size: str, fields: list[str]) -> tuple[Key, Setting]:
        if not fields or (len(fields) > 2 and self.is_strict):
            head = "a" if letter == "a" else f"{letter}{clip(size) or 'SIZE'}"
            raise _BadComponent(f"the form is {head}:ABI[:PREFERRED], with alignments in bits")
        if letter == "a":
            if size and self._number(size, "size"):
                raise _BadComponent("aggregates take no size; write a:ABI[:PREFERRED]")
            key = AGGREGATE
        elif self.is_strict:
            key = Key(Kind(letter), self._width(size))
        else:
            key = Key(Kind(letter), self._space(size or "0"))  # the same range: 0 passes
        abi = self._alignment(fields[0], "ABI alignment", zero=letter == "a")
        if key == (Kind.INTEGER, 8) and abi != 8 and not self.allows_wide_i8:
            raise _BadComponent(f"i8 must have an ABI alignment of 8, not {abi}")
        return key, Alignment(abi, self._preferred(fields[1:2], abi, zero=not self.is_strict))

    def _pointer(self, head: str, fields: list[str]) -> tuple[Key, Setting]:
        match = re.fullmatch(_POINTER_HEAD, head, re.ASCII)
        if not match or len(fields) < 2 or (len(fields) > 4 and self.is_strict):
            raise _BadComponent("the form is p[SPACE]:SIZE:ABI[:PREFERRED[:INDEX]], in bits")
        flags, space, name = match[1], self._space(match[2] or "0"), match[3]
        null_flags, flags = re.sub("[ue]", "", flags), re.sub("[zo]", "", flags)
        if len(null_flags) > 1:
            raise _BadComponent("a pointer takes one of the flags z and o, once")
        if (flags or name is not None) and self.release not in releases.STRING_POINTER_FLAGS:
            raise _BadComponent("this release has no pointer flags or named address spaces")
        if flags and space == 0:
            raise _BadComponent("address space 0 takes neither of the flags u and e")
        if name is not None and (not name or name in ("A", "G", "P")):
            raise _BadComponent(f"an address space cannot be named {quote(name)}")
        if name is not None:
            if name in self.space_names:
                raise _BadComponent(f"the name {clip(quote(name))} is taken; give each name once")
            self.space_names.add(name)
        size = self._width(fields[0], any_size=True)
        abi = self._alignment(fields[1], "ABI alignment", lax=True)
        preferred = self._preferred(fields[2:3], abi, lax=True)
        index = self._width(fields[3], any_size=True) if len(fields) > 3 else size
        if index > size and self.release in releases.STRING_INDEX_WITHIN_SIZE:
            raise _BadComponent(f"the index width {index} is above the pointer size {size}")
        if null_flags:
            self._require(releases.STRING_NULL_FLAGS)
        return Key(Kind.POINTER, space), Pointer(size, abi, preferred, index)

    def _preferred(
        self, fields: list[str], abi: int, *, zero: bool = False, lax: bool = False
    ) -> int:
        if not fields:
            return abi
        preferred = self._alignment(fields[0], "preferred alignment", zero=zero, lax=lax)
        if max(preferred, 8) < abi:
            raise _BadComponent(
                f"the preferred alignment {preferred} is below the ABI alignment {abi}"
            )
        return preferred

    def _number(self, text: str, noun: str) -> int:
        if not (text.isascii() and text.isdigit()):
            raise _BadComponent(f"the {noun} must be a decimal number, not {clip(quote(text))}")
        if integer(text) >= 2**32:
            raise _BadComponent(f"the {noun} {clip(text)} is too large")
        return integer(text)

    def _space(self, text: str) -> int:
        space = self._number(text, "address space")
        if space > _LARGEST_NUMBER:
            raise _BadComponent(f"{space} is above the largest allowed, {_LARGEST_NUMBER}")
        return space

    def _width(self, text: str, *, any_size: bool = False) -> int:
        width = self._number(text, "size")
        if width == 0 or (width > _LARGEST_NUMBER and (self.is_strict or not any_size)):
            raise _BadComponent(f"a size is from 1 to {_LARGEST_NUMBER} bits, not {width}")
        return width

    def _alignment(self, text: str, noun: str, *, zero: bool = False, lax: bool = False) -> int:
        """Read an alignment. `lax` marks those that old releases do not bound."""
        bits = self._number(text, noun)
        largest = LARGEST_ALIGNMENT if self.is_strict else 2**32 if lax else _LAX_LARGEST_ALIGNMENT
        if not (zero and bits == 0) and not (8 <= bits <= largest and is_power_of_two(bits)):
            hint = f"; for {bits} bytes write {bits * 8}" if bits in (1, 2, 4) else ""
            raise _BadComponent(
                f"the {noun} is {bits}, but must be a power of two from 8 to {largest} bits{hint}"
            )
        return bits
