"""A string in source code aligns one of C's types as an older LLVM did.

## What it finds
A layout string in a compiler's source that is a target's from before LLVM changed an
alignment: that of `i128` on NVPTX (LLVM 6), BPF (11), x86 (18), and MIPS64, PowerPC64, SPARC and
WebAssembly (20), or that of `f64` on AIX (22). The target is the triple that the code pairs the
string with, else it is recognised from the string. Nothing is said of a string that could be right
for some target, that is in a test, or that is kept for an older LLVM: under a condition on the
version, or in a file that has the newer string too.

## What MLIR does
It lays out every module under the string that it is given. A struct with an `i128` then has other
offsets than in the C, C++ or Rust code that it is linked with, and a JIT refuses the module.

## Example
```cpp
module.setDataLayout("e-m:e-i64:64-f80:128-n8:16:32:64-S128");
```

## Use instead
```cpp
module.setDataLayout(
    "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128");
```
"""

from collections.abc import Iterator

from dllint.base.source import Span
from dllint.base.wording import series
from dllint.facts.llvm.layout import Key, component_text
from dllint.facts.llvm.triples import normalise
from dllint.layout.consistency import analyses
from dllint.layout.document import Document
from dllint.layout.statements import LayoutString
from dllint.lint.advice import target_note
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Fix, replace


@rule("outdated-alignment", per="document", triggers=["datalayout"])
def check(document: Document) -> Iterator[Finding]:
    for analysis in analyses(document):
        if not (string := analysis.string) or not analysis.outdated:
            continue
        key, since, rows = analysis.outdated
        wanted = rows[0]
        names = series(dict.fromkeys(normalise(row.triple).architecture for row in rows), "or")
        component = component_text(key, wanted.layout.alignment(key))
        help, fix = f"add {component} to the string", _addition(string, key, component)
        # A front end's own components must stay, and so must a doubt about the target.
        is_stock = all(other in wanted.layout.stated for other in string.layout.stated)
        if is_stock and (analysis.targets or len({row.text for row in rows}) == 1):
            help = f'the layout of {wanted.triple} in LLVM {document.release} is "{wanted.text}"'
            fix = replace(string.span, wanted.text, f"use the layout of {wanted.triple}")
        elif key in string.layout.stated:
            help, fix = f"write {component}", replace(string.span_of(key), component)
        yield Finding(
            string.span,
            f"this string aligns {key.kind}{key.number} to {string.layout.alignment(key).abi} "
            f"bits, but LLVM {since} changed that to {wanted.layout.alignment(key).abi} on {names}",
            help,
            [target_note(mention) for mention, _ in analysis.targets],
            fix,
        )


def _addition(string: LayoutString, key: Key, component: str) -> Fix:
    """Return a fix that adds the component after those of its kind, where LLVM puts it."""
    kindred = [
        stated for stated in string.parsed.components if stated.key and stated.key.kind is key.kind
    ]
    end = string.component_span(kindred[-1]).end if kindred else string.span.end
    return replace(Span(end, end), f"-{component}", f"add {component}")
