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

from dllint.lint import Document, Finding, clip, quote, series
from dllint.lint import values as v
from dllint.lint.entries import keyed_entries, known_keys, nearest_key
from dllint.lint.repairs import key_replacement

TRIGGERS = ("[entries",)  # no IR says this; every rule runs where entries are declared


def check(document: Document) -> Iterator[Finding]:
    for name, entry, table in keyed_entries(document):
        keys = known_keys(document, name)
        if not keys or name in keys:
            continue
        dialect, match = name.partition(".")[0], nearest_key(name, keys)
        message = f"{entry.label} is not a declared key of {clip(dialect)}"
        if match and not table.get(match):
            repair = key_replacement(document, entry, v.string(match))
            yield Finding(entry.key_span, message, f"did you mean {quote(match)}?", repair=repair)
        else:
            listed = clip(series(map(quote, keys)), 200)
            help = f"remove it, or declare it as [entries.{entry.label}]; the dialect has {listed}"
            yield Finding(entry.key_span, message, help)
