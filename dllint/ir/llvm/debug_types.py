"""Reads the types in LLVM's debug info. Each node is parsed only when it is asked for.

Nodes are found as LLVM prints them, one on each line.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from math import prod

from dllint.base.literals import string_text
from dllint.base.source import Span, decode, encode
from dllint.ir.debug_types import DebugMember, DebugStruct, DebugType, DebugTypes
from dllint.ir.origins import Place, source_path

_NODE = re.compile(
    rb"\n!(\d{1,12}) = (?:distinct )?!(\{|DI(?:Composite|Derived|Basic|Subroutine)Type|DIFile"
    rb"|DINamespace|DISubrange|DISubprogram|DIGlobalVariable(?=\())"
)
_LINE = re.compile(rb'(?>[^"\r\n;]+|"[^"\r\n]*")*')
_FIELD = re.compile(rb'(\w+): ("[^"]*"|[^,()]*)')
_NAME = re.compile(rb'name: "([^"]*)"(?:, linkageName: "([^"]*)")?')
_STRUCT_TAGS = (b"DW_TAG_structure_type", b"DW_TAG_class_type", b"DW_TAG_union_type")
_POINTER_TAGS = (b"DW_TAG_pointer_type", b"DW_TAG_reference_type", b"DW_TAG_rvalue_reference_type")
_DEEPEST_TYPE = 60
_UNKNOWN = DebugType("other", 0, "?")
_Fields = dict[bytes, bytes]


class LlvmDebugTypes(DebugTypes):
    """The debug info of one module of LLVM IR."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._nodes = {int(match[1]): (match[2], match.end()) for match in _NODE.finditer(data)}
        self.exists = bool(self._nodes)
        self._parsed: dict[int, _Fields] = {}
        self._types: dict[int, DebugType | None] = {}
        self._structs: dict[int, DebugStruct] = {}

    def _of_kind(self, *kinds: bytes) -> Iterator[tuple[int, int]]:
        """Yield the id of each node of these kinds, and the offset of its fields."""
        return ((node, start) for node, (kind, start) in self._nodes.items() if kind in kinds)

    def _kind(self, node: int) -> bytes:
        return self._nodes.get(node, (b"", 0))[0]

    def _line(self, node: int) -> bytes:
        match = _LINE.match(self._data, self._nodes[node][1]) if node in self._nodes else None
        return match[0] if match else b""

    def _fields(self, node: int) -> _Fields:
        if node not in self._parsed:
            self._parsed[node] = dict(_FIELD.findall(self._line(node)))
        return self._parsed[node]

    def _items(self, node: int) -> list[int]:
        """Return the nodes of a list, with -1 for a null."""
        items = re.findall(rb"null|!\d{1,12}", self._line(node)) if self._kind(node) == b"{" else []
        return [*map(_reference, items)]

    def structs(self) -> Iterator[int]:
        composites = (node for node, _ in self._of_kind(b"DICompositeType"))
        return (node for node in composites if self._fields(node).get(b"tag") in _STRUCT_TAGS)

    def struct(self, number: int) -> DebugStruct:
        if number not in self._structs:
            fields, start = self._fields(number), self._nodes[number][1]
            name, is_private = self._qualified_name(number)
            file = self._fields(_linked(fields, b"file"))
            path = source_path(_text(file, b"directory"), _text(file, b"filename"))
            is_declared = b"DIFlagFwdDecl" in fields.get(b"flags", b"")
            elements = map(self._member, self._items(_linked(fields, b"elements")))
            # A finding marks the name alone, since the numbers around it change with each build.
            named = _NAME.search(self._line(number))
            self._structs[number] = DebugStruct(
                name,
                _number(fields, b"size"),
                is_declared,
                tuple(filter(None, elements)),
                fields[b"tag"] == b"DW_TAG_union_type",
                is_private,
                Place(path, _number(fields, b"line"), 0),
                Span(start + named.start(), start + named.end())
                if named
                else Span(start - 16, start),
            )
        return self._structs[number]

    @cached_property
    def _typedef_names(self) -> dict[int, str]:
        """The first name that a typedef gives to each type."""
        starts = self._of_kind(b"DIDerivedType")
        typedefs = [
            self._fields(node)
            for node, start in starts
            if self._data.startswith(b"(tag: DW_TAG_typedef", start)
        ]
        return {_linked(fields, b"baseType"): _text(fields, b"name") for fields in typedefs[::-1]}

    def _own_name(self, node: int) -> str:
        return _text(self._fields(node), b"name") or self._typedef_names.get(node, "")

    def _qualified_name(self, node: int) -> tuple[str, bool]:
        """Return a struct's name with its scopes, and whether only its own module can know it."""
        names, is_private = [self._own_name(node)], False
        for _ in range(_DEEPEST_TYPE):
            node = _linked(self._fields(node), b"scope")
            if node < 0 or self._kind(node) == b"DIFile":
                break
            name = self._own_name(node)
            is_private |= not name or self._kind(node) not in (b"DINamespace", b"DICompositeType")
            names.append(name)
        return "::".join(filter(None, names[::-1])) if names[0] else "", is_private

    def _member(self, node: int) -> DebugMember | None:
        """Return an element of a struct, unless it takes no room at an offset of its own."""
        if self._kind(node) == b"DICompositeType":  # the variants of a Rust enum
            return DebugMember("", 0, _number(self._fields(node), b"size"), _UNKNOWN)
        fields = self._fields(node) if self._kind(node) == b"DIDerivedType" else {}
        tag, flags = fields.get(b"tag"), fields.get(b"flags", b"")
        if tag not in (b"DW_TAG_member", b"DW_TAG_inheritance") or re.search(
            b"Static|Virtual", flags
        ):
            return None
        type_ = self._type(_linked(fields, b"baseType")) or _UNKNOWN
        name = _text(fields, b"name") if tag == b"DW_TAG_member" else type_.name
        bits = _number(fields, b"size") if tag == b"DW_TAG_member" else type_.bits
        return DebugMember(name, _number(fields, b"offset"), bits, type_)

    def _type(self, node: int, depth: int = 0) -> DebugType | None:
        if node < 0:
            return None
        if node not in self._types:
            self._types[node] = _UNKNOWN  # It stays so for a type that holds itself.
            if depth < _DEEPEST_TYPE:
                self._types[node] = self._read_type(node, depth + 1)
        return self._types[node]

    def _read_type(self, node: int, depth: int) -> DebugType | None:
        fields = self._fields(node)
        tag, bits, name = fields.get(b"tag"), _number(fields, b"size"), _text(fields, b"name")
        if self._kind(node) == b"DIBasicType":
            is_float = fields.get(b"encoding") == b"DW_ATE_float"
            is_other = b"complex" in fields.get(b"encoding", b"complex")
            return DebugType(
                "float" if is_float else "other" if is_other else "integer", bits, name
            )
        if tag in _STRUCT_TAGS:
            return DebugType("struct", bits, self._own_name(node) or "(unnamed)", struct=node)
        if tag == b"DW_TAG_enumeration_type":
            return DebugType("integer", bits, f"enum {name}".rstrip())
        if self._kind(node) not in (b"DIDerivedType", b"DICompositeType"):
            return DebugType("other", 0, "function")
        base = self._type(_linked(fields, b"baseType"), depth)
        if tag in _POINTER_TAGS:
            name = name or f"{base.name if base else 'void'} *"
            return DebugType("pointer", bits, name, None, base and base.struct, base)
        if tag == b"DW_TAG_array_type" and base:
            ranges = map(self._fields, self._items(_linked(fields, b"elements")))
            length = prod(_number(subrange, b"count") for subrange in ranges)
            whole = length * (1 if base.length is None else base.length)
            return base._replace(name=f"{base.name}[{length}]", length=whole)
        if tag == b"DW_TAG_typedef" and base:
            return base._replace(name=name)
        return DebugType("other", bits, name or "?") if bits else base

    @cached_property
    def _symbols(self) -> dict[bytes, int]:
        """The node of each function and global, by its name in the IR."""
        found: dict[bytes, int] = {}
        for node, start in self._of_kind(b"DISubprogram", b"DIGlobalVariable"):
            if named := _NAME.match(self._data, start + 1):
                found.setdefault(named[2] or named[1], node)
        return found

    def types_of(self, symbol: str) -> list[DebugType | None]:
        node = self._symbols.get(encode(symbol), -1)
        type_ = _linked(self._fields(node), b"type")
        if self._kind(node) == b"DIGlobalVariable":
            return [self._type(type_)]
        return [*map(self._type, self._items(_linked(self._fields(type_), b"types")))]

    def place_at(self, offset: int) -> Place | None:
        match = _NODE.match(self._data, max(self._data.rfind(b"\n", 0, offset), 0))
        is_struct = match and self._fields(int(match[1])).get(b"tag") in _STRUCT_TAGS
        return self.struct(int(match[1])).place if match and is_struct else None


def _reference(text: bytes) -> int:
    """Return the id that a text such as `!12` names, and -1 for any other text."""
    return int(text[1:]) if text[:1] == b"!" and text[1:].isdigit() and len(text) < 14 else -1


def _linked(fields: _Fields, name: bytes) -> int:
    return _reference(fields.get(name, b""))


def _number(fields: _Fields, name: bytes) -> int:
    text = fields.get(name, b"")
    return int(text) if text.isdigit() and len(text) < 20 else 0


def _text(fields: _Fields, name: bytes) -> str:
    text = fields.get(name, b"")
    return (string_text(text) if b"\\" in text else decode(text[1:-1])) if text[:1] == b'"' else ""
