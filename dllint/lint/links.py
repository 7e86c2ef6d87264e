"""What the rules about two parties import: a program, its summaries, and their comparisons."""

from dllint.lint.accesses import note
from dllint.memory.accesses import Object
from dllint.memory.link.program import Link, Program, StructMismatch, global_excess
from dllint.memory.link.summary import Argument, Module, Struct
from dllint.memory.parameters import ParameterWalk, struct_behind
from dllint.memory.prototypes import disagreement, prototype

__all__ = [
    "Argument",
    "Link",
    "Module",
    "Object",
    "ParameterWalk",
    "Program",
    "Struct",
    "StructMismatch",
    "disagreement",
    "global_excess",
    "note",
    "prototype",
    "struct_behind",
]
