"""Text that looks like a layout went unchecked, because dllint could not read its file.

## What it finds
A layout string or a DLTI attribute in a language that dllint does not know, in source code that is
UTF-16 or whose strings the lexer cannot follow, or in a log that has only diagnostics. Also a pass
dump that other text cuts into, as when several threads print at once, or in which the printer
elided a spec's values. Each cause is reported once in a file. Comments never count, nor does
anything else that dllint leaves alone on purpose.

## What MLIR does
Nothing: the layout may well be right. Without this finding, exit code 0 would say that it is.

## Example
```cpp
const char *name = "riscv32;
const char *layout = "e-m:e-p:32:32-i64:64-n32-S128";
```

## Use instead
```cpp
const char *name = "riscv32";
const char *layout = "e-m:e-p:32:32-i64:64-n32-S128";
```
"""

from collections.abc import Iterator

from dllint.base.source import Span
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding

# The first is the whole text of a unit that stands for some.


# No other kind of rule runs on what is not IR.
@rule("unread-text", per="document", triggers=["<unread>", "__elided__> : vector"], runs_last=True)
def check(document: Document) -> Iterator[Finding]:
    if unread := document.source.unread:
        span = Span(0, document.source.chunk.span.end)
        yield Finding(span, f"{unread.what} was not checked: {unread.why}", unread.help)
    elif document.source.chunk.dump:  # anywhere else, an elided value is invalid
        for entry in [entry for entry in document.entries if entry.is_elided][:1]:
            yield Finding(
                entry.value_term.span,
                f"{entry.label} was not checked: the printer elided its value",
                "print the dump again, with --mlir-elide-elementsattrs-if-larger at 4 or more",
            )
