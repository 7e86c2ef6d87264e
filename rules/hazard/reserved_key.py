"""A key has the prefix of an upstream dialect.

## What it finds
A key in a spec such as `"llvm.name"` or `"gpu.name"`. Of the upstream dialects only `dlti` takes
keys.

## What MLIR does
It accepts the key while that dialect is not loaded, and rejects the file as soon as any op, type,
attribute or pass loads it.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<"gpu.warp_size" = 32>} {
  gpu.module @kernels {
  }
}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<"acme.warp_size" = 32>} {
  gpu.module @kernels {
  }
}
```
"""

from collections.abc import Iterator

from dllint.base.wording import clip
from dllint.facts.dialects import UPSTREAM
from dllint.facts.dlti import PROPERTIES
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding
from dllint.lint.fixes import key_replacement
from dllint.syntax import values as v


@rule("reserved-key", per="document", triggers=["dl_spec"], severity="error")
def check(document: Document) -> Iterator[Finding]:
    for name, entry in document.named_entries:
        dialect, _, tail = name.partition(".")
        if (
            tail
            and dialect in UPSTREAM
            and dialect != "dlti"
            and not document.dialects.declared_property(name)
        ):
            help = f'use your own dialect\'s prefix, as in "my_dialect.{clip(tail, 40)}"'
            yield Finding(
                entry.key_span,
                f"{entry.label} has the prefix of the {dialect} dialect, which takes no keys; "
                "MLIR refuses it whenever that dialect is loaded",
                f'did you mean "dlti.{tail}"?' if tail in PROPERTIES else help,
                fix=key_replacement(document, entry, v.string(f"dlti.{tail}"))
                if tail in PROPERTIES
                else None,
            )
