"""What a function takes its pointer parameters to point to, whichever branches it takes."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from dllint.ir.functions import Function
from dllint.ir.mlir.table import GLOBALS
from dllint.ir.ops import Op, defining
from dllint.ir.templates import Names, Signature, Template, filled
from dllint.memory.accesses import Access, Address
from dllint.memory.fields import FlatStruct, flatten
from dllint.memory.memory_ops import Storage
from dllint.memory.pointer_walk import PointerWalk
from dllint.syntax import values as v

# What an optimiser makes of a struct's copy, in which it loads the padding too.
_COPYING = frozenset(
    f"llvm.{name}"
    for name in ("store", "phi", "select", "insertvalue", "insertelement", "zext", "freeze")
)


class View(NamedTuple):
    """A struct through which a function reaches a parameter's fields."""

    struct: FlatStruct
    used: int  # bytes, up to the end of the last field that it is sure to touch
    at: int  # the position of an op that names the struct
    is_read: bool  # and not only written


class ParameterWalk(PointerWalk):
    """Also follows a pointer through the slot that unoptimised code keeps it in."""

    def follow_parameters(self, function: Function) -> None:
        self._function, self._spilled = function, dict[bytes, Address]()
        vars(self).pop("_lone_stores", None)
        super().follow_parameters(function)

    def views(self, parameter: int) -> list[View]:
        found: dict[v.Value, tuple[int, int]] = {}
        read = set()
        for address, claim, at, _ in self.accesses:
            struct, named_at = address.storage.element, address.made_at
            if struct is None and not address.offset and _is_view(claim.type):
                struct, named_at = claim.type, at
            if address.parameter == parameter and struct and address.offset >= 0:
                end = address.offset + (claim.size or 1) - claim.padding
                found[struct] = max(found.get(struct, (0, 0)), (end, named_at))
                read |= {struct} if claim.noun not in ("store", "memset") else set()
        return [
            View(flat, *use, struct in read)
            for struct, use in found.items()
            if (flat := flatten(struct, self.sizes))
        ]

    def field_loads(self, parameter: int) -> list[Access]:
        """Those of a scalar that is put to use, so that it is no part of a copy."""
        loads = [
            each
            for each in self.accesses
            if each.address.parameter == parameter
            and each.claim.noun == "load"
            and each.address.storage.element is None
            and each.address.offset > 0
            and isinstance(each.claim.type, v.IntegerType | v.FloatType | v.PointerType)
        ]
        uses = self._function.mentions(self._copying) if loads else Counter()
        results = (Op(self.listing, each.at).results for each in loads)
        return [
            each for each, name in zip(loads, results, strict=True) if name and uses[name[0]] > 1
        ]

    def _gep(self, at: int, signature: Signature, names: Names) -> Address | None:
        base, result = self._pointer(at, signature, names, 0), super()._gep(at, signature, names)
        if base and result and base.parameter is not None and base[:2] == (Storage(), 0):
            struct = Op(self.listing, at, signature).attribute("elem_type")
            if _is_view(struct):
                return result._replace(storage=Storage(struct), made_at=at)
        return result

    def _access(self, at: int, signature: Signature, names: Names) -> Address | None:
        super()._access(at, signature, names)
        slot = signature.operands[-1]
        if not isinstance(slot, int):
            return None
        if signature.name == "llvm.load":
            is_pointer = names[slot] in self._spilled and isinstance(
                Op(self.listing, at).result_type, v.PointerType
            )
            return self._spilled[names[slot]] if is_pointer else None
        stored = self._pointer(at, signature, names, 0) if signature.name == "llvm.store" else None
        if stored and names[slot] in self._lone_stores:
            self._spilled[names[slot]] = stored
            self._names_of_interest.add(names[slot])
        return None

    @cached_property
    def _lone_stores(self) -> set[bytes]:
        """The allocas that one op names, beside loads and markers."""
        listing, within = self.listing, self._function.statements
        allocas = listing.outlined(listing.positions(self._allocas, within))
        mentions = self._function.mentions(self._reading)
        return {names[0] for _, each, names in allocas if each.first and mentions[names[0]] == 2}

    @cached_property
    def _allocas(self) -> set[Template]:
        return {each for each in self.listing.distinct if each.name == "llvm.alloca"}

    @cached_property
    def _reading(self) -> set[Template]:
        distinct = self.listing.distinct
        return {each for each in distinct if each.name == "llvm.load" or _is_marker(each)}

    @cached_property
    def _copying(self) -> set[Template]:
        return {each for each in self.listing.distinct if each.name in _COPYING or _is_marker(each)}


def struct_behind(pointer: bytes, function: Function) -> v.Value | None:
    """The one struct that a function makes at a pointer, or reaches through it on any path."""
    found = set()
    for op in (each for each in function.mentioning(pointer) if each.is_read):
        addresses = op.results if op.name == "llvm.alloca" else op.operands[:1]
        if op.name in ("llvm.alloca", "llvm.getelementptr") and pointer in addresses:
            found.add(op.attribute("elem_type"))
        elif op.name in ("llvm.load", "llvm.store") and op.operands[-1] == pointer:
            found.add(op.result_type if op.name == "llvm.load" else op.type(0))
        elif op.name == "llvm.mlir.addressof" and op.signature.symbol:
            whole = defining(op.listing, GLOBALS, filled(op.signature.symbol, op.names))
            found.add(whole.attribute("global_type") if whole else None)
    structs = [each for each in found if isinstance(each, v.StructType)]
    return structs[0] if len(structs) == 1 else None


def _is_marker(template: Template) -> bool:
    return any(word in template.text for word in (b".lifetime.", b"#dbg_", b".dbg."))


def _is_view(type_: v.Value | None) -> bool:
    """A nameless pair is how clang moves any small struct into registers."""
    return isinstance(type_, v.StructType) and bool(type_.name or len(type_.members or ()) > 2)
