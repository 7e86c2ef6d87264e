"""A kernel and its caller: one finding at each stage of lowering, and a help that works."""

import platform
import re
import subprocess

import pytest

import dllint
from tests.differential.llvm import output
from tests.helpers import settings, tool

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="it runs x86-64 code")

INTERFACE = "attributes {llvm.emit_c_interface}"
KERNEL = f"""
func.func @columns(%all: memref<?x?xf32>) -> index {INTERFACE} {{
  %second = arith.constant 1 : index
  %columns = memref.dim %all, %second : memref<?x?xf32>
  return %columns : index
}}
func.func @make(%columns: index) -> memref<2x?xf32> {INTERFACE} {{
  %all = memref.alloc(%columns) : memref<2x?xf32>
  return %all : memref<2x?xf32>
}}
"""
CALLING_BACK = f"""
func.func private @measure(memref<?x?xf32>) -> index {INTERFACE}
func.func @run(%rows: index, %columns: index) -> index {{
  %all = memref.alloc(%rows, %columns) : memref<?x?xf32>
  %size = call @measure(%all) : (memref<?x?xf32>) -> index
  return %size : index
}}
"""
RIGHT = "float *allocated, *aligned; int64_t offset, sizes[2], strides[2];"
WRONG = [
    "float *allocated, *aligned; int offset, sizes[2], strides[2];",
    "float *allocated, *aligned; int64_t offset, sizes[3], strides[3];",
    "float *allocated, *aligned; int64_t offset, sizes[1], strides[1];",
    "float *aligned; int64_t offset, sizes[2], strides[2];",
]
# For each way to use the descriptor: the kernel, the declaration, and code that exits with 3.
FILL = "v->sizes[0] = 2; v->sizes[1] = 3;"
COLUMNS = "int64_t _mlir_ciface_columns(view *);"
USES = {
    "stack": (
        KERNEL,
        COLUMNS,
        f"int main() {{ view s = {{0}}, *v = &s; {FILL} return _mlir_ciface_columns(v); }}",
    ),
    "heap": (
        KERNEL,
        COLUMNS,
        f"view *made() {{ view *v = (view *)malloc(sizeof *v); {FILL} return v; }}\n"
        "int ask(void *v) { return v ? _mlir_ciface_columns((view *)v) : 0; }\n"
        "int main() { return ask(made()); }",
    ),
    "result": (
        KERNEL,
        "void _mlir_ciface_make(view *, int64_t);",
        "int main() { view v; _mlir_ciface_make(&v, 3); return v.strides[0]; }",
    ),
    "callback": (
        CALLING_BACK,
        "int64_t _mlir_ciface_measure(view *);",
        "int64_t _mlir_ciface_measure(view *v) { return v->strides[0]; }\n"
        'int64_t run(int64_t, int64_t) __asm__("run"); int main() { return run(2, 3); }',
    ),
}


def stages(kernel, write):
    """The kernel as it is, lowered, and exported."""
    flags = ["--convert-to-llvm", "--reconcile-unrealized-casts"]
    lowered = output("mlir-opt-22", *flags, text=kernel)
    exported = output("mlir-translate-22", "--mlir-to-llvmir", text=lowered)
    return (
        write("kernel.mlir", kernel),
        write("lowered.mlir", lowered),
        write("kernel.ll", exported),
    )


def linked(*paths):
    report = dllint.check_paths(paths, settings=settings(), link=True)
    assert not report.failures
    return report.diagnostics


@pytest.fixture(autouse=True)
def _clang(monkeypatch):
    monkeypatch.setenv("DLLINT_CLANG", tool("clang-22"))


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize(
    ("members", "suffix"), [*zip(WRONG, ["c", "cpp", "c", "cpp"], strict=True)]
)
def test_a_wrong_descriptor_and_its_help(use, members, suffix, write, tmp_path):
    kernel, declaration, code = USES[use]
    linkage = 'extern "C" ' * (suffix == "cpp")

    def source(declarations):
        return write(
            f"main.{suffix}", f"#include <stdint.h>\n#include <stdlib.h>\n{declarations}\n{code}\n"
        )

    forms = stages(kernel, write)
    caller = source(f"typedef struct {{ {members} }} view; {linkage}{declaration}")
    findings = [linked(form, caller) for form in forms]
    places = [[(it.rule, it.path, it.start.line) for it in found] for found in findings]
    assert places == [[("link-struct-mismatch", str(caller), places[0][0][2])]] * 3
    for form, (finding,) in zip(forms[::2], findings[::2], strict=True):
        mended = source(finding.help.partition(": ")[2])
        assert linked(form, mended) == ()
        output("clang-22", "-w", mended, forms[2], "-o", tmp_path / "program")
        assert subprocess.run([tmp_path / "program"]).returncode == 3


@pytest.mark.parametrize("level", ["-O0", "-O2", "-O2 -g"])
@pytest.mark.parametrize("use", ["stack", "result"])
def test_a_caller_that_was_compiled_by_hand(use, level, write):
    kernel, declaration, code = USES[use]
    for members in (RIGHT, *WRONG):
        text = f"#include <stdint.h>\ntypedef struct {{ {members} }} view; {declaration}\n{code}"
        compiled = output(
            "clang-22", "-w", *level.split(), "-S", "-emit-llvm", "-xc", "-", "-o", "-", text=text
        )
        found = linked(write("kernel.mlir", kernel), write("main.ll", compiled))
        assert [it.rule for it in found] == ["link-struct-mismatch"] * (members != RIGHT), members


@pytest.mark.parametrize(
    "declaration",
    [
        "struct view { float *a, *b; long o, rows, columns, row_stride, column_stride; } v;",
        "struct view { float *a, *b; long o, s[2], t[2]; int tag; } v;",
        "struct view { struct { float *a, *b; long o, s[2], t[2]; } in; long rows, columns; } v;",
        "struct view { uintptr_t a, b; long o, shape[4]; } v;",
        "struct view { float *a, *b; long o, sizes_and_strides[4]; } v;",
        "int64_t v[7];",
        "_Alignas(8) char v[64];",
    ],
)
def test_other_right_spellings(declaration, write):
    text = f"""#include <stdint.h>
    long _mlir_ciface_columns(void *);
    int main() {{ {declaration} return _mlir_ciface_columns(&v); }}"""
    assert linked(write("kernel.mlir", KERNEL), write("main.c", text)) == ()


HEADER = "typedef struct { float *a, *b; long offset; %s } header;"


@pytest.mark.parametrize(
    ("code", "is_right"),
    [
        (HEADER % "long dims[];" + "\nheader *v = malloc(56); v->dims[1] = 3;", True),
        (HEADER % "long dims[1];" + "\nheader *v = malloc(56); v->dims[1] = 3;", True),
        (HEADER % "long dims[];" + "\nheader *v = malloc(40); v->dims[1] = 3;", False),
        (HEADER % "" + "\nheader *v = malloc(sizeof *v); v->offset = 0;", False),
        (
            HEADER % "" + "\nstruct { header first; long sizes[2], strides[2]; } whole;"
            "header *v = &whole.first; v->offset = 0; whole.sizes[1] = 3;",
            True,
        ),
        (
            HEADER
            % "long sizes[2], strides[2];"
            + "\nunion { header two; struct { float *a, *b; long o, s[3], t[3]; } three; } u;"
            "u.three.s[1] = 3; header *v = &u.two;",
            True,
        ),
    ],
)
def test_a_header_that_serves_any_rank(code, is_right, write):
    types, body = code.split("\n")
    text = f"""#include <stdlib.h>
    {types} long _mlir_ciface_columns(header *);
    int main() {{ {body} return _mlir_ciface_columns(v); }}"""
    assert (linked(write("kernel.mlir", KERNEL), write("main.c", text)) == ()) == is_right


@pytest.mark.parametrize("members", [RIGHT, WRONG[0]])
def test_a_declared_target_of_32_bits(members, write):
    _, declaration, code = USES["stack"]
    text = f"#include <stdint.h>\ntypedef struct {{ {members} }} view; {declaration}\n{code}"
    paths = [write("kernel.mlir", KERNEL), write("main.c", text)]
    chosen = settings(target="riscv32-unknown-elf", select=["link"])
    found = dllint.check_paths(paths, settings=chosen, link=True).diagnostics
    assert [it.rule for it in found] == ["link-struct-mismatch"] * (members != RIGHT)


def test_a_result_that_is_passed_last(write):
    text = f"""#include <stdint.h>
    typedef struct {{ {RIGHT} }} view; void _mlir_ciface_make(int64_t, view *);
    int main() {{ view v; _mlir_ciface_make(3, &v); }}"""
    for form in stages(KERNEL, write):
        (found,) = linked(form, write("main.c", text))
        assert "which is a number" in found.message


@pytest.mark.parametrize(
    ("kernel", "wrong", "call"),
    [
        (
            "(%n: i32) -> i1 INTERFACE { %odd = arith.trunci %n : i32 to i1 return %odd : i1 }",
            "int F(int); int main() { return F(6); }",
            "return 3 + F(6);",
        ),
        (
            "(%z: complex<f32>) -> f32 INTERFACE { %y = complex.im %z : complex<f32> "
            "return %y : f32 }",
            "float F(float _Complex); int main() { return F(1); }",
            "return F(1, 3);",
        ),
        (
            "(%x: f64) -> complex<f64> INTERFACE { %z = complex.create %x, %x : complex<f64> "
            "return %z : complex<f64> }",
            "double _Complex F(double); int main() { return F(1); }",
            "f_results z; F(&z, 3); return __imag__ z.r0;",
        ),
    ],
)
def test_the_help_for_scalars_that_c_passes_otherwise(kernel, wrong, call, write, tmp_path):
    kernel = "func.func @f" + kernel.replace("INTERFACE", INTERFACE)
    named = "#define F _mlir_ciface_f\n"
    (found,) = linked(write("kernel.mlir", kernel), write("main.c", named + wrong))
    advice, _, declaration = found.help.partition(": ")
    if attribute := re.search(r"each i1 result (\S+);", advice):
        kernel = kernel.replace("-> i1", f"-> (i1 {attribute[1]})")
    includes = "".join(f"#include {header}\n" for header in re.findall(r"<\S+>", advice))
    mended = write("main.c", f"{named}{includes}{declaration} int main() {{ {call} }}")
    forms = stages(kernel, write)
    assert [linked(form, mended) for form in forms] == [()] * 3
    output("clang-22", "-w", "-O2", mended, forms[2], "-o", tmp_path / "program")
    assert subprocess.run([tmp_path / "program"]).returncode == 3


def test_a_global_memref_that_c_defines(write):
    table = write("table.c", "short table[4] = {1};")
    (found,) = linked(write("kernel.mlir", "memref.global @table : memref<4xi32>"), table)
    assert found.help.startswith("declare it as memref<4xi16>")
    assert linked(write("kernel.mlir", "memref.global @table : memref<4xi16>"), table) == ()


@pytest.mark.parametrize(
    ("members", "said"),
    [
        (RIGHT.replace("float", "double"), "points to double (8 bytes)"),
        (RIGHT.replace("sizes[2], strides[2]", "strides[2], sizes[2]"), "strides at 24"),
        (RIGHT.replace(", sizes[2], strides[2]", "; struct { long size, stride; } d[2]"), "at 32"),
    ],
)
def test_what_only_the_declaration_shows(members, said, write):
    code = "int main() { view v = {0}; return _mlir_ciface_columns(&v); }"
    text = f"#include <stdint.h>\ntypedef struct {{ {members} }} view; {COLUMNS}\n{code}"
    (found,) = linked(write("kernel.mlir", KERNEL), write("main.c", text))
    assert said in found.message


@pytest.mark.parametrize(
    ("flags", "holder"),
    [
        ("-Copt-level=0", ""),
        ("-Copt-level=2", ""),
        ("-Copt-level=0 -g", ""),
        ("-Copt-level=2", "*Box::new"),
    ],
)
@pytest.mark.parametrize(("index", "rank"), [("i64", 2), ("i32", 2), ("i64", 1), ("i64", 3)])
def test_a_caller_in_rust(index, rank, holder, flags, write, tmp_path):
    listed = str([*range(2, 2 + rank)])
    text = f"""#[repr(C)]
    pub struct View(*const f32, *const f32, {index}, [{index}; {rank}], [{index}; {rank}]);
    extern "C" {{ fn _mlir_ciface_columns(view: *const View) -> i64; }}
    #[no_mangle] pub unsafe fn ask(data: *const f32) -> i64 {{
      _mlir_ciface_columns(&{holder}(View(data, data, 0, {listed}, {listed}))) }}"""
    options = [*flags.split(), "--crate-type=lib", "--emit=llvm-ir"]
    output("rustc", *options, "-o", tmp_path / "main.ll", "-", text=text)
    found = linked(write("kernel.mlir", KERNEL), tmp_path / "main.ll")
    assert [it.rule for it in found] == ["link-struct-mismatch"] * ((index, rank) != ("i64", 2))


@pytest.mark.parametrize(
    ("kernel", "name", "advice"),
    [
        (KERNEL.replace(INTERFACE, ""), "main.c", "add attributes {llvm.emit_c_interface}"),
        (KERNEL, "main.cpp", 'declare _mlir_ciface_columns extern "C"'),
    ],
)
def test_the_linker_misses_the_interface(kernel, name, advice, write, tmp_path):
    _, declaration, code = USES["stack"]
    caller = write(
        name, f"#include <stdint.h>\ntypedef struct {{ {RIGHT} }} view; {declaration}\n{code}"
    )
    forms = stages(kernel, write)
    for form in forms:
        (found,) = linked(form, caller)
        assert (found.rule, found.help.startswith(advice)) == ("missing-c-interface", True)
    command = [tool("clang-22"), "-w", caller, forms[2], "-o", tmp_path / "program"]
    assert re.search(
        "undefined.*_mlir_ciface_columns",
        subprocess.run(command, capture_output=True, text=True).stderr,
    )
