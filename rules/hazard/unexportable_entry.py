"""An entry stops the export to LLVM IR.

## What it finds
In a top-level module that has LLVM ops or a triple, and no `llvm.data_layout`: entries for `siN`,
`uiN`, floats other than f16, f32, f64, f80 and f128, structs and `!ptr.ptr`; the key
`"dlti.default_memory_space"`; and keys with no prefix. Keys and types of unknown dialects are left
alone, since their own lowering may remove them.

## What MLIR does
It verifies the file, and `mlir-translate --mlir-to-llvmir` fails with "unsupported type in data
layout" or "unsupported data layout key".

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<ui64 = dense<64> : vector<2xi64>>} {
  llvm.func @f()
}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>>} {
  llvm.func @f()
}
```
"""

from collections.abc import Iterator

from dllint.facts.dialects import MODULE
from dllint.facts.dlti import DL_SPEC
from dllint.layout.consistency import analyses
from dllint.layout.document import Document
from dllint.layout.misspellings import intended_key
from dllint.layout.sizes.entry_limits import unread_entries
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Fix
from dllint.lint.fixes import entry_removal, key_replacement
from dllint.schemas.entries import takes_entry
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry, Table


@rule("unexportable-entry", per="document", triggers=["dl_spec"])
def check(document: Document) -> Iterator[Finding]:
    for analysis in analyses(document):
        scope, spec = analysis.scope, analysis.scope.spec
        is_top = scope.parent is None and scope.op.name == MODULE
        if (
            not (is_top and spec and spec.name == DL_SPEC and analysis.exported.refused)
            or analysis.has_string
        ):
            continue
        refused, unread = set(analysis.exported.refused), unread_entries(spec)
        for entry in spec.entries:
            is_ours = (
                entry.key in refused and entry not in unread and _is_upstreams(document, entry)
            )
            if is_ours and analysis.is_bound_for_llvm:
                help, fix = _instead(document, spec, entry)
                yield Finding(
                    entry.span,
                    f"export to LLVM IR fails on the entry for {entry.label}",
                    f"{help}, or add an llvm.data_layout, which is then exported instead",
                    fix=fix,
                    scope=scope,
                )


def _is_upstreams(document: Document, entry: Entry) -> bool:
    """Return False for another dialect's key, and for one that another rule reports."""
    if entry.name is None:
        foreign = v.OpaqueType | v.CirType | v.DeclaredPointerType
        return takes_entry(entry.key) and not isinstance(entry.key, foreign)
    is_unprefixed = bool(entry.name) and not all(entry.name.partition("."))
    is_slip = intended_key(entry.name, document.dialects)
    return entry.name == "dlti.default_memory_space" or (is_unprefixed and not is_slip)


def _instead(document: Document, spec: Table, entry: Entry) -> tuple[str, Fix | None]:
    if isinstance(entry.key, v.IntegerType):
        signless = v.signless(entry.key.width)
        if fix := key_replacement(document, entry, signless):
            return f"write {show(signless)}", fix
    return "remove it", entry_removal(document, spec, entry)
