"""One program gives the same records as LLVM IR, and in each form of each release of MLIR."""

import random
import re
from itertools import product

import pytest

from dllint.base.cache import Cache
from dllint.ir.mlir.table import FORMATS
from dllint.ir.names import FUNCTIONS
from dllint.ir.ops import RESULT, Op
from dllint.queries.opening import open_documents
from dllint.syntax import values as v
from dllint.syntax.printing import show
from tests.differential.llvm import output, reprinted_by_24
from tests.helpers import X86, case_count, check, settings

PROGRAM = f"""target datalayout = "{X86}"
%pair = type {{ i8, [2 x <4 x float>] }}
@"a b" = internal addrspace(1) global i64 5, align 32
@text = private unnamed_addr constant [4 x i8] c"%d{{%", section "s", align 1
@t = hidden global i32 1, align 4
@e = external global i32
declare void @fill(ptr sret(%pair) align 16, i64, ...)
declare i32 @personality(...)
declare signext i8 @narrow(i16 zeroext noundef)
declare fastcc noalias ptr @make(i32 signext) nounwind
define weak i32 @f(ptr %0, i64 %n, ptr byval(%pair) %b) personality ptr @personality {{
  %slot = alloca %pair, i64 %n, align 16
  %one = alloca i32, align 4, addrspace(5)
  %saved = call ptr @llvm.stacksave.p0()
  %field = getelementptr inbounds %pair, ptr %slot, i64 %n, i32 1, i64 %n
  %far = addrspacecast ptr %field to ptr addrspace(3)
  %lanes = load volatile <4 x float>, ptr addrspace(3) %far, align 8, !nontemporal !0
  store <4 x float> %lanes, ptr addrspace(1) @"a b", align 64 ; load i8, ptr %0
  %x = load atomic i32, ptr %0 syncscope("x") acquire, align 4
  %bits = bitcast i32 %x to float
  %number = ptrtoint ptr %0 to i64
  %low = trunc nuw i64 %number to i32
  %wide = zext nneg i32 %low to i64
  %signed = sext i32 %low to i64
  %sum = add nsw nuw i64 %wide, %signed
  %less = sub i64 %sum, 4
  %masked = and i64 %less, -8
  %doubled = shl nuw i64 %masked, 1
  %halved = lshr exact i64 %doubled, 1
  %sign = ashr i64 %halved, 63
  %tagged = or disjoint i64 %masked, 1
  %back = inttoptr i64 %tagged to ptr
  store atomic volatile i32 %x, ptr @t release, align 4
  %old = atomicrmw volatile add ptr %0, i64 %n syncscope("x") monotonic, align 8
  %both = cmpxchg weak ptr %0, i64 %old, i64 %n acq_rel monotonic, align 16
  %flag = extractvalue {{ i64, i1 }} %both, 1
  %again = insertvalue {{ i64, i1 }} %both, i1 %flag, 1
  %local = call ptr @llvm.threadlocal.address.p0(ptr @t)
  call void @llvm.memcpy.p0.p0.i64(ptr align 2 %0, ptr align 1 @text, i64 9, i1 true)
  call void @llvm.memcpy.inline.p0.p0.i64(ptr align 2 %0, ptr align 4 @t, i64 4, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %0, ptr %b, i64 %n, i1 false)
  call void @llvm.memset.p0.i64(ptr align 8 @t, i8 0, i64 4, i1 false)
  call void @llvm.memset.inline.p0.i64(ptr %0, i8 0, i64 4, i1 false)
  call void (ptr, i64, ...) @fill(ptr sret(%pair) align 16 %slot, i64 %n)
  %made = tail call fastcc ptr @make(i32 signext 3)
  %result = call fast float %made(ptr align 8 %0)
  call void @llvm.stackrestore.p0(ptr %saved)
  %other = invoke fastcc ptr @make(i32 signext -3) to label %fine unwind label %failed
fine:
  store i64 0, ptr addrspace(5) %one, align 4
  ret i32 0
failed:
  %caught = landingpad {{ ptr, i32 }} cleanup
  store i64 0, ptr @t, align 4
  br label %fine
}}
!0 = !{{i32 1}}
""".replace("@t = hidden", "@t = hidden thread_local")
# MLIR 16 has opaque pointers too, but its importer makes typed ones.
TYPED = """
llvm.mlir.global internal constant @s("ab") {addr_space = 1 : i32}
llvm.mlir.global external @g(1 : i32) {addr_space = 0 : i32, alignment = 4 : i64} : i32
llvm.func @use(!llvm.ptr<i64>) -> i32
llvm.func @f(%v: i64, %p: !llvm.ptr<struct<(i32, i64)>>) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %a = llvm.alloca %one x i64 {alignment = 4 : i64} : (i32) -> !llvm.ptr<i64>
  %q = llvm.getelementptr %p[%v, 1] : (!llvm.ptr<struct<(i32, i64)>>, i64) -> !llvm.ptr<i64>
  %l = llvm.load volatile %q {alignment = 4 : i64} : !llvm.ptr<i64>
  llvm.store %l, %a : !llvm.ptr<i64>
  %r = llvm.call @use(%a) : (!llvm.ptr<i64>) -> i32
  llvm.return
}"""
OPAQUE = """
@s = internal addrspace(1) constant [2 x i8] c"ab"
@g = global i32 1, align 4
declare i32 @use(ptr)
define void @f(i64 %v, ptr %p) {
  %a = alloca i64, align 4
  %q = getelementptr { i32, i64 }, ptr %p, i64 %v, i32 1
  %l = load volatile i64, ptr %q, align 4
  store i64 %l, ptr %a
  %r = call i32 @use(ptr %a)
  ret void
}"""
MEMREFS = """module attributes {gpu.container_module} {
memref.global "private" constant @t : memref<8xf32> = dense<1.0> {alignment = 16}
memref.global @u : memref<8xf32> = uninitialized
memref.global @e : memref<8xf32>
gpu.module @k {
  gpu.func @run(%a: i32 {a.b = 1}) workgroup(%w: memref<4xf32, 3>) kernel { gpu.return }
}
func.func private @g(i32 {a.d = 4}) -> (i32 {a.c}, f32)
func.func @f(%n: index, %i: i32) attributes {llvm.emit_c_interface} {
  %c = arith.constant 0 : index
  %a = memref.alloca(%n) {alignment = 8} : memref<?x4xf32>
  %b = memref.alloc() {alignment = 64} : memref<4xf32>
  %g = memref.get_global @t : memref<8xf32>
  %x = memref.load %b[%c] : memref<4xf32>
  memref.store %x, %b[%c] : memref<4xf32>
  %v = vector.load %g[%c] {alignment = 32} : memref<8xf32>, vector<4xf32>
  vector.store %v, %b[%c] : memref<4xf32>, vector<4xf32>
  %y = affine.load %b[symbol(%n) + 1] : memref<4xf32>
  affine.store %y, %b[0] : memref<4xf32>
  %r:2 = call @g(%i) : (i32) -> (i32, f32)
  %u = builtin.unrealized_conversion_cast %i, %n : i32, index to i64 {a.b}
  gpu.launch_func @k::@run blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%i : i32)
  return
}}"""
CONSTANTS = ("llvm.mlir.constant", "llvm.mlir.addressof")  # LLVM IR has them as operands
# What says nothing of layout, and so is not carried over from the forms that spell it otherwise.
HINTS = re.compile(
    r"TailCallKind|bin_op|dso_local|fastmathFlags|inbounds|llvm\.noalias|map"
    r"|isDisjoint|isExact|nonNeg|overflowFlags"
    r"|no_unwind|noWrapFlags|nontemporal|op_bundle_\w+|operand_?[sS]egment_?[sS]izes|(\w+_)?ordering"
    r"|personality|syncscope|tls_mode|thread_local_|unnamed_addr"
    r"|visibility_|workgroup_attributions|(gpu\.)?kernel"
)
DEFAULTS = {"addr_space": "0", "linkage": '"external"', "CConv": '"ccc"'}
FORMS = [
    [*generic, *locations]
    for generic, locations in product(
        ([], ["--mlir-print-op-generic"]),
        (
            [],
            ["--mlir-print-debuginfo"],
            ["--mlir-print-debuginfo", "--mlir-print-local-scope"],
            ["--mlir-print-debuginfo", "--mlir-pretty-debuginfo", "--mlir-print-local-scope"],
        ),
    )
]


def attributes(op, argument=None):
    names = op.signature.attributes if argument is None else op.signature.arguments[argument]
    names = {*names, *(("elem_type", "global_type") if argument is None else ())}
    if op.name == "llvm.mlir.global":
        names.discard("value")  # `has_body` stands for it
    values = {name: op.attribute(name, argument) for name in names if not HINTS.fullmatch(name)}
    shown = {
        name: str(value.number) if isinstance(value, v.IntegerAttr) else show(value)
        for name, value in values.items()
        if value
    }
    return {name: text for name, text in shown.items() if DEFAULTS.get(name) != text}


def records(text, path="a.mlir"):
    """Whole, with each operand as the number of what defines it."""
    found, origins = [], {}
    with Cache():
        (document,) = open_documents(text.encode(), path, settings())
        bodies = [scope.body for scope in document.scopes if scope.stands_alone]
        for body, op in ((each, op) for each in bodies for op in each.all_ops(*FORMATS)):
            assert op.is_read, text[slice(*op.span)]
            if op.name in CONSTANTS:
                origins[op.results[0]] = op.symbol or op.integer("value")
                continue
            operands = [
                each.symbol or each.integer("value") if isinstance(each, Op) else origins.get(each)
                for each in op.operands
            ]
            if op.name in FUNCTIONS:
                names = body.function_of(op).parameters[: len(op.operand_types)]
                origins, operands = {name: f"parameter {at}" for at, name in enumerate(names)}, []
            origins |= dict.fromkeys(op.results, f"op {op.name}")
            arguments = {at: attributes(op, at) for at in range(len(op.signature.arguments))}
            found.append(
                {
                    "op": (op.name, op.symbol, op.has_body, len(op.results), op.signature.indices),
                    "operands": operands,
                    "call": (op.named_count, op.has_attribute("llvm.signext", RESULT)),
                    "types": [[*map(show, each)] for each in (op.operand_types, op.result_types)],
                    "attributes": attributes(op),
                    "arguments": {at: each for at, each in arguments.items() if each},
                }
            )
    return sorted(found, key=lambda each: (each["op"][0], each["op"][1] or ""))


def imported():
    return output("mlir-translate-22", "--import-llvm", text=PROGRAM)


def printed_forms():
    """Seeds for the fuzzer."""
    texts = (imported(), MEMREFS)
    return [output("mlir-opt-22", *flags, text=text) for text in texts for flags in FORMS[::3]]


def reprinted(text, release, flags):
    if release == 24:
        return reprinted_by_24(output("mlir-opt-22", "--mlir-print-op-generic", text=text), *flags)
    return output(f"mlir-opt-{release}", *flags, text=text)


def test_the_programs_use_every_op():
    used = {each["op"][0] for each in (*records(PROGRAM, "a.ll"), *records(MEMREFS))}
    assert used == {*FORMATS} - {
        *CONSTANTS,
        "omp.map.info",
        "transform.dlti.query",
    }  # test_passes.py


@pytest.mark.parametrize("flags", FORMS, ids=" ".join)
@pytest.mark.parametrize("release", [22, 24])
def test_the_llvm_dialect(release, flags):
    assert records(reprinted(imported(), release, flags)) == records(PROGRAM, "a.ll")


@pytest.mark.parametrize("flags", FORMS, ids=" ".join)
@pytest.mark.parametrize("release", [16, 19])
def test_older_releases(release, flags):
    """Their importers drop the attributes of arguments, so the program is a smaller one."""
    text = TYPED
    if release == 19:
        text = re.sub(r"llvm.ptr<(?:i64|struct<.*?>)>", "llvm.ptr", text)
        text = text.replace("i64) -> !llvm.ptr", "i64) -> !llvm.ptr, !llvm.struct<(i32, i64)>")
        text = text.replace("i64} : !llvm.ptr", "i64} : !llvm.ptr -> i64")
        text = text.replace("%a : !llvm.ptr", "%a : i64, !llvm.ptr")
    assert records(reprinted(text, release, flags)) == records(OPAQUE, "a.ll")


@pytest.mark.parametrize("flags", FORMS[::3], ids=" ".join)
@pytest.mark.parametrize("release", [16, 19, 22, 24])
def test_memrefs(release, flags):
    assert records(reprinted(MEMREFS, release, flags)) == records(MEMREFS)


def variants():
    """A statement for each keyword that LLVM has in some place of an op."""
    on_integers = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond"
    on_floats = "fadd fsub fmax fmin fmaximum fminimum"
    body = [f"atomicrmw {each} ptr %p, i32 1 monotonic" for each in on_integers.split()]
    body += [f"atomicrmw {each} ptr %p, float 1.0 acq_rel" for each in on_floats.split()]
    body += [f"load atomic i32, ptr %p {each}, align 4" for each in ("unordered", "acquire")]
    body += [f"getelementptr {each} i8, ptr %p, i64 1" for each in ("nusw", "nuw", "inbounds nuw")]
    conventions = """fastcc coldcc ghccc anyregcc preserve_mostcc preserve_allcc swiftcc swifttailcc
    cxx_fast_tlscc tailcc cfguard_checkcc x86_stdcallcc x86_vectorcallcc x86_64_sysvcc win64cc
    arm_aapcs_vfpcc aarch64_vector_pcs aarch64_sve_vector_pcs msp430_intrcc avr_signalcc ptx_device
    spir_func intel_ocl_bicc amdgpu_gfx"""
    linkages = "private internal available_externally linkonce weak linkonce_odr weak_odr"
    places = [
        "thread_local(initialexec)", "hidden unnamed_addr", "protected local_unnamed_addr",
        "dso_local", "externally_initialized", "dllexport", *linkages.split(),
    ]  # fmt: skip
    top = [f"@g{n} = {each} global i32 0" for n, each in enumerate(places)]
    top += [f"define {each} void @l_{each}() {{\nret void\n}}" for each in linkages.split()]
    for each in conventions.split():
        top.append(f"declare {each} void @c_{each}()")
        body.append(f"call {each} void @c_{each}()")
    return "\n".join([*top, "define void @f(ptr %p) {", *body, "ret void\n}\n"])


@pytest.mark.parametrize("release", [22, 24])
def test_every_keyword_is_read(release):
    text = variants()
    printed = reprinted(output("mlir-translate-22", "--import-llvm", text=text), release, [])
    assert findings(text, "a.ll") == findings(printed, "a.mlir") == []
    assert printed.count("llvm.atomicrmw") == text.count("atomicrmw")


LLVM_TOKEN = r';.*|[%@!c]?"[^"]*":?|[%@!#]?[\w$.-]+:?|\S'
# Inside a dialect's type or attribute, MLIR has its own rules for comments.
MLIR_TOKEN = (
    r'//.*|[#!][\w.]+<(?:[^<>]|<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>)*>|[%@^]?"[^"]*"|->|::'
    r"|(?:memref|vector|tensor)<[^<>]*>|[%@!#^]?[\w$.#+-]+|\S"
)


def respaced(text, token, comment, rng):
    tokens = [each for each in re.findall(token, text) if not each.startswith(comment)]
    notes = [f"{comment} {each}\n" for each in ("%a = alloca i8 }", '"llvm.load"(%0) {', 'it"s')]
    gaps = rng.choice([[" "], [" ", "\t", "\n", "\r\n  "], [" "] * 20 + ["\n", *notes], notes])
    return "".join(f"{each}{rng.choice(gaps)}" for each in tokens)


def findings(text, path):
    found = check(text, path, extend_select=["unread-op"])
    return [(each.rule, each.message) for each in found]


# The last two have a comment among affine indices, and a line break in `target datalayout =`.
@pytest.mark.parametrize("seed", dict.fromkeys([*range(case_count(24)), 218, 267]))
def test_respacing_changes_nothing(seed):
    rng, generic = random.Random(seed), ["--mlir-print-op-generic"] * (seed % 2)
    text, path, tool = PROGRAM, "a.ll", ("opt-22", "-S")
    if seed % 3:
        source = imported() if seed % 3 == 1 else MEMREFS
        text, path, tool = output("mlir-opt-22", *generic, text=source), "a.mlir", ("mlir-opt-22",)
    spelling = (LLVM_TOKEN, ";") if path == "a.ll" else (MLIR_TOKEN, "//")
    changed = respaced(text, *spelling, rng)
    assert output(*tool, text=changed) == output(*tool, text=text)
    assert findings(changed, path) == findings(text, path) != []
    assert records(changed, path) == records(text, path)
