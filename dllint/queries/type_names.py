"""The ways in which a question can name a type."""

import re

from dllint.base.errors import DllintError, nearest
from dllint.base.source import encode
from dllint.base.wording import clip
from dllint.facts.dlti import PROPERTIES
from dllint.ir.names import GLOBALS
from dllint.layout.records import records_in
from dllint.layout.scopes import Scope
from dllint.layout.sizes.cir_model import as_record
from dllint.syntax import values as v
from dllint.syntax.llvm_types import LlvmTypes, name_text
from dllint.syntax.symbols import split_reference

# Types as they are written inside an LLVM struct.
_WITHOUT_PREFIX = r"(ptr|struct|array)\b(?![./])"
_IN_MLIR = rf"[!(]|([su]?i\d+|index|none|b?f\d\w*|tf32)$|\w+\s*<|{_WITHOUT_PREFIX}"
_IN_LLVM_IR = r"[{\[<]|(half|b?float|double|(x86_|ppc_)?fp\d+)$|ptr\s+addrspace|.*\*$"


def names_a_type(scope: Scope, text: str) -> bool:
    """Return whether a question is about a type, and not a property.

    A struct's bare name counts, unless the spec has such a key.
    """
    if re.match(f"[%@]|{_IN_MLIR}|{_IN_LLVM_IR}", text):
        return True
    is_key = text in PROPERTIES or "/" in text or v.string(text) in scope.combination.entries
    return not is_key and text in named_structs(scope)


def read_type(scope: Scope, text: str) -> v.Value:
    """Return the type that a question names, in MLIR's or LLVM's syntax, or by a name."""
    if text.startswith("@"):
        return _type_of_global(scope, text)
    if re.match(_IN_LLVM_IR, text):
        return _read_llvm_type(scope, text)
    if re.match(_IN_MLIR, text):
        return _read_mlir_type(scope, text)
    return _struct_named(scope, name_text(encode(text.removeprefix("%"))))


def named_structs(scope: Scope) -> dict[str, v.Value]:
    """Return the complete structs, and ClangIR's records, that a scope uses."""
    records = {record.name: record.read_type(scope.unit) for record in records_in(scope)}
    return {struct.name: struct for struct in scope.body.structs if struct.name} | records


def _struct_named(scope: Scope, name: str) -> v.Value:
    structs = named_structs(scope)
    if name not in structs:
        match = nearest(name, list(structs))
        advice = f"; did you mean {clip(match)}?" if match else ""
        raise DllintError(f"{scope.label} uses no complete struct named {clip(name)}{advice}")
    return structs[name]


def _type_of_global(scope: Scope, symbol: str) -> v.Value:
    for op in scope.body.ops(*GLOBALS):
        type_ = op.attribute("global_type") or op.attribute("type")
        if [op.symbol] == split_reference(symbol) and type_:
            return _whole(type_, f"the type of {symbol}")
    advice = "; for one in another scope, use --at" if scope.parent or scope.children else ""
    raise DllintError(
        f"{scope.label} has no global {clip(symbol)} of the LLVM or memref dialect{advice}"
    )


def _read_llvm_type(scope: Scope, text: str) -> v.Value:
    reader = LlvmTypes({}) if scope.unit.is_mlir else scope.unit.op_reader
    return _whole(reader.parse(encode(text)), text)


def _read_mlir_type(scope: Scope, text: str) -> v.Value:
    text = with_llvm_prefix(text)
    fragment = scope.unit.reader.read_text(encode(text))
    for fault in fragment.faults:
        raise DllintError(f"cannot read the type {clip(text)}: {fault.message}")
    type_ = _whole(fragment.root.value, text)
    is_bare = text.startswith("!llvm.struct") and not re.search(r"opaque\s*>$", text)
    if isinstance(type_, v.StructType) and type_.members is None and is_bare:
        return _struct_named(scope, type_.name or "")
    if (record := as_record(type_)) and record.members is None:
        return named_structs(scope).get(record.name or "", type_)
    return type_


def _whole(type_: v.Value, text: str) -> v.Value:
    if not type_.is_whole or not isinstance(type_, v.Type):
        raise DllintError(f"{clip(text)} is not a type that dllint can read")
    return type_


def with_llvm_prefix(text: str) -> str:
    """Add the `!llvm.` that a pointer, struct or array lacks when it is inside another type."""
    return f"!llvm.{text}" if re.match(_WITHOUT_PREFIX, text) else text
