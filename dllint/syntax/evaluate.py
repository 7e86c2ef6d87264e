"""Turns parsed nodes into values, with the checks that MLIR makes while parsing."""

import re
from collections.abc import Callable, Mapping

from dllint.base.errors import nearest
from dllint.base.literals import integer, string_text
from dllint.base.source import Span, encode
from dllint.base.wording import clip
from dllint.facts import releases
from dllint.facts.dlti import DEVICE, DRAFT_DEVICE, DRAFT_SYSTEM, SYSTEM
from dllint.syntax import numbers
from dllint.syntax import values as v
from dllint.syntax.nodes import Node, SyntaxFault
from dllint.syntax.numbers import fault
from dllint.syntax.printing import show

_WIDEST_INTEGER = 2**24 - 1
_IDENTITY_MAP = r"<\(([^()]*)\)->\(\1\)>"
_NOT_STORABLE = ("!llvm.void", "!llvm.func", "!llvm.label", "!llvm.metadata", *releases.TOKEN_TYPES)
_STRUCTURE_ONLY = {"named", "field", "row", "complex_element", "type_list"}


class Evaluation:
    """The value of every node under `root`. A faulty node is unreadable; its siblings are not."""

    def __init__(self, root: Node, aliases: Mapping[str, v.Value]) -> None:
        self.values: dict[Node, v.Value] = {}
        self.faults: list[SyntaxFault] = []
        self._aliases = aliases
        for node in reversed(list(root.walk())):  # children before parents
            if node.kind.isupper() or node.kind in _STRUCTURE_ONLY:
                continue
            build: Callable[[Node], v.Value] = getattr(self, f"_{node.kind}")
            try:
                self.values[node] = build(node)
            except SyntaxFault as found:
                self.faults.append(found.with_traceback(None))
                self.values[node] = v.UNREADABLE

    def _parts(self, node: Node) -> tuple[v.Value, ...]:
        return tuple(self.values[part] for part in node.parts if part in self.values)

    def _optional_type(self, node: Node) -> v.Value | None:
        return next(iter(self._parts(node)), None)

    def _alias(self, node: Node) -> v.Value:
        return self._aliases[node.text]

    # Attributes.

    def _string(self, node: Node) -> v.Value:
        return v.StringAttr(_text(node), self._optional_type(node))

    def _scalar(self, node: Node) -> v.Value:
        return numbers.scalar(node, self._optional_type(node))

    def _list(self, node: Node) -> v.Value:
        return v.ListAttr(self._parts(node))

    def _dictionary(self, node: Node) -> v.Value:
        items: dict[str, v.Value] = {}
        for named in node.parts:
            name = _text(named) if named.text.startswith('"') else named.text
            if not name or name in items:
                problem = "is in this dictionary twice" if name else "is not a valid name"
                raise fault(named, f"{clip(named.text)} {problem}")
            items[name] = self._optional_type(named) or v.UNIT
        return v.DictionaryAttr(tuple(sorted(items.items())))

    def _dense(self, node: Node) -> v.Value:
        *literal, type_node = node.parts
        return numbers.dense(node, literal[0] if literal else None, self.values[type_node])

    def _type_first_dense(self, node: Node) -> v.Value:
        return numbers.type_first_dense(node, *self._parts(node))

    def _dense_array(self, node: Node) -> v.Value:
        return numbers.dense_array(node, self.values[node.parts[0]])

    def _opaque_attribute(self, node: Node) -> v.Value:
        name, body = _name_and_body(node.text)
        if name.startswith(("#llvm.add", "#ptr.gen")):
            body = _memory_space_body(node, name, body)
        elif name == "affine_map":
            body = _with_standard_names(body)
        elif name.startswith("@"):
            name = re.sub(r'@"([A-Za-z_][\w$.]*)"', r"@\1", name)
        return v.OpaqueAttr(name, body, self._optional_type(node))

    def _entry(self, node: Node) -> v.Value:
        key, value, *_ = self._parts(node)
        return v.EntryAttr(key, value)

    _pair = _entry

    def _colon_pair(self, node: Node) -> v.Value:
        return v.EntryAttr(v.string(_text(node)), self.values[node.parts[0]])

    def _table(self, node: Node) -> v.Value:
        name, items = node.text[1:], []
        for item in table_items(node):
            value = self.values[item]
            is_bare_device = (
                name in (SYSTEM, DRAFT_SYSTEM)
                and isinstance(value, v.TableAttr)
                and value.name in (DEVICE, DRAFT_DEVICE)
            )
            if item.kind == "colon_pair" and name != SYSTEM:
                between = Span(item.start, item.parts[0].start)
                message = f"expected '=' after {clip(item.text)}, found ':'"
                self.faults.append(SyntaxFault(between, message))
            elif value.is_whole and not isinstance(value, v.EntryAttr) and not is_bare_device:
                message = f"expected an entry (key = value), found {show(value)}"
                self.faults.append(fault(item, message))
                value = v.UNREADABLE
            items.append(value)
        return v.TableAttr(name, tuple(items))

    def _fields(self, node: Node) -> v.Value:
        fields: dict[str, int | str] = {}
        for field in node.parts:
            if field.kind == "field":
                if field.text in fields:
                    raise fault(field, f"{clip(field.text)} is given twice in {node.text}")
                fields[field.text] = numbers.field(field.parts[0], wraps=node.text == "#ptr.spec")
        if node.text == "#ptr.spec" and fields.get("index") == 2**32 - 1:
            del fields["index"]  # MLIR's own mark for "absent"
        return v.FieldsAttr(node.text[1:], tuple(sorted(fields.items())))

    def _function_pointer(self, node: Node) -> v.Value:
        alignment, flag = node.parts[:2]
        setting = {"0": "false", "1": "true"}.get(flag.parts[0].text, flag.parts[0].text)
        if flag.text != "function_dependent" or setting not in ("true", "false"):
            raise fault(flag, "expected function_dependent = true or function_dependent = false")
        fields = (("alignment", numbers.wrapped(alignment, 64)), (flag.text, setting))
        return v.FieldsAttr(node.text[1:], fields)

    # Types.

    def _scalar_type(self, node: Node) -> v.Value:
        name = node.text
        if name in ("index", "none", "token"):
            return v.INDEX if name == "index" else v.OpaqueType(name, "")
        if not name.startswith(("i", "si", "ui")):
            return v.FloatType(name)
        prefix, _, digits = name.partition("i")
        if integer(digits) > _WIDEST_INTEGER:
            raise fault(node, f"{clip(name)} is wider than the widest integer, i{_WIDEST_INTEGER}")
        return v.IntegerType(integer(digits), f"{prefix}i")

    def _opaque_type(self, node: Node) -> v.Value:
        return v.OpaqueType(*_name_and_body(node.text))

    def _complex_type(self, node: Node) -> v.Value:
        (element,) = self._parts(node)
        if element.is_whole and not isinstance(element, v.IntegerType | v.FloatType):
            raise fault(node, f"complex needs an integer or float type, not {show(element)}")
        return v.ComplexType(element)

    def _tuple_type(self, node: Node) -> v.Value:
        return v.TupleType(self._parts(node))

    def _function_type(self, node: Node) -> v.Value:
        inputs, results = (
            self._parts(side) if side.kind == "type_list" else (self.values[side],)
            for side in node.parts
        )
        return v.FunctionType(inputs, results)

    def _vector_type(self, node: Node) -> v.Value:
        (element,) = self._parts(node)
        shape, scalable = [], []
        for group in re.findall(r"\[[^]]*\]|[\d?*]+", _shape_text(node)):
            for size in re.findall(r"[\d?*]+", group):
                if not size.isdigit() or integer(size) == 0:
                    raise fault(node, f"a vector's sizes must be positive numbers, not {size}")
                shape.append(integer(size))
                scalable.append(group.startswith("["))
        allowed = v.IntegerType | v.FloatType | v.IndexType | v.PointerType | v.PtrType
        if element.is_whole and not isinstance(element, allowed) and not _is_foreign(element):
            raise fault(node, f"a vector cannot hold {show(element)}")
        return v.VectorType(tuple(shape), tuple(scalable), element)

    def _shaped_type(self, node: Node) -> v.Value:
        element, *extras = self._parts(node)
        sizes = re.findall(r"[\d?*]+", _shape_text(node))
        shape = tuple(integer(size) if size.isdigit() else None for size in sizes)
        if node.text == "memref":
            extras = [extra for extra in extras if not _is_memref_default(extra)]
        return v.ShapedType(node.text, None if "*" in sizes else shape, element, tuple(extras))

    def _pointer_type(self, node: Node) -> v.Value:
        if node.text != "!llvm.ptr":
            name, body = _name_and_body(node.text)
            return v.DeclaredPointerType(name, "" if body == "<0>" else body)
        if flag := node.find("BOOL"):  # MLIR reads any integer parameter so
            return v.PointerType(int(flag.text == "true"), None)
        space = node.find("NUMBER")
        return v.PointerType(numbers.wrapped(space, 32) if space else 0, self._optional_type(node))

    def _byte_type(self, node: Node) -> v.Value:
        if not (width := numbers.wrapped(node.parts[0], 32)):
            raise fault(node, "!llvm.byte needs a width above 0, as in !llvm.byte<8>")
        return v.ByteType(width)

    def _array_type(self, node: Node) -> v.Value:
        length = _shape_text(node).rstrip("x").strip()
        if not length.isdigit():
            raise fault(node, "an array has one fixed length, as in !llvm.array<4 x i8>")
        return v.ArrayType(integer(length), self._storable(node)[0])

    def _struct_type(self, node: Node) -> v.Value:
        name, body = node.find("STRING"), node.find("type_list")
        members = self._storable(body) if body else None
        return v.StructType(_text(name) if name else None, members, bool(node.find("PACKED")))

    def _storable(self, node: Node) -> tuple[v.Value, ...]:
        members = self._parts(node)
        for member in members:
            if isinstance(member, v.OpaqueType) and member.name in _NOT_STORABLE:
                raise fault(node, f"{show(member)} cannot be a member of a struct or array")
        return members

    def _ptr_type(self, node: Node) -> v.Value:
        return v.PtrType(self._optional_type(node))

    def _cir_type(self, node: Node) -> v.Value:
        return v.CirType(node.text.removeprefix("!cir."), self._cir_parts(node))

    def _cir_group(self, node: Node) -> v.Value:
        return v.Group(node.text, self._cir_parts(node))

    def _cir_parts(self, node: Node) -> tuple[v.Value | str, ...]:
        return tuple(self.values.get(part, part.text) for part in node.parts)


def table_items(table: Node) -> tuple[Node, ...]:
    """Return the items of a table, without the type that may trail it."""
    items = table.parts
    has_type = items and items[-1].end == table.end
    return items[:-1] if has_type else items


def _text(node: Node) -> str:
    return string_text(encode(node.text))


def _shape_text(node: Node) -> str:
    shape = node.find("SHAPE")
    return shape.text if shape else ""


def _name_and_body(text: str) -> tuple[str, str]:
    """Return the name and the body of an opaque value, without the spacing in the body."""
    name = re.split(r"[<(\[]", text, maxsplit=1)[0]
    spacing = r'("(?:[^"\\]|\\.)*")|(?<=\w)(\s)\s*(?=\w)|\s+'
    return name.strip(), re.sub(spacing, r"\1\2", text[len(name) :])


def _memory_space_body(node: Node, name: str, body: str) -> str:
    """Return one spelling for the body of each attribute that upstream's `!ptr.ptr` keys hold."""
    if name == "#llvm.address_space":
        number = re.fullmatch(r"<(-?)(\d+|0x[\da-fA-F]+|true|false)>", body)
        if not number:
            raise fault(node, f"expected a number, as in {name}<1>, found {clip(node.text)}")
        digits = {"true": "1", "false": "0"}.get(number[2], number[2])
        return f"<{number[1]}{integer(digits)}>"
    meant = nearest(name[1:], list(releases.PTR_SPACES), likeness=0.8)
    if meant and meant != name[1:]:
        raise fault(node, f"{clip(name)} does not exist", f"did you mean #{meant}?")
    return body


def _with_standard_names(affine_map: str) -> str:
    """Return an affine map's text with standard names for its dimensions and symbols."""
    dimensions, _, symbols = affine_map.partition("->")[0].partition("[")
    names = {
        name: f"{letter}{number}"
        for letter, declared in (("d", dimensions), ("s", symbols))
        for number, name in enumerate(re.findall(r"\w+", declared))
    }
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), affine_map)


def _is_foreign(type_: v.Value) -> bool:
    return isinstance(type_, v.CirType | v.ByteType | v.DeclaredPointerType) or (
        isinstance(type_, v.OpaqueType) and type_.name.startswith("!")
    )


def _is_memref_default(extra: v.Value) -> bool:
    if isinstance(extra, v.OpaqueAttr) and extra.name == "affine_map":
        return bool(re.fullmatch(_IDENTITY_MAP, extra.body))
    return isinstance(extra, v.IntegerAttr) and extra.number == 0
