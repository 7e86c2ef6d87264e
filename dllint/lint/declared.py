"""What the rules about a project's own entries share."""

from collections.abc import Iterator

from dllint.base.errors import nearest
from dllint.base.wording import printable
from dllint.facts.entries import DeclaredEntry
from dllint.layout.document import Document
from dllint.syntax.tables import Entry, Table


def keyed_entries(document: Document) -> Iterator[tuple[str, Entry, Table]]:
    """Yield the entries with a string key in specs, devices and maps. A system's keys are IDs."""
    for table in document.tables if document.declared_entries else ():
        for entry in () if table.is_system else table.entries:
            if entry.name is not None:
                yield entry.name, entry, table


def known_keys(document: Document, key: str) -> list[str]:
    """Return the keys that the settings declare for a key's dialect, if it has entries."""
    prefix, dot, _ = key.partition(".")
    if not dot or prefix not in document.dialects.declared_names:
        return []
    keys = [entry for entry in document.declared_entries if entry.startswith(f"{prefix}.")]
    identifiers = (known for known in document.dialects.keys if known.startswith(f"{prefix}."))
    return list(dict.fromkeys([*keys, *identifiers])) if keys else []


def nearest_key(key: str, keys: list[str]) -> str | None:
    """Return the key that one misspells. The prefix is left out, as it makes any two look alike."""
    tails = {known.partition(".")[2] or known: known for known in keys}
    return tails.get(nearest(key.partition(".")[2] or key, [*tails], 0.7) or "")


def with_description(help: str, declared: DeclaredEntry) -> str:
    """Return some help with the description that the settings give a key."""
    described = printable(" ".join(declared.description.split()))
    return (
        f"{help} ({printable(declared.key)}: {described.removesuffix('.')})" if described else help
    )
