"""What the `link` rules import: a program, and the summaries of its modules."""

from dllint.analysis.accesses import Object
from dllint.link.program import Link, Program, StructMismatch, global_excess
from dllint.link.summary import Argument, Module, Struct
from dllint.lint.accesses import note

__all__ = [
    "Argument",
    "Link",
    "Module",
    "Object",
    "Program",
    "Struct",
    "StructMismatch",
    "global_excess",
    "note",
]
