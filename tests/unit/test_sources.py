"""Layouts in source code, Markdown and RUN lines."""

import re
from random import Random

import pytest
import yaml

import dllint
from dllint.inputs import languages
from dllint.llvm.targets import table
from tests.fuzz.targets import check_any_bytes
from tests.helpers import OLD_X86, ROOT, X86, case_count, check, marked, nest, rules, run
from tests.unit.source_forms import STYLES, hide

TYPO = "e-m:e-p:32:32-i64:64-f:64:64-n32"
RV32, RV64 = "e-m:e-p:32:32-i64:64-n32-S128", "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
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


LEFT_ALONE = {
    "cpp": [
        '// "TYPO"\n/* "TYPO" */',
        '#if 0\nauto a = "TYPO";\n#endif',
        'bool b = dl.starts_with("TYPO") || dl == "TYPO" || !strcmp(dl, "TYPO");',
        'void f() {\n  std::string dl = "OLD";\n  if (wide) dl += "-i128:128";\n}',
        'void f() {\n  std::string dl("OLD");\n  dl.append("-i128:128");\n}',
        'auto dl = std::string("OLD") + rest;',
        'auto dl = (big ? "TYPO" : "OLD") + rest;',
        '#define BASE "OLD"\nconst char *dl = BASE "-i128:128";',
        'const char *dl = "OLD" I128;',
        'const char *dl = "OLD"\n#if WIDE\n"-i128:128"\n#endif\n;',
        'void f() { os << "OLD" << rest; }',
        'void f() { sprintf(dl, "e-m:e-p:%d:%d-i64:64", n, n); formatv("e-p:{0}:{0}-i64:64", n); }',
        'const char *kOld = "OLD";\nbool isOld(StringRef dl) { return dl == kOld; }',
        'const char *words[] = {"e-mail", "e-f-g", "E-1234", "e-p", "e-p:32:32-", "-i64:64"};',
        'auto m = "module attributes {dlti.dl_spec = #dlti.dl_spec<index = 0>} {\\n";',
        'auto m = "expected #dlti.dl_spec<index = 0> here";',
        'TEST(A, B) {\n  EXPECT_THAT_EXPECTED(DataLayout::parse("TYPO"), Failed());\n}',
        '#if LLVM_VERSION_MAJOR < 18\nauto dl = "OLD";\n#endif',
        'auto dxc = "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-'
        'f16:32-f32:32-f64:64-n8:16:32:64";',
    ],
    "py": [
        '# "TYPO"\ndef f():\n    """TYPO"""',
        'def f():\n    """\n    target datalayout = "TYPO"\n    """',
        'a = f"TYPO-{rest}"; b = "TYPO" f"-{rest}"; c = "e-m:e-p:%d:%d-i64:64" % (n, n)',
        'a = "e-m:e-p:{0}:{0}-i64:64".format(n); b = "e-m:e-p:PTR:PTR-i64:64"',
        'a = "e-m:e-p:x:x-i64:64".replace("x", n)',
        'a = "-".join(["OLD", rest])',
        'BASE = "OLD"\ndef f():\n    return f"{BASE}-i128:128"',
        'BASE = "OLD"\ndef f():\n    return "%s-i128:128" % (n, BASE)',
        'assert re.match(r"e-m:e-p:\\d+:\\d+-i64:64", dl) and "TYPO" in dl',
        'UPGRADES = {"OLD": upgrade}',
        'T = "module attributes {dlti.dl_spec = #dlti.dl_spec<index = %d>} {}"',
        'T = "module attributes {{dlti.dl_spec = #dlti.dl_spec<index = {0}>}} {{}}"',
        'T = "module attributes {dlti.dl_spec = #dlti.dl_spec<index = ${n}>} {}"',
        "T = 'target datalayout = \"e-m:e-p:{n}:{n}-i64:64\"'",
        'def test():\n    text = "TYPO"\n    with pytest.raises(Error):\n        parse(text)',
        'if llvm_version_info < (18,):\n    dl = "OLD"',
        'OLDER = "OLD"\nNEWER = "X86"',
    ],
    "rs": [
        '/// "TYPO"\n/* /* */ "TYPO" */ fn f() {}',
        'fn f() { let a = format!("{}-i128:128", "OLD"); let b = "OLD".to_string() + rest; }',
        'const BASE: &str = "OLD";\nfn f() -> String { format!("{}-i128:128", BASE) }',
        'fn f() { match dl { "OLD" => 1, "TYPO" | "OLD" => 2 } }',
        'const A: &str = concat!("OLD", env!("REST"));',
    ],
    "jl": ['a = "TYPO-$rest" #= "TYPO" =#', 'a = "OLD" *\n  (wide ? "-i128:128" : "")', 'r"TYPO"'],
    "go": ['var a = strings.HasPrefix(dl, "TYPO")', 'func f() {\n\tdl := "OLD"\n\tdl += rest\n}'],
    "td": ['def A { string L = "OLD" # Rest; string M = !strconcat("OLD", Rest); }'],
    "cmake": [
        'set(A "TYPO-${REST}") # "TYPO"',
        'set(A "OLD")\nstring(APPEND A "-i128:128")',
        'if(A STREQUAL "OLD")\nendif()',
    ],
    "json": ['{"text": "TYPO", "list": ["TYPO"]}'],
    "md": [
        'target datalayout = "TYPO"\n```text\ntarget datalayout = "TYPO"\n```',
        '<!--\n```llvm\ntarget datalayout = "TYPO"\n```\n-->',
        "```mlir\nmodule attributes {dlti.dl_spec = #above, a = #dlti.map<>} {}\n```",
        "```mlir\nmodule attributes {dlti.dl_spec = #dlti.dl_spec<index = 0, ...>} {}\n```",
        "```mlir\nmodule attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>, ...} { ... }\n```",
        '```mlir\nmodule attributes {llvm.data_layout = "e-m:e-i64:64-..."} {}\n```',
    ],
}


def filled(source):
    names = {"TYPO": TYPO, "OLD": OLD_X86, "X86": X86, "RV32": RV32, "RV64": RV64}
    return re.sub(r'(?<=["= ])(TYPO|OLD|X86|RV32|RV64)\b', lambda name: names[name[0]], source)


def cases(by_suffix):
    return [(suffix, source) for suffix, sources in by_suffix.items() for source in sources]


@pytest.mark.parametrize(("suffix", "source"), cases(LEFT_ALONE))
def test_left_alone(suffix, source):
    assert rules(filled(source), f"a.{suffix}") == []


READ = {
    "cpp": [
        'auto dl = wide ? "X86" : "TYPO";',
        'void f() { m.setDataLayout("e-m:e-i64:64-"); }',
        'void f() { m.setDataLayout("p:32:4-i64:64"); }',
        'auto dl = "e-m:e-p:32:32-\\\n    i64:64";',
        'void f() {\n  auto dl = "TYPO";\n  use(dl);\n}\nvoid g() {\n  dl += rest;\n}',
        'const char *dl = "TYPO";\nvoid f() { os << "layout: " << dl << "\\n"; m.set(dl); }',
        'void f() { os << "target datalayout = \\"TYPO\\"\\n" << body; }',
        "char c = '\"'; int n = 1'000; auto dl = \"TYPO\";",
    ],
    "py": ['a = f"TYPO"', 'def f():\n    return "TYPO"', 'if a:\n    b = 1\nc = ["x", "TYPO"]'],
    "rs": ['fn f<\'a>(c: char) -> &\'a str { if c == \'"\' { "TYPO" } else { "" } }'],
    "jl": ["λ = x'; β = 'λ'\ndl = raw\"TYPO\""],
    "cmake": ['set(A -DX=\\"${B}\\")\nset(DL TYPO)'],
}


@pytest.mark.parametrize(("suffix", "source"), cases(READ))
def test_read(suffix, source):
    assert rules(filled(source), f"a.{suffix}") == ["invalid-layout-string"]


def test_an_attribute_alone_is_read_as_a_modules():
    source = 'Attribute.parse("#dlti.dl_spec<index = 0>")'
    (found,) = check(source, "a.py")
    assert (found.rule, marked(source, found)) == ("invalid-width", "index = 0")


PAIRED = {
    "cpp": [
        'void f() { make("riscv32-elf", 4, "RV64"); }',
        'void f() { make(llvm::Triple("riscv32-elf"), llvm::DataLayout("RV64")); }',
        'Row rows[] = {{"riscv32-elf", "RV64"}, {"riscv64-elf", "RV64"}};',
        'Row row = {.triple = "riscv32", .layout = "RV64", .linker = "riscv64-elf-gcc"};',
        'void f() {\n  m->setDataLayout("RV64");\n  m->setTargetTriple(Triple("riscv32-elf"));\n}',
        'void f() { LLVMSetTarget(m, "riscv32-elf"); LLVMSetDataLayout(m, "RV64"); }',
        'auto dl = Switch(t).Case("riscv32-elf", "RV64").Case("riscv64-elf", "RV64");',
    ],
    "py": [
        'T = {"riscv64-elf": "RV64", "riscv32-elf": "RV64"}',
        'T["riscv32-elf"] = "RV64"',
        'm.triple = "riscv32-elf"\nm.data_layout = "RV64"',
        'Target(triple="riscv32-elf", data_layout="RV64")',
        'a["llvm.target_triple"] = Attr.get("riscv32-elf")\n'
        'a["llvm.data_layout"] = Attr.get("RV64")',
    ],
    "rs": [
        'fn f() -> T { T { llvm_target: "riscv32-elf".into(), data_layout: "RV64".into() } }',
        'fn f() { match t { "riscv32-elf" => "RV64", _ => "RV64" } }',
        'fn f() { Builder::new().triple("riscv32-elf").data_layout("RV64").build(); }',
    ],
    "go": ['func f() {\n\tm.SetTarget("riscv32-elf")\n\tm.SetDataLayout("RV64")\n}'],
    "jl": ['llvm_triple(::T) = "riscv32-elf"\nllvm_datalayout(::T) = "RV64"'],
    "td": ['def A : T { let Triple = "riscv32-elf"; let DataLayout = "RV64"; }'],
    "cmake": ["add_target(riscv32-elf RV64)"],
    "json": ['{"llvm-target": "riscv32", "linker": "riscv64-elf-gcc", "data-layout": "RV64"}'],
}
UNPAIRED = {
    "cpp": [
        'auto kTriple = "riscv32-elf";\nauto kLayout = "RV64";',
        'void f() { host.setTriple("riscv32-elf"); device.setDataLayout("RV64"); }',
        'void f() { if (a) m.setTriple("riscv32-elf"); else m.setDataLayout("RV64"); }',
        'auto f() { if (triple != "riscv32-elf") return "RV64"; }',
        'auto dl = triple == "riscv32-elf" ? other : "RV64";',
        'auto dl = pick(is("riscv32-elf"), "RV64");',
        'Row rows[] = {{"riscv32-elf", nullptr}, {"custom", "RV64"}};',
        'const char *flat[] = {"riscv32-elf", "RV32", "riscv64-elf", "RV64"};',
    ],
    "py": [
        'T = {"riscv32-elf": None, "custom": "RV64"}',
        'T = {"arm-64-linux": "RV64", "riscv32": "RV64"}',
        'compile(host_triple="riscv32-elf", device_layout="RV64")',
        'if a:\n    m.triple = "riscv32-elf"\nm.data_layout = "RV64"',
        'm.triple = "riscv32-elf"\nm = Module()\nm.data_layout = "RV64"',
        'm.triple = "riscv32-elf"\nm.data_layout = "RV32"\nm.triple = "riscv64-elf"',
    ],
    "json": ['[{"llvm-target": "riscv32-elf"}, {"data-layout": "RV64"}]'],
}


@pytest.mark.parametrize(("suffix", "source"), cases(PAIRED))
def test_paired(suffix, source):
    source = filled(source)
    (found,) = check(source, f"a.{suffix}")
    assert (found.rule, marked(source, found)) == ("triple-mismatch", RV64)
    assert marked(source, found.notes[0]).startswith("riscv32")


@pytest.mark.parametrize(("suffix", "source"), cases(UNPAIRED))
def test_unpaired(suffix, source):
    assert rules(filled(source), f"a.{suffix}") == []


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
    assert rules(filled(source), name) == []


@pytest.mark.parametrize("suffix", sorted({*LEFT_ALONE}))
def test_damaged_sources_never_crash(suffix):
    random = Random(suffix)
    sources = [filled(each) for kind in (LEFT_ALONE, READ, PAIRED) for each in kind.get(suffix, ())]
    marks = [*(each.encode() for each in "\"'`\\(){}[],;#\n\r=é"), b"\xff", b"\0", b"/*", b""]
    for _ in range(case_count(60)):
        data = "\n".join(random.choices(sources, k=2)).encode()
        for _ in range(random.randrange(4)):
            at = random.randrange(len(data) + 1)
            data = data[:at] + random.choice(marks) + data[at + random.choice((0, 1, 9)) :]
        check_any_bytes(data, f"a.{suffix}")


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
    assert "pygments" in imports(f'auto a = "{X86}";')


def test_the_hook_takes_every_kind_of_source():
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    (pattern,) = (hook["files"] for hook in hooks if hook["id"] == "dllint-sources")
    names = [*(f"a.{suffix}" for suffix in languages.SOURCE_SUFFIXES), languages.CMAKE_LISTS]
    assert [name for name in [*names, "a.mlir", "a.txt"] if re.search(pattern, name)] == names
