"""Layouts in source code, Markdown and RUN lines."""

import re
from random import Random

import pytest
import yaml

import dllint
from dllint.facts.llvm.targets import table
from dllint.inputs import languages
from tests.helpers import OLD_X86, ROOT, X86, case_count, check, marked, nest, rules, run
from tests.unit.source_forms import RV32, STYLES, TYPO, filled, hide

OLD_WASM = "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-n32:64-S128-ni:1:10:20"
STRINGS = [TYPO, OLD_X86, OLD_WASM, X86, RV32, "E-m:e-p:32:4-i64:64-S128-i8:8-i8:8:32"]
SAMPLES = sorted(path for path in (ROOT / "samples").glob("*/*") if path.suffix in (".mlir", ".ll"))


def spans(diagnostics, place):
    return [
        (each.rule, *((place(item.start, 0), place(item.end, 1)) for item in (each, *each.notes)))
        for each in diagnostics
    ]


def assert_alike(text, expected, style, random, shift=0):
    """`expected` are the findings in a plain file that has the text after `shift` bytes."""
    source, places = hide(text, style, random)
    found = check(source, f"a.{style.suffix}")
    wanted = spans(expected, lambda at, is_end: places[at.offset - shift - is_end][is_end])
    assert spans(found, lambda at, _: len(source.encode()[: at.offset].decode())) == wanted, source
    if "\\\n" not in source:
        assert [each.rule for each in check(source.replace("\n", "\r\n"), f"a.{style.suffix}")] == [
            each.rule for each in found
        ]


@pytest.mark.parametrize("name", STYLES)
def test_a_hidden_string_gives_the_same_findings_at_its_characters(name):
    random = Random(name)
    plain = {text: check(f'x = "{text}"', "a.py") for text in STRINGS}
    assert [len(found) for found in plain.values()] == [1, 1, 1, 0, 0, 2]
    for _ in range(case_count(2)):
        for text, expected in plain.items():
            assert_alike(text, expected, STYLES[name], random, shift=len('x = "'))


@pytest.mark.parametrize("name", [name for name in STYLES if name != "json"])
def test_a_hidden_sample_gives_the_same_findings_at_its_characters(name):
    random, style = Random(name), STYLES[name]
    for path in random.choices(SAMPLES, k=case_count(4)):
        text = path.read_text()
        if style.escapes or style.closer not in text:
            assert_alike(text, check(text, path.name), style, random)


@pytest.mark.parametrize("lead", ["", "  ", "> ", "> > ", "        "])
@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_fences(path, lead):
    text, fence = path.read_text(), "```llvm" if path.suffix == ".ll" else "~~~~ mlir title=a"
    lines = [fence, *text.splitlines(), fence.rstrip("abcdefghijklmnopqrstuvwxyz= ")]
    source = "# é\n\n" + "".join(f"{lead}{line}\n" for line in lines)
    found, expected = check(source, "a.md"), check(text, path.name)
    assert [(each.rule, each.start.line, each.start.column) for each in found] == [
        (each.rule, each.start.line + 3, each.start.column + len(lead)) for each in expected
    ]


def test_an_attribute_alone_is_read_as_a_modules():
    source = 'Attribute.parse("#dlti.dl_spec<index = 0>")'
    (found,) = check(source, "a.py")
    assert (found.rule, marked(source, found)) == ("invalid-width", "index = 0")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("e-m:e-i64:64-f80:128-n8:16:32:64-S128", "LLVM 18 changed that to 128 on x86_64"),
        ("e-m:x-p:32:32-i64:64-f80:32-n8:16:32-a:0:32-S32", "LLVM 18 changed that to 128 on i386"),
        ("e-p:64:64:64-i1:8:8-i64:64:64-a0:0:64-s0:64:64-f80:128:128-n8:16:32:64", "LLVM 18"),
        (f"{OLD_X86}-ni:10:11:12:13", "LLVM 18"),
        ("e-m:e-p:32:32-i64:64-n32:64-S128", "LLVM 20 changed that to 128 on wasm32"),
        ("e-m:e-i64:64-n32:64", "LLVM 20 changed that to 128 on powerpc64le"),
        ("E-m:e-i8:8:32-i16:16:32-i64:64-n32:64-S128", "LLVM 20 changed that to 128 on mips64"),
        ("e-i64:64-v16:16-v32:32-n16:32:64", "LLVM 6 changed that to 128 on nvptx64"),
        ("E-m:a-p:32:32-Fi32-i64:64-n32", "f64 to 64 bits, but LLVM 22 changed that to 32"),
        (RV32, None),
        ("e-m:e-p:64:64-i64:64-n32:64-S128", None),
        ("e-m:e-p:64:64-i64:64-i128:128-n64-S128", None),
        ("e-m:e-p200:128:128-i64:64-f80:128-n8:16:32:64-S128", None),
        ("e-i64:64-n32:64", None),
    ],
)
def test_the_target_is_recognised_from_the_string(text, says, cli, write):
    path = write("a.py", f'LAYOUT = "{text}"\n')
    status, out, _ = cli(path)
    assert (status, says in out if says else not out) == (int(bool(says)), True)
    assert cli("--unsafe-fixes", path)[0] == 0
    assert ("-ni:10" in path.read_text()) == ("-ni:10" in text)


def test_no_string_of_the_table_is_outdated_in_its_own_releases():
    for row in (row for rows in table().values() for row in rows):
        for release in {16, 22, 24}.intersection(row.releases):
            source = f'a = "{row.text}"\nb = ("{row.triple}", "{row.text}")'
            assert rules(source, "a.py", mlir_version=release) == [], row


def test_an_omission_counts_if_it_changes_a_type_of_c():
    def found(layout, path="a.py", triple="x86_64-linux"):
        return rules(f'make("{triple}", "{layout}")', path)

    assert found("e-m:e-f80:128-n8:16:32:64-S128") == ["triple-mismatch"]
    assert found("e-m:e-i64:64") == ["outdated-alignment"]
    assert found("e-m:e-p:64:64-i64:64-n32:64-S128", triple="bpf-pc-linux") == [
        "outdated-alignment"
    ]
    assert found("e-i64:64-i128:128") == []
    assert found("e-m:e-i64:64", "tests/a.py") == found("e-m:e-f80:128", "tests/a.py") == []


@pytest.mark.parametrize("name", STYLES)
def test_a_fix_changes_one_literal_and_ends_the_finding(name, cli, write):
    random, style, fixed = Random(name), STYLES[name], 0
    texts = [OLD_X86] if name == "json" else [OLD_X86, nest('"dlti.endianess" = "big"')]
    for text in texts * 4:
        source, _ = hide(text, style, random)
        path = write(f"a.{style.suffix}", source)
        (found,) = check(source, path.name)
        assert cli("--unsafe-fixes", path)[0] == (0 if found.fix else 1)
        assert path.read_text().count(style.opener) == source.count(style.opener)
        fixed += bool(found.fix)
    assert fixed


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.cpp", 'auto a = "TYPO"; // dllint: ignore[verifier]'),
        ("a.c", '/* dllint: ignore[verifier] */\nchar *a = "e-"\n  "m:e-"\n  "f:64:64";'),
        ("a.cpp", '// dllint: ignore[verifier]\nauto a = R"(\n\ntarget datalayout = "TYPO"\n)";'),
        ("a.py", 'a = """\ntarget datalayout = "TYPO"\n"""  # dllint: ignore[verifier]'),
        ("a.py", 'a = """\ntarget datalayout = "TYPO" ; dllint: ignore[verifier]\n"""'),
        ("a.cpp", '// dllint: ignore[verifier]\nconst std::string a =\n    "TYPO";'),
        ("a.cpp", '// dllint: ignore[verifier]\nconst std::string a{\n    "TYPO"};'),
        ("a.cpp", 'if (a)\n  m.setDataLayout(  // dllint: ignore[verifier]\n    "TYPO");'),
        ("a.cpp", 'if (a)\n  // dllint: ignore[verifier]\n  dl =\n    "TYPO";'),
        ("a.py", 'def f():\n    # dllint: ignore[verifier]\n    g(\n        a,\n  "TYPO",\n)'),
        ("a.py", 'f(\n    "TYPO"\n    , a\n)  # dllint: ignore[verifier]'),
        ("a.rs", 'T {\n    // dllint: ignore[verifier]\n    layout:\n        "TYPO".into(),\n}'),
        ("a.jl", '# dllint: ignore-file[verifier]\n\nb = 1\na = "TYPO"'),
        ("a.md", '<!-- dllint: ignore[verifier] -->\n```llvm\n\ntarget datalayout = "TYPO"\n```'),
    ],
)
def test_suppression(name, source):
    source = filled(source)
    assert rules(source, name, select=["all"]) == []
    assert (
        rules(source.replace("verifier", "program"), name, select=["all"]).count(
            "unused-suppression"
        )
        == len(rules(source.replace("dllint", ""), name))
        == 1
    )


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.cpp", '// dllint: ignore[verifier]\nauto a = "X86";\nauto b =\n    "TYPO";'),
        ("a.py", 'a = [\n    "X86",  # dllint: ignore[verifier]\n    "TYPO",\n]'),
        ("a.py", '# dllint: ignore[verifier]\ndef f():\n    return "TYPO"'),
        ("a.rs", '// dllint: ignore[verifier]\nfn f() -> S {\n    "TYPO"\n}'),
    ],
)
def test_a_suppression_covers_no_other_statement_or_row(name, source):
    assert rules(filled(source), name) == ["invalid-layout-string"]


@pytest.mark.parametrize(
    ("line", "is_reported"),
    [
        ('// RUN: mlir-opt %s --convert-func-to-llvm="data-layout=TYPO"', True),
        ("// RUN: a-opt %s \\\n// RUN: -pass-pipeline='builtin.module(a{data-layout=TYPO})'", True),
        ('// RUN: opt -data-layout="TYPO" %s', True),
        ('// RUN: not opt -data-layout="TYPO" %s', False),
        ('// RUN: opt -data-layout="e-p:%{bits}:4" %s', False),
        ('// RUN: opt -data-layout="OLD" %s\n// CHECK: data-layout=TYPO', False),
    ],
)
def test_run_lines(line, is_reported):
    source = filled(line) + "\nmodule {}\n"
    assert [marked(source, each) for each in check(source)] == ["f:64:64"] * is_reported
    assert len(dllint.show(source)) == 1


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.cpp", 'auto a = "open;\nauto b = "TYPO";'),
        ("a.cpp", 'auto a = "TYPO"; auto b = R"x(never closed'),
        ("a.py", 'a = "TYPO"\nb = """never closed'),
        ("a.rs", 'const A: &str = "open;\nconst B: &str = "TYPO";'),
        ("a.go", 'var a = `open\nvar b = "TYPO"'),
        ("a.json", '{"data-layout": "TYPO", "open'),
    ],
)
def test_a_file_that_the_lexer_cannot_follow(name, source):
    (found,) = check(filled(source), name)
    assert (found.rule, marked(filled(source), found)) == ("unread-text", TYPO)
    assert rules(source.replace("TYPO", "a-S3 dlti.h"), name) == []


def test_folders_take_in_sources_only_when_asked(cli, write):
    write("a.mlir", "module {}")
    write("src/CMakeLists.txt", f'set(A "{TYPO}")')
    write("src/resource.h", "// text".encode("utf-16"))
    assert cli("check") == (0, "", "")
    assert cli("--sources", "--format", "concise")[1].startswith("src/CMakeLists.txt:1:29: error")
    write("dllint.toml", "sources = true")
    assert cli("check")[::2] == (1, "")


def test_the_lexer_is_imported_only_for_a_layout(write):
    def imports(source):
        return run(write("a.cpp", source), env={"PYTHONVERBOSE": "1"}).stderr

    assert "pygments" not in imports('auto a = "e-mail"; // a data layout')
    assert "pygments" not in imports("// For the ESP32-S3.")
    assert "pygments" in imports(f'auto a = "{X86}";')


def test_the_hook_takes_every_kind_of_source():
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    (pattern,) = (hook["files"] for hook in hooks if hook["id"] == "dllint-sources")
    names = [*(f"a.{suffix}" for suffix in languages.SOURCE_SUFFIXES), languages.CMAKE_LISTS]
    names += [f"a.cpp.{suffix}" for suffix in languages.TEMPLATE_SUFFIXES]
    assert [name for name in [*names, "a.mlir", "a.txt"] if re.search(pattern, name)] == names
