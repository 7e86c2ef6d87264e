"""What is shaped like a layout is read, or reported as unread."""

import json

import pytest

from tests.helpers import X86, check, marked, module, rules, spec
from tests.unit.source_forms import RV32, TYPO, filled

BAD_SPEC = module(spec("index = 0"))


@pytest.mark.parametrize("suffix", ["hip", "mm", "cpp.in", "h.in", "inl", "py.j2", "rs.tmpl"])
def test_the_suffixes_of_sources(suffix):
    assert rules(f'set("{TYPO}");', f"a.{suffix}") == ["invalid-layout-string"]
    assert rules('set("e-m:e-p:@BITS@:@BITS@-i64:64");', f"a.{suffix}") == []


@pytest.mark.parametrize(
    "source",
    ['m.setDataLayout("p:32:4");', 'f("target datalayout = \\"e-x\\"");', 'setDataLayout("e-S4");'],
)
def test_a_layout_with_no_whole_component(source):
    assert rules(source, "a.cpp") == ["invalid-layout-string"]


@pytest.mark.parametrize(
    ("name", "source", "shape"),
    [
        ("a.zig", 'const data_layout = "X86";\nconst b = .{ .data_layout = "RV32" };', X86),
        ("a.hs", 'module A where\ndl = "e-" ++ "m:e-p:32:32-i64:64"', "m:e-p:32:32-i64:64"),
        ("a.yaml", "layout: RV32\n", RV32),
        ("a.swift", 'let a = "#dlti.dl_spec<index = 0>"', "#dlti.dl_spec"),
        ("a.java", 'var a = """\n  module {}\n""";\nvar b = "RV32";', RV32),
        ("a.txt", f'target datalayout = "X86"\n{BAD_SPEC}', "#dlti.dl_spec"),
        ("a.mlir", 'target datalayout = "TYPO"\n', TYPO),
        ("a.ll", BAD_SPEC, "#dlti.dl_spec"),
    ],
)
def test_a_language_that_is_not_read(name, source, shape):
    (found,) = check(filled(source), name)
    assert (found.rule, marked(filled(source), found)) == ("unread-text", shape)


@pytest.mark.parametrize(
    "source",
    [
        '// "X86"\n# "X86"\n-- "X86"\n; "X86"\nx = 1 /* "X86" */',
        "gcc -S1 e-mail x-i64:64 dlti.h\n",
        "npu.chip(1) attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {}",
        'module attributes {a.b = "X86"} {}',
        'source_filename = "a"\ntarget datalayout = "X86"\n!0 = !{!"RV32"}',
    ],
)
def test_what_is_not_unread(source):
    assert rules(filled(source), "a.txt") == []


@pytest.mark.parametrize("mark", ["//", "#", "--", ";"])
def test_suppression(mark):
    source = f'{mark} dllint: ignore[unread-text]\nlayout = "{X86}"\n'
    assert rules(source, "a.txt", select=["all"]) == []


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_source_in_wide_characters(encoding, cli, write):
    path = write("a.cpp", f'auto a = "{TYPO}";'.encode(encoding))
    status, out, _ = cli(path)
    assert status == 1
    assert f"{TYPO} was not checked: the file is UTF-16" in out
    assert cli(write("b.cpp", f'// "{TYPO}"'.encode(encoding)))[0] == 0


@pytest.mark.parametrize(
    "heading", ["; A licence.\n" * 900, "/*\n" + "A licence.\n" * 900 + "*/\n"]
)
def test_llvm_ir_behind_a_long_heading(heading):
    assert rules(f'{heading}target datalayout = "{TYPO}"\n', "a.llir") == ["invalid-layout-string"]


@pytest.mark.parametrize(
    ("keys", "wrong"),
    [
        ({"target-pointer-width": 32}, ["32"]),
        ({"target-pointer-width": "32", "llvm-target": "x86_64-unknown-none"}, ['"32"']),
        ({"target-pointer-width": 16, "target-endian": "big"}, ["16", '"big"']),
        ({"target-pointer-width": "64", "target-endian": "little"}, []),
        ({"metadata": {"target-pointer-width": 32}}, []),
        # The string is the one fault here.
        ({"target-pointer-width": 32, "llvm-target": "riscv32-unknown-elf"}, [X86]),
    ],
)
def test_the_keys_of_a_rustc_target_agree_with_its_string(keys, wrong):
    source = json.dumps({"data-layout": X86, **keys})
    found = [(each.rule, marked(source, each)) for each in check(source, "a.json")]
    assert found == [("triple-mismatch", each) for each in wrong]
