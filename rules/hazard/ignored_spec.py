"""A spec or an entry is never read.

## What it finds
A `dlti.dl_spec` on an op that is known to open no layout scope, on an argument, or among a
module's properties, a spec under another name on a `gpu.module`, and one in the `dlti` property of
MLIR 24. An entry for `!llvm.array` or `!llvm.byte`, a second struct entry, and a second integer
entry of one width. Ops of unknown dialects are left alone, and so are specs that hold only your own
keys, which `dlti::query` finds on any op.

## What MLIR does
It verifies the file and answers queries from the enclosing module. Upstream, only `module` and
`gpu.module` open a scope.

## Example
```mlir
module {
  func.func private @f(index) attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>}
}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func private @f(index)
}
```
"""

from collections.abc import Iterator

from dllint.facts import releases
from dllint.facts.dialects import GPU_MODULE, MODULE
from dllint.facts.dlti import DL_SPEC, PROPERTY_NAME
from dllint.layout.document import Document
from dllint.layout.misspellings import intended_attribute
from dllint.layout.sizes.entry_limits import unread_entries
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note, replace
from dllint.lint.fixes import entry_removal
from dllint.syntax import values as v
from dllint.syntax.blocks import Role
from dllint.syntax.dictionaries import Attribute

_MOVE_IT = "move it to the attributes of the enclosing module or gpu.module"


@rule("ignored-spec", per="document", triggers=["dl_spec"])
def check(document: Document) -> Iterator[Finding]:
    for attributes in document.dictionaries.values():
        for attribute in attributes:
            if attribute.name != DL_SPEC and _is_misnamed_on_gpu_module(document, attribute):
                message = f"this spec is ignored: a gpu.module reads only the one named {DL_SPEC}"
                if any(attribute.name == DL_SPEC for attribute in attributes):
                    yield Finding(attribute.name_span, message, f"merge it into the {DL_SPEC}")
                else:
                    yield _misnamed(document, attribute, message)
            elif attribute.name == DL_SPEC and (reason := _why_ignored(document, attribute)):
                yield Finding(attribute.name_span, f"this spec is ignored: {reason}", _MOVE_IT)
    for attribute in document.dlti_properties:
        if document.holds_spec(attribute) and _is_for_dlti(document, attribute):
            message = "this spec is ignored: the dlti property serves look-ups, and is no layout"
            help = f"write it as {DL_SPEC} in the attributes of a module or gpu.module"
            yield Finding(attribute.name_span, message, help)
    for spec in document.specs:
        for entry, winner in unread_entries(spec).items():
            message = f"the entry for {entry.label} is never read"
            if winner:
                note = Note(winner.span, "this one answers instead")
                yield Finding(
                    entry.span,
                    f"{message}: {winner.label} comes first",
                    "keep one of the two",
                    [note],
                )
            else:
                is_array = isinstance(entry.key, v.ArrayType)
                basis = "an array is laid out by its element" if is_array else "its width decides"
                yield Finding(
                    entry.span,
                    f"{message}: {basis}",
                    "remove it",
                    fix=entry_removal(document, spec, entry),
                )


def _misnamed(document: Document, attribute: Attribute, message: str) -> Finding:
    """Return the finding for a spec on a gpu.module that has the wrong name."""
    scope, spec = (
        document.scope_at(attribute.name_span.start),
        document.table(document.term(attribute)),
    )
    if scope and spec and all(scope.can_take(entry.key, entry.value) for entry in spec.entries):
        fix = replace(attribute.name_span, DL_SPEC)
        return Finding(attribute.name_span, message, f"name it {DL_SPEC}", fix=fix)
    help = f"name it {DL_SPEC}, less the entries that would clash with a nested or enclosing spec"
    return Finding(attribute.name_span, message, help)


def _why_ignored(document: Document, attribute: Attribute) -> str | None:
    """Return why a `dlti.dl_spec` is never read, or None if it may be."""
    op, role = attribute.block.owner, attribute.block.role
    if op is None or role is Role.EMBEDDED or not document.holds_spec(attribute):
        return None
    if role is Role.PROPERTIES and op.name in (MODULE, GPU_MODULE):
        return "MLIR drops it from among the properties, <{...}>"
    if not _is_for_dlti(document, attribute) or not document.dialects.opens_no_scope(op.name):
        return None
    return f"{'an argument' if role is Role.ARGUMENT else op.name} opens no layout scope"


def _is_misnamed_on_gpu_module(document: Document, attribute: Attribute) -> bool:
    op, name = attribute.block.owner, attribute.name
    return (
        op is not None
        and (op.name, attribute.block.role) == (GPU_MODULE, Role.ATTRIBUTES)
        and document.head(attribute) == f"#{DL_SPEC}"
        and not (name.startswith("dlti.") or intended_attribute(name, ()))  # other rules' cases
        and not (name == PROPERTY_NAME and document.release in releases.DLTI_PROPERTY)
        and _is_for_dlti(document, attribute)
    )


def _is_for_dlti(document: Document, attribute: Attribute) -> bool:
    spec = document.table(document.term(attribute))
    entries = spec.entries if spec else []
    return any(entry.name is None or entry.name.startswith("dlti.") for entry in entries)
