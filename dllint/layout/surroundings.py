"""Faults just outside a layout attribute, as where one `>` too many ends it early."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from dllint.base.limits import LimitError
from dllint.base.source import Span, decode
from dllint.base.wording import clip, quote
from dllint.layout.parsed_unit import LAYOUT_STRING, ParsedUnit
from dllint.syntax import dictionaries, scanning
from dllint.syntax.blocks import Block, Role
from dllint.syntax.dictionaries import Attribute

# What can start neither an op nor an alias.
_NO_STATEMENT = re.compile(rb"[>,)\]=<\[(\d]|[#!]\w+\.[\w.]*|(?:\w+|%s)(?=\s*=)" % scanning.STRING)


class UnexpectedText(NamedTuple):
    span: Span
    message: str
    help: str


def unexpected_text(unit: ParsedUnit) -> Iterator[UnexpectedText]:
    """None beside an attribute that does not parse, since that has a fault of its own."""
    faulty = {fragment.span.start for fragment in unit.fragments if fragment.faults}
    starts = sorted(unit.skimmed.attribute_ends)
    for block, attributes in unit.dictionaries.items():
        if block.role is not Role.ATTRIBUTES or any(
            a.value_span.start in faulty for a in attributes
        ):
            continue
        layouts = [each for each in attributes if _is_layout_name(each.name)]
        if layouts or bisect_left(starts, block.start) < bisect_left(starts, block.end):
            yield from _in_dictionary(unit, block, attributes)
        for attribute in layouts:
            yield from _after_string(unit, attribute)
    for fragment in unit.fragments:
        alias = unit.reader.alias_at(fragment.span.start)
        if alias and alias.value_start == fragment.span.start and not fragment.faults:
            following = scanning.skip_trivia(unit.data, fragment.span.end)
            if stray := _NO_STATEMENT.match(unit.data, following):
                message = f"the value of {clip(alias.name)} ends before {_quoted(stray[0])}"
                yield UnexpectedText(
                    Span(*stray.span()), message, "look for one > too many before it"
                )


def _is_layout_name(name: str) -> bool:
    return name.startswith("dlti.") or name in (LAYOUT_STRING, "llvm.target_triple")


def _quoted(text: bytes) -> str:
    return clip(quote(decode(text)), 40)


def _in_dictionary(
    unit: ParsedUnit, block: Block, attributes: list[Attribute]
) -> Iterator[UnexpectedText]:
    with suppress(LimitError):  # another dialect's deep attribute is no fault
        if span := dictionaries.first_fault(unit.data, block, attributes):
            found = unit.text(span)
            help = "write each attribute as name = value, with one comma between two"
            if found in (b">", b")", b"]"):
                help = f"this {decode(found)} is one too many, or one before it is"
            shown = f"a stray {_quoted(found)}" if found else "no end"
            yield UnexpectedText(span, f"this dictionary has {shown}", help)


def _after_string(unit: ParsedUnit, attribute: Attribute) -> Iterator[UnexpectedText]:
    """Unlike a spec, a string is never parsed."""
    start, end = attribute.value_span
    if attribute.is_bare or not unit.data.startswith(b'"', start):
        return
    closing = scanning.string_end(unit.data, start)
    following = scanning.skip_trivia(unit.data, closing)
    if closing == start + 1:
        yield UnexpectedText(
            Span(start, closing), "this string has no closing quote", "close it on this line"
        )
    elif following < end and not _is_type_or_closer(unit, Span(following, end)):
        message = f"expected ',' or '}}' after the value of {attribute.name}"
        yield UnexpectedText(Span(following, end), message, "put a comma between attributes")


def _is_type_or_closer(unit: ParsedUnit, rest: Span) -> bool:
    text = unit.text(rest)
    return text[:1] in b">)]" or (text[:1] == b":" and len(text) > 1)
