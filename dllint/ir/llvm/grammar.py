"""Reads one line of LLVM IR into the ops that MLIR's importer would make of it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from dllint.base.arithmetic import as_signed
from dllint.ir.mlir.grammar import INITIALISED, Unreadable
from dllint.ir.ops import Signature, Statement
from dllint.syntax.llvm_types import NAME

_PUNCTUATION = re.compile(rb'"[^"]*"|;[^\n\r]*|[,\n\r(){}\[\]<>]')
_BRACKET = re.compile(rb'"[^"]*"|[(){}\[\]<>]')
_FLAGS = re.compile(
    rb"\s*(?:(?:atomic|volatile|weak|inbounds|nusw|nuw|inalloca|swifterror|inrange(?:\([^)]*\))?)\s+)*"
)
_TYPE_NAME = re.compile(rb"%%%s|\w+" % NAME)
_POINTER_MARKS = re.compile(rb"(?:\s*(?:addrspace\s*\([^)]*\)|\*))*")
_VALUE = re.compile(
    rb"(?:^|\s)(?:([%%@]%s|-?\d{1,20})|(getelementptr|bitcast|addrspacecast)\b.*)\s*\Z" % NAME, re.S
)
_ORDERING = re.compile(
    rb'(?:\s+(?:syncscope\("[^"]*"\)|unordered|monotonic|acquire|release|acq_rel|seq_cst))+\s*\Z'
)
_CALLEE = re.compile(rb"([@%%]%s)\(" % NAME)
_ALIGNMENT = re.compile(rb"\balign[ (]\s*(\d+)")
_INTRINSIC = re.compile(rb"llvm\.(memcpy|memmove|memset)\.(?:inline\.)?p")
_STORAGE = re.compile(rb"([^\n\r]*?)\b(?:global|constant)\s")
_DEEPEST_EXPRESSION = 32


class _Operand(NamedTuple):
    type: bytes
    rest: bytes  # its attributes and its value


def split_list(data: bytes, position: int, end: int) -> tuple[list[bytes], int]:
    """The items between commas, up to the end of the line or a closing bracket, and that offset."""
    items, depth, stop = [], 0, end
    for match in _PUNCTUATION.finditer(data, position, end):
        mark = data[match.start()]
        if mark in b"({[<":
            depth += 1
        elif mark in b")}]>" and depth:
            depth -= 1
        elif mark == ord(",") and not depth:
            items.append(data[position : match.start()].strip())
            position = match.end()
        elif mark != ord('"') and not depth:
            if mark in b"\n\r" and items and not data[position : match.start()].strip():
                continue  # after a comma, the list goes on
            stop = match.start()
            break
    last = data[position:stop].rstrip()
    return [*items, last.lstrip()] if last or items else [], position + len(last)


def _group_end(text: bytes, opening: int) -> int:
    depth = 0
    for match in _BRACKET.finditer(text, opening):
        if match[0] in b"({[<":
            depth += 1
        elif match[0] in b")}]>":
            depth -= 1
        if not depth:
            return match.end()
    raise Unreadable


def _typed(item: bytes) -> _Operand:
    """Cuts `TYPE attributes VALUE` after the type."""
    flags = _FLAGS.match(item)
    item = item[flags.end() :] if flags else item
    name = _TYPE_NAME.match(item)
    position = name.end() if name else _group_end(item, 0)
    while marks := _POINTER_MARKS.match(item, position):
        position = marks.end()
        if not item[position : position + 2].lstrip().startswith(b"("):
            break
        position = _group_end(item, position)  # the parameters of a function type
    return _Operand(item[:position], item[position:])


def _parenthesised(text: bytes, opening: int) -> list[bytes]:
    inside = re.sub(rb'("[^"]*")|;[^\n\r]*|[\n\r]', rb"\1 ", text[opening + 1 :])
    return split_list(inside, 0, len(inside))[0]


def _signed(number: int, type_: bytes) -> int:
    width = int(type_[1:]) if re.fullmatch(rb"i\d{1,3}", type_) else 64
    return as_signed(number, width)


def _unquoted(name: bytes) -> bytes:
    return name[1:].strip(b'"')


class Instruction:
    """Raises `Unreadable`. Constant operands become ops of their own, ahead of their user."""

    def __init__(self, start: int, end: int) -> None:
        self.start, self.end = start, end
        self.statements: list[Statement] = []
        self._depth = 0

    def read(self, opcode: bytes, result: bytes | None, items: list[bytes]) -> None:
        if not items:
            raise Unreadable
        _READERS[opcode](self, f"llvm.{opcode.decode()}", [result] if result else [], items)

    def _add(
        self,
        name: str,
        results: list[bytes],
        operands: list[bytes],
        signature: Signature,
        symbol: bytes | None = None,
    ) -> None:
        statement = Statement(name, results, operands, symbol, signature, self.start, self.end)
        self.statements.append(statement)

    def _value(self, operand: _Operand) -> bytes:
        """The name by which ops refer to an operand. A constant's is its text."""
        match = _VALUE.search(_ORDERING.sub(b"", operand.rest))
        if not match:
            return b""
        name, signature = match[0].strip(), Signature()
        if match[2]:
            self._expression(match[2], name)
        elif name.startswith(b"@"):
            self._add("llvm.mlir.addressof", [name], [], signature, _unquoted(name))
        elif not name.startswith(b"%"):
            signature.attributes["value"], signature.result_types = name, [operand.type]
            self._add("llvm.mlir.constant", [name], [], signature)
        return name

    def _expression(self, opcode: bytes, text: bytes) -> None:
        flags = _FLAGS.match(text, len(opcode))
        self._depth += 1
        if not flags or self._depth > _DEEPEST_EXPRESSION:
            raise Unreadable
        self.read(opcode, text, _parenthesised(text, flags.end()))
        self._depth -= 1

    def _with_operands(self, items: list[bytes], count: int) -> tuple[list[bytes], Signature]:
        """The first `count` items are operands, and the rest may give an alignment."""
        if len(items) < count:
            raise Unreadable
        operands, signature = [_typed(item) for item in items[:count]], Signature()
        signature.types = [operand.type for operand in operands]
        for item in items[count:]:
            if alignment := _ALIGNMENT.match(item):
                signature.attributes["alignment"] = alignment[1]
        return [self._value(operand) for operand in operands], signature

    def _alloca(self, name: str, results: list[bytes], items: list[bytes]) -> None:
        element, *rest = items
        if not rest or rest[0].startswith((b"align", b"addrspace", b"!")):
            rest.insert(0, b"i32 1")
        operands, signature = self._with_operands(rest, 1)
        signature.attributes["elem_type"] = _typed(element).type
        space = next((item for item in rest if item.startswith(b"addrspace")), b"")
        signature.result_types = [b"ptr " + space]
        self._add(name, results, operands, signature)

    def _load(self, name: str, results: list[bytes], items: list[bytes]) -> None:
        loaded = _typed(items[0])
        if loaded.rest.strip():  # the syntax before LLVM 3.7
            raise Unreadable
        operands, signature = self._with_operands(items[1:], 1)
        signature.result_types = [loaded.type]
        self._add(name, results, operands, signature)

    def _store(self, name: str, results: list[bytes], items: list[bytes]) -> None:
        self._add(name, results, *self._with_operands(items, 3 if name == "llvm.cmpxchg" else 2))

    def _atomicrmw(self, name: str, results: list[bytes], items: list[bytes]) -> None:
        address = re.sub(rb"\A(volatile\s+)?\w+\s+", b"", items[0])
        self._store(name, results, [address, *items[1:]])

    def _getelementptr(self, name: str, results: list[bytes], items: list[bytes]) -> None:
        element = _typed(items[0])
        if element.rest.strip():  # the syntax before LLVM 3.7
            raise Unreadable
        operands, signature = self._with_operands(items[1:2], 1)
        signature.attributes["elem_type"], signature.result_types = element.type, signature.types[:]
        for index in (_typed(item) for item in items[2:] if not item.startswith(b"!")):
            if re.fullmatch(rb"\s*-?\d{1,20}", index.rest):
                signature.indices.append(_signed(int(index.rest), index.type))
            else:
                signature.indices.append(None)
                signature.types.append(index.type)
                operands.append(self._value(index))
        self._add(name, results, operands, signature)

    def _cast(self, name: str, results: list[bytes], items: list[bytes]) -> None:
        source, _, target = items[0].rpartition(b" to ")
        operands, signature = self._with_operands([source], 1)
        signature.result_types = [target.strip()]
        self._add(name, results, operands, signature)

    def _aggregate(self, name: str, results: list[bytes], items: list[bytes]) -> None:
        self._add(name, results, *self._with_operands(items, 2 if "insert" in name else 1))

    def _arguments(self, text: bytes) -> tuple[bytes, list[_Operand], Signature]:
        """The symbol before the first list of arguments or parameters, and that list."""
        callee = _CALLEE.search(text)
        if not callee or not callee[1].startswith(b"@"):
            raise Unreadable
        listed = _parenthesised(text, callee.end() - 1)
        arguments, signature = [_typed(item) for item in listed if item != b"..."], Signature()
        signature.keywords = set(text[: callee.start()].decode("latin-1").split())
        for type_, rest in arguments:
            attributes = {}
            if alignment := _ALIGNMENT.search(rest):
                attributes["llvm.align"] = alignment[1]
            for typed in re.finditer(rb"\b(byval|byref|sret)\(", rest):
                inside = rest[typed.end() : _group_end(rest, typed.end() - 1) - 1]
                attributes[f"llvm.{typed[1].decode()}"] = inside
            signature.types.append(type_)
            signature.parameters.append(attributes)
        return _unquoted(callee[1]), arguments, signature

    def _call(self, name: str, results: list[bytes], items: list[bytes]) -> None:
        symbol, arguments, signature = self._arguments(items[0])
        operands = [self._value(_without_alignment(argument)) for argument in arguments]
        if intrinsic := _INTRINSIC.match(symbol):
            self._add(f"llvm.intr.{intrinsic[1].decode()}", results, operands[:3], signature)
        else:
            self._add(name, results, operands, signature, symbol)

    def _function(self, name: str, results: list[bytes], items: list[bytes]) -> None:
        symbol, parameters, signature = self._arguments(items[0])
        names = []
        if name == "llvm.define":
            unnamed = 0  # LLVM numbers the parameters that have no name
            for parameter in parameters:
                match = _VALUE.search(parameter.rest)
                is_named = match and match[1] and match[1].startswith(b"%")
                names.append(match[1] if match and is_named else b"%%%d" % unnamed)
                unnamed += names[-1][1:].isdigit()
        self._add("llvm.func", [], names, signature, symbol)

    def read_global(self, name: bytes, items: list[bytes]) -> None:
        storage = _STORAGE.match(items[0]) if items else None
        if not storage:
            raise Unreadable
        type_, value = _typed(items[0][storage.end() :])
        _, signature = self._with_operands(items[1:], 0)
        signature.attributes["global_type"] = type_
        signature.keywords = set(storage[1].decode("latin-1").split())
        if value.strip():
            signature.keywords.add(INITIALISED)
        for item in items[1:]:
            if item.startswith(b"section"):
                signature.attributes["section"] = item.partition(b" ")[2]
        self._add("llvm.mlir.global", [], [], signature, _unquoted(name))


def _without_alignment(argument: _Operand) -> _Operand:
    return _Operand(argument.type, _ALIGNMENT.sub(b"", argument.rest))


_READERS: dict[bytes, Callable[[Instruction, str, list[bytes], list[bytes]], None]] = {
    b"alloca": Instruction._alloca,
    b"load": Instruction._load,
    b"store": Instruction._store,
    b"cmpxchg": Instruction._store,
    b"atomicrmw": Instruction._atomicrmw,
    b"getelementptr": Instruction._getelementptr,
    b"bitcast": Instruction._cast,
    b"addrspacecast": Instruction._cast,
    b"ptrtoint": Instruction._cast,
    b"extractvalue": Instruction._aggregate,
    b"insertvalue": Instruction._aggregate,
    b"call": Instruction._call,
    b"declare": Instruction._function,
    b"define": Instruction._function,
}
OPCODES = tuple(_READERS)
