"""Faults just outside a layout attribute, as where one `>` too many ends it early."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from dllint.base.limits import LimitError
from dllint.base.source import Span, decode
from dllint.base.wording import clip, quote
from dllint.syntax import dictionaries, scanning
from dllint.syntax.blocks import Block, Role
from dllint.syntax.dictionaries import Attribute
from dllint.syntax.op_starts import NO_STATEMENT
from dllint.syntax.reader import Fragment, Reader


class UnexpectedText(NamedTuple):
    """Text that cannot stand where it does, with the words for its finding."""

    span: Span
    message: str
    help: str


def unexpected_text(
    reader: Reader,
    fragments: list[Fragment],
    blocks: dict[Block, list[Attribute]],
    layout_starts: list[int],
) -> Iterator[UnexpectedText]:
    """Yield the faults around the layout attributes, which start at the sorted `layout_starts`.

    An attribute that does not parse has a finding of its own, so its dictionary is left out.
    """
    data, starts = reader.data, layout_starts
    faulty = {fragment.span.start for fragment in fragments if fragment.faults}
    for block, attributes in blocks.items():
        if block.role is not Role.ATTRIBUTES or any(
            a.value_span.start in faulty for a in attributes
        ):
            continue
        layouts = [attribute for attribute in attributes if _is_layout_name(attribute.name)]
        if layouts or bisect_left(starts, block.start) < bisect_left(starts, block.end):
            yield from _in_dictionary(data, block, attributes)
        for attribute in layouts:
            yield from _after_string(data, attribute)
    for fragment in fragments:
        alias = reader.alias_at(fragment.span.start)
        if alias and alias.value_start == fragment.span.start and not fragment.faults:
            following = scanning.skip_trivia(data, fragment.span.end)
            if stray := re.compile(NO_STATEMENT).match(data, following):
                message = f"the value of {clip(alias.name)} ends before {_quoted(stray[0])}"
                yield UnexpectedText(
                    Span(*stray.span()), message, "look for one > too many before it"
                )


def _is_layout_name(name: str) -> bool:
    return name.startswith("dlti.") or name in ("llvm.data_layout", "llvm.target_triple")


def _quoted(text: bytes) -> str:
    return clip(quote(decode(text)), 40)


def _in_dictionary(
    data: bytes, block: Block, attributes: list[Attribute]
) -> Iterator[UnexpectedText]:
    """Yield the place where a dictionary stops being a list of `name = value`, if it does."""
    with suppress(LimitError):  # another dialect's deep attribute is no fault
        if span := dictionaries.first_fault(data, block, attributes):
            found = data[span.start : span.end]
            help = "write each attribute as name = value, with one comma between two"
            if found in (b">", b")", b"]"):
                help = f"this {decode(found)} is one too many, or one before it is"
            shown = f"a stray {_quoted(found)}" if found else "no end"
            yield UnexpectedText(span, f"this dictionary has {shown}", help)


def _after_string(data: bytes, attribute: Attribute) -> Iterator[UnexpectedText]:
    """Yield the faults in and after a string value, which no parser sees as it does a spec."""
    start, end = attribute.value_span
    if attribute.is_bare or not data.startswith(b'"', start):
        return
    closing = scanning.string_end(data, start)
    following = scanning.skip_trivia(data, closing)
    if closing == start + 1:
        yield UnexpectedText(
            Span(start, closing), "this string has no closing quote", "close it on this line"
        )
    elif following < end and not _is_type_or_closer(data, Span(following, end)):
        message = f"expected ',' or '}}' after the value of {attribute.name}"
        yield UnexpectedText(Span(following, end), message, "put a comma between attributes")


def _is_type_or_closer(data: bytes, rest: Span) -> bool:
    text = data[rest.start : rest.end]
    return text[:1] in b">)]" or (text[:1] == b":" and len(text) > 1)
