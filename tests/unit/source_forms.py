"""Hides a text in the literals of each language, and remembers where each character went."""

import json
import re
from typing import NamedTuple

from tests.helpers import OLD_X86, X86

TYPO = "e-m:e-p:32:32-i64:64-f:64:64-n32"
RV32, RV64 = "e-m:e-p:32:32-i64:64-n32-S128", "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"


class Style(NamedTuple):
    suffix: str
    statement: str  # with %s for the expression
    opener: str
    closer: str
    escapes: tuple[str, ...] = ()  # formats of a character's number; none for a raw literal
    joints: tuple[str, ...] = ()  # what may stand between two literals
    continuation: str = ""
    spans_lines: bool = False


CPP, DEFINE = "const char *kText = %s;\n", "#define TEXT %s\nint main() {}\n"
PYTHON, RUST = "def text():\n    return (%s)\n", "const TEXT: &str = %s;\n"
JULIA, GO = "text() = %s\n", "package p\n\nvar text = %s\n"
OCTAL, BYTE, SHORT = "\\{:03o}", "\\x{:02x}", "\\u{:04x}"
STYLES = {
    "c": Style("c", CPP, '"', '"', (OCTAL,), (" ", "\n  ", ' /* "é" */ '), "\\\n"),
    "c-macro": Style("h", DEFINE, '"', '"', (OCTAL,), (" \\\n  ",), "\\\n"),
    "c++-raw": Style("cpp", CPP, 'R"x(', ')x"', (), (" // more\n",), spans_lines=True),
    "c++-sum": Style("cc", "auto text = %s;", 'std::string(u8"', '")', (SHORT,), (" + ",)),
    "python": Style("py", PYTHON, '"', '"', (OCTAL, BYTE, SHORT), ("\n", " + ", " # é\n"), "\\\n"),
    "python-single": Style("py", "TEXT = %s\n", "b'", "'", (BYTE,), (" \\\n  ",)),
    "python-triple": Style("py", PYTHON, "'" * 3, "'" * 3, (BYTE,), ("\n",), "\\\n", True),
    "python-raw": Style("py", "load(%s)\n", "r" + "'" * 3, "'" * 3, spans_lines=True),
    "rust": Style("rs", RUST, '"', '"', (BYTE, "\\u{{{:x}}}"), (), "\\\n    ", True),
    "rust-raw": Style("rs", RUST, 'r##"', '"##', spans_lines=True),
    "rust-concat": Style("rs", RUST % "concat!(%s,)", '"', '"', (BYTE,), (",\n", ", /* é */")),
    "julia": Style("jl", JULIA, '"', '"', (BYTE, SHORT), (" * ", "* # é\n  "), "\\\n  ", True),
    "julia-triple": Style("jl", JULIA, '"' * 3, '"' * 3, (BYTE,), spans_lines=True),
    "go": Style("go", GO, '"', '"', (OCTAL, BYTE, SHORT), (" + ", " + // é\n\t")),
    "go-raw": Style("go", GO, "`", "`", (), (" +\n",), spans_lines=True),
    "tablegen": Style("td", "def T { string Text = %s; }", '"', '"', ("",), (" ", " #\n")),
    "tablegen-code": Style("td", "def T { code Text = %s; }", "[{", "}]", spans_lines=True),
    "cmake": Style("cmake", "set(TEXT %s)\n", '"', '"', ("",), (), "\\\n", True),
    "cmake-concat": Style("cmake", "string(CONCAT TEXT %s)\n", '"', '"', ("",), ("\n  ",)),
    "cmake-bracket": Style("cmake", "set(TEXT %s)\n", "[=[", "]=]", spans_lines=True),
    "json": Style("json", '{"arch": "é", "data-layout": %s}', '"', '"', (SHORT,)),
}


def hide(text, style, random):
    """The source, and the start and the end in it of each character of the text."""
    before, after = style.statement.split("%s")
    source, places = before + style.opener, []
    # A plain search must find the layout, so one word that tells of it stays in one piece.
    word = re.search(r"dlti\.|llvm\.target_triple|-m:e|$", text)
    for index, character in enumerate(text):
        is_free = not word.start() <= index < word.end()
        if is_free and places and style.joints and random.random() < 0.02:
            source += style.closer + random.choice(style.joints) + style.opener
        if is_free and style.continuation and not character.isspace() and random.random() < 0.01:
            source += style.continuation
        spelled = _spelled(character, style, random) if is_free else character
        places.append((len(source), len(source) + len(spelled)))
        source += spelled
    return source + style.closer + after, places


def _spelled(character, style, random):
    if not style.escapes:
        return character
    if character in '\\"' or (character == "\n" and not style.spans_lines):
        return json.dumps(character)[1:-1]
    if character in "'$":
        return f"\\{character}"
    is_escaped = random.random() < 0.03
    return (is_escaped and random.choice(style.escapes).format(ord(character))) or character


def filled(source):
    names = {"TYPO": TYPO, "OLD": OLD_X86, "X86": X86, "RV32": RV32, "RV64": RV64}
    return re.sub(r'(?<=["= ])(TYPO|OLD|X86|RV32|RV64)\b', lambda name: names[name[0]], source)
