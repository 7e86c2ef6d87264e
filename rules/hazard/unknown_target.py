"""A triple names no target that dllint knows, so nothing is checked against it.

## What it finds
A triple that is one slip away from a known one, or from one that `[[targets]]` defines. In a file
for which a target is declared, also any other unknown triple, since it takes the place of the
declared one. A vendor's own triple is otherwise no finding. An empty triple and
`unknown-unknown-unknown` name no target.

## What MLIR does
It takes any text. LLVM later finds no back end for the architecture, or generates code for an
unknown system.

## Example
```mlir
module attributes {llvm.target_triple = "risv32-unknown-elf"} {}
```

## Use instead
```mlir
module attributes {llvm.target_triple = "riscv32-unknown-elf"} {}
```
"""

from collections.abc import Iterator

from dllint.base.wording import clip, quote
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, replace


@rule("unknown-target", per="document", triggers=["triple"])
def check(document: Document) -> Iterator[Finding]:
    declared = document.declared_triple
    for scope in document.scopes:
        attached = (target.mention for target in scope.attached)
        for mention in (
            named for named in (*scope.own_mentions, *attached) if named and named.triple
        ):
            meant = mention.intended
            problem = f"{clip(quote(mention.triple))} is no target that dllint knows"
            if meant:
                yield Finding(
                    mention.span,
                    f"{problem}, but is a slip away from {clip(meant)}",
                    f"write {clip(meant)}",
                    fix=replace(mention.span, meant),
                    scope=scope,
                )
            elif declared and not mention.target:
                yield Finding(
                    mention.span,
                    f"{problem}, so it is not checked as the declared {clip(declared)}",
                    f"write {clip(declared)}, or give this triple a layout under [[targets]]",
                    scope=scope,
                )
