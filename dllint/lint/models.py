"""The Pydantic models that rules name, and findings for the `name = value` fields they check."""

from collections.abc import Iterator

from dllint.base.errors import nearest
from dllint.base.source import Span
from dllint.base.wording import clip, series
from dllint.lint.findings import Finding, replace
from dllint.schemas.models import Schema
from dllint.schemas.records import ProposedRecordLayout, RecordLayout
from dllint.schemas.validation import BELOW_ABI, MISSING, UNKNOWN, description, violations
from dllint.syntax import values as v
from dllint.syntax.reader import Term
from dllint.syntax.tables import field_span


def model_of(layout: v.FieldsAttr) -> type[RecordLayout | ProposedRecordLayout]:
    """Return the schema of a record layout, which is the first proposal's if most fields are."""
    proposed = sum(name in ProposedRecordLayout.model_fields for name, _ in layout.fields)
    return ProposedRecordLayout if 2 * proposed > len(layout.fields) else RecordLayout


def field_findings(term: Term, value: v.FieldsAttr, model: type[Schema]) -> Iterator[Finding]:
    """Yield a finding for each field of an attribute that is unknown, missing or wrong."""
    fields = dict(value.fields)
    found = violations(model, fields)
    missing = [violation.field for violation in found if violation.code == MISSING]
    listing = f"its fields are {description(model)}"
    for name, _, code, wanted, _ in found:
        span = field_span(term, name)
        if code == UNKNOWN:
            message = f"#{value.name} has no field {clip(name)}"
            match = nearest(name, missing or list(model.model_fields), likeness=0.5)
            if match in missing:  # one slip, one finding
                missing.remove(match)
            fix = (
                replace(Span(span.start, span.start + len(name)), match)
                if match and match not in fields
                else None
            )
            yield Finding(span, message, f"did you mean {match}?" if fix else listing, fix=fix)
        elif code == BELOW_ABI:
            if value.name != "ptr.spec":  # which has a rule of its own for this
                yield Finding(
                    span, f"preferred is {fields[name]}, but must be at least abi, {fields['abi']}"
                )
        elif code != MISSING:
            yield Finding(span, f"{name} is {clip(str(fields[name]))}, but must be {wanted}")
    if missing:
        yield Finding(term.span, f"this #{value.name} lacks {series(missing)}", listing)
