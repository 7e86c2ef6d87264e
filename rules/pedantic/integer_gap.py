"""The integer entries leave a narrower type over-aligned.

## What it finds
A spec in which `i8`, `i16`, `i32` or `i64` has no entry, and so takes that of a wider type with a
larger alignment. `size-mismatch` reports the same gap by default, once a struct is affected.

## What MLIR does
Any integer entry switches off the defaults of all integer types. LLVM keeps its defaults.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<
  i8 = dense<8> : vector<2xi64>, i32 = dense<32> : vector<2xi64>>} {}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<
  i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>,
  i32 = dense<32> : vector<2xi64>>} {}
```
"""

from collections.abc import Iterator

from dllint.base.wording import count, series
from dllint.facts.llvm.layout import Alignment, Key, Kind
from dllint.layout.document import Document
from dllint.layout.sizes.translate import as_entry, entry_text
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.lint.fixes import entry_addition
from dllint.syntax import values as v

_COMMON_WIDTHS = (8, 16, 32, 64)


@rule("integer-gap", per="document", triggers=["dl_spec"])
def check(document: Document) -> Iterator[Finding]:
    for scope in document.scopes:
        for entry in scope.spec.entries if scope.spec else ():
            if not isinstance(entry.key, v.IntegerType):
                continue
            measures = {width: scope.model.measure(v.signless(width)) for width in _COMMON_WIDTHS}
            widths = [
                width
                for width, measure in measures.items()
                if width < entry.key.width
                and entry.key in measure.deciders
                and 8 * measure.abi > width
            ]
            if widths:
                wanted = (
                    as_entry(Key(Kind.INTEGER, width), Alignment(width, width), document.release)
                    for width in widths
                )
                entries = list(filter(None, wanted))
                yield Finding(
                    entry.span,
                    f"the {entry.label} entry also aligns "
                    f"{series(f'i{width}' for width in widths)} "
                    f"to {count(measures[widths[0]].abi, 'byte')}",
                    f"add {', '.join(entry_text(entry, document.release) for entry in entries)}",
                    fix=entry_addition(scope, *entries),
                    scope=scope,
                )
