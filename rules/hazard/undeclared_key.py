"""A key has a declared dialect's prefix, but is not one of that dialect's keys.

## What it finds
In a spec, a device or a map, a key that neither `[entries]` nor `keys` declares, if its prefix has
a `[dialects.NAME]` table and at least one `[entries]` table. The example is checked with
`[dialects.npu]` and `[entries."npu.lanes"]`.

## What MLIR does
It takes any key outside a spec, and leaves those in a spec to their dialect. No pass asks for it.

## Example
```mlir
module attributes {dlti.map = #dlti.map<"npu.lane" = 16>} {}
```

## Use instead
```mlir
module attributes {dlti.map = #dlti.map<"npu.lanes" = 16>} {}
```
"""

from collections.abc import Iterator

from dllint.base.wording import clip, quote, series
from dllint.layout.document import Document
from dllint.lint.declared import keyed_entries, known_keys, nearest_key
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.lint.fixes import key_replacement
from dllint.syntax import values as v


# No IR says this; every rule runs where entries are declared.
@rule("undeclared-key", per="document", triggers=["[entries"])
def check(document: Document) -> Iterator[Finding]:
    for name, entry, table in keyed_entries(document):
        keys = known_keys(document, name)
        if not keys or name in keys:
            continue
        dialect, match = name.partition(".")[0], nearest_key(name, keys)
        message = f"{entry.label} is not a declared key of {clip(dialect)}"
        if match and not table.get(match):
            fix = key_replacement(document, entry, v.string(match))
            yield Finding(entry.key_span, message, f"did you mean {quote(match)}?", fix=fix)
        else:
            listed = clip(series(map(quote, keys)), 200)
            help = f"remove it, or declare it as [entries.{entry.label}]; the dialect has {listed}"
            yield Finding(entry.key_span, message, help)
