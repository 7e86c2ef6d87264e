"""The patterns that tell where an op starts in MLIR's text.

The skimmer, which finds scopes, and the reader of statements in ir/ both build on these.
"""

from dllint.facts.dialects import MODULE
from dllint.syntax.scanning import TRIVIA

# The name of an op in custom form, and that of one in generic form without its quotes.
DOTTED_NAME = rb"[A-Za-z_]\w*\.[\w$.]+"
QUOTED_NAME = rb"[\w$]+\.[\w$.]+"
# The name of an op in generic form, which only the parenthesis tells from a string.
GENERIC_START = rb'"(?P<quoted>%s)"(?=%s\()' % (QUOTED_NAME, TRIVIA)

# The names that an op may have inside its own dialect's regions, with the full name of each.
SHORT_NAMES = {
    b"call": "func.call",
    b"call_indirect": "func.call_indirect",
    b"module": MODULE,
    b"return": "func.return",
    b"unrealized_conversion_cast": "builtin.unrealized_conversion_cast",
    b"yield": "yield",
}

# A line that surely starts an op or an alias. An attribute that never closes is cut off there.
NEW_STATEMENT_LINE = rb'[\n\r]\s*(?:module\b|[#][\w$]+\s*=|%%|"%s"\(|%s +[@%%])' % (
    QUOTED_NAME,
    DOTTED_NAME,
)
# Text that can start neither an op nor an alias.
NO_STATEMENT = rb'[>,)\]=<\[(\d]|[#!]\w+\.[\w.]*|(?:\w+|"[^"\n\r]*")(?=\s*=)'
