"""A layout is spelled for another MLIR release than the chosen one.

## What it finds
Element types, typed pointer keys, entry, device and dense syntax, keys, types and attributes that
only other releases take, the `dlti` property, and `ve` and the pointer flags `z` and `o` in a
layout string. There is one finding for each attribute, and `--fix` respells what has an equivalent.
Choose the release with `--mlir-version` or the `mlir-version` setting.

## What MLIR does
It rejects the file, often with no more than "expected '='".

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<i64, dense<64> : vector<2xi32>>>} {}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<i64, dense<64> : vector<2xi64>>>} {}
```
"""

from collections.abc import Iterator

from dllint.facts import releases
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Fix, Note
from dllint.syntax.reader import Fragment

from ._spellings import Spelling, parsed_spellings, unparsed_spellings


# XFAIL hides that the test no longer reaches what it is about.
@rule(
    "version-mismatch",
    per="document",
    triggers=["dlti", "data_layout", "datalayout"],
    checks_xfail=True,
)
def check(document: Document) -> Iterator[Finding]:
    parsed, apart = list(parsed_spellings(document)), list(unparsed_spellings(document))
    found = [*parsed, *(spelling for group in apart for spelling in group)]
    refused: dict[Fragment, list[Spelling]] = {}
    for spelling in parsed:
        if spelling.term and document.release not in spelling.releases:
            refused.setdefault(spelling.term.fragment, []).append(spelling)
    if refused or apart:
        fitting = [other for other in releases.ALL if all(other in used.releases for used in found)]
        for fragment, uses in refused.items():
            group = sorted({use.span: use for use in uses}.values(), key=lambda use: use.span)
            yield _finding(document, group, fitting, _serves_layouts_only(document, fragment, uses))
        for group in apart:
            yield _finding(document, group, fitting, safe=True)


def _serves_layouts_only(document: Document, fragment: Fragment, uses: list[Spelling]) -> bool:
    """Return whether only layouts use a value. For any other user a new type is a new meaning."""
    start = fragment.span.start
    is_one_value = uses[0].term == fragment.root and fragment.root.node.kind != "table"
    if is_one_value and len(document.alias_uses_around(start)[1]) > len(uses):
        return False
    return not document.is_shared_alias(start)


def _finding(document: Document, group: list[Spelling], fitting: list[int], safe: bool) -> Finding:
    first, chosen = group[0], f"MLIR {document.release}"
    message = f"{first.name} is for {releases.describe(first.releases)}"
    message += (
        f"; {chosen} wants {first.wanted}" if first.wanted else f"; {chosen} does not have it"
    )
    if len(group) > 1:
        message += f" (and {len(group) - 1} more in this attribute)"
    other_kinds = {use.name: use for use in reversed(group) if use.name != first.name}
    notes = [
        Note(kind.span, f"{kind.name} is for {releases.describe(kind.releases)}")
        for kind in list(other_kinds.values())[::-1][:5]
    ]
    advice, fix = [], None
    if edits := [edit for use in group for edit in use.edits]:
        fix = Fix(f"respell for {chosen}", edits, safe, [use.span for use in group])
        advice.append(f"run with --fix{'' if safe else ' --unsafe-fixes'} to respell it")
    elif fitting and first.wanted:
        advice.append(f"write {first.wanted}")
    if fitting:
        nearest = min(fitting, key=lambda other: abs(other - releases.DEFAULT))
        advice.append(f"set mlir-version = {nearest} if the project uses that release")
    return Finding(
        first.span,
        message,
        ", or ".join(advice) or f"remove it, or respell it for {chosen}",
        notes,
        fix,
    )
