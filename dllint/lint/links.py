"""What the rules about two parties import: a program, its summaries, and their comparisons."""

from dllint.analysis.accesses import Object
from dllint.analysis.parameters import ParameterWalk, struct_behind
from dllint.analysis.prototypes import disagreement, prototype
from dllint.link.program import Link, Program, StructMismatch, global_excess
from dllint.link.summary import Argument, Module, Struct
from dllint.lint.accesses import note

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
