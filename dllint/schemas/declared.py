"""Makes a Pydantic model of each entry that the settings declare.

Its imports are made on first use, so that a project with no such entries does not pay for them.
"""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from dllint.base.cache import memoised
from dllint.base.wording import quote, series
from dllint.facts.entries import KINDS, DeclaredEntry, Plain
from dllint.schemas.validation import Violation, violations
from dllint.syntax import values as v
from dllint.syntax.numbers import decimal

if TYPE_CHECKING:
    from decimal import Decimal

    from dllint.schemas.models import Schema

_NOUNS = {"integer": "an integer", "float": "a float", "string": "a string"}


@memoised
def declared_model(declared: DeclaredEntry) -> "type[Schema]":
    """Return a schema for the values that a table of `[entries]` allows."""
    from decimal import Decimal
    from fractions import Fraction

    from pydantic import AfterValidator, Field, create_model

    from dllint.schemas.models import Schema

    def multiple(number: Decimal) -> Decimal:
        # Pydantic's own `multiple_of` has a tolerance, which lets large numbers pass.
        if declared.multiple_of and Fraction(number) % Fraction(str(declared.multiple_of)):
            raise ValueError
        return number

    kinds: Any = Literal[declared.kinds] if declared.kinds else str
    bounds = Field(ge=_exact(declared.minimum), le=_exact(declared.maximum))
    fields: dict[str, Any] = {"kind": (kinds, ...)}
    if declared.one_of:  # which the settings have held to the bounds
        texts = tuple(literal(choice) for _, choice in declared.one_of)
        fields["text"] = (Literal[texts], ...)
    elif (declared.minimum, declared.maximum, declared.multiple_of) != (None, None, None):
        fields["number"] = (Annotated[Decimal, bounds, AfterValidator(multiple)], ...)
    return create_model("Declared", __base__=Schema, __doc__=wanted(declared), **fields)


@memoised
def declared_violations(declared: DeclaredEntry, value: v.Value) -> tuple[Violation, ...]:
    """Return the ways in which a value breaks its table of `[entries]`."""
    held = plain(value)
    if not value.is_whole:
        return ()
    # A stray byte is no valid `str` to Pydantic, but `literal` spells it out.
    text = "" if held is None else literal(held)
    data = {"kind": KINDS.get(type(held), "other"), "text": text, "number": _exact(held)}
    return tuple(violations(declared_model(declared), data))


def _exact(value: Plain | None) -> "Decimal | None":
    from decimal import Decimal

    return None if value is None or isinstance(value, bool | str) else Decimal(str(value))


def plain(value: v.Value) -> Plain | None:
    """Return an attribute as a Python number, string or boolean, or None if it is no such thing."""
    match value:
        case v.IntegerAttr(number, type_):
            return bool(number) if type_ is v.I1 else number
        case v.FloatAttr():
            return decimal(value)
    return value.text if isinstance(value, v.StringAttr) else None


def literal(value: Plain) -> str:
    """Return a Python value as the attribute that MLIR would read as it."""
    if isinstance(value, str):
        return quote(value)
    text = str(value).lower()
    return text.replace("e", ".0e") if isinstance(value, float) and "." not in text else text


def wanted(declared: DeclaredEntry) -> str:
    """Return what a table of `[entries]` allows, in words."""
    if declared.one_of:
        return series((literal(choice) for _, choice in declared.one_of), "or")
    if len(declared.kinds) != 1:
        words = "a number" if declared.kinds else "any attribute"
    else:
        words = _NOUNS.get(declared.kinds[0], "true or false")
    least, most = declared.minimum, declared.maximum
    if least is not None and most is not None:
        words += f" from {least} to {most}"
    elif least is not None or most is not None:
        words += f" of at least {least}" if most is None else f" of at most {most}"
    return (
        f"{words} that is a multiple of {declared.multiple_of}" if declared.multiple_of else words
    )
