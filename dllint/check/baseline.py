"""Hides the findings that a baseline holds."""

from collections import Counter

from dllint.check.engine import Reported
from dllint.lint.findings import Finding, Note
from dllint.settings.baseline import Identity
from dllint.settings.config import Settings


def without_known(
    reported: list[Reported], data: bytes, path: str, settings: Settings
) -> tuple[list[Reported], Counter[Identity]]:
    """Return the findings that the baseline does not hold, and a count of the others.

    Of several equal findings, the last are taken to be the new ones.
    """
    known = settings.baseline.counts_for(path) if settings.baseline else None
    if not known:
        return reported, Counter()
    new, hidden, twins = [], Counter[Identity](), dict[Identity, Finding]()
    for rule, finding in reported:
        identity = Identity.of(rule.name, data[finding.location.start : finding.location.end])
        if hidden[identity] < known[identity]:
            hidden[identity] += 1
            twins.setdefault(identity, finding)
        elif twin := twins.get(identity):
            note = (
                f"the baseline holds {known[identity]} like this in the file, so either may be new"
            )
            notes = [*finding.notes, Note(twin.location, note)]
            new.append(Reported(rule, finding._replace(notes=notes)))
        else:
            new.append(Reported(rule, finding))
    return new, hidden
