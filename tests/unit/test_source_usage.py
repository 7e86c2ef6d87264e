"""Which literals are taken for whole layouts, and which triple each is paired with."""

from random import Random

import pytest

from tests.fuzz.targets import check_any_bytes
from tests.helpers import case_count, check, marked, rules
from tests.unit.source_forms import RV64, filled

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
        'auto dl = a ? other :\n  "OLD";\nvoid f() { dl += rest; }',
        'std::regex a("OLD"); llvm::Regex b{"OLD"}; auto c = std::regex("OLD"); RE2 d("OLD");',
        'static const std::regex a = "OLD";',
        'const char *kOld = "OLD";\n'
        'void f() { if (dl == kOld) errs() << "found " << kOld << "\\n"; }',
        'const char *kOld = "OLD";\nbool f() { return !strncmp(dl, kOld, strlen(kOld)); }',
        'auto a = llvm::UpgradeDataLayoutString("OLD", "x86_64-linux");',
        'void f() {\n  auto old = "OLD";\n  m.setDataLayout(UpgradeDataLayoutString(old, t));\n}',
        'bool a = is_contained({"a", "OLD"}, dl) || Switch(dl).Cases("a", "OLD", true);',
        'TEST(A, B) {\n  auto dl = DataLayout::parse("TYPO");\n  EXPECT_FALSE(bool(dl));\n}',
        'TEST(A, B) {\n  EXPECT_TRUE(failed(parse("TYPO")));\n}',
        'void f() {\n  std::string Ret = "OLD";\n  raw_string_ostream OS(Ret);\n'
        '  OS << "-i128:128";\n}',
        'void f() {\n  std::ostringstream os("OLD", ate);\n  os << rest;\n}',
        'void f() {\n  std::string dl = "OLD";\n  absl::StrAppend(&dl, rest);\n}',
        'void f() { strcpy(dl, "OLD"); strcat(dl, rest); }',
        'auto base = "OLD";\nvoid f() { dl += base; dl += rest; }',
        'auto text = "TYPO ";',
        '#  if 0\n#    if A\n#    else\n#    endif\nauto a = "TYPO";\n#  endif',
        'auto dl =\n#if A\n"OLD"\n#else\n"TYPO"\n#endif\n"-i128:128";',
        '#if A\n#define B "OLD"\n#else\n#define B "TYPO"\n#endif\nauto dl = B "-i128:128";',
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
        'if llvm_version >= 18:\n    dl = new()\nelse:\n    dl = "OLD"',
        'if a:\n    DL = "OLD"\nDL += rest',
        "re.findall(r'target datalayout = \"(e-m:e-.*)\"', ir)",
        'a = re.compile("OLD"); b = regex.finditer("OLD", ir)',
        'PATTERN = "OLD"\nFINDER = re.compile(PATTERN)',
        'a = x in ("OLD", "TYPO") or x not in ["a", "OLD"] or x in {"a", "OLD"}',
        'a = x.startswith(("OLD", "TYPO")) or (t, x) == ("a", "OLD")',
        'KNOWN = {"a", "OLD"}\nb = x in KNOWN',
        'a = any(x.startswith(each) for each in ("OLD", "a"))',
        'for old in ("OLD", "a"):\n    if x == old:\n        print(old)',
        'A = "OLD"\nif x.startswith((A, B)):\n    log.warning("found %s", A)',
        'def a():\n    pass\n@pytest.mark.parametrize("dl", ["TYPO"])\ndef test(dl):\n'
        "    with pytest.raises(Error):\n        parse(dl)",
        'def test():\n    try:\n        parse("TYPO")\n    except Error:\n        pass',
        'a = \'target datalayout = "layout specification"\'  # "X86"',
        'a = \'target datalayout = "[layout]"\'  # "X86"',
        'a = \'target datalayout = "DATALAYOUT"\'  # "X86"',
        'a = \'target datalayout = "xxx"\'  # "X86"',
        'a = \'target datalayout = "e-m:e-p:SIZE:ABI"\'  # "X86"',
        'a = \'target datalayout = "e-m:e-(.+)"\'  # "X86"',
        'a = \'module attributes {llvm.data_layout = "your layout"} {}\'  # "X86"',
        'part = "E-S100"',
        'class TestA:\n    BAD = "TYPO"\n    def a(self):\n        with raises(E):\n'
        "            parse(self.BAD)",
        'class TestA:\n    def a(self):\n        self.refused("TYPO")\n'
        "    def refused(self, dl):\n        self.assertRaises(E, parse, dl)",
        'class TestA:\n    def bad(self):\n        return "TYPO"\n'
        "    def a(self):\n        self.assertRaises(E, parse, self.bad())",
    ],
    "rs": [
        '/// "TYPO"\n/* /* */ "TYPO" */ fn f() {}',
        'fn f() { let a = format!("{}-i128:128", "OLD"); let b = "OLD".to_string() + rest; }',
        'const BASE: &str = "OLD";\nfn f() -> String { format!("{}-i128:128", BASE) }',
        'fn f() { match dl { "OLD" => 1, "TYPO" | "OLD" => 2 } }',
        'const A: &str = concat!("OLD", env!("REST"));',
        'fn f() { Regex::new(r"OLD"); regex::bytes::RegexBuilder::new("OLD"); regex!("OLD"); }',
        'fn f() -> bool { matches!(dl, "OLD") || ["OLD", "a"].contains(&dl) || "OLD".eq(dl) }',
        'fn f() { match (t, dl) { (_, "a") => {} ("a", "OLD") => 1 } }',
        'fn f() { match dl { "a" => {} "OLD" => 1, "OLD" if old => 2 } }',
        'fn a() {}\n#[test]\n#[should_panic(expected = "x")]\nfn rejects() {\n'
        '    parse("TYPO");\n}',
        "#[cfg(test)]\nmod checks {\n    fn a() {\n"
        '        assert!(matches!(parse("TYPO"), Err(_)));\n    }\n}',
        'const BAD: &str = "TYPO";\n#[test]\nfn a() {\n    parse(BAD).unwrap_err();\n}',
        'fn f() { out.write_str("OLD"); out.write_str(rest); }',
        'const DL: &[u8] = b"X86\\0";',
    ],
    "jl": [
        'a = "TYPO-$rest" #= "TYPO" =#',
        'a = "OLD" *\n  (wide ? "-i128:128" : "")',
        'r"TYPO"',
        'a = Regex("OLD")',
        'a = dl in ("OLD", "a") || dl === "OLD"',
        '@testset "a" begin\n    dl = "TYPO"\n    @test_throws E parse(dl)\nend',
        '@static if VERSION < v"1.12"\n    dl = "OLD"\nend',
        '@static if VERSION >= v"1.12"\n    dl = newer\nelse\n    dl = "OLD"\nend',
    ],
    "go": [
        'var a = strings.HasPrefix(dl, "TYPO")',
        'func f() {\n\tdl := "OLD"\n\tdl += rest\n}',
        'var a = regexp.MustCompile(`target datalayout = "TYPO"`)',
        'var a = slices.Contains([]string{"a", "OLD"}, dl)',
        'func f() {\n\tswitch dl {\n\tcase "a", "OLD", "b":\n\t}\n}',
        'func TestA(t *testing.T) {\n\t_, err := Parse("TYPO")\n\trequire.Error(t, err)\n}',
        'func TestA(t *testing.T) {\n\trun(t, row{text: "TYPO", wantErr: true})\n}',
        'func TestA(t *testing.T) {\n\tif _, err := Parse("TYPO"); err == nil {\n\t\tt.Fail()\n'
        "\t}\n}",
        'func f() {\n\tb.WriteString("OLD")\n\tb.WriteString(rest)\n}',
        'func f() {\n\tdl := "OLD"\n\tb.WriteString(dl)\n\tb.WriteString(rest)\n}',
    ],
    "td": ['def A { string L = "OLD" # Rest; string M = !strconcat("OLD", Rest); }'],
    "cmake": [
        'set(A "TYPO-${REST}") # "TYPO"',
        'set(A "OLD")\nstring(APPEND A "-i128:128")',
        'if(A STREQUAL "OLD")\nendif()',
        'string(REGEX MATCH "target datalayout = \\"TYPO\\"" A "${IR}")',
        'string(REPLACE "target datalayout = \\"TYPO\\"" "" A "${IR}")',
        'file(STRINGS a.ll A REGEX "OLD")',
        'set_tests_properties(a PROPERTIES PASS_REGULAR_EXPRESSION "OLD")',
    ],
    "json": ['{"text": "TYPO", "list": ["TYPO"]}'],
    "md": [
        'target datalayout = "TYPO"\n```text\ntarget datalayout = "TYPO"\n```',
        '<!--\n```llvm\ntarget datalayout = "TYPO"\n```\n-->',
        "```mlir\nmodule attributes {dlti.dl_spec = #above, a = #dlti.map<>} {}\n```",
        "```mlir\nmodule attributes {dlti.dl_spec = #dlti.dl_spec<index = 0, ...>} {}\n```",
        "```mlir\nmodule attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>, ...} { ... }\n```",
        '```mlir\nmodule attributes {llvm.data_layout = "e-m:e-i64:64-..."} {}\n```',
        '```llvm\ntarget datalayout = "layout specification"\n```\nSuch as "X86".',
    ],
}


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
        'void f(Regex r) { make(r, "TYPO"); }',
        'auto dl = "TYPO";\nvoid f() { if (m.layout() != dl) m.setDataLayout(dl); log(dl); }',
        'auto dl = "TYPO";\nvoid f() { os << dl; }',
        'Map rows = {{"a", "TYPO"}};\nauto f() { return rows.find(t)->second; }',
        'TEST(A, B) {\n  EXPECT_NO_THROW(parse("TYPO"));\n}',
        'void f() {\n  m.setDataLayout("TYPO");\n  bool Failed = verify(m);\n'
        '  if (Failed) APP_THROW("a");\n}',
        'void f() {\n  auto dl = "TYPO";\n  raw_string_ostream OS(text);\n  OS << dl << end;\n}',
        'auto dl = "TYPO";\nvoid f() { m.setDataLayout(std::string(dl)); }',
        'void f() { m.setDataLayout("X86 "); }',
        'void f() { m.setDataLayout("e-m:e-i64.64"); }',
        'void f() { m.setDataLayout("X86\\n"); }',
        '#  if 0\nold();\n#  endif\nauto a = "TYPO";',
        '#if 0\nold();\n # else\nauto a = "TYPO";\n#endif',
        '#if 0 || A\nauto a = "TYPO";\n#endif',
        '#if A\n#define DL "TYPO"\n#else\n#define DL "X86"\n#endif',
        'auto dl =\n#if A\n"X86"\n#elif B\n"TYPO"\n#else\n"RV32"\n#endif\n;',
    ],
    "py": [
        'a = f"TYPO"',
        'print(f"{\n    1 + 2\n} {a["b"]} {{")\ndl = "TYPO"',
        'class TestA(TestCase):\n    def test_a(self):\n        parse("TYPO")\n\n'
        "    def test_b(self):\n        self.assertRaises(E, b)",
        'class TestA:\n    def test_a(self):\n        parse("TYPO")\n'
        "    @pytest.mark.xfail\n    def test_b(self):\n        b()",
        'def f():\n    return "TYPO"',
        'if a:\n    b = 1\nc = ["x", "TYPO"]',
        'import re\nm = llvm.compile(re.I, "TYPO")',
        'for dl in ("X86", "TYPO"):\n    m.data_layout = dl',
        'a = ("TYPO" if x in y else "X86")',
        'def f():\n    if a in b:\n        return ("a", "TYPO")',
        "def test_a():\n    with pytest.raises(Error):\n        a()\n"
        '@pytest.mark.parametrize("dl", ["TYPO"])\ndef test_b(dl):\n    parse(dl)',
        'def f():\n    try:\n        m.data_layout = "TYPO"\n    except Error:\n        pass',
        "a = 'target datalayout = \"e-m:e-i64.64\"'",
        'a = \'target datalayout = "e-x"\'  # "X86"',
    ],
    "rs": [
        'fn f<\'a>(c: char) -> &\'a str { if c == \'"\' { "TYPO" } else { "" } }',
        'fn f() { match t { A => "TYPO", _ => "X86" } }',
        '#[test]\nfn a() {\n    parse("TYPO");\n}\n#[test]\n#[should_panic]\nfn b() {}',
        'impl T {\n    fn dl() -> S {\n        "TYPO"\n    }\n    fn b() -> bool {\n'
        "        c().is_err()\n    }\n}",
        'const DL: &str = "TYPO";\n#[test]\nfn a() {\n    b().unwrap_err();\n}',
        'const DL: &[u8] = b"TYPO\\0";',
        '/** The "host /* " */ layout. */\n/*! " */\nconst DL: &str = "TYPO";',
        '#[doc = r#"a " ] b"#]\nconst DL: &str = "TYPO";',
        '#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {\n        parse("TYPO");\n    }\n'
        "    #[test]\n    #[should_panic]\n    fn b() {}\n}",
    ],
    "jl": [
        "λ = x'; β = 'λ'\ndl = raw\"TYPO\"",
        'a = "$(join(b, "#"))"; dl = "TYPO"',
        '@testset "a" begin\n  @testset "b" begin\n    parse("TYPO")\n  end\n'
        '  @testset "c" begin\n    @test_throws E c()\n  end\nend',
    ],
    "cmake": [
        'set(A -DX=\\"${B}\\")\nset(DL TYPO)',
        'if(A)\n  set(DL "TYPO")\nelse()\n  set(DL "X86")\nendif()',
    ],
    "go": [
        'func TestA(t *testing.T) {\n\t_, err := Parse("TYPO")\n\trequire.NoError(t, err)\n'
        "\tt.Error(err)\n}",
        'func f() {\n\tb.WriteString(`target datalayout = "TYPO"`)\n}',
    ],
    "md": [
        '```llvm\ntarget datalayout = "e-m:e-i64:64 "\n```',
        *(
            f'```{name}\ntarget datalayout = "TYPO"\n```'
            for name in ("ll", "LLVM-IR", "{code} llvm")
        ),
    ],
}


@pytest.mark.parametrize(("suffix", "source"), cases(READ))
def test_read(suffix, source):
    assert rules(filled(source), f"a.{suffix}") == ["invalid-layout-string"]


def test_a_constant_in_a_test_file_is_followed_to_its_tests():
    source = filled('BAD = "TYPO"\nALL = [BAD]\ndef a():\n    with raises(E):\n        parse(ALL)')
    assert (rules(source, "tests/a.py"), rules(source, "a.py")) == ([], ["invalid-layout-string"])
    unrelated = source.replace("parse(ALL)", "parse(other)")
    assert rules(unrelated, "tests/a.py") == ["invalid-layout-string"]


PAIRED = {
    "cpp": [
        'void f() { make("riscv32-elf", 4, "RV64"); }',
        'void f() { make(llvm::Triple("riscv32-elf"), llvm::DataLayout("RV64")); }',
        'Row rows[] = {{"riscv32-elf", "RV64"}, {"riscv64-elf", "RV64"}};',
        'Row row = {.triple = "riscv32", .layout = "RV64", .linker = "riscv64-elf-gcc"};',
        'void f() {\n  m->setDataLayout("RV64");\n  m->setTargetTriple(Triple("riscv32-elf"));\n}',
        'void f() { LLVMSetTarget(m, "riscv32-elf"); LLVMSetDataLayout(m, "RV64"); }',
        'auto dl = Switch(t).Case("riscv32-elf", "RV64").Case("riscv64-elf", "RV64");',
        'switch (a) {\ncase A::B:\n  m.setTriple("riscv32-elf");\n  m.setDataLayout("RV64");\n}',
        'switch (a) { case 1: default: m.setTriple("riscv32-elf"); m.setDataLayout("RV64"); }',
        'void f() { m.setTriple("riscv32-elf"); m.setDataLayout("RV64"); emit(m, target); }',
    ],
    "py": [
        'T = {"riscv64-elf": "RV64", "riscv32-elf": "RV64"}',
        'T["riscv32-elf"] = "RV64"',
        'm.triple = "riscv32-elf"\nm.data_layout = "RV64"',
        'Target(triple="riscv32-elf", data_layout="RV64")',
        'a["llvm.target_triple"] = Attr.get("riscv32-elf")\n'
        'a["llvm.data_layout"] = Attr.get("RV64")',
        'def f(m):\n    m.triple = "riscv32-elf"\n    m.data_layout = "RV64"',
        'if a:\n    m.data_layout = "RV64"\n    m.triple = "riscv32-elf"',
    ],
    "rs": [
        'fn f() -> T { T { llvm_target: "riscv32-elf".into(), data_layout: "RV64".into() } }',
        'fn f() { match t { "riscv32-elf" => "RV64", _ => "RV64" } }',
        'fn f() { Builder::new().triple("riscv32-elf").data_layout("RV64").build(); }',
    ],
    "go": [
        'func f() {\n\tm.SetTarget("riscv32-elf")\n\tm.SetDataLayout("RV64")\n}',
        'switch a {\ncase 1, 2:\n\tm.SetTarget("riscv32-elf")\n\tm.SetDataLayout("RV64")\n}',
    ],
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
        'switch (a) {\ncase 1: m.setTriple("riscv64-elf");\n  m.setDataLayout("RV64");\n'
        '  m.setTriple("riscv32-elf");\n}',
        'switch (a) { case 1: m.setTriple("riscv32-elf"); case 2: m.setDataLayout("RV64"); }',
    ],
    "py": [
        'T = {"riscv32-elf": None, "custom": "RV64"}',
        'T = {"arm-64-linux": "RV64", "riscv32": "RV64"}',
        'compile(host_triple="riscv32-elf", device_layout="RV64")',
        'if a:\n    m.triple = "riscv32-elf"\nm.data_layout = "RV64"',
        'm.triple = "riscv32-elf"\nm = Module()\nm.data_layout = "RV64"',
        'm.triple = "riscv32-elf"\nm.data_layout = "RV32"\nm.triple = "riscv64-elf"',
        'def f(m):\n    m.triple = "riscv64-elf"\n    m.data_layout = "RV64"\n'
        '    m.triple = "riscv32-elf"',
        'm.triple = host\nm.data_layout = "RV64"\nm.triple = "riscv32-elf"',
        'if a:\n    m.triple = "riscv32-elf"\nelse:\n    m.data_layout = "RV64"',
        'if a: m.triple = "riscv32-elf"\nelse: m.data_layout = "RV64"',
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
