"""Values as MLIR text."""

from collections.abc import Iterable, Iterator

from dllint.base.cache import memoised
from dllint.base.wording import clip, quote
from dllint.syntax import values as v

_Piece = v.Value | str
_CLOSING = {"{": "}", "(": ")", "[": "]", "<": ">"}


def show(value: v.Value, longest: int = 120, *, by_name: bool = False) -> str:
    """Return the value's text, cut at `longest`. Nothing past the cut is ever expanded.

    With `by_name`, a struct that has a name is just that.
    """
    text = ""
    for piece in _flatten(value, in_llvm=by_name, by_name=by_name):
        text += piece
        if len(text) > longest:
            break
    return clip(text, longest)


@memoised
def label(type_: v.Value) -> str:
    """Return a type's text in short, with each struct by its name."""
    return show(type_, 60, by_name=True)


def brief(value: v.Value) -> str:
    """Return a value's text, but without the type of a number."""
    if isinstance(value, v.IntegerAttr) and value.type is not v.I1:
        return clip(str(value.number))
    return show(value)


def _flatten(value: v.Value, in_llvm: bool, by_name: bool) -> Iterator[str]:
    name = value.name if by_name and isinstance(value, v.StructType) else None
    pieces = iter([name] if name else _pieces(value))
    first = str(next(pieces))
    is_llvm = first.startswith("!llvm.")
    yield first.removeprefix("!llvm.") if in_llvm else first
    for piece in pieces:
        if isinstance(piece, str):
            yield piece
        else:
            yield from _flatten(piece, is_llvm, by_name)


def _commas(items: Iterable[_Piece]) -> list[_Piece]:
    return [piece for item in items for piece in (", ", item)][1:]


def _words(parts: tuple[_Piece, ...]) -> list[_Piece]:
    return [piece for part in parts for piece in ("" if part == "," else " ", part)][1:]


def _typed(type_: v.Value | None) -> list[_Piece]:
    return [" : ", type_] if type_ else []


def _pieces(value: v.Value) -> list[_Piece]:
    """Return a value as pieces of text and nested values. The first piece is always text."""
    return _type_pieces(value) if isinstance(value, v.Type) else _attribute_pieces(value)


def _type_pieces(type_: v.Type) -> list[_Piece]:
    match type_:
        case v.IntegerType(width, prefix):
            return [f"{prefix}{width}"]
        case v.FloatType(name):
            return [name]
        case v.ComplexType(element):
            return ["complex<", element, ">"]
        case v.VectorType(shape, scalable, element):
            pairs = zip(shape, scalable, strict=True)
            return ["vector<", *(f"[{n}]x" if flag else f"{n}x" for n, flag in pairs), element, ">"]
        case v.ShapedType(name, shape, element, extras):
            sizes = ["*x"] if shape is None else ["?x" if n is None else f"{n}x" for n in shape]
            return [f"{name}<", *sizes, *_commas([element, *extras]), ">"]
        case v.TupleType(members):
            return ["tuple<", *_commas(members), ">"]
        case v.FunctionType(inputs, results):
            return ["(", *_commas(inputs), ") -> (", *_commas(results), ")"]
        case v.PointerType(space, pointee):
            parameters = _commas(
                [*([pointee] if pointee else []), *([str(space)] if space else [])]
            )
            return ["!llvm.ptr<", *parameters, ">"] if parameters else ["!llvm.ptr"]
        case v.ByteType(width):
            return [f"!llvm.byte<{width}>"]
        case v.ArrayType(length, element):
            return [f"!llvm.array<{length} x ", element, ">"]
        case v.StructType(name, members, packed):
            head = "!llvm.struct<" + ("" if name is None else f"{quote(name)}, ")
            if members is None:
                return [head, "opaque>"]
            return [head, "packed (" if packed else "(", *_commas(members), ")>"]
        case v.PtrType(space):
            return ["!ptr.ptr<", space, ">"] if space else ["!ptr.ptr"]
        case v.CirType(name, parts):
            return [f"!cir.{name}<", *_words(parts), ">"] if parts else [f"!cir.{name}"]
        case v.OpaqueType(name, body) | v.DeclaredPointerType(name, body):
            return [name + body]
    return ["index"]


def _attribute_pieces(attribute: v.Value) -> list[_Piece]:
    match attribute:
        case v.StringAttr(text, type_):
            return [quote(text), *_typed(type_)]
        case v.IntegerAttr(number, type_):
            return [str(bool(number)).lower()] if type_ is v.I1 else [str(number), *_typed(type_)]
        case v.FloatAttr(text, type_):
            return [text, *_typed(type_)]
        case v.ListAttr(items):
            return ["[", *_commas(items), "]"]
        case v.DictionaryAttr(items):
            pairs = [piece for name, item in items for piece in (", ", f"{name} = ", item)]
            return ["{", *pairs[1:], "}"]
        case v.DenseAttr(elements, _, type_):
            text = ", ".join(map(str, elements))
            return [f"dense<[{text}]>" if len(elements) > 1 else f"dense<{text}>", *_typed(type_)]
        case v.DenseArrayAttr(element, elements):
            return ["array<", element, ": " if elements else "", ", ".join(map(str, elements)), ">"]
        case v.EntryAttr(key, value):
            return ["", key, " = ", value]
        case v.TableAttr(name, items):
            return [f"#{name}<", *_commas(items), ">"]
        case v.FieldsAttr(name, fields):
            # Sorted by name, `alignment` comes first, and it is written without its name.
            texts = (f"{field} = {item}".removeprefix("alignment = ") for field, item in fields)
            return [f"#{name}<{', '.join(texts)}>"]
        case v.OpaqueAttr(name, body, type_):
            return [name + body, *_typed(type_)]
        case v.Group(opening, parts):
            return [opening, *_words(parts), _CLOSING[opening]]
    return ["..."]
