"""Picks the model for an entry's key, and reads the numbers out of its value.

The models are imported on first use: Pydantic takes longer to load than all the rest of a run.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from dllint.base.cache import memoised
from dllint.facts.dialects import UPSTREAM, Dialects
from dllint.facts.dlti import PROPERTIES, property_with_key
from dllint.schemas.validation import BELOW_ABI, Violation, violations
from dllint.syntax import values as v
from dllint.syntax.printing import show

if TYPE_CHECKING:
    from dllint.schemas.models import Schema

# The keys whose value is a dense list of numbers.
PointerKey = v.PointerType | v.DeclaredPointerType
DenseKey = v.IntegerType | v.FloatType | PointerKey | v.StructType
POINTER_SPECS = ("ptr.spec", "cir.ptr_spec")
_KINDS: dict[type, str] = {
    v.StringAttr: "string",
    v.IntegerAttr: "integer",
    v.DenseAttr: "dense",
    v.DenseArrayAttr: "array",
}


class Numbers(NamedTuple):
    """What an entry states, in bits. The last two are for pointers."""

    abi: int
    preferred: int
    size: int = 0
    index_width: int = 0


@memoised
def model_for(key: v.Value) -> type[Schema] | None:
    """Return the schema to which MLIR's verifier holds the value of this key."""
    from dllint.schemas import models

    match key:
        case v.IntegerType() | v.FloatType():
            return models.ScalarAlignment
        case v.IndexType():
            return models.IndexWidth
        case v.PointerType() | v.DeclaredPointerType():
            return models.PointerLayout
        case v.StructType():
            return models.StructAlignment
        case v.PtrType():
            return models.PtrValue
        case v.CirType("ptr"):
            return models.CirPointerValue
        case v.StringAttr("dlti.endianness"):  # the one property that DLTI.cpp verifies
            return models.Endianness
    return None


def stock_key(key: v.Value, dialects: Dialects) -> v.Value:
    """Return DLTI's own key for one that a dialect declares in its place, else the same key."""
    name = dialects.declared_property(key.text) if isinstance(key, v.StringAttr) else None
    return v.string(PROPERTIES[name].key) if name else key


def property_model(key: v.Value) -> type[Schema] | None:
    """Return the schema to which export holds the value of a `dlti.*` key."""
    from dllint.schemas import models

    known = property_with_key(key.text) if isinstance(key, v.StringAttr) else None
    return models.PROPERTY_MODELS[known.kind] if known else None


@memoised
def takes_entry(key: v.Value) -> bool:
    """Return whether a spec may have this key.

    A type of an unknown dialect may well take entries.
    """
    match key:
        case v.StructType(name, members):
            return name is None and not members
        case v.OpaqueType(name):
            return name.startswith("!") and name[1:].partition(".")[0] not in UPSTREAM
    refused = v.ComplexType | v.VectorType | v.ShapedType | v.TupleType | v.FunctionType
    return not isinstance(key, refused)


def kind(value: v.Value) -> str:
    if isinstance(value, v.FieldsAttr | v.TableAttr):
        return value.name
    return _KINDS.get(type(value), "other")


@memoised
def value_violations(model: type[Schema], value: v.Value) -> tuple[Violation, ...]:
    """Return the ways in which a value breaks a schema.

    A value of the wrong kind gives only that violation, since the rest follow from it.
    """
    if not value.is_whole:
        return ()
    found = violations(model, _as_data(model, value))
    return tuple([violation for violation in found if violation.field == "kind"] or found)


def shape_violations(key: v.Value, value: v.Value) -> tuple[Violation, ...]:
    model = model_for(key)
    return value_violations(model, value) if model else ()


def field_violations(value: v.FieldsAttr) -> list[Violation]:
    from dllint.schemas import models

    return violations(models.PointerSpec, dict(value.fields))


@memoised
def is_sound(key: v.Value, value: v.Value) -> bool:
    """Return whether the entry has the right shape, so that its numbers mean something."""
    if not key.is_whole or not value.is_whole or not takes_entry(key):
        return False
    found = list(shape_violations(key, value))
    if isinstance(value, v.FieldsAttr) and value.name in POINTER_SPECS:
        found += field_violations(value)
    return not found


def only_below_abi(found: tuple[Violation, ...]) -> bool:
    return all(violation.code == BELOW_ABI for violation in found)


@memoised
def numbers(key: v.Value, value: v.Value) -> Numbers | None:
    """Return the numbers of a sound alignment or pointer entry, and None for any other."""
    model = model_for(key)
    if not model or not value.is_whole or not only_below_abi(value_violations(model, value)):
        return None
    if isinstance(value, v.DenseAttr):
        return _dense_numbers(model, value)
    if isinstance(value, v.FieldsAttr) and not field_violations(value):
        fields = {name: int(number) for name, number in value.fields}
        size = fields["size"]
        return Numbers(fields["abi"], fields["preferred"], size, fields.get("index", size))
    return None


def _dense_numbers(model: type[Schema], value: v.DenseAttr) -> Numbers | None:
    elements = [element for element in value.elements if isinstance(element, int)]
    if value.count > 4 or not elements:
        return None
    if len(elements) == 1:
        elements *= value.count
    if model is not model_for(v.POINTER):
        return Numbers(elements[0], elements[-1]) if 1 <= len(elements) <= 2 else None
    if len(elements) < 3:
        return None
    size, abi, preferred, *index = elements
    return Numbers(abi, preferred, size, index[0] if index else size)


def _as_data(model: type[Schema], value: v.Value) -> dict[str, object]:
    data: dict[str, object] = {"kind": kind(value)}
    match value:
        case v.StringAttr(text):
            # A stray byte is no valid `str` to Pydantic.
            data["text"] = text.encode(errors="replace").decode()
        case v.IntegerAttr(number, type_):
            data["number"] = bool(number) if type_ is v.I1 else number
        case v.DenseArrayAttr(element, elements):
            data |= {"element": show(element), "elements": list(elements)}
        case v.FieldsAttr(_, fields):
            data |= dict(fields)
        case v.DenseAttr(_, count, type_):
            data |= {"element": show(type_.element), "count": count}
            if stated := _dense_numbers(model, value):
                data |= {"abi": stated.abi, "preferred": stated.preferred}
    return data
