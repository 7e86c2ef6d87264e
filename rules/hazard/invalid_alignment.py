"""An alignment is one that LLVM cannot have.

## What it finds
An alignment that is zero, negative, above 32768 or not 8 times a power of two, and an ABI
alignment other than 8 for `i8`. Alignments are in bits; 1, 2 and 4 were most likely meant as bytes.
On the struct entry, an ABI alignment of 0 is legal.

## What MLIR does
It verifies the file. Queries round the value down to whole bytes, and crash dividing by 0. Export
aborts, with no source location.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<f32 = dense<4> : vector<2xi64>>} {}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<f32 = dense<32> : vector<2xi64>>} {}
```
"""

from collections.abc import Iterator

from dllint.findings import Change, Finding, Repair
from dllint.layout.document import Document
from dllint.layout.sizes import power_of_two_above
from dllint.layout.usability import alignment_problem
from dllint.schemas.checks import LARGEST_ALIGNMENT, is_alignment
from dllint.schemas.entries import is_sound
from dllint.syntax import values as v
from dllint.syntax.tables import Entry

SEVERITY = "error"


def check(document: Document) -> Iterator[Finding]:
    for entry in document.entries:
        problem = alignment_problem(entry.key, entry.value)
        if problem is None or not is_sound(entry.key, entry.value):
            continue
        which, bits, wanted = problem
        message = f"{entry.label} has {which} alignment {bits}, but it must be {wanted}"
        repair = None
        if entry.key is v.I8 and is_alignment(bits):
            help = f"LLVM needs i8 byte-aligned; write [8, {bits}] to prefer more"
        elif bits in (1, 2, 4):
            help = f"alignments are in bits, not bytes: write {8 * bits}"
            repair = _in_bits(entry)
        else:
            nearest = min(max(power_of_two_above(bits), 8), LARGEST_ALIGNMENT)
            help = (
                f"alignments are in bits, from 8 to {LARGEST_ALIGNMENT}; the nearest is {nearest}"
            )
        yield Finding(entry.span, message, help, repair=repair)


def _in_bits(entry: Entry) -> Repair | None:
    """Scales every number that is small enough to be in bytes."""
    term = entry.value_term
    largest_in_bytes = 16 if isinstance(entry.key, v.IntegerType | v.FloatType) else 8
    changes = [
        Change(term._replace(node=node).span, str(8 * int(node.text)))
        for node in term.node.walk()
        if node.kind == "NUMBER" and node.text.isdigit() and int(node.text) <= largest_in_bytes
    ]
    return Repair("convert bytes to bits", changes, rewritten=[term.span]) if changes else None
