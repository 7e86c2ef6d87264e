"""Tells what a text holds: a layout string, MLIR or LLVM IR."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dllint.base.limits import LimitError
from dllint.base.source import Span
from dllint.inputs import languages
from dllint.inputs.embedded import CopiedRun, Embedded, Unread, enclosed
from dllint.syntax import scanning

_LONGEST = 2000
_TELLING = re.compile(rb"m:[a-z]|p[a-z]*\d*(?::\d+)+|[ifva]\d*(?::\d+)+|ni?\d*(?::\d+)+|S\d{1,3}")
_PLAIN = re.compile(rb"[eE]|[APGn]\d+|F[in]\d+|ve|s\d*(?::\d+)+")
# What no slip of the hand brings in: a hole, a pattern, a placeholder in capitals, or prose.
_FOREIGN = re.compile(rb"[^\w:,;()\t -]|[A-Z]{2}|__|[a-z]{5}(?![\w]*\))|(?<![-:\s])\s+(?![-:\s])")
_SLIPS = re.compile(rb"\A\s+|\s+\Z|(?<=\d)\.(?=\d)")  # forgiven if the text is surely a layout
_STATED = re.compile(rb'(?:target[ \t]+datalayout|llvm\.data_layout"?)\s*=\s*"([^"]+)"')
_LLVM_HEADER = re.compile(rb'(?m)^[ \t]*target[ \t]+datalayout[ \t]*=[ \t]*"')
_MLIR_START = re.compile(
    rb'%s(?:(?:builtin\.)?module\s*(?:[{@]|attributes\b)|"?[a-z_]\w*\.[\w.]+(?:"\(|\s+[@{])'
    rb"|[#!][\w$.-]+\s*=|%%[\w$.-]+\s*=|(?:func|llvm)\.[\w.]+ \w+ @)" % scanning.TRIVIA
)
_BARE_ATTRIBUTE = re.compile(rb"\s*#(dlti\.(?:dl_spec|map|target_system_spec))<[\w\W]*>\s*")
_STATEMENT = re.compile(
    rb'(?:data_?layout|triple)"?\s*=\s*(?:%s|[^\s,}#]*)|dl_spec\s*=\s*[^\s,}#]*|#dlti\.\w+<'
    % scanning.STRING
)
_HOLE = re.compile(rb"%[\w({]|\{[\w.:\[\]]*\}|\$[\w({]|@\w+@|\.\.\.|\xe2\x80\xa6|[\"=] ?<[\w -]+>")
_TEMPLATE = re.compile(rb"attributes\s*\{(?:\{|\s*\.\.\.)|\{%|,\s*\.\.\.\s*[,}]")
_ALIAS_USE = re.compile(rb"(?:dl_spec|data_layout)\s*=\s*(#[\w$-]+)(?![\w$.<-])")


class Text(NamedTuple):
    """The text in a literal, a Markdown fence or an option, and the language to check it as."""

    embedded: Embedded
    language: languages.Language
    is_negative: bool = False  # it is meant to be refused
    is_never_run: bool = False
    unread: Unread | None = None
    is_template: bool = False  # Part of its layout is left out, or is filled in later.


def is_layout_string(text: bytes, *, is_certain: bool = False) -> bool:
    """Return whether the text is meant as a layout string, even if it has a typing mistake.

    Set `is_certain` for a text that goes straight to LLVM as a layout. It needs less evidence.
    """
    text = _SLIPS.sub(b"", text) if is_certain and len(text) <= _LONGEST else text
    if len(text) > _LONGEST or _FOREIGN.search(text) or text != text.strip():
        return False
    components = text.split(b"-")
    telling = sum(bool(_TELLING.fullmatch(component)) for component in components)
    plain = sum(bool(_PLAIN.fullmatch(component)) for component in components)
    if is_certain:
        return telling > 0 or (components[0] in (b"e", b"E") and b":" in text)
    is_whole = components[0] in (b"e", b"E") and b":" in text and not text.endswith((b"-", b":"))
    return is_whole and telling > 0 and 2 * (telling + plain) > len(components)


def as_header(
    layout: Sequence[CopiedRun],
    triple: Sequence[CopiedRun] | None,
    span: Span,
    claims: Iterable[tuple[str, CopiedRun]] = (),
) -> Embedded:
    """Wrap a bare string and its triple in the lines of LLVM IR that would state them."""
    escaped = [run._replace(text=rb"\0A") if run.text == b"\n" else run for run in layout]
    runs = enclosed(b'target datalayout = "', escaped, b'"\n')
    if triple:
        runs += enclosed(b'target triple = "', [run._replace(piece=None) for run in triple], b'"\n')
    places = {}
    for key, value in claims:  # in comments, so that they have places in the unit
        runs += enclosed(b"; %s: " % key.encode(), [value], b"\n")
        end = sum(len(run.text) for run in runs) - 1
        places[key] = Span(end - len(value.text), end)
    header = Embedded(runs, span)
    header.claims = places
    return header


def as_ir(runs: Sequence[CopiedRun], span: Span) -> Text | None:
    """Return the text as MLIR or LLVM IR, or None if it is neither."""
    embedded = Embedded(runs, span)
    data = embedded.data
    if has_holes(data):
        return Text(embedded, languages.MLIR, is_template=True)
    if _LLVM_HEADER.search(data):
        return Text(embedded, languages.LLVM_IR)
    if not _is_balanced(data):
        return None
    if bare := _BARE_ATTRIBUTE.fullmatch(data):  # as given to `Attribute.parse`
        in_module = enclosed(b"module attributes {%s = " % bare[1], runs, b"} {}")
        return Text(Embedded(in_module, span), languages.MLIR)
    return Text(embedded, languages.MLIR) if _MLIR_START.match(data) else None


def has_holes(data: bytes) -> bool:
    """Return whether a layout or a triple has a part that is left out, or to be filled in."""
    if any(map(_is_placeholder, _STATED.findall(data))):
        return True
    read_to = 0
    for match in _STATEMENT.finditer(data):
        start, end = match.span()
        if match[0].endswith(b"<") and start >= read_to:
            end = read_to = _attribute_end(data, end - 1)
        if _HOLE.search(data, start, end + (data[end : end + 1] == b"}" and b"{" in match[0])):
            return True
    defined = set(re.findall(rb"(#[\w$-]+)\s*=", data))
    return bool(_TEMPLATE.search(data)) or not defined.issuperset(_ALIAS_USE.findall(data))


def _is_placeholder(layout: bytes) -> bool:
    """Return whether a stated layout is only a stand-in, such as "[layout]"."""
    text = _SLIPS.sub(b"", layout)
    has_component = any(_TELLING.match(part) or _PLAIN.fullmatch(part) for part in text.split(b"-"))
    return not has_component or bool(_FOREIGN.search(text))


def _attribute_end(data: bytes, opening: int) -> int:
    """Return the end of the attribute whose `<` is at `opening`."""
    try:
        return scanning.brackets_end(data, opening, len(data))[0]
    except LimitError:  # for the check to report, if this proves to be IR
        return len(data)


def _is_balanced(data: bytes) -> bool:
    """Return whether the text is whole. A module that is still open will have a body added."""
    code = re.sub(scanning.STRING + b"|" + scanning.COMMENT, b"", data)
    return code.count(b"{") == code.count(b"}") and not code.rstrip().endswith((b"=", b",", b"<"))
