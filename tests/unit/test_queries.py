"""`query`, `show` and `convert`, through the Python API."""

import pytest

import dllint
from tests.helpers import LINUX, ROOT, X86, dense, module, nest, settings, spec, using

SAMPLE = (ROOT / "samples/good/host-and-device.mlir").read_text()


def ask(text, question, **options):
    answers = dllint.query(text, [question], **options)
    return (*answers.types, *answers.properties)[0]


@pytest.mark.parametrize(
    ("type_", "ours", "llvms"),
    [
        ("i48", (6, 8), (8, 4)),
        ("i64", (8, 4), (8, 4)),
        ("vector<8xi1>", (8, 8), (1, 1)),
        ("!llvm.struct<(f80, i8)>", (16, 16), (32, 16)),
        ("struct<packed (i8, i24)>", (4, 1), (5, 1)),
        ("complex<f32>", (8, 4), None),
        ("!ptr.ptr<#ptr.generic_space>", (8, 1), None),
    ],
)
def test_defaults(type_, ours, llvms):
    answer = ask("", type_)
    assert (answer.size, answer.abi_alignment) == ours
    assert (answer.llvm and (answer.llvm.size, answer.llvm.abi_alignment)) == llvms
    assert answer.llvm_differs == (llvms not in (None, ours))
    assert answer.decided_by == ()


def test_the_deciding_entry_is_named():
    answer = ask(SAMPLE, "i24")
    assert answer.decided_by == (dllint.Origin("i32 = dense<32> : vector<2xi64>", 9),)


@pytest.mark.parametrize("name", ["!packet", '!llvm.struct<"packet">'])
def test_the_files_own_types(name):
    assert [field.offset for field in ask(SAMPLE, name).fields] == [0, 8, 16]


@pytest.mark.parametrize(
    ("at", "bits"),
    [
        (None, 64),
        (14, 64),
        ("@latest", 64),
        (15, 32),
        ("17", 32),
        ("@kernels", 32),
        ("@host::@kernels", 32),
    ],
)
def test_choosing_a_scope(at, bits):
    assert ask(SAMPLE, "index", at=at).bits == bits


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("endianness", "little"),
        ("dlti.alloca_memory_space", 5),
        ("global_memory_space", None),
        ("stack_alignment", 0),
        ("CPU/L1_cache_size_in_bytes", 32768),
    ],
)
def test_properties(question, value):
    answer = ask(SAMPLE, question, at="@kernels")
    assert (answer.value, answer.error) == (value, None)


@pytest.mark.parametrize(
    ("question", "error"),
    [
        ("tensor<4xf32>", "has no layout"),
        ("!acme.thing", "its own dialect"),
        (f"array<{2**62} x i64>", "overflows"),
        ("!nowhere", "not defined"),
        ("vector<4x>", "expected a type"),
        ("endianess", "did you mean endianness?"),
        ("GPU/x", "no device GPU"),
        ("CPU/L2_cache_size_in_bytes", "no key"),
    ],
)
def test_questions_without_an_answer(question, error):
    assert error in ask(SAMPLE, question).error


@pytest.mark.parametrize(
    ("text", "at", "error"),
    [
        (nest("index = 8", "index = 16"), "@m1", "does not combine"),
        (nest("index = 8, index = 16", ""), "@m1", "twice"),
        (nest("index = "), None, "malformed"),
        (nest("i8 = 8"), None, "invalid"),
        (nest("index = 8") + nest("index = 16"), None, "choose one with --at"),
        (SAMPLE, "@kernel", "did you mean @kernels?"),
        (SAMPLE, 999, "no line 999"),
    ],
)
def test_no_guessing(text, at, error):
    with pytest.raises(dllint.DllintError, match=error):
        dllint.query(text, ["i8"], at=at)


def test_an_ambiguous_property_has_no_value():
    text = nest('"dlti.alloca_memory_space" = 5', '"a.alloca_memory_space" = 3', "")
    answer = ask(text, "alloca_memory_space", at="@m2")
    assert answer.value is None
    assert "ambiguous" in answer.error
    assert "ambiguous" in dllint.show(text)[0].children[0].problems[0]


def test_a_zero_alignment_is_explained():
    assert "dividing" in ask(nest(f"i32 = {dense(4)}"), "struct<(i32)>").error


def test_answers_follow_the_release():
    assert [ask("", "tf32", settings=settings(mlir_version=each)).bits for each in (19, 22)] == [
        32,
        19,
    ]


def test_llvm_ir_is_answered_as_imported():
    answer = dllint.query(f'target datalayout = "{X86}"', ["i64"], "a.ll").types[0]
    assert (answer.abi_alignment, answer.decided_by) == (8, (dllint.Origin("i64:64", 1),))


def test_a_triple_or_a_string_needs_no_file():
    types = ["ptr", "{i8, double}", "[2 x i64]", "ptr addrspace(270)", "i8*"]
    answers = dllint.query(questions=types, triple="i686-linux-gnu")
    assert [(each.llvm.size, each.llvm.abi_alignment) for each in answers.types] == [
        (4, 4), (12, 4), (16, 4), (4, 4), (4, 4)
    ]  # fmt: skip
    assert (answers.scope, answers.line) == ("i686-linux-gnu", 0)
    answers = dllint.query(questions=["i64", "endianness"], string="E-i64:128")
    assert answers.types[0].decided_by == (dllint.Origin("i64:128", 0),)
    assert answers.properties[0].value == "big"


def test_a_guessed_triple_says_so():
    assert (
        "the nearest known to" in dllint.query(questions="ptr", triple="riscv32-acme-newos").scope
    )


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ({"triple": "risv64-linux"}, "did you mean riscv64"),
        ({"string": "e-i64"}, "refuses"),
        ({"string": "e", "text": ""}, "one of"),
        ({"string": "e", "at": 3}, "only a file has scopes"),
    ],
)
def test_a_bad_triple_or_string(source, error):
    with pytest.raises(dllint.DllintError, match=error):
        dllint.query(questions="i8", **source)


LLVM_IR = f"""target datalayout = "{X86}"
%struct.in = type {{ i8, i64 }}
%"class.a::b" = type {{ i8, %struct.in }}
@table = global [2 x %struct.in] zeroinitializer
"""


@pytest.mark.parametrize(
    ("question", "size"),
    [
        ("%struct.in", 16),
        ("struct.in", 16),
        ('%"class.a::b"', 24),
        ("@table", 32),
        ("{ i8, [3 x %struct.in] }", 56),
        ("x86_fp80", 16),
    ],
)
def test_the_names_of_llvm_ir(question, size):
    assert ask(LLVM_IR, question, path="a.ll").llvm.size == size


def test_names_in_mlir_and_slips():
    assert [ask(SAMPLE, name).size for name in ("@latest", "packet", "%packet")] == [24] * 3
    assert "did you mean struct.in?" in ask(LLVM_IR, "%struct.inn", path="a.ll").error
    assert "no global @tables" in ask(LLVM_IR, "@tables", path="a.ll").error


def test_llvm_follows_a_lone_triple():
    answer = ask(module('llvm.target_triple = "riscv32-unknown-elf"'), "ptr")
    assert (answer.size, answer.llvm.size, answer.llvm_differs) == (8, 4, True)


TARGET = '<"llvm-cpu", "elf", {data_layout = "e-p:32:32", target_triple = "riscv32-unknown-elf"}>'


@pytest.mark.parametrize(
    ("aliases", "target"), [("", TARGET), (f"#cpu = #hal.executable.target{TARGET}\n", "#cpu")]
)
def test_llvm_follows_the_target_of_an_enclosing_op(aliases, target):
    variant = f"hal.executable.variant public @v target({target}) {{\n{module(body=using('i8'))}}}"
    text = aliases + module(body=f"hal.executable @e {{\n{variant}\n}}")
    assert ask(text, "ptr").llvm.size == ask(text, "ptr", at="@g").llvm.size == 4
    assert ask(text, "ptr", at=text.count("\n")).llvm.size == 8
    (shown,) = dllint.show(text)[0].children
    assert (shown.symbol, shown.layout_string, shown.targets) == (
        "@v", "e-p:32:32", ("riscv32-unknown-elf",)
    )  # fmt: skip


def test_show():
    (host,) = dllint.show(SAMPLE)
    (device,) = host.children
    assert (device.op, device.symbol, device.targets) == (
        "gpu.module",
        "@kernels",
        ("amdgcn-amd-amdhsa",),
    )
    assert [entry.inherited_from for entry in device.entries] == ["module @host"] * 5 + [None] * 2
    assert list(device.devices) == ["CPU"]


def test_conversion_warns_of_what_is_lost():
    to_spec = dllint.convert("spec", string="e-v128:64-ni:1-pu1:64:64-i64:32-i64:64")
    assert len(to_spec.warnings) == 4
    assert "i64 = dense<64>" in to_spec.text
    to_string = dllint.convert(
        "string", text=nest(f"index = 32, bf16 = {dense(16)}, f32 = {dense(32, 64)}")
    )
    assert (to_string.text, len(to_string.warnings)) == ("f32:32:64", 2)


@pytest.mark.parametrize("release", range(16, 23))
def test_a_converted_spec_suits_its_release(release):
    chosen = settings(mlir_version=release, select=["all"])
    text = dllint.convert("spec", triple="x86_64-linux-gnu", settings=chosen).text
    assert (
        dllint.check_text(
            module(f"dlti.dl_spec = {text}", LINUX, body=using("i8, i128")), settings=chosen
        )
        == []
    )


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ({"triple": "risv64-linux"}, "did you mean riscv64"),
        ({"string": "e-i64"}, "refuses"),
        ({"text": "module {}"}, "no spec"),
        ({"text": module(spec(f"i8 = {dense(4)}"))}, "cannot take"),
        ({}, "one of"),
    ],
)
def test_conversion_failures(source, error):
    with pytest.raises(dllint.DllintError, match=error):
        dllint.convert("string", **source)


@pytest.mark.parametrize("asked", ["@f", '@"f"', "f", '@"inner"::@f', "@inner", '@"inner"'])
@pytest.mark.parametrize("quote", ["", '"'])
def test_a_symbol_is_found_with_or_without_quotes(asked, quote):
    function = f"func.func private @{quote}f{quote}()"
    inner = module(spec("index = 16"), body=function, op=f"module @{quote}inner{quote}")
    answers = dllint.query(module(body=f"// func.func @f\n{inner}"), ["index"], at=asked)
    assert (answers.scope, answers.types[0].bits) == ("module @inner", 16)
