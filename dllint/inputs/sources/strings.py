"""Finds the layout strings and the IR in the string literals of source code."""

import re
from collections.abc import Iterator

from dllint.base.source import decode
from dllint.facts import releases
from dllint.facts.llvm.history import is_update_of
from dllint.facts.llvm.string import parse_string
from dllint.inputs import languages
from dllint.inputs.embedded import CopiedRun, text_of
from dllint.inputs.sources.code import Code
from dllint.inputs.sources.contents import Text, as_header, as_ir, is_layout_string
from dllint.inputs.sources.failures import Failures
from dllint.inputs.sources.pairing import triple_for
from dllint.inputs.sources.syntax import SYNTAXES
from dllint.inputs.sources.usage import StringUse, Usage

_TEST_PATH = re.compile(r"(?:^|[/\\])(?:tests?|unittests?|testdata)[/\\]|_test\.go$")
_MENTIONS_LAYOUT = re.compile(rb"dlti|data_?layout|triple")
_JSON_KEY = b"data-layout"  # as in rustc's targets; other JSON is mostly a tool's output
_RUSTC_KEYS = (b"target-pointer-width", b"target-endian")


def texts_in(data: bytes, language: languages.Language, path: str) -> Iterator[Text]:
    """Yield each literal that should be checked. Raise `Lost` if the file cannot be lexed."""
    if language is languages.JSON and _JSON_KEY not in data:
        return
    code = Code(data, SYNTAXES[language])
    usage, is_test = Usage(code), bool(_TEST_PATH.search(path))
    failures = Failures(usage.variables, is_test_file=is_test)
    texts = {at: text_of(token.runs) for at, token in enumerate(code.tokens) if token.runs}
    if language is languages.JSON:
        texts = {at: text for at, text in texts.items() if texts.get(at - 2) == _JSON_KEY}
    layouts = {
        at: text
        for at, text in texts.items()
        if is_layout_string(
            text, is_certain=language is languages.JSON or usage.is_taken_as_layout(at)
        )
    }
    with_i128 = {text for text in layouts.values() if b"-i128:" in text}
    for at, text in texts.items():
        found = None
        if usage.is_docstring(at):
            continue
        if at in layouts and usage.of(at) is StringUse.WHOLE:
            is_kept_old = usage.is_for_one_release(at) or _has_update(text, with_i128)
            found = _layout_string(code, at, ships=not (is_test or is_kept_old))
        elif at not in layouts and _MENTIONS_LAYOUT.search(text):
            found = _ir(code, at, usage.of(at))
        if found:
            found.embedded.anchors += _anchors(code, at)
            is_negative = failures.is_expected(at)
            yield found._replace(is_negative=is_negative, is_never_run=is_test)


def _anchors(code: Code, index: int) -> list[int]:
    """Return the offsets on whose lines a suppression comment covers this literal.

    A formatter may wrap a literal away from the statement or the call that has the comment.
    """
    before, opener = code[index - 1].text, code.parents[index]
    is_initialiser = before == b"{" and code.syntax.joins_adjacent  # std::string name{"..."}
    statement = code.statement(opener if is_initialiser else index)
    tokens = [statement.start, statement.stop - 1, max(statement.start, code.item(index).start)]
    tokens += [opener] if code[opener].text == b"(" else []
    tokens += [index - 1] if before in (b"=", b":", b"=>") else []
    return [code[at].span.start for at in tokens]


def _layout_string(code: Code, index: int, *, ships: bool) -> Text:
    """Return a layout string with its triple. `ships` is false if it is kept old on purpose."""
    triple = triple_for(code, index)
    triple_runs = None if triple is None else code[triple].runs
    claims = _rustc_claims(code, index) if code.syntax is SYNTAXES[languages.JSON] else {}
    header = as_header(code[index].runs or (), triple_runs, code[index].span, claims.items())
    return Text(header, languages.LAYOUT_STRING if ships else languages.LLVM_IR)


def _rustc_claims(code: Code, layout: int) -> dict[str, CopiedRun]:
    """Return the pointer width and the endianness that a rustc target states beside its string."""
    opener = code.parents[layout]
    return {
        decode(code.string(at)): CopiedRun(value, code[at + 2].span)
        for at in code.own_level(range(opener + 1, code.partner(opener)))
        if code.string(at) in _RUSTC_KEYS
        and code[at + 1].text == b":"
        and (value := code.string(at + 2) or code[at + 2].text).isalnum()
    }


def _has_update(text: bytes, others: set[bytes]) -> bool:
    """Return whether the file also has this string's newer form, and so keeps it on purpose."""
    if b"-i128:" in text:
        return False
    old, *new = (parse_string(decode(string), releases.NEWEST).layout for string in (text, *others))
    return any(is_update_of(old, newer) for newer in new)


def _ir(code: Code, index: int, use: StringUse) -> Text | None:
    """Return the IR in a literal, or None if it is no IR or the code does not use it whole."""
    found = as_ir(code[index].runs or (), code[index].span)
    if found is None or StringUse.MATCHED in use:
        return None
    if StringUse.TEMPLATE in use and re.search(rb"[%{$]", found.embedded.data):
        return None
    # A line of LLVM IR is whole whatever follows it, but an op or an attribute may go on.
    return None if StringUse.PIECE in use and found.language is languages.MLIR else found
