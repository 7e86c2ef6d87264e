"""Two identifiers name one property in one chain of scopes.

## What it finds
Keys such as `"dlti.alloca_memory_space"` and `"my_dlti.alloca_memory_space"` in one spec or in
nested ones. A key names a DLTI property if its last segment does, or if the settings say so.

## What MLIR does
It takes them for unrelated keys and reports nothing. A query asks the nearest spec for its own
identifier, so under a `#dlti.dl_spec` the `dlti.*` value wins, however far out it was set. Passes
that read the other key get the other value.

## Example
```mlir
module @outer attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.alloca_memory_space" = 5 : ui64>} {
  module @inner attributes {dlti.dl_spec = #dlti.dl_spec<"acme.alloca_memory_space" = 3 : ui64>} {
  }
}
```

## Use instead
```mlir
module @outer {
  module @inner attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.alloca_memory_space" = 3 : ui64>} {
  }
}
```
"""

from collections.abc import Iterator

from dllint.facts.dlti import PROPERTIES
from dllint.layout.combine import Placed
from dllint.layout.document import Document
from dllint.layout.scopes import Scope
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.syntax.printing import brief

_MOST_NOTES = 3


@rule("ambiguous-key", per="document", triggers=["dl_spec"], severity="error")
def check(document: Document) -> Iterator[Finding]:
    for scope in document.scopes:
        own = (entry.name for entry in scope.spec.entries if entry.name) if scope.spec else ()
        for name in {document.dialects.property_of(key): None for key in own}:
            identifiers = scope.identifiers(name) if name in PROPERTIES else []
            for inner in identifiers[1:]:
                if inner.scope is scope:
                    yield _finding(scope, str(name), inner, identifiers)


def _finding(
    scope: Scope, name: str, inner: Placed[Scope], identifiers: list[Placed[Scope]]
) -> Finding:
    other = identifiers[0]
    where = "in the same spec" if other.scope is scope else f"in enclosing {other.scope.label}"
    here, there = brief(inner.entry.value), brief(other.entry.value)
    message = (
        f"two keys set {name}: {inner.entry.label} is {here} here, "
        f"and {other.entry.label} is {there} {where}"
    )
    stock = next((placed for placed in identifiers if placed.entry.name == f"dlti.{name}"), None)
    if stock:
        ignored = other if stock is inner else inner
        answer = f"answers {brief(stock.entry.value)} here and ignores {ignored.entry.label}"
    else:
        answer = f'reads only "dlti.{name}", so it answers with the default'
    notes = [Note(other.entry.span, f"{other.entry.label} is set to {there} here")]
    notes += [
        Note(child.name_span, f"{child.label} inherits both, and could mean either")
        for child in scope.children[:_MOST_NOTES]
    ]
    help = f"#dlti.dl_spec {answer}; use one of the two keys throughout"
    return Finding(inner.entry.span, message, help, notes, scope=scope)
