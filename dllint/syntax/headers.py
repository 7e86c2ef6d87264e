"""Reads what a scope states outside its attribute dictionary, in MLIR and in LLVM IR."""

import re
from collections.abc import Iterator

from dllint.base.literals import string_text
from dllint.base.source import Span
from dllint.facts.dialects import GPU_MODULE, MODULE
from dllint.facts.dlti import PROPERTY_NAME
from dllint.syntax import dictionaries, llvm_scanning, scanning, symbols
from dllint.syntax.blocks import Block, Owner, Role, statement_tokens
from dllint.syntax.dictionaries import Attribute
from dllint.syntax.reader import Reader

Literal = tuple[str, Span]  # a string's text, and its span without the quotes

_PROPERTY = re.compile(rb"(dlti)%s=%s" % (scanning.TRIVIA, scanning.TRIVIA))


def string_at(data: bytes, opening: int) -> Literal | None:
    """Return the string whose quote is at an offset, or None if it never closes."""
    end = scanning.string_end(data, opening)
    if end == opening + 1:
        return None
    return string_text(data[opening:end]), Span(opening + 1, end - 1)


def targets_start(data: bytes, op: Owner, end: int) -> int:
    """Return the offset after `gpu.module @name <handler>`, where a list of targets may stand."""
    position = symbols.skip_symbol(data, op.span.end, end)
    if data.startswith(b"<", position):
        position = scanning.brackets_end(data, position, end)[0]
    return scanning.skip_trivia(data, position)


def listed_attributes(reader: Reader, start: int) -> list[int]:
    """Return where each item of the list at an offset starts. Any other attribute is one item."""
    data, start = reader.data, reader.origin(start)
    starts: list[int] = []
    if data.startswith(b"[", start):
        while data.startswith(b"," if starts else b"[", start):
            starts.append(scanning.skip_trivia(data, start + 1))
            start = scanning.skip_trivia(data, reader.value_span(starts[-1]).end)
    return starts or [start]


def triple_parameter(data: bytes, attribute: Span) -> Literal | None:
    """Return the `triple = "..."` of an attribute such as `#nvvm.target<...>`."""
    given = re.compile(rb'\btriple\s*=\s*"').search(data, *attribute)
    return string_at(data, given.end() - 1) if given else None


def dlti_properties(
    reader: Reader, op: Owner, end: int, known_ends: dict[int, int]
) -> Iterator[Attribute]:
    """Yield the property in `module <dlti = ...>` or `gpu.module @name [targets] dlti = ...`."""
    data = reader.data
    if op.is_generic or not op.blocks:
        return
    start = symbols.skip_symbol(data, op.span.end, end)
    if op.name == MODULE and data.startswith(b"<", start):
        angles = Block(start, scanning.brackets_end(data, start, end)[0] - 1, None)
        for attribute in dictionaries.split(data, angles, known_ends):
            if attribute.name == PROPERTY_NAME and not attribute.is_bare:
                yield attribute
    elif op.name == GPU_MODULE:
        start = targets_start(data, op, end)
        if data.startswith(b"[", start):
            start = scanning.skip_trivia(data, scanning.brackets_end(data, start, end)[0])
        if name := _PROPERTY.match(data, start, end):
            value = reader.value_span(name.end())
            yield Attribute(PROPERTY_NAME, Span(*name.span(1)), value, Block(start, end, None))


def attribute_starts(data: bytes, op: Owner) -> Iterator[int]:
    """Yield where each outermost attribute starts, in the text outside an op's braces."""
    starts = [op.span.end, *(block.end for block in op.blocks)]
    ends = [*(block.start for block in op.blocks), _end_of_trailer(data, starts[-1])]
    passed = 0
    for gap in map(Span, starts, ends):
        for match in scanning.search_code(re.compile(rb"#[\w$]"), data, gap):
            if match.start() >= passed:
                yield match.start()
                passed = scanning.value_end(data, match.start(), gap.end)


def _end_of_trailer(data: bytes, start: int) -> int:
    """Return where the next op or alias starts, or where the region ends."""
    braces = scanning.search_code(re.compile(rb"[{}]"), data, Span(start, len(data)))
    end = next((brace.start() for brace in braces), len(data))
    names = (token for token in statement_tokens(data, start, end) if token.lastgroup != "bracket")
    return next((name.start() for name in names), end)


def has_body(data: bytes, op: Owner) -> bool:
    """Return whether an op has a region with anything in it, before or after its attributes."""
    if not op.blocks:
        return False
    regions = (block.inside for block in op.blocks if block.role is Role.REGION)
    follows_region = scanning.code_before(data, op.blocks[0].start).rstrip(b") ").endswith(b"}")
    return follows_region or any(
        scanning.skip_trivia(data, start) < end - 1 for start, end in regions
    )


def op_end(data: bytes, op: Owner) -> int:
    """Return where an op with braces ends. The generic form has its type after the last of them."""
    end = op.blocks[-1].end
    return scanning.line_end(data, end) if op.is_generic else end


def llvm_header(code: bytes, word: str) -> Literal | None:
    """Return the string of the last `target datalayout` or `target triple` in LLVM IR."""
    return _last_string(code, rb"target%s" + word.encode() + rb'%s=%s(?=")')


def llvm_abi(code: bytes) -> Literal | None:
    """Return the value of the module flag `target-abi` in LLVM IR."""
    return _last_string(code, rb'!"target-abi"%s,%s!(?=")')


def has_llvm_header(data: bytes) -> bool:
    """Return whether LLVM IR starts as a module does, and not as a function printed alone."""
    header = rb"(?m)^(?:; ModuleID =|source_filename =|target (?:datalayout|triple) =)"
    return bool(re.search(header, data))


def _last_string(code: bytes, lead: bytes) -> Literal | None:
    """Return the string after the last match of a pattern, in which `%s` stands for any spacing."""
    pattern = re.compile(lead.replace(b"%s", llvm_scanning.TRIVIA))
    matches = [*llvm_scanning.search_code(pattern, code)]
    return string_at(code, matches[-1].end()) if matches else None
