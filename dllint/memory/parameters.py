"""Which struct a function takes a pointer to lead to."""

from typing import NamedTuple

from dllint.ir.body import Body
from dllint.ir.functions import Function
from dllint.ir.names import MARKERS
from dllint.ir.ops import Op, ValueName
from dllint.memory.accesses import Access, Address
from dllint.memory.fields import FlatStruct, flatten
from dllint.memory.memory_ops import ACCESSES, UNKNOWN, Storage, accessed_type
from dllint.memory.pointer_walk import PointerWalk, SizedBody
from dllint.syntax import values as v

# An optimiser turns the copy of a struct into these, and then loads the padding too.
_COPYING = frozenset(
    f"llvm.{name}"
    for name in ("store", "phi", "select", "insertvalue", "insertelement", "zext", "freeze")
)


class View(NamedTuple):
    """A struct through which a function reaches a parameter's fields."""

    struct: FlatStruct
    used: int  # the bytes up to the end of the last field that the function is sure to touch
    op: Op  # one that names the struct


class ParameterViews(PointerWalk):
    """A walk of a function's parameters that also notes the struct which each GEP names."""

    def __init__(self, sized: SizedBody, function: Function) -> None:
        super().__init__(sized)
        self.function = function
        self.follow_parameters(function)
        self.by_parameter: dict[int | None, list[Access]] = {}
        for access in self.accesses:
            self.by_parameter.setdefault(access.address.parameter, []).append(access)

    def views(self, parameter: int) -> list[View]:
        """Return each struct as which the function uses a parameter, whichever branch it takes."""
        found: dict[v.Value, tuple[int, Op]] = {}
        for address, claim, op, _ in self.by_parameter.get(parameter, ()):
            struct, named_by = address.storage.element, address.maker
            if struct is None and not address.offset and _is_view(claim.type):
                struct, named_by = claim.type, op
            if struct and address.offset >= 0:
                use = address.offset + (claim.size or 1) - claim.padding, named_by
                found[struct] = max(found.get(struct, use), use)
        return [
            View(flat, *use)
            for struct, use in found.items()
            if (flat := flatten(struct, self._sized.sizes))
        ]

    def field_loads(self, parameter: int) -> list[Access]:
        """Return the loads of scalars that are put to use, and so are no part of a copy."""
        return [
            access
            for access in self.by_parameter.get(parameter, ())
            if access.claim.noun == "load"
            and access.address.storage.element is None
            and access.address.offset > 0
            and isinstance(access.claim.type, v.IntegerType | v.FloatType | v.PointerType)
            and any(self.function.users(access.op.result or b"", other_than={*_COPYING, *MARKERS}))
        ]

    def _gep(self, op: Op) -> Address | None:
        base, result = self._address(op, 0), super()._gep(op)
        if base and result and base.parameter is not None and base[:2] == (UNKNOWN, 0):
            struct = op.attribute("elem_type")
            if _is_view(struct):
                return result._replace(storage=Storage(struct), maker=op)
        return result


def struct_behind(pointer: ValueName, function: Function, body: Body) -> v.Value | None:
    """Return the one struct that a function makes at a pointer, or reaches through it anywhere."""
    types = []
    if (maker := function.definition(pointer)) and maker.name == "llvm.alloca":
        types.append(maker.attribute("elem_type"))
    elif maker and maker.name == "llvm.mlir.addressof":
        whole = body.global_named(maker.symbol or "")
        types.append(whole.attribute("global_type") if whole else None)
    for user in function.users(pointer):
        if user.name == "llvm.getelementptr" and user.operand(0) == pointer:
            types.append(user.attribute("elem_type"))
        elif user.name in ACCESSES and user.operand(ACCESSES[user.name]) == pointer:
            types.append(accessed_type(user))
    structs = {type_ for type_ in types if isinstance(type_, v.StructType)}
    return structs.pop() if len(structs) == 1 else None


def _is_view(type_: v.Value | None) -> bool:
    """Leave out nameless pairs, since clang moves any small struct into registers as one."""
    return isinstance(type_, v.StructType) and bool(type_.name or len(type_.members or ()) > 2)
