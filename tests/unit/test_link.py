"""The `link` rules: what two modules disagree on, and what C allows."""

import pytest

import dllint
from tests.helpers import LINUX, OLD_X86, X86, module, settings, spec
from tests.unit.test_program import guarded

LAYOUT, SIGNATURE = ["link-layout-mismatch"], ["link-signature-mismatch"]
GLOBAL, STRUCT = ["link-global-mismatch"], ["link-struct-mismatch"]
OUTSIDE, MISALIGNED = ["out-of-bounds-access"], ["misaligned-access"]
I386 = "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128"


def ll(*lines, layout=X86, triple="x86_64-linux-gnu"):
    header = [f'target datalayout = "{layout}"'] * bool(layout)
    return "\n".join([*header, *[f'target triple = "{triple}"'] * bool(triple), *lines, ""])


def mlir(body, *attributes):
    return module(f'llvm.data_layout = "{X86}"', LINUX, *attributes, body=body)


def function(header, *lines):
    return "\n".join([f"define void {header} {{", *lines, "ret void", "}"])


@pytest.fixture
def linked(write):
    """The findings, which are the same in either order of the files."""

    def link(*texts, **flags):
        paths = [
            write(f"m{number}.{'mlir' if 'module' in text else 'll'}", text)
            for number, text in enumerate(texts)
        ]
        first, second = (
            dllint.check_paths(each, settings=settings(**flags), link=True)
            for each in (paths, paths[::-1])
        )
        assert not first.failures
        assert sorted(first.diagnostics, key=str) == sorted(second.diagnostics, key=str)
        return first.diagnostics

    return link


def names(diagnostics):
    return [each.rule for each in diagnostics]


def test_the_odd_layout_is_reported_once_with_its_components(linked):
    (found,) = linked(ll(), ll(layout=OLD_X86), ll())
    assert found.path.endswith("m1.ll")
    assert found.message.endswith("of 2 other modules: no i128 against i128:128")
    assert found.notes[0].path.endswith("m0.ll")


@pytest.mark.parametrize(
    ("other", "flags", "expected"),
    [
        (ll("@g = global i8 0", layout="", triple=""), {}, []),
        (ll(layout="-".join(reversed(X86.split("-"))) + "-p:64:64:64-a:8:64"), {}, []),
        (ll(layout=I386, triple="i686-linux-gnu"), {}, LAYOUT),
        (ll(triple="amd64-pc-linux"), {}, []),
        (module(body="func.func private @f()"), {}, []),
        (module(body="func.func private @f()"), {"target": "x86_64-linux-gnu"}, []),
        (mlir(module('llvm.data_layout = "E"', op="gpu.module @device")), {}, []),
        (module(body="func.func private @f()\n" + module('llvm.data_layout = "E"')), {}, []),
    ],
)
def test_layouts(linked, other, flags, expected):
    assert names(linked(ll(), other, **flags)) == expected


@pytest.mark.parametrize(
    ("called", "defined", "expected"),
    [
        ("i32", "i64", SIGNATURE),
        ("i64", "i32 noundef", SIGNATURE),
        ("i64", "i48", []),  # a struct of six bytes
        ("i32", "i8 signext", []),  # after C's promotion
        ("i8", "i8 signext", SIGNATURE),
        ("i8 zeroext", "i16 signext", []),
        ("double", "float", SIGNATURE),
        ("double, i32", "i32, double", []),
        ("i64", "double", SIGNATURE),
        ("i64", "ptr", []),
        ("i32", "ptr", SIGNATURE),
        ("i64, i64", "i64", SIGNATURE),
        ("i64, i8", "{ i64, i64 }", []),  # clang's and rustc's
        ("<2 x float>", "double", []),
        ("{ i32, i32 }", "i64 noundef", SIGNATURE),
        ("ptr byval([24 x i8])", "ptr byval({ i64, i64, i64 })", []),
        ("ptr byval([24 x i8])", "ptr byval([32 x i8])", SIGNATURE),
        ("ptr", "ptr byval([32 x i8])", SIGNATURE),
        ("ptr sret([32 x i8])", "ptr", []),  # Both are in rdi.
        ("ptr sret([32 x i8])", "ptr sret([48 x i8])", SIGNATURE),
        ("ptr, i32", "ptr, ...", []),
        ("ptr, double", "ptr, ...", SIGNATURE),  # It does not set al.
        ("double", "ptr, ...", SIGNATURE),
    ],
)
def test_arguments(linked, called, defined, expected):
    parts = called.replace("i32, i32 }", "i32; i32 }").split(", ")
    values = ", ".join(f"{each} undef" for each in parts).replace(";", ",")
    caller = ll(f"declare void @g({called})", function("@f()", f"call void @g({values})"))
    assert names(linked(caller, ll(function(f"@g({defined})")))) == expected


@pytest.mark.parametrize(
    ("called", "defined", "expected"),
    [
        ("i32", "i64", SIGNATURE),
        ("double", "float", SIGNATURE),
        ("i32", "i32, i32", SIGNATURE),
        ("i32", "float", []),  # Soft floats would hide it.
        ("ptr byval([8 x i8])", "i64", []),
    ],
)
def test_arguments_on_a_target_that_is_not_modelled(write, called, defined, expected):
    def mips(*lines):
        return ll(*lines, layout="", triple="mips-linux-gnu")

    caller = mips(f"declare void @g({called})", function("@f()", f"call void @g({called} undef)"))
    paths = [write("a.ll", caller), write("b.ll", mips(function(f"@g({defined})")))]
    report = dllint.check_paths(paths, settings=settings(select=["link"]), link=True)
    assert names(report.diagnostics) == expected
    assert report.linked.endswith("only scalars in calls, since mips-linux-gnu is not modelled.")


def test_the_link_says_which_index_it_assumed(write):
    path = write("kernel.mlir", mlir("func.func @k(%n: index) { return }", spec("index = 32")))
    linked = dllint.check_paths([path], settings=settings(), link=True).linked
    assert "assumed that lowering follows the spec's 32-bit index" in linked


@pytest.mark.parametrize(
    ("triple", "layout", "literal"),
    [("arm64-apple-macosx", "e-m:o", "_g"), ("x86_64-linux-gnu", X86, "g")],
)
def test_a_literal_name_meets_the_plain_one(linked, triple, layout, literal):
    name, target = f'@"\\01{literal}"', {"triple": triple, "layout": layout}
    caller = ll(f"declare void {name}(i64)", function("@f()", f"call void {name}(i64 1)"), **target)
    assert names(linked(caller, ll(function("@g(double)"), **target), select=["link"])) == SIGNATURE


@pytest.mark.parametrize(
    ("declared", "defined", "expected"),
    [("[8 x i32]", "[4 x i32]", []), ("{ i32, i32 }", "{ i32, float }", GLOBAL)],
)
def test_common_globals_are_merged_but_must_agree(linked, declared, defined, expected):
    sides = (ll(f"@g = common global {type_} zeroinitializer") for type_ in (declared, defined))
    assert names(linked(*sides)) == expected


@pytest.mark.parametrize(
    ("use", "expected"), [("store i64 %r, ptr %p", SIGNATURE), ("fence acquire", [])]
)
def test_a_result_counts_if_it_is_used(linked, use, expected):
    calls = ["%unused = call i64 @g()", "%r = call i64 @g()", *["fence acquire"] * 4, use]
    caller = ll("declare i64 @g()", function("@f(ptr %p)", *calls))
    assert names(linked(caller, ll("define i32 @g() {\nret i32 0\n}"))) == expected


@pytest.mark.parametrize(
    ("declaration", "definitions", "expected"),
    [
        ("(i64)", ["weak void"], SIGNATURE),
        ("(i64)", ["internal void"], []),
        ("(i64)", ["weak void", "weak void"], SIGNATURE),
        ("(...)", ["void"], SIGNATURE),
    ],
)
def test_which_definition_a_call_reaches(linked, declaration, definitions, expected):
    call = function("@f()", f"call void {declaration} @g(i64 1)")
    others = [ll(f"define {each} @g(double %x) {{\nret void\n}}") for each in definitions]
    assert names(linked(ll(f"declare void @g{declaration}", call), *others)) == expected


def test_two_strong_definitions_mean_two_programs(write):
    paths = [write(f"{name}.ll", ll(function("@main()"))) for name in "ab"]
    (failure,) = dllint.check_paths(paths, settings=settings(), link=True).failures
    assert failure.startswith(f"{paths[1]}: it defines @main, and so does {paths[0]}; ")


def test_a_strong_definition_replaces_a_weak_one_that_would_fit(linked):
    caller = ll("declare void @g(i64)", function("@f()", "call void @g(i64 1)"))
    weak = ll("define weak void @g(i64 %x) {\nret void\n}")
    assert names(linked(caller, weak)) == []
    assert names(linked(caller, weak, ll(function("@g(double %x)")))) == SIGNATURE


@pytest.mark.parametrize("surplus", [["i64", "i64"], ["double"]])
def test_fortran_appends_no_more_than_one_integer_for_each_string(linked, surplus):
    values = ", ".join(f"{type_} undef" for type_ in ["ptr", *surplus])
    call = function("@f()", f"call void @g_({values})")
    caller = ll(f"declare void @g_(ptr, {', '.join(surplus)})", call)
    assert names(linked(caller, ll(function("@g_(ptr %text)")))) == SIGNATURE


@pytest.mark.parametrize(
    ("called", "defined", "body", "expected"),
    [
        ("ptr null, i64 5", "ptr %text", [], []),
        ("ptr null", "ptr %text, i64 %length", [], []),
        ("ptr null, i32 5", "ptr %text, i64 %length", ["%more = add i64 %length, 1"], []),
        ("ptr null", "ptr %text, i64 %length", ["store i64 %length, ptr %text"], SIGNATURE),
    ],
)
def test_fortran_appends_the_length_of_a_string(linked, called, defined, body, expected):
    caller = ll("declare void @g(...)", function("@f()", f"call void @g({called})"))
    assert names(linked(caller, ll(function(f"@g({defined})", *body)))) == expected


def test_an_imported_spec_is_the_layout_that_it_came_from(linked):
    imported = module(f"dlti.dl_spec = {dllint.convert('spec', string=X86).text}")
    assert names(linked(imported, ll(), ll(layout=f"{X86}-i1:8"))) == []
    assert names(linked(imported, ll(layout=OLD_X86, triple=""))) == LAYOUT


def test_c_may_cast_one_struct_to_another(linked):
    caller = passing("%struct.item", "%struct.item = type { i32, i32, i64 }")
    lines = field(1)[0].replace("%s", "%struct.node"), "load i8, ptr %f"
    assert names(linked(caller, taking(*lines, types=["%struct.node = type { ptr, i64 }"]))) == []


def test_a_call_reaches_a_function_through_its_alias(linked):
    caller = ll("declare void @g(i64)", function("@f()", "call void @g(i64 1)"))
    callee = ll("@g = dso_local unnamed_addr alias void (i32), ptr @h", function("@h(float %n)"))
    assert names(linked(caller, callee)) == SIGNATURE


def test_a_struct_on_the_stack_is_its_members_on_i386(linked):
    def i386(*lines):
        return ll(*lines, layout=I386, triple="i686-linux-gnu")

    caller = i386("declare void @g(i32, i32)", function("@f()", "call void @g(i32 1, i32 2)"))
    assert names(linked(caller, i386(function("@g(ptr byval([8 x i8]) %p)")))) == []
    assert names(linked(caller, i386(function("@g(ptr byval([12 x i8]) %p)")))) == SIGNATURE


@pytest.mark.parametrize(
    ("declared", "defined", "expected"),
    [
        ("global [8 x i64]", "global [4 x i64] zeroinitializer", GLOBAL),
        ("global [2 x i64]", "global [4 x i64] zeroinitializer", []),
        ("global [0 x i64]", "global [4 x i64] zeroinitializer", []),
        ("global [8 x i64]", "common global [4 x i64] zeroinitializer", GLOBAL),
        ("global [8 x i64]", "weak global [4 x i64] zeroinitializer", []),
        ("global i32", "global float 0.0", GLOBAL),
        ("global [0 x i32]", "global [4 x i64] zeroinitializer", GLOBAL),
        ("global ptr", "global [32 x i8] zeroinitializer", GLOBAL),
        ("global ptr", "global [8 x i8] zeroinitializer", []),  # as rustc has a null pointer
        ("global { i32, double }", "common global [16 x i8] zeroinitializer", []),
        ("global [8 x i64]", "internal global [4 x i64] zeroinitializer", []),
        ("global i64, align 16", "global i64 0, align 8", GLOBAL),
        ("addrspace(1) global i64", "global i64 0", GLOBAL),
    ],
)
def test_globals(linked, declared, defined, expected):
    assert names(linked(ll(f"@g = external {declared}"), ll(f"@g = {defined}"))) == expected


@pytest.mark.parametrize(
    ("declared", "lines", "expected"),
    [
        ("[0 x i32]", ["load i32, ptr getelementptr (i32, ptr @g, i64 3)"], []),
        ("[0 x i32]", ["load i32, ptr getelementptr (i32, ptr @g, i64 4)"], OUTSIDE),
        ("[0 x i32]", guarded("load i32, ptr getelementptr (i32, ptr @g, i64 4)"), []),
        ("[0 x i32]", ["load <4 x i32>, ptr @g, align 16"], MISALIGNED),
        ("[8 x i32]", ["load i32, ptr getelementptr (i32, ptr @g, i64 4)"], GLOBAL),
    ],
)
def test_accesses_to_another_modules_global(linked, declared, lines, expected):
    user = ll(f"@g = external global {declared}", function("@f(i1 %c)", *lines))
    assert names(linked(user, ll("@g = global [4 x i32] zeroinitializer, align 4"))) == expected


def passing(type_, *types, offset=0, is_guarded=False):
    call = "call void @g(ptr %q, i1 %c)"
    lines = [f"%p = alloca {type_}, align 8", f"%q = getelementptr i8, ptr %p, i64 {offset}"]
    body = function("@f(i1 %c)", *lines, *(guarded(call) if is_guarded else [call]))
    return ll(*types, "declare void @g(ptr, i1)", body)


def taking(*lines, types=()):
    return ll(*types, function("@g(ptr %p, i1 %c)", *lines))


def field(number, type_="i8"):
    return [f"%f = getelementptr %s, ptr %p, i32 0, i32 {number}", f"load {type_}, ptr %f"]


@pytest.mark.parametrize(
    ("given", "taken", "used", "expected"),
    [
        ("{ i32, i64 }", "{ i64, i64 }", 1, STRUCT),
        ("{ i32, i32 }", "{ i32, float }", 1, STRUCT),
        ("{ i64, i64 }", "{ ptr, i64 }", 1, []),
        ("{ { i32, i32 }, i64 }", "{ [2 x i32], i64 }", 1, []),
        ("{ i32, i64, double }", "{ i32, i64 }", 1, []),
        ("{ i32, i64 }", "{ i32, i64, double }", 1, []),  # an older version, and no newer field
        ("{ i32, i64 }", "{ i32, i64, double }", 2, STRUCT),
        ("{ i32, [12 x i8] }", "{ i32, i32, double }", 2, []),
        ("{ i32, %union.u }", "{ i32, double }", 1, []),
        ("{ double, [24 x i8] }", "{ i32, i32, double }", 2, []),  # aligned storage
        ("{ i32, i32 }", "<{ i64 }>", 0, []),  # for an unaligned access
        ("{ i16, i64 }", "{ i16, [3 x i16], i64 }", 2, []),  # rustc's padding
        ("{ [2 x i64] }", "{ i32, i32, double }", 2, []),
        ("{ i32, i32, i32 }", "{ i32, i32, float }", 1, []),  # as with a virtual base
        ("{ i32, [100 x i32], i64 }", "{ i32, [102 x i32], i64 }", 2, STRUCT),
    ],
)
def test_structs(linked, given, taken, used, expected):
    caller = passing("%t", "%union.u = type { i64 }", f"%t = type {given}")
    assert names(linked(caller, taking(*field(used), types=[f"%s = type {taken}"]))) == expected


def test_structs_of_one_name_are_compared_whole(linked):
    caller = passing("%s", "%s = type { i32, i32, i32 }", is_guarded=True)
    (found,) = linked(caller, taking(*field(0), types=["%s = type { i32, i32, float }"]))
    assert "has f32 at 8" in found.message
    assert "has i32 at 8" in found.message


SPILLED = ["%slot = alloca ptr", "store ptr %p, ptr %slot"]
RELOADED = ["%r = load ptr, ptr %slot", *(each.replace("%p", "%r") for each in field(1))]


@pytest.mark.parametrize(
    ("lines", "options", "expected"),
    [
        ([*SPILLED, *RELOADED], {}, STRUCT),
        ([*SPILLED, *guarded("store ptr null, ptr %slot"), *RELOADED], {}, []),
        ([*SPILLED, "call void @h(ptr %slot)", *RELOADED], {}, []),
        ([*SPILLED, "; call void @h(ptr %slot)", *RELOADED], {}, STRUCT),
        (guarded("\n".join(field(1))), {}, []),
        (field(1), {"is_guarded": True}, []),  # a cast after a test of the tag
        (field(1), {"offset": 8}, []),
        (["%v = load %s, ptr %p"], {}, STRUCT),
    ],
)
def test_how_a_callee_reaches_its_struct(linked, lines, options, expected):
    caller = passing("%t", "%t = type { i64, i32, i32 }", **options)
    assert names(linked(caller, taking(*lines, types=["%s = type { i32, i32 }"]))) == expected


@pytest.mark.parametrize(
    ("type_", "offset", "use", "expected"),
    [
        ("{ i32, i64 }", 4, "add i32 %v, 1", STRUCT),
        ("{ i32, i64 }", 4, "store i32 %v, ptr null", []),  # a part of a copy
        ("{ i32, i64 }", 8, "add i32 %v, 1", []),
        ("{ i32, i64 }", 16, "add i32 %v, 1", STRUCT),
        ("[4 x i32]", 16, "add i32 %v, 1", OUTSIDE),
    ],
)
def test_an_optimised_callee(linked, type_, offset, use, expected):
    lines = [f"%f = getelementptr i8, ptr %p, i64 {offset}", "%v = load i32, ptr %f", use]
    assert names(linked(passing(type_), taking(*lines))) == expected


def test_a_callee_that_claims_more_alignment(linked):
    (found,) = linked(passing("[4 x i32]"), taking("load <4 x i32>, ptr %p, align 16"))
    assert found.rule == "misaligned-access"
    assert [note.path and note.path[-5:] for note in found.notes[:2]] == [None, "m1.ll"]


C_INTERFACE = "attributes {llvm.emit_c_interface}"


def descriptor(index, rank=1):
    return f"{{ ptr, ptr, {index}, [{rank} x {index}], [{rank} x {index}] }}"


@pytest.mark.parametrize(
    ("memref", "given", "attributes", "expected"),
    [
        ("?xf32", descriptor("i64"), [], []),
        ("?xf32", descriptor("i32"), [], STRUCT),
        ("?xf32", descriptor("i32"), [spec("index = 32")], []),
        ("?x4xf32", descriptor("i64"), [], STRUCT),
        ("f32", "{ ptr, ptr, i64 }", [], []),
        ("*xf32", "{ i64, ptr }", [], []),
        ("*xf32", "{ i32, ptr }", [], STRUCT),
    ],
)
def test_descriptors(linked, memref, given, attributes, expected):
    kernel = f"func.func @k(%m: memref<{memref}>, %c: i1) {C_INTERFACE} {{ return }}"
    caller = passing(given).replace("@g", "@_mlir_ciface_k")
    found = linked(caller, mlir(kernel, *attributes))
    assert names(found) == expected
    assert all("void _mlir_ciface_k(" in each.help for each in found)


@pytest.mark.parametrize("triple", ["", "x86_64-linux-gnu"])
@pytest.mark.parametrize(("index", "expected"), [("i64", []), ("i32", STRUCT)])
def test_a_descriptor_where_no_module_has_a_layout(linked, triple, index, expected):
    call = function("@f()", f"%p = alloca {descriptor(index)}", "call void @_mlir_ciface_k(ptr %p)")
    caller = ll("declare void @_mlir_ciface_k(ptr)", call, layout="", triple=triple)
    kernel = module(body=f"func.func @k(%m: memref<?xf32>) {C_INTERFACE} {{ return }}")
    assert names(linked(caller, kernel)) == expected


@pytest.mark.parametrize(("index", "expected"), [("i64", []), ("i32", STRUCT)])
def test_a_kernel_that_calls_c(linked, index, expected):
    kernel = f"""func.func private @g(memref<?xf32>, i1) {C_INTERFACE}
    func.func @k(%m: memref<?xf32>, %c: i1) {{
      call @g(%m, %c) : (memref<?xf32>, i1) -> ()
      return
    }}"""
    callee = taking(*field(1), types=[f"%s = type {descriptor(index)}"])
    assert names(linked(mlir(kernel), callee.replace("@g", "@_mlir_ciface_g"))) == expected


@pytest.mark.parametrize(
    ("memref", "called", "expected"),
    [
        ("?xf32", "ptr, ptr, i64, i64, i64", []),
        ("?xf32", "ptr, ptr, i32, i32, i32", SIGNATURE),
        ("?xf32", "ptr", SIGNATURE),
        ("4xf32", "ptr", []),  # as a bare pointer
        ("?xf32, #gpu.address_space<global>", "ptr", []),
    ],
)
def test_a_memref_is_spread_over_arguments(linked, memref, called, expected):
    values = ", ".join(f"{each} undef" for each in called.split(", "))
    caller = ll(f"declare void @k({called})", function("@f()", f"call void @k({values})"))
    kernel = mlir(f"func.func @k(%m: memref<{memref}>) {{ return }}")
    assert names(linked(caller, kernel)) == expected


def test_each_module_is_sized_under_its_own_layout(linked):
    caller = passing("{ i64, i128 }")
    callee = taking(*field(1), types=["%s = type { i64, i128 }"]).replace(X86, OLD_X86)
    assert sorted(names(linked(caller, callee, ignore=["hazard"]))) == LAYOUT + STRUCT
