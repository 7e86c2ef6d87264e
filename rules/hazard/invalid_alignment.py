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

from dllint.base.arithmetic import LARGEST_ALIGNMENT, is_alignment, power_of_two_above
from dllint.facts import releases
from dllint.layout.document import Document
from dllint.layout.sizes.entry_limits import alignment_problem
from dllint.layout.sizes.mlir_model import mlir_model
from dllint.lint.declaring import rule
from dllint.lint.findings import Edit, Finding, Fix, Note, replace
from dllint.schemas.entries import is_sound, numbers
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Entry


@rule("invalid-alignment", per="document", triggers=["dl_spec"], severity="error")
def check(document: Document) -> Iterator[Finding]:
    for spec in document.specs:
        faulty = [
            (entry, problem)
            for entry in spec.entries
            if (problem := alignment_problem(entry.key, entry.value))
            and is_sound(entry.key, entry.value)
        ]
        # Legal alone, but beside a slip of bytes for bits they are the same slip.
        suspects = [entry for entry in spec.entries if faulty and _looks_like_bytes(entry)]
        for entry, (which, bits, wanted) in faulty:
            message = f"{entry.label} has {which} alignment {bits}, but it must be {wanted}"
            if bits in (1, 2, 4):
                yield _bytes_for_bits(entry, message, bits, suspects)
                suspects = []
            elif entry.key is v.I8 and is_alignment(bits):
                element = v.signless(releases.element_bits(document.release))
                text = show(v.dense_vector((8, bits), element))
                help = f"LLVM needs i8 byte-aligned; to prefer more, write {text}"
                yield Finding(entry.span, message, help, fix=replace(entry.value_span, text))
            else:
                yield Finding(entry.span, message, _help(bits))


def _help(bits: int) -> str:
    nearest = min(max(power_of_two_above(bits), 8), LARGEST_ALIGNMENT)
    return f"alignments are in bits, from 8 to {LARGEST_ALIGNMENT}; the nearest is {nearest}"


def _looks_like_bytes(entry: Entry) -> bool:
    """Return whether the alignment is legal, and is the type's size in bytes."""
    stated = numbers(entry.key, entry.value)
    if not stated or alignment_problem(entry.key, entry.value):
        return False
    if isinstance(entry.key, v.IntegerType | v.FloatType):
        return stated.abi == mlir_model((), releases.NEWEST).measure(entry.key).size
    return stated.size == stated.abi == 8


def _bytes_for_bits(entry: Entry, message: str, bits: int, suspects: list[Entry]) -> Finding:
    terms = [suspect.value_term for suspect in (entry, *suspects)]
    largest = [
        16 if isinstance(suspect.key, v.IntegerType | v.FloatType) else 8
        for suspect in (entry, *suspects)
    ]
    edits = [
        Edit(term._replace(node=node).span, str(8 * int(node.text)))
        for term, largest_in_bytes in zip(terms, largest, strict=True)
        for node in term.node.walk()
        if node.kind == "NUMBER" and node.text.isdigit() and int(node.text) <= largest_in_bytes
    ]
    fix = Fix("convert bytes to bits", edits, rewritten=[term.span for term in terms])
    return Finding(
        entry.span,
        message,
        f"alignments are in bits, not bytes: write {8 * bits}",
        [Note(suspect.span, f"{suspect.label} looks like bytes too") for suspect in suspects],
        fix if edits else None,
    )
