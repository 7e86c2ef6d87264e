"""Finds the spellings that only some releases take, each with its respelling."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dllint.base.source import Span
from dllint.base.wording import clip, quote
from dllint.facts import releases
from dllint.facts.dialects import UPSTREAM
from dllint.facts.dlti import ATTRIBUTES, SYSTEM, property_with_key
from dllint.layout.document import Document
from dllint.lint.findings import Edit
from dllint.lint.fixes import replace_separator, separator_span, unwrap_entry
from dllint.schemas.entries import DenseKey
from dllint.syntax import values as v
from dllint.syntax.printing import brief, show
from dllint.syntax.reader import Fragment, Term
from dllint.syntax.tables import Entry, Table

_LONGEST_RESPELLING = 1000


class Spelling(NamedTuple):
    """A piece of syntax that only some releases accept."""

    term: Term | None  # None outside the attributes that are parsed
    span: Span
    name: str  # what it is, for messages
    releases: range  # those that take it
    wanted: str | None = None  # what the chosen release takes instead
    edits: Sequence[Edit] = ()


def unparsed_spellings(document: Document) -> Iterator[list[Spelling]]:
    """Yield the spellings that the chosen release cannot parse, grouped by attribute."""
    for string in {string.span: string for string in document.strings}.values():
        group = []
        for component in string.parsed.components:
            if component.newer:
                span, text = string.component_span(component), component.text
                plain = text.replace("z", "", 1)  # a null of zeros is the default
                has_fix = re.match("p[ue]*z", text) and document.text(span) == text.encode()
                wanted, edits = (clip(plain), [Edit(span, plain)]) if has_fix else (None, [])
                name = f"the component {clip(quote(text))}"
                group.append(Spelling(None, span, name, component.newer, wanted, edits))
        if group:
            yield group
    if document.release not in releases.DLTI_PROPERTY:
        for attribute in document.header_properties:
            yield [Spelling(None, attribute.name_span, "the dlti property", releases.DLTI_PROPERTY)]


def parsed_spellings(document: Document) -> Iterator[Spelling]:
    """Yield the spellings that depend on the release, even those that the chosen one takes.

    Those tell which release a file is for.
    """
    taken = {releases.ALL}  # one spelling for each range is enough to tell
    for table in document.tables:
        yield from _table_spellings(document, table)
    for fragment in document.fragments:
        yield from _type_spellings(fragment, document.release)
        yield from map(_type_first_spelling, fragment.terms("type_first_dense"))
        for term in fragment.terms("function_pointer"):
            name = term.node.text
            yield Spelling(term, term.span, name, ATTRIBUTES[name[1:]].releases)
    for entry in document.entries:
        for spelling in _entry_spellings(document, entry, taken):
            if document.release in spelling.releases:
                taken.add(spelling.releases)
            yield spelling


def _table_spellings(document: Document, table: Table) -> Iterator[Spelling]:
    attribute = ATTRIBUTES.get(table.name)
    known = (attribute and attribute.releases) or releases.ALL
    if table.entries or not table.items:  # else it is the draft, which has a rule of its own
        yield Spelling(table.term, table.head_span, f"#{table.name}", known)
    for spelling in _entry_syntax(document, table):
        # Respelling is no help in an attribute that the release does not have.
        yield spelling if document.release in known else spelling._replace(wanted=None, edits=())


def _entry_syntax(document: Document, table: Table) -> Iterator[Spelling]:
    is_taken = document.release in releases.PAIR_ENTRIES
    for entry in table.entries:
        if table.name == SYSTEM:
            yield _device_spelling(document, entry)
        elif entry.term.node.kind == "pair":
            edits = () if is_taken else _pair_to_entry(document, entry)
            wanted = "#dlti.dl_entry<key, value>"
            yield Spelling(
                entry.term, entry.span, "`key = value`", releases.PAIR_ENTRIES, wanted, edits
            )
            if is_taken:
                return  # one is enough to tell the release


def _pair_to_entry(document: Document, entry: Entry) -> list[Edit]:
    start, end = entry.span
    return [
        Edit.insert(start, "#dlti.dl_entry<"),
        replace_separator(document, entry, ","),
        Edit.insert(end, ">"),
    ]


def _device_spelling(document: Document, entry: Entry) -> Spelling:
    kind = entry.term.node.kind
    span = Span(entry.key_span.start, separator_span(document, entry).end)
    if kind == "colon_pair":
        edits = [replace_separator(document, entry, " =")]
        return Spelling(
            entry.term,
            span,
            '`"ID" : device`',
            releases.DEVICE_AFTER_COLON,
            '"ID" = device',
            edits,
        )
    edits = [replace_separator(document, entry, " :")]
    if kind == "entry":
        unwrapping = unwrap_entry(document, entry)
        edits = [*edits, *unwrapping] if unwrapping else []
    name = '`"ID" = device`' if kind == "pair" else "a device in a #dlti.dl_entry"
    return Spelling(entry.item, span, name, releases.DEVICE_AS_ENTRY, '"ID" : device', edits)


def _type_spellings(fragment: Fragment, release: int) -> Iterator[Spelling]:
    for term in fragment.terms("scalar_type"):
        name = term.node.text
        if name[0] in "ft" and name in releases.FLOATS:
            yield Spelling(term, term.span, name, releases.FLOATS[name][1])
    for term in (*fragment.terms("scalar_type"), *fragment.terms("opaque_type")):
        if known := releases.TOKEN_TYPES.get(name := term.node.text):
            other = next(type_ for type_ in releases.TOKEN_TYPES if type_ != name)
            yield Spelling(term, term.span, name, known, other, [Edit(term.span, other)])
    for term in fragment.terms("byte_type"):
        yield Spelling(term, term.span, "!llvm.byte", releases.BYTE_TYPE)
    for term in fragment.terms("pointer_type"):
        if isinstance(pointer := term.value, v.PointerType) and pointer.pointee:
            opaque = show(v.PointerType(pointer.space, None))
            name = f"the typed pointer {show(pointer)}"
            yield Spelling(
                term, term.span, name, releases.TYPED_POINTERS, opaque, [Edit(term.span, opaque)]
            )
    for term in fragment.terms("ptr_type"):
        if isinstance(ptr := term.value, v.PtrType) and ptr.is_whole:
            wanted = _ptr_for(ptr.space, release)
            edits = [Edit(term.span, wanted)] if wanted else []
            known = _releases_with_space(ptr.space)
            yield Spelling(term, term.span, show(ptr), known, wanted, edits)
    for term in fragment.terms("opaque_type"):
        if term.node.text.startswith("!llvm.vec<"):
            yield Spelling(term, term.span, "!llvm.vec", releases.LLVM_VEC_TYPE, "vector<...>")
    for term in fragment.terms("vector_type"):
        if isinstance(vector := term.value, v.VectorType) and isinstance(
            vector.element, v.PointerType
        ):
            yield Spelling(term, term.span, "a vector of pointers", releases.POINTER_VECTORS)


def _type_first_spelling(term: Term) -> Spelling:
    edits = _usual_dense(term, term.value) if isinstance(term.value, v.DenseAttr) else []
    name, wanted = "a dense value with its type first", "dense<...> : type"
    return Spelling(term, term.span, name, releases.TYPE_FIRST_DENSE, wanted, edits)


def _usual_dense(term: Term, value: v.DenseAttr) -> list[Edit]:
    """Return the edit that respells a dense value, unless it is nested or long."""
    text = show(value, 2 * _LONGEST_RESPELLING)
    is_flat = len(value.elements) == 1 or len(value.type.shape or ()) == 1
    return [Edit(term.span, text)] if is_flat and len(text) < _LONGEST_RESPELLING else []


def _ptr_for(space: v.Value | None, release: int) -> str | None:
    """Return the pointer into the same space, as a release spells it."""
    text = show(space) if space else ""
    if release in releases.PTR_WITH_ANY_SPACE:
        if numbered := re.fullmatch(r"#llvm\.address_space(<\d+>)", text):
            return f"!ptr.ptr{numbered[1]}"
        return "!ptr.ptr" if text == "#ptr.generic_space" else None
    if space is None and release in releases.PTR_SPACES["ptr.generic_space"]:
        return "!ptr.ptr<#ptr.generic_space>"
    is_number = isinstance(space, v.IntegerAttr) and 0 <= space.number < 2**24
    if space and is_number and release in releases.PTR_SPACES["llvm.address_space"]:
        return f"!ptr.ptr<#llvm.address_space<{brief(space)}>>"
    return None


def _releases_with_space(space: v.Value | None) -> range:
    if isinstance(space, v.OpaqueAttr) and space.name.startswith("#"):
        name = space.name[1:]
        if name in releases.PTR_SPACES:
            return releases.PTR_SPACES[name]
        if name.partition(".")[0] not in UPSTREAM:
            return releases.PTR_TYPE
    return releases.PTR_WITH_ANY_SPACE


def _entry_spellings(document: Document, entry: Entry, taken: set[range]) -> Iterator[Spelling]:
    key, value = entry.key, entry.value
    if dlti_property := property_with_key(entry.name):
        known = dlti_property.releases
        if known not in taken:
            yield Spelling(entry.term, entry.key_span, f'the key "{entry.name}"', known)
    elif isinstance(key, v.FloatType) and key.name.startswith("!"):
        yield Spelling(
            entry.term, entry.key_span, f"an entry for {key.name}", releases.FLOATS[key.name][1]
        )
    if isinstance(key, DenseKey) and isinstance(value, v.DenseAttr):
        element = value.type.element
        if isinstance(element, v.IntegerType) and element.width in (32, 64):
            known = releases.I32_ELEMENTS if element.width == 32 else releases.I64_ELEMENTS
            if known not in taken:
                yield _element_spelling(document, entry.value_term, value, known)


def _element_spelling(document: Document, term: Term, value: v.DenseAttr, known: range) -> Spelling:
    name = f"a dense value of {show(value.type.element)}"
    if document.release in known:
        return Spelling(term, term.span, name, known)
    element = v.signless(releases.element_bits(document.release))
    wanted = show(element)
    shaped = _with_element(value.type, element)
    fits = all(isinstance(number, int) and 0 <= number < 2**31 for number in value.elements)
    if term.node.kind != "dense":  # its type comes first
        edits = _usual_dense(term, v.DenseAttr(value.elements, value.count, shaped))
        return Spelling(term, term.span, name, known, show(shaped), edits if fits else [])
    *literal, type_term = term.parts
    edits = [Edit(type_term.span, show(shaped))]
    if type_term.node.kind != "alias":
        edits = [
            Edit(next(part for part in type_term.parts if part.node.kind != "SHAPE").span, wanted)
        ]
    if literal and literal[0].node.kind == "STRING":  # the bytes of hex depend on the width
        text = ", ".join(map(str, value.elements))
        is_flat = len(value.type.shape or ()) == 1
        edits.append(Edit(literal[0].span, f"[{text}]" if len(value.elements) > 1 else text))
        if not is_flat and len(value.elements) != 1:
            edits = []
    return Spelling(term, term.span, name, known, show(shaped), edits if fits else [])


def _with_element(
    type_: v.VectorType | v.ShapedType, element: v.Value
) -> v.VectorType | v.ShapedType:
    if isinstance(type_, v.VectorType):
        return v.VectorType(type_.shape, type_.scalable, element)
    return v.ShapedType(type_.name, type_.shape, element, type_.extras)
