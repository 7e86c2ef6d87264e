"""A nested spec repeats a value that it inherits.

## What it finds
An entry that is identical to one in an enclosing spec.

## What MLIR does
It accepts the file, until someone changes one of the two and not the other.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
  module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big", index = 32>} {}
}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {
  module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {}
}
```
"""

from collections.abc import Iterator

from dllint.facts.dialects import GPU_MODULE
from dllint.layout.document import Document
from dllint.layout.sizes.translate import llvm_key
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.lint.fixes import entry_removal
from dllint.syntax.printing import brief


@rule("redundant-entry", per="document", triggers=["dl_spec"])
def check(document: Document) -> Iterator[Finding]:
    for scope in document.scopes:
        if not scope.spec or not scope.parent or scope.combination.is_broken:
            continue
        # A gpu.module is exported with its own entries only.
        needs_own = scope.op.name == GPU_MODULE and not scope.string and bool(scope.mentions)
        for entry in scope.spec.entries:
            outer = scope.parent.combination.entries.get(entry.key)
            if (
                outer
                and outer.entry.value is entry.value
                and not (needs_own and llvm_key(entry.key))
            ):
                yield Finding(
                    entry.span,
                    f"{entry.label} is already {brief(entry.value)} in enclosing "
                    f"{outer.scope.label}",
                    "remove this entry; it is inherited",
                    [Note(outer.entry.span, "set here")],
                    entry_removal(document, scope.spec, entry),
                    scope,
                )
