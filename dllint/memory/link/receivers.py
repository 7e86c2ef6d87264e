"""Adds to a call's and a definition's prototypes what the code does with each value."""

from dllint.base.cache import memoised
from dllint.ir.functions import Function
from dllint.ir.ops import Op
from dllint.memory.calls.prototypes import (
    EVERY_BIT,
    NO_BIT,
    BitUse,
    CallValue,
    Prototype,
    lengths_in,
)
from dllint.memory.calls.used_bits import UsedBits, joined
from dllint.memory.link.code import ModuleCode
from dllint.memory.link.summary import Call, Definition

# Of a parameter that nothing uses, every bit must be set, unless it may be a struct's padding.
_IGNORED = BitUse(-1, 0)


def as_called(call: Call, number: int, code: ModuleCode) -> Call:
    """Return the record of some calls, completed with the bits of the result that the caller uses.

    Its place becomes that of the first call whose result is used, so that a finding lies there.
    """
    ops = code.external_calls[number][2]
    uses = [_use_of_result(op, code) for op in ops]
    shown = next((op for op, use in zip(ops, uses, strict=True) if use.needed), ops[0])
    function = code.body.function_of(shown)

    def sent(value: CallValue) -> CallValue:
        operand = shown.operand(value.number)
        maker = function.definition(operand) if function and isinstance(operand, bytes) else None
        return _marked(value, code, bool(maker and maker.name == "llvm.extractvalue"))

    prototypes = tuple(
        prototype._replace(
            arguments=tuple(map(sent, prototype.arguments)),
            result=prototype.result and prototype.result._replace(use=joined(uses)),
        )
        for prototype in call.prototypes
    )
    return call._replace(site=code.at(shown), prototypes=prototypes)


def _use_of_result(call: Op, code: ModuleCode) -> BitUse:
    function = code.body.function_of(call)
    if not function or call.name == "func.call":  # Its several results become one struct.
        is_used = not function or any(any(function.users(name, call)) for name in call.results)
        return EVERY_BIT if is_used else NO_BIT
    return _used_bits(function, code).of(call.result)


def as_defined(definition: Definition, code: ModuleCode) -> Definition:
    """Return a function's record, completed with the bits of each parameter that its code uses."""
    function = code.body.function(definition.name) if definition.name else None
    if function is None or len(function.parameters) != len(function.op.operand_types):
        return definition
    is_lowered = function.op.name != "func.func"

    def received(value: CallValue, may_be_length: bool) -> CallValue:
        name = function.parameters[value.number]
        is_member = any(user.name == "llvm.insertvalue" for user in function.users(name))
        use = _used_bits(function, code).of(name)
        if use == NO_BIT and may_be_length:
            return value._replace(use=use)
        if value.pointee or value.is_whole or not is_lowered:
            return value
        return _marked(value, code, is_member)._replace(use=_IGNORED if use == NO_BIT else use)

    def with_uses(prototype: Prototype) -> Prototype:
        lengths = lengths_in(prototype) if is_lowered else ()
        values = (received(value, at in lengths) for at, value in enumerate(prototype.arguments))
        return prototype._replace(arguments=tuple(values))

    return definition._replace(prototypes=tuple(map(with_uses, definition.prototypes)))


def _marked(value: CallValue, code: ModuleCode, is_member: bool) -> CallValue:
    """Mark an argument that may be a part of a struct.

    A compiler that writes `noundef` at all leaves it off only such parts.
    """
    is_part = not value.is_whole and (is_member or _writes_noundef(code))
    return value._replace(is_part=value.is_part or is_part)


@memoised
def _writes_noundef(code: ModuleCode) -> bool:
    return any(function.op.arguments_with("llvm.noundef") for function in code.functions)


@memoised
def _used_bits(function: Function, code: ModuleCode) -> UsedBits:
    return UsedBits(function, code.sizes)
