"""A key has a value that its table in the settings forbids.

## What it finds
In a spec, a device or a map, a value of another type than its `[entries.KEY]` table gives, outside
its `minimum`, `maximum` or `multiple-of`, or not in its `one-of`. The example is checked with
`type = "integer"` under `[entries."npu.lanes"]`.

## What MLIR does
It takes any attribute. A pass that asks for the value gets none, or a useless one.

## Example
```mlir
module attributes {dlti.map = #dlti.map<"npu.lanes" = "16">} {}
```

## Use instead
```mlir
module attributes {dlti.map = #dlti.map<"npu.lanes" = 16>} {}
```
"""

import re
from collections.abc import Iterator

from dllint.base.errors import nearest
from dllint.base.wording import clip
from dllint.facts.entries import DeclaredEntry
from dllint.layout.document import Document
from dllint.lint.declared import keyed_entries, with_description
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.lint.fixes import value_replacement
from dllint.schemas.declared import declared_violations, literal, plain, wanted
from dllint.syntax import values as v
from dllint.syntax.printing import brief, show


# No IR says this; every rule runs where entries are declared.
@rule("unexpected-value", per="document", triggers=["[entries"])
def check(document: Document) -> Iterator[Finding]:
    for name, entry, _ in keyed_entries(document):
        declared = document.declared_entries.get(name)
        if not declared or not declared_violations(declared, entry.value):
            continue
        if document.source.chunk.dump and entry.is_elided:
            continue
        meant = _meant(document, declared, entry.value)
        if meant:
            help = f"write {meant}"
        elif declared.one_of or declared.example is None:
            help = f"write {clip(wanted(declared))}"
        else:
            help = f"write a value such as {literal(declared.example)}"
        yield Finding(
            entry.span,
            f"{entry.label} is {brief(entry.value)}, but must be {clip(wanted(declared), 200)}",
            with_description(help, declared),
            fix=value_replacement(document, entry, meant) if meant else None,
        )


def _meant(document: Document, declared: DeclaredEntry, value: v.Value) -> str | None:
    """Return the value that was likely meant: another spelling, a near miss, or the only choice."""
    held, choices = plain(value), [choice for _, choice in declared.one_of]
    texts = []
    if isinstance(held, str):
        if re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]{1,18})?|true|false", held.lower()):
            texts += [held.lower(), f"{held}.0", held.removesuffix(".0")]
        match = nearest(held, [choice for choice in choices if isinstance(choice, str)])
        texts += [literal(match)] if match else []
    elif held is not None:
        text = literal(held)
        flags = {"0": "false", "1": "true", "false": "0", "true": "1"}
        texts += [f"{text}.0", text.removesuffix(".0"), flags.get(text, text), f'"{text}"']
    if len(choices) == 1:
        suffix = f" : {show(value.type)}" if isinstance(value, v.IntegerAttr) else ""
        only = literal(choices[0])
        texts += [only + suffix, only] if type(choices[0]) is int else [only]
    readable = ((text, document.reader.peek(text.encode())) for text in texts)
    allowed = (
        spelling
        for spelling, candidate in readable
        if candidate.is_whole and not declared_violations(declared, candidate)
    )
    return next(allowed, None)
