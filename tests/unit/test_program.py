"""The `program` rules and declared targets: what is certain, and what stays quiet."""

import json

import pytest

from tests.helpers import LINUX, X86, check, marked, module, rules, spec, using

MISALIGNED, OUTSIDE = ["misaligned-access"], ["out-of-bounds-access"]
GRID = "blocks in (%n, %n, %n) threads in (%n, %n, %n)"
SLOT = "%p = alloca [4 x i32], align 4"
WIDE, PAST = "load <4 x i32>, ptr %p, align 16", "load [5 x i32], ptr %p, align 4"


def llvm_ir(*lines, top="", layout=X86):
    body = "".join(f"  {line}\n" for line in lines)
    function = f"define void @f(i1 %c, i64 %n) {{\n{body}  ret void\n}}\n"
    return f'target datalayout = "{layout}"\n{top}\n{function}'


def diamond(then, otherwise):
    branch, join = "br i1 %c, label %then, label %else", "br label %end"
    return [branch, "then:", then, join, "else:", otherwise, join, "end:"]


def guarded(access):
    return ["br i1 %c, label %then, label %end", "then:", access, "br label %end", "end:"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([SLOT, WIDE], MISALIGNED),
        ([SLOT, PAST], OUTSIDE),
        ([SLOT, *guarded(WIDE)], MISALIGNED),
        ([SLOT, *guarded(PAST)], []),
        ([SLOT, *guarded("call void @g()"), PAST], OUTSIDE),  # after the join
        ([SLOT, "br i1 %c, label %a, label %b", "a:", "unreachable", "b:", PAST], []),
        (["entry:", SLOT, "br label %next", "next:", PAST], OUTSIDE),
        ([SLOT, "%a = ptrtoint ptr %p to i64", *guarded(WIDE)], []),
        (["%p = alloca i32, align 4", *guarded(WIDE)], []),  # as in a dead arm of a union
        ([SLOT.replace("%p", "%s"), "%p = getelementptr i8, ptr %s, i64 %n", WIDE], []),
        ([SLOT.replace("%p", "%s"), "%p = select i1 %c, ptr %s, ptr %s", WIDE], []),
        (
            [SLOT.replace("%p", "%s"), "%p = getelementptr i8, ptr %s, i8 255", "load i8, ptr %p"],
            OUTSIDE,
        ),
        ([SLOT, "%q = bitcast [4 x i32]* %p to i128*", "load i128, i128* %q"], MISALIGNED),
        (["%p = alloca i32, i64 %n, align 4", PAST], []),
        (["%p = alloca i32, i64 4", PAST], OUTSIDE),
        (["%p = alloca i16, align 4", "load float, ptr %p"], []),  # only into its padding
        (["%p = alloca i16, align 4", "store float 0.0, ptr %p"], OUTSIDE),
        (["%p = alloca i16, align 4", "load double, ptr %p, align 4"], OUTSIDE),
        (["%p = alloca <vscale x 4 x i32>", PAST], []),
        (["%p = call ptr @malloc(i64 16)", WIDE, PAST], OUTSIDE),
        (["%p = call noalias ptr @calloc(i64 5, i64 4)", PAST], []),
        ([SLOT, "call void @llvm.memset.p0.i64(ptr align 8 %p, i8 0, i64 %n, i1 0)"], MISALIGNED),
        ([SLOT, "call void @llvm.memset.p0.i64(ptr align 8 %p, i8 0, i64 0, i1 0)"], []),
        ([SLOT, "call void @g(i32 1,", "  ptr align 8 %p)"], MISALIGNED),
        ([SLOT, *diamond(PAST, "fence acquire")], []),
        ([SLOT, *diamond("fence acquire", PAST)], []),
        ([SLOT, *diamond("fence acquire", "fence acquire"), PAST], OUTSIDE),
        ([SLOT, "br i1 %c, label %1, label %2", PAST, "br label %3", "br label %3"], []),
        ([SLOT, "br label %1", PAST], OUTSIDE),
        ([SLOT, "%t = call i1 @is_aligned(ptr %p)", *guarded(WIDE)], []),
        ([SLOT, "%t = icmp eq ptr %p, null", *guarded(WIDE)], []),
        ([SLOT, "call void @llvm.lifetime.start.p0(ptr %p)", *guarded(WIDE)], MISALIGNED),
        ([SLOT, "store i32 0, ptr %p ; not ptrtoint ptr %p", *guarded(WIDE)], MISALIGNED),
        (["%p = alloca [9 x i8], align 1", "load { i64, i8 }, ptr %p, align 1"], []),
        (["%p = alloca [8 x i8], align 1", "load { i64, i8 }, ptr %p, align 1"], OUTSIDE),
        (["%p = alloca [9 x i8]", "store { i64, i8 } poison, ptr %p, align 1"], OUTSIDE),
        (["%p = alloca i8, i64 %n, align 4", WIDE], []),  # as aligned as the stack
        (["%p = alloca i8, i64 %n, align 4", WIDE.replace("16", "32")], MISALIGNED),
        ([SLOT, "call void @llvm.memcpy.inline.p0.p0.i64(ptr %p, ptr %p, i64 17, i1 0)"], OUTSIDE),
        ([SLOT, WIDE.replace(", align", " sideways, align")], []),  # never guessed at
        (['%"p" = alloca [4 x i32], align 4', WIDE], MISALIGNED),
        ([SLOT, f"; {WIDE}", f"/* {WIDE}", f"{WIDE} */"], []),
    ],
)
def test_slots(lines, expected):
    assert rules(llvm_ir(*lines), "a.ll") == expected


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("global i32 0, align 4", MISALIGNED + OUTSIDE),
        ("linkonce_odr constant i32 0, comdat, align 4", MISALIGNED + OUTSIDE),
        ("global i32 0", OUTSIDE),  # the back end may align it further
        ('global i32 0, section "set", align 4', MISALIGNED),
        ("external global i32, align 4", []),
        ("weak global i32 0, align 4", []),
        ("internal addrspace(3) global [0 x i8] undef, align 4", []),
    ],
)
def test_globals(definition, expected):
    assert rules(llvm_ir(WIDE.replace("%p", "@g"), top=f"@g = {definition}"), "a.ll") == expected


@pytest.mark.parametrize(
    ("header", "lines", "expected"),
    [
        ("void @g(ptr %p)", [WIDE], MISALIGNED),
        ("void @g(ptr %p)", [PAST], OUTSIDE),
        ("void @g(ptr)", [PAST.replace("%p", "%0")], OUTSIDE),
        ("void @g(ptr align 8 %p)", [], MISALIGNED),
        ("void @g(ptr %p)", guarded(WIDE), []),
        ("weak void @g(ptr %p)", [WIDE], []),
        ("void @g(ptr byval([9 x i32]) %p)", [PAST], []),
        ("void @g(ptr %p)", ["call void @h(ptr align 16 %p)"], []),  # two levels
    ],
)
def test_one_level_into_a_function(header, lines, expected):
    callee = "\n".join([f"define {header} {{", *lines, "ret void", "}"])
    text = llvm_ir(SLOT, "call void @g(ptr %p)", top=callee)
    found = check(text, "a.ll")
    assert [each.rule for each in found] == expected
    assert all(marked(text, each) == "call void @g(ptr %p)" for each in found)


@pytest.mark.parametrize(
    ("steps", "size", "expected"),
    [
        ((4, 65535), 4, []),
        ((4, 65536), 4, OUTSIDE),
        ((30000, 9000), 40000, []),
        ((0, 65535), 4, OUTSIDE),
    ],
)
def test_offsets_wrap_at_the_index_width(steps, size, expected):
    lines = [f"%p{n + 1} = getelementptr i8, ptr %p{n}, i32 {step}" for n, step in enumerate(steps)]
    text = llvm_ir(f"%p0 = alloca [{size} x i8]", *lines, "load i8, ptr %p2", layout="p:16:16")
    assert rules(text, "a.ll") == expected


@pytest.mark.parametrize(("size", "expected"), [(2, OUTSIDE), (6, []), (8, [])])
def test_a_layout_against_its_target_hides_only_what_the_target_would_end(size, expected):
    text = llvm_ir(f"%p = alloca [{size} x i8], align 1", "store ptr null, ptr %p, align 1")
    assert rules(text, "a.ll", target="i386-linux", ignore=["triple-mismatch"]) == expected


def test_a_vector_has_no_known_alignment_without_a_layout():
    lines = [slot("i128", "{alignment = 1}"), load("vector<4xi32>")]
    assert rules(function(*lines)) == []
    assert rules(module(STRING, body=function(*lines))) == MISALIGNED


def test_a_memref_on_amdgpu_is_told_a_space_that_lowers():
    text = module('llvm.target_triple = "amdgcn"', body="%m = memref.alloca() : memref<4xf32>")
    assert check(text)[0].help.endswith("memref<4xf32, 5>")
    assert rules(text.replace("xf32", "xf32, 5")) == []


def function(*lines):
    one = "%one = llvm.mlir.constant(1 : i32) : i32"
    return "\n".join(["llvm.func @f(%c: i1) {", one, *lines, "llvm.return", "}"])


def slot(type_, attributes=""):
    return f"%p = llvm.alloca %one x {type_} {attributes} : (i32) -> !llvm.ptr"


def load(type_, attributes=""):
    return f"%v = llvm.load %p {attributes} : !llvm.ptr -> {type_}"


BYTE_ALIGNED, STRING = "{alignment = 1}", f'llvm.data_layout = "{X86}"'


@pytest.mark.parametrize(
    ("lines", "without_layout", "with_layout"),
    [
        ([slot("i32", BYTE_ALIGNED), load("i32", "{alignment = 4}")], MISALIGNED, MISALIGNED),
        ([slot("i32", BYTE_ALIGNED), load("i32")], [], MISALIGNED),
        ([slot("i32"), load("i64", BYTE_ALIGNED)], OUTSIDE, OUTSIDE),
        ([slot("i32"), load("!llvm.ptr", BYTE_ALIGNED)], [], OUTSIDE),
        ([slot("i32"), "scf.if %c {", load("i64", BYTE_ALIGNED), "}"], [], []),
        (["scf.if %c {", slot("i8"), "}", "%p = a.b : !llvm.ptr", load("i64")], [], []),
        ([f"scf.if %c {{ {slot('i8')} }} %p = a.b : !llvm.ptr {load('i64')}"], [], []),
        (
            [
                slot("i32"),
                "llvm.cond_br %c, ^a, ^b",
                "^a:",
                load("i64", BYTE_ALIGNED),
                "llvm.br ^b",
                "^b:",
            ],
            [],
            [],
        ),
        (
            [slot("i32"), "llvm.br ^a", "^a:  // pred: ^bb0", load("i64", BYTE_ALIGNED)],
            OUTSIDE,
            OUTSIDE,
        ),
        ([slot("i32"), f'a.b "{load("i64")}"'], [], []),
    ],
)
def test_a_layout_is_needed_only_where_it_decides(lines, without_layout, with_layout):
    assert rules(function(*lines)) == without_layout
    assert rules(module(STRING, body=function(*lines))) == with_layout


def test_a_finding_names_the_object_and_the_entry():
    text = module(STRING, body=function(slot("i128", "{alignment = 8}"), load("i128")))
    (diagnostic,) = check(text)
    assert (
        diagnostic.message
        == "this load claims alignment 16 by default, but %p at offset 0 has only 8"
    )
    assert [marked(text, note)[:11] for note in diagnostic.notes] == [
        "llvm.alloca",
        "i128:128",
        "module",
    ]


@pytest.mark.parametrize(
    ("command", "flags", "expected"),
    [
        ("opt -S %s | FileCheck %s", {}, []),
        ("opt -S %s | FileCheck %s", {"report_expected": True}, MISALIGNED),
        ("%lli %s", {}, MISALIGNED),
        ("mlir-opt %s | mlir-cpu-runner", {}, MISALIGNED),
    ],
)
def test_tests_that_never_run_their_code(command, flags, expected):
    assert rules(f"; RUN: {command}\n{llvm_ir(SLOT, WIDE)}", "a.ll", **flags) == expected


def test_a_slot_that_only_holds_packed_vectors():
    lines = [slot("!llvm.array<8 x i1>"), "llvm.store %m, %p : vector<8xi1>, !llvm.ptr"]
    assert rules(function(*lines)) == ["sub-byte-vector-access"]
    assert rules(function(*lines, load("vector<8xi1>"))) == []


@pytest.mark.parametrize(
    ("declaration", "triple", "is_wrong"),
    [
        ("declare ptr @realloc(ptr, i64)", "wasm32", True),
        ("declare ptr @malloc(i32)", "x86_64-linux", True),
        ("declare ptr @malloc(i32)", "x86_64-linux-gnux32", False),
        ("declare ptr @malloc(i32)", "acme", False),
        ("define ptr @malloc(i64 %n) {\nret ptr null\n}", "wasm32", False),
    ],
)
def test_size_arguments(declaration, triple, is_wrong):
    text = f'target triple = "{triple}"\n{declaration}\n'
    assert rules(text, "a.ll") == ["size-argument-width"] * is_wrong


@pytest.mark.parametrize(("target", "is_wrong"), [("x86_64", True), ("riscv32", False)])
def test_a_position_is_sign_extended_to_a_wider_pointer(target, is_wrong):
    body = "func.func private @f(memref<3000000000xi8>, memref<?x3000000000xi8>)"
    assert (
        rules(module(spec("index = 32"), body=body), target=target)
        == ["index-too-narrow"] * is_wrong
    )


def test_casts_of_different_values_may_differ():
    def cast(width):
        return f"%w = builtin.unrealized_conversion_cast %i : index to i{width}"

    assert rules(function(cast(32)) + function(cast(64))) == []
    assert rules(function(cast(32), cast(64))) == ["mixed-index-width"]


@pytest.mark.parametrize(
    ("type_", "help"),
    [
        ("struct<(i128, i8)>", "agree: !llvm.struct<(i128, i8, array<15 x i8>)>"),
        ("array<2 x struct<(i8, i128)>>", "struct<(i8, array<15 x i8>, i128)>>"),
        ("struct<(ptr<3>, ptr<3>)>", "one size on both sides"),
        ("struct<(i64, ptr)>", None),
        ("ptr<3>", None),
    ],
)
def test_launches(type_, help):
    kernel = f"gpu.func @run(%a: !llvm.{type_}) kernel {{\ngpu.return\n}}"
    launch = "%t = gpu.launch_func async [%s] @k::@run " + GRID
    body = module(body=kernel, op="gpu.module @k [#rocdl.target]") + function(launch)
    found = check(module(LINUX, STRING, body=body))
    assert [help in each.help for each in found] == [True] * bool(help)


def launching(given, taken, host="", kernel="", layout="e-i64:64"):
    """The host has x86-64's layout, whose i128 is aligned otherwise."""
    kernel = f"llvm.func @run(%a: {taken}) attributes {{gpu.kernel}} {{\n{kernel}\nllvm.return\n}}"
    device = module(f'llvm.data_layout = "{layout}"', body=kernel, op="gpu.module @k")
    launch = f"gpu.launch_func @k::@run {GRID} : i64 args(%a : {given})"
    parameter = "" if "%a =" in host else f", %a: {given}"
    caller = f"llvm.func @f(%n: i64{parameter}) {{\n{host}\n{launch}\nllvm.return\n}}"
    return module("gpu.container_module", STRING, body=device + caller)


def second_field(struct):
    return (
        f"%p = llvm.getelementptr %a[0, 1] : (!llvm.ptr) -> !llvm.ptr, {struct}\n"
        "%v = llvm.load %p : !llvm.ptr -> i32"
    )


WIDE_JOB, JOB, OTHER_JOB = (
    f"!llvm.struct<({members})>" for members in ("i64, i128", "i64, i64, i32", "i32, i32, i64")
)
PTR = "!llvm.ptr"


def slot_of(struct):
    return f"%a = llvm.alloca %n x {struct} : (i64) -> {PTR}"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (launching("i32", "i64"), "i32 (4 bytes) on the host, but i64 (8 bytes)"),
        (launching("f64", "i64"), "f64 (8 bytes) on the host"),
        (launching("i64", "i64"), None),
        (launching("i64", PTR), None),
        (launching("index", "i32"), None),  # its width is yet to be chosen
        (launching(WIDE_JOB, f"{PTR} {{llvm.byval = {WIDE_JOB}}}"), "offsets 0, 16"),
        (launching(JOB, f"{PTR} {{llvm.byval = {JOB}}}"), None),
        (launching(JOB, OTHER_JOB), "has i64 at 0 on the host"),
        (launching(PTR, PTR, slot_of(WIDE_JOB), second_field(WIDE_JOB)), "offsets 0, 8"),
        (launching(PTR, PTR, second_field(WIDE_JOB), second_field(WIDE_JOB)), "offsets 0, 8"),
        (launching(PTR, PTR, slot_of(JOB), second_field(JOB)), None),
        (launching(PTR, PTR, slot_of(JOB), second_field(OTHER_JOB)), "it has i32 at 0"),
        (launching(PTR, PTR, slot_of(WIDE_JOB)), None),
    ],
)
def test_launch_arguments(text, says):
    found = check(text, select=["program"])
    assert [says in each.message for each in found] == [True] * bool(says)


@pytest.mark.parametrize(
    ("triple", "allocation", "claimed", "expected"),
    [
        ("x86_64-linux-gnu", "malloc(i64 64)", 32, MISALIGNED),
        ("x86_64-linux-gnu", "malloc(i64 64)", 16, []),
        ("x86_64-linux-gnu", "malloc(i64 %n)", 32, MISALIGNED),
        ("x86_64-linux-gnu", "_Znwm(i64 64)", 32, MISALIGNED),
        ("x86_64-linux-gnu", "_ZnwmSt11align_val_t(i64 64, i64 32)", 32, []),
        ("x86_64-linux-gnu", "aligned_alloc(i64 32, i64 64)", 64, MISALIGNED),
        ("x86_64-linux-gnu", "aligned_alloc(i64 4, i64 64)", 16, []),
        ("x86_64-linux-gnu", "aligned_alloc(i64 %n, i64 64)", 64, []),
        ("s390x-linux-gnu", "malloc(i64 64)", 16, MISALIGNED),
        ("i686-pc-windows-msvc", "malloc(i32 64)", 16, MISALIGNED),
        ("i686-linux-gnu", "malloc(i32 64)", 16, []),
        ("kestrel-acme-none", "malloc(i64 64)", 32, []),
    ],
)
def test_what_the_heap_promises(triple, allocation, claimed, expected):
    lines = f"%p = call ptr @{allocation}", f"store i8 0, ptr %p, align {claimed}"
    text = llvm_ir(*lines, top=f'target triple = "{triple}"', layout="")
    assert rules(text, "a.ll", select=["misaligned-access"]) == expected
    own = (
        f"define ptr @{allocation.replace('64)', '%a)').replace(' 64,', ',')} {{\nret ptr null\n}}"
    )
    assert rules(text + own, "a.ll", select=["misaligned-access"]) == []


@pytest.mark.parametrize(
    ("attributes", "space", "expected"),
    [("", "", MISALIGNED), ("{alignment = 32}", "", []), ("", ", 1", [])],
)
def test_what_memref_alloc_promises(attributes, space, expected):
    type_ = f"memref<8xf32{space}>"
    body = f"""func.func @f() {{
      %i = arith.constant 0 : index
      %m = memref.alloc() {attributes} : {type_}
      %v = vector.load %m[%i] {{alignment = 32}} : {type_}, vector<8xf32>
      return
    }}"""
    assert rules(module(LINUX, STRING, body=body)) == expected


def test_malloc_is_declared_in_generic_form():
    body = """"llvm.func"() <{function_type = !llvm.func<ptr (i64)>, sym_name = "malloc"}> ({
    }) : () -> ()
    llvm.func @f(%n: i64) {
      %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
      %v = llvm.load %p : !llvm.ptr -> vector<8xf32>
      llvm.return
    }"""
    assert rules(module(LINUX, STRING, body=body)) == MISALIGNED


PADDING = ["data-in-padding"]
VARIANT = ["%q = getelementptr i8, ptr %p, i64 2", "store i16 55, ptr %q"]
COPY = ["%v = load { i8, i64 }, ptr %p", "store { i8, i64 } %v, ptr null"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ([*VARIANT, *COPY], PADDING),
        (["store { i8, [9 x i8] } %x, ptr %p", *COPY], PADDING),
        (["store { i64, i64 } %x, ptr %p", *COPY], []),  # as it came in registers
        (["store i64 %n, ptr %p", *COPY], []),
        ([VARIANT[0], "store i16 0, ptr %q", *COPY], []),
        ([*VARIANT, "store i64 %n, ptr %p", *COPY], []),
        ([*guarded("\n".join(VARIANT)), *COPY], []),
        ([*VARIANT, COPY[0], "%tag = extractvalue { i8, i64 } %v, 0"], []),
        ([*COPY, *VARIANT], []),
    ],
)
def test_data_in_padding(lines, expected):
    assert rules(llvm_ir("%p = alloca { i8, i64 }", *lines), "a.ll") == expected


@pytest.mark.parametrize(
    ("shape", "is_found"), [("4294967296x2147483648", True), ("4294967296x2147483647", False)]
)
def test_a_count_past_64_bits(shape, is_found):
    text = f"func.func private @f(memref<{shape}xi8>)"
    assert rules(text) == ["index-too-narrow"] * is_found


def test_a_narrow_index_of_a_gep_is_signed():
    lines = SLOT, "%q = getelementptr i8, ptr %p, i8 255", "load i8, ptr %q"
    assert "at offset -1," in check(llvm_ir(*lines), "a.ll")[0].message


def test_a_constant_ends_with_its_region():
    access = "%q = llvm.getelementptr %p[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8"
    body = f"""llvm.func @f() {{
      %one = llvm.mlir.constant(1 : i64) : i64
      %p = llvm.alloca %one x i8 : (i64) -> !llvm.ptr
      "acme.region"() ({{
        %i = llvm.mlir.constant(9 : i64) : i64
      }}) : () -> ()
      %i = DEFINITION : i64
      {access}
      %v = llvm.load %q : !llvm.ptr -> i8
      llvm.return
    }}"""
    assert rules(body.replace("DEFINITION", "acme.unknown")) == []
    assert rules(body.replace("DEFINITION", "llvm.mlir.constant(9 : i64)")) == OUTSIDE


PAIR = using("i8, i64")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (module(body=PAIR), ["missing-layout"]),
        (PAIR, ["missing-layout"]),  # in the module that MLIR supplies
        (module('llvm.target_triple = "i386-linux"', body=PAIR), []),
        (module(body=module(body=PAIR, op="gpu.module @k")), []),
        (module('llvm.data_layout = "E"'), ["triple-mismatch"]),
        (f"// -----// IR Dump After CSE (cse) //----- //\n{PAIR}", []),
    ],
)
def test_a_declared_target(text, expected):
    assert rules(text, target="x86_64-linux") == expected


@pytest.mark.parametrize(
    ("name", "text", "is_wrong"),
    [
        ("a.mlir", module('llvm.data_layout = "i64:64:64-p:64:64-e"'), False),
        ("a.mlir", module(spec("i64 = dense<64> : vector<2xi64>")), False),
        ("a.mlir", module(body=module()), True),
        ("a.mlir", module('llvm.data_layout = "e-i64:64-n32"'), True),
        ("a.ll", "declare void @f()\n", True),
        ("a.ll", 'target datalayout = ""\n', True),
    ],
)
def test_an_expected_layout(cli, write, name, text, is_wrong):
    command = ("--expect-layout", "e-i64:64", write(name, text))
    assert cli(*command)[1].count("[unexpected-layout]") == is_wrong
    assert cli("--unsafe-fixes", *command)[0] == 0


def test_the_last_matching_target_wins_and_flags_outrank_it(cli, write):
    tables = [("**", "x86_64"), ("small/**", "i386")]
    write(
        "dllint.toml", "".join(f'[[targets]]\npaths = ["{p}"]\ntriple = "{t}"\n' for p, t in tables)
    )
    for name in ("a.mlir", "small/b.mlir"):
        write(name, module(body=PAIR))

    def paths(*flags):
        return [
            each["path"] for each in json.loads(cli("--format=json", *flags, ".")[1])["diagnostics"]
        ]

    assert paths() == ["a.mlir"]
    assert paths("--target", "aarch64") == ["a.mlir", "small/b.mlir"]


@pytest.mark.parametrize(
    ("flags", "table", "message"),
    [
        (["--target", "risv64"], "", "did you mean riscv64?"),
        (["--expect-layout", "e-i64:63"], "", 'refuses the component "i64:63"'),
        (
            [],
            '[[targets]]\npaths = []\ntriple = "z80"',
            'targets.triple: dllint knows no layout for "z80"',
        ),
        ([], '[[targets]]\npaths = []\nlayout = "q"', "dllint.toml: targets.layout: "),
        ([], "[[targets]]\npaths = []", "a triple, a layout or both"),
        ([], '[[targets]]\ntriple = "avr"', "targets: expected paths, or else both"),
    ],
)
def test_a_bad_declaration(cli, write, flags, table, message):
    write("dllint.toml", table)
    status, out, err = cli(*flags, ".")
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err


def test_a_dumped_function_is_not_held_to_the_modules_layout():
    function = "define void @f() {\n  ret void\n}\n"
    dump = f"; *** IR Dump After InstCombinePass on f ***\n{function}"
    assert rules(function, "a.ll", expect_layout=X86) == ["unexpected-layout"]
    assert rules(dump, "a.ll", expect_layout=X86) == []


def test_a_note_shows_what_made_the_access_too_long():
    text = llvm_ir("%p = alloca [12 x i8], align 4", "load { i32, i64 }, ptr %p, align 4")
    assert "i64:64" in [marked(text, note) for note in check(text, "a.ll")[0].notes]


@pytest.mark.parametrize(
    "following", ["acme.wait<%f : i32>", "acme.wait[%f]", "call_indirect %f() : () -> ()"]
)
def test_an_op_without_results_ends_the_one_before_it(following):
    body = f"""func.func @f(%f: () -> ()) {{
      %one = llvm.mlir.constant(1 : i64) : i64
      %p = llvm.alloca %one x i32 : (i64) -> !llvm.ptr
      llvm.store %one, %p {{alignment = 1 : i64}} : i64, !llvm.ptr
      {following}
      return
    }}"""
    assert rules(module(LINUX, body=body), extend_select=["unread-op"]) == OUTSIDE


def test_a_quoted_name_ends_at_its_quote():
    lines = '%"p" = alloca i8', '%q = bitcast ptr %"p"to ptr', "store i16 0, ptr %q, align 1"
    assert rules(llvm_ir(*lines), "a.ll", extend_select=["unread-op"]) == OUTSIDE
    broken = llvm_ir('%p = alloca %"s"8', "store i16 0, ptr %p", top='%t = type { %"s"8 }')
    assert "unread-op" in rules(broken, "a.ll", extend_select=["unread-op"])
