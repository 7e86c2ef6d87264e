"""What each rule's page says of MLIR is true of its bad example, and not of the corrected one."""

import platform
import re
import signal
import subprocess

import pytest

import dllint
from dllint.check import registry
from dllint.settings import rule_names
from tests.differential.llvm import call, export, mlir_answers, outcome, output, query_ops, verdict
from tests.differential.test_sizes import folded
from tests.helpers import X86, module, rules, spec

# No cir-opt is packaged.
NOT_MLIR = ("outdated-alignment", "unread-text", "unread-op")  # their bad examples
NOT_RUNNABLE = ("invalid-record-layout", "missing-record-layout", "record-underaligned")
VERIFIER = [name for name in sorted(rule_names.expand(["verifier"])) if name not in NOT_RUNNABLE]
HAZARDS = [
    name for name in sorted(rule_names.expand(["hazard", "program"])) if name not in NOT_RUNNABLE
]
JOB = "!llvm.struct<(i32, i64)>"
FIRST_BYTE = """
llvm.func @first_byte() -> i8 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %word = llvm.mlir.constant(0x0A0B0C0D : i32) : i32
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %word, %slot : i32, !llvm.ptr
  %byte = llvm.load %slot : !llvm.ptr -> i8
  llvm.return %byte : i8
}"""


def on_examples(name, observe):
    return [observe(example) for example in registry.load(name).examples()]


def with_body(text, body):
    """Adds ops to the innermost module of an example."""
    opening = list(re.finditer(r"}\s*{", text))[-1].end()
    return f"{text[:opening]}\n{body}\n{text[opening:]}"


def llvm_ir(text):
    return output("mlir-translate-22", "--mlir-to-llvmir", text=text)


def returned(text):
    """The constant that the one function compiles to."""
    optimised = output("opt-22", "-O1", "-S", text=llvm_ir(text))
    return int(re.search(r"ret i\d+ (\d+)", optimised)[1])


def first_byte(text):
    return returned(output("mlir-opt-22", "--mem2reg", text=text))


@pytest.mark.parametrize("name", VERIFIER)
def test_verifier_examples(name):
    assert on_examples(name, verdict) == ["crash" if name == "nested-crash" else "reject", "accept"]


@pytest.mark.parametrize("name", sorted({*HAZARDS} - {*NOT_MLIR}))
def test_hazard_examples_verify(name):
    assert on_examples(name, verdict) == [
        "reject" if name == "reserved-key" else "accept",
        "accept",
    ]


@pytest.mark.parametrize(
    ("name", "failure"),
    [
        ("invalid-alignment", "crash"),
        ("invalid-width", "crash"),
        ("unusable-value", "crash"),
        ("unexportable-entry", "reject"),
    ],
)
def test_export_fails(name, failure):
    assert on_examples(name, lambda text: outcome(export(text))) == [failure, "accept"]


def test_an_outdated_string_moves_a_field():
    def offset_of_i128(source):
        (string,) = re.findall(r'".*"', source)
        function = """llvm.func @offset() -> i64 {
          %null = llvm.mlir.zero : !llvm.ptr
          %at = llvm.getelementptr %null[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i128)>
          %offset = llvm.ptrtoint %at : !llvm.ptr to i64
          llvm.return %offset : i64
        }"""
        return returned(module(f"llvm.data_layout = {string}", body=function))

    assert on_examples("outdated-alignment", offset_of_i128) == [8, 16]


@pytest.mark.parametrize(("name", "wrong"), [("missing-layout", 12), ("triple-mismatch", 8)])
def test_sizeof_is_wrong(name, wrong):
    assert on_examples(name, returned) == [wrong, 16]


def test_without_endianness_mem2reg_takes_the_wrong_byte():
    string = 'llvm.data_layout = "E-i64:64"'
    bad, good = (
        module(string, *more, body=FIRST_BYTE) for more in ([], [spec('"dlti.endianness" = "big"')])
    )
    assert (rules(bad), first_byte(bad), returned(bad)) == (["missing-layout"], 0x0D, 0x0A)
    assert (rules(good), first_byte(good)) == ([], 0x0A)


def test_spec_and_string_give_different_results():
    def with_and_without_mem2reg(text):
        return first_byte(with_body(text, FIRST_BYTE)), returned(with_body(text, FIRST_BYTE))

    assert on_examples("spec-string-mismatch", with_and_without_mem2reg) == [
        (0x0A, 0x0D),
        (0x0D, 0x0D),
    ]


def test_sroa_reads_the_wrong_field():
    second_byte = """
    llvm.func @second_byte() -> i8 {
      %one = llvm.mlir.constant(1 : i32) : i32
      %seven = llvm.mlir.constant(7 : i8) : i8
      %nine = llvm.mlir.constant(9 : i8) : i8
      %slot = llvm.alloca %one x !llvm.struct<(i8, i8, array<7 x i8>)> : (i32) -> !llvm.ptr
      %field = llvm.getelementptr %slot[0, 1]
        : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i8, array<7 x i8>)>
      %last = llvm.getelementptr %slot[8] : (!llvm.ptr) -> !llvm.ptr, i8
      llvm.store %seven, %field : i8, !llvm.ptr
      llvm.store %nine, %last : i8, !llvm.ptr
      %value = llvm.load %field : !llvm.ptr -> i8
      llvm.return %value : i8
    }"""

    def after_sroa(text):
        return returned(output("mlir-opt-22", "--sroa", text=with_body(text, second_byte)))

    assert on_examples("size-mismatch", after_sroa) == [9, 7]


def test_llvm_refuses_the_alloca():
    def compiles_with_a_later_target(text):
        untargeted = llvm_ir(text.replace("llvm.target_triple", "acme.triple"))
        return (
            call("llc-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", text=untargeted).returncode
            == 0
        )

    name = "alloca-address-space"
    assert on_examples(name, lambda text: export(text).returncode == 0) == [False, True]
    assert on_examples(name, compiles_with_a_later_target) == [False, True]


@pytest.mark.parametrize(
    ("space", "lowered_to", "expected"),
    [
        ("", "!llvm.ptr", ["alloca-address-space"]),
        (", #gpu.address_space<private>", "!llvm.ptr<5>", []),
    ],
)
def test_where_a_memref_alloca_lands_on_amdgcn(space, lowered_to, expected):
    kernel = f"""gpu.func @f(%i: index, %x: f32) kernel {{
      %slot = memref.alloca() : memref<4xf32{space}>
      memref.store %x, %slot[%i] : memref<4xf32{space}>
      gpu.return
    }}"""
    text = module(body=kernel, op="gpu.module @k [#rocdl.target]")
    lowered = output("mlir-opt-22", "--convert-gpu-to-rocdl=chipset=gfx90a", text=text)
    assert re.search(r"llvm.alloca .* -> (.*)", lowered)[1] == lowered_to
    assert rules(text) == rules(lowered) == expected


def test_malloc_is_asked_for_nothing():
    def first_argument(text):
        lowered = output(
            "mlir-opt-22",
            "--convert-to-llvm=dynamic=true",
            "--reconcile-unrealized-casts",
            text=text,
        )
        return re.search(r"li 3, (\d+)", output("llc-22", text=llvm_ir(lowered)))[1]

    assert on_examples("index-wider-than-pointer", first_argument) == ["0", "100"]


def test_the_outer_identifier_answers():
    def alloca_space(text):
        pipeline = (
            "--pass-pipeline=builtin.module(builtin.module(func.func(test-data-layout-query)))"
        )
        printed = output("mlir-opt-22", pipeline, text=with_body(text, query_ops(["i8"])))
        return re.search(r"[{ ]alloca_memory_space = (\d+)", printed)[1]

    assert on_examples("ambiguous-key", alloca_space) == ["5", "3"]


def test_the_spec_on_a_function_is_ignored():
    def index_width(text):
        return mlir_answers(
            text.replace("(index)", "()").replace("\n}", f"\n{query_ops(['index'])}\n}}")
        )[0][0]

    assert on_examples("ignored-spec", index_width) == [64, 32]


def test_the_misspelled_string_is_not_exported():
    assert on_examples("misspelled-name", lambda text: "datalayout" in llvm_ir(text)) == [
        False,
        True,
    ]


def test_llvm_link_warns_of_the_unexpected_layout(write):
    other = write("other.ll", 'target datalayout = "E-i64:64-v128:64"')

    def warns(text):
        return (
            "different data layouts"
            in call("llvm-link-22", "-S", other, "-", text=llvm_ir(text)).stderr
        )

    assert on_examples("unexpected-layout", warns) == [True, False]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it runs x86-64 code")
@pytest.mark.parametrize(
    ("name", "statuses"),
    [
        ("misaligned-access", [-signal.SIGSEGV, 0]),
        ("out-of-bounds-access", [99, 6]),
        ("sub-byte-vector-access", [0, 2]),
        ("truncated-pointer", [-signal.SIGSEGV, 1]),
    ],
)
def test_the_program_goes_wrong(name, statuses, tmp_path):
    def status(text):
        program = tmp_path / "program"
        output("clang-22", "-w", "-xir", "-", "-o", program, text=llvm_ir(text))
        return subprocess.run([program]).returncode

    assert on_examples(name, status) == statuses


@pytest.mark.skipif(platform.machine() != "x86_64", reason="it runs x86-64 code")
@pytest.mark.parametrize(
    ("allocation", "is_found"), [("malloc(i64 32)", True), ("aligned_alloc(i64 32, i64 32)", False)]
)
def test_malloc_keeps_only_its_promise(allocation, is_found, tmp_path):
    """Without AVX no store faults, so the program adds up the blocks' low bits."""
    steps = "".join(
        f"%p{n} = call ptr @{allocation}\nstore <8 x float> zeroinitializer, ptr %p{n}\n"
        f"%a{n} = ptrtoint ptr %p{n} to i32\n%s{n + 1} = or i32 %s{n}, %a{n}\n"
        for n in range(4)
    )
    text = f"""target datalayout = "{X86}"\ntarget triple = "x86_64-linux-gnu"
    declare ptr @{allocation.replace(" 32", "")}
    define i32 @main(i32 %n) {{\n%s0 = and i32 %n, 0\n{steps}%r = and i32 %s4, 31\nret i32 %r\n}}"""
    output("clang-22", "-w", "-xir", "-", "-o", tmp_path / "program", text=text)
    assert subprocess.run([tmp_path / "program"]).returncode == 16 * is_found
    assert rules(text, "a.ll") == ["misaligned-access"] * 4 * is_found
    assert "vmovaps\t%ymm0" in output("llc-22", "-mattr=+avx", text=text)


@pytest.mark.parametrize(("space", "is_found"), [("", True), ("<5>", False)])
def test_the_back_end_aborts_on_a_stacksave(space, is_found):
    body = f"""llvm.func @fill(!llvm.ptr<5>)
    llvm.func @f(%n: i32) {{
      %top = llvm.intr.stacksave : !llvm.ptr{space}
      %slot = llvm.alloca %n x i32 : (i32) -> !llvm.ptr<5>
      llvm.call @fill(%slot) : (!llvm.ptr<5>) -> ()
      llvm.intr.stackrestore %top : !llvm.ptr{space}
      llvm.return
    }}"""
    text = module('llvm.target_triple = "amdgcn-amd-amdhsa"', body=body)
    assert bool(call("llc-22", "-mcpu=gfx90a", text=llvm_ir(text)).returncode) == is_found
    for each, path in ((text, "a.mlir"), (llvm_ir(text), "a.ll")):
        assert rules(each, path) == ["alloca-address-space"] * 2 * is_found


def test_a_count_of_64_bits_wraps_to_nothing():
    text = """func.func @f() -> memref<4294967296x4294967296xi8> {
      %all = memref.alloc() : memref<4294967296x4294967296xi8>
      return %all : memref<4294967296x4294967296xi8>
    }"""
    lowered = llvm_ir(output("mlir-opt-22", "--convert-to-llvm", text=text))
    assert "@malloc(i64 0)" in output("opt-22", "-O1", "-S", text=lowered)
    assert rules(text) == ["index-too-narrow"]


def test_the_payload_is_lost():
    def keeps_it(text):
        return "ret i16 55" in output("opt-22", "-O2", "-S", text=llvm_ir(text))

    assert on_examples("data-in-padding", keeps_it) == [False, True]


@pytest.mark.parametrize(
    ("given", "taken", "packed", "read"),
    [
        ("i32", "i64", "alloca { i32 }", r"\.param \.u64"),
        (JOB, f"!llvm.ptr {{llvm.byval = {JOB}}}", "alloca { { i32, i64 } }", r"_0\[16\]"),
    ],
)
def test_the_kernel_reads_more_than_the_host_packs(given, taken, packed, read):
    """The host's i64 is aligned to 4 bytes, so its struct has 12."""
    kernel = f"llvm.func @run(%a: {taken}) attributes {{gpu.kernel, nvvm.kernel}} {{ llvm.return }}"
    host = f"""llvm.func @f(%n: i64, %a: {given}) {{
      gpu.launch_func @k::@run blocks in (%n, %n, %n) threads in (%n, %n, %n) : i64
        args(%a : {given})
      llvm.return
    }}"""
    device = module('llvm.data_layout = "e-i64:64"', body=kernel, op="gpu.module @k [#nvvm.target]")
    text = module("gpu.container_module", 'llvm.data_layout = "e"', body=device + host)
    assert rules(text, select=["program"]) == ["launch-layout-mismatch"]
    compiled = output("mlir-opt-22", "--gpu-module-to-binary=format=isa", text=text)
    assert re.search(read, compiled)
    assert packed in re.sub(r"alloca (%\d+)", _inline_types(llvm_ir(compiled)), llvm_ir(compiled))


def _inline_types(text):
    types = dict(re.findall(r"(?m)^(%\d+) = type (.*)", text))
    return lambda match: f"alloca {types[match[1]]}"


def test_the_declared_malloc_is_asked_for_nothing():
    def first_argument(text):
        return re.search(r"li 3, (\d+)", output("llc-22", text=llvm_ir(text)))[1]

    assert on_examples("size-argument-width", first_argument) == ["0", "100"]


def test_the_position_wraps():
    def position(text):
        lowered = output(
            "mlir-opt-22",
            "--convert-to-llvm=dynamic=true",
            "--reconcile-unrealized-casts",
            text=text,
        )
        # Without the flags, under which LLVM folds the wrapped position to poison.
        code = re.sub(r"\b(nuw|nsw|inbounds) ", "", llvm_ir(lowered))
        return int(
            re.search(r"i8, ptr %\d+, i64 (\d+)", output("opt-22", "-O1", "-S", text=code))[1]
        )

    assert on_examples("index-too-narrow", position) == [1105002703, 5399969999]


def test_plain_convert_to_llvm_ignores_the_index_entry():
    corrected = registry.load("index-wider-than-pointer").examples()[1]
    assert "@malloc(i64)" in output("mlir-opt-22", "--convert-to-llvm", text=corrected)


def test_a_wide_index_takes_two_registers_of_a_32_bit_target():
    def registers_read(text):
        flags = ["-mtriple=riscv32", "-stop-after=finalize-isel"]
        machine = output("llc-22", *flags, text=llvm_ir(text))
        return re.search(r"\n    liveins: (.*)", machine)[1]

    assert on_examples("index-width-mismatch", registers_read) == ["$x10, $x11", "$x10"]


@pytest.mark.parametrize(
    ("flag", "expected"),
    [("--convert-to-llvm", ["index-width-mismatch"]), ("--convert-to-llvm=dynamic=true", [])],
)
def test_the_help_for_a_wide_index_ends_the_finding(flag, expected):
    body = """func.func @last(%n: index) -> index {
      %one = arith.constant 1 : index
      %last = arith.subi %n, %one : index
      return %last : index
    }"""
    assert (
        rules(output("mlir-opt-22", flag, text=module(spec("index = 32"), body=body))) == expected
    )


def test_a_vector_of_indices_shows_the_width():
    vector = """func.func @steps() -> vector<2xindex> {
      %steps = arith.constant dense<[1, 2]> : vector<2xindex>
      return %steps : vector<2xindex> }"""
    text = module(spec("index = 32"), body=vector)
    flags = "--convert-to-llvm", "--convert-to-llvm=dynamic=true"
    found = [rules(output("mlir-opt-22", flag, text=text)) for flag in flags]
    assert found == [["index-width-mismatch"], []]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("storage", ["", "static"])
@pytest.mark.parametrize("through", ["int", "unsigned", "long"])
def test_clangs_pointer_through_an_integer(level, storage, through, tmp_path):
    source = (
        f"int main() {{ {storage} volatile int n = 1; return *(volatile int *)({through})&n; }}"
    )
    flags = ["-w", "-fPIE", "-pie", level, "-xc", "-"]
    compiled = output("clang-22", *flags, "-S", "-emit-llvm", "-o", "-", text=source)
    output("clang-22", *flags, "-o", tmp_path / "program", text=source)
    crashes = subprocess.run([tmp_path / "program"]).returncode == -signal.SIGSEGV
    assert crashes == (through != "long")
    assert rules(compiled, "a.ll") == ["truncated-pointer"] * crashes


def test_the_unanswered_query_fails_the_transform():
    def transformed(text):
        return outcome(call("mlir-opt-22", "--transform-interpreter", text=text))

    assert on_examples("unanswered-query", transformed) == ["reject", "accept"]


def test_openmp_maps_too_few_bytes_without_a_spec():
    body = f"""llvm.func @f() {{
      %one = llvm.mlir.constant(1 : i64) : i64
      %job = llvm.alloca %one x {JOB} : (i64) -> !llvm.ptr
      %map = omp.map.info var_ptr(%job : !llvm.ptr, {JOB}) map_clauses(tofrom) capture(ByRef)
        -> !llvm.ptr {{name = "job"}}
      omp.target_enter_data map_entries(%map : !llvm.ptr)
      llvm.return
    }}""".replace("tofrom", "to")
    header = [f'llvm.data_layout = "{X86}"', 'omp.target_triples = ["amdgcn-amd-amdhsa"]']
    bad, good = (
        module(*header, *more, body=body)
        for more in ([], [f"dlti.dl_spec = {dllint.convert('spec', string=X86).text}"])
    )
    mapped = [re.search(r"offload_sizes.*\[i64 (\d+)", llvm_ir(text))[1] for text in (bad, good)]
    assert (mapped, rules(bad), rules(good)) == (["12", "16"], ["missing-layout"], [])


def test_the_casts_do_not_reconcile():
    def exported(text):
        return outcome(export(output("mlir-opt-22", "--reconcile-unrealized-casts", text=text)))

    assert on_examples("mixed-index-width", exported) == ["reject", "accept"]


def test_the_two_sides_place_the_last_field_apart():
    def offsets(text):
        members = re.search(r"struct<\((.*)\)>", text)[1].replace("array<", "[").replace(">", "]")
        question = (f"{{{members}}}", f"i32 0, i32 {members.count(',')}")
        return [folded(layout, [question])[0] for layout in re.findall(r'layout = "(.*?)"', text)]

    assert on_examples("launch-layout-mismatch", offsets) == [[16, 8], [16, 16]]
