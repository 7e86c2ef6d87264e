"""What a rule imports. Every rule needs some of these names; the modules beside this one add:

`entries` (what an entry's value means), `models` (Pydantic's), `layouts` (LLVM's layouts and the
sizes of types), `accesses` (pointers and their objects), `repairs` and `advice` (changes
and wording that rules share).
"""

from dllint.base.errors import nearest
from dllint.base.source import Span
from dllint.base.wording import clip, count, quote, series
from dllint.facts.dialects import TRIPLE_NAMES
from dllint.ir.body import parts_of
from dllint.ir.mlir.table import FORMATS as OPS
from dllint.ir.mlir.table import FUNCTIONS
from dllint.ir.ops import Op
from dllint.layout.document import Document
from dllint.layout.misspellings import intended_attribute, intended_key
from dllint.layout.parsed_unit import LAYOUT_STRING
from dllint.layout.scopes import Scope
from dllint.layout.statements import LayoutString, TargetMention
from dllint.layout.surroundings import unexpected_text
from dllint.lint.findings import Change, Finding, Related, Repair, replace, syntax_findings
from dllint.syntax import values
from dllint.syntax.blocks import Role
from dllint.syntax.dictionaries import Attribute
from dllint.syntax.printing import brief, show
from dllint.syntax.reader import Fragment, Term
from dllint.syntax.tables import Entry, Table, field_span, repeats

__all__ = [
    "FUNCTIONS",
    "LAYOUT_STRING",
    "OPS",
    "TRIPLE_NAMES",
    "Attribute",
    "Change",
    "Document",
    "Entry",
    "Finding",
    "Fragment",
    "LayoutString",
    "Op",
    "Related",
    "Repair",
    "Role",
    "Scope",
    "Span",
    "Table",
    "TargetMention",
    "Term",
    "brief",
    "clip",
    "count",
    "field_span",
    "intended_attribute",
    "intended_key",
    "nearest",
    "parts_of",
    "quote",
    "repeats",
    "replace",
    "series",
    "show",
    "syntax_findings",
    "unexpected_text",
    "values",
]
