"""An op has a `dlti.*` attribute that does not exist, or one with the wrong kind of value.

## What it finds
A `dlti.*` name other than `dlti.dl_spec`, `dlti.target_system_spec` and `dlti.map`; one of those
holding anything but the attribute of the same name; a layout attribute given twice; an
attribute with no dialect prefix on a module that has a layout; and two specs on one module.

## What MLIR does
It rejects the file. For two specs it prints an error, exits with 0, and uses the one whose name
sorts first.

## Example
```mlir
module attributes {dlti.dl_spec = #dlti.map<"dlti.endianness" = "big">} {}
```

## Use instead
```mlir
module attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.endianness" = "big">} {}
```
"""

from collections.abc import Iterator

from dllint.base.errors import nearest
from dllint.base.wording import clip
from dllint.facts import releases
from dllint.facts.dialects import GPU_MODULE, MODULE, TRIPLE_NAMES
from dllint.facts.dlti import (
    DEVICE,
    DRAFT_SYSTEM,
    OP_ATTRIBUTES,
    PROPERTY_NAME,
    PROPERTY_VALUES,
    SYSTEM,
)
from dllint.layout.document import Document
from dllint.layout.misspellings import intended_attribute
from dllint.layout.parsed_unit import LAYOUT_STRING
from dllint.layout.scopes import Scope
from dllint.lint.declaring import rule
from dllint.lint.findings import Finding, Note, replace
from dllint.syntax.dictionaries import Attribute
from dllint.syntax.tables import repeats

_OWN_NAMES = ("sym_name", "sym_visibility")
_LAYOUT_NAMES = {*OP_ATTRIBUTES, *TRIPLE_NAMES, LAYOUT_STRING, "cir.record_layouts"}


@rule("invalid-attribute", per="document", triggers=["dlti", "spec", "ayout", "ripl"])
def check(document: Document) -> Iterator[Finding]:
    for attribute in document.attributes:
        if attribute.name in OP_ATTRIBUTES:
            yield from _wrong_kind(document, attribute)
        elif attribute.name.startswith("dlti.") and attribute.name not in ("dlti.", DRAFT_SYSTEM):
            yield _unknown_name(document, attribute)
    named = [attribute for attribute in document.attributes if attribute.name in _LAYOUT_NAMES]
    for index, first in repeats([(placed.block, placed.name) for placed in named]):
        message = f"this op has {named[index].name} twice"
        note = Note(named[first].name_span, "first given here")
        yield Finding(named[index].name_span, message, "keep one of the two", [note])
    for scope in document.scopes:
        if scope.op.name == MODULE:
            yield from _on_module(scope)
    yield from _dlti_properties(document)


def _dlti_properties(document: Document) -> Iterator[Finding]:
    for attribute in document.dlti_properties:
        head = document.head(attribute)
        # Another dialect's attribute may answer look-ups too.
        if head[1:] not in PROPERTY_VALUES and (head[:1] != "#" or head.startswith("#dlti.")):
            shown = document.value_excerpt(attribute)
            message = f"dlti must hold a map, a spec or a target, but has {shown}"
            yield Finding(attribute.span, message, 'write #dlti.map<"key" = value>')
    for scope in document.scopes if document.release in releases.DLTI_PROPERTY else ():
        if (
            scope.op.name == GPU_MODULE
            and not scope.op.is_generic
            and (found := scope.attribute(PROPERTY_NAME))
        ):
            message = "dlti is a property of gpu.module, and cannot stand among its attributes"
            yield Finding(found.name_span, message, "write it before the word attributes")


def _wrong_kind(document: Document, attribute: Attribute) -> Iterator[Finding]:
    name, head = attribute.name, document.head(attribute)
    if head == f"#{name}" or (name, head) == (SYSTEM, f"#{DRAFT_SYSTEM}"):
        return
    is_parsed = head.startswith("#dlti") or (head.startswith("#") and "." not in head)
    if is_parsed and not document.term(attribute).value.is_whole:
        return  # a matter for `syntax`
    found = document.value_excerpt(attribute)
    help = f"write {name} = #{name}<...>"
    if head == '"' and name == "dlti.dl_spec":
        help = "a layout string goes in llvm.data_layout; `dllint convert` turns one into a spec"
    span = attribute.name_span if attribute.is_bare else attribute.value_span
    yield Finding(span, f"{name} must hold a #{name}, but has {found}", help)


def _unknown_name(document: Document, attribute: Attribute) -> Finding:
    span, head = attribute.name_span, document.head(attribute)[1:]
    message = f"{clip(attribute.name)} is not an attribute that an op can have"
    if DEVICE in (attribute.name, head):
        return Finding(
            span, message, f'a device goes in {SYSTEM} = #{SYSTEM}<"ID" = #{DEVICE}<...>>'
        )
    if match := head if head in OP_ATTRIBUTES else nearest(attribute.name, [*OP_ATTRIBUTES], 0.75):
        return Finding(span, message, f"did you mean {match}?", fix=replace(span, match))
    return Finding(
        span, message, f"DLTI's are {', '.join(OP_ATTRIBUTES)}; keys go inside one of those"
    )


def _on_module(scope: Scope) -> Iterator[Finding]:
    for other in scope.spec_attributes[1:]:
        first = scope.spec_attributes[0]
        if other.name != first.name:
            yield Finding(
                other.name_span,
                f"{scope.label} has two specs, {clip(first.name)} and {clip(other.name)}",
                "merge them into one dlti.dl_spec",
                [Note(first.name_span, "MLIR would use this one, whose name sorts first")],
            )
    unit = scope.unit
    has_layout = any(
        attribute.name in _LAYOUT_NAMES or unit.head(attribute).startswith("#dlti.")
        for attribute in scope.attributes
    )
    for attribute in scope.attributes:
        name, span = attribute.name, attribute.name_span
        if "." in name or name in _OWN_NAMES:
            continue
        head = unit.head(attribute)[1:]
        match = head if head in OP_ATTRIBUTES else intended_attribute(name, ())
        match = "dlti.dl_spec" if unit.holds_spec(attribute) else match
        message = f"{clip(name)} has no dialect prefix, which a module's attributes need"
        if match:
            yield Finding(span, message, f"write {match}", fix=replace(span, match))
        elif has_layout:  # most often the rest of a spec that a stray > ended
            yield Finding(span, message, f"write my_dialect.{clip(name)}, or move it into a spec")
