"""A `transform.dlti.query` asks for keys that no DLTI attribute of the file has.

## What it finds
A query whose keys lead to a value in none of the specs, systems, devices and maps that stand on the
file's ops. A file with no such attribute is left alone, since its payload is in another file.

## What MLIR does
It verifies the file. The query then fails when the transform runs, and a sequence that suppresses
failures goes on in silence without the value.

## Example
```mlir
module attributes {transform.with_named_sequence, dlti.map = #dlti.map<"tile_size" = 32>} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %n = transform.dlti.query ["tile_sizes"] at %root : (!transform.any_op) -> !transform.any_param
    transform.yield
  }
}
```

## Use instead
```mlir
module attributes {transform.with_named_sequence, dlti.map = #dlti.map<"tile_size" = 32>} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %n = transform.dlti.query ["tile_size"] at %root : (!transform.any_op) -> !transform.any_param
    transform.yield
  }
}
```
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dllint.base.errors import nearest
from dllint.base.wording import clip, series
from dllint.ir.ops import Op
from dllint.layout.consistency import analyses
from dllint.layout.document import Document
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note
from dllint.syntax import values as v
from dllint.syntax.printing import show
from dllint.syntax.tables import Table

_QUERY = "transform.dlti.query"
_TARGET_KEYS = {v.string(key) for key in ("triple", "chip", "features")}  # of `#llvm.target`


class _Miss(NamedTuple):
    """How far a query gets in one attribute."""

    found: int  # the number of keys that were found
    table: Table  # the last that was looked in
    is_too_deep: bool = False  # The last key that was found leads to no table.


@rule("unanswered-query", per="document", triggers=[_QUERY])
def check(document: Document) -> Iterator[Finding]:
    queries = [op for analysis in analyses(document) for op in analysis.scope.body.ops(_QUERY)]
    roots = _roots(document) if queries else []
    if not roots or not all(table.has_all_keys for table in document.tables):
        return
    for op in queries:
        keys = op.attribute("keys")
        if not isinstance(keys, v.ListAttr) or not (keys.is_whole and keys.items):
            continue
        misses = [_look_up(document, root, keys.items) for root in roots]
        if all(misses) and keys.items[0] not in _TARGET_KEYS:
            furthest = max(filter(None, misses), key=lambda miss: miss.found)
            yield _finding(op, keys.items, furthest)


def _roots(document: Document) -> list[Table]:
    """Return the DLTI attributes that stand directly on an op, where a query starts."""
    listed = (
        *document.dictionaries.values(),
        *document.assembly_specs.values(),
        document.header_properties,
    )
    terms = (
        document.term(attribute)
        for attributes in listed
        for attribute in attributes
        if document.head(attribute).startswith("#dlti.") or document.holds_spec(attribute)
    )
    return [table for term in terms if (table := document.table(term))]


def _look_up(document: Document, table: Table, keys: Sequence[v.Value]) -> _Miss | None:
    """Follow the keys as `dlti::query` does, and return where that stops, or None if it answers."""
    for number, key in enumerate(keys):
        entry = next((entry for entry in table.entries if entry.key is key), None)
        if entry is None:
            return _Miss(number, table)
        # Another dialect's attribute may answer the rest of the keys in its own way.
        if number == len(keys) - 1 or isinstance(entry.value, v.OpaqueAttr):
            break
        if (inner := document.table(entry.value_term)) is None:
            return _Miss(number + 1, table, is_too_deep=True)
        table = inner
    return None


def _finding(op: Op, keys: Sequence[v.Value], miss: _Miss) -> Finding:
    key, owner = show(keys[miss.found], 60), show(keys[miss.found - 1], 60)
    labels = [entry.label for entry in miss.table.entries]
    if miss.is_too_deep:
        problem, help = f"{owner} holds no keys", f"end the query at {owner}"
    else:
        problem = f"{owner} has no key {key}" if miss.found else f"none has the key {key}"
        known = f"ask for {clip(series(labels, 'or'), 200)}, or add" if labels else "add"
        match = nearest(key, labels)
        help = f"did you mean {match}?" if match else f"{known} an entry for {key}"
    return Finding(
        op.span,
        f"no DLTI attribute of this file answers this query: {problem}",
        help,
        [Note(miss.table.head_span, "this one comes nearest")],
    )
