"""The model of an `[entries.KEY]` table, which refuses one that no value can satisfy."""

import math
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import Field, model_validator

from dllint.base.arithmetic import is_alignment
from dllint.base.wording import clip
from dllint.facts.dlti import MANGLING_MODES, Property, ValueKind
from dllint.facts.entries import KINDS, DeclaredEntry, Plain
from dllint.settings.table import StrictTable

Number = int | Annotated[float, Field(allow_inf_nan=False)]
_NUMERIC = ("integer", "float")
_SAMPLES: dict[str, Plain] = {"boolean": True, "string": "text"}
_ALIGNMENTS = [0, *filter(is_alignment, (2**power for power in range(32)))]


class EntryTable(StrictTable):
    """What a string key may hold, in a spec, a device or a map."""

    type: Literal["integer", "float", "string", "boolean"] | None = Field(
        None, description="The kind of attribute. Without it, whatever the other settings allow."
    )
    minimum: Number | None = Field(None, description="The least value.")
    maximum: Number | None = Field(None, description="The greatest value.")
    multiple_of: Number | None = Field(None, description="A positive number that divides it.")
    one_of: list[bool | Number | str] | None = Field(None, description="The only values.")
    required_in: Literal["device", "spec"] | None = Field(
        None, description="Whether each device, or each outermost spec, must have the key."
    )
    description: str = Field("", description="What it means, for messages and hovers.")

    @model_validator(mode="after")
    def _is_satisfiable(self) -> "EntryTable":
        """Raise `ValueError` if the table's settings contradict each other."""
        if self._bounds and self.type not in (None, *_NUMERIC):
            raise ValueError(f"{self._bounds[0]} is for numbers, but the type is {self.type}")
        if self.multiple_of is not None and self.multiple_of <= 0:
            raise ValueError(f"multiple-of must be positive, but is {self.multiple_of}")
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise ValueError(f"the minimum, {self.minimum}, is above the maximum, {self.maximum}")
        if self.one_of == []:
            raise ValueError("one-of is empty, so it allows no value")
        for choice in self._choices:
            if reason := self._refusal(choice):
                raise ValueError(f"one-of has {clip(repr(choice))}, but {reason}")
        if self._bounds and self._example is None:
            wanted = f"multiple of {self.multiple_of}" if self.multiple_of else "integer"
            raise ValueError(f"there is no {wanted} from {self.minimum} to {self.maximum}")
        return self

    def _example_of(self, known: Property) -> Plain | None:
        """Return a value that both the table and DLTI allow, or raise `ValueError` if none is."""
        values: dict[ValueKind, list[int] | list[str]] = {
            ValueKind.ENDIANNESS: ["little", "big"],
            ValueKind.MANGLING: [*MANGLING_MODES],
            ValueKind.ALIGNMENT: _ALIGNMENTS,
            ValueKind.MEMORY_SPACE: [
                space
                for space in (*self._choices, self._least(0), 0)
                if type(space) is int and 0 <= space < 2**24
            ],
        }
        possible = [value for value in values.get(known.kind, ()) if not self._refusal(value)]
        for choice in self._choices:
            if choice not in possible or isinstance(choice, bool | float):
                raise ValueError(f"one-of has {clip(repr(choice))}, which is no valid {known.name}")
        if self._kinds and not possible:
            raise ValueError(f"this table allows no valid {known.name}")
        # An alignment of 0 says nothing, so it makes a poor example.
        return next(iter(self._choices or sorted(possible, key=lambda value: not value)), None)

    def declaration(self, key: str, known: Property | None) -> DeclaredEntry:
        """Return the table as the record that rules read, or raise `ValueError`.

        `known` is the DLTI property that the key names, if it names one.
        """
        example = self._example_of(known) if known else self._example
        return DeclaredEntry(
            key,
            self._kinds,
            self.minimum,
            self.maximum,
            self.multiple_of,
            tuple(dict.fromkeys((KINDS[type(choice)], choice) for choice in self._choices)),
            example,
            self.required_in,
            self.description,
        )

    @property
    def _bounds(self) -> list[str]:
        """The names of the numeric settings that the table has."""
        given = {"minimum": self.minimum, "maximum": self.maximum, "multiple-of": self.multiple_of}
        return [name for name, number in given.items() if number is not None]

    @property
    def _choices(self) -> list[Plain]:
        """The values of `one-of`, as floats if the type is float."""
        is_float = self.type == "float"
        return [
            float(choice) if is_float and type(choice) is int else choice
            for choice in self.one_of or ()
        ]

    @property
    def _kinds(self) -> tuple[str, ...]:
        """The kinds of attribute that are allowed, stated or implied. Empty means any."""
        listed = tuple(dict.fromkeys(KINDS[type(choice)] for choice in self._choices))
        return (self.type,) if self.type else listed or (_NUMERIC if self._bounds else ())

    @property
    def _example(self) -> Plain | None:
        """A value that the table allows, for help and completion, if there is one."""
        if self._choices or self.type in _SAMPLES:
            return self._choices[0] if self._choices else _SAMPLES[self.type or ""]
        highest = self.maximum if self.maximum is not None else 1
        step = self._step
        below = math.floor(_exact(highest) / step) * step if step else _exact(highest)
        numbers = (self._least(1), self._plain(below))
        return next((number for number in numbers if not self._refusal(number)), None)

    @property
    def _step(self) -> Fraction:
        """The number that divides every allowed number, or 0 if there is none."""
        step = _exact(self.multiple_of or 0)
        return Fraction(step.numerator or 1) if self.type == "integer" else step

    def _least(self, floor: int) -> float:
        """Return the least number from `floor` up that `minimum` and `multiple-of` allow."""
        start, step = (
            _exact(max(floor, floor if self.minimum is None else self.minimum)),
            self._step,
        )
        return self._plain(math.ceil(start / step) * step if step else start)

    def _plain(self, number: Fraction) -> float:
        """Return a fraction as the int or the float that TOML would hold."""
        return int(number) if number.denominator == 1 and self.type != "float" else float(number)

    def _refusal(self, value: Plain) -> str | None:
        """Return why the table does not allow a value, or None if it does."""
        if self.type not in (None, KINDS[type(value)]):
            return f"the type is {self.type}"
        if isinstance(value, bool | str):
            return f"{self._bounds[0]} is for numbers" if self._bounds else None
        if self.minimum is not None and value < self.minimum:
            return f"the minimum is {self.minimum}"
        if self.maximum is not None and value > self.maximum:
            return f"the maximum is {self.maximum}"
        if self.multiple_of and _exact(value) % _exact(self.multiple_of):
            return f"multiple-of is {self.multiple_of}"
        return None


def _exact(number: float) -> Fraction:
    """Return a number as it was written in decimal, so that 0.3 is a multiple of 0.1."""
    return Fraction(str(number))
