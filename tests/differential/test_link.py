"""The `link` rules against llvm-link, clang, rustc and the programs that they make."""

import os
import platform
import random
import re
import subprocess
from pathlib import Path

import pytest

import dllint
from dllint.check import registry
from tests.differential.llvm import call, output
from tests.helpers import LINUX, X86, case_count, module, settings

DEFINED = "llvm.mlir.global @g() : {0} {{\n%0 = llvm.mlir.zero : {0}\nllvm.return %0 : {0}\n}}"
GOOGLETEST = Path("/usr/src/googletest/googletest")
runs_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="it runs x86-64 code")


def linked(paths):
    report = dllint.check_paths(paths, settings=settings(extend_select=["unread-op"]), link=True)
    assert not report.failures
    return report.diagnostics


def exported(name, write):
    """The modules of a rule's bad example and of its correction, as .ll files."""
    return [
        [
            write(f"{side}{number}.ll", output("mlir-translate-22", "--mlir-to-llvmir", text=chunk))
            for number, chunk in enumerate(example.split("// -----"))
        ]
        for side, example in zip(("bad", "good"), registry.load(name).examples(), strict=True)
    ]


@pytest.mark.parametrize(
    "defined", ["!llvm.array<2 x i32>", '!llvm.struct<"t", (i32, i32)>', "!llvm.ptr"]
)
def test_the_help_gives_a_global_a_type_that_mlir_takes(defined, write):
    user = "llvm.mlir.global external @g() : {}\n"
    paths = [
        write("a.mlir", module(LINUX, body=user.format('!llvm.struct<"s", (i64, i64)>'))),
        write("b.mlir", module(LINUX, body=DEFINED.format(defined))),
    ]
    (found,) = linked(paths)
    wanted = re.fullmatch("declare it as (.*), or change the definition", found.help)[1]
    output("mlir-opt-22", write("a.mlir", module(LINUX, body=user.format(wanted))))
    assert linked(paths) == ()


def status(paths, tmp_path, *flags):
    output("clang-22", "-w", *flags, *paths, "-o", tmp_path / "program")
    return subprocess.run([tmp_path / "program"]).returncode


def warns(*paths):
    return "different data layouts" in call("llvm-link-22", "-S", *paths).stderr


def test_llvm_link_warns_of_the_example(write):
    assert [warns(*each) for each in exported("link-layout-mismatch", write)] == [True, False]


@runs_x86
@pytest.mark.parametrize(
    ("name", "right"),
    [("link-signature-mismatch", 7), ("link-global-mismatch", 0), ("link-struct-mismatch", 5)],
)
def test_the_program_goes_wrong(name, right, write, tmp_path):
    bad, good = exported(name, write)
    assert status(bad, tmp_path) != right == status(good, tmp_path)
    assert [[each.rule for each in linked(paths)] for paths in (bad, good)] == [[name], []]


@runs_x86
@pytest.mark.parametrize(
    ("integer", "length", "expected"), [("int", 1, ["link-struct-mismatch"]), ("long", 7, [])]
)
def test_a_descriptor_from_c(integer, length, expected, write, tmp_path):
    kernel = f"""module attributes {{llvm.data_layout = "{X86}"}} {{
      func.func @length(%m: memref<?xf32>) -> index attributes {{llvm.emit_c_interface}} {{
        %c0 = arith.constant 0 : index
        %n = memref.dim %m, %c0 : memref<?xf32>
        return %n : index
      }}
    }}"""
    source = f"""struct view {{ float *base, *data; {integer} offset, size, stride; }};
    long _mlir_ciface_length(struct view *);
    float all[7];
    struct view view = {{all, all, 0, 7, 1}};
    int main(void) {{ return _mlir_ciface_length(&view); }}"""
    caller = compiled(write("caller.c", source), "-O2")
    lowered = output(
        "mlir-opt-22", "--convert-to-llvm", "--reconcile-unrealized-casts", text=kernel
    )
    exported_kernel = write("k.ll", output("mlir-translate-22", "--mlir-to-llvmir", text=lowered))
    assert status([caller, exported_kernel], tmp_path) == length
    for stage in (write("k.mlir", kernel), write("lowered.mlir", lowered), exported_kernel):
        assert [each.rule for each in linked([caller, stage])] == expected


@pytest.mark.parametrize("memref", ["f32", "?xi8", "2x?x4xf64", "*xf32"])
@pytest.mark.parametrize("index", [32, 64])
def test_a_query_gives_the_descriptor_that_lowering_makes(memref, index):
    text = f"""module attributes {{dlti.dl_spec = #dlti.dl_spec<index = {index}>}} {{
      func.func private @f() -> memref<{memref}>
    }}"""
    struct = re.search(
        r"-> (!llvm.struct<.*>)", output("mlir-opt-22", "--convert-func-to-llvm", text=text)
    )[1]
    asked, lowered = dllint.query(text, [f"memref<{memref}>", struct]).types
    assert asked.descriptor.size == lowered.llvm.size
    assert [each.type for each in asked.descriptor.fields] == [each.type for each in lowered.fields]


# Each setting, in the ways that it can be spelled.
SETTINGS = [
    [["", "e"], ["E"]],
    [[""], ["m:e"], ["m:o"]],
    [["", "p:64:64", "p0:64:64:64:64"], ["p:32:32", "p:32:32:32"], ["p:64:64:64:32"]],
    [[""], ["p1:64:64"], ["p1:32:32", "p1:32:32:32:32"]],
    [["", "i8:8", "i8:8:8"], ["i8:8:32"]],
    [["", "i64:32:64"], ["i64:64", "i64:64:64"]],
    [[""], ["i128:128", "i128:128:128"], ["i1:8"]],
    [["", "f64:64"], ["f64:32:64"], ["f80:128"]],
    [["", "v128:128"], ["v128:64"], ["v256:256"]],
    [["", "a:0:64", "a:8:64"], ["a:0:32", "a:8:32"]],
    [[""], ["n32:64"], ["n64:32"]],
    [[""], ["ni:2:3", "ni:3:2", "p2:64:64-ni:2:3"], ["ni:2"]],
    [[""], ["S128"], ["S64"]],
    [[""], ["Fi8"], ["Fn8"]],
    [["", "A0"], ["A5"]],
    [["", "G0", "P0"], ["G1"], ["P1"]],
]


def test_layouts_differ_where_llvm_link_says_so(write):
    verdicts = set()
    for seed in range(case_count(60)):
        rng = random.Random(seed)
        first = [rng.choice(each) for each in SETTINGS]
        second, changed = [*first], rng.randrange(len(SETTINGS))
        second[changed] = rng.choice(SETTINGS[changed])
        paths = []
        for name, chosen in (("a", first), ("b", second)):
            components = [*filter(None, map(rng.choice, chosen))]
            rng.shuffle(components)
            text = f'target datalayout = "{"-".join(components)}"\n@{name} = global i8 0\n'
            paths.append(write(f"{name}.ll", text))
        found = "link-layout-mismatch" in [each.rule for each in linked(paths)]
        assert found == (warns(*paths) or warns(*paths[::-1])), [each.read_text() for each in paths]
        verdicts.add(found)
    assert verdicts == {True, False}


def compiled(source, *flags, into=None):
    path = (into or source.parent) / f"{source.stem}.ll"
    output("clang-22", "-w", "-S", "-emit-llvm", *flags, source, "-o", path)
    return path


C_TYPES = ["char", "short", "int", "long", "float", "double"]


@pytest.mark.parametrize(("level", "share"), [("-O0", 0.9), ("-O2", 1 / 3)])
def test_seeded_structs(level, share, write):
    """Each is passed twice: to a callee that has one field changed, and to one that has not."""
    number, caller, callee = case_count(120), [], []
    for seed in range(number):
        rng = random.Random(seed)
        types = rng.choices(C_TYPES, k=rng.randint(2, 6))
        changed, at = [*types], rng.randrange(len(types))
        changed[at] = rng.choice([each for each in C_TYPES if each != types[at]])
        for name, theirs in ((f"same{seed}", types), (f"changed{seed}", changed)):
            ours, taken = (
                " ".join(f"{each} f{index};" for index, each in enumerate(side))
                for side in (types, theirs)
            )
            total = " + ".join(f"p->f{index}" for index in range(len(types)))
            callee.append(f"struct {name} {{ {taken} }};")
            callee.append(f"double {name}(struct {name} *p) {{ return {total}; }}")
            caller.append(f"struct {name} {{ {ours} }}; double {name}(struct {name} *);")
            caller.append(f"double use_{name}() {{ struct {name} s = {{1}}; return {name}(&s); }}")
    sides = {"caller.c": caller, "callee.c": callee}
    found = linked([compiled(write(name, "\n".join(side)), level) for name, side in sides.items()])
    callees = {re.search(r"(same|changed)\d+", each.message)[0] for each in found}
    print(f"{level}: {len(callees)} of {number}")
    assert not [each for each in callees if each.startswith("same")]
    assert len(callees) >= share * number


@pytest.mark.parametrize("level", ["0", "2"])
def test_c_and_rust_pass_seeded_structs_alike(level, write, tmp_path):
    rust_types = dict(zip(C_TYPES, ["i8", "i16", "i32", "i64", "f32", "f64"], strict=True))
    caller, callee = [], []
    for seed in range(case_count(100)):
        rng = random.Random(seed)
        types, name = rng.choices(C_TYPES, k=rng.randint(1, 5)), f"s{seed}"
        members = " ".join(f"{each} f{index};" for index, each in enumerate(types))
        caller.append(f"""typedef struct {{ {members} }} {name}; {name} f_{name}({name}, {name} *);
        double use_{name}({name} v) {{ {name} o = v; return f_{name}(v, &o).f0; }}""")
        members = ", ".join(f"f{index}: {rust_types[each]}" for index, each in enumerate(types))
        callee.append(f"""#[repr(C)] pub struct {name} {{ {members} }}
        #[no_mangle] pub extern "C" fn f_{name}(mut v: {name}, p: &{name}) -> {name} {{
          v.f0 += p.f{len(types) - 1} as {rust_types[types[0]]}; v }}""")
    callee.append('#[no_mangle] pub extern "C" fn planted(n: i32) -> i32 { n }')
    caller.append("int planted(long); int use(void) { return planted(1); }")
    flags = [f"-Copt-level={level}", "-Awarnings", "--crate-type=lib", "--emit=llvm-ir"]
    output("rustc", *flags, "-o", tmp_path / "callee.ll", "-", text="\n".join(callee))
    paths = [compiled(write("caller.c", "\n".join(caller)), f"-O{level}"), tmp_path / "callee.ll"]
    found = [each.message for each in linked(paths) if each.rule != "link-layout-mismatch"]
    assert [re.search(r"@(\w+)", each)[1] for each in found] == ["planted"], found


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_googletest(level, tmp_path):
    if not GOOGLETEST.is_dir() and not os.environ.get("DLLINT_TEST_REQUIRE_TOOLS"):
        pytest.skip("googletest is not installed")
    sources = sorted({*GOOGLETEST.glob("src/*.cc")} - {GOOGLETEST / "src/gtest-all.cc"})
    quick = [each for each in sources if each.stem in ("gtest-typed-test", "gtest-port")]
    flags = [level, "-std=c++17", f"-I{GOOGLETEST}", f"-I{GOOGLETEST}/include"]
    paths = [
        compiled(each, *flags, into=tmp_path) for each in (sources if case_count(0) else quick)
    ]
    assert linked(paths) == ()
    port = tmp_path / "gtest-port.ll"
    port.write_text(
        re.sub(r"(?m)^(define .*?@\w+\()(?=\w)", r"\1double %extra, ", port.read_text())
    )
    assert "link-signature-mismatch" in {each.rule for each in linked(paths)}
