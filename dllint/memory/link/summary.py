"""What other modules can see of one. Plain data, with none of its text or its types."""

from typing import NamedTuple

from dllint.facts.llvm.layout import LlvmLayout
from dllint.memory.accesses import Object, Site
from dllint.memory.fields import FlatStruct
from dllint.memory.memory_ops import Claim
from dllint.memory.prototypes import Prototype


class Struct(NamedTuple):
    """One side's idea of an object."""

    flat: FlatStruct
    site: Site
    used: int = 0  # bytes from its start, which a callee is sure to touch
    in_c: str = ""  # for a memref's descriptor
    is_read: bool = True  # by a callee, and not only written


class Use(NamedTuple):
    """An access, at its offset from a parameter or a declared global."""

    offset: int
    claim: Claim
    site: Site


class Global(NamedTuple):
    """A global's declaration or its definition."""

    object: Object
    space: int
    type: str


class Parameter(NamedTuple):
    """What a function does with a pointer, whichever branches it takes."""

    structs: tuple[Struct, ...] = ()
    uses: tuple[Use, ...] = ()  # the furthest and the most aligned
    field_loads: tuple[Use, ...] = ()  # where it names no struct


class Definition(NamedTuple):
    site: Site
    prototypes: tuple[Prototype, ...]  # one for each way of lowering it
    parameters: dict[int, Parameter]
    is_weak: bool = False


class Passed(NamedTuple):
    """A pointer into a known object, in a call."""

    number: int
    site: Site  # of the call
    object: Object
    offset: int
    struct: Struct | None
    is_guarded: bool  # by a branch


class Call(NamedTuple):
    """All of a module's calls to one declared function that have the same types."""

    symbol: str
    site: Site
    prototypes: tuple[Prototype, ...]
    uses_result: bool
    arguments: list[Passed]


class Module(NamedTuple):
    site: Site  # of its layout, else of its name
    layout: LlvmLayout | None  # empty if it has none; None if it is faulty, or yet to come
    is_from_spec: bool  # the layout
    triple: str
    architecture: str | None
    is_right_for_target: bool
    functions: dict[str, Definition]
    calls: list[Call]
    globals: dict[str, Global | None]  # None for one that the linker may replace
    declared_globals: dict[str, tuple[Global, list[Use]]]
