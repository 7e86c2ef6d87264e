"""A layout attribute is malformed.

## What it finds
Text that does not parse as a DLTI attribute, a literal that does not fit its type, and an alias
that is undefined, defined too late or defined twice. Inside an attribute, a comment with an
unbalanced bracket or quote is malformed too. So is the dictionary that holds the attribute, as
after one `>` too many.

## What MLIR does
It stops at the first such error. To find the end of an attribute it counts brackets, those in
comments included.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<i64 = dense<[32, 64]> : vector<3xi64>>} {}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<i64 = dense<[32, 64]> : vector<2xi64>>} {}
```
"""

from collections.abc import Iterator

from dllint.base.wording import clip
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note, syntax_findings


@rule(
    "syntax",
    per="document",
    triggers=["dlti", "ptr.spec", "llvm.data_layout", "llvm.target_triple", "#cir."],
)
def check(document: Document) -> Iterator[Finding]:
    for fragment in document.fragments:
        if not document.is_about_cir(fragment):
            yield from syntax_findings(fragment)
    for span, message, help in document.unexpected_text():
        yield Finding(span, message, help)
    yield from _redefinitions(document)


def _redefinitions(document: Document) -> Iterator[Finding]:
    for alias in document.reader.definitions if document.alias_uses else ():
        first = document.reader.aliases[alias.name]
        if alias is not first and alias.name in document.alias_uses:
            yield Finding(
                alias.name_span,
                f"the alias {clip(alias.name)} is defined twice",
                "rename one of them, or put `// -----` between separate inputs",
                [Note(first.name_span, "first defined here")],
            )
