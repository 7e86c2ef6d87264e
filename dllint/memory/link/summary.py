"""What other modules can see of one. It is plain data, and holds none of the module's text.

A program may have thousands of modules, so a summary has only what tells whether two of them agree.
Where they may not, `Pairs.open` reads the module again for the details.
"""

from typing import NamedTuple

from dllint.facts.llvm.layout import LlvmLayout
from dllint.memory.accesses import Object, Site
from dllint.memory.calls.prototypes import Prototype
from dllint.memory.fields import FlatStruct
from dllint.memory.link.kernels import Kernel
from dllint.memory.memory_ops import Claim


class Struct(NamedTuple):
    """One side's idea of an object."""

    flat: FlatStruct
    site: Site
    used: int = 0  # the bytes from its start that a callee is sure to touch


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
    flat: FlatStruct | None
    is_common: bool  # The linker merges it with the other definitions of its name.


class HandedOn(NamedTuple):
    """A parameter that a function passes to one in a third module."""

    call: int  # the index in its module's `calls`
    number: int  # of the argument in that call
    offset: int


class Parameter(NamedTuple):
    """What a function does with a pointer, whichever branches it takes."""

    structs: tuple[Struct, ...] = ()
    uses: tuple[Use, ...] = ()  # the furthest and the most aligned
    field_loads: tuple[Use, ...] = ()  # where it names no struct
    handed_on: tuple[HandedOn, ...] = ()


class Definition(NamedTuple):
    """A function that other modules can call."""

    name: str  # of the function that has its code, in its own module; empty if a pass will write it
    site: Site
    prototypes: tuple[Prototype, ...]  # one for each way of lowering it
    parameters: dict[int, Parameter]
    kernel: Kernel | None = None  # if it is MLIR's C interface
    lacks_c_interface: bool = False  # It has memrefs or several results, which C passes otherwise.


class Passed(NamedTuple):
    """A pointer into a known object, in a call."""

    number: int
    site: Site  # of the call
    object: Object
    offset: int
    struct: Struct | None
    is_guarded: bool  # by a branch
    through: str = ""  # the label of a function of the same module that hands it on


class Call(NamedTuple):
    """All of a module's calls to one declared function that have the same types."""

    symbol: str
    site: Site
    prototypes: tuple[Prototype, ...]
    arguments: list[Passed]
    sites: int  # the number of those calls
    kernel: Kernel | None = None  # if it is MLIR's C interface


class Symbols(NamedTuple):
    """What a module's symbol table would hold."""

    strong: frozenset[str]
    weak: frozenset[str]  # Several modules may define these.
    needed: frozenset[str]


class Fingerprints(NamedTuple):
    """A number for the layout of each struct. Two modules that have the same number agree."""

    named: dict[str, int]  # by the name of the IR type
    # By the struct's name and file in the debug info: its bits, and 0 if only those are known.
    described: dict[tuple[str, str], tuple[int, int]]
    # For each symbol, those of the structs and the pointers to numbers in its result and its
    # parameters, with 0 for other types.
    signatures: dict[str, tuple[int, ...]]


class Module(NamedTuple):
    """The summary of one module. Symbols are spelled as by `ModuleCode.linked_name`."""

    site: Site  # of its layout, else of its name
    layout: LlvmLayout | None  # empty if it has none; None if it is faulty, or yet to come
    is_bare: bool  # It states no layout, and no pass will give it one.
    is_from_spec: bool  # whether the layout is a spec's, and not a string
    target_layout: LlvmLayout | None  # the one that its target has, if it names one
    triple: str
    abi: str
    architecture: str | None
    is_right_for_target: bool
    assumed_index: int | None  # the width that its spec gives `index`, if it is not lowered yet
    symbols: Symbols
    functions: dict[str, Definition]
    calls: list[Call]
    indirect_calls: list[int]  # their offsets in the file
    globals: dict[str, Global | None]  # None for one that the linker may replace
    declared_globals: dict[str, tuple[Global, list[Use]]]
    fingerprints: Fingerprints
