"""A suppression comment silences nothing.

## What it finds
A name in `// dllint: ignore[...]` or `ignore-file[...]` that is no rule, or whose rule ran and
found nothing there. A rule that is switched off is given the benefit of the doubt.

## What MLIR does
Nothing: it is a comment. Left in place, it hides the next real fault on its line.

## Example
```mlir
// dllint: ignore[invalid-width]
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {}
```
"""

from collections.abc import Iterator

from dllint.base.wording import clip
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, replace


@rule("unused-suppression", per="document", triggers=["dllint:"], runs_last=True)
def check(document: Document) -> Iterator[Finding]:
    for suppression in document.unused_suppressions:
        name = clip(suppression.name)
        match = suppression.meant
        if match != suppression.name:
            help = f"did you mean {match}?" if match else "`dllint rule` lists the rules"
            yield Finding(
                suppression.span,
                f"there is no rule named {name}",
                help,
                fix=replace(suppression.span, match) if match else None,
            )
        elif suppression.name != "unused-suppression":
            where = "in this file" if suppression.is_for_file else "on this line"
            yield Finding(
                suppression.span, f"there is no {name} finding to suppress {where}", "remove it"
            )
