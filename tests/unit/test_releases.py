"""What MLIR 23 and 24 change."""

import pytest

import dllint
from dllint.facts.llvm.targets import find_target
from tests.helpers import check, module, nest, rules, run, settings, spec


def holding(value):
    return module(f'dlti.map = #dlti.map<"a" = {value}>')


def string(text, triple=None):
    target = f', llvm.target_triple = "{triple}"' if triple else ""
    return module(f'llvm.data_layout = "{text}"{target}')


def first(text, release=22):
    return check(text, mlir_version=release)[0]


MAP = '#dlti.map<"a" = 1>'
TYPE_FIRST = module(spec("i32 = dense<vector<2xi64> : [32 : i64, 64 : i64]>"))
# Each text, and the first release that takes it.
NEWER_SYNTAX = [
    (string("e-ve"), 23),
    (string("e-pz:64:64-po3:32:32"), 23),
    (TYPE_FIRST, 23),
    (module(spec("i32 = dense<vector<2xi64> : 32 : i64>")), 23),
    (holding("token"), 23),
    (holding("!llvm.struct<(byte<3>)>"), 23),
    (holding("f8E5M3FNU"), 24),
    (f"module @m <dlti = {MAP}> {{}}", 24),
    (f'module @m <sym_visibility = "private", dlti = {MAP}> attributes {{a.b}} {{}}', 24),
    (module(body=f"gpu.module @k dlti = {MAP} {{}}"), 24),
    (module(body=f"gpu.module @k [#rocdl.target] dlti = {MAP} attributes {{a.b}} {{}}"), 24),
    (string("e-ve:8"), None),
    (string("e-pzo1:32:32"), None),
    (string("e-puz:32:32"), None),
    (holding("!llvm.byte<0>"), None),
    (module(spec("i32 = dense<vector<2xi64> : [32 : i64]>")), None),
    (module(spec("i32 = dense<vector<2xi64> : [32 : i32, 64 : i32]>")), None),
    ("module <dlti = 1> {}", None),
    (module(f"dlti = {MAP}"), None),
]


@pytest.mark.parametrize(("text", "release"), [each for each in NEWER_SYNTAX if each[1]])
def test_newer_syntax_names_its_release(text, release):
    assert rules(text, mlir_version=release) == []
    assert rules(text) == rules(text, mlir_version=release - 1) == ["version-mismatch"]
    assert f"mlir-version = {release}" in first(text).help


@pytest.mark.parametrize("text", [text for text, release in NEWER_SYNTAX if not release])
def test_faulty_newer_syntax(text):
    assert len(rules(text, select=["verifier"], mlir_version=24)) == 1


def test_newer_syntax_in_llvm_ir():
    text = 'target datalayout = "e-ve"\n'
    assert rules(text, path="a.ll") == ["version-mismatch"]
    assert rules(text, path="a.ll", mlir_version=23) == []


@pytest.mark.parametrize(
    ("text", "release", "fixed"),
    [
        (TYPE_FIRST, 22, "i32 = dense<[32, 64]> : vector<2xi64>"),
        (TYPE_FIRST, 16, "#dlti.dl_entry<i32, dense<[32, 64]> : vector<2xi32>>"),
        (module(spec("#dlti.dl_entry<i32, dense<32> : vector<2xi32>>")), 24, "vector<2xi64>"),
        (string("e-pz1:32:32"), 22, '"e-p1:32:32"'),
        (holding("token"), 22, "= !llvm.token"),
        (holding("!llvm.token"), 23, "= token"),
    ],
)
def test_fixes_move_between_releases(text, release, fixed):
    done = run("--fix", "--mlir-version", release, "-", stdin=text)
    assert done.returncode == 0
    assert fixed in done.stdout


@pytest.mark.parametrize(
    "text",
    [
        "module <dlti = SPEC> {}",
        '"builtin.module"() <{dlti = SPEC}> ({^bb0:}) : () -> ()',
        "gpu.module @k dlti = SPEC {}",
        "func.func private @f() attributes {dlti = SPEC}",
    ],
)
def test_a_spec_in_the_property_is_ignored(text):
    text = text.replace("SPEC", "#dlti.dl_spec<index = 32>")
    assert rules(text, mlir_version=24) == ["ignored-spec"]
    assert dllint.query(text, ["index"], settings=settings(mlir_version=24)).types[0].bits == 64


def pointer(size, abi):
    return f"!llvm.ptr = dense<[{size}, {abi}, 64]> : vector<3xi64>"


@pytest.mark.parametrize(
    ("inner", "expected"),
    [
        (pointer(64, 32), []),
        (pointer(64, 16), []),
        (pointer(64, 64), ["nested-conflict"]),
        (pointer(32, 32), ["nested-conflict"]),
        (pointer(64, 0), ["nested-crash"]),
    ],
)
def test_nested_pointers(inner, expected):
    text = nest(pointer(64, 32), inner)
    assert rules(text, select=["verifier"], mlir_version=24) == expected
    crash = next(each for each in check(text) if each.rule == "nested-crash")
    assert ("MLIR 24 accepts it" in crash.help) == (not expected)


@pytest.mark.parametrize(("member", "release"), [("vector<8xi1>", 23), ("i24", 24)])
def test_a_size_gap_names_the_release_that_closes_it(member, release):
    entries = ", ".join(f"i{bits} = dense<{bits}> : vector<2xi64>" for bits in (8, 32))
    body = f"llvm.mlir.global external @g() : !llvm.struct<({member}, i8)>"
    text = module(spec(entries), body=body)
    assert f"MLIR {release} lays it out as LLVM does" in first(text).help
    assert rules(text, mlir_version=release) == []


@pytest.mark.parametrize(
    ("release", "type_", "size", "is_scalable"),
    [
        (18, "vector<[4]xf32>", 16, False),
        (19, "vector<[4]xf32>", 16, True),
        (22, "vector<3xi4>", 4, False),
        (23, "vector<3xi4>", 2, False),
        (23, "!llvm.byte<17>", 3, False),
        (23, "!llvm.struct<packed (f80, i8)>", 11, False),
        (24, "!llvm.struct<packed (f80, i8)>", 17, False),
    ],
)
def test_sizes(release, type_, size, is_scalable):
    (answer,) = dllint.query(module(), [type_], settings=settings(mlir_version=release)).types
    assert (answer.size, answer.scalable) == (size, is_scalable)


@pytest.mark.parametrize(
    ("text", "type_", "size", "alignment"),
    [
        ("e-ve", "vector<3xf32>", 12, 4),
        ("e-ve", "vector<4xf32>", 16, 4),
        ("e-ve-v96:128", "vector<3xf32>", 16, 16),
    ],
)
def test_element_aligned_vectors(text, type_, size, alignment):
    (answer,) = dllint.query(string(text), [type_], settings=settings(mlir_version=23)).types
    assert (answer.llvm.size, answer.llvm.abi_alignment) == (size, alignment)


@pytest.mark.parametrize("release", [22, 24])
@pytest.mark.parametrize("triple", ["amdgpu9.42-amd-amdhsa", "s390x-ibm-zos", "riscv64", "nvptx64"])
def test_newer_strings_are_their_targets_own(triple, release):
    for row in find_target(triple).variants:
        assert rules(string(row.text, triple), mlir_version=release) == []
    assert any(row.releases[0] > 22 for row in find_target(triple).variants)
