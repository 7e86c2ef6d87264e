"""Numeric literals under a type: scalars, dense values and dense arrays."""

import math
import re
import struct
from contextlib import suppress

from dllint.base.literals import integer
from dllint.base.source import Span
from dllint.base.wording import clip, count
from dllint.facts import releases
from dllint.syntax import values as v
from dllint.syntax.nodes import Node, SyntaxFault
from dllint.syntax.printing import show

_MOST_ALIASED_ELEMENTS = 10_000  # aliases can double a list a hundred times
_PACKING = {"f16": "e", "f32": "f", "f64": "d"}


def fault(node: Node, message: str, help: str | None = None) -> SyntaxFault:
    return SyntaxFault(Span(node.start, node.end), message, help)


def scalar(node: Node, type_: v.Value | None) -> v.Value:
    if node.text in ("true", "false"):
        return v.IntegerAttr(int(node.text == "true"), v.I1)
    type_ = type_ or (v.FloatType("f64") if "." in node.text else v.I64)
    if isinstance(type_, v.IntegerType | v.IndexType):
        return v.IntegerAttr(_integer(node, type_), type_)
    return v.FloatAttr(_float(node, type_), type_) if type_.is_whole else v.UNREADABLE


def wrapped(node: Node, width: int) -> int:
    """Return an unsigned parameter of a dialect's type or attribute. A negative literal wraps."""
    if "." in node.text:
        raise fault(node, f"expected an integer, found {clip(node.text)}")
    number = _signed(node)
    if not -(1 << width - 1) <= number < 1 << width:
        raise fault(node, f"{clip(node.text)} does not fit in {width} bits")
    return number % (1 << width)


def field(node: Node, *, wraps: bool) -> int | str:
    if node.kind != "NUMBER" or "." in node.text:
        return node.text
    return wrapped(node, 32) if wraps else _signed(node)


def _dense_shape(node: Node, type_: v.Value) -> tuple[v.VectorType | v.ShapedType, list[int], int]:
    """Return the type of a dense value, its shape and its number of elements."""
    if not isinstance(type_, v.VectorType | v.ShapedType):
        raise fault(node, f"a dense value needs a type like vector<2xi64>, not {show(type_)}")
    if type_.shape is None or None in type_.shape:
        raise fault(node, f"a dense value needs a fixed shape, not {show(type_)}")
    shape = [size or 0 for size in type_.shape]
    return type_, shape, min(math.prod(shape[:64]), 2**63) if all(shape) else 0


def type_first_dense(node: Node, type_: v.Value, literal: v.Value) -> v.Value:
    """Return a value whose type comes first, as in `dense<vector<2xi64> : [...]>`."""
    if not type_.is_whole or not literal.is_whole:
        return v.UNREADABLE
    type_, shape, total = _dense_shape(node, type_)
    level = [literal]
    for size in shape if isinstance(literal, v.ListAttr) else ():
        rows = [row.items for row in level if isinstance(row, v.ListAttr)]
        if len(rows) < len(level) or any(len(row) != size for row in rows):
            raise fault(node, f"found {show(literal)} where {show(type_)} needs lists of {size}")
        level = [item for row in rows for item in row]
        if len(level) > _MOST_ALIASED_ELEMENTS + node.end - node.start:
            return v.UNREADABLE
    elements: list[int | str] = []
    for item in level:
        if isinstance(item, v.IntegerAttr | v.FloatAttr) and item.type is type_.element:
            elements.append(item.number if isinstance(item, v.IntegerAttr) else item.text)
        elif isinstance(type_.element, v.IntegerType | v.IndexType | v.FloatType):
            raise fault(node, f"expected a number of {show(type_.element)}, found {show(item)}")
        else:
            elements.append(show(item, 1000))
    return v.DenseAttr(tuple(elements[:1] if len(set(elements)) == 1 else elements), total, type_)


def dense(node: Node, literal: Node | None, type_: v.Value) -> v.Value:
    if not type_.is_whole:
        return v.UNREADABLE
    type_, shape, total = _dense_shape(node, type_)
    elements: list[int | str]
    if literal is None:
        if total:
            raise fault(node, f"dense<> has no elements, but {show(type_)} needs {total}")
        elements = []
    elif literal.kind == "STRING" and isinstance(type_.element, v.IntegerType | v.IndexType):
        elements = _hex_elements(literal, type_.element, total)
    else:
        leaves = _leaves(literal, shape, type_) if literal.kind == "row" else [literal]
        elements = [_element(leaf, type_.element) for leaf in leaves]
    return v.DenseAttr(tuple(elements[:1] if len(set(elements)) == 1 else elements), total, type_)


def dense_array(node: Node, element: v.Value) -> v.Value:
    if not element.is_whole:
        return v.UNREADABLE
    is_bytes = isinstance(element, v.IntegerType) and (element.width % 8 == 0 or element is v.I1)
    if not is_bytes and not isinstance(element, v.FloatType):
        raise fault(node, f"array<...> holds whole bytes, such as i32, not {show(element)}")
    return v.DenseArrayAttr(element, tuple(_element(part, element) for part in node.parts[1:]))


def _leaves(literal: Node, shape: list[int], type_: v.Value) -> list[Node]:
    level = [literal]
    for size in shape:
        for row in level:
            if row.kind != "row" or len(row.parts) != size:
                found = count(len(row.parts), "element") if row.kind == "row" else "a scalar"
                raise fault(row, f"found {found} where {show(type_)} needs a list of {size}")
        level = [part for row in level for part in row.parts]
    for leaf in level:
        if leaf.kind == "row":
            raise fault(leaf, f"this list is nested deeper than {show(type_)}")
    return level


def _hex_elements(literal: Node, type_: v.IntegerType | v.IndexType, total: int) -> list[int | str]:
    if not re.fullmatch(r'"0x(?:[0-9A-Fa-f]{2})*"', literal.text):
        raise fault(literal, f'expected bytes in hex, as in "0x2000", found {clip(literal.text)}')
    raw, size = bytes.fromhex(literal.text[3:-1]), max(-(-v.bit_width(type_) // 8), 1)
    if type_ is v.I1 or size > 64:  # packed or huge: kept as written
        return [literal.text]
    if len(raw) not in (size, size * total):
        wanted = " or ".join(map(str, sorted({size, size * total})))
        raise fault(literal, f"this hex string has {count(len(raw), 'byte')}; it needs {wanted}")
    pieces = (raw[at : at + size] for at in range(0, len(raw), size))
    return [int.from_bytes(piece, "little", signed=_is_signed(type_)) for piece in pieces]


def _element(node: Node, type_: v.Value) -> int | str:
    if isinstance(type_, v.IntegerType | v.IndexType):
        if node.kind == "BOOL" and v.bit_width(type_) == 1:
            return int(node.text == "true")
        return _integer(node, type_)
    if isinstance(type_, v.FloatType) and node.kind != "STRING":
        return _float(node, type_)
    if node.kind == "complex_element":
        return f"({','.join(part.text for part in node.parts)})"
    return node.text


def _signed(node: Node) -> int:
    magnitude = integer(node.text.lstrip("-").strip())
    return -magnitude if node.text.startswith("-") else magnitude


def _is_signed(type_: v.IntegerType | v.IndexType) -> bool:
    return type_ is not v.I1 and not (isinstance(type_, v.IntegerType) and type_.prefix == "ui")


def _is_number(node: Node) -> bool:
    return node.text[-1].isdigit() or node.text.endswith(".") or "0x" in node.text[:8]


def _integer(node: Node, type_: v.IntegerType | v.IndexType) -> int:
    if not _is_number(node) or node.kind == "STRING" or "." in node.text:
        raise fault(node, f"expected an integer for {show(type_)}, found {clip(node.text)}")
    number, width = _signed(node), v.bit_width(type_)
    prefix = type_.prefix if isinstance(type_, v.IntegerType) else "si"
    # Bit lengths, since 2**width can be megabytes long.
    if node.text.startswith("-"):
        fits = prefix != "ui" and number != 0 and (-number - 1).bit_length() < width
    else:
        fits = number == 0 or number.bit_length() <= width - (prefix == "si")
    if not fits:
        raise fault(node, f"{clip(node.text)} is out of range for {show(type_)}")
    if type_ is v.I1:
        return abs(number)
    has_sign_bit = prefix == "i" and number > 0 and number.bit_length() == width
    return number - (1 << width) if has_sign_bit else number


def decimal(value: v.FloatAttr) -> float | None:
    """Return the shortest number that gives this float, such as 0.1 for `0.1 : f32`.

    It is None for a float that is written as raw bits.
    """
    if value.text.startswith("0x"):
        return None
    number = float(value.text)
    packing = f"<{_PACKING.get(show(value.type), 'd')}"
    for digits in range(1, 10):
        with suppress(OverflowError):
            shorter = float(f"{number:.{digits}g}")
            if struct.pack(packing, shorter) == struct.pack(packing, number):
                return shorter
    return number


def _float(node: Node, type_: v.Value) -> str:
    """Return a spelling that all equal floats share."""
    if not isinstance(type_, v.FloatType):
        raise fault(node, f"a number needs an integer or float type, not {show(type_)}")
    is_hex = node.text.startswith("0x")
    if node.kind == "STRING" or not (is_hex or "." in node.text):
        problem = fault(node, f"expected a float for {show(type_)}, found {clip(node.text)}")
        if _is_number(node) and node.kind != "STRING":
            problem.span = Span(node.start, node.start + len(node.text))
            problem.help, problem.correction = f"write {clip(node.text)}.0", f"{node.text}.0"
        raise problem
    packing, width = _PACKING.get(type_.name), releases.FLOATS[type_.name][0]
    if is_hex and integer(node.text).bit_length() > width:
        raise fault(node, f"{clip(node.text)} is out of range for {show(type_)}")
    if is_hex and not packing:
        return hex(integer(node.text))
    try:
        if is_hex:
            raw = integer(node.text).to_bytes(width // 8, "little")
        else:
            raw = struct.pack(f"<{packing or 'd'}", float("".join(node.text.split())))
    except OverflowError:
        return "-inf" if node.text.startswith("-") else "inf"
    return repr(struct.unpack(f"<{packing or 'd'}", raw)[0])
