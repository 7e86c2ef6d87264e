"""A key or an attribute name is a near miss of one that sets the layout.

## What it finds
Keys such as `"dtli.endianness"` or a bare `"endianness"`, and names on a module such as
`llvm.datalayout` or `llvm.triple`.

## What MLIR does
It takes the name for someone else's and ignores it, so the default applies.

## Example
```mlir
module attributes {llvm.datalayout = "E-p:32:32"} {}
```

## Use instead
```mlir
module attributes {llvm.data_layout = "E-p:32:32"} {}
```
"""

from collections.abc import Iterator

from dllint.base.wording import clip
from dllint.facts.dialects import MODULE
from dllint.layout.document import Document
from dllint.layout.misspellings import intended_attribute, intended_key
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, replace
from dllint.lint.fixes import key_replacement
from dllint.syntax import values as v


@rule("misspelled-name", per="document", triggers=["dlti", "spec", "ayout", "llvm.data", "ripl"])
def check(document: Document) -> Iterator[Finding]:
    for name, entry in document.named_entries:
        if key := intended_key(name, document.dialects):
            span, message = entry.key_span, f'{entry.label} is ignored; MLIR reads "{key}"'
            yield Finding(
                span,
                message,
                f'write "{key}"',
                fix=key_replacement(document, entry, v.string(key)),
            )
    for scope in document.scopes:
        names = {attribute.name for attribute in scope.attributes}
        for attribute in scope.attributes:
            name, span = attribute.name, attribute.name_span
            is_refused = name.startswith("dlti.") or ("." not in name and scope.op.name == MODULE)
            # A declared op's own attributes have no prefix.
            is_declared = scope.op.name not in (MODULE, "gpu.module") and "." not in name
            is_declared |= name in document.dialects.triple_attributes
            if not is_refused and not is_declared and (match := intended_attribute(name, names)):
                effect = "goes unverified" if attribute in scope.spec_attributes else "is ignored"
                message = f"{clip(name)} {effect}; MLIR looks for {match}"
                yield Finding(span, message, f"write {match}", fix=replace(span, match))
