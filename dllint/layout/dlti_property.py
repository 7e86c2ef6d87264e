"""The `dlti` property that modules and functions have from MLIR 24. It serves key look-ups only."""

import re
from collections.abc import Iterator

from dllint.base.source import Span
from dllint.facts.dialects import GPU_MODULE, MODULE
from dllint.facts.dlti import PROPERTY_NAME
from dllint.layout.parsed_unit import ParsedUnit
from dllint.layout.scopes import Scope
from dllint.syntax import dictionaries, scanning
from dllint.syntax.blocks import Block, Role
from dllint.syntax.dictionaries import Attribute

_NAME = re.compile(rb"(dlti)%s=%s" % (scanning.TRIVIA, scanning.TRIVIA))
_PLACES = {
    MODULE: (Role.PROPERTIES,),
    GPU_MODULE: (Role.PROPERTIES,),
    "func.func": (Role.PROPERTIES, Role.ATTRIBUTES),
}


def in_dictionaries(unit: ParsedUnit) -> Iterator[Attribute]:
    """To earlier releases these are attributes like any other."""
    for block, attributes in unit.dictionaries.items():
        if block.owner and block.role in _PLACES.get(block.owner.name, ()):
            yield from (each for each in attributes if each.name == PROPERTY_NAME)


def in_header(scope: Scope) -> Iterator[Attribute]:
    """`module <dlti = ...>`, and `gpu.module @name [targets] dlti = ...`."""
    if scope.op.is_generic or not scope.op.blocks:
        return
    unit, data, end = scope.unit, scope.unit.data, scope.span.end
    if scope.op.name == MODULE and data.startswith(b"<", start := scope.after_symbol()):
        angles = Block(start, scanning.brackets_end(data, start, end)[0] - 1, None)
        listed = dictionaries.split(data, angles, unit.skimmed.attribute_ends)
        yield from (each for each in listed if each.name == PROPERTY_NAME and not each.is_bare)
    elif scope.op.name == GPU_MODULE:
        start = scope.after_handler()
        if data.startswith(b"[", start):
            start = scanning.skip_trivia(data, scanning.brackets_end(data, start, end)[0])
        if name := _NAME.match(data, start, end):
            value = unit.reader.value_span(name.end())
            yield Attribute(PROPERTY_NAME, Span(*name.span(1)), value, Block(start, end, None))
