"""An entry's value has the wrong shape for its key.

## What it finds
| Key | Value |
|---|---|
| integer, float | dense, signless i64, `[abi]` or `[abi, preferred]` |
| `!llvm.struct<()>` | the same, of any signedness |
| `!llvm.ptr` | dense i64, `[size, abi, preferred]` or `[size, abi, preferred, index]` |
| `index` | an integer |
| `!ptr.ptr` | a `#ptr.spec` whose fields are multiples of 8 |
| `"dlti.endianness"` | `"big"` or `"little"` |

## What MLIR does
It rejects the file, and points at the op.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<i64 = 64>} {}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<i64 = dense<64> : vector<2xi64>>} {}
```
"""

from collections.abc import Iterator

from dllint.base.errors import nearest
from dllint.base.wording import count
from dllint.facts import releases
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, replace
from dllint.lint.models import field_findings
from dllint.schemas.entries import DenseKey, PointerKey, model_for, shape_violations, takes_entry
from dllint.schemas.models import PointerSpec
from dllint.schemas.validation import BELOW_ABI, Violation, description
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry


@rule("invalid-value", per="document", triggers=["dl_spec", "ptr.spec"])
def check(document: Document) -> Iterator[Finding]:
    for entry in document.entries:
        if document.source.chunk.dump and entry.is_elided:  # only the printer left it out
            continue
        found = [
            violation
            for violation in shape_violations(entry.key, entry.value)
            if violation.code != BELOW_ABI
        ]
        if found and takes_entry(entry.key) and not isinstance(entry.key, v.CirType):
            yield _finding(entry, found[0], f"i{releases.element_bits(document.release)}")
    for term, value in document.field_attributes:
        if value.name == "ptr.spec":
            yield from field_findings(term, value, PointerSpec)


def _finding(entry: Entry, violation: Violation, element: str) -> Finding:
    span, value = entry.value_term.span, entry.value
    model = model_for(entry.key)
    assert model
    wanted = description(model)
    if not isinstance(entry.key, DenseKey):
        message = f"{entry.label} is {show(value)}, but must be {wanted}"
        match = (
            isinstance(value, v.StringAttr)
            and entry.name
            and nearest(value.text, ["big", "little"])
        )
        if match:
            return Finding(
                span, message, f'did you mean "{match}"?', fix=replace(span, f'"{match}"')
            )
        return Finding(span, message)
    if entry.is_elided:
        advice = "print the file again, with --mlir-elide-elementsattrs-if-larger at 4 or more"
        return Finding(span, f"{entry.label} is elided, but must be {wanted}", advice)
    if not isinstance(value, v.DenseAttr):
        message = f"{entry.label} is {show(value)}, but must be a dense {element} value"
    elif violation.field == "count":
        message = (
            f"{entry.label} has {count(value.count, 'element')}, but must have {violation.wanted}"
        )
    elif violation.field != "element":
        message = f"{entry.label} is {show(value)}, but must be {violation.wanted}"
    else:
        message = (
            f"{entry.label} has elements of {show(value.type.element)}, but they must be {element}"
        )
    example, keeps_numbers = _example(entry, element)
    fix = replace(entry.value_span, example) if keeps_numbers else None
    return Finding(span, message, f"write {wanted} in bits, as in {example}", fix=fix)


def _example(entry: Entry, element: str) -> tuple[str, bool]:
    """Return a right value, and whether it has just the user's numbers."""
    counts = (3, 4) if isinstance(entry.key, PointerKey) else (2, 1)
    items = entry.value.items if isinstance(entry.value, v.ListAttr) else (entry.value,)
    given = [item.number for item in items if isinstance(item, v.IntegerAttr)]
    if isinstance(entry.value, v.DenseArrayAttr | v.DenseAttr):
        given = [number for number in entry.value.elements if isinstance(number, int)]
    fits = all(0 <= int(number) < 2**31 for number in given)
    keeps_numbers = fits and (len(given) in counts or len(set(given)) == 1)
    if len(given) not in counts or not fits:
        given = (given[:1] if given and fits else [64]) * counts[0]
    text = f"dense<[{', '.join(map(str, given))}]> : vector<{len(given)}x{element}>"
    return text, keeps_numbers
